#include "agent/probes/allocations.h"

#include "agent/hotspot/hotspot.h"
#include "agent/hotspot/objects.h"
#include "agent/hotspot/spaces.h"
#include "agent/os/clock.h"
#include "agent/os/notes.h"
#include "agent/probes/stack_capture.h"
#include "agent/shared/host.h"

#include "agent/os/task.h"
#include "agent/shared/gc_epoch.h"
#include "agent/shared/latest.h"
#include "agent/shared/worker_requests.h"
#include <math.h>

enum {
    /* Samples in a full heap. A leak of a fifth of it then has a standard error of 3.5%, or at worst 9%. */
    SAMPLES_PER_HEAP = 4096,
    FEWEST_SAMPLES_PER_HEAP = 640,
    CALM_SAMPLES_PER_HEAP = 128, /* enough to name the line of a heap that fills at once, which a walk then measures */
    INTERVAL_MIN_BYTES = 8 * 1024,
    INTERVAL_MAX_BYTES = 1 << 30,
    DELIVERY_NS = 500,   /* what a sample costs outside the callback: in the JVM, and in the recorder */
    COST_MAX_NS = 50000, /* a longer callback was descheduled, or waited for a pause */
    CALIBRATION_SAMPLES = 128,
    WINDOW_MS = 400,
    WINDOW_SAMPLES_MIN = 200,
};

/* Shares of an allocating thread's time: the one that we aim for, and the one for which precision is given up. */
static const double COST_WANTED = 0.002;
static const double COST_TOLERATED = 0.01;

static _Atomic uint64_t wanted_interval_bytes;
static _Atomic uint32_t window_number = 1;
static bool is_heap_calm; /* on the recorder's thread */

static struct {
    uint64_t began_us, cost_ns, samples, threads;
} window;

static _Thread_local struct {
    uint64_t drawn_interval_bytes, chance;
    uint64_t allocated_bytes;             /* at its last sample */
    float unsampled_bytes, assumed_bytes; /* lately: what lay between its samples, and what their weights said did */
    uint32_t window_number;
    uint32_t gc_pauses; /* at its last sample */
} this_thread;

float allocations_copies(uint64_t size_bytes, uint64_t mean_bytes)
{
    return (float)(-1 / expm1(-(double)most(size_bytes, 1) / (double)mean_bytes));
}

static uint64_t usual_interval_bytes(void)
{
    return clamped(host.heap_limit_bytes / SAMPLES_PER_HEAP, INTERVAL_MIN_BYTES, INTERVAL_MAX_BYTES);
}

void allocations_start(void)
{
    jvmtiEnv *jvmti = host.jvmti;
    if (!host.options.samples) {
        notes_add("Allocation sampling is off (interval=off), so heap suspects have no allocating line.");
        return;
    }
    /* Asked for alone, as one agent at a time can have it. */
    const jvmtiCapabilities wanted = {.can_generate_sampled_object_alloc_events = 1};
    if ((*jvmti)->AddCapabilities(jvmti, &wanted) != JVMTI_ERROR_NONE) {
        jint version = 0;
        (*jvmti)->GetVersionNumber(jvmti, &version);
        const char *why = version < JVMTI_VERSION_11 ? "this JDK has no allocation sampler"
                                                     : "another agent has the allocation sampler";
        notes_add("Heap suspects have no allocating line: %s.", why);
        inbox_say("%s, so heap suspects will have no allocating line; the rest is recorded", why);
        return;
    }
    wanted_interval_bytes = host.options.interval_bytes ? host.options.interval_bytes : usual_interval_bytes();
    allocations_apply_interval();
    host_enable(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, true);
}

void allocations_apply_interval(void)
{
    const uint64_t wanted_bytes = wanted_interval_bytes;
    if (wanted_bytes != latest.sampling_interval_bytes &&
        (*host.jvmti)->SetHeapSamplingInterval(host.jvmti, (jint)wanted_bytes) == JVMTI_ERROR_NONE)
        latest.sampling_interval_bytes = wanted_bytes;
}

