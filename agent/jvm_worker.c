#include "agent/jvm_worker.h"

#include "agent/heap/walk_budget.h"
#include "agent/heap/walker.h"
#include "agent/os/clock.h"
#include "agent/os/numbers.h"
#include "agent/probes/allocations.h"
#include "agent/probes/buffers.h"
#include "agent/probes/native.h"
#include "agent/probes/threads.h"
#include "agent/shared/host.h"
#include "agent/shared/sample_slots.h"
#include "agent/shared/worker_requests.h"

enum {
    FIRST_THREADS_MS = 300, /* when the application has started, and the JDK's tools have ended */
    THREADS_PERIOD_S = 60,
    THREADS_SPACING_S = 1,
    THREADS_TRACE_BYTES_PER_S = 100,
};

static struct {
    JNIEnv *jni;
    uint64_t threads_due_us, threads_recorded_us;
    struct walk_credit credit;
    bool is_native_armed;
} worker;

static void keep_up(void)
{
    if (host.is_closing)
        return;
    sample_slots_keep_up(worker.jni);
    allocations_apply_interval();
    buffers_poll(worker.jni);
    if (worker.is_native_armed)
        native_arm_libraries();
}

static void walk_if_affordable(bool is_urgent)
{
    if (!walk_credit_allows(&worker.credit, clock_us(), is_urgent) && !host.options.audit)
        return;
    const struct walk_outcome outcome =
        walker_run_and_post(&(struct walk_order){WALK_BESIDE, walk_budget_beside_us(), is_urgent, keep_up});
    walk_credit_spend(&worker.credit, outcome.cpu_us, outcome.result != NULL);
}

/* Back-to-back collections would spoil a walk beside the application, which is getting nothing done anyway. */
static void walk_thrashing_heap(void)
{
    walker_run_and_post(&(struct walk_order){WALK_STOPPING, walk_budget_at_failure_us(), true});
}

static void record_threads(bool is_asked)
{
    if (is_asked)
        worker.threads_due_us =
            least(worker.threads_due_us, worker.threads_recorded_us + SECONDS_US(THREADS_SPACING_S));
    if (clock_us() < worker.threads_due_us)
        return;
    const size_t size_bytes = threads_record(worker.jni);
    worker.threads_recorded_us = clock_us();
    worker.threads_due_us = clock_us() + SECONDS_US(most(THREADS_PERIOD_S, size_bytes / THREADS_TRACE_BYTES_PER_S));
}

static void JNICALL run(jvmtiEnv *jvmti, JNIEnv *jni, void *unused)
{
    (void)jvmti;
    (void)unused;
    worker.jni = jni;
    worker.threads_due_us = clock_us() + MS_US(FIRST_THREADS_MS);
    while (!host.is_closing) {
        const uint32_t asked = worker_await_requests();
        if (host.is_closing || (*jni)->PushLocalFrame(jni, 16) != JNI_OK)
            break;
        if (asked & WORKER_HOLD)
            thread_stop_hold(worker_gate_to_hold());
        worker.is_native_armed |= (asked & WORKER_ARM_NATIVE) != 0;
        keep_up();
        if (asked & WORKER_ARM_DIRECT)
            native_arm_unsafe(jni);
        if (asked & WORKER_THRASHING)
            walk_thrashing_heap();
        else if (asked & (WORKER_WALK | WORKER_URGENT_WALK) && !(asked & WORKER_HOLD))
            walk_if_affordable(asked & WORKER_URGENT_WALK);
        if (!worker_is_asked_to_hold())
            record_threads(asked & WORKER_THREADS);
        (*jni)->PopLocalFrame(jni, NULL);
    }
}

/* In the system group, where the application does not count it among its own. */
bool jvm_worker_start(JNIEnv *jni)
{
    const struct JNINativeInterface_ *java = *jni;
    jthreadGroup *groups = NULL;
    jint group_count = 0;
    if ((*host.jvmti)->GetTopThreadGroups(host.jvmti, &group_count, &groups) != JVMTI_ERROR_NONE)
        return false;
    jclass thread_class = java->FindClass(jni, "java/lang/Thread");
    jmethodID make =
        thread_class ? java->GetMethodID(jni, thread_class, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V")
                     : NULL;
    jstring name = make ? java->NewStringUTF(jni, "oomen") : NULL;
    jthread thread = name ? java->NewObject(jni, thread_class, make, groups[0], name) : NULL;
    java->ExceptionClear(jni);
    host_free(groups);
    return thread &&
           (*host.jvmti)->RunAgentThread(host.jvmti, thread, run, NULL, JVMTI_THREAD_NORM_PRIORITY) == JVMTI_ERROR_NONE;
}
