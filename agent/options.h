/* The agent's options: key=value,... after -agentpath. */
#ifndef OOMEN_AGENT_OPTIONS_H
#define OOMEN_AGENT_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

enum { OPTION_TEXT_BYTES = 4096, OPTION_NAME_BYTES = 256 };

/* An empty text, or a size of 0, was not given. */
struct options {
    char file[OPTION_TEXT_BYTES];
    char token_file[OPTION_TEXT_BYTES];
    char termination_file[OPTION_TEXT_BYTES];
    char reply[OPTION_TEXT_BYTES]; /* where `oomen attach` and `oomen inspect` await the answer */
    char collector[OPTION_NAME_BYTES];
    char service[OPTION_NAME_BYTES];
    uint64_t maxsize_bytes, limit_bytes, interval_bytes;
    bool samples, holders, internals, audit, inspect;
};

typedef void options_complaint(const char *line);

/* Starts from the defaults. Each wrong option gets one complaint, and leaves the others in force. text may be NULL. */
void options_parse(const char *text, struct options *options, options_complaint *complain);

#endif
