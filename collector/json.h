/* The conventions of oomen's JSON: what is unknown is null, and every string is valid UTF-8.
 *
 * Each function returns a new reference, or NULL when out of memory, which json_pack's "o" passes on. */
#ifndef OOMEN_COLLECTOR_JSON_H
#define OOMEN_COLLECTOR_JSON_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* null for NULL. */
json_t *json_name(const char *untrusted);
json_t *json_names(char *const *untrusted, size_t count);

/* As json_names, with one copy of each name, kept in the object `pool`. Many stacks then cost a word for each frame. */
json_t *json_pooled_names(json_t *pool, char *const *untrusted, size_t count);

json_t *json_count(uint64_t value);
json_t *json_count_if(bool is_known, uint64_t value);

/* null for NAN and the infinities. */
json_t *json_measure(double value);
json_t *json_seconds_if(bool is_known, uint64_t us);

/* For a message's optional field. The message may be NULL. */
#define JSON_KNOWN(message, field) json_count_if((message) && (message)->has_##field, (message) ? (message)->field : 0)

/* Write the value and release it; json_print adds a newline. False for NULL, and when the write fails. */
bool json_write(FILE *out, json_t *value, bool is_indented);
bool json_print(FILE *out, json_t *value, bool is_indented);

/* As json_write, between two parts of a page that put it in a script element, which it cannot then end. */
bool json_print_in_page(FILE *out, const char *before, json_t *value, const char *after);

#endif
