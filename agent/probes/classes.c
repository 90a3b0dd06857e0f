#include "agent/probes/classes.h"

#include "agent/hotspot/hotspot.h"
#include "agent/os/clock.h"
#include "agent/probes/buffers.h"
#include "agent/probes/stack_capture.h"
#include "agent/shared/host.h"

#include "agent/shared/latest.h"
#include <string.h>

/* A framework loads tens of thousands of classes as it starts, each from a stack of its own. */
enum { CLASSES_PER_SAMPLE = 4 };

static _Atomic bool is_armed;

void classes_arm(void)
{
    /* On JDK 8, asking JNI about a weak handle would keep the class from unloading. */
    is_armed = hotspot_has(HOTSPOT_OBJECTS) || latest.sampling_interval_bytes;
}

static void show_name(JNIEnv *jni, jclass loaded)
{
    char *signature = NULL;
    if ((*host.jvmti)->GetClassSignature(host.jvmti, loaded, &signature, NULL) != JVMTI_ERROR_NONE)
        return;
    buffers_note_class(jni, loaded, signature);
    host_free(signature);
}

void classes_survey(JNIEnv *jni)
{
    jclass *all = NULL;
    jint count = 0;
    if ((*jni)->PushLocalFrame(jni, 16) != JNI_OK)
        return;
    if ((*host.jvmti)->GetLoadedClasses(host.jvmti, &count, &all) == JVMTI_ERROR_NONE) {
        host_allow_references(jni, count);
        for (jint i = 0; i < count; i++)
            show_name(jni, all[i]);
        host_free(all);
    }
    (*jni)->PopLocalFrame(jni, NULL);
}

/* The event also comes for a loader that only asked another for the class. */
static bool is_being_defined(jvmtiEnv *jvmti, jclass loaded)
{
    jint status = 0;
    jvmtiFrameInfo top;
    char *method = NULL;
    if ((*jvmti)->GetClassStatus(jvmti, loaded, &status) != JVMTI_ERROR_NONE || status & JVMTI_CLASS_STATUS_PREPARED ||
        (*jvmti)->GetFrameLocation(jvmti, NULL, 0, &top.method, &top.location) != JVMTI_ERROR_NONE ||
        (*jvmti)->GetMethodName(jvmti, top.method, &method, NULL, NULL) != JVMTI_ERROR_NONE)
        return false;
    const bool defines = strncmp(method, "define", strlen("define")) == 0;
    host_free(method);
    return defines;
}

static void take_sample(jvmtiEnv *jvmti, JNIEnv *jni, jclass loaded)
{
    jobject loader = NULL;
    char *signature = NULL;
    if ((*jvmti)->GetClassLoader(jvmti, loaded, &loader) != JVMTI_ERROR_NONE || !loader ||
        (*jvmti)->GetClassSignature(jvmti, (*jni)->GetObjectClass(jni, loader), &signature, NULL) != JVMTI_ERROR_NONE)
        return;
    struct sample_message sample = {
        0, 1, CLASSES_PER_SAMPLE, CLASSES_PER_SAMPLE, HANDLE_WEAK, OOMEN__AREA__AREA_METASPACE};
    sample.stack_key = stack_capture_from_event(jni, &(struct origin){sample.area, raw_text_of(signature)});
    host_free(signature);
    sample.handle = (uintptr_t)(*jni)->NewWeakGlobalRef(jni, loaded);
    if (sample.handle && !inbox_post_copy(MESSAGE_SAMPLE, &sample, sizeof sample))
        (*jni)->DeleteWeakGlobalRef(jni, (jweak)sample.handle);
}

void JNICALL classes_on_load(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jclass loaded)
{
    (void)thread;
    if (host.is_closing)
        return;
    show_name(jni, loaded);
    if (is_armed && hash_pair(clock_ns(), (uintptr_t)jni) % CLASSES_PER_SAMPLE == 0 && is_being_defined(jvmti, loaded))
        take_sample(jvmti, jni, loaded);
}
