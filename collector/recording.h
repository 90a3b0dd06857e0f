/* A trace opened for a command: the model at any moment, every record in order, and what is wrong with the file.
 *
 * A model is built from one segment, so the cost of a moment does not depend on the trace's size. Functions that can
 * fail say why in one line on stderr. */
#ifndef OOMEN_COLLECTOR_RECORDING_H
#define OOMEN_COLLECTOR_RECORDING_H

#include "collector/health.h"
#include "collector/moment.h"
#include "model/model.h"
#include "proto/trace_reader.h"

#define RECORDING_END UINT64_MAX

struct recording;

/* The path may be that of a gzip file or a pipe, or "-" for standard input. NULL on failure. recording_try says
 * nothing, and leaves the reason in *status. */
struct recording *recording_open(const char *path);
struct recording *recording_try(const char *path, enum trace_status *status);

/* As recording_open, for a file that is already open, and known to the user by `name`. Takes over fd. */
struct recording *recording_adopt(int fd, const char *name);

/* The line that recording_open prints for a status. It reads errno. */
void recording_explain(enum trace_status status, const char *name, char *text, size_t size_bytes);

void recording_close(struct recording *recording);

/* True if the trace was still being written when it was opened. */
bool recording_is_live(const struct recording *recording);

/* Has it count as still being written. A trace that records its JVM's end has ended all the same. */
void recording_assume_running(struct recording *recording);

/* The time of the last record. */
uint64_t recording_end_us(struct recording *recording);

/* The moment as a time since the JVM's start. An offset past either end is that end; a time of day outside the run is
 * refused. The end itself is RECORDING_END. */
bool recording_resolve(struct recording *recording, struct moment moment, uint64_t *at_us);

/* The model after the last record at or before at_us, and never before the first Snapshot. Where the trace was thinned
 * that may be well before at_us: see model_now_us. The caller frees it. NULL on failure, of
 * which recording_try_load says nothing. */
struct model *recording_load(struct recording *recording, uint64_t at_us);
struct model *recording_try_load(struct recording *recording, uint64_t at_us);

/* recording_resolve, then recording_load, with a note if the moment had to move. */
struct model *recording_load_moment(struct recording *recording, struct moment moment);

/* Every record, oldest first, showing progress. Each segment starts with a Checkpoint and repeats some Names.
 * False if the visitor stopped it. */
bool recording_visit(struct recording *recording, trace_visitor *visitor, void *context);

/* For reading chosen segments. Borrowed. */
struct trace_reader *recording_reader(struct recording *recording);

/* Checked once. Borrowed. */
const struct recording_health *recording_health(struct recording *recording);

/* The health notes, on stderr. */
void recording_say_notes(struct recording *recording);

#endif
