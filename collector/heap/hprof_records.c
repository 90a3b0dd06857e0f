#include "collector/heap/hprof_records.h"

enum {
    TAG_UTF8 = 0x01,
    TAG_LOAD_CLASS = 0x02,
    TAG_FRAME = 0x04,
    TAG_TRACE = 0x05,
    TAG_HEAP_DUMP = 0x0C,
    TAG_LAST_OF_THE_OLD = 0x0E,
    TAG_SEGMENT = 0x1C,
    TAG_DUMP_END = 0x2C,
    RECORD_HEADER_BYTES = 9,
};

enum {
    ROOT_JNI_GLOBAL = 0x01,
    ROOT_JNI_LOCAL = 0x02,
    ROOT_JAVA_FRAME = 0x03,
    ROOT_NATIVE_STACK = 0x04,
    ROOT_STICKY_CLASS = 0x05,
    ROOT_THREAD_BLOCK = 0x06,
    ROOT_MONITOR = 0x07,
    ROOT_THREAD_OBJECT = 0x08,
    CLASS_DUMP = 0x20,
    INSTANCE_DUMP = 0x21,
    OBJECT_ARRAY_DUMP = 0x22,
    PRIMITIVE_ARRAY_DUMP = 0x23,
    ROOT_UNKNOWN = 0xFF,
};

enum step { STEP_RECORD, STEP_PASSED, STEP_END };

static enum step end(struct hprof_cursor *cursor, enum hprof_ending ending)
{
    cursor->ending = ending;
    return STEP_END;
}

uint32_t hprof_type_bytes(const struct hprof_cursor *cursor, uint8_t type)
{
    static const uint8_t SIZES[HPROF_TYPES] = {[HPROF_BOOLEAN] = 1, 2, 4, 8, 1, 2, 4, 8};
    return type == HPROF_OBJECT ? cursor->id_bytes : type < HPROF_TYPES ? SIZES[type] : 0;
}

bool hprof_start(struct hprof_cursor *cursor, struct byte_reader *reader)
{
    enum { MAGIC_BYTES = sizeof HPROF_MAGIC "2", FILE_HEADER_BYTES = MAGIC_BYTES + 12 };
    const uint8_t *header = reader_seek(reader, 0) ? reader_take(reader, FILE_HEADER_BYTES) : NULL;
    if (!header || memcmp(header, HPROF_MAGIC, strlen(HPROF_MAGIC)) != 0 || header[MAGIC_BYTES - 1] != '\0')
        return false;
    cursor->reader = reader;
    cursor->id_bytes = hprof_u32(header + MAGIC_BYTES);
    cursor->awaits_end = false;
    hprof_go_to(cursor, (struct hprof_position){FILE_HEADER_BYTES});
    return cursor->id_bytes == 4 || cursor->id_bytes == 8;
}

void hprof_go_to(struct hprof_cursor *cursor, struct hprof_position position)
{
    cursor->next = position;
    cursor->ending = reader_seek(cursor->reader, position.offset) ? HPROF_GOING : HPROF_CUT;
}

static uint32_t u16_at(const uint8_t *bytes)
{
    return (uint32_t)bytes[0] << 8U | bytes[1];
}

/* A count, then for each a key of that size, a type, and a value if it has one. */
static enum step read_fields(struct hprof_cursor *cursor, uint32_t key_bytes, bool have_values,
                             struct hprof_field *fields, uint32_t *count)
{
    const uint8_t *bytes = reader_take(cursor->reader, 2);
    *count = bytes ? u16_at(bytes) : 0;
    for (uint32_t i = 0; bytes && i < *count && (bytes = reader_take(cursor->reader, key_bytes + 1)); i++) {
        fields[i] =
            (struct hprof_field){key_bytes == cursor->id_bytes ? hprof_id(cursor, bytes) : 0, .type = bytes[key_bytes]};
        const uint32_t value_bytes = hprof_type_bytes(cursor, fields[i].type);
        if (value_bytes == 0)
            return end(cursor, HPROF_DAMAGED);
        if (have_values && (bytes = reader_take(cursor->reader, value_bytes)) && fields[i].type == HPROF_OBJECT)
            fields[i].value = hprof_id(cursor, bytes);
    }
    return bytes ? STEP_RECORD : end(cursor, HPROF_CUT);
}

