#include "agents/network/duplicate_cache.h"

// Searches keys[begin] to keys[end - 1] from the last, since a duplicate usually follows its
// original closely.
static bool contains_key(const uint64_t *keys, size_t begin, size_t end, uint64_t key) {
    for (size_t i = end; i > begin; i--)
        if (keys[i - 1] == key)
            return true;
    return false;
}

bool duplicate_cache_insert(arena_t *arena, duplicate_cache_t *cache, uint64_t key) {
    size_t count = cache->keys.count;
    if (contains_key(cache->keys.items, 0, cache->oldest_index, key) ||
        contains_key(cache->keys.items, cache->oldest_index, count, key))
        return false;
    if (count < DUPLICATE_CACHE_CAPACITY) {
        *LIST_PUSH(arena, cache->keys) = key;
    } else {
        cache->keys.items[cache->oldest_index] = key;
        cache->oldest_index = (cache->oldest_index + 1) % DUPLICATE_CACHE_CAPACITY;
    }
    return true;
}
