/* The model's insides, shared by its own files only.
 *
 * `memory` is the Checkpoint message itself, changed in place, so nothing can be remembered that a segment does not
 * carry. Sites are redefined by each segment, and outlooks are worked out again from the memory. */
#ifndef OOMEN_MODEL_STORE_STATE_H
#define OOMEN_MODEL_STORE_STATE_H

#include "model/query.h"
#include "model/store/sites.h"

#include <math.h>
#include <string.h>

/* Bounds on the memory's lists. The oldest or smallest entries give way. */
enum { MOST_ALERTS = 64, MOST_EPISODES = 12, MOST_CONTENDERS = 64 };

/* Failures of one area that are further apart than this get a verdict each. */
enum { EPISODE_GAP_S = 60 };

/* What follows from an area's track at the latest Snapshot or Walk. */
struct outlook {
    bool is_growing;    /* the track's growth goes on */
    Oomen__Level level; /* that the alert should have */
    enum model_walk_need walk_need;
};

struct model {
    Oomen__Checkpoint *memory;
    struct sites sites;
    struct outlook outlooks[MODEL_FORECAST_AREA_COUNT];
    uint64_t now_us;
};

static inline double state_seconds(uint64_t us)
{
    return (double)us / 1e6;
}

static inline double state_now_s(const struct model *model)
{
    return state_seconds(model->now_us);
}

/* An optional field as a number, where NAN is unknown. */
static inline double state_known(protobuf_c_boolean has_value, uint64_t value)
{
    return has_value ? (double)value : NAN;
}

/* Of the latest Snapshot. NAN when unknown, and for a limit of 0. A limit is what the program may use. */
static inline double state_used(const struct model *model, Oomen__Area area)
{
    const Oomen__Gauge *gauge = model_gauge(model, area);
    return gauge ? state_known(gauge->has_used, gauge->used) : NAN;
}

static inline double state_limit(const struct model *model, Oomen__Area area)
{
    const Oomen__Gauge *gauge = model_gauge(model, area);
    const Oomen__Jvm *jvm = model->memory->jvm;
    const uint64_t reserve = jvm && area == OOMEN__AREA__AREA_HEAP ? jvm->heap_reserve_bytes : 0;
    return gauge ? state_known(gauge->has_limit && gauge->limit > reserve, gauge->limit - reserve) : NAN;
}

static inline bool state_has_collector(const struct model *model, const char *name)
{
    const Oomen__Jvm *jvm = model->memory->jvm;
    return jvm && jvm->collector && strcmp(jvm->collector, name) == 0;
}

static inline bool state_walks_heap(const struct model *model)
{
    return model->memory->jvm && model->memory->jvm->walks_heap;
}

#endif
