#include "agent/heap/walk_budget.h"

#include "agent/hotspot/hotspot.h"
#include "agent/hotspot/vmstructs.h"
#include "agent/os/clock.h"
#include "agent/shared/host.h"
#include "agent/shared/walk_state.h"

enum {
    CREDIT_MAX_US = 2000000,
    CPU_SHARE = 100, /* the credit is refilled at one part in this many of a core */
    BESIDE_MIN_S = 30,
    BESIDE_S_PER_GIB = 10,
    /* A walk at a failure ends when it is done, or has taken its share of a heap dump's time. These bound the waiting
     * of others for it. */
    HOLD_MIN_MS = 2000,
    HOLD_MS_PER_GIB = 2000,
    DUMP_NS_PER_OBJECT = 100,
    DUMP_SHARE = 6, /* one part in this many; a fifth with the summing up */
    SPOILED_FORGIVEN = 2,
    REST_MS = 250, /* for each spoiled walk beyond those, as every try costs the application a pause */
    RESTS_MAX = 40,
    CALM_PATIENCE_MAX_S = 10,
};

static const double DUMP_NS_PER_BYTE = 0.8;

bool walk_credit_allows(struct walk_credit *credit, uint64_t now_us, bool is_urgent)
{
    credit->spent_us = (int64_t)excess((uint64_t)credit->spent_us, (now_us - credit->refilled_at_us) / CPU_SHARE);
    credit->refilled_at_us = now_us;
    const int64_t price_us = (int64_t)least(credit->last_walk_cpu_us, CREDIT_MAX_US);
    return CREDIT_MAX_US - credit->spent_us >= (is_urgent ? -(int64_t)credit->last_walk_cpu_us : price_us);
}

void walk_credit_spend(struct walk_credit *credit, uint64_t cpu_us, bool was_completed)
{
    credit->spent_us += (int64_t)cpu_us;
    credit->last_walk_cpu_us = was_completed ? cpu_us : most(cpu_us, credit->last_walk_cpu_us);
}

uint64_t walk_budget_beside_us(void)
{
    return SECONDS_US(BESIDE_MIN_S + BESIDE_S_PER_GIB * (host.heap_limit_bytes / MIB(1024)));
}

/* A JVM that is told to abort when a safepoint is slow must not find us to be the cause. */
uint64_t walk_budget_at_failure_us(void)
{
    uint64_t longest_ms = host.options.hold_ms
                              ? host.options.hold_ms
                              : HOLD_MIN_MS + HOLD_MS_PER_GIB * (host.heap_limit_bytes / MIB(1)) / 1024;
    if (!hotspot_has(HOTSPOT_TABLES))
        return MS_US(longest_ms);
    if (vm_flag_is_on("AbortVMOnSafepointTimeout"))
        longest_ms = least(longest_ms, vm_flag_u32("SafepointTimeoutDelay") / 2);
    if (vm_flag_is_on("AbortVMOnVMOperationTimeout"))
        longest_ms = least(longest_ms, vm_flag_u32("AbortVMOnVMOperationTimeoutDelay") / 2);
    return MS_US(longest_ms);
}

uint64_t walk_budget_for_objects_us(uint64_t used_bytes, double objects_per_byte)
{
    const double dump_us = (double)used_bytes * (DUMP_NS_PER_BYTE + DUMP_NS_PER_OBJECT * objects_per_byte) / 1000;
    return host.options.hold_ms ? UINT64_MAX : most(MS_US(HOLD_MIN_MS), (uint64_t)(dump_us / DUMP_SHARE));
}

bool walk_budget_is_rested(void)
{
    const uint64_t rests = least(excess(walk_state.spoiled_in_a_row, SPOILED_FORGIVEN), RESTS_MAX);
    return walk_state.open_count == 0 && clock_us() >= walk_state.last_ended_us + rests * MS_US(REST_MS);
}

/* A heap that has needed no walk for long can also wait a little for the collector to rest. */
bool walks_keep_failing(void)
{
    const uint64_t calm_us =
        walk_state.last_whole_us ? excess(walk_state.first_spoiled_us, walk_state.last_whole_us) : 0;
    return walk_state.spoiled_in_a_row > SPOILED_FORGIVEN &&
           clock_us() >= walk_state.first_spoiled_us + least(calm_us / 8, SECONDS_US(CALM_PATIENCE_MAX_S));
}
