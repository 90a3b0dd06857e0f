#include "collector/heap/outline_reader.h"

#include "collector/heap/bulk.h"
#include "proto/outline.h"

#include <string.h>

enum { OBJECT_WORDS = 3, CLASS_WORDS = 5, ROOT_WORDS = 3 };

struct record {
    enum outline_kind kind;
    size_t count;
    uint64_t words[OUTLINE_RECORD_WORDS]; /* with a zero after the last, which ends any text */
};

struct class
{
    struct object_type type;          /* its first_field is in the reading's `names` */
    uint32_t plain_type, linked_type; /* in the graph, once made: without and with a link to the class's own object */
};

struct reading {
    struct byte_reader *reader;
    struct address_index *addresses;
    uint32_t *number_of, added_count;
    struct object_graph *graph;
    struct class *classes;
    uint32_t *names;
    uint32_t class_count, name_count;
    uint32_t moved_type;
    struct id_map chunk_types; /* by size */
    uint64_t word_count;

    uint32_t *elements; /* what the latest array still lacks */
    size_t element_count;
    uint32_t static_count;
    uint32_t static_values[TYPE_FIELDS_MAX], static_names[TYPE_FIELDS_MAX];
    uint32_t field_names[TYPE_FIELDS_MAX + OUTLINE_RECORD_WORDS];
    struct record record;
};

static bool next_record(struct byte_reader *reader, struct record *record)
{
    static const uint8_t LEAST_WORDS[] = {
        [OUTLINE_CLASS] = CLASS_WORDS, [OUTLINE_OBJECT] = OBJECT_WORDS, [OUTLINE_STATIC] = 1,
        [OUTLINE_MOVED] = 2,           [OUTLINE_ROOT] = ROOT_WORDS,     [OUTLINE_TEXT] = 1};
    uint64_t head;
    const uint8_t *bytes = reader_peek(reader, sizeof head);
    if (!bytes)
        return false;
    memcpy(&head, bytes, sizeof head);
    const uint64_t kind = head & ((1U << OUTLINE_KIND_BITS) - 1);
    record->count = head >> OUTLINE_KIND_BITS;
    if (kind == 0 || kind >= sizeof LEAST_WORDS || record->count < LEAST_WORDS[kind] ||
        record->count >= OUTLINE_RECORD_WORDS || !(bytes = reader_take(reader, (record->count + 1) * sizeof head)))
        return false;
    record->kind = (enum outline_kind)kind;
    memcpy(record->words, bytes + sizeof head, record->count * sizeof head);
    record->words[record->count] = 0;
    return true;
}

static uint32_t name_at(struct reading *reading, size_t word)
{
    return graph_add_name(reading->graph, "%s", (const char *)&reading->record.words[word]);
}

static struct class *class_of_object(const struct reading *reading)
{
    const uint64_t number = reading->record.words[1] >> 32U;
    return number > 0 && number <= reading->class_count ? &reading->classes[number - 1] : NULL;
}

static bool add_field(struct reading *reading)
{
    struct object_type *type = reading->class_count > 0 ? &reading->classes[reading->class_count - 1].type : NULL;
    if (!type || type->field_count + OBJECT_WORDS >= OUTLINE_RECORD_WORDS)
        return false;
    type->plain_count = ++type->field_count - (type->role >= ROLE_SOFT);
    reading->graph->lacks_memory |= !BULK_APPEND(reading->names, reading->name_count, name_at(reading, 0));
    return true;
}

/* The first reading learns the classes, and counts. */
static bool survey(struct reading *reading)
{
    const uint64_t *words = reading->record.words;
    const enum outline_kind kind = reading->record.kind;
    if (kind == OUTLINE_FIELD)
        return add_field(reading);
    if (kind == OUTLINE_CLASS) {
        const struct object_type type = {name_at(reading, CLASS_WORDS),
                                         (uint32_t)words[3],
                                         reading->name_count,
                                         .role = (uint8_t)words[0],
                                         .element_bytes = (uint8_t)words[4],
                                         .is_collection = words[1],
                                         .is_part = words[2]};
        reading->graph->lacks_memory |= !BULK_APPEND(reading->classes, reading->class_count, (struct class){type});
    }
    reading->word_count += kind == OUTLINE_STATIC || kind == OUTLINE_MOVED;
    if (kind == OUTLINE_OBJECT) {
        const struct class *class = class_of_object(reading);
        if (!class || !type_is_sound(&class->type))
            return false;
        reading->word_count += class->type.role == ROLE_STACK_CHUNK
                                   ? reading->record.count
                                   : type_word_count(&class->type, (uint32_t)words[1]) + (words[2] != 0);
    }
    const enum address_result result = kind == OUTLINE_OBJECT || kind == OUTLINE_MOVED
                                           ? address_index_add(reading->addresses, words[0])
                                           : ADDRESS_ADDED;
    reading->graph->lacks_memory |= result == ADDRESS_NO_MEMORY;
    return result != ADDRESS_UNSOUND;
}

