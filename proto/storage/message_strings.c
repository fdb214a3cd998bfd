#include "proto/storage/message_strings.h"

#include "core/utf8.h"

// Returns the strings or submessages that `field` has in `message`, and sets `*count`.
static void *const *get_field_pointers(const ProtobufCFieldDescriptor *field, const char *message,
                                       size_t *count) {
    const void *value = message + field->offset, *quantifier = message + field->quantifier_offset;
    if (field->label == PROTOBUF_C_LABEL_REPEATED) {
        *count = *(const size_t *)quantifier;
        return *(void *const *const *)value;
    }
    bool is_selected =
        !(field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF) || *(const uint32_t *)quantifier == field->id;
    *count = is_selected && *(void *const *)value;
    return value;
}

// Returns whether `message` has an invalid string. With `should_repair`, repairs each in place.
static bool find_invalid_strings(const ProtobufCMessage *message, bool should_repair) {
    bool is_found = false;
    for (unsigned i = 0; i < message->descriptor->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];
        if (field->type != PROTOBUF_C_TYPE_STRING && field->type != PROTOBUF_C_TYPE_MESSAGE)
            continue;
        size_t count;
        void *const *values = get_field_pointers(field, (const char *)message, &count);
        for (size_t j = 0; j < count; j++) {
            if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
                is_found |= find_invalid_strings(values[j], should_repair);
            } else if (!utf8_is_valid(values[j])) {
                is_found = true;
                if (should_repair)
                    utf8_repair(values[j]);
            }
        }
    }
    return is_found;
}

const void *message_strings_repair(arena_t *arena, const void *message) {
    if (!find_invalid_strings(message, false))
        return message;
    void *copy = message_copy(arena, message);
    find_invalid_strings(copy, true);
    return copy;
}
