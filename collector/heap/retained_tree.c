#include "collector/heap/retained_tree.h"

#include "collector/heap/bulk.h"
#include "collector/json.h"
#include "model/model.h"

#include <stdlib.h>

enum {
    DEEPEST = 64,
    FREE_NODES = 1 << 18, /* past this and one for every few objects, what is left stays in the node above */
    OBJECTS_FOR_A_NODE = 32,
    LISTED_SHARE = 1000,
    SUMMED_SHARE = 100000,
    LOOK_AHEAD = 16,
};

struct growth {
    struct retained_tree *tree;
    struct id_map children; /* by parent and field: one more than the node */
    uint32_t node_limit;
    bool lacks_memory;
};

static bool is_in_path(const struct retained_tree *tree, uint32_t node, uint32_t field)
{
    while (node != 0 && tree->nodes[node].field != field)
        node = tree->nodes[node].parent;
    return node != 0;
}

static uint32_t node_under(struct growth *growth, uint32_t parent, uint32_t field)
{
    struct retained_tree *tree = growth->tree;
    if (parent != 0 && tree->nodes[parent].field == field)
        return parent;
    const uint64_t key = (uint64_t)parent << 32U | field;
    const uint32_t known = id_map_get(&growth->children, key);
    const uint32_t depth = tree->nodes[parent].depth + 1;
    if (known || depth > DEEPEST || (parent != 0 && growth->children.count >= growth->node_limit))
        return known ? known - 1 : parent;
    const uint32_t node = is_in_path(tree, parent, field) ? parent : tree->count;
    if ((node == parent ||
         BULK_APPEND(tree->nodes, tree->count, (struct retained_node){parent, field, .depth = depth})) &&
        id_map_put(&growth->children, key, node + 1))
        return node;
    growth->lacks_memory = true;
    return parent;
}

static void count_value(struct retained_node *node, uint32_t class_name)
{
    node->instances++;
    node->class_name = node->class_lead == 0 ? class_name : node->class_name;
    node->class_lead += node->class_name == class_name ? 1 : UINT32_MAX;
}

bool retained_tree_grow(const struct object_graph *graph, const struct first_paths *paths, uint32_t *node_of,
                        struct retained_tree *tree)
{
    *tree = (struct retained_tree){0};
    struct growth growth = {tree, .node_limit = FREE_NODES + graph->count / OBJECTS_FOR_A_NODE};
    growth.lacks_memory = !BULK_APPEND(tree->nodes, tree->count, (struct retained_node){0});
    for (uint32_t i = 0; i < paths->count && !growth.lacks_memory; i++) {
        if (paths->count - i > LOOK_AHEAD) {
            const uint32_t later = paths->order[i + LOOK_AHEAD];
            __builtin_prefetch(&paths->field_lows[later]);
            __builtin_prefetch(&graph->type_of[later]);
            __builtin_prefetch(&graph->start_of[later]);
            __builtin_prefetch(&node_of[later]);
        }
        const uint32_t object = paths->order[i];
        const uint32_t above = node_of[node_of[object]];
        node_of[object] = node_under(&growth, above, first_paths_field(paths, object));
        struct retained_node *node = &tree->nodes[node_of[object]];
        node->objects++;
        node->bytes += graph_bytes(graph, object);
        node->is_shared |= node_of[object] != above && bits_has(paths->dominators->is_shared, object);
        if (node->field != first_paths_field(paths, object))
            continue;
        node->entries += first_paths_entries(paths, graph, object);
        if (paths->place_of[object] & PLACE_IN_FIELD)
            count_value(node, graph_type(graph, object)->name);
        else if (node->class_name == NO_NAME)
            node->class_name = graph_type(graph, object)->name;
    }
    for (uint32_t index = tree->count; index-- > 1;) {
        tree->nodes[tree->nodes[index].parent].bytes += tree->nodes[index].bytes;
        tree->nodes[tree->nodes[index].parent].objects += tree->nodes[index].objects;
    }
    id_map_clear(&growth.children);
    return !growth.lacks_memory;
}

void retained_tree_free(struct retained_tree *tree)
{
    bulk_free(tree->nodes);
    *tree = (struct retained_tree){0};
}

/* A parent has no fewer bytes than its child, so it also comes first. */
static int largest_first(const void *left, const void *right, void *nodes)
{
    const uint32_t a = *(const uint32_t *)left;
    const uint32_t b = *(const uint32_t *)right;
    const struct retained_node *all = nodes;
    return all[a].bytes != all[b].bytes ? all[a].bytes > all[b].bytes ? -1 : 1 : a < b ? -1 : 1;
}

/* Ends in 0. */
static uint32_t *list_largest(const struct retained_tree *tree, uint64_t share)
{
    uint32_t *list = BULK_NEW(uint32_t, tree->count);
    size_t count = 0;
    for (uint32_t index = 1; list && index < tree->count; index++)
        if (tree->nodes[index].bytes > tree->nodes[0].bytes / share)
            list[count++] = index;
    if (list)
        qsort_r(list, count, sizeof *list, largest_first, tree->nodes);
    return list;
}

json_t *retained_tree_value(const struct retained_tree *tree, const struct object_graph *graph)
{
    uint32_t *list = list_largest(tree, LISTED_SHARE);
    json_t **children_of = BULK_NEW(json_t *, tree->count);
    json_t *top = list && children_of ? children_of[0] = json_array() : NULL;
    for (const uint32_t *index = list; top && *index; index++) {
        const struct retained_node *node = &tree->nodes[*index];
        json_t *value =
            json_pack("{so so so so so so sb s[]}", "field", json_name(graph_name(graph, node->field)), "class",
                      json_name(graph_name(graph, node->class_name)), "instances",
                      json_count_if(node->instances > 0, node->instances), "entries",
                      json_count_if(node->entries > 0, node->entries), "retained_bytes", json_count(node->bytes),
                      "retained_objects", json_count(node->objects), "is_shared", node->is_shared, "children");
        if (json_array_append_new(children_of[node->parent], value) == 0)
            children_of[*index] = json_object_get(value, "children");
    }
    bulk_free(children_of);
    bulk_free(list);
    return top;
}

static void add_to_member(json_t *sums, const char *key, uint64_t more)
{
    json_object_set_new(sums, key, json_count((uint64_t)json_integer_value(json_object_get(sums, key)) + more));
}

json_t *retained_tree_fields(const struct retained_tree *tree, const struct object_graph *graph)
{
    uint32_t *list = list_largest(tree, SUMMED_SHARE);
    json_t *fields = list ? json_object() : NULL;
    for (const uint32_t *index = list; fields && *index; index++) {
        const struct retained_node *node = &tree->nodes[*index];
        const struct safe_name field = text_safe(graph_name(graph, node->field));
        if (!json_object_get(fields, field.text))
            json_object_set_new(
                fields, field.text,
                json_pack("{ss}", "above", text_safe(graph_name(graph, tree->nodes[node->parent].field)).text));
        json_t *sums = json_object_get(fields, field.text);
        add_to_member(sums, "retained_bytes", node->bytes);
        add_to_member(sums, "entries", node->entries);
        add_to_member(sums, "instances", node->instances);
    }
    bulk_free(list);
    return fields;
}