/* The link to its class goes before a referent. */
static uint32_t instance_type(struct reading *reading, struct class *class, bool is_linked)
{
    uint32_t *made = is_linked ? &class->linked_type : &class->plain_type;
    if (*made)
        return *made;
    struct object_type type = class->type;
    for (uint32_t i = 0; i < type.field_count; i++)
        reading->field_names[i + (is_linked && i >= type.plain_count)] = reading->names[type.first_field + i];
    if (is_linked)
        reading->field_names[type.plain_count++] = graph_add_name(reading->graph, CLASS_LINK);
    type.field_count += is_linked;
    return *made = graph_add_type(reading->graph, type, reading->field_names);
}

static uint32_t mirror_type(struct reading *reading, const struct class *class, uint32_t size_bytes)
{
    struct object_type type = class->type;
    type.base_bytes = size_bytes;
    for (uint32_t i = 0; i < type.plain_count; i++)
        reading->field_names[i] = reading->names[type.first_field + i];
    memcpy(reading->field_names + type.plain_count, reading->static_names, reading->static_count * sizeof(uint32_t));
    type.field_count += reading->static_count;
    return graph_add_type(reading->graph, type, reading->field_names);
}

/* A virtual thread's frames have no fields, so they are kept as an array of a fixed size. */
static uint32_t chunk_type(struct reading *reading, const struct class *class, uint32_t size_bytes)
{
    uint32_t type = id_map_get(&reading->chunk_types, size_bytes);
    if (!type &&
        (type = graph_add_type(reading->graph,
                               (struct object_type){class->type.name, size_bytes, .role = ROLE_REFERENCE_ARRAY}, NULL)))
        reading->graph->lacks_memory |= !id_map_put(&reading->chunk_types, size_bytes, type);
    return type;
}

/* NULL for one that has come before. */
static uint32_t *add_next(struct reading *reading, uint32_t type, uint32_t length)
{
    const uint32_t rank = address_index_find(reading->addresses, reading->record.words[0]);
    uint32_t *words = type && rank && !reading->number_of[rank]
                          ? graph_add_object(reading->graph, reading->added_count + 1, type, length)
                          : NULL;
    if (words)
        reading->number_of[rank] = ++reading->added_count;
    return words;
}

static void add_object(struct reading *reading)
{
    const struct record *record = &reading->record;
    struct class *class = class_of_object(reading);
    const uint32_t given = (uint32_t)record->count - OBJECT_WORDS;
    const uint32_t amount = (uint32_t)record->words[1];
    const uint8_t role = class->type.role;
    const bool is_linked =
        record->words[2] && !type_is_array(&class->type) && role != ROLE_MIRROR && role != ROLE_STACK_CHUNK;
    const uint32_t type = role == ROLE_MIRROR        ? mirror_type(reading, class, amount)
                          : role == ROLE_STACK_CHUNK ? chunk_type(reading, class, amount)
                                                     : instance_type(reading, class, is_linked);
    uint32_t *words = add_next(reading, type, role == ROLE_STACK_CHUNK ? given : amount);
    const uint32_t count = !words                     ? 0
                           : role == ROLE_STACK_CHUNK ? given
                                                      : (uint32_t)graph_min(given, class->type.field_count);
    for (uint32_t i = 0; i < count; i++)
        words[i + (is_linked && i >= class->type.plain_count)] =
            address_index_find(reading->addresses, record->words[OBJECT_WORDS + i]);
    if (words && is_linked)
        words[class->type.plain_count] = address_index_find(reading->addresses, record->words[2]);
    if (words && role == ROLE_MIRROR)
        memcpy(words + class->type.plain_count, reading->static_values, reading->static_count * sizeof *words);
    reading->static_count = 0;
    reading->elements = words;
    reading->element_count = words && role == ROLE_REFERENCE_ARRAY ? amount : 0;
}

/* The second reading fills in the graph, with references by the rank of their addresses. */
static void build(struct reading *reading)
{
    const struct record *record = &reading->record;
    uint32_t *link;
    switch (record->kind) {
    case OUTLINE_OBJECT:
        add_object(reading);
        break;
    case OUTLINE_ELEMENTS:
        for (size_t i = 0; i < record->count && reading->element_count > 0; i++, reading->element_count--)
            *reading->elements++ = address_index_find(reading->addresses, record->words[i]);
        break;
    case OUTLINE_STATIC:
        if (reading->static_count < TYPE_FIELDS_MAX) {
            reading->static_values[reading->static_count] = address_index_find(reading->addresses, record->words[0]);
            reading->static_names[reading->static_count++] = name_at(reading, 1);
        }
        break;
    case OUTLINE_MOVED:
        if ((link = add_next(reading, reading->moved_type, 0)))
            *link = address_index_find(reading->addresses, record->words[1]);
        break;
    case OUTLINE_ROOT:
        graph_add_root(reading->graph, (struct graph_root){address_index_find(reading->addresses, record->words[0]),
                                                           name_at(reading, ROOT_WORDS), reading->graph->root_count,
                                                           (uint8_t)record->words[1], (uint8_t)record->words[2]});
        break;
    default:
        break;
    }
}

