/* The little of an application's data that `--values` shows: what an object is called, and a sample of a map's keys. */
#ifndef OOMEN_COLLECTOR_HEAP_VALUES_H
#define OOMEN_COLLECTOR_HEAP_VALUES_H

#include "collector/heap/analysis.h"

enum { VALUES_KEYS_SAMPLED = 256 };

struct value_request {
    uint32_t object;                       /* to be named; may be 0 */
    uint32_t entries[VALUES_KEYS_SAMPLED]; /* whose keys are wanted */
    uint64_t entries_seen;
    json_t *into; /* gets "name", "name_from", "keys" and "key_prefixes" */
};

/* Keeps an even sample of the entries that it is given. */
void values_note_entry(struct value_request *request, uint32_t entry);

/* Reads the source once for all of them. False when out of memory. */
bool values_add(const struct analysis *analysis, const struct value_request *requests, size_t count);

#endif
