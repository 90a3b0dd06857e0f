#include "agent/probes/gc.h"

#include "agent/hotspot/counters.h"
#include "agent/hotspot/hotspot.h"
#include "agent/hotspot/spaces.h"
#include "agent/hotspot/zgc.h"
#include "agent/os/clock.h"
#include "agent/probes/headers.h"
#include "agent/probes/humongous.h"
#include "agent/shared/host.h"

#include "agent/shared/gc_epoch.h"
#include "agent/shared/inbox.h"
#include <string.h>

enum {
    CAUSE_BYTES = 64,
    WAKE_SPACING_MS = 100,
    CYCLE_POLL_MS = 10,
    CYCLE_PAUSES_MAX = 4,   /* of Shenandoah */
    Z_MAJOR_PAUSES_MIN = 5, /* of generational ZGC, from the start of its old marking */
};

static struct {
    _Atomic uint64_t allocated_bytes, promoted_bytes, used_after_bytes;
    _Atomic uint64_t lowest_bytes;     /* since the open concurrent cycle began */
    _Atomic uint32_t pauses_of_cycle;  /* likewise */
    _Atomic uint64_t stalled_since_us; /* likewise; 0 if no thread has waited for it */
    _Atomic bool is_thorough;
    _Atomic bool follows_humongous;
} totals;

/* The VM thread's. */
static struct {
    uint64_t began_us, woke_us;
    uint64_t before_bytes, old_before_bytes;
    uint64_t young_count, full_count, cycle_count;
    uint32_t collections, full_collections, g1_cycle_pauses;
    bool was_full;
} last;

static void remember_counts(void)
{
    last.young_count = counter_read(COUNTER_YOUNG_PAUSES);
    last.full_count = counter_read(COUNTER_FULL_PAUSES);
    last.cycle_count = counter_read(COUNTER_CYCLE_PAUSES);
    last.collections = spaces_collections();
    last.full_collections = spaces_full_collections();
}

/* A pause may come between the two calls. It must not be seen to start and never to end. */
void gc_watch(bool on)
{
    if (on && hotspot_has(HOTSPOT_SPACES))
        remember_counts();
    host_enable(on ? JVMTI_EVENT_GARBAGE_COLLECTION_FINISH : JVMTI_EVENT_GARBAGE_COLLECTION_START, on);
    host_enable(on ? JVMTI_EVENT_GARBAGE_COLLECTION_START : JVMTI_EVENT_GARBAGE_COLLECTION_FINISH, on);
}

void gc_open(void)
{
    if (!hotspot_has(HOTSPOT_SPACES))
        return;
    totals.follows_humongous = humongous_open();
}

static void note_level(uint64_t used_bytes)
{
    for (uint64_t lowest = totals.lowest_bytes; used_bytes < lowest;)
        if (atomic_compare_exchange_weak(&totals.lowest_bytes, &lowest, used_bytes))
            break;
}

/* The VM thread and the recorder may both notice the end, and one of them records it. */
static void end_cycle(void)
{
    const uint32_t started = gc_counts.cycles_started;
    uint32_t ended = started - 1;
    const uint64_t lowest_bytes = totals.lowest_bytes;
    if (!atomic_compare_exchange_strong(&gc_counts.cycles_ended, &ended, started))
        return;
    gc_counts.thorough_collections += totals.is_thorough;
    gc_counts.old_collections++;
    Oomen__Gc gc = OOMEN__GC__INIT;
    const uint64_t stalled_since_us = atomic_exchange(&totals.stalled_since_us, 0);
    if (stalled_since_us)
        SET(&gc, stalled_us, excess(clock_us(), stalled_since_us));
    SET(&gc, kind, OOMEN__GC_KIND__GC_CYCLE_END);
    SET(&gc, heap_after_bytes, lowest_bytes);
    INBOX_RECORD(gc, GC, &gc);
}