static enum step read_class(struct hprof_cursor *cursor, const uint8_t *bytes)
{
    struct hprof_class_dump *class = &cursor->class;
    const size_t id_bytes = cursor->id_bytes;
    class->super = hprof_id(cursor, bytes + 4);
    class->loader = hprof_id(cursor, bytes + 4 + id_bytes);
    class->domain = hprof_id(cursor, bytes + 4 + 3 * id_bytes);
    uint32_t constant_count;
    if (read_fields(cursor, 2, true, class->fields, &constant_count) == STEP_END ||
        read_fields(cursor, cursor->id_bytes, true, class->fields, &class->static_count) == STEP_END)
        return STEP_END;
    return read_fields(cursor, cursor->id_bytes, false, class->fields + class->static_count, &class->field_count);
}

/* What follows the tag and the first id, up to the part whose length varies; -1 for an unknown tag. */
static int fixed_bytes_of(uint8_t tag, int id_bytes)
{
    switch (tag) {
    case INSTANCE_DUMP:
    case OBJECT_ARRAY_DUMP:
        return 8 + id_bytes;
    case PRIMITIVE_ARRAY_DUMP:
        return 9;
    case CLASS_DUMP:
        return 8 + 6 * id_bytes;
    case ROOT_JNI_GLOBAL:
        return id_bytes;
    case ROOT_JNI_LOCAL:
    case ROOT_JAVA_FRAME:
    case ROOT_THREAD_OBJECT:
        return 8;
    case ROOT_NATIVE_STACK:
    case ROOT_THREAD_BLOCK:
        return 4;
    case ROOT_STICKY_CLASS:
    case ROOT_MONITOR:
    case ROOT_UNKNOWN:
        return 0;
    default:
        return -1;
    }
}

static enum step decode_in_segment(struct hprof_cursor *cursor, uint8_t tag, const uint8_t *bytes,
                                   struct hprof_record *record)
{
    switch (tag) {
    case INSTANCE_DUMP:
        record->kind = HPROF_INSTANCE;
        record->other = hprof_id(cursor, bytes + 4);
        record->body_bytes = hprof_u32(bytes + 4 + cursor->id_bytes);
        return record->body_bytes <= READER_BUFFER_BYTES ? STEP_RECORD : end(cursor, HPROF_DAMAGED);
    case OBJECT_ARRAY_DUMP:
        record->kind = HPROF_REFERENCES;
        record->length = hprof_u32(bytes + 4);
        record->other = hprof_id(cursor, bytes + 8);
        record->body_bytes = (uint64_t)record->length * cursor->id_bytes;
        return STEP_RECORD;
    case PRIMITIVE_ARRAY_DUMP:
        record->kind = HPROF_PRIMITIVES;
        record->length = hprof_u32(bytes + 4);
        record->type = bytes[8];
        record->body_bytes = (uint64_t)record->length * hprof_type_bytes(cursor, record->type);
        return record->type >= HPROF_BOOLEAN && record->type < HPROF_TYPES ? STEP_RECORD : end(cursor, HPROF_DAMAGED);
    case CLASS_DUMP:
        record->kind = HPROF_CLASS;
        return read_class(cursor, bytes);
    case ROOT_THREAD_OBJECT:
    case ROOT_JNI_LOCAL:
    case ROOT_JAVA_FRAME:
    case ROOT_NATIVE_STACK:
    case ROOT_THREAD_BLOCK:
        record->kind = tag == ROOT_THREAD_OBJECT ? HPROF_THREAD : HPROF_LOCAL;
        record->serial = hprof_u32(bytes);
        record->length = tag == ROOT_JNI_LOCAL || tag == ROOT_JAVA_FRAME ? hprof_u32(bytes + 4) : UINT32_MAX;
        return STEP_RECORD;
    case ROOT_STICKY_CLASS: /* every class that cannot be unloaded is taken as a root */
        return STEP_PASSED;
    default:
        record->kind = HPROF_GLOBAL;
        return STEP_RECORD;
    }
}

static enum step read_in_segment(struct hprof_cursor *cursor, struct hprof_record *record)
{
    const uint8_t *bytes = reader_peek(cursor->reader, 1);
    const int fixed_bytes = bytes ? fixed_bytes_of(*bytes, (int)cursor->id_bytes) : 0;
    if (fixed_bytes < 0)
        return end(cursor, HPROF_DAMAGED);
    if (!bytes || !(bytes = reader_take(cursor->reader, 1 + cursor->id_bytes + (size_t)fixed_bytes)))
        return end(cursor, HPROF_CUT);
    *record = (struct hprof_record){.id = hprof_id(cursor, bytes + 1)};
    const enum step step = decode_in_segment(cursor, *bytes, bytes + 1 + cursor->id_bytes, record);
    const uint64_t end_offset = reader_offset(cursor->reader) + record->body_bytes;
    if (step == STEP_END || end_offset > cursor->next.segment_end)
        return step == STEP_END ? step : end(cursor, HPROF_DAMAGED);
    cursor->next.offset = end_offset;
    return step;
}

