#include "proto/native_kinds.h"

#include <string.h>

static const char *const CLASSES[NATIVE_KIND_COUNT] = {
    [NATIVE_MAPPING] = "writable mappings", [NATIVE_JVM_JNI] = "JNI calls",
    [NATIVE_JVM_SYMBOLS] = "JVM symbols",   [NATIVE_JVM_STRINGS] = "JVM string table",
    [NATIVE_JVM_CLASSES] = "JVM classes",   [NATIVE_JVM_THREADS] = "JVM threads",
    [NATIVE_JVM_COMPILER] = "JVM compiler", [NATIVE_JVM_COLLECTOR] = "JVM collector",
    [NATIVE_JVM_OTHER] = "JVM internals",
};

const char *native_kind_class(enum native_kind kind)
{
    return CLASSES[kind];
}

enum native_kind native_kind_of(const char *class_name)
{
    for (enum native_kind kind = NATIVE_MAPPING; class_name && kind < NATIVE_KIND_COUNT; kind++)
        if (strcmp(class_name, CLASSES[kind]) == 0)
            return kind;
    return NATIVE_BLOCK;
}
