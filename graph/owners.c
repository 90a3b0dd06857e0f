#include "graph/owners.h"

/* A field with less than this share of the heap, of direct memory and of the classes is not listed. */
static const double LEAST_SHARE = 0.005;

/* With fewer instances than this, and under a quarter as many as there are entries above, a field is in a few of them.
 */
enum { FEW_INSTANCES = 16, FEW_OF_ENTRIES = 4 };

/* A table may be twice as long as it need be, so one with this share of a field's slots has most of its entries. */
static const double LOPSIDED_SHARE = 0.75;

/* Smaller collections may be of one size by chance. */
enum { LEAST_INDEXED = 200 };

/* What a field's children say about it. */
struct below {
    double share_in_few;
    double share_in_one; /* in single collections, at any depth, that dwarf the others of their field */
    double largest_share;
    uint32_t largest;  /* the child with that share */
    double widest_fan; /* down the children that hold most of their parents */
};

static double fan_of(const struct field *field)
{
    return (double)field->entries / (double)field->instances;
}

static bool has_entries(const struct field *field)
{
    return field->entries >= 2 * field->instances;
}

static struct below *look_below(const struct fields_tree *fields, struct traversal *t)
{
    struct below *belows = TRAVERSAL_TAKE(t, struct below, fields->count);
    for (uint32_t index = fields->count; index-- > 1;) {
        const struct field *field = &fields->list[index];
        const struct field *parent = &fields->list[field->parent];
        struct below *below = &belows[field->parent];
        if (field->instances < FEW_INSTANCES && field->instances * FEW_OF_ENTRIES <= parent->entries)
            below->share_in_few += field->share;
        const bool is_lopsided = field->instances >= FEW_INSTANCES && field->longest > LOPSIDED_SHARE * field->slots;
        below->share_in_one += is_lopsided ? field->share : belows[index].share_in_one;
        if (field->share > below->largest_share) {
            below->largest_share = field->share;
            below->largest = index;
        }
        if (2 * field->share >= parent->share && !field->is_copy)
            below->widest_fan = fan_of(field) > belows[index].widest_fan ? fan_of(field) : belows[index].widest_fan;
    }
    return belows;
}

static bool is_about(uint64_t count, uint64_t other)
{
    return graph_surplus(count, other) + graph_surplus(other, count) <= count / 20;
}

static uint64_t indexed_count(const struct field *field)
{
    return field->entries >= FEW_INSTANCES * field->instances ? field->entries : field->inner_entries;
}

/* An object whose large fields all have as many entries as one another is one collection with several indexes. */
static void join_indexes(struct fields_tree *fields, struct below *belows, struct traversal *t)
{
    double *shares_in_step = TRAVERSAL_TAKE(t, double, fields->count);
    for (uint32_t index = fields->count; index-- > 1;) {
        struct field *field = &fields->list[index];
        const struct field *largest = &fields->list[belows[index].largest];
        const uint64_t entries = indexed_count(largest);
        if (!has_entries(field) && entries >= LEAST_INDEXED * field->instances && largest->share < 0.9 * field->share &&
            shares_in_step[index] >= 0.9 * field->share) {
            field->entries = entries;
            belows[index].share_in_few = belows[index].share_in_one = belows[index].widest_fan = 0;
        }
        const struct field *sibling = &fields->list[belows[field->parent].largest];
        const uint64_t expected = indexed_count(sibling);
        if (is_about(expected, field->entries) || is_about(expected, field->inner_entries))
            shares_in_step[field->parent] += field->share;
    }
}

/* A field that only passes everything on to one child is no more than a step of that child's path. What lies in the
 * copies of a class is listed as part of what pins them. */
static bool is_listed(const struct field *field, const struct below *below, double least_share)
{
    const bool passes_on = field->share - below->largest_share < least_share && !has_entries(field);
    return field->share >= least_share && !passes_on && !field->is_copy;
}

char *owners_name_edge(struct traversal *t, uint32_t edge)
{
    const struct node *from = &t->tree.nodes[t->tree.edges[edge].from];
    if (!from->type)
        return t->source->root_name(t, from->root);
    if (edge != tree_link_edge(from))
        return t->source->field_name(t, from->type, edge - from->first_edge);
    const bool is_unnamed = class_is_array(from->type) || from->type->role == ROLE_MIRROR;
    return (char *)(is_unnamed ? NULL : from->type->role == ROLE_STACK_CHUNK ? "<stack>" : "<class>");
}

struct description {
    struct owners *owners;
    struct traversal *t;
    uint32_t index;
    const struct below *below;
};

