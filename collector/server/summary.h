/* The little that the collector remembers of each run, for its lists, metrics and budget. */
#ifndef OOMEN_COLLECTOR_SERVER_SUMMARY_H
#define OOMEN_COLLECTOR_SERVER_SUMMARY_H

#include "model/model.h"

/* From best to worst. The disk budget deletes in this order, and lists show the reverse. */
enum run_rank { RUN_HEALTHY, RUN_WATCHED, RUN_KILLED, RUN_WARNED, RUN_FAILED };

enum { RUN_FAILURE_AREAS = OOMEN__AREA__AREA_NATIVE + 1 };

/* The texts are valid UTF-8 on one line, and otherwise untrusted. */
struct run_summary {
    char service[128];
    char host[64];
    uint32_t pid;
    uint64_t start_epoch_ms;
    uint64_t duration_us;
    enum model_ending ending;
    enum run_rank rank;
    double seconds_left; /* the least among its alerts, or INFINITY */
    uint64_t failures[RUN_FAILURE_AREAS];
};

struct run_summary summary_of(const struct model *model, bool is_live);

/* The verdict's one sentence, or NULL for a healthy run. The caller frees it. */
char *summary_verdict(const struct model *model, const struct run_summary *summary);

const char *summary_rank_key(enum run_rank rank);

#endif
