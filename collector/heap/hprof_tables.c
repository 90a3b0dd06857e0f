#include "collector/heap/hprof_tables.h"

#include "collector/heap/bulk.h"

static struct hprof_class *claim_class(struct hprof_tables *tables, uint64_t id)
{
    const uint32_t known = id_map_get(&tables->classes_by_id, id);
    if (known)
        return &tables->classes[known - 1];
    const bool is_added = BULK_APPEND(tables->classes, tables->class_count, (struct hprof_class){id}) &&
                          id_map_put(&tables->classes_by_id, id, tables->class_count);
    return is_added ? &tables->classes[tables->class_count - 1] : NULL;
}

static bool add_symbol(struct hprof_tables *tables, struct hprof_cursor *cursor, const struct hprof_record *record)
{
    const size_t length = record->body_bytes < NAME_BYTES ? record->body_bytes : NAME_BYTES;
    const uint8_t *text = reader_take(cursor->reader, length);
    if (!text)
        return true;
    if (tables->text_bytes >= UINT32_MAX || !bulk_reserve(&tables->texts, tables->text_bytes + length + 1, 1) ||
        !id_map_put(&tables->symbols, record->id, (uint32_t)tables->text_bytes + 1))
        return false;
    *(char *)mempcpy(tables->texts + tables->text_bytes, text, length) = '\0';
    tables->text_bytes += length + 1;
    return true;
}

static bool add_stack(struct hprof_tables *tables, struct hprof_cursor *cursor, const struct hprof_record *record)
{
    const uint32_t start = tables->stack_words;
    if (!BULK_APPEND(tables->stacks, tables->stack_words, 0) ||
        !id_map_put(&tables->stacks_by_thread, record->serial, start + 1))
        return false;
    for (const uint8_t *id;
         tables->stacks[start] < record->length && (id = reader_take(cursor->reader, cursor->id_bytes));
         tables->stacks[start]++)
        if (tables->stack_words == UINT32_MAX ||
            !BULK_APPEND(tables->stacks, tables->stack_words, hprof_id(cursor, id)))
            return false;
    return true;
}

static bool add_class(struct hprof_tables *tables, struct hprof_class *class, const struct hprof_class_dump *dump)
{
    class->is_dumped = true;
    class->super = dump->super;
    class->loader = dump->loader;
    class->domain = dump->domain;
    class->first_field = tables->field_count;
    for (uint32_t i = 0; i < dump->static_count + dump->field_count; i++)
        if (tables->field_count == UINT32_MAX || !BULK_APPEND(tables->fields, tables->field_count, dump->fields[i]))
            return false;
    class->static_count = dump->static_count;
    class->field_count = dump->field_count;
    return true;
}

static bool add_object(struct hprof_tables *tables, struct hprof_cursor *cursor, const struct hprof_record *record)
{
    if (!hprof_finish_record(cursor))
        return true;
    const enum address_result result = address_index_add(&tables->addresses, record->id);
    if (result == ADDRESS_UNSOUND)
        cursor->ending = HPROF_DAMAGED;
    if (result != ADDRESS_ADDED)
        return result != ADDRESS_NO_MEMORY;
    if (record->kind == HPROF_PRIMITIVES) {
        tables->array_words++;
        tables->text_arrays += hprof_may_be_text(record);
        return true;
    }
    struct hprof_class *class = claim_class(tables, record->kind == HPROF_CLASS ? record->id : record->other);
    if (!class || record->kind == HPROF_CLASS)
        return class && add_class(tables, class, &cursor->class);
    if (record->kind == HPROF_INSTANCE) {
        class->instances++;
        class->an_instance = record->id;
    } else {
        class->arrays++;
        tables->array_words += 1ULL + record->length;
    }
    return true;
}

static bool add_class_name(struct hprof_tables *tables, const struct hprof_record *record)
{
    struct hprof_class *class = claim_class(tables, record->id);
    if (class)
        class->name = record->other;
    return class && id_map_put(&tables->classes_by_serial, record->serial, (uint32_t)(class - tables->classes) + 1);
}

static bool add_record(struct hprof_tables *tables, struct hprof_cursor *cursor, const struct hprof_record *record)
{
    switch (record->kind) {
    case HPROF_SYMBOL:
        return add_symbol(tables, cursor, record);
    case HPROF_CLASS_NAME:
        return add_class_name(tables, record);
    case HPROF_FRAME:
        return BULK_APPEND(tables->frames, tables->frame_count, (struct hprof_frame){record->other, record->serial}) &&
               id_map_put(&tables->frames_by_id, record->id, tables->frame_count);
    case HPROF_STACK:
        return add_stack(tables, cursor, record);
    case HPROF_THREAD:
    case HPROF_LOCAL:
    case HPROF_GLOBAL:
        return BULK_APPEND(tables->roots, tables->root_count,
                           (struct hprof_root){record->id, record->serial, record->length, record->kind});
    default:
        return add_object(tables, cursor, record);
    }
}

bool hprof_tables_read(struct hprof_tables *tables, struct hprof_cursor *cursor)
{
    struct hprof_record record;
    tables->sound_bytes = cursor->next.offset;
    while (hprof_next(cursor, &record)) {
        if (!add_record(tables, cursor, &record))
            return false;
        tables->sound_bytes = hprof_finish_record(cursor) ? cursor->next.offset : tables->sound_bytes;
    }
    return address_index_seal(&tables->addresses);
}

void hprof_tables_free(struct hprof_tables *tables)
{
    struct id_map *const maps[] = {&tables->symbols, &tables->classes_by_id, &tables->classes_by_serial,
                                   &tables->frames_by_id, &tables->stacks_by_thread};
    for (size_t i = 0; i < sizeof maps / sizeof(struct id_map *); i++)
        id_map_clear(maps[i]);
    void *const arrays[] = {tables->texts,  tables->classes, tables->fields,
                            tables->frames, tables->stacks,  tables->roots};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        bulk_free(arrays[i]);
    address_index_clear(&tables->addresses);
    *tables = (struct hprof_tables){0};
}

struct raw_text hprof_symbol(const struct hprof_tables *tables, uint64_t id)
{
    const uint32_t place = id_map_get(&tables->symbols, id);
    return raw_text_of(place ? tables->texts + place - 1 : "unknown");
}

const struct hprof_class *hprof_class(const struct hprof_tables *tables, uint64_t id)
{
    const uint32_t place = id ? id_map_get(&tables->classes_by_id, id) : 0;
    return place ? &tables->classes[place - 1] : NULL;
}
