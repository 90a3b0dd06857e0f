/* The forecast against seeded simulations of days to weeks: leaks, and healthy programs that look like them. */
#include "tests/support/harness.h"
#include "tests/support/simulation.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { HEALTHY_RUNS = 1000, LEAKING_RUNS = 300, WEEK_RUNS = 50, LOOK_ALIKES = 7 };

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

/* Whatever grows for long levels off below 70%. What is merely level, or arrives at once, may stand higher. */
static struct scenario healthy(uint64_t *seed, int look_alike)
{
    struct scenario scenario = any_jvm(seed, random_between(seed, 2, 21) * DAY_S);
    const double room = 0.69 - scenario.base - scenario.noise;
    const double size = room * random_between(seed, 0.5, 1);
    scenario.cache_fill_s = scenario.duration_s * random_between(seed, 0.01, 0.7);
    scenario.batch_period_s = scenario.duration_s * random_between(seed, 0.01, 0.3);
    scenario.step_at_s = scenario.duration_s * random_between(seed, 0.1, 0.9);
    switch (look_alike) {
    case 0:
        scenario.cache = size;
        break;
    case 1:
        scenario.daily = size * random_between(seed, 0.2, 1);
        scenario.cache = size - scenario.daily;
        break;
    case 2:
        scenario.batch = size;
        break;
    case 3:
        scenario.step = random_between(seed, 0.5, 0.82) - scenario.base;
        break;
    case 4:
        scenario.garbage_is_soft = true;
        break;
    case 5:
        scenario.base = random_between(seed, 0.7, 0.82);
        break;
    default:
        scenario.base = random_between(seed, 0.65, 0.75);
        scenario.daily = random_between(seed, 0, 0.04);
    }
    return scenario;
}

static struct scenario leaking(uint64_t *seed, double leak_s)
{
    const double onset_s = one_in(seed, 2) ? 0 : leak_s * random_between(seed, 0, 2);
    struct scenario scenario = any_jvm(seed, onset_s + 1.2 * leak_s);
    scenario.daily = one_in(seed, 2) ? random_between(seed, 0.02, 0.2) : 0;
    scenario.leak_onset_s = onset_s;
    scenario.leak_per_s = (1 - scenario.base - scenario.daily - scenario.noise) / leak_s;
    return scenario;
}

static int ascending(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

START_TEST(healthy_runs_do_not_warn)
{
    uint64_t seed = 1;
    int warned = 0;
    for (int run = 0; run < HEALTHY_RUNS; run++) {
        const struct scenario scenario = healthy(&seed, run % LOOK_ALIKES);
        const struct outcome outcome = simulate(&scenario);
        ck_assert(isnan(outcome.failed_s));
        if (outcome.warnings > 0) {
            warned++;
            printf("run %d, look-alike %d, at %.1f h: %s\n", run, run % LOOK_ALIKES, outcome.first_warning_s / HOUR_S,
                   outcome.warning);
        }
        model_free(outcome.model);
    }
    printf("%d of %d healthy runs warned\n", warned, HEALTHY_RUNS);
    ck_assert_int_le(warned, 1);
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
    printf("%d of %d leaks warned, %d more than once; the time left was off by %.0f%% at the median; %d verdicts named "
           "the leak\n",
           warned, LEAKING_RUNS, flapped, 100 * errors[warned / 2], named);
    ck_assert_int_ge(warned, LEAKING_RUNS * 99 / 100);
    ck_assert_int_ge(named, LEAKING_RUNS * 99 / 100);
    ck_assert_int_le(flapped, LEAKING_RUNS / 10);
    ck_assert_double_le(errors[warned / 2], 0.25);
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
        false_alarms += outcomes[0].warnings > 0;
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
    ASSERT_HAS(outcome.warning, "Suspect: byte[] from Leak.add:20, held by static Leak.ALL");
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
    tcase_add_test(many, healthy_runs_do_not_warn);
    tcase_add_test(many, leaks_warn_with_the_right_time_and_suspect);
    tcase_add_test(many, a_leak_of_a_week_is_watched_a_day_ahead);
    tcase_add_test(test_case(suite, "short", NULL), short_runs_are_judged_as_well);
    TCase *one = test_case(suite, "rules", NULL);
    tcase_add_loop_test(one, every_time_scale_gets_the_same_warning, 0, COUNT_OF(LEAK_LENGTHS_S));
    tcase_add_loop_test(one, a_few_dear_walks_are_enough, 0, COUNT_OF(DEAR_WALKS_S));
    tcase_add_test(one, a_warning_is_withdrawn_when_growth_levels_off);
    tcase_add_test(one, a_high_sawtooth_warns_only_the_first_time);
    tcase_add_test(one, a_level_heap_is_hardly_walked);
    return suite;
}
