#include "collector/heap/graph_walk.h"

#include "collector/heap/bulk.h"
#include "collector/heap/graph_roots.h"
#include "graph/holders.h"
#include "graph/traversal_loop.h"
#include "proto/names.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    ID_BYTES = 8,
    NODES = 1 << 18,
    BYTES_FOR_AN_OBJECT = 128, /* sizes the traversal's lists so that every object would fit in one */
    SPARE_BYTES = 64 << 20,
    ROOTS_AT_ONCE = 1 << 15,
    CLASSES_LISTED = 64,
};

/* Types of one name and layout. */
struct walk_class {
    struct heap_class traits; /* first, so that the graph's view of it leads back here */
    const struct object_type *type;
    Oomen__ClassTotal total;
};

struct graph_source {
    struct traversal traversal; /* first, likewise */
    const struct object_graph *graph;
    uint8_t *memory;
    size_t taken_bytes;
    struct walk_class *classes;
    uint32_t class_count;
    uint32_t *class_of_type;
    struct id_map classes_of_loader;
    uint64_t references[ROLE_FINAL - ROLE_SOFT + 1];
    uint64_t direct_bytes, mapped_bytes;
    struct holders holders;
};

LOOP_INLINE const struct object_graph *graph_of(const struct traversal *t)
{
    return ((const struct graph_source *)t)->graph;
}

LOOP_INLINE uint32_t number_of(object_id object)
{
    return (uint32_t)(object / ID_BYTES);
}

LOOP_INLINE object_id word_of(const struct traversal *t, object_id object, uint32_t index)
{
    return (object_id)graph_of(t)->words[graph_of(t)->start_of[number_of(object)] + index] * ID_BYTES;
}

LOOP_INLINE object_id moved_to(const struct traversal *t, object_id object)
{
    (void)t;
    (void)object;
    return 0;
}

LOOP_INLINE class_id class_of(const struct traversal *t, object_id object)
{
    return 1 + ((const struct graph_source *)t)->class_of_type[graph_of(t)->type_of[number_of(object)]];
}

/* An object with no size would be taken for unsound. */
LOOP_INLINE struct object_size size_of(struct traversal *t, const struct heap_class *type, object_id object)
{
    (void)type;
    const uint64_t bytes = graph_bytes(graph_of(t), number_of(object));
    return (struct object_size){bytes ? bytes : 1};
}

LOOP_INLINE object_id field(const struct traversal *t, const struct heap_class *type, object_id object, uint32_t index)
{
    (void)type;
    return word_of(t, object, index);
}

LOOP_INLINE uint32_t length(const struct traversal *t, object_id array)
{
    return graph_length(graph_of(t), number_of(array));
}

LOOP_INLINE object_id element(const struct traversal *t, const struct heap_class *type, object_id array, uint32_t index)
{
    return field(t, type, array, index + 1);
}

LOOP_INLINE bool never(const struct traversal *t)
{
    (void)t;
    return false;
}

static const struct heap_class *admit(struct traversal *t, class_id klass, object_id *mirror)
{
    *mirror = 0; /* the link to a class is one of the type's fields */
    return &((struct graph_source *)t)->classes[klass - 1].traits;
}

static const struct heap_class *class_of_candidate(struct traversal *t, object_id candidate)
{
    return admit(t, class_of(t, candidate), &(object_id){0});
}

static void add_statics(struct traversal *t, const struct node *node, object_id mirror)
{
    const struct object_graph *graph = graph_of(t);
    const struct object_type *type = graph_type(graph, number_of(mirror));
    for (uint32_t i = type->plain_count; i < type->field_count; i++) {
        const struct root root = {OOMEN__ROOT_KIND__ROOT_STATIC, graph->field_names[type->first_field + i]};
        const object_id value = word_of(t, mirror, i);
        if (value && !traversal_has_marked(t, value))
            traversal_add(t, value,
                          t->pass == PASS_WEAK ? FLAT_EDGE
                                               : tree_static_edge(&t->tree, node, root.field + 1ULL, &root));
    }
}

