#include "collector/report/survey.h"

#include "collector/cli.h"
#include "collector/json.h"
#include "collector/report/report.h"
#include "collector/spool.h"
#include "proto/identity_limits.h"

#include <errno.h>
#include <fts.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct entry {
    int grade;
    bool is_troubled; /* the verdict is other than healthy, or the JVM did not end by itself */
    uint64_t start_epoch_ms;
    json_t *brief;
};

struct survey {
    survey_grader *grader;
    struct moment moment;
    bool assumes_running;
    struct entry *entries;
    size_t count, paths_given;
    bool has_directory;
    struct entry worst;
    struct recording *recording;
    struct model *model;
};

struct survey *survey_new(survey_grader *grader, struct moment moment, bool assumes_running)
{
    struct survey *survey = calloc(1, sizeof *survey);
    if (survey)
        *survey = (struct survey){grader, moment, assumes_running};
    return survey;
}

void survey_free(struct survey *survey)
{
    if (!survey)
        return;
    for (size_t i = 0; i < survey->count; i++)
        json_decref(survey->entries[i].brief);
    free(survey->entries);
    model_free(survey->model);
    recording_close(survey->recording);
    free(survey);
}

static const char *text_in_brief(const json_t *brief, const char *key)
{
    const char *text = json_string_value(json_object_get(brief, key));
    return text ? text : "unknown";
}

/* Its brief is NULL when out of memory. */
static struct entry describe(const char *path, struct recording *recording, const struct model *model)
{
    static const Oomen__Jvm unknown = OOMEN__JVM__INIT;
    const Oomen__Jvm *jvm = model_state(model)->jvm ? model_state(model)->jvm : &unknown;
    const bool is_live = report_is_live(recording, model);
    const enum model_ending ending = model_ending(model, is_live);
    Oomen__Verdict *verdict = report_verdict(recording, model);
    if (!verdict)
        return (struct entry){0};
    const struct entry entry = {
        .is_troubled =
            verdict->pattern != OOMEN__PATTERN__PATTERN_HEALTHY || model_cause(model, is_live) != MODEL_CAUSE_NONE,
        .start_epoch_ms = jvm->start_epoch_ms,
        .brief = json_pack("{so so so so so ss ss ss so}", "trace", json_name(path), "service", json_name(jvm->service),
                           "pid", JSON_KNOWN(jvm, pid), "start_epoch_ms", JSON_KNOWN(jvm, start_epoch_ms), "duration_s",
                           json_seconds_if(true, model_now_us(model)), "ending", text_ending_key(ending), "area",
                           text_area_key(verdict->area), "pattern", text_pattern_key(verdict->pattern), "summary",
                           json_name(verdict->summary)),
    };
    model_verdict_free(verdict);
    return entry;
}

static int worst_first(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    if (a->grade != b->grade)
        return b->grade - a->grade;
    if (a->is_troubled != b->is_troubled)
        return b->is_troubled - a->is_troubled;
    if (a->start_epoch_ms != b->start_epoch_ms)
        return a->start_epoch_ms > b->start_epoch_ms ? -1 : 1;
    return strcmp(text_in_brief(a->brief, "trace"), text_in_brief(b->brief, "trace"));
}

/* Takes over the recording. Only the worst stays open, as a pipe could not be opened again. */
static bool add_recording(struct survey *survey, const char *path, struct recording *recording)
{
    if (recording && survey->assumes_running)
        recording_assume_running(recording);
    struct model *model = recording ? recording_load_moment(recording, survey->moment) : NULL;
    struct entry entry = model ? describe(path, recording, model) : (struct entry){0};
    struct entry *entries = entry.brief ? reallocarray(survey->entries, survey->count + 1, sizeof entry) : NULL;
    if (entries) {
        entry.grade = survey->grader(recording, model);
        survey->entries = entries;
        entries[survey->count++] = entry;
    } else if (model) {
        json_decref(entry.brief);
        cli_fail("there is not enough memory to read %s", path);
    }
    const bool is_worst = entries && (!survey->model || worst_first(&entry, &survey->worst) < 0);
    model_free(is_worst ? survey->model : model);
    recording_close(is_worst ? survey->recording : recording);
    if (is_worst) {
        survey->worst = entry;
        survey->model = model;
        survey->recording = recording;
    }
    return entries != NULL;
}

static bool add_if_trace(struct survey *survey, const char *path)
{
    enum trace_status status;
    struct recording *recording = recording_try(path, &status);
    if (recording)
        return add_recording(survey, path, recording);
    const bool is_meant_as_trace = status == TRACE_NEWER || status == TRACE_RUINED ||
                                   (status == TRACE_UNREADABLE && strstr(basename(path), ".trace"));
    if (!is_meant_as_trace)
        return true;
    char line[PATH_MAX];
    recording_explain(status, path, line, sizeof line);
    cli_note("%s", line);
    return false;
}

