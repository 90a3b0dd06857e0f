/* What JVMTI and JNI say of a few objects, classes and methods, for the self-tests to agree with. */
#ifndef OOMEN_AGENT_HOTSPOT_WITNESSES_H
#define OOMEN_AGENT_HOTSPOT_WITNESSES_H

#include <jvmti.h>
#include <stdbool.h>
#include <stdint.h>

enum { WITNESS_LENGTH = 37, WITNESS_NAME_BYTES = 64 };

struct witnesses {
    JavaVM *vm;
    JNIEnv *jni;

    /* The calling thread. */
    jobject thread_object;
    jlong thread_object_bytes;
    jfieldID thread_field; /* which holds the address below */
    uintptr_t thread, on_stack;

    jclass object_class, thread_class, base_thread_class; /* the last is java.lang.Thread itself */
    jint thread_field_count;
    char last_thread_field[WITNESS_NAME_BYTES];

    jmethodID method, native_method; /* Object.toString and Object.hashCode */
    jlocation last_line_start, last_bci;
    jint last_line;

    jobject array, outer_array; /* an int[WITNESS_LENGTH], and an int[2][] whose last element it is */
    jobject global_array, weak_array;
    jlong array_bytes;
    jint array_hash;

    uint64_t heap_committed_bytes, heap_limit_bytes; /* as Runtime has them */
};

/* On a Java thread, with room for 16 local references. False if the JVM would not answer. Either way
 * witnesses_dismiss must follow. */
bool witnesses_call(jvmtiEnv *jvmti, JNIEnv *jni, struct witnesses *seen);
void witnesses_dismiss(const struct witnesses *seen);

#endif
