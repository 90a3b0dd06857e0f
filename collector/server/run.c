#include "collector/server/run.h"

#include "collector/cli.h"
#include "collector/recording.h"
#include "model/model.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct run *run_new(uint64_t id)
{
    struct run *run = calloc(1, sizeof *run);
    if (run)
        *run = (struct run){.id = id, .fd = -1, .summary.seconds_left = INFINITY};
    return run;
}

static void release(struct run *run)
{
    model_free(run->model);
    trace_writer_free(run->writer);
    if (run->fd >= 0)
        close(run->fd);
    run->model = NULL;
    run->writer = NULL;
    run->connection = NULL;
    run->fd = -1;
}

void run_free(struct run *run)
{
    if (!run)
        return;
    release(run);
    summary_forget(&run->story);
    free(run->path);
    free(run);
}

/* An agent ends its stream with an End, and we add one when it vanishes. With none, the JVM may be running still. */
static void settle(struct run *run, const struct model *model)
{
    run->is_disconnected = !model_state(model)->end;
    run->summary = summary_of(model, run->is_disconnected);
    summary_tell(model, &run->summary, &run->story);
}

static void measure(struct run *run)
{
    struct stat named;
    struct stat opened;
    const bool has_name = run->path && stat(run->path, &named) == 0;
    const bool is_open = run->fd >= 0 && fstat(run->fd, &opened) == 0;
    run->has_moved = is_open && run->path && (has_name ? named.st_ino != opened.st_ino : errno == ENOENT);
    if (is_open || has_name) {
        run->size_bytes = (uint64_t)(is_open ? opened : named).st_size;
        run->changed_at = (is_open ? opened : named).st_mtim;
    }
}

const char *run_folder(const struct run *run)
{
    return (const char *)memrchr(run->path, '/', (size_t)(strrchr(run->path, '/') - run->path)) + 1;
}

/* Of a trace that cannot be read, the name of its folder is all that is known. */
static void name_by_folder(struct run *run)
{
    struct text service = text_in(run->summary.service, sizeof run->summary.service);
    text_add(&service, "%.*s", (int)strcspn(run_folder(run), "/"), run_folder(run));
}

static void read_trace(struct run *run)
{
    struct recording *recording = recording_open(run->path);
    struct model *model = recording ? recording_load(recording, RECORDING_END) : NULL;
    run->is_damaged = !model || recording_health(recording)->is_damaged;
    if (model)
        settle(run, model);
    else if (!*run->summary.service)
        name_by_folder(run);
    model_free(model);
    recording_close(recording);
}

void run_refresh(struct run *run)
{
    if (run->has_summary && !run->model)
        return;
    measure(run);
    run->has_summary = true;
    if (run->model)
        run->summary = summary_of(run->model, true);
    else if (run->path)
        read_trace(run);
}

bool run_review(struct run *run)
{
    struct stat file;
    if (run->model || !run->path)
        return true;
    if (stat(run->path, &file) != 0)
        return errno != ENOENT;
    run->has_summary &=
        file.st_mtim.tv_sec == run->changed_at.tv_sec && file.st_mtim.tv_nsec == run->changed_at.tv_nsec;
    return true;
}

double run_silent_s(const struct run *run)
{
    if (run->model)
        return (double)(cli_now_ms() - run->heard_ms) / 1e3;
    return run->is_disconnected ? difftime(time(NULL), run->changed_at.tv_sec) : NAN;
}

/* A connected JVM's open warning matters more than a failure that it has survived. */
enum run_state run_state(const struct run *run)
{
    const struct run_summary *summary = &run->summary;
    if (summary->ending == MODEL_KILLED || summary->ending == MODEL_CRASHED)
        return summary->ending == MODEL_KILLED ? STATE_KILLED : STATE_CRASHED;
    if (run->model && summary->level == OOMEN__LEVEL__LEVEL_WARNING)
        return STATE_WARNING;
    if (run->model && run_silent_s(run) >= RUN_SILENT_S)
        return STATE_SILENT;
    if (!run->model && run->is_damaged && summary->rank < RUN_FAILED)
        return STATE_DAMAGED;
    if (!run->model && run->is_disconnected)
        return STATE_DISCONNECTED;
    static const enum run_state BY_RANK[] = {[RUN_HEALTHY] = STATE_HEALTHY,
                                             [RUN_WATCHED] = STATE_WATCH,
                                             [RUN_KILLED] = STATE_KILLED,
                                             [RUN_WARNED] = STATE_WARNING,
                                             [RUN_FAILED] = STATE_FAILED};
    return BY_RANK[summary->rank];
}

const char *run_state_key(enum run_state state)
{
    static const char *const KEYS[] = {"healthy", "watch",   "silent", "disconnected", "damaged",
                                       "failed",  "warning", "killed", "crashed"};
    return KEYS[state];
}

/* Leaves no way to climb out of the directory, hide the file or pass for an option. */
static void make_file_name(char *name)
{
    for (char *next = name; *next; next++) {
        const unsigned char byte = (unsigned char)*next;
        const bool is_mark = next > name && (byte == '-' || (byte == '.' && next[-1] != '.' && next[-1] != '_'));
        if (!isalnum(byte) && byte < 0x80 && !is_mark)
            *next = '_';
    }
}

static void incoming_path(const struct run *run, const char *directory, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/" RUN_INCOMING_PREFIX "%016" PRIx64, directory, run->id);
}