static bool add_directory(struct survey *survey, const char *path)
{
    FTS *tree = fts_open((char *const[]){(char *)path, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    const size_t count_before = survey->count;
    bool is_whole = tree != NULL;
    for (FTSENT *file; tree && (file = fts_read(tree));) {
        const bool is_hidden = file->fts_level > 0 && file->fts_name[0] == '.';
        if (file->fts_info == FTS_D && (is_hidden || file->fts_level >= SURVEY_MAX_DEPTH))
            fts_set(tree, file, FTS_SKIP);
        else if (file->fts_info == FTS_F && !is_hidden)
            is_whole &= add_if_trace(survey, file->fts_path);
        else if (file->fts_info == FTS_DNR && file->fts_level == 0)
            is_whole = !cli_fail("cannot read %s: %s", path, strerror(file->fts_errno));
    }
    if (tree)
        fts_close(tree);
    else
        cli_fail("cannot read %s: %s", path, strerror(errno));
    if (is_whole && survey->count == count_before)
        cli_fail("%s is a directory with no trace in it", path);
    return is_whole && survey->count > count_before;
}

bool survey_add(struct survey *survey, const char *path)
{
    struct stat file;
    const bool is_directory = strcmp(path, "-") != 0 && stat(path, &file) == 0 && S_ISDIR(file.st_mode);
    survey->has_directory |= is_directory;
    survey->paths_given++;
    return is_directory ? add_directory(survey, path) : add_recording(survey, spool_name(path), recording_open(path));
}

struct survey_lead survey_lead(struct survey *survey)
{
    if (survey->count == 0)
        return (struct survey_lead){0};
    qsort(survey->entries, survey->count, sizeof *survey->entries, worst_first);
    return (struct survey_lead){text_in_brief(survey->worst.brief, "trace"), survey->recording, survey->model,
                                survey->worst.grade, survey->has_directory || survey->paths_given > 1};
}

static void print_brief(const json_t *brief, const struct printer *printer)
{
    const json_t *duration_s = json_object_get(brief, "duration_s");
    printer_line(printer, TONE_PLAIN, "  %s", text_in_brief(brief, "trace"));
    if (duration_s)
        printer_line(printer, TONE_PLAIN, "      %s, %s, %s: %s", text_in_brief(brief, "service"),
                     text_duration(json_number_value(duration_s)).text, text_in_brief(brief, "ending"),
                     text_in_brief(brief, "summary"));
    else
        printer_line(printer, TONE_PLAIN, "      It is no longer there, or cannot be read from here.");
}

void survey_print_others(const struct survey *survey, const struct printer *printer)
{
    if (survey->count > 1)
        printer_heading(printer, "Other runs, worst first");
    for (size_t i = 1; i < survey->count; i++)
        print_brief(survey->entries[i].brief, printer);
}

json_t *survey_others_value(const struct survey *survey)
{
    json_t *others = json_array();
    for (size_t i = 1; i < survey->count; i++)
        json_array_append(others, survey->entries[i].brief);
    return others;
}

/* The path comes from a trace, so it is followed only to a plain file, and believed only if the pid there agrees. */
static json_t *launched_value(const Oomen__Launched *launched)
{
    struct stat file;
    enum trace_status status;
    const char *path = launched->trace_path;
    struct recording *recording =
        path[0] == '/' && stat(path, &file) == 0 && S_ISREG(file.st_mode) ? recording_try(path, &status) : NULL;
    struct model *model = recording ? recording_try_load(recording, RECORDING_END) : NULL;
    const Oomen__Jvm *jvm = model ? model_state(model)->jvm : NULL;
    json_t *brief = jvm && jvm->pid == launched->pid
                        ? describe(path, recording, model).brief
                        : json_pack("{so so}", "trace", json_name(path), "pid", json_count(launched->pid));
    model_free(model);
    recording_close(recording);
    return brief;
}

json_t *survey_launched_value(const struct model *model)
{
    const Oomen__Jvm *jvm = model_state(model)->jvm;
    json_t *briefs = json_array();
    for (size_t i = 0; jvm && i < jvm->n_launched && i < LAUNCHED_MAX; i++)
        json_array_append_new(briefs, launched_value(jvm->launched[i]));
    return briefs;
}

void survey_print_launched(const struct model *model, const struct printer *printer)
{
    json_t *briefs = survey_launched_value(model);
    if (json_array_size(briefs) > 0)
        printer_line(printer, TONE_STRONG, "This JVM started others, which have traces of their own:");
    for (size_t i = 0; i < json_array_size(briefs); i++)
        print_brief(json_array_get(briefs, i), printer);
    if (json_array_size(briefs) > 0)
        fputc('\n', printer->out);
    json_decref(briefs);
}
