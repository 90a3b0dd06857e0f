#include "agent/sinks/sinks.h"

#include "agent/sinks/file_sink.h"
#include "agent/sinks/stream_sink.h"

#include <stdlib.h>

struct sinks {
    struct file_sink *file;
    struct stream_sink *stream;
};

struct sinks *sinks_open(const struct sinks_config *config)
{
    struct sinks *sinks = calloc(1, sizeof *sinks);
    if (!sinks)
        return NULL;
    sinks->file = config->file ? file_sink_open(config) : NULL;
    sinks->stream = config->collector ? stream_sink_open(config) : NULL;
    return sinks;
}

void sinks_close(struct sinks *sinks)
{
    if (!sinks)
        return;
    file_sink_close(sinks->file);
    stream_sink_close(sinks->stream);
    free(sinks);
}

const char *sinks_trace_path(const struct sinks *sinks)
{
    return sinks->file ? file_sink_path(sinks->file) : NULL;
}

void sinks_flush(struct sinks *sinks, const struct segment *segment)
{
    sinks_drain(sinks, segment, 0);
}

void sinks_drain(struct sinks *sinks, const struct segment *segment, uint32_t wait_ms)
{
    if (sinks->file)
        file_sink_flush(sinks->file, segment);
    if (sinks->stream)
        stream_sink_flush(sinks->stream, segment, wait_ms);
}

void sinks_discard(struct sinks *sinks)
{
    if (sinks->file && file_sink_discard(sinks->file)) {
        file_sink_close(sinks->file);
        sinks->file = NULL;
    }
}