#define SET_UNLESS_0(message, name, value) ((message)->name = (value), (message)->has_##name = (message)->name != 0)

/* A class may have been unloaded since the walk met it. */
static void describe(void *argument)
{
    const struct description *it = argument;
    struct owners *owners = it->owners;
    const struct field *field = &owners->fields.list[it->index];
    const struct root *root = it->t->tree.nodes[field->start].root;
    Oomen__Owner *owner = &owners->messages[owners->count];
    oomen__owner__init(owner);
    owner->field = owners_name_edge(it->t, field->edge);
    /* The links that are no fields have nothing to tell the user. */
    if (!owner->field || owner->field[0] == '<')
        return;
    owner->parent = owners->owner_of_field[field->parent];
    owner->has_parent = owner->parent != NO_OWNER;
    SET_UNLESS_0(owner, root, root->kind);
    SET_UNLESS_0(owner, tenure, root->tenure);
    SET_UNLESS_0(owner, is_root, field->parent == NO_FIELD);
    SET_UNLESS_0(owner, instances, field->instances);
    SET_UNLESS_0(owner, entries, field->entries > field->instances ? field->entries : 0);
    SET_UNLESS_0(owner, bytes, field->amounts.bytes);
    SET_UNLESS_0(owner, direct_bytes, field->amounts.direct_bytes);
    SET_UNLESS_0(owner, mapped_bytes, field->amounts.mapped_bytes);
    SET_UNLESS_0(owner, classes, field->amounts.classes);
    SET_UNLESS_0(owner, loaders, field->amounts.loaders);
    SET_UNLESS_0(owner, is_spread,
                 has_entries(field) && 2 * it->below->share_in_few < field->share &&
                     2 * it->below->share_in_one < field->share);
    SET_UNLESS_0(owner, fans_out, owner->is_spread && fan_of(field) >= it->below->widest_fan);
    SET_UNLESS_0(owner, bound,
                 field->fill > 1e-9 && field->instances < FEW_INSTANCES
                     ? (uint64_t)((double)owner->entries / field->fill + 0.5)
                     : 0);
    SET_UNLESS_0(owner, lifetime_s, field->lifetime_s);
    SET_UNLESS_0(owner, array_bytes, 2 * field->array_bytes > field->amounts.bytes ? field->array_bytes : 0);
    owners->owner_of_field[it->index] = (uint8_t)owners->count;
    owners->field_indexes[owners->count] = it->index;
    owners->list[owners->count++] = owner;
}

static size_t count_listed(const struct fields_tree *fields, const struct below *belows, double least_share)
{
    size_t count = 0;
    for (uint32_t index = 1; index < fields->count; index++)
        count += is_listed(&fields->list[index], &belows[index], least_share);
    return count;
}

void owners_choose(struct owners *owners, struct traversal *t)
{
    const struct fields_tree *fields = &owners->fields;
    fields_find(&owners->fields, t, LEAST_SHARE);
    struct below *belows = look_below(fields, t);
    join_indexes(&owners->fields, belows, t);
    double least_share = LEAST_SHARE;
    while (count_listed(fields, belows, least_share) > OWNERS_MAX)
        least_share *= 1.25;
    owners->owner_of_field[NO_FIELD] = NO_OWNER;
    for (uint32_t index = 1; index < fields->count; index++) {
        owners->owner_of_field[index] = owners->owner_of_field[fields->list[index].parent];
        if (is_listed(&fields->list[index], &belows[index], least_share))
            t->source->attempt(describe, &(struct description){owners, t, index, &belows[index]});
    }
}

uint32_t owners_above(const struct owners *owners, const struct tree *tree, uint32_t node)
{
    while (node != NO_NODE && owners->fields.field_of_node[node] == NO_FIELD)
        node = tree_parent(tree, node);
    return owners->owner_of_field[owners->fields.field_of_node[node]];
}

uint32_t owners_edge_above(const struct owners *owners, const struct tree *tree, uint32_t node)
{
    uint32_t chosen = FLAT_EDGE;
    uint32_t first = FLAT_EDGE;
    for (; tree_parent(tree, node) != NO_NODE; node = tree_parent(tree, node)) {
        const uint32_t field = owners->fields.field_of_node[node];
        const uint32_t owner = owners->owner_of_field[field];
        first = tree->nodes[node].edge;
        if (owner != NO_OWNER && owners->field_indexes[owner] == field &&
            (chosen == FLAT_EDGE || owners->messages[owner].fans_out))
            chosen = tree->nodes[node].edge;
    }
    return chosen != FLAT_EDGE ? chosen : first;
}
