#include "collector/heap/waste.h"

#include "collector/heap/bulk.h"
#include "collector/json.h"

#include <string.h>

enum {
    OVERSIZED_SLOTS = 32, /* no default table is larger */
    OVERSIZED_FACTOR = 4, /* a table that has just doubled is over a quarter full */
    FIELDS_LISTED = 5,
    LOOK_AHEAD = 16,
};

enum kind { EMPTY, OVERSIZED, DUPLICATE, KINDS };

struct tally {
    uint64_t count, bytes;
};

static uint64_t *find_string_arrays(const struct object_graph *graph, const uint64_t *is_strong)
{
    const uint32_t string = graph_find_name(graph, "java.lang.String");
    const uint32_t value = graph_find_name(graph, "java.lang.String.value");
    uint64_t *is_text = bits_new(graph->count);
    for (uint32_t object = 1; is_text && object < graph->count; object++)
        if (graph_type(graph, object)->name == string && bits_has(is_strong, object))
            bits_set(is_text, graph_follow(graph, object, value));
    return is_text;
}

uint64_t *waste_find_duplicates(struct object_graph *graph, const uint64_t *is_strong)
{
    const struct array_hash *hashes = graph->hashes;
    const uint64_t slot_count = graph->hash_count * 3 / 2 + 1;
    uint64_t *is_text = find_string_arrays(graph, is_strong);
    uint32_t *slots = BULK_NEW(uint32_t, slot_count); /* one more than a place in `hashes` */
    uint64_t *is_duplicate = is_text && slots ? bits_new(graph->count) : NULL;
    for (uint32_t i = 0; is_duplicate && i < graph->hash_count; i++) {
        if (graph->hash_count - i > LOOK_AHEAD)
            __builtin_prefetch(&slots[hashes[i + LOOK_AHEAD].halves[0] * slot_count >> 32U]);
        if (!bits_has(is_text, hashes[i].object))
            continue;
        uint64_t slot = hashes[i].halves[0] * slot_count >> 32U;
        while (slots[slot] && memcmp(hashes[slots[slot] - 1].halves, hashes[i].halves, sizeof hashes->halves) != 0)
            slot = slot + 1 == slot_count ? 0 : slot + 1;
        if (slots[slot])
            bits_set(is_duplicate, hashes[i].object);
        slots[slot] = i + 1;
    }
    bulk_free(is_text);
    bulk_free(slots);
    bulk_free(graph->hashes);
    graph->hashes = NULL;
    graph->hash_count = 0;
    return is_duplicate;
}

static uint32_t used_slots(const struct object_graph *graph, uint32_t array)
{
    const struct references elements = graph_references(graph, array);
    uint32_t count = 0;
    for (uint32_t i = 0; i < elements.count; i++)
        count += elements.targets[i] != 0;
    return count;
}

/* The JDK's own collections, and not their views and parts. Their fields are known well enough to tell an empty one. */
static bool is_judged(const struct object_graph *graph, const struct object_type *type)
{
    const char *name = graph_name(graph, type->name);
    return type->is_collection && !type->is_part && type->field_count > 0 &&
           strncmp(name, "java.util.", strlen("java.util.")) == 0 && !strchr(name, '$') && !strstr(name, "Optional") &&
           !strstr(name, "Atomic");
}

/* Its bytes and its own table's, if it refers to nothing but an unused table and its own views; else 0. */
static uint64_t bytes_if_empty(const struct object_graph *graph, const struct first_paths *paths, uint32_t collection)
{
    const struct references fields = graph_references(graph, collection);
    uint64_t bytes = graph_bytes(graph, collection);
    for (uint32_t i = 0; i < fields.count; i++) {
        const uint32_t target = fields.targets[i];
        const struct object_type *type = graph_type(graph, target);
        const struct references its = graph_references(graph, target);
        const bool is_view = type->is_collection && its.count == 1 && its.targets[0] == collection;
        if (target && !is_view && (type->role != ROLE_REFERENCE_ARRAY || used_slots(graph, target) > 0))
            return 0;
        bytes += target && first_paths_holder(paths, target) == collection ? graph_bytes(graph, target) : 0;
    }
    return bytes;
}

/* Of a table that is in use, since an unused one counts with its empty collection. */
static uint64_t spare_bytes(const struct object_graph *graph, uint32_t array)
{
    const uint32_t length = graph_length(graph, array);
    const uint64_t used = length > OVERSIZED_SLOTS ? used_slots(graph, array) : 0;
    return used > 0 && used * OVERSIZED_FACTOR < length ? (length - used) * graph->reference_bytes : 0;
}

static json_t *kind_value(const struct object_graph *graph, struct tally *tallies)
{
    struct tally all = {0};
    for (uint32_t name = 0; name < graph->name_count; name++)
        all = (struct tally){all.count + tallies[name].count, all.bytes + tallies[name].bytes};
    json_t *fields = json_array();
    for (int i = 0; i < FIELDS_LISTED; i++) {
        uint32_t largest = 0;
        for (uint32_t name = 0; name < graph->name_count; name++)
            largest = tallies[name].bytes > tallies[largest].bytes ? name : largest;
        if (tallies[largest].bytes > 0)
            json_array_append_new(fields, json_pack("{so so so}", "field", json_name(graph_name(graph, largest)),
                                                    "count", json_count(tallies[largest].count), "bytes",
                                                    json_count(tallies[largest].bytes)));
        tallies[largest].bytes = 0;
    }
    return json_pack("{so so so}", "count", json_count(all.count), "bytes", json_count(all.bytes), "fields", fields);
}

json_t *waste_value(const struct object_graph *graph, const struct first_paths *paths, const uint64_t *is_duplicate)
{
    const size_t names = graph->name_count;
    struct tally *tallies = BULK_NEW(struct tally, KINDS * names);
    uint64_t *is_type_judged = tallies ? bits_new(graph->type_count) : NULL;
    for (uint32_t type = 0; is_type_judged && type < graph->type_count; type++)
        if (is_judged(graph, &graph->types[type]))
            bits_set(is_type_judged, type);
    for (uint32_t object = 1; is_type_judged && object < graph->count; object++) {
        const uint32_t holder = first_paths_holder(paths, object);
        enum kind kind = EMPTY;
        uint64_t bytes = 0;
        if (is_duplicate && bits_has(is_duplicate, object)) {
            kind = DUPLICATE;
            bytes = graph_bytes(graph, object) + graph_bytes(graph, holder);
        } else if (graph_type(graph, object)->role == ROLE_REFERENCE_ARRAY &&
                   graph_type(graph, holder)->is_collection) {
            kind = OVERSIZED;
            bytes = spare_bytes(graph, object);
        } else if (bits_has(is_type_judged, graph->type_of[object]) && paths->place_of[object]) {
            bytes = bytes_if_empty(graph, paths, object);
        }
        if (bytes > 0) {
            tallies[kind * names + first_paths_field(paths, object)].count++;
            tallies[kind * names + first_paths_field(paths, object)].bytes += bytes;
        }
    }
    json_t *value =
        is_type_judged
            ? json_pack("{so so so}", "empty_collections", kind_value(graph, tallies + EMPTY * names),
                        "oversized_collections", kind_value(graph, tallies + OVERSIZED * names), "duplicate_strings",
                        is_duplicate ? kind_value(graph, tallies + DUPLICATE * names) : json_null())
            : NULL;
    bulk_free(tallies);
    bulk_free(is_type_judged);
    return value;
}
