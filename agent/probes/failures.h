/* What happens when an area runs out, whichever hook saw it: count it, write the cheap evidence, walk, give the
 * verdict.
 *
 * The path needs no Java heap, thread or descriptor, and every wait has a deadline. Many threads failing at once, or
 * one in a loop, give one verdict per area and a count. */
#ifndef OOMEN_AGENT_PROBES_FAILURES_H
#define OOMEN_AGENT_PROBES_FAILURES_H

#include "agent/heap/walker.h"
#include "agent/hotspot/frames.h"
#include "proto/names.h"

enum { FAILURE_FRAMES_MAX = 64, FAILURE_TEXT_BYTES = 6 * 1024 };

/* A Failure with room for its texts, on the failing thread's stack. */
struct failure {
    Oomen__Failure message;
    char *stack[FAILURE_FRAMES_MAX], *entered_by[FAILURE_FRAMES_MAX];
    size_t text_bytes;
    char texts[FAILURE_TEXT_BYTES];
};

void failure_start(struct failure *failure, Oomen__Area area, const char *message);

/* NULL when the room is used up. */
char *failure_keep(struct failure *failure, const struct name *name);

/* Adds a frame to message.stack or message.entered_by, if there is room. */
void failure_add_frame(struct failure *failure, char **frames, size_t *count, const struct name *name);

/* Names the thread without JVMTI, while no pause can begin. Under ZGC only the kernel's name for the calling thread
 * can be had, which is its first 15 bytes. */
void failure_name_thread(struct failure *failure, thread_ptr thread, bool is_own);

/* Counts a failure. True if it should be described and reported; else it is a repeat, which has waited for the
 * evidence of the first to be taken. */
bool failures_admit(Oomen__Area area, bool is_fatal);

/* After failures_admit. Returns when the trace and the log have all that they will get. */
void failures_report(struct failure *failure, enum walk_mode mode, uint64_t longest_walk_us);

typedef void failure_recorder(Oomen__Record *record);

/* Recorder thread: brings the counts of repeats up to date. */
void failures_record_repeats(failure_recorder *record, bool is_ending);

#endif
