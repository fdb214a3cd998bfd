// Reusable memory for protobuf messages, so that building, packing and unpacking them allocates
// nothing in the steady state.
#pragma once

#include "core/arena.h"

#include <protobuf-c/protobuf-c.h>

typedef ProtobufCBinaryData bytes_t;

// The items of a repeated field. Setting `used_count` to 0 reuses them and their payload buffers.
typedef struct {
    LIST_OF(void *) slots;
    size_t used_count;
} message_pool_t;

// Returns the next item, initialised to its defaults and followed by `extra_bytes` of payload
// buffer. `descriptor` and `extra_bytes` must be the same in every call for one pool.
void *message_pool_acquire(message_pool_t *pool, arena_t *arena,
                           const ProtobufCMessageDescriptor *descriptor, size_t extra_bytes);

// Points a repeated field at the pool's items.
#define MESSAGE_POOL_ASSIGN(message, field, pool)                                                  \
    ((message).n_##field = (pool).used_count, (message).field = (void *)(pool).slots.items)

// A buffer that grows to fit, and holds one message at a time, packed or unpacked.
typedef struct {
    uint8_t *bytes;
    size_t capacity, used_bytes;
} message_buffer_t;

// Returns at least `size` bytes. The previous contents may be discarded.
uint8_t *message_buffer_reserve(message_buffer_t *buffer, arena_t *arena, size_t size);

// Serialises `message`. The result is valid until the buffer is next used.
bytes_t message_buffer_pack(message_buffer_t *buffer, arena_t *arena, const void *message);

// Parses `packed` as a `descriptor` message, or returns NULL if it is malformed. The result is
// valid until the buffer is next used.
void *message_buffer_unpack(message_buffer_t *buffer, arena_t *arena,
                            const ProtobufCMessageDescriptor *descriptor, bytes_t packed);

// Returns a deep copy of `message`, allocated in `arena`.
void *message_copy(arena_t *arena, const void *message);
