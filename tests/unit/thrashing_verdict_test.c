/* The verdict on a thrashing heap, whose walk may come early, late or never. */
#include "agent/os/clock.h"
#include "agent/recorder/repeats.h"
#include "agent/recorder/thrashing_verdict.h"
#include "tests/support/harness.h"

static void begin_thrashing(void)
{
    thrashing_verdict_review(true, false);
    ck_assert(!thrashing_verdict_take());
}

START_TEST(a_walk_ahead_of_the_failure_gives_one_verdict_at_once)
{
    begin_thrashing();
    thrashing_verdict_note_walk();
    ck_assert(!thrashing_verdict_take());
    thrashing_verdict_review(true, true);
    ck_assert(thrashing_verdict_take());
    thrashing_verdict_note_walk();
    ck_assert(!thrashing_verdict_take());
}
END_TEST

START_TEST(a_walk_that_is_held_up_does_not_hold_up_the_verdict)
{
    begin_thrashing();
    thrashing_verdict_review(true, true);
    ck_assert_uint_lt(thrashing_verdict_due_us(), clock_us() + SECONDS_US(1));
    WAIT_UNTIL(thrashing_verdict_take());
    ck_assert(thrashing_verdict_lacked_walk());
    ck_assert(repeats_admit_verdict(OOMEN__AREA__AREA_HEAP));
    thrashing_verdict_note_walk();
    ck_assert(thrashing_verdict_take());
    ck_assert(repeats_admit_verdict(OOMEN__AREA__AREA_HEAP));
    ck_assert(!repeats_admit_verdict(OOMEN__AREA__AREA_HEAP));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("thrashing_verdict");
    TCase *all = test_case(suite, "all", NULL);
    tcase_add_test(all, a_walk_ahead_of_the_failure_gives_one_verdict_at_once);
    tcase_add_test(all, a_walk_that_is_held_up_does_not_hold_up_the_verdict);
    return suite;
}
