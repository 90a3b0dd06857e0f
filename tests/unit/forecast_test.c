/* The forecast against seeded simulations of days to weeks: leaks, and healthy programs that look like them. */
#include "tests/support/harness.h"
#include "tests/support/simulation.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { HEALTHY_RUNS = 1000, LEAKING_RUNS = 1000, WEEK_RUNS = 50 };

enum look_alike { BOUNDED_CACHE, DECLARED_CACHE, OTHER_CACHE, DAILY_CYCLE, JOB, STEP, SOFT_CACHE, LEVEL, LOOK_ALIKES };

/* The real agent takes far more snapshots; the long form comes nearer to it. */
static double ticks_per_run(void)
{
    return test_rounds(1000, 6000);
}

static bool one_in(uint64_t *seed, uint64_t count)
{
    return random_below(seed, count) == 0;
}

static struct scenario any_jvm(uint64_t *seed, double duration_s)
{
    struct scenario scenario = {.seed = random_below(seed, UINT32_MAX), .duration_s = duration_s};
    scenario.limit_bytes = 256 * MEGABYTE * exp2(random_between(seed, 0, 7));
    scenario.tick_s = duration_s / ticks_per_run();
    scenario.base = random_between(seed, 0.05, 0.35);
    scenario.noise = random_between(seed, 0, 0.06);
    scenario.garbage_period_s = scenario.tick_s * random_between(seed, 3, 150);
    scenario.walk_s = one_in(seed, 5) ? 0 : scenario.limit_bytes / (2048 * MEGABYTE);
    return scenario;
}

/* A month of a service that comes as close as 90% to its limit. */
static struct scenario healthy(uint64_t *seed, enum look_alike look_alike)
{
    struct scenario scenario = any_jvm(seed, 30 * DAY_S);
    const double size = random_between(seed, 0.55, 0.9) - scenario.base - scenario.noise;
    scenario.cache_fill_s = scenario.duration_s * random_between(seed, 0.01, 0.7);
    scenario.cache_is_bounded = look_alike == BOUNDED_CACHE;
    scenario.cache_is_expected = look_alike == DECLARED_CACHE;
    scenario.batch_period_s = scenario.duration_s * random_between(seed, 0.03, 0.3);
    scenario.batch_idle = random_between(seed, 0, 0.8);
    scenario.step_at_s = scenario.duration_s * random_between(seed, 0.1, 0.9);
    scenario.cache = look_alike <= OTHER_CACHE ? size : 0;
    scenario.daily = look_alike == DAILY_CYCLE ? size : 0;
    scenario.batch = look_alike == JOB ? size : 0;
    scenario.step = look_alike == STEP ? size : 0;
    scenario.garbage_is_soft = look_alike == SOFT_CACHE;
    scenario.base += look_alike == LEVEL ? size : 0;
    return scenario;
}

/* One warning is allowed where nothing can tell: for a cache whose bound cannot be read, and for a first peak. */
static bool has_false_alarm(const struct scenario *scenario, const struct outcome *outcome)
{
    const bool is_known_cache = (scenario->cache_is_bounded || scenario->cache_is_expected) && scenario->walk_s > 0;
    const double first_peak_s = scenario->daily > 0                      ? 2 * DAY_S
                                : scenario->batch > 0                    ? scenario->batch_period_s
                                : scenario->cache > 0 && !is_known_cache ? INFINITY
                                                                         : 0;
    return outcome->warnings > 1 || (outcome->warnings == 1 && outcome->first_warning_s > first_peak_s);
}

/* Beside the leak there may be a daily cycle, a job, or a bounded cache that fills as the leak begins. */
static struct scenario leaking(uint64_t *seed, double leak_s)
{
    const double onset_s = one_in(seed, 2) ? 0 : leak_s * random_between(seed, 0, 2);
    struct scenario scenario = any_jvm(seed, onset_s + 1.8 * leak_s);
    const uint64_t beside = random_below(seed, 4);
    const double size = random_between(seed, 0.02, 0.2);
    scenario.daily = beside == 1 ? size : 0;
    scenario.batch = beside == 2 ? size : 0;
    scenario.batch_period_s = leak_s * random_between(seed, 0.02, 0.1);
    scenario.batch_idle = random_between(seed, 0, 0.7);
    scenario.cache = beside == 3 ? size : 0;
    scenario.cache_is_bounded = true;
    scenario.cache_fill_s = onset_s + leak_s * random_between(seed, 0.05, 0.4);
    scenario.leak_onset_s = onset_s;
    scenario.leak_per_s = (1 - scenario.base - (beside > 0 ? size : 0) - scenario.noise) / leak_s;
    return scenario;
}

