/* One JVM run as the collector keeps it: its trace file, and a summary that outlives its connection.
 *
 * While its agent is connected a run has an open, locked file and a model. The trace is DIR/SERVICE/HOST-PID-TIME-ID
 * .trace, with every untrusted part reduced to harmless characters, and it appears only once it can be read. */
#ifndef OOMEN_COLLECTOR_SERVER_RUN_H
#define OOMEN_COLLECTOR_SERVER_RUN_H

#include "collector/server/summary.h"
#include "proto/trace_writer.h"
#include "proto/unpacker.h"

#include <time.h>
#include <uthash.h>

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

#endif
