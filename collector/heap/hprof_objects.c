#include "collector/heap/hprof_objects.h"

#include "collector/heap/bulk.h"
#include "collector/heap/hprof_figures.h"
#include "collector/heap/hprof_sizes.h"

#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

enum { BOOKMARK_EVERY_BYTES = 128 << 10, ELEMENTS_AT_ONCE = 4096 };

static void read_instance(struct hprof_file *file, struct object_graph *graph, struct hprof_sizes *sizes,
                          const struct hprof_record *record, uint32_t object)
{
    const struct address_index *addresses = &file->tables.addresses;
    const uint32_t class = id_map_get(&file->tables.classes_by_id, record->other);
    const struct hprof_layout *layout = class ? &file->types.layouts[class - 1] : NULL;
    uint32_t *words =
        layout && layout->instance_type ? graph_add_object(graph, object, layout->instance_type, 0) : NULL;
    const uint8_t *bytes = words && record->body_bytes >= layout->record_bytes
                               ? reader_take(file->cursor.reader, layout->record_bytes)
                               : NULL;
    if (!bytes)
        return;
    hprof_sizes_note_instance(sizes, &file->tables, class - 1, record->id);
    hprof_figures_read(&file->tables, &file->cursor, layout, bytes, object, graph);
    for (uint32_t i = 0; i < layout->offset_count; i++)
        words[i + (layout->can_unload && i >= layout->link_slot)] = address_index_find(
            addresses, hprof_id(&file->cursor, bytes + file->types.offsets[layout->first_offset + i]));
    if (layout->can_unload)
        words[layout->link_slot] = address_index_find(addresses, record->other);
}

static void read_references(struct hprof_file *file, struct object_graph *graph, const struct hprof_record *record,
                            uint32_t object)
{
    const uint32_t class = id_map_get(&file->tables.classes_by_id, record->other);
    const uint32_t type = class ? file->types.layouts[class - 1].array_type : 0;
    uint32_t *words = type ? graph_add_object(graph, object, type, record->length) : NULL;
    const size_t id_bytes = file->cursor.id_bytes;
    for (size_t done = 0; words && done < record->length; done += ELEMENTS_AT_ONCE) {
        const size_t count = record->length - done < ELEMENTS_AT_ONCE ? record->length - done : ELEMENTS_AT_ONCE;
        const uint8_t *ids = reader_take(file->cursor.reader, count * id_bytes);
        for (size_t i = 0; ids && i < count; i++)
            words[done + i] = address_index_find(&file->tables.addresses, hprof_id(&file->cursor, ids + i * id_bytes));
    }
}

static void read_primitives(struct hprof_file *file, struct object_graph *graph, const struct hprof_record *record,
                            uint32_t object)
{
    const bool is_added =
        graph_add_object(graph, object, file->types.primitive_arrays[record->type], record->length) != NULL;
    const uint8_t *bytes = is_added && hprof_may_be_text(record) && graph->hash_count < file->tables.text_arrays
                               ? reader_take(file->cursor.reader, record->body_bytes)
                               : NULL;
    if (bytes) {
        const uint64_t hash = XXH3_64bits(bytes, record->body_bytes);
        graph->hashes[graph->hash_count++] = (struct array_hash){object, {(uint32_t)hash, (uint32_t)(hash >> 32U)}};
    }
}

static bool is_object(const struct hprof_record *record)
{
    return record->kind == HPROF_INSTANCE || record->kind == HPROF_REFERENCES || record->kind == HPROF_PRIMITIVES;
}

bool hprof_objects_read(struct hprof_file *file, struct object_graph *graph)
{
    struct hprof_cursor *cursor = &file->cursor;
    struct hprof_sizes sizes;
    bool has_memory = hprof_sizes_open(&sizes, &file->tables) &&
                      graph_make_room(graph, file->tables.addresses.count, file->types.word_count) &&
                      (graph->hashes = BULK_NEW(struct array_hash, file->tables.text_arrays));
    struct hprof_record record;
    for (uint64_t due = 0; has_memory && cursor->next.offset < file->tables.sound_bytes;) {
        if (cursor->next.offset >= due) {
            has_memory = BULK_APPEND(file->bookmarks, file->bookmark_count,
                                     (struct hprof_bookmark){cursor->next, graph->word_count});
            due = cursor->next.offset + BOOKMARK_EVERY_BYTES;
        }
        if (!hprof_next(cursor, &record))
            break;
        const uint32_t object = is_object(&record) ? address_index_find(&file->tables.addresses, record.id) : 0;
        if (record.kind == HPROF_INSTANCE)
            read_instance(file, graph, &sizes, &record, object);
        else if (record.kind == HPROF_REFERENCES)
            read_references(file, graph, &record, object);
        else if (record.kind == HPROF_PRIMITIVES)
            read_primitives(file, graph, &record, object);
        if (object && record.kind != HPROF_INSTANCE)
            hprof_sizes_note_array(&sizes, &file->tables, &record);
    }
    if (has_memory) {
        hprof_types_add_classes(&file->types, &file->tables, graph);
        hprof_figures_settle(graph);
        hprof_sizes_apply(&sizes, &file->tables, &file->types, cursor, graph);
    }
    hprof_sizes_free(&sizes);
    return has_memory && !graph->lacks_memory;
}

/* What was read of an object: the start of an array's elements, or an instance's one value. */
struct contents {
    uint8_t type;
    uint32_t size_bytes;
    uint8_t bytes[NAME_BYTES / 2];
};

