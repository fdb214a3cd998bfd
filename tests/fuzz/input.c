#include "tests/fuzz/input.h"

#include "proto/mission.pb-c.h"

#include <string.h>

enum { PART_HEADER_BYTES = 5 };

#define PICK_RANDOM(rng, array) (array)[fuzz_draw_index(rng, COUNT_OF(array))]

void fuzz_input_add_bytes(arena_t *arena, fuzz_input_t *input, unsigned kind, const void *data,
                          size_t size) {
    uint8_t *copy = arena_alloc(arena, size + 1, 1);
    if (size)
        memcpy(copy, data, size);
    *LIST_PUSH(arena, *input) = (fuzz_part_t){(uint8_t)kind, {size, copy}};
}

void fuzz_input_add_message(arena_t *arena, fuzz_input_t *input, unsigned kind,
                            const void *message) {
    bytes_t packed = message_buffer_pack(&(message_buffer_t){0}, arena, message);
    fuzz_input_add_bytes(arena, input, kind, packed.data, packed.len);
}

fuzz_input_t fuzz_input_unpack(arena_t *arena, const uint8_t *data, size_t size) {
    fuzz_input_t input = {0};
    for (size_t offset = PART_HEADER_BYTES; offset <= size;) {
        uint32_t length;
        memcpy(&length, data + offset - sizeof length, sizeof length);
        fuzz_input_add_bytes(arena, &input, data[offset - PART_HEADER_BYTES], data + offset,
                             length < size - offset ? length : size - offset);
        offset += (size_t)length + PART_HEADER_BYTES;
    }
    return input;
}

bytes_t fuzz_input_pack(arena_t *arena, fuzz_input_t input) {
    size_t size = 0;
    for (size_t i = 0; i < input.count; i++)
        size += PART_HEADER_BYTES + input.items[i].bytes.len;
    uint8_t *data = arena_alloc(arena, size, 1), *cursor = data;
    for (size_t i = 0; i < input.count; i++) {
        uint32_t length = (uint32_t)input.items[i].bytes.len;
        *cursor = input.items[i].kind;
        cursor =
            mempcpy(mempcpy(cursor + 1, &length, sizeof length), input.items[i].bytes.data, length);
    }
    return (bytes_t){size, data};
}

void *fuzz_part_unpack_message(arena_t *arena, fuzz_part_t part,
                               const ProtobufCMessageDescriptor *type) {
    return message_buffer_unpack(&(message_buffer_t){0}, arena, type, part.bytes);
}

bytes_t fuzz_mutate_bytes(arena_t *arena, rng_t *rng, bytes_t bytes) {
    size_t offset = fuzz_draw_index(rng, bytes.len), repeated_size = 0,
           mutation_kind = fuzz_draw_index(rng, 6);
    if (mutation_kind == 0)
        return (bytes_t){offset, bytes.data};
    if (mutation_kind == 1)
        repeated_size = fuzz_draw_index(rng, bytes.len - offset + 1);
    uint8_t *data = arena_alloc(arena, bytes.len + repeated_size + 1, 1);
    if (bytes.len)
        memcpy(mempcpy(data, bytes.data, offset + repeated_size), bytes.data + offset,
               bytes.len - offset);
    if (mutation_kind == 2)
        data[offset] = (uint8_t)fuzz_draw_index(rng, 256);
    if (mutation_kind > 2)
        data[offset] ^= (uint8_t)(1 << fuzz_draw_index(rng, 8));
    return (bytes_t){bytes.len + repeated_size + !bytes.len, data};
}

static size_t get_field_size(ProtobufCType type) {
    switch (type) {
    case PROTOBUF_C_TYPE_BYTES:
        return sizeof(bytes_t);
    case PROTOBUF_C_TYPE_STRING:
    case PROTOBUF_C_TYPE_MESSAGE:
        return sizeof(void *);
    case PROTOBUF_C_TYPE_DOUBLE:
    case PROTOBUF_C_TYPE_INT64:
    case PROTOBUF_C_TYPE_SINT64:
    case PROTOBUF_C_TYPE_UINT64:
    case PROTOBUF_C_TYPE_FIXED64:
    case PROTOBUF_C_TYPE_SFIXED64:
        return sizeof(uint64_t);
    default:
        return sizeof(uint32_t);
    }
}

static void mutate_value(arena_t *arena, rng_t *rng, const ProtobufCFieldDescriptor *field,
                         void *value) {
    static const double extreme_doubles[] = {0,      1,        -1,        0.5,  1e-30, 360,
                                             9e5,    1e7,      -1e7,      1e19, 3e38,  1e300,
                                             -1e300, INFINITY, -INFINITY, NAN};
    static const int64_t extreme_integers[] = {0,  1,   2,    3,         4,         5, 8,
                                               50, 255, 4095, INT32_MAX, INT64_MAX, -1};
    if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
        const ProtobufCMessageDescriptor *type = field->descriptor;
        void **message = value;
        if (!*message) {
            *message = arena_alloc(arena, 1, type->sizeof_message);
            protobuf_c_message_init(type, *message);
        }
        fuzz_mutate_message(arena, rng, *message);
    } else if (field->type == PROTOBUF_C_TYPE_STRING) {
        char **text = value;
        bytes_t bytes =
            fuzz_mutate_bytes(arena, rng, (bytes_t){*text ? strlen(*text) : 0, (uint8_t *)*text});
        *text = arena_printf(arena, "%.*s", (int)bytes.len, bytes.len ? (char *)bytes.data : "");
    } else if (field->type == PROTOBUF_C_TYPE_BYTES) {
        *(bytes_t *)value = fuzz_mutate_bytes(arena, rng, *(bytes_t *)value);
    } else if (field->type == PROTOBUF_C_TYPE_DOUBLE) {
        *(double *)value = PICK_RANDOM(rng, extreme_doubles);
    } else if (field->type == PROTOBUF_C_TYPE_FLOAT) {
        *(float *)value = (float)PICK_RANDOM(rng, extreme_doubles);
    } else {
        memcpy(value, &PICK_RANDOM(rng, extreme_integers), get_field_size(field->type));
    }
}

