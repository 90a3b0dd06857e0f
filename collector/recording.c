#include "collector/recording.h"

#include "collector/cli.h"
#include "collector/spool.h"
#include "model/model.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Snapshots come every second, so a moment that is further than this from its record was thinned or lost. */
static const uint64_t NEAR_US = 3000000;

struct recording {
    char *path;
    int fd;
    bool is_live;
    bool is_cut_gzip;
    struct trace_reader *reader;
    bool is_checked;
    struct recording_health health;
};

static struct recording *wrap(int fd, const char *name, enum trace_status *status)
{
    *status = TRACE_UNREADABLE;
    if (fd < 0)
        return NULL;
    struct recording *recording = calloc(1, sizeof *recording);
    if (!recording) {
        close(fd);
        return NULL;
    }
    recording->fd = fd;
    recording->is_live = trace_is_being_written(fd);
    recording->path = strdup(name);
    if (recording->path)
        *status = trace_reader_open(fd, &recording->reader);
    if (*status == TRACE_OK)
        return recording;
    recording_close(recording);
    return NULL;
}

struct recording *recording_try(const char *path, enum trace_status *status)
{
    const struct spool spool = spool_open(path);
    *status = spool.status;
    struct recording *recording = spool.fd >= 0 ? wrap(spool.fd, spool_name(path), status) : NULL;
    if (recording)
        recording->is_cut_gzip = spool.is_cut;
    return recording;
}

void recording_explain(enum trace_status status, const char *name, char *text, size_t size_bytes)
{
    if (status == TRACE_UNREADABLE)
        snprintf(text, size_bytes, "cannot read %s: %s", name, strerror(errno));
    else
        snprintf(text, size_bytes, "%s %s", name, trace_status_text(status));
}

static void say_failure(enum trace_status status, const char *name)
{
    char line[PATH_MAX];
    recording_explain(status, name, line, sizeof line);
    cli_fail("%s", line);
}

struct recording *recording_adopt(int fd, const char *name)
{
    enum trace_status status;
    struct recording *recording = wrap(fd, name, &status);
    if (!recording)
        say_failure(status, name);
    return recording;
}

struct recording *recording_open(const char *path)
{
    enum trace_status status;
    struct recording *recording = recording_try(path, &status);
    if (!recording)
        say_failure(status, spool_name(path));
    return recording;
}

void recording_close(struct recording *recording)
{
    if (!recording)
        return;
    trace_reader_free(recording->reader);
    close(recording->fd);
    free(recording->path);
    free(recording);
}

bool recording_is_live(const struct recording *recording)
{
    return recording->is_live;
}

void recording_assume_running(struct recording *recording)
{
    recording->is_live = true;
}

struct trace_reader *recording_reader(struct recording *recording)
{
    return recording->reader;
}

static bool take_latest_time(void *context, const Oomen__Record *record)
{
    uint64_t *latest_us = context;
    if (record->at_us > *latest_us)
        *latest_us = record->at_us;
    return true;
}

uint64_t recording_end_us(struct recording *recording)
{
    uint64_t end_us = 0;
    for (size_t i = trace_reader_count(recording->reader); i > 0 && end_us == 0; i--)
        trace_reader_visit(recording->reader, i - 1, take_latest_time, &end_us);
    return end_us;
}

struct loading {
    struct model *model;
    uint64_t at_us;
    size_t records;
    bool has_snapshot;
};

static bool apply_until(void *context, const Oomen__Record *record)
{
    struct loading *loading = context;
    if (loading->has_snapshot && record->at_us > loading->at_us)
        return false;
    model_apply(loading->model, record);
    loading->records++;
    loading->has_snapshot |= record->body_case == OOMEN__RECORD__BODY_SNAPSHOT;
    return true;
}

static bool apply_end(void *context, const Oomen__Record *record)
{
    const struct loading *loading = context;
    if (record->body_case == OOMEN__RECORD__BODY_END && record->at_us <= loading->at_us)
        model_apply(loading->model, record);
    return true;
}

static struct loading load_segment(struct recording *recording, size_t index, uint64_t at_us)
{
    struct loading loading = {.model = model_new(), .at_us = at_us};
    if (loading.model)
        trace_reader_visit(recording->reader, index, apply_until, &loading);
    return loading;
}

struct model *recording_try_load(struct recording *recording, uint64_t at_us)
{
    const size_t count = trace_reader_count(recording->reader);
    size_t holder = count - 1;
    while (holder > 0 && trace_reader_segment(recording->reader, holder)->header.start_us > at_us)
        holder--;

