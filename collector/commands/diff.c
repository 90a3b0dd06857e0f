#include "collector/report/diff.h"
#include "collector/commands/commands.h"
#include "collector/commands/heaps.h"
#include "collector/output.h"
#include "collector/recording.h"

static struct model *load(struct recording *recording, struct moment moment, bool says_notes)
{
    struct model *model = recording ? recording_load_moment(recording, moment) : NULL;
    if (model && says_notes)
        recording_say_notes(recording);
    return model;
}

static int run(const struct command *command, int argc, char **argv)
{
    bool as_json = false;
    const char *from = NULL;
    const char *to = NULL;
    const struct cli_option options[] = {
        {.name = "from",
         .value_name = "TIME",
         .help = "the moment in the first trace (default: its end)",
         .value = &from},
        {.name = "to", .value_name = "TIME", .help = "the moment in the second (default: its end)", .value = &to},
        {.name = "json", .help = "write JSON, with every change", .flag = &as_json},
        {0},
    };
    char **operands = cli_parse(command, argc, argv, options);
    const struct moment first = moment_from_option(command, from);
    const struct moment second = moment_from_option(command, to);
    if (heap_input_is_heap(operands[0]) || (operands[1] && heap_input_is_heap(operands[1]))) {
        if (!operands[1] || from || to)
            return cli_misuse(command, "a heap has one moment: name two heaps, with no --from or --to");
        return heaps_diff(operands[0], operands[1], as_json);
    }
    if (!operands[1] && !from)
        return cli_misuse(command, "name two traces, or one trace and --from TIME");
    struct recording *recording = recording_open(operands[0]);
    struct model *before = load(recording, first, true);
    if (before && operands[1]) {
        recording_close(recording);
        recording = recording_open(operands[1]);
    }
    struct model *after = before ? load(recording, second, operands[1] != NULL) : NULL;
    recording_close(recording);
    int status = EXIT_CANNOT;
    if (after && !operands[1] && model_now_us(before) > model_now_us(after)) {
        status = cli_misuse(command, "--from is later than --to");
    } else if (after) {
        status = output_close(stdout, NULL,
                              as_json ? diff_json(stdout, before, after)
                                      : diff_text(stdout, before, after, cli_has_colour(stdout)));
    }
    model_free(before);
    model_free(after);
    return status;
}

const struct command COMMAND_DIFF = {
    .name = "diff",
    .summary = "Show what grew between two runs, two moments of one, or two heaps",
    .operands = "TRACE [TRACE]",
    .min_operands = 1,
    .max_operands = 2,
    .details = "In place of two traces it takes any two heaps that oomen inspect does.\n" MOMENT_HELP,
    .example = "oomen diff app.trace --from -1h",
    .run = run,
};
