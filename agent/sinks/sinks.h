/* Where segments go: the trace file, the collector, or both.
 *
 * Recorder thread only. A sink that fails says so once in the log, tries again later, and counts what it lost. */
#ifndef OOMEN_AGENT_SINKS_SINKS_H
#define OOMEN_AGENT_SINKS_SINKS_H

#include "agent/sinks/config.h"

struct sinks;

/* Copies the config, opens the file and starts to connect. NULL only when out of memory. */
struct sinks *sinks_open(const struct sinks_config *config);
void sinks_close(struct sinks *sinks);

/* The trace's absolute path, borrowed until sinks_discard; NULL if there is no file. */
const char *sinks_trace_path(const struct sinks *sinks);

/* Passes on whatever each sink lacks of the segment. Never waits for the network. Call it before segment_restart. */
void sinks_flush(struct sinks *sinks, const struct segment *segment);

/* As sinks_flush, for when the process may be about to end: waits up to wait_ms for a connected collector. */
void sinks_drain(struct sinks *sinks, const struct segment *segment, uint32_t wait_ms);

/* Removes the file of a run that was too short to matter, if the user did not choose its name. */
void sinks_discard(struct sinks *sinks);

#endif
