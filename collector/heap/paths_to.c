#include "collector/heap/paths_to.h"

#include "collector/heap/bulk.h"
#include "collector/heap/retained_tree.h"
#include "collector/json.h"

#include <stdlib.h>

enum { PATHS_LISTED = 1000 };

struct route {
    uint32_t node, field; /* the path to the reference, and the reference itself */
    uint32_t objects;
};

struct survey {
    const struct analysis *analysis;
    uint64_t *is_class; /* bits, by name */
    uint64_t *is_below; /* bits, by object: it is of the class, or retained by one that is */
    uint32_t *node_of;
    struct retained_tree tree;
    struct id_map routes_by_key;
    struct route *routes;
    uint32_t route_count;
    uint64_t *arrivals; /* a route, then an object */
    size_t arrival_count;
    uint64_t objects, bytes;
};

static bool is_target(const struct survey *survey, uint32_t object)
{
    return object && bits_has(survey->is_class, graph_type(survey->analysis->graph, object)->name);
}

static bool arrive(struct survey *survey, uint32_t node, uint32_t field, uint32_t target)
{
    node = node && survey->tree.nodes[node].field == field ? survey->tree.nodes[node].parent : node;
    const uint64_t key = (uint64_t)node << 32U | field;
    if (!id_map_get(&survey->routes_by_key, key) &&
        !(BULK_APPEND(survey->routes, survey->route_count, (struct route){node, field}) &&
          id_map_put(&survey->routes_by_key, key, survey->route_count)))
        return false;
    return BULK_APPEND(survey->arrivals, survey->arrival_count,
                       (id_map_get(&survey->routes_by_key, key) - 1ULL) << 32U | target);
}

static bool follow(struct survey *survey, uint32_t holder)
{
    const struct analysis *analysis = survey->analysis;
    const struct object_graph *graph = analysis->graph;
    const struct object_type *type = graph_type(graph, holder);
    if (is_target(survey, holder) || bits_has(survey->is_below, analysis->dominators.of[holder]))
        bits_set(survey->is_below, holder);
    survey->objects += is_target(survey, holder);
    survey->bytes += is_target(survey, holder) ? graph_bytes(graph, holder) : 0;
    const struct references references = graph_references(graph, holder);
    for (uint32_t i = 0; i < references.count; i++) {
        const uint32_t target = references.targets[i];
        if (!is_target(survey, target) ||
            (bits_has(survey->is_below, holder) && first_paths_holder(&analysis->paths, target) != holder))
            continue;
        const uint32_t field = type_is_inside(type) ? first_paths_field(&analysis->paths, holder)
                                                    : graph->field_names[type->first_field + i];
        if (!arrive(survey, survey->node_of[holder], field, target))
            return false;
    }
    return true;
}

static int ascending(const void *left, const void *right)
{
    return (*(const uint64_t *)left > *(const uint64_t *)right) - (*(const uint64_t *)left < *(const uint64_t *)right);
}

static int most_objects_first(const void *left, const void *right)
{
    const struct route *a = left;
    const struct route *b = right;
    return a->objects != b->objects ? a->objects > b->objects ? -1 : 1 : (a->node > b->node) - (a->node < b->node);
}

static json_t *route_value(const struct survey *survey, const struct route *route)
{
    const struct object_graph *graph = survey->analysis->graph;
    json_t *steps = json_pack("[o]", json_name(graph_name(graph, route->field)));
    for (uint32_t node = route->node; node; node = survey->tree.nodes[node].parent)
        json_array_insert_new(steps, 0, json_name(graph_name(graph, survey->tree.nodes[node].field)));
    return json_pack("{so so}", "path", steps, "objects", json_count(route->objects));
}

static json_t *describe(struct survey *survey, const char *class_name)
{
    json_t *paths = json_array();
    if (survey->route_count > 0) {
        qsort(survey->arrivals, survey->arrival_count, sizeof *survey->arrivals, ascending);
        for (size_t i = 0; i < survey->arrival_count; i++)
            survey->routes[survey->arrivals[i] >> 32U].objects +=
                i == 0 || survey->arrivals[i] != survey->arrivals[i - 1];
        qsort(survey->routes, survey->route_count, sizeof *survey->routes, most_objects_first);
    }
    for (uint32_t i = 0; i < survey->route_count && i < PATHS_LISTED; i++)
        json_array_append_new(paths, route_value(survey, &survey->routes[i]));
    return json_pack("{so so so so so}", "class", json_name(class_name), "objects", json_count(survey->objects),
                     "bytes", json_count(survey->bytes), "path_count", json_count(survey->route_count), "paths", paths);
}

json_t *paths_to_value(const struct analysis *analysis, const char *class_name)
{
    const struct object_graph *graph = analysis->graph;
    struct survey survey = {analysis, analysis_match_names(analysis, class_name, NAME_OF_CLASS), bits_new(graph->count),
                            BULK_NEW(uint32_t, graph->count)};
    /* With each object below its holder, and not its dominator, the tree is that of the first paths. */
    for (uint32_t object = 1; survey.node_of && object < graph->count; object++)
        survey.node_of[object] = first_paths_holder(&analysis->paths, object);
    bool has_memory = survey.is_class && survey.is_below && survey.node_of &&
                      retained_tree_grow(graph, &analysis->paths, survey.node_of, &survey.tree);
    for (uint32_t i = 0; has_memory && i < graph->root_count; i++)
        has_memory = !is_target(&survey, graph->roots[i].object) ||
                     arrive(&survey, 0, graph->roots[i].name, graph->roots[i].object);
    for (uint32_t i = 0; has_memory && i < analysis->paths.count; i++)
        has_memory = follow(&survey, analysis->paths.order[i]);
    json_t *value = has_memory ? describe(&survey, class_name) : NULL;
    void *const arrays[] = {survey.is_class, survey.is_below, survey.node_of, survey.routes, survey.arrivals};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        bulk_free(arrays[i]);
    retained_tree_free(&survey.tree);
    id_map_clear(&survey.routes_by_key);
    return value;
}
