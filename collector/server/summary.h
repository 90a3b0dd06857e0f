/* The little that the collector remembers of each run, for its lists, metrics and budget. */
#ifndef OOMEN_COLLECTOR_SERVER_SUMMARY_H
#define OOMEN_COLLECTOR_SERVER_SUMMARY_H

#include "model/model.h"

#include <jansson.h>

/* How much a trace is worth keeping, from least to most. The disk budget deletes in this order. */
enum run_rank { RUN_HEALTHY, RUN_WATCHED, RUN_KILLED, RUN_WARNED, RUN_FAILED };

/* What an area's recent failures call for. */
enum failure_level {
    FAILURE_NONE,
    FAILURE_SURVIVED,  /* a ticket */
    FAILURE_CRIPPLING, /* a page: it ended the JVM, keeps coming back, or has left the JVM unable to work */
};

enum { SUMMARY_FAILURE_S = 600 }; /* how long a failure stays recent */

struct area_failures {
    Oomen__Area area;
    enum failure_level level;
    uint64_t count;
};

/* The areas that have a forecast, and the stack. */
enum { SUMMARY_FAILURE_AREAS = MODEL_FORECAST_AREA_COUNT + 1 };

/* The texts are valid UTF-8 on one line, and otherwise untrusted. */
struct run_summary {
    char service[128];
    char host[64];
    uint32_t pid;
    uint64_t start_epoch_ms;
    uint64_t duration_us;
    enum model_ending ending;
    enum model_cause cause;
    enum run_rank rank;
    Oomen__Level level;  /* the highest of its open alerts */
    double seconds_left; /* the least among them, or INFINITY */
    struct area_failures failures[SUMMARY_FAILURE_AREAS];
};

struct run_summary summary_of(const struct model *model, bool is_live);

/* What costs more to work out, and is needed only when someone looks. */
struct run_story {
    json_t *labels;   /* an object of texts, or NULL */
    char *verdict;    /* one sentence; NULL for a healthy run */
    char *owner;      /* of the first suspect, if it has one */
    Oomen__Area area; /* that the verdict is about */
};

/* Replaces the story, which starts as zeros. */
void summary_tell(const struct model *model, const struct run_summary *summary, struct run_story *story);
void summary_forget(struct run_story *story);

const char *summary_rank_key(enum run_rank rank);

#endif
