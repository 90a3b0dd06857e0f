/* The agent's options: key=value,... after -agentpath. */
#ifndef OOMEN_AGENT_SHARED_OPTIONS_H
#define OOMEN_AGENT_SHARED_OPTIONS_H

#include "proto/identity_limits.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { OPTION_TEXT_BYTES = 4096, OPTION_NAME_BYTES = 256 };

enum { EXPECTATIONS_MAX = 16 };

struct option_expectation {
    char field[OPTION_NAME_BYTES];
    uint64_t bytes;
};

struct option_label {
    char key[LABEL_KEY_BYTES];
    char value[LABEL_VALUE_BYTES];
};

/* An empty text, or a size of 0, was not given. */
struct options {
    char file[OPTION_TEXT_BYTES];
    char token_file[OPTION_TEXT_BYTES];
    char termination_file[OPTION_TEXT_BYTES];
    char reply[OPTION_TEXT_BYTES]; /* where `oomen attach` and `oomen inspect` await the answer */
    char collector[OPTION_NAME_BYTES];
    char service[OPTION_NAME_BYTES];
    struct option_label labels[LABELS_MAX];
    size_t label_count;
    struct option_expectation expectations[EXPECTATIONS_MAX];
    size_t expectation_count;
    uint64_t hold_ms;
    uint64_t maxsize_bytes, limit_bytes, interval_bytes;
    bool samples, holders, internals, audit, inspect, full_thread_names;
};

typedef void options_complaint(const char *line);

/* Starts from the defaults. Each wrong option gets one complaint, and leaves the others in force. text may be NULL. */
void options_parse(const char *text, struct options *options, options_complaint *complain);

#endif
