/* One JVM run as the collector keeps it: its trace file, and a summary that outlives its connection.
 *
 * While its agent is connected a run has an open, locked file and a model. The trace is DIR/SERVICE/HOST-PID-TIME-ID
 * .trace, with every untrusted part reduced to harmless characters, and it appears only once it can be read. */
#ifndef OOMEN_COLLECTOR_SERVER_RUN_H
#define OOMEN_COLLECTOR_SERVER_RUN_H

#include "model/query.h"
#include "proto/trace_writer.h"
#include "proto/unpacker.h"

#include <time.h>
#include <uthash.h>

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

struct run {
    uint64_t id;
    char *path; /* NULL until there is a trace */
    uint64_t size_bytes;
    time_t changed_at;
    bool has_summary;
    struct run_summary summary;
    char *verdict; /* of an ended run that is not healthy */

    /* Set only while an agent is connected. */
    void *connection;
    struct model *model;
    struct trace_writer *writer;
    int fd;
    bool is_named;
    uint64_t last_at_us;

    UT_hash_handle hh;
};

#define RUN_INCOMING_PREFIX ".incoming-"

/* NULL when out of memory. */
struct run *run_new(uint64_t id);
void run_free(struct run *run);

/* Opens the run's trace to carry on in it, or begins one. Returns 0 or an errno. */
int run_connect(struct run *run, const char *directory, uint64_t maxsize_bytes) __attribute__((warn_unused_result));

/* Applies sound frames to the model and writes them. Returns 0 or an errno. */
int run_take(struct run *run, const char *directory, struct unpacker *unpacker, const struct segment_header *header,
             size_t offset_bytes, const uint8_t *frames, size_t size_bytes) __attribute__((warn_unused_result));

/* Closes the trace. If the agent vanished without an End, the trace is made to say so. */
void run_disconnect(struct run *run, bool has_vanished);

/* Brings the size and the summary up to date, from the model or else once from the trace. */
void run_refresh(struct run *run);

/* The verdict's one sentence, or NULL for a healthy run. The caller frees it. */
char *run_verdict(const struct run *run);

const char *run_rank_key(enum run_rank rank);

#endif
