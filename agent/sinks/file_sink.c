#include "agent/sinks/file_sink.h"

#include "agent/os/descriptor.h"
#include "agent/sinks/log.h"
#include "agent/sinks/trace_name.h"
#include "proto/trace_writer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct file_sink {
    struct descriptor file;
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
    const char *why = "there is no descriptor to be had";
    bool is_foreign = false;
    sink->file = descriptor_adopt(trace_name_claim(sink->wanted, sink->path, &is_foreign, &why));
    sink->has_data = false;
    trace_writer_reset(sink->writer, sink->file.fd);
    if (sink->file.fd < 0)
        say_failure(sink, why);
    else if (is_foreign)
        log_say("%s is not a trace, so it is left alone: recording to %s", sink->wanted, sink->path);
}

struct file_sink *file_sink_open(const struct sinks_config *config)
{
    struct file_sink *sink = calloc(1, sizeof *sink);
    if (!sink)
        return NULL;
    sink->file.fd = -1;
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
    descriptor_close(&sink->file);
    trace_writer_free(sink->writer);
    free(sink);
}

const char *file_sink_path(const struct file_sink *sink)
{
    return sink->file.fd >= 0 ? sink->path : NULL;
}

static bool was_removed(const struct file_sink *sink)
{
    struct stat file;
    if (fstat(sink->file.fd, &file) != 0)
        return errno == ESTALE; /* deleted from another host of a network file system */
    return file.st_nlink == 0 || (sink->has_data && file.st_size == 0);
}

void file_sink_flush(struct file_sink *sink, const struct segment *segment)
{
    if (descriptor_check(&sink->file) && was_removed(sink)) {
        if (!sink->said_removal)
            log_say("the trace %s was deleted or emptied: starting it again", sink->path);
        sink->said_removal = true;
        descriptor_close(&sink->file);
    }
    if (sink->file.fd < 0)
        claim_file(sink);
    if (sink->file.fd < 0)
        return;
    const int error = trace_writer_put_segment(sink->writer, segment);
    if (error)
        say_failure(sink, strerror(error));
    else
        sink->has_data = true;
}

bool file_sink_discard(struct file_sink *sink)
{
    struct stat named;
    const bool is_ours = sink->file.fd >= 0 && lstat(sink->path, &named) == 0 && named.st_ino == sink->file.inode;
    return is_ours && (sink->is_default || strcmp(sink->path, sink->wanted) != 0) && unlink(sink->path) == 0;
}