static int ascending(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

START_TEST(healthy_months_warn_only_where_nothing_can_tell_and_then_once)
{
    uint64_t seed = 1;
    int warned = 0;
    int wrong = 0;
    for (int run = 0; run < HEALTHY_RUNS; run++) {
        const struct scenario scenario = healthy(&seed, run % LOOK_ALIKES);
        const struct outcome outcome = simulate(&scenario);
        ck_assert(isnan(outcome.failed_s));
        warned += outcome.warnings > 0;
        if (has_false_alarm(&scenario, &outcome)) {
            wrong++;
            printf("run %d, look-alike %d, walk %.1f s, %d warnings from %.1f h: %s\n", run, run % LOOK_ALIKES,
                   scenario.walk_s, outcome.warnings, outcome.first_warning_s / HOUR_S, outcome.warning);
        }
        model_free(outcome.model);
    }
    printf("%d of %d healthy months warned, %d of them needlessly\n", warned, HEALTHY_RUNS, wrong);
    ck_assert_int_eq(wrong, 0);
}
END_TEST

START_TEST(leaks_warn_with_the_right_time_and_suspect)
{
    uint64_t seed = 2;
    double errors[LEAKING_RUNS];
    int warned = 0;
    int flapped = 0;
    int named = 0;
    for (int run = 0; run < LEAKING_RUNS; run++) {
        const struct scenario scenario = leaking(&seed, random_between(&seed, 2, 21) * DAY_S);
        const struct outcome outcome = simulate(&scenario);
        ck_assert(!isnan(outcome.failed_s));
        if (outcome.warnings > 0) {
            errors[warned++] = fabs(outcome.foretold_s / (outcome.failed_s - outcome.first_warning_s) - 1);
        }
        flapped += outcome.warnings > 1;
        named += strstr(outcome.verdict, "a leak of") && strstr(outcome.verdict, "allocated at Leak.add:20");
        model_free(outcome.model);
    }
    qsort(errors, warned, sizeof *errors, ascending);
    printf("%d of %d leaks warned, %d more than once; the time left was off by %.0f%% at the median and %.0f%% for "
           "nine in ten; %d verdicts named the leak\n",
           warned, LEAKING_RUNS, flapped, 100 * errors[warned / 2], 100 * errors[warned * 9 / 10], named);
    ck_assert_int_eq(warned, LEAKING_RUNS);
    ck_assert_int_ge(named, LEAKING_RUNS * 99 / 100);
    ck_assert_int_le(flapped, LEAKING_RUNS / 10);
    ck_assert_double_le(errors[warned * 9 / 10], 0.25);
}
END_TEST

START_TEST(a_leak_of_a_week_is_watched_a_day_ahead)
{
    uint64_t seed = 3;
    for (int run = 0; run < WEEK_RUNS; run++) {
        const struct scenario scenario = leaking(&seed, 7 * DAY_S);
        const struct outcome outcome = simulate(&scenario);
        ck_assert_msg(outcome.failed_s - outcome.last_watch_s >= DAY_S, "run %d was watched %.1f h ahead", run,
                      (outcome.failed_s - outcome.last_watch_s) / HOUR_S);
        model_free(outcome.model);
    }
}
END_TEST

/* A run of seconds to minutes, at the agent's own pace, with a small heap that is quick to walk. */
static struct scenario shortened(struct scenario scenario, double duration_s)
{
    const double factor = duration_s / scenario.duration_s;
    scenario.duration_s = duration_s;
    scenario.tick_s = 0.25;
    scenario.cache_fill_s *= factor;
    scenario.leak_onset_s *= factor;
    scenario.leak_per_s /= factor;
    scenario.batch_period_s *= factor;
    scenario.step_at_s *= factor;
    scenario.garbage_period_s = fmax(scenario.garbage_period_s * factor, 2);
    scenario.base += scenario.daily;
    scenario.daily = 0;
    scenario.limit_bytes = 128 * MEGABYTE;
    scenario.walk_s = scenario.walk_s > 0 ? 0.06 : 0;
    return scenario;
}

START_TEST(short_runs_are_judged_as_well)
{
    uint64_t seed = 4;
    int false_alarms = 0;
    int early = 0;
    for (int run = 0; run < HEALTHY_RUNS; run++) {
        const struct scenario calm = shortened(healthy(&seed, run % LOOK_ALIKES), random_between(&seed, 10, 60));
        const struct scenario leak = shortened(leaking(&seed, DAY_S), random_between(&seed, 20, 60));
        const struct outcome outcomes[] = {simulate(&calm), simulate(&leak)};
        false_alarms += has_false_alarm(&calm, &outcomes[0]);
        early += outcomes[1].first_warning_s < outcomes[1].failed_s && strstr(outcomes[1].verdict, "a leak of");
        model_free(outcomes[0].model);
        model_free(outcomes[1].model);
    }
    printf("of %d short runs each, %d healthy ones warned, and %d leaks warned and were called leaks\n", HEALTHY_RUNS,
           false_alarms, early);
    ck_assert_int_le(false_alarms, 1);
    ck_assert_int_ge(early, HEALTHY_RUNS * 99 / 100);
}
END_TEST

static const double LEAK_LENGTHS_S[] = {10, 300, 6 * HOUR_S, 42 * DAY_S};

START_TEST(every_time_scale_gets_the_same_warning)
{
    const double length_s = LEAK_LENGTHS_S[_i];
    const struct outcome outcome = simulate(&(struct scenario){.limit_bytes = 64 * MEGABYTE,
                                                               .duration_s = 2 * length_s,
                                                               .tick_s = fmax(length_s / 5000, 0.1),
                                                               .base = 0.1,
                                                               .leak_per_s = 0.9 / length_s,
                                                               .garbage_period_s = length_s / 7,
                                                               .walk_s = 0.02});
    ck_assert_int_eq(outcome.warnings, 1);
    ck_assert_double_eq_tol(outcome.first_warning_s / length_s, 0.70, 0.05);
    ck_assert_double_eq_tol(outcome.foretold_s / (outcome.failed_s - outcome.first_warning_s), 1, 0.1);
    ASSERT_HAS(outcome.warning, "static Leak.ALL keeps");
    ASSERT_HAS(outcome.warning, "allocated at Leak.add:20");
    ck_assert_int_le(outcome.repeats, 3);
    ck_assert_int_eq(outcome.repeats > 0, length_s > HOUR_S);
    model_free(outcome.model);
}
END_TEST

static const double DEAR_WALKS_S[] = {0.3, 1, 3};

START_TEST(a_few_dear_walks_are_enough)
{
    const struct outcome outcome = simulate(&(struct scenario){.limit_bytes = 4096 * MEGABYTE,
                                                               .duration_s = 100,
                                                               .tick_s = 0.5,
                                                               .base = 0.05,
                                                               .leak_per_s = 0.95 / 60,
                                                               .walk_s = DEAR_WALKS_S[_i]});
    ck_assert_double_le(outcome.first_warning_s, 0.85 * outcome.failed_s);
    ASSERT_HAS(outcome.verdict, "a leak of");
    model_free(outcome.model);
}
END_TEST

START_TEST(a_warning_is_withdrawn_when_growth_levels_off)
{
    const struct outcome outcome = simulate(&(struct scenario){.limit_bytes = 512 * MEGABYTE,
                                                               .duration_s = 3 * HOUR_S,
                                                               .tick_s = 5,
                                                               .cache = 0.8,
                                                               .cache_fill_s = HOUR_S,
                                                               .noise = 0.03,
                                                               .garbage_period_s = 300,
                                                               .walk_s = 0.1});
    ck_assert_int_eq(outcome.warnings, 1);
    ck_assert_int_eq(model_forecast(outcome.model, OOMEN__AREA__AREA_HEAP).level, OOMEN__LEVEL__LEVEL_NONE);
    model_free(outcome.model);
}
END_TEST

START_TEST(a_high_sawtooth_warns_only_the_first_time)
{
    const struct outcome outcome = simulate(&(struct scenario){.limit_bytes = 512 * MEGABYTE,
                                                               .duration_s = DAY_S,
                                                               .tick_s = 10,
                                                               .base = 0.2,
                                                               .batch = 0.62,
                                                               .batch_period_s = HOUR_S,
                                                               .noise = 0.03,
                                                               .walk_s = 0.1});
    ck_assert_int_eq(outcome.warnings, 1);
    ck_assert_double_lt(outcome.first_warning_s, HOUR_S);
    model_free(outcome.model);
}
END_TEST

static const struct {
    struct scenario story;
    int warnings;
    const char *words; /* of the warning, or of the verdict if it fails */
} STORIES[] = {
    {{.leak_per_s = 0.8 / DAY_S}, 1, "in static Leak.ALL"},
    {{.leak_per_s = 0.8 / DAY_S, .leak_step_s = 4 * HOUR_S}, 1, "a leak of"},
    {{.cache = 0.65, .cache_fill_s = DAY_S / 2, .cache_is_bounded = true}, 0, ""},
    {{.cache = 0.65, .cache_fill_s = DAY_S / 2, .cache_is_expected = true}, 0, ""},
    {{.cache = 0.65, .cache_fill_s = DAY_S / 2}, 1, "expect=Cache.ALL:SIZE"},
    {{.cache = 1.5, .cache_fill_s = DAY_S, .cache_is_bounded = true}, 1, "its bound of"},
    {{.batch = 0.65, .batch_period_s = DAY_S / 2, .batch_idle = 0.7}, 1, "harmless if that work finishes"},
    /* One owner's peak does not excuse another's leak. */
    {{.batch = 0.45,
      .batch_period_s = 10 * DAY_S,
      .batch_idle = 0.99,
      .leak_onset_s = DAY_S / 4,
      .leak_per_s = 0.8 / DAY_S},
     1,
     "in static Leak.ALL"},
};

START_TEST(a_story_gets_one_answer_at_any_size_and_after_any_quiet)
{
    for (int variant = 0; variant < 4; variant++) {
        struct scenario scenario = STORIES[_i].story;
        scenario.limit_bytes = (variant % 2 ? 64 * 1024 : 64) * MEGABYTE;
        scenario.quiet_s = variant / 2 ? 30 * DAY_S : 10;
        scenario.walk_s = scenario.limit_bytes / (2048 * MEGABYTE);
        scenario.base = 0.2;
        scenario.noise = 0.02;
        scenario.tick_s = 30;
        scenario.garbage_period_s = HOUR_S;
        scenario.duration_s = 2 * DAY_S;
        const struct outcome outcome = simulate(&scenario);
        ck_assert_msg(outcome.warnings == STORIES[_i].warnings, "variant %d warned %d times: %s", variant,
                      outcome.warnings, outcome.warning);
        ASSERT_HAS(isnan(outcome.failed_s) ? outcome.warning : outcome.verdict, STORIES[_i].words);
        ck_assert(!isnan(outcome.failed_s) || outcome.clearings == outcome.warnings);
        model_free(outcome.model);
    }
}
END_TEST

START_TEST(the_countdown_stops_when_the_level_is_flat)
{
    struct scenario scenario = {.limit_bytes = 512 * MEGABYTE,
                                .tick_s = 5,
                                .cache = 0.8,
                                .cache_fill_s = HOUR_S,
                                .garbage_period_s = 300,
                                .walk_s = 0.1};
    scenario.duration_s = _i ? 1.24 * HOUR_S : 0.95 * HOUR_S;
    const struct model *model = simulate(&scenario).model;
    ck_assert_int_eq(isnan(model_forecast(model, OOMEN__AREA__AREA_HEAP).seconds_left) != 0, _i);
    scenario.cache = 0.5;
    ck_assert_int_eq(model_verdict(simulate(&scenario).model, true)->pattern,
                     _i ? OOMEN__PATTERN__PATTERN_HEALTHY : OOMEN__PATTERN__PATTERN_GROWTH);
}
END_TEST

START_TEST(the_time_left_ends_where_the_collector_does)
{
    const struct outcome outcome = simulate(&(struct scenario){.limit_bytes = 512 * MEGABYTE,
                                                               .duration_s = 2 * HOUR_S,
                                                               .tick_s = 5,
                                                               .base = 0.2,
                                                               .leak_per_s = 0.8 / HOUR_S,
                                                               .gaps = _i ? 0.12 : 0,
                                                               .idle_young = _i ? 0 : 0.15,
                                                               .walk_s = 0.1});
    const double left_s = outcome.failed_s - outcome.first_warning_s;
    ck_assert_double_eq_tol(outcome.foretold_s, left_s, 0.15 * left_s);
    ck_assert_double_gt(left_s, 0.15 * outcome.failed_s);
    model_free(outcome.model);
}
END_TEST

/* Of what the collector can use, the cache takes 76%. The job takes 92%, and is unknown only once. */
START_TEST(a_collector_that_uses_less_than_the_heap_is_judged_by_what_it_can_use)
{
    const struct outcome outcome = simulate(&(struct scenario){.limit_bytes = 512 * MEGABYTE,
                                                               .duration_s = 8 * HOUR_S,
                                                               .tick_s = 5,
                                                               .base = 0.2,
                                                               .cache = _i ? 0 : 0.45,
                                                               .cache_fill_s = HOUR_S,
                                                               .batch = _i ? 0.58 : 0,
                                                               .batch_period_s = HOUR_S,
                                                               .idle_young = 0.15,
                                                               .walk_s = 0.1});
    ck_assert(isnan(outcome.failed_s));
    ck_assert_int_eq(outcome.warnings, _i);
    model_free(outcome.model);
}
END_TEST

START_TEST(a_level_heap_is_hardly_walked)
{
    const struct outcome outcome = simulate(&(struct scenario){
        .limit_bytes = 512 * MEGABYTE, .duration_s = HOUR_S, .tick_s = 0.5, .base = 0.5, .noise = 0.01, .walk_s = 0.1});
    ck_assert_int_le(outcome.walks, 1);
    ck_assert(isnan(outcome.first_watch_s));
    model_free(outcome.model);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("forecast");
    TCase *many = test_case(suite, "simulations", NULL);
    tcase_add_test(many, healthy_months_warn_only_where_nothing_can_tell_and_then_once);
    tcase_add_test(many, leaks_warn_with_the_right_time_and_suspect);
    tcase_add_test(many, a_leak_of_a_week_is_watched_a_day_ahead);
    tcase_add_test(test_case(suite, "short", NULL), short_runs_are_judged_as_well);
    TCase *one = test_case(suite, "rules", NULL);
    tcase_add_loop_test(one, every_time_scale_gets_the_same_warning, 0, COUNT_OF(LEAK_LENGTHS_S));
    tcase_add_loop_test(one, a_few_dear_walks_are_enough, 0, COUNT_OF(DEAR_WALKS_S));
    tcase_add_test(one, a_warning_is_withdrawn_when_growth_levels_off);
    tcase_add_test(one, a_high_sawtooth_warns_only_the_first_time);
    tcase_add_loop_test(one, the_time_left_ends_where_the_collector_does, 0, 2);
    tcase_add_loop_test(one, a_collector_that_uses_less_than_the_heap_is_judged_by_what_it_can_use, 0, 2);
    tcase_add_test(one, a_level_heap_is_hardly_walked);
    tcase_add_loop_test(one, a_story_gets_one_answer_at_any_size_and_after_any_quiet, 0, COUNT_OF(STORIES));
    tcase_add_loop_test(one, the_countdown_stops_when_the_level_is_flat, 0, 2);
    return suite;
}
