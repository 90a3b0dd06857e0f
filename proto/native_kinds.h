/* What a native Site's memory is, where that is not a block that a library or Unsafe took from malloc. The trace has
 * the kind as the site's class, in a spelling that no Java class can have. */
#ifndef OOMEN_PROTO_NATIVE_KINDS_H
#define OOMEN_PROTO_NATIVE_KINDS_H

#include <stdbool.h>

enum native_kind {
    NATIVE_BLOCK,
    NATIVE_MAPPING, /* anonymous, or a private and writable one of a file */
    NATIVE_JVM_JNI, /* from here on, the JVM's own C heap */
    NATIVE_JVM_SYMBOLS,
    NATIVE_JVM_STRINGS,
    NATIVE_JVM_CLASSES,
    NATIVE_JVM_THREADS,
    NATIVE_JVM_COMPILER,
    NATIVE_JVM_COLLECTOR,
    NATIVE_JVM_OTHER,
    NATIVE_KIND_COUNT
};

/* For any kind but NATIVE_BLOCK, whose class is that of the code that took it. */
const char *native_kind_class(enum native_kind kind);

/* The class may be NULL. */
enum native_kind native_kind_of(const char *class_name);

static inline bool native_kind_is_jvms(enum native_kind kind)
{
    return kind >= NATIVE_JVM_JNI;
}

#endif
