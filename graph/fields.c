#include "graph/fields.h"

/* Smaller parts of one field are not looked for, although together they might count. */
enum { PARTS_OF_A_FIELD = 8, CLASSES_COUNTED = 8 };

struct pending {
    uint32_t node;
    bool has_multiplied; /* it lies past the place where one collection became many entries */
    bool is_nested;      /* it lies in a collection that is itself an entry */
};

/* One field while its collections are gone through. */
struct survey {
    struct fields_tree *fields;
    struct traversal *t;
    struct pending *stack;
    size_t depth;
    double least_share;
    uint32_t index, first_child;
    uint64_t collections; /* more objects than this along one edge are entries */
    double capacity, used;
    struct {
        const struct heap_class *type;
        uint64_t objects;
    } parts[CLASSES_COUNTED];
};

size_t fields_reserved_bytes(uint32_t node_count)
{
    return node_count * (sizeof(struct subtree) + sizeof(struct pending) + 2 * sizeof(uint32_t)) +
           FIELDS_MAX * sizeof(struct field);
}

static bool is_inside(const struct node *node)
{
    return node->type && (node->type->is_collection || class_is_array(node->type));
}

static bool has_edge(const struct survey *survey, const struct field *field, uint32_t edge)
{
    for (uint32_t node = field->nodes; node != NO_NODE; node = survey->fields->next_node[node])
        if (survey->t->tree.nodes[node].edge == edge)
            return true;
    return false;
}

static bool is_copied(const struct node *node)
{
    return !node->type || (node->type->role == ROLE_LOADER && node->objects >= COPIES_OF_NOTE);
}

/* NULL when there is no room. */
static struct field *child_field(struct survey *survey, uint32_t edge)
{
    struct fields_tree *fields = survey->fields;
    const struct tree *tree = &survey->t->tree;
    for (uint32_t i = survey->first_child; i < fields->count; i++)
        if (tree_edges_match(tree, fields->list[i].edge, edge))
            return &fields->list[i];
    if (fields->count == FIELDS_MAX)
        return NULL;
    const struct field *parent = &fields->list[survey->index];
    const uint32_t from = tree->edges[edge].from;
    const bool is_start = survey->index == NO_FIELD;
    fields->list[fields->count] =
        (struct field){.parent = survey->index,
                       .edge = edge,
                       .start = is_start ? from : parent->start,
                       .is_copy = !is_start && (parent->is_copy || is_copied(&tree->nodes[from]))};
    return &fields->list[fields->count++];
}

static void add_to_child_field(struct survey *survey, uint32_t index)
{
    const struct tree *tree = &survey->t->tree;
    const struct subtree *subtree = &survey->fields->subtrees.of[index];
    const uint32_t edge = tree->nodes[index].edge;
    if (subtrees_share(&survey->fields->subtrees, subtree->amounts) < survey->least_share / PARTS_OF_A_FIELD)
        return;
    struct field *field = child_field(survey, edge);
    if (!field)
        return;
    if (!has_edge(survey, field, edge)) {
        const uint64_t holders = tree->nodes[tree->edges[edge].from].objects;
        field->instances += holders > 0 ? holders : 1;
        field->edge_count++;
    }
    amounts_add(&field->amounts, subtree->amounts);
    if (tree->nodes[subtree->heaviest].bytes > tree->nodes[field->heaviest].bytes)
        field->heaviest = subtree->heaviest;
    survey->fields->next_node[index] = field->nodes;
    field->nodes = index;
}

/* A static field of a class with many copies is a node of its own, between the class and the values. */
static void add_child_fields(struct survey *survey, uint32_t parent)
{
    const struct subtree *of = survey->fields->subtrees.of;
    for (uint32_t child = of[parent].first_child; child != NO_NODE; child = of[child].next_sibling) {
        if (survey->t->tree.nodes[child].type)
            add_to_child_field(survey, child);
        else
            add_child_fields(survey, child);
    }
}

static void raise_to(uint64_t *count, uint64_t least)
{
    *count = least > *count ? least : *count;
}

/* A linked map's entries are reached partly through its table and partly along its chain. */
static void count_part(struct survey *survey, const struct node *node)
{
    size_t i = 0;
    while (i + 1 < CLASSES_COUNTED && survey->parts[i].type && survey->parts[i].type != node->type)
        i++;
    survey->parts[i].objects = node->objects + (survey->parts[i].type == node->type ? survey->parts[i].objects : 0);
    survey->parts[i].type = node->type;
    raise_to(&survey->fields->list[survey->index].entries, survey->parts[i].objects);
}

static void note_limits(struct survey *survey, const struct node *node)
{
    struct field *field = &survey->fields->list[survey->index];
    if (node->type->role == ROLE_BOUNDED) {
        survey->capacity += (double)node->owned;
        survey->used += node->used;
        field->lifetime_s = node->lifetime_s > 0 ? node->lifetime_s : field->lifetime_s;
    }
    if (node->type->role == ROLE_REFERENCE_ARRAY) {
        field->slots += node->used;
        field->longest = node->longest > field->longest ? node->longest : field->longest;
    }
    if (class_is_array(node->type) && node->objects == 1 && node->bytes > field->array_bytes)
        field->array_bytes = node->bytes;
}

static uint64_t objects_along(const struct survey *survey, uint32_t parent, uint32_t edge)
{
    const struct subtree *of = survey->fields->subtrees.of;
    uint64_t objects = 0;
    for (uint32_t child = of[parent].first_child; child != NO_NODE; child = of[child].next_sibling)
        objects += survey->t->tree.nodes[child].edge == edge ? survey->t->tree.nodes[child].objects : 0;
    return objects;
}

