/* An agent that makes libjvm lie about its layout. Its option names a field as Type::field, which then lies 8 bytes
 * further on; or a type, which grows by 8; or a constant, which grows by 1. The JVM itself never reads those tables.
 * If the JVM has no such name, it ends with status 77. */
#include <dlfcn.h>
#include <jni.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct field {
    const char *type, *name, *field_type;
    int32_t is_static;
    uint64_t offset_bytes;
    char *address;
};

struct type {
    const char *name, *super;
    int32_t is_oop, is_integer, is_unsigned;
    uint64_t size_bytes;
};

/* An int constant's value is the first half of a long one's. */
struct constant {
    const char *name;
    int32_t value;
};

static void *table(const char *name)
{
    return *(void **)dlsym(RTLD_DEFAULT, name);
}

static bool skew_field(const char *wanted)
{
    for (struct field *field = table("gHotSpotVMStructs"); field->type; field++) {
        char name[256];
        snprintf(name, sizeof name, "%s::%s", field->type, field->name);
        if (strcmp(name, wanted) == 0) {
            field->offset_bytes += 8;
            field->address += field->is_static ? 8 : 0;
            return true;
        }
    }
    return false;
}

static bool skew_type(const char *wanted)
{
    struct type *type = table("gHotSpotVMTypes");
    while (type->name && strcmp(type->name, wanted) != 0)
        type++;
    return type->name && (type->size_bytes += 8);
}

static bool skew_constant(struct constant *constant, const char *wanted)
{
    while (constant->name && strcmp(constant->name, wanted) != 0)
        constant++;
    if (constant->name)
        constant->value++;
    return constant->name != NULL;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)vm;
    (void)reserved;
    if (!skew_field(options) && !skew_type(options) && !skew_constant(table("gHotSpotVMIntConstants"), options) &&
        !skew_constant(table("gHotSpotVMLongConstants"), options))
        _exit(77);
    return JNI_OK;
}
