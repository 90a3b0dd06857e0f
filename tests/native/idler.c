/* An agent that takes allocation samples and does nothing with them. What it costs, the JVM charges to any sampler. */
#include <jvmti.h>

static void JNICALL ignore(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object, jclass type, jlong size_bytes)
{
    (void)jvmti, (void)jni, (void)thread, (void)object, (void)type, (void)size_bytes;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)options;
    (void)reserved;
    jvmtiEnv *jvmti = NULL;
    if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_11) != JNI_OK)
        return JNI_ERR;
    (*jvmti)->AddCapabilities(jvmti, &(jvmtiCapabilities){.can_generate_sampled_object_alloc_events = 1});
    (*jvmti)->SetEventCallbacks(jvmti, &(jvmtiEventCallbacks){.SampledObjectAlloc = ignore},
                                sizeof(jvmtiEventCallbacks));
    const jvmtiError error =
        (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, NULL);
    return error == JVMTI_ERROR_NONE ? JNI_OK : JNI_ERR;
}
