/* The plain values that the stages of the model pass on, and that its users get. */
#ifndef OOMEN_MODEL_STORE_TYPES_H
#define OOMEN_MODEL_STORE_TYPES_H

#include "proto/oomen.pb-c.h"

#include <stdbool.h>

/* A site with its latest row of SiteTotals. */
struct model_site {
    uint32_t id;
    Oomen__Area area;
    const char *class_name;
    const char *label;
    const char **frames; /* leaf first */
    size_t frame_count;
    uint64_t allocated_bytes;
    uint64_t allocated_objects;
    uint64_t live_bytes;
    uint64_t live_objects;
    uint64_t kept_bytes;
    uint32_t live_samples;
    uint32_t gcs_survived;
};

/* The areas that have a forecast and alerts. Native stands for all resident memory outside the heap. */
enum { MODEL_FORECAST_AREA_COUNT = 9 };
extern const Oomen__Area MODEL_FORECAST_AREAS[MODEL_FORECAST_AREA_COUNT];

/* These two have no limit of their own, and share the process's. */
static inline bool area_is_charged(Oomen__Area area)
{
    return area == OOMEN__AREA__AREA_NATIVE || area == OOMEN__AREA__AREA_CONTAINER;
}

/* Amounts are bytes, or threads. NAN means unknown. */
struct model_forecast {
    Oomen__Level level; /* of the open alert */
    double kept;
    double limit; /* what the area can really use: less than its flag says when the process's limit comes first */
    double growth_per_s; /* NAN when the area is not growing */
    double seconds_left;
    double seconds_left_least;
    double seconds_left_most;
};

enum model_ending { MODEL_RUNNING, MODEL_EXITED, MODEL_KILLED, MODEL_CRASHED };

/* Whether a lack of memory ended the run. */
enum model_cause {
    MODEL_CAUSE_NONE, /* it is running, or exited in the usual way with no failure just before */
    MODEL_CAUSE_MEMORY,
    MODEL_CAUSE_OTHER, /* it crashed for another reason */
    MODEL_CAUSE_UNKNOWN,
};

enum model_walk_need {
    MODEL_WALK_NONE,
    MODEL_WALK_USEFUL, /* an area may have grown since the last walk: walk if the CPU budget allows */
    MODEL_WALK_URGENT, /* a warning waits for it */
};

#endif