static void note_concurrent_pause(uint64_t used_bytes)
{
    note_level(least(used_bytes, last.before_bytes));
    const bool is_open = gc_counts.cycles_started != gc_counts.cycles_ended;
    const bool begins = gc_traits.counts_cycles ? spaces_full_collections() != last.full_collections
                                                : !is_open || totals.pauses_of_cycle >= CYCLE_PAUSES_MAX;
    if (begins) {
        end_cycle();
        totals.pauses_of_cycle = 0;
        totals.lowest_bytes = used_bytes;
        totals.is_thorough = counters_gc_is_thorough();
        if (gc_traits.stalls_for_cycle && counters_gc_is_stall()) {
            totals.stalled_since_us = last.began_us;
            gc_counts.stalls++;
        }
        gc_counts.cycles_started++;
    }
    const bool is_minor = gc_traits.is_generational && last.young_count != counter_read(COUNTER_YOUNG_PAUSES);
    totals.pauses_of_cycle += !is_minor;
}

void gc_poll(void)
{
    if (gc_counts.cycles_started == gc_counts.cycles_ended || !gc_traits.is_concurrent || gc_pauses % 2)
        return;
    note_level(spaces_usage(NULL, NULL).all.used_bytes);
    if (counters_gc_is_idle() && (!gc_traits.is_generational || totals.pauses_of_cycle >= Z_MAJOR_PAUSES_MIN))
        end_cycle();
}

uint64_t gc_poll_period_us(void)
{
    const bool is_open = gc_traits.is_concurrent && gc_counts.cycles_started != gc_counts.cycles_ended;
    return is_open && counters_gc_cause() ? MS_US(CYCLE_POLL_MS) : SECONDS_US(1);
}

static Oomen__GcKind kind_of_pause(const struct heap_usage *after)
{
    if (gc_traits.stalls_in_pause && after->all.used_bytes < last.before_bytes && counters_gc_is_stall())
        return OOMEN__GC_KIND__GC_FULL;
    if (gc_traits.is_concurrent)
        return OOMEN__GC_KIND__GC_CYCLE_PAUSE;
    if (spaces_full_collections() != last.full_collections || counter_read(COUNTER_FULL_PAUSES) != last.full_count)
        return OOMEN__GC_KIND__GC_FULL;
    const bool is_young = last.young_count == UNKNOWN ? after->eden.used_bytes == 0
                                                      : counter_read(COUNTER_YOUNG_PAUSES) != last.young_count;
    if (is_young)
        return OOMEN__GC_KIND__GC_YOUNG;
    return gc_traits.has_marking_pauses ? OOMEN__GC_KIND__GC_CYCLE_PAUSE : OOMEN__GC_KIND__GC_UNKNOWN;
}

static void count_pause(Oomen__Gc *gc, const struct heap_usage *after)
{
    const bool is_full = gc->kind == OOMEN__GC_KIND__GC_FULL;
    gc_counts.compactions += is_full || zgc_began_to_move();
    if (gc_traits.stalls_in_pause && counters_gc_is_stall()) {
        SET(gc, stalled_us, gc->pause_us);
        gc_counts.stalls++;
    }
    if (gc_traits.is_concurrent) {
        note_concurrent_pause(after->all.used_bytes);
        return;
    }
    totals.allocated_bytes += excess(last.before_bytes, totals.used_after_bytes);
    totals.used_after_bytes = after->all.used_bytes;
    if (gc->kind == OOMEN__GC_KIND__GC_YOUNG) {
        SET(gc, promoted_bytes, excess(after->old.used_bytes, last.old_before_bytes));
        totals.promoted_bytes += gc->promoted_bytes;
    }
    if (is_full || gc->kind == OOMEN__GC_KIND__GC_YOUNG)
        gc_counts.cycles_ended = ++gc_counts.cycles_started;
    /* G1's marking has two pauses, remark and cleanup, of which JDK 8 reports the first. */
    const bool ends_marking =
        gc->kind == OOMEN__GC_KIND__GC_CYCLE_PAUSE && (++last.g1_cycle_pauses % 2 || last.cycle_count == UNKNOWN);
    gc_counts.old_collections += is_full || ends_marking;
}

void JNICALL gc_on_start(jvmtiEnv *jvmti)
{
    (void)jvmti;
    gc_announce_pause(1);
    last.began_us = clock_us();
    if (hotspot_has(HOTSPOT_SPACES))
        spaces_used_roughly(&last.before_bytes, &last.old_before_bytes);
    /* ZGC has corrected more of its handles before a pause than after one. */
    if (gc_traits.colours_references)
        headers_sample(false);
}

