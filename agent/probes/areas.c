#include "agent/probes/areas.h"

#include "agent/hotspot/counters.h"
#include "agent/hotspot/hotspot.h"
#include "agent/hotspot/spaces.h"
#include "agent/os/cpu.h"
#include "agent/probes/buffers.h"
#include "agent/probes/code_cache.h"
#include "agent/probes/gc.h"
#include "agent/probes/process.h"
#include "agent/shared/host.h"

#include "agent/heap/walk_budget.h"
#include "agent/hotspot/threads.h"
#include "agent/shared/gc_epoch.h"
#include "agent/shared/latest.h"
#include "agent/shared/walk_state.h"
#include <math.h>
#include <pthread.h>

enum { USUAL_CLASS_BYTES = 4096, USUAL_JVM_MAPPINGS = 256 };

static pthread_mutex_t reading = PTHREAD_MUTEX_INITIALIZER;

static struct {
    bool is_read;
    uint64_t metaspace_bytes, class_space_bytes;
} limits;

const Oomen__Gauge *areas_gauge(const struct area_readings *readings, Oomen__Area area)
{
    for (size_t i = 0; i < readings->snapshot.n_gauges; i++)
        if (readings->gauges[i].area == area)
            return &readings->gauges[i];
    return NULL;
}

static void add(struct area_readings *readings, Oomen__Area area, struct space_usage usage)
{
    if (usage.used_bytes == UNKNOWN && usage.committed_bytes == UNKNOWN && usage.limit_bytes == UNKNOWN)
        return;
    Oomen__Gauge *gauge = readings->gauge_list[readings->snapshot.n_gauges] =
        &readings->gauges[readings->snapshot.n_gauges];
    readings->snapshot.n_gauges++;
    oomen__gauge__init(gauge);
    gauge->area = area;
    SET_KNOWN(gauge, used, usage.used_bytes);
    SET_KNOWN(gauge, committed, usage.committed_bytes);
    SET_KNOWN(gauge, limit, usage.limit_bytes);
}

static uint64_t or_zero(uint64_t value)
{
    return value == UNKNOWN ? 0 : value;
}

static uint64_t times(uint64_t a, uint64_t b)
{
    return a == UNKNOWN || b == UNKNOWN ? UNKNOWN : a * b;
}

/* Returns the committed bytes. */
static uint64_t read_heap(struct area_readings *readings, const struct buffer_usage *java)
{
    Oomen__Snapshot *snapshot = &readings->snapshot;
    if (!hotspot_has(HOTSPOT_SPACES)) {
        add(readings, OOMEN__AREA__AREA_HEAP,
            (struct space_usage){java->heap_used_bytes, java->heap_committed_bytes, host.heap_limit_bytes});
        return java->heap_committed_bytes;
    }
    /* In the middle of a pause an object may be in two spaces. */
    static struct heap_usage heap;
    const uint32_t pauses = gc_pauses;
    const struct heap_usage now = spaces_usage(NULL, NULL);
    if ((pauses % 2 == 0 && !gc_has_paused_since(pauses)) || !heap.all.committed_bytes) {
        heap = now;
        heap.all.limit_bytes = spaces_heap_limit_bytes(&heap);
    }
    add(readings, OOMEN__AREA__AREA_HEAP, heap.all);
    add(readings, OOMEN__AREA__AREA_EDEN, heap.eden);
    add(readings, OOMEN__AREA__AREA_SURVIVOR, heap.from);
    add(readings, OOMEN__AREA__AREA_SURVIVOR_TO, heap.to);
    add(readings, OOMEN__AREA__AREA_OLD, heap.old);
    SET_KNOWN(snapshot, allocated_bytes,
              gc_allocated_bytes(!gc_has_paused_since(pauses) && pauses % 2 == 0 ? now.all.used_bytes : 0));
    SET_KNOWN(snapshot, promoted_bytes, gc_promoted_bytes());
    const struct gc_progress progress = gc_progress();
    SET(snapshot, old_collections, progress.old_collections);
    if (gc_traits.has_thorough_cycles)
        SET(snapshot, thorough_collections, progress.thorough_collections);
    if (walks_keep_failing() && gc_traits.is_concurrent)
        SET(snapshot, walks_fail, true);
    if (progress.stalls)
        SET(snapshot, allocation_stalls, progress.stalls);
    SET_KNOWN(snapshot, tlab_bytes, counters_tlab_bytes(COUNTER_TLAB_WORDS));
    SET_KNOWN(snapshot, tlab_waste_bytes, counters_tlab_bytes(COUNTER_TLAB_WASTE_WORDS));
    if (gc_traits.counts_soft_references)
        SET_KNOWN(snapshot, soft_references, counters_soft_references());
    return heap.all.committed_bytes;
}