/* G1 frees a dead humongous object at the next young pause, but not if a weak handle points to it. Its address serves
 * instead. */
static uintptr_t humongous_address(jobject object, uint64_t size_bytes)
{
    if (!gc_traits.frees_humongous_early || size_bytes < heap_shape.region_bytes / 2 || !hotspot_has(HOTSPOT_OBJECTS))
        return 0;
    const uintptr_t address = handle_object(object);
    const struct span span = spaces_span_at(address);
    return span.kind == OOMEN__REGION_KIND__REGION_HUMONGOUS && span.bottom == address ? address : 0;
}

/* Where tracking may delay collection, large objects are tracked only by chance. With no view of the collector, that
 * goes for all that could be humongous. */
static double tracking_chance(uint64_t size_bytes)
{
    if (gc_traits.weak_handles_pin)
        return fmin(1, (double)usual_interval_bytes() / (double)size_bytes);
    if (!hotspot_has(HOTSPOT_OBJECTS) && size_bytes >= most(KIB(512), usual_interval_bytes()))
        return 1.0 / 8;
    return 1;
}

/* Before JDK 25 the sampler fires too often after a large object, and when TLABs are scarce, as in a heap that is
 * nearly full. The JVM's exact count for the thread says by how much. */
static float calibrated(thread_ptr thread, float copies, uint64_t size_bytes)
{
    const float fading = 1 - 1.0F / CALIBRATION_SAMPLES;
    const uint64_t allocated_bytes = thread_allocated_bytes(thread);
    const bool is_first = this_thread.allocated_bytes == 0;
    const float between_bytes = (float)(int64_t)(allocated_bytes - this_thread.allocated_bytes - size_bytes);
    this_thread.allocated_bytes = allocated_bytes;
    /* A collection takes away the thread's TLAB, and the sampler then counts the part that was never used. So the
     * object that opens the next TLAB stands for no more than the thread has really allocated. */
    const bool follows_collection = this_thread.gc_pauses != gc_pauses && allocated_bytes > size_bytes &&
                                    thread_tlab_used_bytes(thread) == size_bytes;
    this_thread.gc_pauses = gc_pauses;
    if (follows_collection)
        copies = fminf(copies, 1 + fmaxf(between_bytes, 0) / (float)size_bytes);
    if (is_first) {
        this_thread.unsampled_bytes = this_thread.assumed_bytes =
            (float)(CALIBRATION_SAMPLES * this_thread.drawn_interval_bytes);
        return copies;
    }
    this_thread.unsampled_bytes = this_thread.unsampled_bytes * fading + between_bytes;
    this_thread.assumed_bytes = this_thread.assumed_bytes * fading + (copies - 1) * (float)size_bytes;
    const float ratio = this_thread.unsampled_bytes / fmaxf(this_thread.assumed_bytes, 1);
    return 1 + (copies - 1) * fminf(fmaxf(ratio, 0.1F), 2);
}

static void track(JNIEnv *jni, jobject object, struct sample_message *sample)
{
    sample->tracked_copies = sample->copies;
    sample->handle = humongous_address(object, sample->size_bytes);
    if (sample->handle) {
        sample->kind = HANDLE_HUMONGOUS;
        return;
    }
    const double chance = tracking_chance(sample->size_bytes);
    this_thread.chance += sample->at_us;
    if (chance < 1 && chance_draw(&this_thread.chance) > chance)
        return;
    sample->tracked_copies = (float)(sample->copies / chance);
    sample->handle = (uintptr_t)(*jni)->NewWeakGlobalRef(jni, object);
    sample->kind = sample->handle ? HANDLE_WEAK : HANDLE_NONE;
}

