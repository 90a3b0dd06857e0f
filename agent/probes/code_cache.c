#include "agent/probes/code_cache.h"

#include "agent/hotspot/counters.h"
#include "agent/hotspot/hotspot.h"
#include "agent/os/clock.h"

enum { COUNT_TIME_SHARE = 5000, CENSUS_PERIOD_MAX_S = 60, UNPROMPTED_COUNT_S = 30 };

/* The compiler is also stopped for other reasons, so a heap must be about this full as well. */
static const double FULL_SHARE = 0.8;

static struct {
    _Atomic uint64_t used_bytes[CODE_HEAPS_MAX];
    uint64_t compilations, counted_at_us, next_census_us;
    struct pace count_pace;
    bool has_failed;
} cache;

uint64_t code_cache_used_bytes(size_t heap, bool is_urged)
{
    const uint64_t began_us = clock_us();
    const uint64_t compilations = counter_read(COUNTER_COMPILATIONS);
    const bool may_have_changed = compilations == UNKNOWN || compilations != cache.compilations ||
                                  !cache.counted_at_us ||
                                  began_us > cache.counted_at_us + SECONDS_US(UNPROMPTED_COUNT_S);
    if (heap == 0 && (is_urged || may_have_changed) && pace_begin(&cache.count_pace, is_urged)) {
        for (size_t i = 0; i < code_heap_count(); i++)
            cache.used_bytes[i] = code_heap_visit(i, NULL, NULL);
        cache.compilations = compilations;
        cache.counted_at_us = began_us;
        pace_end(&cache.count_pace, COUNT_TIME_SHARE);
    }
    return cache.used_bytes[heap];
}

bool code_cache_take_census(struct census *census, bool is_urged)
{
    if (!is_urged && (cache.has_failed || clock_us() < cache.next_census_us))
        return false;
    const bool is_taken = census_take(census, OOMEN__AREA__AREA_CODE_CACHE);
    cache.next_census_us = clock_us() + clamped(clock_us() / 4, SECONDS_US(1), SECONDS_US(CENSUS_PERIOD_MAX_S));
    return is_taken;
}

static double fullness(size_t heap)
{
    return (double)code_heap_usage(heap).committed_bytes / (double)code_heap_usage(heap).reserved_bytes;
}

bool code_cache_find_failure(Oomen__Failure *failure)
{
    static const char *const names[] = {"the code cache", "non-nmethods", "profiled nmethods", "non-profiled nmethods"};
    if (!hotspot_has(HOTSPOT_CODE) || cache.has_failed)
        return false;
    size_t fullest = 0;
    for (size_t i = 1; i < code_heap_count(); i++)
        fullest = fullness(i) > fullness(fullest) ? i : fullest;
    cache.has_failed = counters_compiler_is_off() && fullness(fullest) >= FULL_SHARE;
    if (!cache.has_failed)
        return false;
    oomen__failure__init(failure);
    failure->area = OOMEN__AREA__AREA_CODE_CACHE;
    failure->message = (char *)"CodeCache is full. Compiler has been disabled.";
    failure->detail = (char *)names[code_heap_usage(fullest).kind];
    SET(failure, kind, OOMEN__FAILURE_KIND__FAILURE_EXHAUSTED);
    SET(failure, count, 1);
    return true;
}