static int give_name(struct run *run, const char *directory)
{
    struct run_summary parts = summary_of(run->model, true);
    make_file_name(parts.service);
    make_file_name(parts.host);
    const time_t start = (time_t)(parts.start_epoch_ms / 1000);
    char stamp[32] = "";
    struct tm utc;
    if (gmtime_r(&start, &utc))
        strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", &utc);

    char *path;
    if (asprintf(&path, "%s/%s/%s-%" PRIu32 "-%s-%016" PRIx64 ".trace", directory, parts.service, parts.host, parts.pid,
                 stamp, run->id) < 0)
        return ENOMEM;
    char other[PATH_MAX];
    snprintf(other, sizeof other, "%s/%s", directory, parts.service);
    mkdir(other, S_IRWXU);
    incoming_path(run, directory, other);
    if (rename(run->path ? run->path : other, path) != 0) {
        free(path);
        return errno;
    }
    free(run->path);
    run->path = path;
    run->is_named = model_state(run->model)->jvm != NULL;
    return 0;
}

static int resume(struct run *run)
{
    struct trace_reader *reader;
    const enum trace_status status = trace_reader_open(run->fd, &reader);
    if (status != TRACE_OK)
        return status == TRACE_UNREADABLE ? errno : ftruncate(run->fd, 0) == 0 ? 0 : errno;
    const int error = trace_writer_resume(run->writer, reader);
    trace_reader_free(reader);
    return error;
}

int run_connect(struct run *run, const char *directory, uint64_t maxsize_bytes)
{
    run->fd = run->path ? open(run->path, O_RDWR | O_CLOEXEC) : -1;
    if (run->path && run->fd < 0 && errno != ENOENT)
        return errno;
    if (run->fd < 0) {
        char path[PATH_MAX];
        incoming_path(run, directory, path);
        free(run->path);
        run->path = NULL;
        run->is_named = false;
        run->fd = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    }
    int error = run->fd < 0 ? errno : trace_lock(run->fd) ? 0 : EBUSY;
    if (!error) {
        run->model = model_new();
        run->writer = trace_writer_new(run->fd, maxsize_bytes);
        error = run->model && run->writer ? resume(run) : ENOMEM;
    }
    if (error)
        release(run);
    run->heard_ms = cli_now_ms();
    run->has_moved = false;
    return error;
}

/* Stacks and threads are most of a model's memory, and only reports need them, which read the trace. */
static void apply_without_detail(struct model *model, const Oomen__Record *record)
{
    if (record->body_case != OOMEN__RECORD__BODY_NAMES) {
        if (record->body_case != OOMEN__RECORD__BODY_THREADS)
            model_apply(model, record);
        return;
    }
    Oomen__Site site = OOMEN__SITE__INIT;
    Oomen__Names names = OOMEN__NAMES__INIT;
    names.n_sites = 1;
    names.sites = (Oomen__Site *[]){&site};
    Oomen__Record bare = *record;
    bare.names = &names;
    for (size_t i = 0; i < record->names->n_sites; i++) {
        site.id = record->names->sites[i]->id;
        site.area = record->names->sites[i]->area;
        model_apply(model, &bare);
    }
}

static void apply(struct run *run, const Oomen__Record *record, bool opens_segment)
{
    /* The model's memory is bounded only if it starts afresh with each segment, whatever the agent sends. */
    const bool must_reset = opens_segment && (!record || record->body_case != OOMEN__RECORD__BODY_CHECKPOINT);
    struct model *fresh = must_reset ? model_new() : NULL;
    if (fresh) {
        model_free(run->model);
        run->model = fresh;
    }
    if (record) {
        apply_without_detail(run->model, record);
        run->last_at_us = record->at_us;
    }
}

int run_take(struct run *run, const char *directory, struct unpacker *unpacker, const struct segment_header *header,
             size_t offset_bytes, const uint8_t *frames, size_t size_bytes)
{
    struct frame frame;
    for (size_t done = 0;
         frame_decode(header, offset_bytes + done, frames + done, size_bytes - done, &frame) == FRAME_SOUND;
         done += frame.size_bytes)
        apply(run, unpacker_unpack(unpacker, &frame), offset_bytes + done == HEADER_BYTES);

    run->heard_ms = cli_now_ms();
    struct stat file;
    if (run->has_moved || (fstat(run->fd, &file) == 0 && file.st_nlink == 0))
        return ENOENT;
    const int error = trace_writer_put(run->writer, header, offset_bytes, frames, size_bytes);
    const bool needs_name = !run->path || (!run->is_named && model_state(run->model)->jvm);
    return !error && needs_name ? give_name(run, directory) : error;
}

void run_disconnect(struct run *run, bool has_vanished)
{
    if (has_vanished && !model_state(run->model)->end) {
        Oomen__End end = OOMEN__END__INIT;
        end.has_connection_lost = end.connection_lost = true;
        Oomen__Record record = OOMEN__RECORD__INIT;
        record.at_us = run->last_at_us;
        record.body_case = OOMEN__RECORD__BODY_END;
        record.end = &end;
        model_apply(run->model, &record);
        /* If this cannot be written, a trace with no End says much the same. */
        const int ignored = trace_writer_put_end(run->writer, run->last_at_us, &end);
        (void)ignored;
    }
    run_refresh(run);
    settle(run, run->model);
    release(run);
}
