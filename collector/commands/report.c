#include "collector/report/report.h"
#include "collector/commands/commands.h"
#include "collector/output.h"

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

static int write_report(struct recording *recording, const struct model *model, bool as_json, const char *html_path)
{
    FILE *out = output_open(html_path);
    if (!out)
        return EXIT_CANNOT;
    const bool is_written = html_path ? report_html(out, recording, model)
                            : as_json ? report_json(out, recording, model)
                                      : report_text(out, recording, model, cli_has_colour(out));
    return output_close(out, html_path, is_written);
}

static int run(const struct command *command, int argc, char **argv)
{
    bool as_json = false;
    const char *html_path = NULL;
    const char *at = NULL;
    const char *fail_on = NULL;
    const struct cli_option options[] = {
        {.name = "json", .help = "write JSON", .flag = &as_json},
        {.name = "html", .value_name = "FILE", .help = "write one self-contained page", .value = &html_path},
        {.name = "at", .value_name = "TIME", .help = "as things stood then (default: the end)", .value = &at},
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
    struct recording *recording = recording_open(operands[0]);
    struct model *model = recording ? recording_load_moment(recording, moment) : NULL;
    int status = model ? write_report(recording, model, as_json, html_path) : EXIT_CANNOT;
    if (status == EXIT_DONE && severity_of(model, report_is_live(recording, model)) >= threshold)
        status = EXIT_FOUND;
    model_free(model);
    recording_close(recording);
    return status;
}

const struct command COMMAND_REPORT = {
    .name = "report",
    .summary = "Say what ran out or is growing, why, and whose code did it",
    .operands = "TRACE",
    .min_operands = 1,
    .max_operands = 1,
    .details = MOMENT_HELP,
    .example = "oomen report oomen-4711-20270102-120000.trace --html report.html",
    .run = run,
};
