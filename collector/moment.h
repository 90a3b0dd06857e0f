/* TIME on the command line: an offset from either end of the run, or a time of day. */
#ifndef OOMEN_COLLECTOR_MOMENT_H
#define OOMEN_COLLECTOR_MOMENT_H

#include <stdbool.h>
#include <stdint.h>

#define MOMENT_HELP                                                                                                    \
    "TIME counts from the JVM's start (90s, 1h30m) or back from the end (-30s), or is `end`, or an ISO 8601 time\n"    \
    "(2027-01-02T12:00:00Z; local time when it has no zone).\n"

enum moment_base { MOMENT_BEFORE_END, MOMENT_AFTER_START, MOMENT_SINCE_EPOCH };

/* All zeros is the end. */
struct moment {
    enum moment_base base;
    uint64_t offset_us;
};

bool moment_parse(const char *text, struct moment *moment);

struct command;

/* The moment that an option names; the end when text is NULL. Ends the process after wrong usage. */
struct moment moment_from_option(const struct command *command, const char *text);

#endif
