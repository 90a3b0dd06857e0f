#include "collector/json_message.h"

#include "collector/json.h"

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

static json_t *element_value(const ProtobufCFieldDescriptor *field, const void *element)
{
    switch (field->type) {
    case PROTOBUF_C_TYPE_INT32:
        return json_integer(*(const int32_t *)element);
    case PROTOBUF_C_TYPE_UINT32:
        return json_count(*(const uint32_t *)element);
    case PROTOBUF_C_TYPE_UINT64:
        return json_count(*(const uint64_t *)element);
    case PROTOBUF_C_TYPE_DOUBLE:
        return json_measure(*(const double *)element);
    case PROTOBUF_C_TYPE_BOOL:
        return json_boolean(*(const protobuf_c_boolean *)element);
    case PROTOBUF_C_TYPE_ENUM: {
        const ProtobufCEnumValue *value =
            protobuf_c_enum_descriptor_get_value(field->descriptor, *(const int *)element);
        return value ? json_string(value->name) : json_integer(*(const int *)element);
    }
    case PROTOBUF_C_TYPE_STRING:
        return json_name(*(const char *const *)element);
    case PROTOBUF_C_TYPE_MESSAGE:
        return json_message(*(const ProtobufCMessage *const *)element);
    default:
        return json_null();
    }
}

static bool is_present(const ProtobufCFieldDescriptor *field, const void *member, const void *quantifier)
{
    if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF) {
        return *(const uint32_t *)quantifier == field->id;
    }
    if (field->label == PROTOBUF_C_LABEL_REPEATED) {
        return *(const size_t *)quantifier > 0;
    }
    if (field->type == PROTOBUF_C_TYPE_STRING || field->type == PROTOBUF_C_TYPE_MESSAGE) {
        return *(const void *const *)member != NULL;
    }
    return field->label == PROTOBUF_C_LABEL_REQUIRED || *(const protobuf_c_boolean *)quantifier;
}

/* The schema has no recursive messages, which bounds the recursion. */
json_t *json_message(const ProtobufCMessage *message)
{
    json_t *object = json_object();
    for (unsigned i = 0; i < message->descriptor->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];
        const void *member = (const char *)message + field->offset;
        const void *quantifier = (const char *)message + field->quantifier_offset;
        if (!is_present(field, member, quantifier)) {
            continue;
        }
        const bool is_repeated = field->label == PROTOBUF_C_LABEL_REPEATED;
        json_t *value = is_repeated ? json_array() : element_value(field, member);
        for (size_t row = 0; is_repeated && row < *(const size_t *)quantifier; row++) {
            json_array_append_new(
                value, element_value(field, *(const char *const *)member + row * element_bytes(field->type)));
        }
        json_object_set_new(object, field->name, value);
    }
    return object;
}