void JNICALL allocations_on_sample(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jobject object, jclass object_class,
                                   jlong size_bytes)
{
    (void)thread;
    const uint64_t began_ns = clock_ns();
    char *signature = NULL;
    if (atomic_load_explicit(&host.is_closing, memory_order_relaxed) ||
        (*jvmti)->GetClassSignature(jvmti, object_class, &signature, NULL) != JVMTI_ERROR_NONE)
        return;
    struct sample_message sample = {
        .size_bytes = (uint64_t)size_bytes, .area = OOMEN__AREA__AREA_HEAP, .at_us = began_ns / 1000};
    sample.stack_key = stack_capture_from_event(jni, &(struct origin){sample.area, raw_text_of(signature)});
    host_free(signature);

    /* The JVM drew the distance to this sample when it took the one before. */
    const uint64_t current_bytes = atomic_load_explicit(&latest.sampling_interval_bytes, memory_order_relaxed);
    sample.copies = allocations_copies(
        sample.size_bytes, this_thread.drawn_interval_bytes ? this_thread.drawn_interval_bytes : current_bytes);
    this_thread.drawn_interval_bytes = current_bytes;
    if (hotspot_has(HOTSPOT_METADATA))
        sample.copies = calibrated(thread_of(jni), sample.copies, sample.size_bytes);
    const uint32_t current_window = atomic_load_explicit(&window_number, memory_order_relaxed);
    sample.first_of_thread = this_thread.window_number != current_window;
    this_thread.window_number = current_window;

    track(jni, object, &sample);
    const struct gc_progress progress = gc_progress();
    sample.gc_pauses = progress.pauses;
    sample.gc_cycles = progress.cycles_started;
    sample.cost_ns = (uint32_t)least(clock_ns() - began_ns, COST_MAX_NS) + DELIVERY_NS;
    if (!inbox_post_copy(MESSAGE_SAMPLE, &sample, sizeof sample) && sample.kind == HANDLE_WEAK)
        (*jni)->DeleteWeakGlobalRef(jni, (jweak)sample.handle);
}

void allocations_note_cost(const struct sample_message *sample)
{
    if (sample->area != OOMEN__AREA__AREA_HEAP)
        return;
    window.cost_ns += sample->cost_ns;
    window.threads += sample->first_of_thread;
    /* A storm is not left to run until the next snapshot. */
    if (++window.samples % (16 * WINDOW_SAMPLES_MIN) == 0)
        allocations_review_interval(is_heap_calm);
}

void allocations_review_interval(bool is_calm)
{
    is_heap_calm = is_calm;
    const uint64_t elapsed_us = clock_us() - window.began_us;
    if (!latest.sampling_interval_bytes || host.options.interval_bytes ||
        (elapsed_us < MS_US(WINDOW_MS) && window.samples < (uint64_t)16 * WINDOW_SAMPLES_MIN))
        return;
    double wanted = 0;
    if (window.samples > 0) {
        /* The share of a thread's time that sampling would take at an interval of one byte. It is scaled from what the
         * samples cost, not from the bytes allocated: a huge array is one sample at any interval. */
        const uint64_t threads = window.threads > 1 ? least(window.threads, task_usable_cores()) : 1;
        const double load =
            (double)window.cost_ns / (double)(elapsed_us * 1000 * threads) * (double)latest.sampling_interval_bytes;
        wanted = fmax(load / COST_TOLERATED,
                      fmin(load / COST_WANTED, (double)host.heap_limit_bytes /
                                                   (is_calm ? CALM_SAMPLES_PER_HEAP : FEWEST_SAMPLES_PER_HEAP)));
    }
    const uint64_t wanted_bytes =
        clamped((uint64_t)fmin(wanted, INTERVAL_MAX_BYTES), usual_interval_bytes(), INTERVAL_MAX_BYTES);
    const bool is_back_to_usual =
        wanted_bytes == usual_interval_bytes() && wanted_bytes != latest.sampling_interval_bytes;
    if (is_back_to_usual || 4 * wanted_bytes > 5 * latest.sampling_interval_bytes ||
        3 * wanted_bytes < 2 * latest.sampling_interval_bytes) {
        wanted_interval_bytes = wanted_bytes;
        worker_request(WORKER_UPKEEP);
    }
    window.cost_ns = window.samples = window.threads = 0;
    window.began_us = clock_us();
    window_number++;
}
