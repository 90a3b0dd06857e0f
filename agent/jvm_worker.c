#include "agent/jvm_worker.h"

#include "agent/heap/walker.h"
#include "agent/os/clock.h"
#include "agent/os/numbers.h"
#include "agent/probes/allocations.h"
#include "agent/probes/buffers.h"
#include "agent/probes/classes.h"
#include "agent/probes/memory_errors.h"
#include "agent/probes/native.h"
#include "agent/probes/threads.h"
#include "agent/shared/host.h"
#include "agent/shared/sample_slots.h"

enum {
    POLL_LEAD_MS = 3, /* before a Snapshot */
    FIRST_POLL_MS = 90,
    FIRST_THREADS_MS = 300, /* when the application has started, and the JDK's tools have ended */
    THREADS_PERIOD_S = 60,
    THREADS_SPACING_S = 1,
    THREADS_TRACE_BYTES_PER_S = 100,
    WALK_CREDIT_MAX_S = 2,
    WALK_CPU_SHARE = 100, /* the credit is refilled at one part in this many of a core */
    WALK_MIN_S = 30,
    WALK_S_PER_GIB = 10,
};

static _Atomic uint32_t requests;
static _Atomic uint64_t next_snapshot_us, snapshot_period_us;
static struct gate *_Atomic gate_to_hold;
static _Atomic bool is_walking;

static struct {
    JNIEnv *jni;
    uint64_t threads_due_us, threads_recorded_us;
    int64_t walk_credit_us;
    uint64_t credited_at_us, last_walk_cpu_us;
    bool is_native_armed;
} worker;

void worker_request(uint32_t wanted)
{
    if ((atomic_fetch_or(&requests, wanted) & wanted) != wanted)
        wake_all(&requests);
}

void worker_request_hold(struct gate *gate)
{
    gate_to_hold = gate;
    walker_call_off();
    worker_request(WORKER_HOLD);
}

static bool wants_attribution(const struct model *model, Oomen__Area area)
{
    return host.options.audit || model_wants_attribution(model, area);
}

static uint32_t wanted_walk(const struct model *model)
{
    if (!host.options.holders || is_walking || !walker_is_ready())
        return 0;
    const enum model_walk_need need = model_walk_need(model);
    if (need == MODEL_WALK_URGENT)
        return WORKER_URGENT_WALK;
    return need == MODEL_WALK_USEFUL || host.options.audit ? WORKER_WALK : 0;
}

void worker_plan(const struct model *model, bool has_new_alert, uint64_t next_us)
{
    static uint32_t armed;
    snapshot_period_us = excess(next_us, clock_us());
    next_snapshot_us = next_us;
    uint32_t wanted = (has_new_alert ? WORKER_THREADS : 0) | wanted_walk(model);
    wanted |= wants_attribution(model, OOMEN__AREA__AREA_DIRECT) ? WORKER_ARM_DIRECT : 0;
    wanted |= wants_attribution(model, OOMEN__AREA__AREA_NATIVE) ? WORKER_ARM_DIRECT | WORKER_ARM_NATIVE : 0;
    wanted &= ~armed;
    armed |= wanted & (WORKER_ARM_DIRECT | WORKER_ARM_NATIVE);
    if (wants_attribution(model, OOMEN__AREA__AREA_METASPACE) ||
        wants_attribution(model, OOMEN__AREA__AREA_CLASS_SPACE))
        classes_arm();
    if (wanted)
        worker_request(wanted);
}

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

/* A walk that a warning waits for may overdraw the credit, once. */
static void walk_if_affordable(bool is_urgent)
{
    const uint64_t now_us = clock_us();
    worker.walk_credit_us += (int64_t)((now_us - worker.credited_at_us) / WALK_CPU_SHARE);
    worker.credited_at_us = now_us;
    if (worker.walk_credit_us > (int64_t)SECONDS_US(WALK_CREDIT_MAX_S))
        worker.walk_credit_us = (int64_t)SECONDS_US(WALK_CREDIT_MAX_S);
    const int64_t price_us = (int64_t)least(worker.last_walk_cpu_us, SECONDS_US(WALK_CREDIT_MAX_S));
    if (!host.options.audit && worker.walk_credit_us < (is_urgent ? -(int64_t)worker.last_walk_cpu_us : price_us))
        return;
    const struct walk_order order = {
        WALK_BESIDE, SECONDS_US(WALK_MIN_S + WALK_S_PER_GIB * (host.heap_limit_bytes / MIB(1024))), is_urgent, keep_up};
    is_walking = true;
    const struct walk_outcome outcome = walker_run_and_post(&order);
    is_walking = false;
    worker.walk_credit_us -= (int64_t)outcome.cpu_us;
    worker.last_walk_cpu_us = outcome.result ? outcome.cpu_us : most(outcome.cpu_us, worker.last_walk_cpu_us);
}

/* Back-to-back collections would spoil a walk beside the application, which is getting nothing done anyway. */
static void explain_thrashing(void)
{
    if (host.options.holders)
        walker_run_and_post(&(struct walk_order){WALK_STOPPING, memory_errors_longest_walk_us(false), true});
    inbox_post_copy(MESSAGE_VERDICT, &(Oomen__Area){OOMEN__AREA__AREA_HEAP}, sizeof(Oomen__Area));
    inbox_wake();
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

static uint64_t next_poll_us(void)
{
    const uint64_t now_us = clock_us();
    const uint64_t due_us = excess(next_snapshot_us, MS_US(POLL_LEAD_MS));
    return due_us > now_us ? due_us : now_us + most(snapshot_period_us, MS_US(FIRST_POLL_MS));
}

static void JNICALL run(jvmtiEnv *jvmti, JNIEnv *jni, void *unused)
{
    (void)jvmti;
    (void)unused;
    worker.jni = jni;
    worker.walk_credit_us = (int64_t)SECONDS_US(WALK_CREDIT_MAX_S);
    worker.threads_due_us = clock_us() + MS_US(FIRST_THREADS_MS);
    while (!host.is_closing) {
        wait_while(&requests, 0, next_poll_us());
        const uint32_t asked = atomic_exchange(&requests, 0);
        if (host.is_closing || (*jni)->PushLocalFrame(jni, 16) != JNI_OK)
            break;
        if (asked & WORKER_HOLD)
            thread_stop_hold(gate_to_hold);
        worker.is_native_armed |= (asked & WORKER_ARM_NATIVE) != 0;
        keep_up();
        if (asked & WORKER_ARM_DIRECT)
            native_arm_unsafe(jni);
        if (asked & WORKER_THRASHING)
            explain_thrashing();
        else if (asked & (WORKER_WALK | WORKER_URGENT_WALK) && !(asked & WORKER_HOLD))
            walk_if_affordable(asked & WORKER_URGENT_WALK);
        if (!(requests & WORKER_HOLD))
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
