#include "collector/heap/graph_roots.h"

#include "collector/heap/bulk.h"

#include <stdlib.h>
#include <string.h>

static void note_thread_local(struct object_graph *graph, struct id_map *fields, uint32_t object, uint32_t name)
{
    if (object && name != NO_NAME && graph_type(graph, object)->role == ROLE_THREAD_LOCAL &&
        !id_map_put(fields, object, name))
        graph->lacks_memory = true;
}

static void note_statics(struct object_graph *graph, struct id_map *fields, uint32_t mirror)
{
    const struct object_type *type = graph_type(graph, mirror);
    for (uint32_t i = type->plain_count; i < type->field_count; i++)
        note_thread_local(graph, fields, graph->words[graph->start_of[mirror] + i],
                          graph->field_names[type->first_field + i]);
}

static void hoist_values(struct object_graph *graph, const struct id_map *fields, uint32_t map)
{
    const uint32_t table =
        graph_follow(graph, map, graph_find_name(graph, "java.lang.ThreadLocal$ThreadLocalMap.table"));
    const uint32_t referent = graph_find_name(graph, "java.lang.ref.Reference.referent");
    const uint32_t value = graph_find_name(graph, "java.lang.ThreadLocal$ThreadLocalMap$Entry.value");
    const struct references entries = graph_references(graph, table);
    for (uint32_t i = 0; i < entries.count; i++) {
        const uint32_t field = id_map_get(fields, graph_follow(graph, entries.targets[i], referent));
        const struct object_type *type = graph_type(graph, entries.targets[i]);
        for (uint32_t slot = 0; field && slot < type->field_count; slot++) {
            if (graph->field_names[type->first_field + slot] != value)
                continue;
            uint32_t *word = &graph->words[graph->start_of[entries.targets[i]] + slot];
            const uint32_t name = graph_add_name(graph, "thread-local%s", strchrnul(graph_name(graph, field), ' '));
            graph_add_root(graph, (struct graph_root){*word, name, .kind = OOMEN__ROOT_KIND__ROOT_THREAD_LOCAL});
            *word = 0;
        }
    }
}

static void hold_queued_referent(struct object_graph *graph, struct id_map *twins, uint32_t finalizer)
{
    if (!graph_follow(graph, finalizer, graph_find_name(graph, "java.lang.ref.Reference.next")))
        return;
    uint32_t twin = id_map_get(twins, graph->type_of[finalizer]);
    if (!twin) {
        struct object_type type = *graph_type(graph, finalizer);
        type.role = ROLE_PLAIN;
        type.plain_count = type.field_count;
        if (BULK_APPEND(graph->types, graph->type_count, type) &&
            id_map_put(twins, graph->type_of[finalizer], graph->type_count - 1))
            twin = graph->type_count - 1;
    }
    graph->lacks_memory |= !twin;
    graph->type_of[finalizer] = twin ? twin : graph->type_of[finalizer];
}

static int round_of(const struct graph_root *root)
{
    switch (root->kind) {
    case OOMEN__ROOT_KIND__ROOT_STATIC:
    case OOMEN__ROOT_KIND__ROOT_THREAD:
    case OOMEN__ROOT_KIND__ROOT_THREAD_LOCAL:
        return 0;
    case OOMEN__ROOT_KIND__ROOT_JNI:
        return 1;
    case OOMEN__ROOT_KIND__ROOT_LOCAL:
        return 2;
    case OOMEN__ROOT_KIND__ROOT_CLASS:
        return 3;
    default:
        return 4;
    }
}

