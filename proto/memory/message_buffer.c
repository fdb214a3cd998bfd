#include "proto/memory/message_buffer.h"

void *message_pool_acquire(message_pool_t *pool, arena_t *arena,
                           const ProtobufCMessageDescriptor *descriptor, size_t extra_bytes) {
    if (pool->used_count == pool->slots.count)
        *LIST_PUSH(arena, pool->slots) =
            arena_alloc(arena, 1, descriptor->sizeof_message + extra_bytes);
    void *item = pool->slots.items[pool->used_count++];
    protobuf_c_message_init(descriptor, item);
    return item;
}

uint8_t *message_buffer_reserve(message_buffer_t *buffer, arena_t *arena, size_t size) {
    if (size > buffer->capacity) {
        buffer->capacity = 2 * size;
        buffer->bytes = arena_alloc(arena, buffer->capacity, 1);
    }
    return buffer->bytes;
}

bytes_t message_buffer_pack(message_buffer_t *buffer, arena_t *arena, const void *message) {
    message_buffer_reserve(buffer, arena, protobuf_c_message_get_packed_size(message) + 1);
    return (bytes_t){protobuf_c_message_pack(message, buffer->bytes), buffer->bytes};
}

typedef struct {
    message_buffer_t *buffer;
    arena_t *arena;
} unpack_context_t;

// An allocation that does not fit comes from the arena; the buffer grows before the next message.
static void *allocate_from_buffer(void *context, size_t size) {
    const unpack_context_t *unpack_context = context;
    message_buffer_t *buffer = unpack_context->buffer;
    size_t offset = buffer->used_bytes;
    buffer->used_bytes += (size + 7) & ~(size_t)7;
    return buffer->bytes && buffer->used_bytes <= buffer->capacity
               ? buffer->bytes + offset
               : arena_alloc(unpack_context->arena, size, 1);
}

static void skip_free(void *context, void *memory) {
    (void)context;
    (void)memory;
}

void *message_buffer_unpack(message_buffer_t *buffer, arena_t *arena,
                            const ProtobufCMessageDescriptor *descriptor, bytes_t packed) {
    ProtobufCAllocator allocator = {allocate_from_buffer, skip_free,
                                    &(unpack_context_t){buffer, arena}};
    message_buffer_reserve(buffer, arena, buffer->used_bytes);
    buffer->used_bytes = 0;
    return protobuf_c_message_unpack(descriptor, &allocator, packed.len, packed.data);
}

void *message_copy(arena_t *arena, const void *message) {
    const ProtobufCMessageDescriptor *descriptor = ((const ProtobufCMessage *)message)->descriptor;
    return message_buffer_unpack(&(message_buffer_t){0}, arena, descriptor,
                                 message_buffer_pack(&(message_buffer_t){0}, arena, message));
}
