/* The model's insides, shared by its own files only.
 *
 * `memory` is the Checkpoint message itself, changed in place, so nothing can be remembered that a segment does not
 * carry. Sites are redefined by each segment, and outlooks are worked out again from the memory. */
#ifndef OOMEN_MODEL_STORE_STATE_H
#define OOMEN_MODEL_STORE_STATE_H

#include "model/store/sites.h"

#include <math.h>
#include <string.h>

/* Bounds on the memory's lists. The oldest or smallest entries give way. */
enum { MOST_ALERTS = 64, MOST_EPISODES = 12, MOST_OWNERS = 128, MOST_HISTORIES = 128 };

/* Failures of one area that are further apart than this get a verdict each. */
enum { EPISODE_GAP_S = 60 };

/* What follows from an area's track at the latest Snapshot or Walk. */
struct outlook {
    bool is_growing;    /* the track's growth goes on */
    bool is_paused;     /* but the level has lately been flat or falling */
    Oomen__Level level; /* that the alert should have */
    enum model_walk_need walk_need;
};

struct model {
    Oomen__Checkpoint *memory;
    struct sites sites;
    struct outlook outlooks[MODEL_FORECAST_AREA_COUNT];
    uint64_t now_us;
};

/* Each is NULL when there is none. */
const Oomen__Gauge *snapshot_gauge(const Oomen__Snapshot *snapshot, Oomen__Area area);
const Oomen__Gauge *state_gauge(const struct model *model, Oomen__Area area);
const char *state_flag(const struct model *model, const char *name);
const Oomen__Track *state_track(const struct model *model, Oomen__Area area);
Oomen__Track *state_track_to_change(struct model *model, Oomen__Area area);

/* The area's growth if it goes on, else NULL. */
const Oomen__Growth *state_growth(const struct model *model, Oomen__Area area);

/* True when that growth has lately been flat or falling. */
bool state_is_paused(const struct model *model, Oomen__Area area);

/* Never NULL: a collector that is not known has no traits. */
const Oomen__CollectorTraits *state_traits(const struct model *model);

static inline const struct model_site *state_site(const struct model *model, uint32_t id)
{
    return sites_find(&model->sites, id);
}

static inline const struct model_site *state_next_site(const struct model *model, const struct model_site *previous)
{
    return sites_next(&model->sites, previous);
}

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
    const Oomen__Gauge *gauge = state_gauge(model, area);
    return gauge ? state_known(gauge->has_used, gauge->used) : NAN;
}

static inline double state_limit(const struct model *model, Oomen__Area area)
{
    const Oomen__Gauge *gauge = state_gauge(model, area);
    const Oomen__Jvm *jvm = model->memory->jvm;
    const uint64_t reserve = jvm && area == OOMEN__AREA__AREA_HEAP ? jvm->heap_reserve_bytes : 0;
    return gauge ? state_known(gauge->has_limit && gauge->limit > reserve, gauge->limit - reserve) : NAN;
}

static inline bool state_walks_heap(const struct model *model)
{
    return model->memory->jvm && model->memory->jvm->walks_heap;
}

/* NAN when the snapshot does not say. */
static inline double snapshot_used(const Oomen__Snapshot *snapshot, Oomen__Area area)
{
    const Oomen__Gauge *gauge = snapshot_gauge(snapshot, area);
    return gauge ? state_known(gauge->has_used, gauge->used) : NAN;
}

static inline bool area_holds_classes(Oomen__Area area)
{
    return area == OOMEN__AREA__AREA_METASPACE || area == OOMEN__AREA__AREA_CLASS_SPACE;
}

#endif
