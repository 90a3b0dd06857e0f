#include "collector/commands/commands.h"
#include "collector/commands/heaps.h"
#include "proto/size.h"

#include <string.h>
#include <unistd.h>

static int inspect(const struct command *command, int argc, char **argv)
{
    struct heap_order order = {0};
    const char *memory = NULL;
    const struct cli_option options[] = {
        {"json", 0, NULL, "print JSON", NULL, &order.as_json},
        {"html", 0, "FILE", "write one self-contained page", &order.html_path},
        {"save", 0, "FILE", "also keep the graph, with no data, for later questions", &order.save_path},
        {"quick", 0, NULL, "answer from the walk alone, without exact retained sizes", NULL, &order.questions.is_quick},
        {"under", 0, "FIELD", "list that field's instances, and what they are made of", &order.questions.under},
        {"paths-to", 0, "CLASS", "list every path that keeps objects of that class", &order.questions.paths_to},
        {"values", 0, NULL, "read data: the instances' names, and a sample of a map's keys", NULL,
         &order.request.wants_texts},
        {"memory", 0, "SIZE", "the most memory to take (default: what can be spared)", &memory},
        {0},
    };
    const char *operand = cli_parse(command, argc, argv, options)[0];
    if (!operand[strspn(operand, "-0123456789")] && strcmp(operand, "-") != 0 && !heap_input_is_heap(operand) &&
        access(operand, F_OK) != 0)
        return cli_misuse(command, "%s is not a process id", operand);
    if (order.as_json && order.html_path)
        return cli_misuse(command, "choose one of --json and --html");
    if (order.questions.is_quick && (order.questions.under || order.questions.paths_to || order.request.wants_texts))
        return cli_misuse(command, "--under, --paths-to and --values need exact sizes, so leave out --quick");
    if (order.save_path && strcmp(order.save_path, "-") == 0)
        return cli_misuse(command, "--save needs a file, as the answer goes to standard output");
    if (memory && (!size_parse(memory, &order.request.memory_bytes) || order.request.memory_bytes == 0))
        return cli_misuse(command, "--memory %s is not a size such as 500m or 4g", memory);
    order.request.is_quick = order.questions.is_quick && !order.save_path;
    return heaps_inspect(operand, &order);
}

const struct command COMMAND_INSPECT = {
    .name = "inspect",
    .summary = "Show who retains the heap of a running JVM or of a heap dump",
    .operands = "PID | DUMP | SAVED",
    .min_operands = 1,
    .max_operands = 1,
    .details = "A DUMP is an hprof file, plain or gzipped, and SAVED is a file from --save. Given a PID, it loads the "
               "agent if\n"
               "the JVM lacks it, and starts no recording. Run that as the JVM's user, or as root.\n",
    .example = "oomen inspect java_pid4711.hprof --under ManagerBase.sessions --values",
    .run = inspect,
};
