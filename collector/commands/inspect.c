#include "collector/commands/commands.h"
#include "collector/host/attach.h"
#include "collector/host/procfs.h"
#include "collector/output.h"
#include "collector/report/report.h"
#include "model/model.h"

static int explain_refusal(pid_t pid, const Oomen__Jvm *jvm)
{
    char reasons[1536];
    struct text text = text_in(reasons, sizeof reasons);
    for (size_t i = 0; i < jvm->n_notes; i++)
        text_add(&text, " %s", jvm->notes[i]);
    return cli_fail("the heap of JVM %d could not be walked.%s", (int)pid, reasons);
}

static int inspect(const struct command *command, int argc, char **argv)
{
    bool wants_json = false;
    const struct cli_option options[] = {{"json", 0, NULL, "print JSON", NULL, &wants_json}, {0}};
    const char *operand = cli_parse(command, argc, argv, options)[0];
    pid_t pid;
    if (!procfs_parse_pid(operand, &pid))
        return cli_misuse(command, "%s is not a process id", operand);
    cli_status("walking the heap, while the application runs on...");
    struct model *reply = attach_agent(pid, "inspect=on");
    cli_status(NULL);
    if (!reply)
        return EXIT_CANNOT;
    const int status = !model_state(reply)->walk
                           ? explain_refusal(pid, model_state(reply)->jvm)
                           : output_close(stdout, NULL,
                                          wants_json ? inspect_json(stdout, reply)
                                                     : inspect_text(stdout, reply, cli_has_colour(stdout)));
    model_free(reply);
    return status;
}

const struct command COMMAND_INSPECT = {
    .name = "inspect",
    .summary = "Show what fills a running JVM's heap, and who holds it",
    .operands = "PID",
    .min_operands = 1,
    .max_operands = 1,
    .details = "It loads the agent if the JVM lacks it, and starts no recording. Run as the JVM's user, or as root.\n",
    .example = "oomen inspect 4711",
    .run = inspect,
};
