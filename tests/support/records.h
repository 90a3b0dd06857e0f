/* The raw records of a trace, as `oomen export --format jsonl` shows them, for tests of what the agent observed. */
#ifndef OOMEN_TESTS_SUPPORT_RECORDS_H
#define OOMEN_TESTS_SUPPORT_RECORDS_H

#include "tests/support/jvm.h"

/* The bodies of the records of one type, such as "walk", in order. */
json_t *records_of(const char *trace, const char *type);

/* Fails if there is none. */
json_t *record_last(const char *trace, const char *type);

/* The value as compact JSON, for messages and for searching. */
const char *json_shown(const json_t *value);

/* The first element of an array whose JSON has the text; NULL if there is none. */
json_t *json_find(const json_t *array, const char *text);

/* The number after "key=" in a program's output. Fails if there is none. */
double printed_number(const struct process *process, const char *key);

#define ASSERT_NEAR(actual, expected, margin)                                                                          \
    ck_assert_msg((actual) >= (expected) - (margin) && (actual) <= (expected) + (margin),                              \
                  "%s is %.0f, not %.0f within %.0f", #actual, (double)(actual), (double)(expected), (double)(margin))

#define MB (1024.0 * 1024.0)

#endif
