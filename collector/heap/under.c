#include "collector/heap/under.h"

#include "collector/heap/bulk.h"
#include "collector/heap/values.h"
#include "collector/json.h"

#include <stdlib.h>

enum { INSTANCES_LISTED = 20, CLASSES_LISTED = 12 };

struct instance {
    uint32_t value; /* what its field holds */
    uint32_t entries;
    uint64_t bytes;
};

struct class_tally {
    uint32_t name;
    uint64_t objects, bytes;
};

struct survey {
    const struct analysis *analysis;
    uint64_t *is_field;    /* bits, by name */
    uint32_t *instance_of; /* by object: one more than its place */
    struct instance *instances;
    uint32_t count;
    struct class_tally *classes; /* by name */
};

/* An object is an instance's if that retains it, or if it is in its collection though another path holds it too. A
 * field that recurs, as a link's does, stays with the outermost. */
static bool assign(struct survey *survey, uint32_t object)
{
    const struct first_paths *paths = &survey->analysis->paths;
    const struct object_graph *graph = survey->analysis->graph;
    const bool is_in_field = bits_has(survey->is_field, first_paths_field(paths, object));
    uint32_t place = survey->instance_of[survey->analysis->dominators.of[object]];
    if (!place && is_in_field && !(paths->place_of[object] & PLACE_IN_FIELD))
        place = survey->instance_of[first_paths_holder(paths, object)];
    if (!place && is_in_field) {
        if (!BULK_APPEND(survey->instances, survey->count, (struct instance){object}))
            return false;
        place = survey->count;
    }
    if (!place)
        return true;
    survey->instance_of[object] = place;
    survey->instances[place - 1].bytes += graph_bytes(graph, object);
    survey->instances[place - 1].entries += is_in_field ? first_paths_entries(paths, graph, object) : 0;
    struct class_tally *tally = &survey->classes[graph_type(graph, object)->name];
    *tally = (struct class_tally){graph_type(graph, object)->name, tally->objects + 1,
                                  tally->bytes + graph_bytes(graph, object)};
    return true;
}

static int largest_class_first(const void *left, const void *right)
{
    const uint64_t a = ((const struct class_tally *)left)->bytes;
    const uint64_t b = ((const struct class_tally *)right)->bytes;
    return (a < b) - (a > b);
}

static json_t *classes_value(const struct survey *survey)
{
    const struct object_graph *graph = survey->analysis->graph;
    json_t *classes = json_array();
    qsort(survey->classes, graph->name_count, sizeof *survey->classes, largest_class_first);
    for (const struct class_tally *it = survey->classes;
         it < survey->classes + graph_min(graph->name_count, CLASSES_LISTED) && it->bytes > 0; it++)
        json_array_append_new(classes, json_pack("{so so so}", "class", json_name(graph_name(graph, it->name)),
                                                 "objects", json_count(it->objects), "bytes", json_count(it->bytes)));
    return classes;
}

/* Fills in one more than the places of the largest instances, and returns their number. */
static size_t choose_largest(const struct survey *survey, uint32_t chosen[INSTANCES_LISTED + 1])
{
    size_t count = 0;
    for (uint32_t place = 1; place <= survey->count; place++) {
        size_t at = count;
        for (; at > 0 && survey->instances[chosen[at - 1] - 1].bytes < survey->instances[place - 1].bytes; at--)
            chosen[at] = chosen[at - 1];
        chosen[at] = place;
        count += count < INSTANCES_LISTED;
    }
    return count;
}

static json_t *instance_value(const struct analysis *analysis, const struct instance *instance)
{
    const struct object_graph *graph = analysis->graph;
    const uint32_t holder = first_paths_holder(&analysis->paths, instance->value);
    return json_pack("{so so so so so so}", "field",
                     json_name(graph_name(graph, first_paths_field(&analysis->paths, instance->value))), "holder_class",
                     json_name(holder ? graph_name(graph, graph_type(graph, holder)->name) : NULL), "class",
                     json_name(graph_name(graph, graph_type(graph, instance->value)->name)), "entries",
                     json_count(instance->entries), "retained_bytes", json_count(instance->bytes), "path",
                     analysis_path_value(analysis, instance->value));
}

static bool add_values(const struct survey *survey, const uint32_t *chosen, size_t count, json_t *listed)
{
    const struct analysis *analysis = survey->analysis;
    struct value_request *requests = BULK_NEW(struct value_request, count);
    if (!requests)
        return false;
    for (size_t i = 0; i < count; i++) {
        const uint32_t value = survey->instances[chosen[i] - 1].value;
        const uint32_t holder = first_paths_holder(&analysis->paths, value);
        requests[i].object = holder ? holder : value;
        requests[i].into = json_array_get(listed, i);
    }
    for (uint32_t object = 1; object < analysis->graph->count; object++) {
        if (!bits_has(survey->is_field, first_paths_field(&analysis->paths, object)) ||
            !first_paths_is_entry(&analysis->paths, analysis->graph, object))
            continue;
        for (size_t i = 0; i < count; i++)
            if (chosen[i] == survey->instance_of[object])
                values_note_entry(&requests[i], object);
    }
    const bool is_added = values_add(analysis, requests, count);
    bulk_free(requests);
    return is_added;
}

static json_t *describe(const struct survey *survey, const char *field)
{
    uint32_t chosen[INSTANCES_LISTED + 1];
    const size_t count = choose_largest(survey, chosen);
    json_t *listed = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(listed, instance_value(survey->analysis, &survey->instances[chosen[i] - 1]));
    if (survey->analysis->read_texts && !add_values(survey, chosen, count, listed)) {
        json_decref(listed);
        return NULL;
    }
    uint64_t entries = 0;
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < survey->count; i++) {
        entries += survey->instances[i].entries;
        bytes += survey->instances[i].bytes;
    }
    return json_pack("{so so so so so so}", "field", json_name(field), "instance_count", json_count(survey->count),
                     "entries", json_count(entries), "retained_bytes", json_count(bytes), "instances", listed,
                     "classes", classes_value(survey));
}

json_t *under_value(const struct analysis *analysis, const char *field)
{
    struct survey survey = {analysis, analysis_match_names(analysis, field, NAME_OF_FIELD),
                            BULK_NEW(uint32_t, analysis->graph->count),
                            .classes = BULK_NEW(struct class_tally, analysis->graph->name_count)};
    bool has_memory = bulk_reserve(&survey.instances, 1, sizeof *survey.instances) && survey.instances &&
                      survey.is_field && survey.instance_of && survey.classes;
    for (uint32_t i = 0; has_memory && i < analysis->paths.count; i++)
        has_memory = assign(&survey, analysis->paths.order[i]);
    json_t *value = has_memory ? describe(&survey, field) : NULL;
    bulk_free(survey.is_field);
    bulk_free(survey.instance_of);
    bulk_free(survey.instances);
    bulk_free(survey.classes);
    return value;
}
