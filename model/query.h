/* What views may ask of a model. Pointers are borrowed until the next model_apply, and NULL means "not known".
 * Every string in the answers came from the observed program, except a verdict's sentences. */
#ifndef OOMEN_MODEL_QUERY_H
#define OOMEN_MODEL_QUERY_H

#include "model/model.h"

/* The time of the latest record. */
uint64_t model_now_us(const struct model *model);

/* All that the model remembers, never NULL: the latest jvm, snapshot, regions, ages, headers, threads, censuses, walk
 * and end (each may be NULL), the allocation and promotion rates, gc totals (never NULL), alerts and episodes of
 * failure (oldest first). proto/oomen.proto describes each. The columns of Regions are of equal length. */
const Oomen__Checkpoint *model_state(const struct model *model);

/* The area's gauge in the latest Snapshot. */
const Oomen__Gauge *model_gauge(const struct model *model, Oomen__Area area);

/* The value of one of Jvm.flags. */
const char *model_flag(const struct model *model, const char *name);

/* What the agent could not keep, plus the records that the model rejected. */
uint64_t model_dropped(const struct model *model);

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

const struct model_site *model_site(const struct model *model, uint32_t id);

/* The first site when `previous` is NULL, and NULL after the last. */
const struct model_site *model_next_site(const struct model *model, const struct model_site *previous);

/* How much the site's kept bytes grew in the later part of its area's growth, or else in the last third of the run.
 * 0 for a site that was never among its area's largest. */
double model_site_growth_bytes(const struct model *model, const struct model_site *site);

/* The areas that have a forecast and alerts. Native stands for all resident memory outside the heap. */
enum { MODEL_FORECAST_AREA_COUNT = 7 };
extern const Oomen__Area MODEL_FORECAST_AREAS[MODEL_FORECAST_AREA_COUNT];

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

struct model_forecast model_forecast(const struct model *model, Oomen__Area area);

/* Failures of the area so far. */
uint64_t model_failure_count(const struct model *model, Oomen__Area area);

enum model_ending { MODEL_RUNNING, MODEL_EXITED, MODEL_KILLED, MODEL_CRASHED };

/* Only the caller can know whether more records may come. An End record overrules it. */
enum model_ending model_ending(const struct model *model, bool is_live);

/* Whether a lack of memory ended the run. */
enum model_cause {
    MODEL_CAUSE_NONE, /* it is running, or exited in the usual way with no failure just before */
    MODEL_CAUSE_MEMORY,
    MODEL_CAUSE_OTHER, /* it crashed for another reason */
    MODEL_CAUSE_UNKNOWN,
};

enum model_cause model_cause(const struct model *model, bool is_live);

/* The verdict that a report leads with. Free it with model_verdict_free. NULL when out of memory. */
Oomen__Verdict *model_verdict(const struct model *model, bool is_live);
void model_verdict_free(Oomen__Verdict *verdict);

#endif
