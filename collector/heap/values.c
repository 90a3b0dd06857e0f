#include "collector/heap/values.h"

#include "collector/heap/bulk.h"
#include "collector/json.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum {
    TEXTS_EACH = 1 + VALUES_KEYS_SAMPLED, /* the name comes first */
    HOLDERS_SEARCHED = 6,
    KEYS_SHOWN = 10,
    PREFIXES_SHOWN = 5,
    LEAST_PREFIX_SHARE = 20, /* one key in this many */
    SHORTEST_BARE_PREFIX = 3,
};

void values_note_entry(struct value_request *request, uint32_t entry)
{
    const uint64_t seen = request->entries_seen++;
    const uint64_t place = seen < VALUES_KEYS_SAMPLED ? seen : XXH3_64bits(&seen, sizeof seen) % (seen + 1);
    if (place < VALUES_KEYS_SAMPLED)
        request->entries[place] = entry;
}

/* An object with a text, and the field that has it. */
struct naming {
    uint32_t object, field;
};

static struct naming follow_simple_name(const struct object_graph *graph, uint32_t object, const char *simple_name)
{
    const struct object_type *type = graph_type(graph, object);
    for (uint32_t i = 0; i < type->plain_count; i++) {
        const uint32_t field = graph->field_names[type->first_field + i];
        const uint32_t target = graph->words[graph->start_of[object] + i];
        const char *dot = strrchr(graph_name(graph, field), '.');
        if (target && dot && strcmp(dot + 1, simple_name) == 0)
            return (struct naming){target, field};
    }
    return (struct naming){0};
}

static bool has_text(const struct object_graph *graph, uint32_t object)
{
    static const char *const CLASSES[] = {"java.lang.String", "java.lang.Long", "java.lang.Integer"};
    for (size_t i = 0; i < sizeof CLASSES / sizeof *CLASSES; i++)
        if (strcmp(graph_name(graph, graph_type(graph, object)->name), CLASSES[i]) == 0)
            return true;
    return false;
}

static struct naming own_name(const struct object_graph *graph, uint32_t object)
{
    static const char *const FIELDS[] = {"name",        "id",          "key",      "topic",    "path",
                                         "contextPath", "displayName", "poolName", "clientId", "url"};
    for (size_t i = 0; i < sizeof FIELDS / sizeof *FIELDS; i++) {
        const struct naming found = follow_simple_name(graph, object, FIELDS[i]);
        if (has_text(graph, found.object))
            return found;
    }
    return (struct naming){0};
}

static bool refers_to(const struct object_graph *graph, uint32_t object, uint32_t target)
{
    const struct references references = graph_references(graph, object);
    for (uint32_t i = 0; !type_is_array(graph_type(graph, object)) && i < references.count; i++)
        if (references.targets[i] == target)
            return true;
    return false;
}

/* Its own name; else that of something that it refers to and that refers back, as a part does to its whole; else the
 * nearest on its path, which may be the key that it is stored under. */
static struct naming find_name(const struct analysis *analysis, uint32_t object)
{
    const struct object_graph *graph = analysis->graph;
    struct naming found = own_name(graph, object);
    const struct references neighbours = graph_references(graph, object);
    for (uint32_t i = 0; !found.object && i < neighbours.count; i++)
        if (neighbours.targets[i] && refers_to(graph, neighbours.targets[i], object))
            found = own_name(graph, neighbours.targets[i]);
    for (int steps = 0; !found.object && object && steps < HOLDERS_SEARCHED; steps++) {
        const uint32_t below = object;
        object = first_paths_holder(&analysis->paths, object);
        /* An entry that only leads to the next one has another's key. */
        if (!graph_type(graph, object)->is_part || !graph_type(graph, below)->is_part)
            found = own_name(graph, object);
    }
    return found;
}

/* Up to the last punctuation before any digit, or all the letters before the first digit. */
static size_t prefix_length(const char *key)
{
    const size_t digitless = strcspn(key, "0123456789");
    size_t length = digitless;
    while (length > 0 && !strchr("-_.:/|# ", key[length - 1]))
        length--;
    return length == 0 && key[digitless] && digitless >= SHORTEST_BARE_PREFIX ? digitless : length;
}

static json_t *prefixes_value(const struct name *keys, size_t count)
{
    size_t counts[VALUES_KEYS_SAMPLED] = {0}; /* at the first key of each prefix */
    for (size_t i = 0; i < count; i++) {
        const size_t length = prefix_length(keys[i].text);
        size_t first = 0;
        while (prefix_length(keys[first].text) != length || strncmp(keys[first].text, keys[i].text, length) != 0)
            first++;
        counts[first] += length > 0;
    }
    json_t *prefixes = json_array();
    for (int shown = 0; shown < PREFIXES_SHOWN; shown++) {
        size_t best = 0;
        for (size_t i = 0; i < count; i++)
            best = counts[i] > counts[best] ? i : best;
        if (counts[best] < 2 || counts[best] * LEAST_PREFIX_SHARE < count)
            break;
        struct name prefix;
        name_add_raw(name_clear(&prefix), (struct raw_text){keys[best].text, prefix_length(keys[best].text)});
        json_array_append_new(prefixes, json_pack("{so sf}", "prefix", json_name(prefix.text), "share",
                                                  (double)counts[best] / (double)count));
        counts[best] = 0;
    }
    return prefixes;
}

static void add_keys(json_t *into, struct name *keys)
{
    size_t count = 0;
    json_t *shown = json_array();
    for (size_t i = 0; i < VALUES_KEYS_SAMPLED; i++) {
        if (keys[i].length > 0 && count < KEYS_SHOWN)
            json_array_append_new(shown, json_name(keys[i].text));
        if (keys[i].length > 0)
            keys[count++] = keys[i];
    }
    json_object_set_new(into, "keys", shown);
    json_object_set_new(into, "key_prefixes", prefixes_value(keys, count));
}

bool values_add(const struct analysis *analysis, const struct value_request *requests, size_t count)
{
    const struct object_graph *graph = analysis->graph;
    uint32_t *objects = BULK_NEW(uint32_t, count * TEXTS_EACH);
    struct name *texts = objects ? BULK_NEW(struct name, count * TEXTS_EACH) : NULL;
    for (size_t i = 0; texts && i < count; i++) {
        const struct naming naming = find_name(analysis, requests[i].object);
        objects[i * TEXTS_EACH] = naming.object;
        json_object_set_new(requests[i].into, "name_from",
                            json_name(naming.object ? graph_name(graph, naming.field) : NULL));
        for (size_t entry = 0; entry < VALUES_KEYS_SAMPLED; entry++) {
            const uint32_t key = follow_simple_name(graph, requests[i].entries[entry], "key").object;
            objects[i * TEXTS_EACH + 1 + entry] = has_text(graph, key) ? key : own_name(graph, key).object;
        }
    }
    const bool is_read =
        texts && analysis->read_texts(analysis->text_source, graph, objects, count * TEXTS_EACH, texts);
    for (size_t i = 0; is_read && i < count; i++) {
        json_object_set_new(requests[i].into, "name",
                            json_name(objects[i * TEXTS_EACH] ? texts[i * TEXTS_EACH].text : NULL));
        add_keys(requests[i].into, &texts[i * TEXTS_EACH + 1]);
    }
    bulk_free(objects);
    bulk_free(texts);
    return is_read;
}