/* Returns the committed bytes. */
static uint64_t read_method_area(struct area_readings *readings)
{
    Oomen__Snapshot *snapshot = &readings->snapshot;
    if (!limits.is_read) {
        limits.is_read = true;
        limits.metaspace_bytes = vm_flag_u64("MaxMetaspaceSize") >> 60U ? UNKNOWN : vm_flag_u64("MaxMetaspaceSize");
        limits.class_space_bytes = vm_has_class_space() ? vm_flag_u64("CompressedClassSpaceSize") : UNKNOWN;
    }
    struct metaspace_usage usage = {UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN};
    if (host.is_live)
        usage = counters_metaspace();
    add(readings, OOMEN__AREA__AREA_METASPACE,
        (struct space_usage){usage.used_bytes, usage.committed_bytes, limits.metaspace_bytes});
    if (limits.class_space_bytes != UNKNOWN)
        add(readings, OOMEN__AREA__AREA_CLASS_SPACE,
            (struct space_usage){usage.class_used_bytes, usage.class_committed_bytes, limits.class_space_bytes});
    SET_KNOWN(snapshot, interned_strings, host.is_live ? counters_interned_strings() : UNKNOWN);

    const uint64_t loaded = counter_read(COUNTER_CLASSES_LOADED);
    if (loaded != UNKNOWN) {
        SET(snapshot, classes_loaded, loaded + or_zero(counter_read(COUNTER_SHARED_CLASSES_LOADED)));
        SET_KNOWN(snapshot, classes_unloaded, counter_read(COUNTER_CLASSES_UNLOADED));
        const uint64_t present = excess(loaded, or_zero(snapshot->classes_unloaded));
        if (present > 0 && usage.used_bytes != UNKNOWN)
            readings->bytes_per_class = (double)usage.used_bytes / (double)present;
    }
    return or_zero(usage.committed_bytes);
}

/* Returns the bytes in use. */
static uint64_t read_code_cache(struct area_readings *readings, bool is_exact)
{
    static const Oomen__Area areas[] = {[CODE_NON_METHODS] = OOMEN__AREA__AREA_CODE_NON_METHODS,
                                        [CODE_PROFILED] = OOMEN__AREA__AREA_CODE_PROFILED,
                                        [CODE_NON_PROFILED] = OOMEN__AREA__AREA_CODE_NON_PROFILED};
    if (!hotspot_has(HOTSPOT_CODE))
        return 0;
    struct space_usage all = {0};
    for (size_t i = 0; i < code_heap_count(); i++) {
        const struct code_heap_usage heap = code_heap_usage(i);
        const struct space_usage usage = {code_cache_used_bytes(i, is_exact), heap.committed_bytes,
                                          heap.reserved_bytes};
        all = (struct space_usage){all.used_bytes + usage.used_bytes, all.committed_bytes + usage.committed_bytes,
                                   all.limit_bytes + usage.limit_bytes};
        if (heap.kind != CODE_ALL)
            add(readings, areas[heap.kind], usage);
    }
    add(readings, OOMEN__AREA__AREA_CODE_CACHE, all);
    return all.used_bytes;
}

/* Mappings end with the address space, or with the kernel's limit on their number, which the JVM and its threads share.
 */
static uint64_t mapped_limit_bytes(const struct buffer_usage *java, const struct process_usage *process)
{
    if (java->mapped_bytes == UNKNOWN)
        return UNKNOWN;
    uint64_t limit_bytes = UNKNOWN;
    if (process->address_limit_bytes != UNKNOWN && process->address_bytes != UNKNOWN)
        limit_bytes = java->mapped_bytes + excess(process->address_limit_bytes, process->address_bytes);
    if (java->mapped_count > 0 && process->mapping_limit != UNKNOWN && process->threads != UNKNOWN) {
        const uint64_t room = excess(process->mapping_limit, USUAL_JVM_MAPPINGS + 2 * process->threads);
        const double by_count = (double)java->mapped_bytes / (double)java->mapped_count * (double)room;
        limit_bytes = least(limit_bytes, (uint64_t)fmin(by_count, (double)(1ULL << CPU_ADDRESS_BITS)));
    }
    return limit_bytes;
}

