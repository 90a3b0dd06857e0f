#include "agent/recorder/repeats.h"

#include "agent/os/clock.h"

enum {
    QUIET_S = 600, /* after which trouble in the same area is new trouble */
    RECENT_S = 60,
};

static struct trouble {
    uint64_t failed_at_us, judged_at_us;
    bool is_oversized, wants_walk; /* its latest failure */
    bool can_walk, was_walked, has_evidence;
    bool is_judged, was_judged_oversized, has_recovered_before;
} troubles[FAILING_AREAS];

static bool has_been_quiet_since(uint64_t at_us)
{
    return clock_us() >= at_us + SECONDS_US(QUIET_S);
}

/* Lets the area's failing threads go on without waiting, once nothing more would be asked of them. */
static void tell_failing_threads(Oomen__Area area)
{
    const struct trouble *trouble = &troubles[area];
    const bool is_settled =
        trouble->has_evidence && !trouble->is_oversized && (trouble->was_walked || !trouble->can_walk);
    inbox_expect_repeats(area, is_settled ? trouble->failed_at_us + SECONDS_US(QUIET_S) : 0);
}

void repeats_note_failure(Oomen__Area area, bool is_oversized, bool wants_walk)
{
    struct trouble *trouble = &troubles[area];
    /* The walk for an oversized request says nothing of the exhaustion that follows. */
    trouble->was_walked &= is_oversized || !trouble->was_judged_oversized;
    trouble->is_oversized = is_oversized;
    trouble->wants_walk = wants_walk;
}

/* A JVM that fails and recovers over and over is held for a walk no more than once a minute. */
void repeats_note_recovery(Oomen__Area area)
{
    struct trouble *trouble = &troubles[area];
    if (!trouble->has_evidence ||
        (trouble->has_recovered_before && clock_us() < trouble->judged_at_us + SECONDS_US(RECENT_S)))
        return;
    trouble->has_recovered_before = true;
    trouble->was_walked = trouble->has_evidence = trouble->is_judged = false;
    tell_failing_threads(area);
}

bool repeats_is_failing(Oomen__Area area)
{
    return (size_t)area < FAILING_AREAS && troubles[area].has_evidence &&
           clock_us() < troubles[area].failed_at_us + SECONDS_US(RECENT_S);
}

bool repeats_would_walk(Oomen__Area area, bool can_walk)
{
    const struct trouble *trouble = &troubles[area];
    return can_walk && trouble->wants_walk && (!trouble->was_walked || has_been_quiet_since(trouble->failed_at_us));
}

enum failure_reply repeats_reply(Oomen__Area area, bool can_walk)
{
    struct trouble *trouble = &troubles[area];
    if (has_been_quiet_since(trouble->failed_at_us))
        trouble->was_walked = trouble->has_evidence = false;
    const bool had_evidence = trouble->has_evidence;
    trouble->failed_at_us = clock_us();
    trouble->can_walk = can_walk;
    trouble->has_evidence = true;
    tell_failing_threads(area);
    if (repeats_would_walk(area, can_walk))
        return REPLY_WALK;
    return had_evidence ? REPLY_REPEAT : REPLY_VERDICT;
}

void repeats_note_evidence(const struct verdict_message *message)
{
    troubles[message->area].was_walked |= message->has_walked;
    tell_failing_threads(message->area);
}

void repeats_note_warning(Oomen__Area area)
{
    if ((size_t)area < FAILING_AREAS &&
        (troubles[area].was_judged_oversized || has_been_quiet_since(troubles[area].judged_at_us)))
        troubles[area].is_judged = false;
}

bool repeats_admit_verdict(Oomen__Area area)
{
    struct trouble *trouble = &troubles[area];
    /* An oversized request that was survived must not silence the exhaustion that follows. */
    const bool is_same = trouble->is_judged && (trouble->is_oversized || !trouble->was_judged_oversized);
    if (is_same && !has_been_quiet_since(trouble->judged_at_us))
        return false;
    trouble->is_judged = true;
    trouble->was_judged_oversized = trouble->is_oversized;
    trouble->judged_at_us = clock_us();
    return true;
}

void repeats_withdraw_verdict(Oomen__Area area)
{
    troubles[area].is_judged = false;
}

uint32_t repeats_judged_areas(void)
{
    uint32_t areas = 0;
    for (uint32_t area = 0; area < FAILING_AREAS; area++)
        areas |= (uint32_t)troubles[area].is_judged << area;
    return areas;
}