/* As in the agent, a buffer with no cleaner counts only if Netty holds it. */
static void count_buffer(struct graph_source *source, struct node *node, const uint64_t *values)
{
    struct traversal *t = &source->traversal;
    const struct heap_class *holder = t->tree.nodes[t->tree.edges[node->edge].from].type;
    const bool is_mapped = values[BUFFER_IS_MAPPED];
    if (!is_mapped && !values[BUFFER_HAS_CLEANER] && !(holder && strstr(t->source->class_name(t, holder), "netty.")))
        return;
    *(is_mapped ? &source->mapped_bytes : &source->direct_bytes) += values[BUFFER_CAPACITY_BYTES];
    figures_add_buffer(node, values[BUFFER_CAPACITY_BYTES], is_mapped);
}

static void add_figures(struct graph_source *source, struct node *node, uint32_t object)
{
    const struct object_figures *figures = graph_figures(source->graph, object);
    if (figures && node->type->role == ROLE_BOUNDED)
        figures_add_bound(node, figures->values, figures->has_first);
    else if (figures)
        count_buffer(source, node, figures->values);
}

static void scan_special(struct traversal *t, struct node *node, object_id object)
{
    struct graph_source *source = (struct graph_source *)t;
    const uint8_t role = node->type->role;
    if (role == ROLE_MIRROR)
        add_statics(t, node, object);
    else if (role == ROLE_LOADER && t->pass == PASS_STRONG)
        node->owned += id_map_get(&source->classes_of_loader, number_of(object));
    else if ((role == ROLE_BOUNDED || role == ROLE_DIRECT_BUFFER) && t->pass == PASS_STRONG)
        add_figures(source, node, number_of(object));
    if (role < ROLE_SOFT)
        return;
    source->references[role - ROLE_SOFT]++;
    const object_id referent = word_of(t, object, node->type->strong_count);
    if (referent && !traversal_has_marked(t, referent))
        traversal_defer(t, role == ROLE_SOFT ? &t->soft : &t->weak, referent, FLAT_EDGE);
}

static void traverse(struct traversal *t, bool with_stacks)
{
    const struct object_graph *graph = graph_of(t);
    for (uint32_t i = 0; i < graph->root_count; i++) {
        const struct graph_root *found = &graph->roots[i];
        /* Of the kinds that a Walk has, a JNI handle says least about its holder. */
        const struct root root = {found->kind > OOMEN__ROOT_KIND__ROOT_CLASS ? OOMEN__ROOT_KIND__ROOT_JNI : found->kind,
                                  found->name, .tenure = found->tenure};
        const object_id object = (object_id)found->object * ID_BYTES;
        if ((with_stacks || found->kind != OOMEN__ROOT_KIND__ROOT_LOCAL) && !traversal_has_marked(t, object))
            traversal_add(t, object, tree_root_edge(&t->tree, found->name + 1ULL, &root));
        if (graph_roots_end_round(graph, i) || i % ROOTS_AT_ONCE == ROOTS_AT_ONCE - 1)
            traversal_drain(t);
    }
}

static void check(struct traversal *t)
{
    (void)t;
}

static bool attempt(heap_step *step, void *argument)
{
    step(argument);
    return true;
}

static uint64_t now_us(void)
{
    return 0;
}

static void *take(struct traversal *t, size_t size_bytes)
{
    struct graph_source *source = (struct graph_source *)t;
    void *taken = source->memory + source->taken_bytes;
    source->taken_bytes += (size_bytes + sizeof(max_align_t) - 1) / sizeof(max_align_t) * sizeof(max_align_t);
    return taken;
}

static void zero_pages(void *pages, size_t size_bytes)
{
    memset(pages, 0, size_bytes);
}

/* A dump does not say. */
static bool is_final(const struct heap_class *type, uint32_t index)
{
    (void)type;
    (void)index;
    return false;
}

static char *class_name(struct traversal *t, const struct heap_class *type)
{
    return (char *)graph_name(graph_of(t), ((const struct walk_class *)type)->type->name);
}

static char *field_name(struct traversal *t, const struct heap_class *type, uint32_t index)
{
    const struct object_type *own = ((const struct walk_class *)type)->type;
    return (char *)graph_name(graph_of(t),
                              index < own->field_count ? graph_of(t)->field_names[own->first_field + index] : NO_NAME);
}

