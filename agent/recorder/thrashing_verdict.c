#include "agent/recorder/thrashing_verdict.h"

#include "agent/os/clock.h"
#include "agent/recorder/repeats.h"
#include "agent/shared/worker_requests.h"

enum {
    WALK_WAIT_MS = 600,
    WALK_FRESH_S = 20,
    WALK_SPACING_S = 60, /* a JVM that thrashes on and off is stopped no more often */
};

static struct {
    uint64_t asked_at_us, due_us;
    bool awaits_walk, was_given_early;
} spell;

void thrashing_verdict_review(bool wants_walk, bool has_failed)
{
    const bool is_rested =
        !spell.asked_at_us ||
        clock_us() >= spell.asked_at_us + SECONDS_US(has_failed && !spell.awaits_walk ? WALK_FRESH_S : WALK_SPACING_S);
    if (wants_walk && is_rested && !(repeats_judged_areas() & 1U << OOMEN__AREA__AREA_HEAP)) {
        spell.asked_at_us = clock_us();
        spell.awaits_walk = true;
        spell.was_given_early = false;
        worker_request(WORKER_THRASHING);
    }
    if (has_failed) {
        spell.due_us = clock_us() + (spell.awaits_walk ? MS_US(WALK_WAIT_MS) : 0);
        worker_request(WORKER_THREADS);
    }
}

void thrashing_verdict_note_walk(void)
{
    if (spell.was_given_early)
        repeats_withdraw_verdict(OOMEN__AREA__AREA_HEAP);
    if (spell.was_given_early || spell.due_us)
        spell.due_us = clock_us();
    spell.awaits_walk = spell.was_given_early = false;
}

bool thrashing_verdict_lacked_walk(void)
{
    return spell.was_given_early;
}

uint64_t thrashing_verdict_due_us(void)
{
    return spell.due_us ? spell.due_us : UINT64_MAX;
}

bool thrashing_verdict_take(void)
{
    if (clock_us() < thrashing_verdict_due_us())
        return false;
    spell.due_us = 0;
    spell.was_given_early = spell.awaits_walk;
    return true;
}
