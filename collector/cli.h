/* What every command shares: its options and help, its exit statuses, and how it speaks to the user. */
#ifndef OOMEN_COLLECTOR_CLI_H
#define OOMEN_COLLECTOR_CLI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum {
    EXIT_DONE = 0,
    EXIT_CANNOT = 1,
    EXIT_USAGE = 2,
    EXIT_FOUND = 3, /* report --fail-on */
};

struct command {
    const char *name;
    const char *summary;  /* one line, with no full stop */
    const char *operands; /* as the usage line shows them: "TRACE" */
    size_t min_operands;
    size_t max_operands;
    bool ends_options_at_operand; /* the operands are another program's command line */
    const char *details;          /* more help, in whole lines; may be NULL */
    const char *example;          /* a whole command line */
    int (*run)(const struct command *command, int argc, char **argv);
};

/* An option sets *value if it has a value_name, else *flag. A list of them ends with {0}. */
struct cli_option {
    const char *name;
    char letter; /* or 0 */
    const char *value_name;
    const char *help;
    const char **value;
    bool *flag;
};

/* Returns the operands, ending in NULL. Ends the process after --help, and after wrong usage. */
char **cli_parse(const struct command *command, int argc, char **argv, const struct cli_option *options);

/* One line on stderr, safe for a terminal whatever the arguments hold. cli_fail returns EXIT_CANNOT, and cli_misuse
 * EXIT_USAGE. */
void cli_note(const char *format, ...) __attribute__((format(printf, 1, 2)));
int cli_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
int cli_misuse(const struct command *command, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* True on a terminal that has colours, unless NO_COLOR is set. */
bool cli_has_colour(FILE *out);

/* Says what is being waited for, if stderr is a terminal. NULL erases it, and so does the next line. */
void cli_status(const char *text);

/* Shows in the same way how far slow work has come. Erased at done == total. */
void cli_progress(const char *what, size_t done, size_t total);

/* Milliseconds on a clock that never jumps. */
uint64_t cli_now_ms(void);

/* A whole number from 1 to max. */
bool cli_parse_count(const char *text, uint64_t max, uint64_t *count);

#endif