static struct process_usage read_process(struct area_readings *readings, uint64_t heap_committed_bytes,
                                         uint64_t explained_bytes)
{
    Oomen__Snapshot *snapshot = &readings->snapshot;
    const bool was_walking = walk_state.open_count > 0;
    const struct process_usage process = process_read(heap_committed_bytes);
    add(readings, OOMEN__AREA__AREA_PROCESS,
        (struct space_usage){process.resident_bytes, UNKNOWN, process.limit_bytes});
    if (process.others_bytes != UNKNOWN)
        add(readings, OOMEN__AREA__AREA_CONTAINER,
            (struct space_usage){process.others_bytes, UNKNOWN,
                                 excess(process.limit_bytes + process.others_bytes, process.resident_bytes)});
    add(readings, OOMEN__AREA__AREA_THREADS, (struct space_usage){process.threads, UNKNOWN, process.thread_limit});
    if (process.address_limit_bytes != UNKNOWN)
        add(readings, OOMEN__AREA__AREA_ADDRESS_SPACE,
            (struct space_usage){process.address_bytes, UNKNOWN, process.address_limit_bytes});
    if (process.thread_limit != UNKNOWN)
        SET(snapshot, thread_limit, process.thread_limit_kind);
    SET_KNOWN(snapshot, heap_resident_bytes, process.heap_resident_bytes);

    const uint64_t java_threads = hotspot_has(HOTSPOT_METADATA) ? threads_count() : UNKNOWN;
    const uint64_t stacks_bytes = times(java_threads, latest.mean_stack_used_bytes);
    add(readings, OOMEN__AREA__AREA_STACKS,
        (struct space_usage){stacks_bytes, times(java_threads, latest.mean_stack_bytes), UNKNOWN});

    /* A walk's tables are ours, and gone in a moment. */
    static uint64_t native_bytes = UNKNOWN;
    if (process.heap_resident_bytes == UNKNOWN)
        native_bytes = UNKNOWN;
    else if (!was_walking && walk_state.open_count == 0)
        native_bytes =
            excess(process.anonymous_bytes, process.heap_resident_bytes + explained_bytes + or_zero(stacks_bytes));
    add(readings, OOMEN__AREA__AREA_NATIVE, (struct space_usage){native_bytes, UNKNOWN, UNKNOWN});
    return process;
}

void areas_read(struct area_readings *readings, bool is_exact)
{
    Oomen__Snapshot *snapshot = &readings->snapshot;
    pthread_mutex_lock(&reading);
    oomen__snapshot__init(snapshot);
    snapshot->gauges = readings->gauge_list;
    readings->bytes_per_class = USUAL_CLASS_BYTES;
    uint64_t heap_committed_bytes = UNKNOWN;
    uint64_t explained_bytes = 0;
    const struct buffer_usage java = buffers_read();
    if (host.is_live) {
        heap_committed_bytes = read_heap(readings, &java);
        add(readings, OOMEN__AREA__AREA_DIRECT,
            (struct space_usage){java.direct_bytes, java.direct_bytes, java.direct_limit_bytes});
        SET_KNOWN(snapshot, direct_buffers, java.direct_count);
        SET_KNOWN(snapshot, finalizer_backlog, java.finalizer_backlog);
        explained_bytes = java.all_direct_bytes + read_code_cache(readings, is_exact);
    }
    /* The flags have their final values once the JVM has started, or has failed to. */
    if (hotspot_has(HOTSPOT_TABLES) && (host.is_live || is_exact))
        explained_bytes += read_method_area(readings);
    const struct process_usage process = read_process(readings, heap_committed_bytes, explained_bytes);
    add(readings, OOMEN__AREA__AREA_MAPPED,
        (struct space_usage){java.mapped_bytes, java.mapped_bytes, mapped_limit_bytes(&java, &process)});
    account_read(&readings->account, &process, !is_exact);
    snapshot->account = &readings->account.message;
    pthread_mutex_unlock(&reading);
}
