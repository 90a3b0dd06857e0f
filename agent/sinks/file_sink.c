#include "agent/sinks/file_sink.h"

#include "agent/sinks/log.h"
#include "agent/sinks/trace_name.h"
#include "proto/trace_writer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct file_sink {
    int fd; /* -1 while there is no file */
    struct trace_writer *writer;
    bool is_default;
    bool has_data;
    bool said_failure;
    bool said_removal;
    char wanted[PATH_MAX];
    char path[PATH_MAX];
};

static void say_failure(struct file_sink *sink, const char *why)
{
    if (!sink->said_failure)
        log_say("cannot write the trace %s: %s. The JVM runs on, and oomen keeps trying", sink->path, why);
    sink->said_failure = true;
}

static void claim_file(struct file_sink *sink)
{
    const char *why;
    sink->fd = trace_name_claim(sink->wanted, sink->path, &why);
    sink->has_data = false;
    trace_writer_reset(sink->writer, sink->fd);
    if (sink->fd < 0)
        say_failure(sink, why);
}

struct file_sink *file_sink_open(const struct sinks_config *config)
{
    struct file_sink *sink = calloc(1, sizeof *sink);
    if (!sink)
        return NULL;
    sink->fd = -1;
    sink->is_default = config->file_is_default;
    sink->writer = trace_writer_new(-1, config->maxsize_bytes);
    if (!sink->writer || !trace_name_expand(config->file, config->start_epoch_ms, sink->wanted)) {
        log_say("cannot write a trace: %s", sink->writer ? "the path in file= is too long" : "out of memory");
        file_sink_close(sink);
        return NULL;
    }
    claim_file(sink);
    return sink;
}

void file_sink_close(struct file_sink *sink)
{
    if (!sink)
        return;
    if (sink->fd >= 0)
        close(sink->fd);
    trace_writer_free(sink->writer);
    free(sink);
}

const char *file_sink_path(const struct file_sink *sink)
{
    return sink->fd >= 0 ? sink->path : NULL;
}

static bool was_removed(const struct file_sink *sink)
{
    struct stat file;
    return fstat(sink->fd, &file) == 0 && (file.st_nlink == 0 || (sink->has_data && file.st_size == 0));
}

void file_sink_flush(struct file_sink *sink, const struct segment *segment)
{
    if (sink->fd >= 0 && was_removed(sink)) {
        if (!sink->said_removal)
            log_say("the trace %s was deleted or emptied: starting it again", sink->path);
        sink->said_removal = true;
        close(sink->fd);
        sink->fd = -1;
    }
    if (sink->fd < 0)
        claim_file(sink);
    if (sink->fd < 0)
        return;
    const int error = trace_writer_put_segment(sink->writer, segment);
    if (error)
        say_failure(sink, strerror(error));
    else
        sink->has_data = true;
}

bool file_sink_discard(struct file_sink *sink)
{
    return sink->fd >= 0 && (sink->is_default || strcmp(sink->path, sink->wanted) != 0) && unlink(sink->path) == 0;
}
