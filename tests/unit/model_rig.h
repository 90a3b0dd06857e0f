/* Feeds a model by hand, as an agent would: a test sets the gauges, and then calls tick. */
#ifndef OOMEN_TESTS_UNIT_MODEL_RIG_H
#define OOMEN_TESTS_UNIT_MODEL_RIG_H

#include "model/model.h"

#include "tests/support/harness.h"
#include "tests/support/simulation.h"

#include <math.h>

#define AREA(name) OOMEN__AREA__AREA_##name
#define PATTERN(name) OOMEN__PATTERN__PATTERN_##name

#define APPLY(member, BODY, message)                                                                                   \
    do {                                                                                                               \
        Oomen__Record record = OOMEN__RECORD__INIT;                                                                    \
        record.at_us = (uint64_t)(clock_s * 1e6);                                                                      \
        record.body_case = OOMEN__RECORD__BODY_##BODY;                                                                 \
        record.member = message;                                                                                       \
        model_apply(model, &record);                                                                                   \
    } while (0)

enum { AREAS = AREA(CONTAINER) + 1 };

static struct model *model;
static double clock_s;
static int warnings;

/* In MB. An area that uses none has no gauge. */
static double used[AREAS];
static double committed[AREAS];
static double limit[AREAS];
static double heap_resident;
static double direct_reachable;
static double humongous_waste;

/* What else the next snapshots say. */
static Oomen__Snapshot counters = OOMEN__SNAPSHOT__INIT;

static inline void start(const char *flag)
{
    model = model_new();
    Oomen__Jvm jvm = OOMEN__JVM__INIT;
    SET(jvm, walks_heap, true);
    jvm.n_flags = flag != NULL;
    jvm.flags = (char **)&flag;
    APPLY(jvm, JVM, &jvm);
}

/* Half a second of an agent's work. A test that defines sites makes its own walks. */
static inline void tick(void)
{
    Oomen__Gauge gauges[AREAS];
    Oomen__Snapshot snapshot = counters;
    snapshot.gauges = (Oomen__Gauge *[AREAS]){0};
    for (Oomen__Area area = AREA(HEAP); area <= AREA(CONTAINER); area++) {
        Oomen__Gauge *gauge = snapshot.gauges[snapshot.n_gauges] = &gauges[area];
        snapshot.n_gauges += used[area] > 0;
        oomen__gauge__init(gauge);
        gauge->area = area;
        SET(*gauge, used, (uint64_t)(used[area] * MEGABYTE));
        SET(*gauge, committed, (uint64_t)(fmax(committed[area], used[area]) * MEGABYTE));
        gauge->has_limit = limit[area] > 0;
        gauge->limit = (uint64_t)(limit[area] * MEGABYTE);
    }
    SET(snapshot, heap_resident_bytes, (uint64_t)(heap_resident * MEGABYTE));
    clock_s += 0.5;
    APPLY(snapshot, SNAPSHOT, &snapshot);
    if (model_walk_need(model) != MODEL_WALK_NONE && !model_next_site(model, NULL)) {
        Oomen__Walk walk = OOMEN__WALK__INIT;
        SET(walk, strong_bytes, (uint64_t)(used[AREA(HEAP)] * MEGABYTE));
        SET(walk, direct_bytes, (uint64_t)(direct_reachable * MEGABYTE));
        SET(walk, classes, 1000);
        SET(walk, waste_bytes, (uint64_t)(humongous_waste * MEGABYTE));
        APPLY(walk, WALK, &walk);
    }
    for (Oomen__Alert alert; model_next_alert(model, &alert);) {
        warnings += alert.level == OOMEN__LEVEL__LEVEL_WARNING;
        APPLY(alert, ALERT, &alert);
    }
}

static inline void run_out(Oomen__Area area, double request_mb, uint64_t count)
{
    Oomen__Failure failure = OOMEN__FAILURE__INIT;
    failure.area = area;
    SET(failure, request_bytes, (uint64_t)(request_mb * MEGABYTE));
    SET(failure, count, count);
    APPLY(failure, FAILURE, &failure);
    tick();
}

static inline const Oomen__Verdict *assert_verdict(bool is_live, Oomen__Area area, Oomen__Pattern pattern)
{
    const Oomen__Verdict *verdict = model_verdict(model, is_live);
    ck_assert_msg(verdict->area == area && verdict->pattern == pattern, "%s, %s: %s", text_area_key(verdict->area),
                  text_pattern_key(verdict->pattern), verdict->summary);
    return verdict;
}

#endif
