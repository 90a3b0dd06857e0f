/* The current segment, the model that reads it, and the sinks that carry it away. Recorder thread only.
 *
 * Every record goes to the segment and to the model alike, so the agent knows exactly what a reader will. */
#ifndef OOMEN_AGENT_RECORDER_TRACE_OUTPUT_H
#define OOMEN_AGENT_RECORDER_TRACE_OUTPUT_H

#include "agent/shared/inbox.h"
#include "model/model.h"

/* Writes what must follow a segment's Checkpoint: the sites that matter, and a Snapshot. */
typedef void trace_output_opener(void);

bool trace_output_open(trace_output_opener *opener);

/* A time of 0 means now. A record that is too large for a segment is dropped and counted. */
void trace_output_write(Oomen__Record *record);
#define TRACE_OUTPUT_WRITE(field, FIELD, body) trace_output_write(RECORD_OF(field, FIELD, body))

/* Starts a new segment unless this one has the room, for records that must stay together. */
void trace_output_make_room(size_t size_bytes);

/* True while at least half of the segment is free. */
bool trace_output_is_roomy(void);

/* Counts up from 1. */
uint32_t trace_output_segment_number(void);

const struct model *trace_output_model(void);
uint64_t trace_output_dropped(void);

/* NULL while there is no file. */
const char *trace_output_path(void);

/* Passes on what is new. An urgent flush waits a little for the collector. */
void trace_output_flush(bool is_urgent);

/* For a run too short to matter: leaves no file, unless the user named one. */
void trace_output_discard(void);

#endif
