#include "agent/hotspot/witnesses.h"

#include <stdio.h>

static bool call_thread(jvmtiEnv *jvmti, JNIEnv *jni, struct witnesses *seen)
{
    const struct JNINativeInterface_ *java = *jni;
    if ((*jvmti)->GetCurrentThread(jvmti, &seen->thread_object) != JVMTI_ERROR_NONE || !seen->thread_object ||
        !(seen->base_thread_class = java->FindClass(jni, "java/lang/Thread")) ||
        !(seen->thread_field = java->GetFieldID(jni, seen->base_thread_class, "eetop", "J")))
        return false;
    seen->thread_class = java->GetObjectClass(jni, seen->thread_object);
    seen->thread = (uintptr_t)java->GetLongField(jni, seen->thread_object, seen->thread_field);
    (*jvmti)->GetObjectSize(jvmti, seen->thread_object, &seen->thread_object_bytes);

    jfieldID *fields = NULL;
    char *name = NULL;
    if ((*jvmti)->GetClassFields(jvmti, seen->base_thread_class, &seen->thread_field_count, &fields) !=
        JVMTI_ERROR_NONE)
        return false;
    if ((*jvmti)->GetFieldName(jvmti, seen->base_thread_class, fields[seen->thread_field_count - 1], &name, NULL,
                               NULL) == JVMTI_ERROR_NONE) {
        (void)snprintf(seen->last_thread_field, sizeof seen->last_thread_field, "%s", name);
        (*jvmti)->Deallocate(jvmti, (unsigned char *)name);
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)fields);
    return true;
}

static bool call_methods(jvmtiEnv *jvmti, JNIEnv *jni, struct witnesses *seen)
{
    const struct JNINativeInterface_ *java = *jni;
    seen->object_class = java->GetSuperclass(jni, seen->base_thread_class);
    if (!(seen->method = java->GetMethodID(jni, seen->object_class, "toString", "()Ljava/lang/String;")) ||
        !(seen->native_method = java->GetMethodID(jni, seen->object_class, "hashCode", "()I")))
        return false;
    jlocation first_bci = 0;
    (*jvmti)->GetMethodLocation(jvmti, seen->method, &first_bci, &seen->last_bci);
    jvmtiLineNumberEntry *lines = NULL;
    jint count = 0;
    if ((*jvmti)->GetLineNumberTable(jvmti, seen->method, &count, &lines) == JVMTI_ERROR_NONE) {
        seen->last_line_start = lines[count - 1].start_location;
        seen->last_line = lines[count - 1].line_number;
        (*jvmti)->Deallocate(jvmti, (unsigned char *)lines);
    }
    return true;
}

static bool call_arrays(jvmtiEnv *jvmti, JNIEnv *jni, struct witnesses *seen)
{
    const struct JNINativeInterface_ *java = *jni;
    if (!(seen->array = java->NewIntArray(jni, WITNESS_LENGTH)) ||
        !(seen->outer_array = java->NewObjectArray(jni, 2, java->GetObjectClass(jni, seen->array), NULL)))
        return false;
    java->SetObjectArrayElement(jni, seen->outer_array, 1, seen->array);
    (*jvmti)->GetObjectSize(jvmti, seen->array, &seen->array_bytes);
    (*jvmti)->GetObjectHashCode(jvmti, seen->array, &seen->array_hash);
    return !java->ExceptionCheck(jni) && (seen->global_array = java->NewGlobalRef(jni, seen->array)) &&
           (seen->weak_array = java->NewWeakGlobalRef(jni, seen->array));
}

static bool ask_runtime(JNIEnv *jni, jclass type, jobject runtime, const char *name, uint64_t *bytes)
{
    jmethodID method = (*jni)->GetMethodID(jni, type, name, "()J");
    *bytes = method ? (uint64_t)(*jni)->CallLongMethod(jni, runtime, method) : 0;
    return !(*jni)->ExceptionCheck(jni);
}

static bool call_runtime(JNIEnv *jni, struct witnesses *seen)
{
    const struct JNINativeInterface_ *java = *jni;
    jclass type = java->FindClass(jni, "java/lang/Runtime");
    jmethodID get = type ? java->GetStaticMethodID(jni, type, "getRuntime", "()Ljava/lang/Runtime;") : NULL;
    jobject runtime = get ? java->CallStaticObjectMethod(jni, type, get) : NULL;
    return !java->ExceptionCheck(jni) && runtime &&
           ask_runtime(jni, type, runtime, "totalMemory", &seen->heap_committed_bytes) &&
           ask_runtime(jni, type, runtime, "maxMemory", &seen->heap_limit_bytes);
}

bool witnesses_call(jvmtiEnv *jvmti, JNIEnv *jni, struct witnesses *seen)
{
    *seen = (struct witnesses){.jni = jni, .on_stack = (uintptr_t)__builtin_frame_address(0), .last_line = -1};
    (*jni)->GetJavaVM(jni, &seen->vm);
    const bool has_all = call_thread(jvmti, jni, seen) && call_methods(jvmti, jni, seen) &&
                         call_arrays(jvmti, jni, seen) && call_runtime(jni, seen);
    (*jni)->ExceptionClear(jni);
    return has_all;
}

void witnesses_dismiss(const struct witnesses *seen)
{
    if (seen->global_array)
        (*seen->jni)->DeleteGlobalRef(seen->jni, seen->global_array);
    if (seen->weak_array)
        (*seen->jni)->DeleteWeakGlobalRef(seen->jni, seen->weak_array);
}
