/* An agent that makes libjvm lie about its layout: it adds 8 to the offset of the field that its option names, as
 * Type::field. The JVM itself never reads that table. */
#include <dlfcn.h>
#include <jni.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

struct field {
    const char *type, *name, *field_type;
    int32_t is_static;
    uint64_t offset_bytes;
    void *address;
};

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)vm;
    (void)reserved;
    for (struct field *field = *(struct field **)dlsym(RTLD_DEFAULT, "gHotSpotVMStructs"); field->type; field++) {
        char name[256];
        snprintf(name, sizeof name, "%s::%s", field->type, field->name);
        if (strcmp(name, options) == 0) {
            field->offset_bytes += 8;
            return JNI_OK;
        }
    }
    return JNI_ERR;
}