/* A cache's segments are not its entries, so the queues in them are its own. */
static bool is_segment(const struct node *node)
{
    return node->type && node->type->is_part && node->type->role == ROLE_BOUNDED;
}

static void enter_collection(struct survey *survey, struct pending it)
{
    const struct tree *tree = &survey->t->tree;
    const struct subtree *of = survey->fields->subtrees.of;
    const struct node *node = &tree->nodes[it.node];
    const struct heap_class *above = tree->nodes[tree->edges[node->edge].from].type;
    /* An array of a part is the table of a segment, unless that part is an entry. */
    const bool is_own_table = class_is_array(node->type) && above && above->is_part && above->strong_count == 1;
    const bool is_nested = it.is_nested || (it.has_multiplied && !node->type->is_part && !is_own_table);
    if (!is_nested && node->type->is_part)
        count_part(survey, node);
    if (!is_nested)
        note_limits(survey, node);
    struct field *field = &survey->fields->list[survey->index];
    uint32_t edge = FLAT_EDGE;
    uint64_t objects = 0;
    for (uint32_t child = of[it.node].first_child; child != NO_NODE; child = of[child].next_sibling) {
        if (tree->nodes[child].edge != edge) {
            edge = tree->nodes[child].edge;
            objects = objects_along(survey, it.node, edge);
            raise_to(is_nested ? &field->inner_entries : &field->entries, objects);
        }
        const bool multiplies = objects > survey->collections && !is_segment(node) && !is_segment(&tree->nodes[child]);
        survey->stack[survey->depth++] = (struct pending){child, it.has_multiplied || multiplies, is_nested};
    }
}

/* A final field cannot be given a longer array. */
static double fixed_length(const struct survey *survey, const struct node *node)
{
    const struct node *from = &survey->t->tree.nodes[survey->t->tree.edges[node->edge].from];
    const uint32_t slot = node->edge - from->first_edge;
    if (node->type->role != ROLE_REFERENCE_ARRAY || node->is_chain)
        return 0;
    const bool is_final = from->type ? slot < from->type->strong_count && survey->t->source->is_final(from->type, slot)
                                     : from->root->is_final;
    return is_final ? node->used : 0;
}

/* Such a field has more values than instances only where the path comes round again, as from a row to its other index
 * and on to other rows. Those are entries of the field above that were first reached another way. */
static void count_entries_met_again(struct fields_tree *fields, struct field *field)
{
    struct field *parent = &fields->list[field->parent];
    if (field->parent == NO_FIELD || parent->entries < 2 * parent->instances || 2 * field->instances < parent->entries)
        return;
    raise_to(&parent->entries, field->entries);
    field->instances = field->entries;
}

static void survey_field(void *argument)
{
    struct survey *survey = argument;
    struct field *field = &survey->fields->list[survey->index];
    const struct node *nodes = survey->t->tree.nodes;
    uint64_t values = 0;
    bool holds_one_each = true;
    for (uint32_t node = field->nodes; node != NO_NODE; node = survey->fields->next_node[node]) {
        const bool is_collection = is_inside(&nodes[node]) && !nodes[node].type->is_part;
        values += nodes[node].objects;
        holds_one_each &= !is_inside(&nodes[node]) && !nodes[node].is_chain;
        survey->collections += is_collection && !nodes[node].is_chain ? nodes[node].objects : 0;
        survey->capacity += fixed_length(survey, &nodes[node]);
        survey->fields->field_of_node[node] = (uint16_t)survey->index;
        survey->stack[survey->depth++] = (struct pending){node};
    }
    /* A thread-local or a local stands for one variable in each thread. */
    if (survey->collections > field->instances)
        field->instances = survey->collections;
    survey->collections = field->instances;
    raise_to(&field->entries, values);
    if (holds_one_each)
        count_entries_met_again(survey->fields, field);
    while (survey->depth > 0) {
        const struct pending it = survey->stack[--survey->depth];
        if (is_inside(&nodes[it.node]))
            enter_collection(survey, it);
        else
            add_child_fields(survey, it.node);
    }
    if (survey->capacity > 0)
        field->fill = (survey->used > 0 ? survey->used : (double)field->entries) / survey->capacity;
}

void fields_find(struct fields_tree *fields, struct traversal *t, double least_share)
{
    const uint32_t node_count = t->tree.node_count;
    *fields = (struct fields_tree){.list = TRAVERSAL_TAKE(t, struct field, FIELDS_MAX),
                                   .count = 1,
                                   .next_node = TRAVERSAL_TAKE(t, uint32_t, node_count),
                                   .field_of_node = TRAVERSAL_TAKE(t, uint16_t, node_count)};
    subtrees_sum(&fields->subtrees, t);
    const struct survey blank = {fields, t, TRAVERSAL_TAKE(t, struct pending, node_count), .least_share = least_share,
                                 .first_child = 1};
    struct survey survey = blank;
    add_child_fields(&survey, NO_NODE);
    for (uint32_t index = 1; index < fields->count; index++) {
        fields->list[index].share = subtrees_share(&fields->subtrees, fields->list[index].amounts);
        survey = blank;
        survey.index = index;
        survey.first_child = fields->count;
        if (fields->list[index].share >= least_share)
            t->source->attempt(survey_field, &survey);
    }
}
