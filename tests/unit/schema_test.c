/* Seeded records that use every field of the schema, through a segment, the reader and JSON Lines. */
#include "proto/segment.h"
#include "tests/support/process.h"

#include <stdlib.h>

enum { RECORDS = 60, MOST_ELEMENTS = 4 };

static ProtobufCMessage *invent(const ProtobufCMessageDescriptor *type, uint64_t *seed, json_t *expected);

/* Of any length as a varint, and within what JSON's readers take. */
static uint64_t invent_number(uint64_t *seed, unsigned most_bits)
{
    return random_below(seed, 1ULL << random_below(seed, most_bits + 1));
}

#define STORE(type, value) (*(type *)*place = (value), *place += sizeof(type))

/* Stores a value and steps over it. Returns what the export must show. */
static json_t *invent_element(const ProtobufCFieldDescriptor *field, uint64_t *seed, char **place)
{
    static const char *const TEXTS[] = {"", "a.B.c:7", "订单📦", "\"\\\n\t\033</script>"};
    const uint64_t number = invent_number(seed, field->type == PROTOBUF_C_TYPE_UINT64 ? 63 : 31);
    switch (field->type) {
    case PROTOBUF_C_TYPE_UINT64:
        STORE(uint64_t, number);
        return json_integer((json_int_t)number);
    case PROTOBUF_C_TYPE_UINT32:
        STORE(uint32_t, (uint32_t)number);
        return json_integer((json_int_t)number);
    case PROTOBUF_C_TYPE_INT32:
        STORE(int32_t, 100 - (int32_t)number);
        return json_integer(100 - (json_int_t)number);
    case PROTOBUF_C_TYPE_DOUBLE:
        STORE(double, (double)number / 8);
        return json_real((double)number / 8);
    case PROTOBUF_C_TYPE_BOOL:
        STORE(protobuf_c_boolean, number % 2 == 1);
        return json_boolean(number % 2 == 1);
    case PROTOBUF_C_TYPE_STRING:
        STORE(const char *, TEXTS[number % COUNT_OF(TEXTS)]);
        return json_string(TEXTS[number % COUNT_OF(TEXTS)]);
    case PROTOBUF_C_TYPE_ENUM: {
        const ProtobufCEnumDescriptor *type = field->descriptor;
        STORE(int, type->values[number % type->n_values].value);
        return json_string(type->values[number % type->n_values].name);
    }
    case PROTOBUF_C_TYPE_MESSAGE: {
        json_t *expected = json_object();
        STORE(ProtobufCMessage *, invent(field->descriptor, seed, expected));
        return expected;
    }
    default:
        test_fail("the field %s has a type that the JSON export does not know", field->name);
    }
}

static json_t *invent_field(const ProtobufCFieldDescriptor *field, uint64_t *seed, char *message)
{
    char *place = message + field->offset;
    void *quantifier = message + field->quantifier_offset;
    if (field->label != PROTOBUF_C_LABEL_REPEATED) {
        if (field->quantifier_offset != 0)
            *(uint32_t *)quantifier = field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF ? field->id : 1;
        return invent_element(field, seed, &place);
    }
    const size_t count = *(size_t *)quantifier = 1 + random_below(seed, MOST_ELEMENTS);
    place = *(char **)place = calloc(count, sizeof(uint64_t));
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, invent_element(field, seed, &place));
    return list;
}

static ProtobufCMessage *invent(const ProtobufCMessageDescriptor *type, uint64_t *seed, json_t *expected)
{
    ProtobufCMessage *message = malloc(type->sizeof_message);
    protobuf_c_message_init(type, message);
    const uint64_t alternative = random_below(seed, type->n_fields);
    for (unsigned i = 0; i < type->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &type->fields[i];
        const bool is_chosen =
            field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF ? i == alternative : random_below(seed, 3) > 0;
        if (is_chosen || field->label == PROTOBUF_C_LABEL_REQUIRED)
            json_object_set_new(expected, field->name, invent_field(field, seed, (char *)message));
    }
    return message;
}

START_TEST(any_record_comes_back_as_it_was_written)
{
    uint64_t seed = (uint64_t)_i;
    struct segment *segment = segment_new(seed, SEGMENT_MAX_BYTES, 0);
    json_t *expected[RECORDS];
    for (int i = 0; i < RECORDS; i++) {
        expected[i] = json_object();
        ck_assert(segment_append(segment, (Oomen__Record *)invent(&oomen__record__descriptor, &seed, expected[i])));
    }
    size_t size_bytes;
    const uint8_t *data = segment_data(segment, &size_bytes);
    file_write("any.trace", data, size_bytes);

    char *lines = format("%s", process_must(OOMEN_PATH " export --format jsonl any.trace")->out);
    ck_assert_int_eq(text_count(lines, "\n"), RECORDS);
    for (int i = 0; i < RECORDS; i++)
        ck_assert_msg(json_equal(json_loads(strsep(&lines, "\n"), 0, NULL), expected[i]), "record %d is not %.1000s", i,
                      json_dumps(expected[i], JSON_COMPACT));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("schema");
    tcase_add_loop_test(test_case(suite, "schema", NULL), any_record_comes_back_as_it_was_written, 0,
                        test_rounds(20, 1000));
    return suite;
}