    /* A segment that lacks its first Snapshot is half made: look back for a whole one, and then forward. */
    struct loading best = load_segment(recording, holder, at_us);
    for (size_t step = 1; step < count && best.model && !best.has_snapshot; step++) {
        struct loading other = load_segment(recording, step <= holder ? holder - step : step, at_us);
        if (other.has_snapshot)
            trace_reader_visit(recording->reader, holder, apply_end, &other);
        const bool is_better = other.has_snapshot || best.records == 0;
        model_free(is_better ? best.model : other.model);
        best = is_better ? other : best;
    }
    if (best.records > 0)
        return best.model;
    model_free(best.model);
    return NULL;
}

struct model *recording_load(struct recording *recording, uint64_t at_us)
{
    errno = 0;
    struct model *model = recording_try_load(recording, at_us);
    if (!model)
        say_failure(errno ? TRACE_UNREADABLE : TRACE_RUINED, recording->path);
    return model;
}

static bool resolve_time_of_day(struct recording *recording, uint64_t epoch_us, uint64_t *at_us)
{
    struct model *model = recording_load(recording, RECORDING_END);
    if (!model)
        return false;
    const Oomen__Jvm *jvm = model_state(model)->jvm;
    const uint64_t start_us = jvm ? jvm->start_epoch_ms * 1000 : 0;
    const uint64_t end_us = start_us + model_now_us(model);
    model_free(model);
    if (start_us == 0) {
        cli_fail("%s does not say when its JVM started: give an offset such as 90s", recording->path);
        return false;
    }
    if (epoch_us + NEAR_US < start_us || epoch_us > end_us + NEAR_US) {
        const bool is_early = epoch_us < start_us;
        const double distance_s = (double)(is_early ? start_us - epoch_us : epoch_us - end_us) / 1e6;
        cli_fail("that time is %s %s of %s", text_duration(distance_s).text,
                 is_early ? "before the start" : "after the end", recording->path);
        return false;
    }
    *at_us = epoch_us > start_us ? epoch_us - start_us : 0;
    return true;
}

bool recording_resolve(struct recording *recording, struct moment moment, uint64_t *at_us)
{
    if (moment.base == MOMENT_SINCE_EPOCH)
        return resolve_time_of_day(recording, moment.offset_us, at_us);
    if (moment.base == MOMENT_AFTER_START) {
        *at_us = moment.offset_us;
    } else if (moment.offset_us == 0) {
        *at_us = RECORDING_END;
    } else {
        const uint64_t end_us = recording_end_us(recording);
        if (moment.offset_us > end_us + NEAR_US)
            cli_note("%s goes back only %s: taking its start", recording->path,
                     text_duration((double)end_us / 1e6).text);
        *at_us = end_us > moment.offset_us ? end_us - moment.offset_us : 0;
    }
    return true;
}

struct model *recording_load_moment(struct recording *recording, struct moment moment)
{
    uint64_t at_us;
    if (!recording_resolve(recording, moment, &at_us))
        return NULL;
    struct model *model = recording_load(recording, at_us);
    if (!model || at_us == RECORDING_END)
        return model;
    const uint64_t now_us = model_now_us(model);
    if ((at_us > now_us ? at_us - now_us : now_us - at_us) > NEAR_US)
        cli_note("%s has nothing at %.1f s: showing %.1f s", recording->path, (double)at_us / 1e6,
                 (double)now_us / 1e6);
    return model;
}

struct relay {
    trace_visitor *visitor;
    void *context;
    bool goes_on;
};

static bool relay_record(void *context, const Oomen__Record *record)
{
    struct relay *relay = context;
    relay->goes_on = relay->visitor(relay->context, record);
    return relay->goes_on;
}

bool recording_visit(struct recording *recording, trace_visitor *visitor, void *context)
{
    struct relay relay = {visitor, context, true};
    const size_t count = trace_reader_count(recording->reader);
    for (size_t i = 0; i < count && relay.goes_on; i++) {
        cli_progress("reading", i, count);
        trace_reader_visit(recording->reader, i, relay_record, &relay);
    }
    cli_progress("reading", count, count);
    return relay.goes_on;
}

const struct recording_health *recording_health(struct recording *recording)
{
    struct recording_health *health = &recording->health;
    if (!recording->is_checked) {
        *health = health_check(recording->reader, recording->is_live);
        if (recording->is_cut_gzip && health->note_count < HEALTH_MAX_NOTES)
            snprintf(health->notes[health->note_count++], HEALTH_NOTE_BYTES,
                     "The gzip file is cut short or damaged, so the run may have gone on for longer than is shown.");
    }
    recording->is_checked = true;
    return &recording->health;
}

void recording_say_notes(struct recording *recording)
{
    const struct recording_health *health = recording_health(recording);
    for (size_t i = 0; i < health->note_count; i++)
        cli_note("%s: %s", recording->path, health->notes[i]);
}