/* A frame that holds a collection often holds one of its links or its array too, and those must come later. */
static int in_order_of_search(const void *left, const void *right, void *context)
{
    const struct graph_root *const pair[] = {left, right};
    uint64_t keys[2];
    for (size_t i = 0; i < 2; i++) {
        const struct object_type *type = graph_type(context, pair[i]->object);
        const bool is_late = pair[i]->kind == OOMEN__ROOT_KIND__ROOT_LOCAL
                                 ? type->is_part || type_is_array(type)
                                 : pair[i]->kind != OOMEN__ROOT_KIND__ROOT_STATIC;
        keys[i] = (uint64_t)(2 * round_of(pair[i]) + is_late) << 32U | pair[i]->age;
    }
    if (keys[0] != keys[1])
        return keys[0] < keys[1] ? -1 : 1;
    return (pair[0]->name > pair[1]->name) - (pair[0]->name < pair[1]->name);
}

/* An object is often in several frames, and the oldest stands for them all. */
static void drop_repeated_locals(struct object_graph *graph)
{
    uint64_t *is_local = bits_new(graph->count);
    uint32_t kept = 0;
    for (uint32_t i = 0; is_local && i < graph->root_count; i++) {
        const struct graph_root root = graph->roots[i];
        if (root.kind != OOMEN__ROOT_KIND__ROOT_LOCAL || !bits_has(is_local, root.object))
            graph->roots[kept++] = root;
        if (root.kind == OOMEN__ROOT_KIND__ROOT_LOCAL)
            bits_set(is_local, root.object);
    }
    graph->root_count = is_local ? kept : graph->root_count;
    bulk_free(is_local);
}

void graph_roots_settle(struct object_graph *graph)
{
    struct id_map fields = {0};
    struct id_map twins = {0};
    for (uint32_t object = 1; object < graph->count; object++) {
        if (graph_type(graph, object)->role == ROLE_MIRROR)
            note_statics(graph, &fields, object);
        else if (graph_type(graph, object)->role == ROLE_FINAL)
            hold_queued_referent(graph, &twins, object);
    }
    const uint32_t root_count = graph->root_count;
    for (uint32_t i = 0; i < root_count; i++)
        if (graph->roots[i].kind == OOMEN__ROOT_KIND__ROOT_STATIC)
            note_thread_local(graph, &fields, graph->roots[i].object, graph->roots[i].name);
    const uint32_t maps[] = {graph_find_name(graph, "java.lang.Thread.threadLocals"),
                             graph_find_name(graph, "java.lang.Thread.inheritableThreadLocals")};
    for (uint32_t i = 0; i < root_count; i++)
        for (size_t map = 0; map < 2 && graph->roots[i].kind == OOMEN__ROOT_KIND__ROOT_THREAD; map++)
            hoist_values(graph, &fields, graph_follow(graph, graph->roots[i].object, maps[map]));
    id_map_clear(&fields);
    id_map_clear(&twins);
    if (graph->root_count > 0)
        qsort_r(graph->roots, graph->root_count, sizeof *graph->roots, in_order_of_search, graph);
    drop_repeated_locals(graph);
}

void graph_roots_adopt_orphans(struct object_graph *graph, const char *name)
{
    uint64_t *is_held = bits_new(graph->count);
    graph->lacks_memory |= !is_held;
    if (!is_held)
        return;
    for (uint32_t i = 0; i < graph->root_count; i++)
        bits_set(is_held, graph->roots[i].object);
    for (uint32_t object = 1; object < graph->count; object++) {
        const struct references references = graph_references(graph, object);
        const uint32_t count = references.count + (graph_type(graph, object)->role >= ROLE_SOFT);
        for (uint32_t i = 0; i < count; i++)
            bits_set(is_held, references.targets[i]);
    }
    const uint32_t root_name = graph_add_name(graph, "%s", name);
    for (uint32_t object = 1; object < graph->count; object++)
        if (!bits_has(is_held, object) && graph->type_of[object] != 0)
            graph_add_root(graph, (struct graph_root){object, root_name, .kind = ROOT_OF_ORPHAN});
    bulk_free(is_held);
}

bool graph_roots_end_round(const struct object_graph *graph, uint32_t index)
{
    const struct graph_root *root = &graph->roots[index];
    return index + 1 == graph->root_count || root->kind == OOMEN__ROOT_KIND__ROOT_LOCAL ||
           round_of(root) != round_of(root + 1);
}
