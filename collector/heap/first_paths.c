#include "collector/heap/first_paths.h"

#include "collector/heap/bulk.h"
#include "collector/heap/graph_roots.h"

#include <string.h>

enum { LOOK_AHEAD = 16 };

enum part { PART_NONE, PART_ENTRY, PART_TABLE, PART_OTHER };

static enum part part_of(const struct object_graph *graph, const struct object_type *type)
{
    static const char *const NO_ENTRIES[] = {"EntrySet", "Iterator",       "Spliterator",    "TreeBin",
                                             "Index",    "ForwardingNode", "ReservationNode"};
    const char *name = graph_name(graph, type->name);
    if (!type->is_part)
        return PART_NONE;
    if (strstr(name, "Segment") || strstr(name, "AtomicReferenceArray"))
        return PART_TABLE;
    for (size_t i = 0; i < sizeof NO_ENTRIES / sizeof *NO_ENTRIES; i++)
        if (strstr(name, NO_ENTRIES[i]))
            return PART_OTHER;
    return PART_ENTRY;
}

/* Within a collection, a part is always more of it. Another collection is so only if it is wrapped, as a HashSet's map
 * is, and not if an array or an entry holds it. */
static bool goes_on_structure(const struct first_paths *paths, const struct object_graph *graph, uint32_t holder,
                              uint32_t object)
{
    const struct object_type *outer = graph_type(graph, holder);
    const bool holds_entries =
        type_is_array(outer) || (outer->is_part && paths->part_of_type[graph->type_of[holder]] != PART_TABLE);
    return graph_type(graph, object)->is_part || (!holds_entries && type_is_inside(graph_type(graph, object)));
}

static uint32_t *holder_of_shared(const struct first_paths *paths, uint32_t object)
{
    const uint64_t earlier = paths->dominators->is_shared[object / 64] & ((1ULL << object % 64) - 1);
    return &paths->holders_of_shared[paths->shared_before[object / 64] + (uint32_t)__builtin_popcountll(earlier)];
}

uint32_t first_paths_holder(const struct first_paths *paths, uint32_t object)
{
    return bits_has(paths->dominators->is_shared, object) ? *holder_of_shared(paths, object)
                                                          : paths->dominators->of[object];
}

static bool make_room_for_shared(struct first_paths *paths, uint32_t object_count)
{
    const uint32_t word_count = object_count / 64 + 1;
    uint32_t shared_count = 0;
    paths->shared_before = BULK_NEW(uint32_t, word_count);
    for (uint32_t word = 0; paths->shared_before && word < word_count; word++) {
        paths->shared_before[word] = shared_count;
        shared_count += (uint32_t)__builtin_popcountll(paths->dominators->is_shared[word]);
    }
    return paths->shared_before && (paths->holders_of_shared = BULK_NEW(uint32_t, shared_count));
}

static void reach(struct first_paths *paths, uint32_t object, uint32_t holder, uint32_t field, unsigned place)
{
    paths->order[paths->count++] = object;
    if (bits_has(paths->dominators->is_shared, object))
        *holder_of_shared(paths, object) = holder;
    paths->field_lows[object] = (uint16_t)field;
    if (paths->field_highs)
        paths->field_highs[object] = (uint16_t)(field >> 16U);
    paths->place_of[object] = (uint8_t)(PLACE_REACHED | place);
}

static unsigned place_in_field(const struct object_graph *graph, uint32_t object)
{
    return PLACE_IN_FIELD | (type_is_inside(graph_type(graph, object)) ? PLACE_STRUCTURE : 0);
}

static void follow(struct first_paths *paths, const struct object_graph *graph, uint32_t holder)
{
    const struct object_type *type = graph_type(graph, holder);
    const struct references references = graph_references(graph, holder);
    for (uint32_t i = 0; i < references.count; i++) {
        const uint32_t target = references.targets[i];
        if (paths->place_of[target])
            continue;
        if (!type_is_inside(type))
            reach(paths, target, holder, graph->field_names[type->first_field + i], place_in_field(graph, target));
        else
            reach(paths, target, holder, first_paths_field(paths, holder),
                  paths->place_of[holder] & PLACE_STRUCTURE && goes_on_structure(paths, graph, holder, target)
                      ? PLACE_STRUCTURE
                      : 0);
    }
}

bool first_paths_find(const struct object_graph *graph, const struct dominators *dominators, struct first_paths *paths)
{
    const uint32_t count = graph->count;
    *paths = (struct first_paths){BULK_NEW(uint32_t, count), .dominators = dominators,
                                  .field_lows = BULK_NEW(uint16_t, count), .place_of = BULK_NEW(uint8_t, count),
                                  .part_of_type = BULK_NEW(uint8_t, graph->type_count)};
    if (!paths->order || !paths->field_lows || !paths->place_of || !paths->part_of_type ||
        !make_room_for_shared(paths, count))
        return false;
    if (graph->name_count > UINT16_MAX && !(paths->field_highs = BULK_NEW(uint16_t, count)))
        return false;
    for (uint32_t type = 0; type < graph->type_count; type++)
        paths->part_of_type[type] = (uint8_t)part_of(graph, &graph->types[type]);
    paths->place_of[0] = PLACE_REACHED;
    uint32_t done = 0;
    for (uint32_t i = 0; i < graph->root_count; i++) {
        const struct graph_root *root = &graph->roots[i];
        if (!paths->place_of[root->object])
            reach(paths, root->object, 0, root->name, place_in_field(graph, root->object));
        for (const bool ends_round = graph_roots_end_round(graph, i); ends_round && done < paths->count; done++) {
            if (paths->count - done > LOOK_AHEAD) {
                __builtin_prefetch(&graph->start_of[paths->order[done + LOOK_AHEAD]]);
                __builtin_prefetch(&graph->words[graph->start_of[paths->order[done + LOOK_AHEAD / 2]]]);
            }
            follow(paths, graph, paths->order[done]);
        }
    }
    return true;
}

void first_paths_free(struct first_paths *paths)
{
    void *const arrays[] = {paths->order,       paths->shared_before, paths->holders_of_shared, paths->field_lows,
                            paths->field_highs, paths->place_of,      paths->part_of_type};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        bulk_free(arrays[i]);
    *paths = (struct first_paths){0};
}

bool first_paths_is_entry(const struct first_paths *paths, const struct object_graph *graph, uint32_t object)
{
    return paths->place_of[object] & PLACE_STRUCTURE && paths->part_of_type[graph->type_of[object]] == PART_ENTRY;
}

uint32_t first_paths_entries(const struct first_paths *paths, const struct object_graph *graph, uint32_t object)
{
    if (!(paths->place_of[object] & PLACE_STRUCTURE) || graph_type(graph, object)->role != ROLE_REFERENCE_ARRAY)
        return first_paths_is_entry(paths, graph, object);
    const struct references elements = graph_references(graph, object);
    uint32_t count = 0;
    for (uint32_t i = 0; i < elements.count; i++)
        count += elements.targets[i] && !graph_type(graph, elements.targets[i])->is_part;
    return count;
}