static char *root_name(struct traversal *t, const struct root *root)
{
    return (char *)graph_name(graph_of(t), root->field);
}

static void loop(void *traversal);

static const struct heap_source GRAPH_SOURCE = {
    .moved_to = moved_to,
    .class_of = class_of,
    .size_of = size_of,
    .field = field,
    .length = length,
    .element = element,
    .is_changing = never,
    .loop = loop,
    .admit = admit,
    .class_of_candidate = class_of_candidate,
    .scan_special = scan_special,
    .traverse = traverse,
    .check = check,
    .may_have_moved = never,
    .attempt = attempt,
    .now_us = now_us,
    .take = take,
    .zero_pages = zero_pages,
    .is_final = is_final,
    .class_name = class_name,
    .field_name = field_name,
    .root_name = root_name,
};

static void loop(void *traversal)
{
    traversal_loop(traversal, &GRAPH_SOURCE);
}

static bool is_platform(const char *name)
{
    const struct raw_text text = raw_text_of(name);
    return raw_text_starts_with(text, "java.") || raw_text_starts_with(text, "jdk.") ||
           raw_text_starts_with(text, "sun.");
}

static bool list_classes(struct graph_source *source)
{
    const struct object_graph *graph = source->graph;
    struct id_map by_key = {0};
    bool has_memory = (source->classes = BULK_NEW(struct walk_class, graph->type_count)) &&
                      (source->class_of_type = BULK_NEW(uint32_t, graph->type_count));
    for (uint32_t i = 0; has_memory && i < graph->type_count; i++) {
        const struct object_type *type = &graph->types[i];
        const uint64_t key = (uint64_t)type->name << 32U | (uint64_t)type->role << 16U | type->plain_count;
        if (!id_map_get(&by_key, key)) {
            source->classes[source->class_count++] =
                (struct walk_class){{key * 0x9e3779b97f4a7c15ULL, type->role,
                                     type_is_array(type) || is_platform(graph_name(graph, type->name)),
                                     type->is_collection, type->is_part, (uint16_t)type->plain_count},
                                    type,
                                    OOMEN__CLASS_TOTAL__INIT};
            has_memory = id_map_put(&by_key, key, source->class_count);
        }
        source->class_of_type[i] = id_map_get(&by_key, key) - 1;
    }
    id_map_clear(&by_key);
    const uint32_t loader_link = graph_find_name(graph, LOADER_LINK);
    for (uint32_t object = 1; has_memory && object < graph->count; object++) {
        const uint32_t loader =
            graph_type(graph, object)->role == ROLE_MIRROR ? graph_follow(graph, object, loader_link) : 0;
        has_memory = !loader ||
                     id_map_put(&source->classes_of_loader, loader, id_map_get(&source->classes_of_loader, loader) + 1);
    }
    return has_memory;
}

static int largest_first(const void *left, const void *right)
{
    const uint64_t a = (*(Oomen__ClassTotal *const *)left)->bytes;
    const uint64_t b = (*(Oomen__ClassTotal *const *)right)->bytes;
    return (a < b) - (a > b);
}

static void take_census(struct graph_source *source, Oomen__Census *census, Oomen__ClassTotal **totals)
{
    const struct tree *tree = &source->traversal.tree;
    for (uint32_t i = 1; i < tree->node_count; i++) {
        struct walk_class *class = (struct walk_class *)tree->nodes[i].type;
        if (class) {
            class->total.objects += tree->nodes[i].objects;
            class->total.bytes += tree->nodes[i].bytes;
        }
    }
    for (struct walk_class *class = source->classes; class < source->classes + source->class_count; class ++) {
        class->total.name = class_name(&source->traversal, &class->traits);
        class->total.has_objects = class->total.has_bytes = true;
        class->total.has_instance_bytes = !type_is_array(class->type) && class->type->role != ROLE_MIRROR;
        class->total.instance_bytes = class->type->base_bytes;
        if (class->total.objects > 0)
            totals[census->n_classes++] = &class->total;
    }
    qsort(totals, census->n_classes, sizeof(Oomen__ClassTotal *), largest_first);
    census->area = OOMEN__AREA__AREA_HEAP;
    census->classes = totals;
    census->n_classes = graph_min(census->n_classes, CLASSES_LISTED);
    census->has_total_bytes = true;
    census->total_bytes = source->traversal.totals.bytes;
}

