#include "collector/json_message.h"

#include "collector/json.h"
#include "collector/output.h"

#include <stdlib.h>
#include <sys/param.h>

static size_t element_bytes(ProtobufCType type)
{
    switch (type) {
    case PROTOBUF_C_TYPE_UINT64:
    case PROTOBUF_C_TYPE_DOUBLE:
        return sizeof(uint64_t);
    case PROTOBUF_C_TYPE_STRING:
    case PROTOBUF_C_TYPE_MESSAGE:
        return sizeof(void *);
    default:
        return sizeof(uint32_t);
    }
}

static void write_identifier(FILE *out, const char *name)
{
    putc_unlocked('"', out);
    fputs_unlocked(name, out);
    putc_unlocked('"', out);
}

/* Jansson spells whatever is not a whole number or one of the schema's own names. */
static bool write_element(FILE *out, const ProtobufCFieldDescriptor *field, const void *element)
{
    switch (field->type) {
    case PROTOBUF_C_TYPE_UINT32:
        output_count(out, *(const uint32_t *)element);
        return true;
    case PROTOBUF_C_TYPE_UINT64:
        output_count(out, MIN(*(const uint64_t *)element, INT64_MAX));
        return true;
    case PROTOBUF_C_TYPE_ENUM: {
        const ProtobufCEnumValue *value =
            protobuf_c_enum_descriptor_get_value(field->descriptor, *(const int *)element);
        if (!value)
            return json_write(out, json_integer(*(const int *)element), false);
        write_identifier(out, value->name);
        return true;
    }
    case PROTOBUF_C_TYPE_INT32:
        return json_write(out, json_integer(*(const int32_t *)element), false);
    case PROTOBUF_C_TYPE_DOUBLE:
        return json_write(out, json_measure(*(const double *)element), false);
    case PROTOBUF_C_TYPE_BOOL:
        return json_write(out, json_boolean(*(const protobuf_c_boolean *)element), false);
    case PROTOBUF_C_TYPE_STRING:
        return json_write(out, json_name(*(const char *const *)element), false);
    case PROTOBUF_C_TYPE_MESSAGE:
        return json_message_write(out, *(const ProtobufCMessage *const *)element);
    default:
        return json_write(out, json_null(), false);
    }
}

static bool write_list(FILE *out, const ProtobufCFieldDescriptor *field, const char *elements, size_t count)
{
    bool is_whole = true;
    for (size_t i = 0; i < count; i++) {
        putc_unlocked(i == 0 ? '[' : ',', out);
        is_whole &= write_element(out, field, elements + i * element_bytes(field->type));
    }
    putc_unlocked(']', out);
    return is_whole;
}

static bool is_present(const ProtobufCFieldDescriptor *field, const void *member, const void *quantifier)
{
    if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF)
        return *(const uint32_t *)quantifier == field->id;
    if (field->label == PROTOBUF_C_LABEL_REPEATED)
        return *(const size_t *)quantifier > 0;
    if (field->type == PROTOBUF_C_TYPE_STRING || field->type == PROTOBUF_C_TYPE_MESSAGE)
        return *(const void *const *)member != NULL;
    return field->label == PROTOBUF_C_LABEL_REQUIRED || *(const protobuf_c_boolean *)quantifier;
}

/* The schema has no recursive messages, which bounds the recursion. */
bool json_message_write(FILE *out, const ProtobufCMessage *message)
{
    bool is_whole = true;
    size_t written = 0;
    putc_unlocked('{', out);
    for (unsigned i = 0; i < message->descriptor->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];
        const void *member = (const char *)message + field->offset;
        const void *quantifier = (const char *)message + field->quantifier_offset;
        if (!is_present(field, member, quantifier))
            continue;
        if (written++ > 0)
            putc_unlocked(',', out);
        write_identifier(out, field->name);
        putc_unlocked(':', out);
        is_whole &= field->label == PROTOBUF_C_LABEL_REPEATED
                        ? write_list(out, field, *(const char *const *)member, *(const size_t *)quantifier)
                        : write_element(out, field, member);
    }
    putc_unlocked('}', out);
    return is_whole && !ferror_unlocked(out);
}

json_t *json_message(const ProtobufCMessage *message)
{
    char *text = NULL;
    size_t size_bytes = 0;
    FILE *out = open_memstream(&text, &size_bytes);
    if (!out)
        return NULL;
    const bool is_written = json_message_write(out, message);
    json_t *value = fclose(out) == 0 && is_written ? json_loadb(text, size_bytes, 0, NULL) : NULL;
    free(text);
    return value;
}
