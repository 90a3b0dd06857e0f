#include "collector/report/report.h"
#include "collector/commands/commands.h"
#include "collector/commands/heaps.h"
#include "collector/json.h"
#include "collector/output.h"
#include "collector/report/survey.h"

#include <strings.h>

enum severity { SEVERITY_NONE, SEVERITY_WATCH, SEVERITY_WARNING, SEVERITY_FAILURE, SEVERITY_NEVER };

static enum severity parse_severity(const char *text)
{
    static const char *const names[] = {
        [SEVERITY_WATCH] = "watch", [SEVERITY_WARNING] = "warning", [SEVERITY_FAILURE] = "failure"};
    for (enum severity severity = SEVERITY_WATCH; text && severity <= SEVERITY_FAILURE; severity++)
        if (strcasecmp(text, names[severity]) == 0)
            return severity;
    return text ? SEVERITY_NONE : SEVERITY_NEVER;
}

/* A watch that was withdrawn was only warm-up. A warning counts even then: someone would have been woken. */
static enum severity severity_of(const struct model *model, bool is_live)
{
    const Oomen__Checkpoint *state = model_state(model);
    const enum model_cause cause = model_cause(model, is_live);
    if (state->n_episodes > 0 || cause == MODEL_CAUSE_MEMORY || model_ending(model, is_live) == MODEL_CRASHED)
        return SEVERITY_FAILURE;
    if (cause == MODEL_CAUSE_UNKNOWN)
        return SEVERITY_WARNING;
    enum severity severity = SEVERITY_NONE;
    for (size_t i = 0; i < state->n_alerts; i++) {
        if (state->alerts[i]->alert->level == OOMEN__LEVEL__LEVEL_WARNING)
            return SEVERITY_WARNING;
        severity = state->alerts[i]->has_cleared_at_us ? severity : SEVERITY_WATCH;
    }
    return severity;
}

static int grade(struct recording *recording, const struct model *model)
{
    return (int)severity_of(model, report_is_live(recording, model));
}

static bool write_text(FILE *out, const struct survey *survey, const struct survey_lead *lead)
{
    const struct printer printer = {out, cli_has_colour(out)};
    if (lead->is_one_of_many) {
        printer_line(&printer, TONE_PLAIN, "The run that went worst is in %s", lead->path);
        fputc('\n', out);
    }
    survey_print_launched(lead->model, &printer);
    const bool is_written = report_text(out, lead->recording, lead->model, printer.has_colour);
    survey_print_others(survey, &printer);
    return is_written;
}

static bool write_json(FILE *out, const struct survey *survey, const struct survey_lead *lead)
{
    json_t *report = report_value(lead->recording, lead->model);
    json_object_set_new(report, "trace", json_name(lead->path));
    json_object_set_new(report, "launched", survey_launched_value(lead->model));
    json_object_set_new(report, "other_runs", survey_others_value(survey));
    return json_print(out, report, true);
}

static bool write_page(FILE *out, const struct survey *survey, const struct survey_lead *lead)
{
    const struct printer printer = {stderr, false};
    survey_print_launched(lead->model, &printer);
    if (lead->is_one_of_many)
        cli_note("the page shows the run that went worst, in %s", lead->path);
    survey_print_others(survey, &printer);
    return report_html(out, lead->recording, lead->model);
}

static int write_report(const struct survey *survey, const struct survey_lead *lead, bool as_json,
                        const char *html_path)
{
    FILE *out = output_open(html_path);
    if (!out)
        return EXIT_CANNOT;
    return output_close(out, html_path,
                        (html_path ? write_page
                         : as_json ? write_json
                                   : write_text)(out, survey, lead));
}

static int run(const struct command *command, int argc, char **argv)
{
    bool as_json = false;
    bool is_running = false;
    const char *html_path = NULL;
    const char *at = NULL;
    const char *fail_on = NULL;
    const struct cli_option options[] = {
        {.name = "json", .help = "write JSON", .flag = &as_json},
        {.name = "html", .value_name = "FILE", .help = "write one self-contained page", .value = &html_path},
        {.name = "at", .value_name = "TIME", .help = "as things stood then (default: the end)", .value = &at},
        {.name = "running",
         .help = "the trace is a copy, and its JVM was not killed where it stops",
         .flag = &is_running},
        {.name = "fail-on",
         .value_name = "LEVEL",
         .help = "exit with 3 at watch, warning or failure, or anything worse",
         .value = &fail_on},
        {0},
    };
    char **operands = cli_parse(command, argc, argv, options);
    const struct moment moment = moment_from_option(command, at);
    const enum severity threshold = parse_severity(fail_on);
    if (threshold == SEVERITY_NONE)
        return cli_misuse(command, "--fail-on takes watch, warning or failure, not %s", fail_on);
    if (as_json && html_path)
        return cli_misuse(command, "choose one of --json and --html");
    if (!operands[1] && heap_input_is_file(operands[0])) {
        if (at || fail_on)
            return cli_misuse(command, "%s is a heap, which has no history for --at or --fail-on", operands[0]);
        return heaps_inspect(operands[0], &(struct heap_order){.as_json = as_json, .html_path = html_path});
    }
    struct survey *survey = survey_new(grade, moment, is_running);
    if (!survey)
        return cli_fail("out of memory");
    bool has_read_all = true;
    for (char **path = operands; *path; path++)
        has_read_all &= survey_add(survey, *path);
    const struct survey_lead lead = survey_lead(survey);
    int status = lead.recording ? write_report(survey, &lead, as_json, html_path) : EXIT_CANNOT;
    if (status == EXIT_DONE && lead.grade >= (int)threshold)
        status = EXIT_FOUND;
    else if (fail_on && !has_read_all)
        status = EXIT_CANNOT; /* a gate must not pass on what it could not read */
    survey_free(survey);
    return status;
}

const struct command COMMAND_REPORT = {
    .name = "report",
    .summary = "Say what ran out or is growing, why, and whose code did it",
    .operands = "TRACE...",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .details =
        "Given several traces or a directory, it reports the run that went worst and lists the others.\n" MOMENT_HELP,
    .example = "oomen report oomen-4711-20270102-120000.trace --html report.html",
    .run = run,
};
