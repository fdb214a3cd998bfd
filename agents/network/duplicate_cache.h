// Keys that identify messages, and a bounded set of the most recent keys for detecting duplicates.
#pragma once

#include "proto/acoustic/datagram.h"

enum { DUPLICATE_CACHE_CAPACITY = 512 };

// A zero-initialised cache is empty.
typedef struct {
    LIST_OF(uint64_t) keys; // a ring buffer once it is full
    size_t oldest_index;
} duplicate_cache_t;

// Adds `key`, and evicts the oldest key if the cache is full. Returns false if `key` was already
// present.
bool duplicate_cache_insert(arena_t *arena, duplicate_cache_t *cache, uint64_t key);

// Identifies a message, or the acknowledgement of one. All of its attempts have the same key.
static inline uint64_t get_message_key(const datagram_t *datagram) {
    return (uint64_t)(datagram->kind == DATAGRAM_KIND_ACK) << 63 |
           (uint64_t)datagram->origin << 40 | (uint64_t)datagram->destination << 20 |
           datagram->serial << 4;
}

// Identifies one attempt of a message. Its relayed copies have the same key.
static inline uint64_t get_attempt_key(const datagram_t *datagram) {
    return get_message_key(datagram) | datagram->attempt;
}