static uint32_t number_of_rank(const struct reading *reading, uint32_t rank)
{
    return reading->number_of[rank];
}

/* An object may have been moved once by each of several collections. */
static uint32_t latest_copy(const struct reading *reading, uint32_t object)
{
    enum { MOVES_FOLLOWED = 16 };
    const struct object_graph *graph = reading->graph;
    for (int moves = 0; moves < MOVES_FOLLOWED && graph->type_of[object] == reading->moved_type; moves++)
        object = graph->words[graph->start_of[object]];
    return graph->type_of[object] == reading->moved_type ? 0 : object;
}

/* A root that would be left with no object keeps the one that it has. */
static inline void map_references(const struct reading *reading, uint32_t (*map)(const struct reading *, uint32_t))
{
    struct object_graph *graph = reading->graph;
    for (uint32_t object = 1; object < graph->count; object++) {
        const struct object_type *type = graph_type(graph, object);
        uint32_t *words = graph->words + graph->start_of[object];
        for (uint64_t i = type_is_array(type), count = type_word_count(type, graph_length(graph, object)); i < count;
             i++)
            words[i] = map(reading, words[i]);
    }
    for (uint32_t i = 0; i < graph->root_count; i++) {
        const uint32_t copy = map(reading, graph->roots[i].object);
        graph->roots[i].object = copy ? copy : graph->roots[i].object;
    }
}

/* Afterwards nothing refers to an old address, which is left as an object of no type. */
static void follow_moves(const struct reading *reading)
{
    struct object_graph *graph = reading->graph;
    map_references(reading, latest_copy);
    for (uint32_t object = 1; object < graph->count; object++)
        graph->type_of[object] = graph->type_of[object] == reading->moved_type ? 0 : graph->type_of[object];
}

bool outline_read(struct byte_reader *reader, struct outline_index *index, struct object_graph *graph)
{
    struct address_index *addresses = &index->addresses;
    struct reading *reading = BULK_NEW(struct reading, 1);
    graph->lacks_memory |= !reading;
    if (!reading)
        return false;
    reading->reader = reader;
    reading->addresses = addresses;
    reading->graph = graph;
    reading->moved_type =
        graph_add_type(graph, (struct object_type){.field_count = 1, .plain_count = 1}, (uint32_t[]){NO_NAME});
    bool is_sound = true;
    bool has_moves = false;
    while (is_sound && !graph->lacks_memory && next_record(reader, &reading->record)) {
        is_sound = survey(reading);
        has_moves |= reading->record.kind == OUTLINE_MOVED;
    }
    is_sound &= !reader_peek(reader, 1);
    graph->lacks_memory |= !address_index_seal(addresses) ||
                           !(reading->number_of = index->number_of = BULK_NEW(uint32_t, addresses->count + 1));
    if (is_sound && !graph->lacks_memory && graph_make_room(graph, addresses->count, reading->word_count) &&
        reader_seek(reader, 0))
        while (!graph->lacks_memory && next_record(reader, &reading->record))
            build(reading);
    if (is_sound && !graph->lacks_memory)
        map_references(reading, number_of_rank);
    if (is_sound && !graph->lacks_memory && has_moves)
        follow_moves(reading);
    bulk_free(reading->classes);
    bulk_free(reading->names);
    id_map_clear(&reading->chunk_types);
    bulk_free(reading);
    return is_sound && !graph->lacks_memory;
}

void outline_index_clear(struct outline_index *index)
{
    address_index_clear(&index->addresses);
    bulk_free(index->number_of);
    index->number_of = NULL;
}

bool outline_read_texts(struct byte_reader *reader, const struct outline_index *index, const uint32_t *objects,
                        size_t count, struct name *texts)
{
    struct id_map places = {0};
    bool has_memory = true;
    for (size_t i = 0; i < count; i++) {
        name_clear(&texts[i]);
        has_memory = has_memory && (!objects[i] || id_map_get(&places, objects[i]) ||
                                    id_map_put(&places, objects[i], (uint32_t)i + 1));
    }
    reader_seek(reader, 0);
    for (struct record record; has_memory && next_record(reader, &record);) {
        const uint32_t place =
            record.kind == OUTLINE_TEXT
                ? id_map_get(&places, index->number_of[address_index_find(&index->addresses, record.words[0])])
                : 0;
        if (place)
            name_add(name_clear(&texts[place - 1]), (const char *)&record.words[1]);
    }
    for (size_t i = 0; has_memory && i < count; i++)
        if (objects[i])
            texts[i] = texts[id_map_get(&places, objects[i]) - 1];
    id_map_clear(&places);
    return has_memory;
}
