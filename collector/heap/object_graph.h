/* A heap's objects and the references between them, with no data but bounds and capacities: what every source is read
 * into.
 *
 * Objects are numbered from 1, and 0 stands both for null and for the set of all roots. An object costs 8 bytes, and 4
 * for each of its references, null or not. Names are kept once each, so equal names have equal numbers. */
#ifndef OOMEN_COLLECTOR_HEAP_OBJECT_GRAPH_H
#define OOMEN_COLLECTOR_HEAP_OBJECT_GRAPH_H

#include "collector/heap/id_map.h"
#include "graph/figures.h"

enum {
    NO_NAME = 0,
    TYPE_FIELDS_MAX = 60000,
    GRAPH_NOTE_BYTES = 256,
    ROOT_OF_ORPHAN = UINT8_MAX, /* the kind of a root that stands in for a holder that is not known */
};

#define GRAPH_OBJECTS_MAX (UINT32_MAX / 2)
#define GRAPH_WORDS_MAX UINT32_MAX

/* The names of links that are not fields. */
#define CLASS_LINK "<class>"
#define LOADER_LINK "java.lang.Class.classLoader"

/* Each class's own object has a type to itself, whose last fields are its statics if the class can be unloaded. */
struct object_type {
    uint32_t name;
    uint32_t base_bytes;
    uint32_t first_field, field_count; /* in field_names */
    uint32_t plain_count;              /* its fields before a reference's referent or a class's statics */
    uint8_t role;
    uint8_t element_bytes;
    bool is_collection, is_part;
};

struct graph_root {
    uint32_t object;
    uint32_t name; /* spelt as the first step of a Holder */
    uint32_t age;  /* of a local's frame: 0 for the oldest */
    uint8_t kind;  /* an Oomen__RootKind, or ROOT_OF_ORPHAN */
    uint8_t tenure;
};

struct array_hash {
    uint32_t object;
    uint32_t halves[2];
};

/* What a buffer's figures mean. Without a cleaner, it was made over memory that is someone else's. */
enum buffer_figure { BUFFER_CAPACITY_BYTES, BUFFER_IS_SLICE, BUFFER_IS_MAPPED, BUFFER_HAS_CLEANER };

/* Of a bounded collection or a direct buffer. */
struct object_figures {
    uint32_t object;
    bool has_first; /* its class has the field for the first value */
    uint64_t values[BOUND_FIELDS];
};

struct object_graph {
    uint32_t count; /* one more than the last object */
    uint32_t *type_of;
    uint32_t *start_of; /* in words */
    uint32_t *words;    /* an instance's fields; an array's length, then its elements if they are references */
    uint64_t word_count, word_limit;
    uint32_t alignment_bytes, reference_bytes;

    struct object_type *types; /* the first is that of an object of which nothing is known */
    uint32_t type_count;
    uint32_t *field_names;
    uint32_t field_count;
    struct graph_root *roots;
    uint32_t root_count;

    char *name_texts;
    size_t name_bytes;
    uint32_t *name_offsets;
    uint32_t name_count;
    struct id_map names_by_hash;

    struct array_hash *hashes; /* of the contents of what may be strings; only a dump has them */
    size_t hash_count;

    struct object_figures *figures; /* in the order of the objects; a running JVM's graph has none */
    uint32_t figure_count;

    char note[GRAPH_NOTE_BYTES]; /* what is missing, in a sentence, or "" */
    bool is_only_strong;         /* it has no objects that are only softly or weakly reachable */
    bool lacks_memory;           /* set by any call here that failed for that */
};

/* NULL when out of memory. */
struct object_graph *graph_new(void);
void graph_free(struct object_graph *graph);

/* A source adds names, types and roots at any time, and objects after graph_make_room. The first two return a number.
 */
uint32_t graph_add_name(struct object_graph *graph, const char *format, ...) __attribute__((format(printf, 2, 3)));
uint32_t graph_add_type(struct object_graph *graph, struct object_type type, const uint32_t *field_names);
void graph_add_root(struct object_graph *graph, struct graph_root root);
bool graph_make_room(struct object_graph *graph, uint64_t object_count, uint64_t word_count);

/* Returns the object's zeroed words, an array's after its length. NULL if it is known already, or there is no room. */
uint32_t *graph_add_object(struct object_graph *graph, uint32_t object, uint32_t type, uint32_t length);

/* NO_NAME if no type, field or root has it. */
uint32_t graph_find_name(const struct object_graph *graph, const char *text);

/* NULL if it has none. */
const struct object_figures *graph_figures(const struct object_graph *graph, uint32_t object);

/* After the last is added. */
void graph_sort_figures(struct object_graph *graph);

/* What the field with that name holds, or 0. */
uint32_t graph_follow(const struct object_graph *graph, uint32_t object, uint32_t field_name);

static inline const char *graph_name(const struct object_graph *graph, uint32_t name)
{
    return graph->name_texts + graph->name_offsets[name];
}

static inline const struct object_type *graph_type(const struct object_graph *graph, uint32_t object)
{
    return &graph->types[graph->type_of[object]];
}

static inline bool type_is_array(const struct object_type *type)
{
    return type->role == ROLE_PRIMITIVE_ARRAY || type->role == ROLE_REFERENCE_ARRAY;
}

/* The insides of collections fold into the field that holds them. */
static inline bool type_is_inside(const struct object_type *type)
{
    return type->is_collection || type_is_array(type);
}

/* What every reader of a graph relies on. */
static inline bool type_is_sound(const struct object_type *type)
{
    if (type->role == ROLE_MIRROR)
        return type->plain_count <= type->field_count && !type->is_collection;
    return type->role <= ROLE_FINAL &&
           type->field_count == (type_is_array(type) ? 0 : type->plain_count + (type->role >= ROLE_SOFT)) &&
           type->plain_count <= type->field_count;
}

static inline uint64_t type_word_count(const struct object_type *type, uint32_t length)
{
    return type->role == ROLE_REFERENCE_ARRAY   ? 1ULL + length
           : type->role == ROLE_PRIMITIVE_ARRAY ? 1
                                                : type->field_count;
}

static inline uint32_t graph_length(const struct object_graph *graph, uint32_t object)
{
    return type_is_array(graph_type(graph, object)) ? graph->words[graph->start_of[object]] : 0;
}

static inline uint64_t graph_bytes(const struct object_graph *graph, uint32_t object)
{
    const struct object_type *type = graph_type(graph, object);
    const uint64_t exact_bytes = type->base_bytes + (uint64_t)graph_length(graph, object) * type->element_bytes;
    return (exact_bytes + graph->alignment_bytes - 1) & ~(graph->alignment_bytes - 1ULL);
}

struct references {
    const uint32_t *targets; /* some may be 0 */
    uint32_t count;
};

/* Those that keep their targets alive. */
static inline struct references graph_references(const struct object_graph *graph, uint32_t object)
{
    const struct object_type *type = graph_type(graph, object);
    const uint32_t *words = graph->words + graph->start_of[object];
    if (type->role == ROLE_REFERENCE_ARRAY)
        return (struct references){words + 1, words[0]};
    return (struct references){words, type->role >= ROLE_SOFT ? type->plain_count : type->field_count};
}

#endif
