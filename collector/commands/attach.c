#include "collector/host/attach.h"
#include "collector/commands/commands.h"
#include "collector/host/procfs.h"
#include "model/model.h"

#include <string.h>

static int attach(const struct command *command, int argc, char **argv)
{
    char **operands = cli_parse(command, argc, argv, (const struct cli_option[]){{0}});
    pid_t pid;
    if (!procfs_parse_pid(operands[0], &pid))
        return cli_misuse(command, "%s is not a process id", operands[0]);
    const char *options = operands[1] ? operands[1] : "";
    cli_status("waiting for the JVM...");
    struct model *reply = attach_agent(pid, options, NULL);
    cli_status(NULL);
    if (!reply)
        return EXIT_CANNOT;

    const Oomen__Jvm *jvm = model_state(reply)->jvm;
    int status = EXIT_DONE;
    if (jvm->trace_path)
        printf("JVM %d (%s) is recording to %s\nWatch it with: oomen top %d\n", (int)pid, text_safe(jvm->service).text,
               text_safe(jvm->trace_path).text, (int)pid);
    else if (strcasestr(options, "collector="))
        printf("JVM %d (%s) is recording, for its collector\n", (int)pid, text_safe(jvm->service).text);
    else
        status = cli_fail("JVM %d has the agent, but no trace file: look for [oomen] on that JVM's stderr", (int)pid);
    for (size_t i = 0; status == EXIT_DONE && i < jvm->n_notes; i++)
        printf("Note: %s\n", text_safe(jvm->notes[i]).text);
    model_free(reply);
    return status;
}

const struct command COMMAND_ATTACH = {
    .name = "attach",
    .summary = "Start recording in a running JVM",
    .operands = "PID [OPTIONS]",
    .min_operands = 1,
    .max_operands = 2,
    .details =
        "OPTIONS are the agent's, as key=value,key=value. Paths in them are as the JVM sees them: a relative one\n"
        "starts in its working directory. Run as the JVM's user, or as root.\n",
    .example = "oomen attach 4711 file=/tmp/app.trace",
    .run = attach,
};
