/* The stream to a collector. Recorder thread only.
 *
 * Whole frames wait in a queue of two segments. When that is full, the rest of the segment waits where it is, and is
 * lost if the segment ends first; the collector sees the gap and counts it. Each new connection gets the current
 * segment from its start. */
#ifndef OOMEN_AGENT_SINKS_STREAM_SINK_H
#define OOMEN_AGENT_SINKS_STREAM_SINK_H

#include "agent/sinks/config.h"

struct stream_sink;

/* NULL, after a line in the log, if there can never be a stream. */
struct stream_sink *stream_sink_open(const struct sinks_config *config);
void stream_sink_close(struct stream_sink *sink);

/* Waits up to wait_ms for a collector that is connected, or about to be, to take the whole segment. */
void stream_sink_flush(struct stream_sink *sink, const struct segment *segment, uint32_t wait_ms);

#endif
