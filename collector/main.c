#include "collector/commands/commands.h"

#include <errno.h>
#include <string.h>
#include <strings.h>

static const struct command *const COMMANDS[] = {
    &COMMAND_RUN,    &COMMAND_ATTACH, &COMMAND_INSPECT, &COMMAND_COLLECT, &COMMAND_REPORT,
    &COMMAND_REPLAY, &COMMAND_TOP,    &COMMAND_DIFF,    &COMMAND_EXPORT,  &COMMAND_COPY_AGENT,
};

enum { COMMAND_COUNT = sizeof COMMANDS / sizeof COMMANDS[0] };

static void print_overview(FILE *out)
{
    fputs("oomen: a flight recorder for JVM memory\n\nUsage: oomen COMMAND [OPTIONS] ...\n\nCommands:\n", out);
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        fprintf(out, "  %-11s %s\n", COMMANDS[i]->name, COMMANDS[i]->summary);
    fputs("\nExample:\n  oomen run java -jar app.jar\n\nEach command has its own --help.\n", out);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(argv[1], "--version") == 0 || strcasecmp(argv[1], "version") == 0) {
        puts("oomen " OOMEN_VERSION);
        return EXIT_DONE;
    }
    const bool wants_help =
        strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 || !strcasecmp(argv[1], "help");
    if (wants_help && argc == 2) {
        print_overview(stdout);
        return EXIT_DONE;
    }
    char *name = argv[wants_help ? 2 : 1];
    char *help_argv[] = {name, (char[]){"--help"}, NULL};
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        if (strcasecmp(name, COMMANDS[i]->name) == 0)
            return COMMANDS[i]->run(COMMANDS[i], wants_help ? 2 : argc - 1, wants_help ? help_argv : argv + 1);
    cli_note("unknown command %s (see oomen --help)", name);
    return EXIT_USAGE;
}

int main(int argc, char **argv)
{
    const int status = dispatch(argc, argv);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == EXIT_DONE)
        return cli_fail("cannot write the output: %s", strerror(errno));
    return status;
}