struct fetch {
    struct id_map wanted; /* by object: one more than its place in `contents` */
    struct contents *contents;
    uint64_t *is_due; /* bits, by bookmark */
};

/* Words are written in the order of the file, so an object's first word tells between which bookmarks it lies. */
static bool want(const struct hprof_file *file, const struct object_graph *graph, struct fetch *fetch, uint32_t object)
{
    if (!object || id_map_get(&fetch->wanted, object))
        return true;
    const uint64_t start = graph->start_of[object];
    size_t low = 0;
    for (size_t high = file->bookmark_count; high - low > 1;) {
        const size_t middle = (low + high) / 2;
        *(file->bookmarks[middle].word_count < start ? &low : &high) = middle;
    }
    for (; low < file->bookmark_count && file->bookmarks[low].word_count <= start; low++)
        bits_set(fetch->is_due, low);
    return id_map_put(&fetch->wanted, object, (uint32_t)fetch->wanted.count + 1);
}

static void read_contents(struct hprof_file *file, const struct hprof_record *record, struct contents *contents)
{
    const uint32_t class = record->kind == HPROF_INSTANCE ? id_map_get(&file->tables.classes_by_id, record->other) : 0;
    const struct hprof_layout *layout = class ? &file->types.layouts[class - 1] : NULL;
    const uint32_t offset = layout ? layout->value_offset : 0;
    const uint8_t type = layout ? layout->value_type : record->type;
    const uint64_t size_bytes = layout                                        ? hprof_type_bytes(&file->cursor, type)
                                : record->body_bytes < sizeof contents->bytes ? record->body_bytes
                                                                              : sizeof contents->bytes;
    const uint8_t *bytes =
        offset + size_bytes <= record->body_bytes ? reader_take(file->cursor.reader, offset + size_bytes) : NULL;
    if (!bytes)
        return;
    *contents = (struct contents){type, (uint32_t)size_bytes};
    memcpy(contents->bytes, bytes + offset, size_bytes);
}

static void read_after_bookmark(struct hprof_file *file, const struct fetch *fetch, size_t index)
{
    const uint64_t end =
        index + 1 < file->bookmark_count ? file->bookmarks[index + 1].position.offset : file->tables.sound_bytes;
    hprof_go_to(&file->cursor, file->bookmarks[index].position);
    for (struct hprof_record record; file->cursor.next.offset < end && hprof_next(&file->cursor, &record);) {
        const uint32_t place =
            is_object(&record) ? id_map_get(&fetch->wanted, address_index_find(&file->tables.addresses, record.id)) : 0;
        if (place)
            read_contents(file, &record, &fetch->contents[place - 1]);
    }
}

/* A char[] is in the file's byte order. A byte[] has Latin-1, or UTF-16 in the order of the JVM's processor. */
static void add_characters(struct name *text, const struct contents *array, bool is_wide)
{
    uint16_t units[sizeof array->bytes];
    const size_t step = is_wide || array->type == HPROF_CHAR ? 2 : 1;
    for (size_t i = 0; i < array->size_bytes / step; i++) {
        const uint8_t *at = array->bytes + i * step;
        units[i] = (uint16_t)(step == 1                   ? at[0]
                              : array->type == HPROF_CHAR ? at[0] << 8U | at[1]
                                                          : at[1] << 8U | at[0]);
    }
    name_add_utf16(text, units, array->size_bytes / step);
}

static void add_number(struct name *text, const struct contents *value)
{
    uint64_t bits = (int8_t)value->bytes[0] < 0 ? UINT64_MAX : 0;
    for (uint32_t i = 0; i < value->size_bytes; i++)
        bits = bits << 8U | value->bytes[i];
    char digits[sizeof "-9223372036854775808"];
    snprintf(digits, sizeof digits, "%" PRId64, (int64_t)bits);
    name_add(text, digits);
}

bool hprof_objects_read_texts(struct hprof_file *file, const struct object_graph *graph, const uint32_t *objects,
                              size_t count, struct name *texts)
{
    const uint32_t value_field = graph_find_name(graph, "java.lang.String.value");
    struct fetch fetch = {.contents = BULK_NEW(struct contents, 2 * count), .is_due = bits_new(file->bookmark_count)};
    bool has_memory = fetch.contents && fetch.is_due;
    for (size_t i = 0; has_memory && i < count; i++)
        has_memory = want(file, graph, &fetch, objects[i]) &&
                     want(file, graph, &fetch, graph_follow(graph, objects[i], value_field));
    for (size_t i = 0; has_memory && i < file->bookmark_count; i++)
        if (bits_has(fetch.is_due, i))
            read_after_bookmark(file, &fetch, i);
    for (size_t i = 0; has_memory && i < count; i++) {
        const uint32_t array = graph_follow(graph, objects[i], value_field);
        const struct contents *own = objects[i] ? &fetch.contents[id_map_get(&fetch.wanted, objects[i]) - 1] : NULL;
        name_clear(&texts[i]);
        if (own && array)
            add_characters(&texts[i], &fetch.contents[id_map_get(&fetch.wanted, array) - 1], own->bytes[0] != 0);
        else if (own && own->type >= HPROF_BYTE && !type_is_array(graph_type(graph, objects[i])))
            add_number(&texts[i], own);
    }
    id_map_clear(&fetch.wanted);
    bulk_free(fetch.contents);
    bulk_free(fetch.is_due);
    return has_memory;
}