/* Older JDKs fill in a segment's length when they have written it, so a kill leaves the last one's at 0. */
static enum step enter_segment(struct hprof_cursor *cursor, uint8_t tag, uint32_t length)
{
    const uint8_t *first = reader_peek(cursor->reader, 1);
    const bool is_open = length == 0 && (!first || (*first != TAG_SEGMENT && *first != TAG_DUMP_END));
    cursor->awaits_end |= tag == TAG_SEGMENT;
    cursor->next = (struct hprof_position){reader_offset(cursor->reader), is_open ? UINT64_MAX : cursor->next.offset};
    return STEP_PASSED;
}

static enum step decode_outside(struct hprof_cursor *cursor, uint8_t tag, uint32_t length, struct hprof_record *record)
{
    const size_t id_bytes = cursor->id_bytes;
    const size_t fixed_bytes = tag == TAG_UTF8         ? id_bytes
                               : tag == TAG_LOAD_CLASS ? 8 + 2 * id_bytes
                               : tag == TAG_FRAME      ? 4 + 4 * id_bytes
                                                       : 12;
    const uint8_t *bytes = length >= fixed_bytes ? reader_take(cursor->reader, fixed_bytes) : NULL;
    if (!bytes)
        return end(cursor, length >= fixed_bytes ? HPROF_CUT : HPROF_DAMAGED);
    if (tag == TAG_UTF8)
        *record = (struct hprof_record){HPROF_SYMBOL, hprof_id(cursor, bytes)};
    else if (tag == TAG_LOAD_CLASS)
        *record = (struct hprof_record){HPROF_CLASS_NAME, hprof_id(cursor, bytes + 4),
                                        hprof_id(cursor, bytes + 8 + id_bytes), hprof_u32(bytes)};
    else if (tag == TAG_FRAME)
        *record = (struct hprof_record){HPROF_FRAME, hprof_id(cursor, bytes), hprof_id(cursor, bytes + id_bytes),
                                        hprof_u32(bytes + 4 * id_bytes)};
    else
        *record = (struct hprof_record){HPROF_STACK, .serial = hprof_u32(bytes + 4),
                                        .length = (uint32_t)((length - fixed_bytes) / id_bytes)};
    record->body_bytes = length - fixed_bytes;
    return STEP_RECORD;
}

static enum step read_outside(struct hprof_cursor *cursor, struct hprof_record *record)
{
    const bool has_more = reader_peek(cursor->reader, 1) != NULL;
    const uint8_t *header = has_more ? reader_take(cursor->reader, RECORD_HEADER_BYTES) : NULL;
    if (!header)
        return end(cursor, has_more || cursor->awaits_end ? HPROF_CUT : HPROF_WHOLE);
    const uint8_t tag = *header;
    const uint32_t length = hprof_u32(header + 5);
    if (tag == TAG_DUMP_END)
        return end(cursor, HPROF_WHOLE);
    if (tag == 0 || (tag > TAG_LAST_OF_THE_OLD && tag != TAG_SEGMENT))
        return end(cursor, HPROF_DAMAGED);
    cursor->next.offset = reader_offset(cursor->reader) + length;
    if (tag == TAG_HEAP_DUMP || tag == TAG_SEGMENT)
        return enter_segment(cursor, tag, length);
    const bool is_wanted = tag == TAG_UTF8 || tag == TAG_LOAD_CLASS || tag == TAG_FRAME || tag == TAG_TRACE;
    return is_wanted ? decode_outside(cursor, tag, length, record) : STEP_PASSED;
}

bool hprof_finish_record(struct hprof_cursor *cursor)
{
    if (cursor->ending == HPROF_GOING &&
        !reader_skip(cursor->reader, cursor->next.offset - reader_offset(cursor->reader)))
        cursor->ending = HPROF_CUT;
    return cursor->ending == HPROF_GOING;
}

bool hprof_next(struct hprof_cursor *cursor, struct hprof_record *record)
{
    enum step step = STEP_PASSED;
    while (step == STEP_PASSED && hprof_finish_record(cursor))
        step = cursor->next.offset < cursor->next.segment_end ? read_in_segment(cursor, record)
                                                              : read_outside(cursor, record);
    return step == STEP_RECORD;
}
