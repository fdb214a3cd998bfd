#include "cli/console/message_json.h"

#include <sodium.h>
#include <string.h>

json_t *bytes_to_base64_json(const void *data, size_t size) {
    size_t capacity = sodium_base64_ENCODED_LEN(size, sodium_base64_VARIANT_ORIGINAL);
    arena_t *arena = arena_new();
    json_t *text = json_string_nocheck(sodium_bin2base64(ARENA_NEW(arena, char, capacity), capacity,
                                                         size ? data : "", size,
                                                         sodium_base64_VARIANT_ORIGINAL));
    arena_destroy(&arena);
    return text;
}

json_t *text_to_json(const char *text) {
    json_t *string = json_string(text);
    if (string)
        return string;
    arena_t *arena = arena_new();
    char *ascii_text = arena_printf(arena, "%s", text);
    for (char *cursor = ascii_text; *cursor; cursor++)
        if (*cursor & 0x80)
            *cursor = '?';
    string = json_string(ascii_text);
    arena_destroy(&arena);
    return string;
}

static json_t *double_to_json(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *value_to_json(ProtobufCType type, const void *values, size_t i) {
    switch (type) {
    case PROTOBUF_C_TYPE_DOUBLE:
        return double_to_json(((const double *)values)[i]);
    case PROTOBUF_C_TYPE_FLOAT:
        return double_to_json(((const float *)values)[i]);
    case PROTOBUF_C_TYPE_BOOL:
        return json_boolean(((const protobuf_c_boolean *)values)[i]);
    case PROTOBUF_C_TYPE_UINT32:
    case PROTOBUF_C_TYPE_FIXED32:
        return json_integer(((const uint32_t *)values)[i]);
    case PROTOBUF_C_TYPE_ENUM:
    case PROTOBUF_C_TYPE_INT32:
    case PROTOBUF_C_TYPE_SINT32:
    case PROTOBUF_C_TYPE_SFIXED32:
        return json_integer(((const int32_t *)values)[i]);
    case PROTOBUF_C_TYPE_STRING:
        return text_to_json(((const char *const *)values)[i]);
    case PROTOBUF_C_TYPE_BYTES:
        return bytes_to_base64_json(((const bytes_t *)values)[i].data,
                                    ((const bytes_t *)values)[i].len);
    case PROTOBUF_C_TYPE_MESSAGE:
        return message_to_json(((const void *const *)values)[i]);
    default:
        return json_integer(((const int64_t *)values)[i]);
    }
}

static json_t *field_to_json(const ProtobufCFieldDescriptor *field, const char *message) {
    const void *value = message + field->offset, *quantifier = message + field->quantifier_offset;
    if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF && *(const uint32_t *)quantifier != field->id)
        return json_null();
    if (field->label != PROTOBUF_C_LABEL_REPEATED)
        return value_to_json(field->type, value, 0);
    json_t *list = json_array();
    for (size_t i = 0; i < *(const size_t *)quantifier; i++)
        json_array_append_new(list, value_to_json(field->type, *(const void *const *)value, i));
    return list;
}

json_t *message_to_json(const void *message) {
    if (!message)
        return json_null();
    const ProtobufCMessageDescriptor *descriptor = ((const ProtobufCMessage *)message)->descriptor;
    json_t *object = json_object();
    for (unsigned i = 0; i < descriptor->n_fields; i++)
        json_object_set_new(object, descriptor->fields[i].name,
                            field_to_json(&descriptor->fields[i], message));
    return object;
}
