// Cache prefetching.
#pragma once

#include <stddef.h>

// Prefetches `size` bytes from `start`. Any address is safe, since a prefetch never faults.
static inline void prefetch_range(const void *start, size_t size) {
    enum { CACHE_LINE_BYTES = 64 };
    for (size_t offset = 0; offset < size; offset += CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)start + offset);
}