static void mutate_repeated_field(arena_t *arena, rng_t *rng, const ProtobufCFieldDescriptor *field,
                                  char **items, size_t *count) {
    size_t size = get_field_size(field->type), index = fuzz_draw_index(rng, *count);
    if (*count && rng_bernoulli(rng, 0.2)) {
        *count = index;
        return;
    }
    if (!*count || rng_bernoulli(rng, 0.2)) {
        char *extended_items = arena_alloc(arena, *count + 1, size);
        *items = *count ? memcpy(extended_items, *items, *count * size) : extended_items;
        index = (*count)++;
    }
    mutate_value(arena, rng, field, *items + index * size);
}

// Favours submessages over other fields, since they contain more fields.
static const ProtobufCFieldDescriptor *choose_field(rng_t *rng, const ProtobufCMessage *message) {
    const ProtobufCMessageDescriptor *type = message->descriptor;
    for (;;) {
        const ProtobufCFieldDescriptor *field = &type->fields[fuzz_draw_index(rng, type->n_fields)];
        const char *base = (const char *)message;
        bool has_submessage = field->type == PROTOBUF_C_TYPE_MESSAGE &&
                              *(void *const *)(base + field->offset) &&
                              (!(field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF) ||
                               *(const uint32_t *)(base + field->quantifier_offset) == field->id);
        if (has_submessage || rng_bernoulli(rng, 0.1))
            return field;
    }
}

// A Wire's payload is itself a message, whose type depends on its direction. Returns false if it
// does not unpack.
static bool mutate_payload(arena_t *arena, rng_t *rng, wire_t *wire) {
    void *payload = fuzz_part_unpack_message(
        arena, (fuzz_part_t){0, wire->payload},
        rng_bernoulli(rng, 0.5) ? &shoal__status_report__descriptor : &shoal__orders__descriptor);
    if (payload) {
        fuzz_mutate_message(arena, rng, payload);
        wire->payload = message_buffer_pack(&(message_buffer_t){0}, arena, payload);
    }
    return payload;
}

void fuzz_mutate_message(arena_t *arena, rng_t *rng, ProtobufCMessage *message) {
    const ProtobufCMessageDescriptor *type = message->descriptor;
    if (type == &shoal__wire__descriptor && rng_bernoulli(rng, 0.8) &&
        mutate_payload(arena, rng, (wire_t *)message))
        return;
    const ProtobufCFieldDescriptor *field = choose_field(rng, message);
    void *value = (char *)message + field->offset,
         *quantifier = (char *)message + field->quantifier_offset;
    if (field->label == PROTOBUF_C_LABEL_REPEATED) {
        mutate_repeated_field(arena, rng, field, value, quantifier);
    } else if (field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF) {
        if (*(uint32_t *)quantifier != field->id)
            memset(value, 0, get_field_size(field->type));
        *(uint32_t *)quantifier = field->id;
        mutate_value(arena, rng, field, value);
    } else if (field->type == PROTOBUF_C_TYPE_MESSAGE && rng_bernoulli(rng, 0.2)) {
        *(void **)value = NULL;
    } else {
        mutate_value(arena, rng, field, value);
    }
}

static const char *generate_value(arena_t *arena, rng_t *rng, const setting_t *key) {
    static const char *const string_values[] = {"auv-1", "[auv-1, auv-1]", "leader", "[]", "{}",
                                                ""};
    const double numbers[] = {key->min, key->max, clamp(1, key->min, key->max)};
    if (key->type <= SETTING_INTEGER)
        return arena_printf(arena, "%.17g", PICK_RANDOM(rng, numbers));
    if (key->type == SETTING_BOOL)
        return rng_bernoulli(rng, 0.5) ? "true" : "false";
    size_t choice_count = 0;
    while (key->choices && setting_get_choice_name(key, choice_count))
        choice_count++;
    if (choice_count)
        return setting_get_choice_name(key, fuzz_draw_index(rng, choice_count));
    return PICK_RANDOM(rng, string_values);
}

const char *fuzz_generate_override(arena_t *arena, rng_t *rng, const setting_t *keys) {
    size_t key_count = 0;
    while (keys && keys[key_count].name)
        key_count++;
    if (!key_count)
        return "";
    const setting_t *key = &keys[fuzz_draw_index(rng, key_count)];
    if (key->keys && rng_bernoulli(rng, 0.95))
        return arena_printf(arena, "%s.%s%s", key->name, key->type == SETTING_LIST ? "0." : "",
                            fuzz_generate_override(arena, rng, key->keys));
    return arena_printf(arena, "%s=%s", key->name, generate_value(arena, rng, key));
}
