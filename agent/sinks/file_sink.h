/* The trace file. It outlasts a missing directory, a full disk, and being deleted or emptied: each is said once, and
 * writing starts again from the current segment when it can. Recorder thread only. */
#ifndef OOMEN_AGENT_SINKS_FILE_SINK_H
#define OOMEN_AGENT_SINKS_FILE_SINK_H

#include "agent/sinks/config.h"

struct file_sink;

/* NULL, after a line in the log, if there can never be a file. */
struct file_sink *file_sink_open(const struct sinks_config *config);
void file_sink_close(struct file_sink *sink);

/* NULL while there is no file. */
const char *file_sink_path(const struct file_sink *sink);

void file_sink_flush(struct file_sink *sink, const struct segment *segment);

/* True if the user did not choose the name, and the file is now gone. */
bool file_sink_discard(struct file_sink *sink);

#endif
