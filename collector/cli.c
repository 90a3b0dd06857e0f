#include "collector/cli.h"

#include "model/model.h"

#include <ctype.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    MAX_OPTIONS = 16,
    FIRST_LONG_CODE = 256, /* past every letter */
    LINE_BYTES = 2048,
    PROGRESS_DELAY_MS = 300,
};

static void say(const struct command *misused, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

static void say(const struct command *misused, const char *format, va_list arguments)
{
    char raw[LINE_BYTES];
    char safe[LINE_BYTES];
    vsnprintf(raw, sizeof raw, format, arguments);
    struct text line = text_in(safe, sizeof safe);
    text_add(&line, "%s", raw);
    if (misused)
        text_add(&line, " (see oomen %s --help)", misused->name);
    cli_status(NULL);
    fprintf(stderr, "oomen: %s\n", safe);
}

void cli_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(NULL, format, arguments);
    va_end(arguments);
}

int cli_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(NULL, format, arguments);
    va_end(arguments);
    return EXIT_CANNOT;
}

int cli_misuse(const struct command *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(command, format, arguments);
    va_end(arguments);
    return EXIT_USAGE;
}

static void print_help(const struct command *command, const struct cli_option *options)
{
    printf("%s.\n\nUsage: oomen %s%s %s\n", command->summary, command->name, options->name ? " [OPTIONS]" : "",
           command->operands);
    if (options->name)
        printf("\nOptions:\n");
    for (const struct cli_option *option = options; option->name; option++) {
        char spelling[64];
        const char letter[] = {'-', option->letter, ',', ' ', '\0'};
        snprintf(spelling, sizeof spelling, "%s--%s %s", option->letter ? letter : "", option->name,
                 option->value_name ? option->value_name : "");
        printf("  %-24s %s\n", spelling, option->help);
    }
    if (command->details)
        printf("\n%s", command->details);
    printf("\nExample:\n  %s\n", command->example);
}

static void take_options(const struct command *command, int argc, char **argv, const struct cli_option *options)
{
    struct option longs[MAX_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
    char letters[2 * MAX_OPTIONS + 4];
    char *end = stpcpy(letters, command->ends_options_at_operand ? "+:h" : ":h");
    size_t count = 0;
    for (const struct cli_option *option = options; option->name && count < MAX_OPTIONS; option++) {
        const int code = option->letter ? option->letter : FIRST_LONG_CODE + (int)count;
        longs[++count] =
            (struct option){option->name, option->value_name ? required_argument : no_argument, NULL, code};
        if (option->letter)
            end = stpcpy(end, (char[]){option->letter, option->value_name ? ':' : '\0', '\0'});
    }

    for (int code; (code = getopt_long(argc, argv, letters, longs, NULL)) != -1;) {
        if (code == 'h') {
            print_help(command, options);
            exit(EXIT_DONE);
        }
        if (code == ':')
            exit(cli_misuse(command, "%s needs a value", argv[optind - 1]));
        if (code == '?' && optopt > 0 && optopt < FIRST_LONG_CODE)
            exit(cli_misuse(command, "unknown option -%c", optopt));
        if (code == '?')
            exit(cli_misuse(command, "unknown option %s", argv[optind - 1]));
        for (size_t i = 0; i < count; i++)
            if (longs[i + 1].val == code && options[i].value_name)
                *options[i].value = optarg;
            else if (longs[i + 1].val == code)
                *options[i].flag = true;
    }
}

char **cli_parse(const struct command *command, int argc, char **argv, const struct cli_option *options)
{
    take_options(command, argc, argv, options);
    const size_t count = (size_t)(argc - optind);
    if (count < command->min_operands)
        exit(cli_misuse(command, "%s needs %s", command->name, command->operands));
    if (count > command->max_operands)
        exit(cli_misuse(command, "unexpected argument %s: %s takes only %s",
                        argv[(size_t)optind + command->max_operands], command->name, command->operands));
    return argv + optind;
}

bool cli_has_colour(FILE *out)
{
    const char *refusal = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    return isatty(fileno(out)) && !(refusal && *refusal) && terminal && strcmp(terminal, "dumb") != 0;
}

uint64_t cli_now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

void cli_status(const char *text)
{
    static bool is_shown;
    if (text ? isatty(STDERR_FILENO) : is_shown)
        fprintf(stderr, "\r\033[K%s\r", text ? text : "");
    is_shown = text && isatty(STDERR_FILENO);
}

void cli_progress(const char *what, size_t done, size_t total)
{
    static uint64_t began_ms;
    if (done >= total) {
        cli_status(NULL);
        began_ms = 0;
    } else if (began_ms == 0) {
        began_ms = cli_now_ms();
    } else if (cli_now_ms() - began_ms > PROGRESS_DELAY_MS) {
        char text[80];
        snprintf(text, sizeof text, "%s: %zu%%", what, 100 * done / total);
        cli_status(text);
    }
}

bool cli_parse_count(const char *text, uint64_t max, uint64_t *count)
{
    char *end;
    const uint64_t value = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || value == 0 || value > max)
        return false;
    *count = value;
    return true;
}
