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
    struct timespec changed_at;
    bool has_summary;
    struct run_summary summary;
    struct run_story story;
    bool is_disconnected; /* nobody saw it end: the collector was stopped, or closed the connection */
    bool is_damaged;      /* its trace is, wholly or in part */

    /* Set only while an agent is connected. */
    void *connection;
    struct model *model;
    struct trace_writer *writer;
    int fd;
    bool is_named;
    bool has_moved; /* the path no longer leads to the open file */
    uint64_t last_at_us;
    uint64_t heard_ms;

    UT_hash_handle hh;
};

/* What the list says of a run. */
enum run_state {
    STATE_HEALTHY,
    STATE_WATCH,
    STATE_SILENT, /* connected, but it has sent nothing for RUN_SILENT_S */
    STATE_DISCONNECTED,
    STATE_DAMAGED,
    STATE_FAILED,
    STATE_WARNING,
    STATE_KILLED,
    STATE_CRASHED,
};

enum { RUN_SILENT_S = 5 }; /* an agent sends something every second, even in a long pause */

#define RUN_INCOMING_PREFIX ".incoming-"

/* NULL when out of memory. */
struct run *run_new(uint64_t id);
void run_free(struct run *run);

/* Opens the run's trace to carry on in it, or begins one. Returns 0 or an errno. */
int run_connect(struct run *run, const char *directory, uint64_t maxsize_bytes) __attribute__((warn_unused_result));

/* Applies sound frames to the model and writes them. Returns 0 or an errno. */
int run_take(struct run *run, const char *directory, struct unpacker *unpacker, const struct segment_header *header,
             size_t offset_bytes, const uint8_t *frames, size_t size_bytes) __attribute__((warn_unused_result));

/* Closes the trace. If the agent's end of the connection was closed without an End, the trace is made to say so. */
void run_disconnect(struct run *run, bool has_vanished);

/* Brings the size and the summary up to date, from the model or else once from the trace. */
void run_refresh(struct run *run);

/* Looks whether an ended run's trace has changed, which then is read again. False if it has gone. */
bool run_review(struct run *run);

/* The end of its path, from the service's folder on. */
const char *run_folder(const struct run *run);

enum run_state run_state(const struct run *run);
const char *run_state_key(enum run_state state);

/* For how long nothing has been heard of a JVM that is not known to have ended; NAN for one that is. */
double run_silent_s(const struct run *run);

#endif
