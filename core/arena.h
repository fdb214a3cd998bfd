// An arena allocator. All allocations are freed together with the arena's owner, such as a
// scenario, an episode or a process.
#pragma once

#include "core/error.h"

#include <stddef.h>

typedef struct arena arena_t;

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

arena_t *arena_new(void);

// Creates an arena that lies entirely within the caller's `buffer` of `size` bytes, which must be
// aligned as malloc aligns. Exhausting it exits the process. arena_destroy does not free the
// buffer.
arena_t *arena_new_in_buffer(void *buffer, size_t size);

// Frees every allocation and sets `*arena` to NULL. Does nothing if it is NULL already.
void arena_destroy(arena_t **arena);

// Returns `count` zeroed items of `item_size` bytes, aligned for any SIMD vector that fits in them.
// Exits the process if memory is exhausted.
void *arena_alloc(arena_t *arena, size_t count, size_t item_size) __attribute__((returns_nonnull));
#define ARENA_NEW(arena, type, count) ((type *)arena_alloc(arena, count, sizeof(type)))

void *arena_copy(arena_t *arena, const void *data, size_t size);
char *arena_printf(arena_t *arena, const char *format, ...) PRINTF_LIKE(2);

// A dynamic array that doubles within its arena, so a steady workload stops allocating.
#define LIST_OF(type)                                                                              \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

// Doubles `*capacity` and returns a copy of `items` with that capacity. LIST_PUSH calls this.
void *arena_grow_array(arena_t *arena, const void *items, size_t *capacity, size_t item_size);

// Appends an item to `list` and returns its address. The caller initialises the item.
#define LIST_PUSH(arena, list)                                                                     \
    ((list).count == (list).capacity                                                               \
         ? (void)((list).items = arena_grow_array(arena, (list).items, &(list).capacity,           \
                                                  sizeof(__typeof__(*(list).items)[1])))           \
         : (void)0,                                                                                \
     &(list).items[(list).count++])