void JNICALL gc_on_finish(jvmtiEnv *jvmti)
{
    (void)jvmti;
    if (gc_pauses % 2 == 0) {
        /* It began while we were not watching, so it may have been of any kind. */
        gc_counts.compactions++;
        gc_announce_pause(2);
        return;
    }
    Oomen__Gc gc = OOMEN__GC__INIT;
    char cause[CAUSE_BYTES] = "";
    SET(&gc, pause_us, clock_us() - last.began_us);
    if (hotspot_has(HOTSPOT_SPACES)) {
        uint32_t pauses = gc_pauses;
        const struct heap_usage after = spaces_usage(totals.follows_humongous ? humongous_note_region : NULL, &pauses);
        if (gc_traits.rough_total_lags)
            last.before_bytes = most(last.before_bytes, after.all.used_bytes);
        SET(&gc, kind, kind_of_pause(&after));
        SET(&gc, heap_before_bytes, last.before_bytes);
        SET(&gc, heap_after_bytes, after.all.used_bytes);
        if (gc.kind == OOMEN__GC_KIND__GC_FULL)
            humongous_note_full_collection(pauses, last.was_full && last.before_bytes <= totals.used_after_bytes);
        last.was_full = gc.kind == OOMEN__GC_KIND__GC_FULL;
        count_pause(&gc, &after);
        remember_counts();
    } else {
        gc_counts.cycles_ended = ++gc_counts.cycles_started;
    }
    const char *given = counters_gc_cause();
    if (given)
        gc.cause = memcpy(cause, given, strnlen(given, sizeof cause - 1));
    SET(&gc, was_requested, counters_gc_was_requested());
    INBOX_RECORD(gc, GC, &gc);
    if (!gc_traits.colours_references)
        headers_sample(gc.kind == OOMEN__GC_KIND__GC_FULL || strcmp(cause, "System.gc()") == 0);
    gc_announce_pause(1);
    if (clock_us() >= last.woke_us + MS_US(WAKE_SPACING_MS)) {
        last.woke_us = clock_us();
        inbox_wake();
    }
}

uint64_t gc_allocated_bytes(uint64_t heap_used_bytes)
{
    static _Atomic uint64_t highest_bytes; /* a reading in the middle of a pause may be low */
    if (!hotspot_has(HOTSPOT_SPACES) || gc_traits.is_concurrent)
        return UNKNOWN;
    const uint32_t pauses = gc_pauses;
    const uint64_t bytes = totals.allocated_bytes + excess(heap_used_bytes, totals.used_after_bytes);
    if (pauses % 2 == 0 && !gc_has_paused_since(pauses))
        highest_bytes = most(highest_bytes, bytes);
    return highest_bytes;
}

uint64_t gc_promoted_bytes(void)
{
    return hotspot_has(HOTSPOT_SPACES) && !gc_traits.is_concurrent ? totals.promoted_bytes : UNKNOWN;
}

bool gc_read_ages(struct age_table *table, bool is_urged)
{
    static uint32_t read_pauses = 1;
    const uint32_t pauses = gc_pauses;
    if ((pauses == read_pauses && !is_urged) || pauses % 2 || !hotspot_has(HOTSPOT_SPACES) || gc_traits.is_concurrent ||
        counter_read(COUNTER_TENURING_THRESHOLD) == UNKNOWN)
        return false;
    for (uint32_t age = 0; age < HEADER_AGES; age++)
        table->bytes[age] = counter_read(COUNTER_AGE_0_BYTES + age);
    Oomen__Ages *ages = &table->ages;
    oomen__ages__init(ages);
    ages->bytes = table->bytes;
    ages->n_bytes = table->bytes[0] == UNKNOWN ? 0 : HEADER_AGES;
    SET(ages, tenuring_threshold, (uint32_t)counter_read(COUNTER_TENURING_THRESHOLD));
    SET_KNOWN(ages, max_tenuring_threshold, counter_read(COUNTER_MAX_TENURING_THRESHOLD));
    if (gc_has_paused_since(pauses))
        return false;
    read_pauses = pauses;
    return true;
}