#define SET(message, name, value) ((message)->has_##name = true, (message)->name = (value))

static void walk_weakly(struct graph_source *source, Oomen__Walk *walk)
{
    struct traversal *t = &source->traversal;
    t->pass = PASS_WEAK;
    traversal_drain_list(t, &t->soft);
    SET(walk, soft_bytes, t->totals.bytes - walk->strong_bytes);
    while (t->weak.count + t->soft.count > 0 && !t->spoiled) {
        traversal_drain_list(t, &t->weak);
        traversal_drain_list(t, &t->soft);
    }
    SET(walk, weak_bytes, t->totals.bytes - walk->strong_bytes - walk->soft_bytes);
    walk->has_soft_bytes = walk->has_weak_bytes = !source->graph->is_only_strong;
    SET(walk, soft_references, source->references[0]);
    SET(walk, weak_references, source->references[ROLE_WEAK - ROLE_SOFT]);
    SET(walk, phantom_references, source->references[ROLE_PHANTOM - ROLE_SOFT]);
    SET(walk, final_references, source->references[ROLE_FINAL - ROLE_SOFT]);
}

static struct model *walk_all(struct graph_source *source, Oomen__ClassTotal **totals, uint64_t *is_strong)
{
    struct traversal *t = &source->traversal;
    Oomen__Walk walk = OOMEN__WALK__INIT;
    Oomen__Census census = OOMEN__CENSUS__INIT;
    traverse(t, true);
    for (uint32_t object = 1; object < source->graph->count; object++)
        if (traversal_has_marked(t, (object_id)object * ID_BYTES))
            bits_set(is_strong, object);
    SET(&walk, strong_bytes, t->totals.bytes);
    SET(&walk, strong_objects, t->totals.objects);
    SET(&walk, direct_bytes, source->direct_bytes);
    SET(&walk, mapped_bytes, source->mapped_bytes);
    take_census(source, &census, totals);
    holders_choose(&source->holders, t);
    walk.census = &census;
    walk.holders = source->holders.list;
    walk.n_holders = source->holders.count;
    walk.owners = source->holders.owners.list;
    walk.n_owners = source->holders.owners.count;
    walk_weakly(source, &walk);

    struct model *model = t->spoiled ? NULL : model_new();
    Oomen__Record record = OOMEN__RECORD__INIT;
    record.body_case = OOMEN__RECORD__BODY_WALK;
    record.walk = &walk;
    if (model)
        model_apply(model, &record);
    if (!model || model_state(model)->walk)
        return model;
    model_free(model);
    return NULL;
}

struct model *graph_walk(const struct object_graph *graph, uint64_t *is_strong)
{
    const struct heap_extent extent = {ID_BYTES, (object_id)graph->count * ID_BYTES,
                                       (uint64_t)graph->count * BYTES_FOR_AN_OBJECT + SPARE_BYTES};
    const uint32_t node_limit = NODES + graph->type_count;
    const size_t reserved_bytes =
        traversal_reserved_bytes(extent, node_limit) + fields_reserved_bytes(2 * node_limit) + SPARE_BYTES;
    /* Little of it is ever touched. */
    void *memory =
        mmap(NULL, reserved_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    struct graph_source *source = memory != MAP_FAILED ? BULK_NEW(struct graph_source, 1) : NULL;
    Oomen__ClassTotal **totals = BULK_NEW(Oomen__ClassTotal *, graph->type_count);
    struct model *model = NULL;
    if (source) {
        source->graph = graph;
        source->memory = memory;
        source->traversal.deadline_us = UINT64_MAX;
        if (totals && list_classes(source)) {
            traversal_open(&source->traversal, &GRAPH_SOURCE, extent, node_limit, source->class_count);
            model = walk_all(source, totals, is_strong);
        }
        bulk_free(source->classes);
        bulk_free(source->class_of_type);
        id_map_clear(&source->classes_of_loader);
    }
    bulk_free(source);
    bulk_free(totals);
    if (memory != MAP_FAILED)
        munmap(memory, reserved_bytes);
    return model;
}
