#include "agent/heap/thread_stop.h"

#include "agent/hotspot/safepoint.h"
#include "agent/os/clock.h"
#include "agent/shared/host.h"

static jobject global;
static bool has_biased_locking;

/* Unless it is told to skip untagged objects, FollowReferences first deoptimises every frame that has eliminated an
 * allocation. So we tag what it reports first: a global handle up to JDK 11, and later the oldest threads. */
void thread_stop_open(JNIEnv *jni)
{
    enum { OLDEST_THREADS = 3 };
    jvmtiEnv *jvmti = host.jvmti;
    jthread *threads = NULL;
    jint count = 0;
    has_biased_locking = safepoint_open();
    if ((*jvmti)->AddCapabilities(jvmti, &(jvmtiCapabilities){.can_tag_objects = 1}) != JVMTI_ERROR_NONE ||
        (*jni)->PushLocalFrame(jni, 16) != JNI_OK)
        return;
    if ((*jvmti)->GetAllThreads(jvmti, &count, &threads) == JVMTI_ERROR_NONE) {
        (*jni)->EnsureLocalCapacity(jni, count + 16);
        for (jint i = 0; i < count && i < OLDEST_THREADS; i++)
            (*jvmti)->SetTag(jvmti, threads[i], 1);
        host_free(threads);
        jobject marker = (*jni)->ExceptionCheck(jni) ? NULL : (*jni)->NewIntArray(jni, 0);
        if (marker && (*jvmti)->SetTag(jvmti, marker, 1) == JVMTI_ERROR_NONE)
            global = (*jni)->NewGlobalRef(jni, marker);
    }
    (*jni)->ExceptionClear(jni);
    (*jni)->PopLocalFrame(jni, NULL);
}

struct call {
    thread_stop_fn *function;
    void *argument;
};

/* On the VM thread, at the safepoint. */
static jint JNICALL at_first_root(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info, jlong class_tag,
                                  jlong referrer_class_tag, jlong size_bytes, jlong *tag, jlong *referrer_tag,
                                  jint length, void *argument)
{
    (void)kind, (void)info, (void)class_tag, (void)referrer_class_tag, (void)size_bytes, (void)tag, (void)referrer_tag,
        (void)length;
    const struct call *call = argument;
    call->function(call->argument);
    return JVMTI_VISIT_ABORT;
}

jobject thread_stop_global(void)
{
    return global;
}

void thread_stop_call(thread_stop_fn *function, void *argument)
{
    const jvmtiHeapCallbacks callbacks = {.heap_reference_callback = at_first_root};
    if (has_biased_locking)
        safepoint_call(host.jvmti, function, argument);
    else if (global)
        (*host.jvmti)
            ->FollowReferences(host.jvmti, JVMTI_HEAP_FILTER_UNTAGGED, NULL, NULL, &callbacks,
                               &(struct call){function, argument});
}

static void wait_at_gate(void *argument)
{
    struct gate *gate = argument;
    const uint64_t began_us = clock_us();
    if (gate_advance(gate, GATE_READY, GATE_HELD)) {
        wait_while(&gate->stage, GATE_HELD, began_us + gate->longest_us);
        gate->held_us = clock_us() - began_us;
    }
}

void thread_stop_hold(struct gate *gate)
{
    thread_stop_call(wait_at_gate, gate);
}
