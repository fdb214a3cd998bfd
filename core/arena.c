#include "core/arena.h"

#include <sanitizer/asan_interface.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 32 << 10, VECTOR_BYTES = 64, WORD_BYTES = 16 };

#ifdef __SANITIZE_ADDRESS__
enum { GUARD_BYTES = 16 };
#else
enum { GUARD_BYTES = 0 };
#endif

typedef struct block {
    struct block *next;
} block_t;

struct arena {
    block_t *blocks;
    char *cursor, *end;
    bool is_in_buffer; // it has no blocks, and `cursor` and `end` lie in the caller's buffer
};

static void *check_allocation(void *memory) {
    if (!memory) {
        fputs("shoal: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

arena_t *arena_new(void) {
    return check_allocation(calloc(1, sizeof(arena_t)));
}

arena_t *arena_new_in_buffer(void *buffer, size_t size) {
    assert(size >= sizeof(arena_t));
    arena_t *arena = buffer;
    *arena = (arena_t){
        .cursor = (char *)(arena + 1), .end = (char *)buffer + size, .is_in_buffer = true};
    return arena;
}

void arena_destroy(arena_t **arena) {
    if (!*arena)
        return;
    for (block_t *block = (*arena)->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    if (!(*arena)->is_in_buffer)
        free(*arena);
    *arena = NULL;
}

static char *add_block(arena_t *arena, size_t capacity, bool is_zeroed) {
    if (arena->is_in_buffer)
        return check_allocation(NULL);
    block_t *block = check_allocation(is_zeroed ? calloc(1, sizeof *block + capacity)
                                                : malloc(sizeof *block + capacity));
    block->next = arena->blocks;
    arena->blocks = block;
    ASAN_POISON_MEMORY_REGION(block + 1, capacity);
    return (char *)(block + 1);
}

// No page is touched before it is needed, since a thousand agents each hold several arenas. A
// shared block is therefore zeroed one allocation at a time, and a large allocation has its own
// block.
void *arena_alloc(arena_t *arena, size_t count, size_t item_size) {
    assert(item_size == 0 || count < SIZE_MAX / 2 / item_size);
    size_t total_bytes = count * item_size;
    size_t alignment = total_bytes >= VECTOR_BYTES ? VECTOR_BYTES : WORD_BYTES;
    size_t required_bytes = total_bytes + alignment + GUARD_BYTES;
    bool uses_shared_block = required_bytes <= BLOCK_BYTES / 4 || arena->is_in_buffer;
    if (uses_shared_block &&
        (!arena->cursor || (size_t)(arena->end - arena->cursor) < required_bytes)) {
        arena->cursor = add_block(arena, BLOCK_BYTES, false);
        arena->end = arena->cursor + BLOCK_BYTES;
    }
    char *start = uses_shared_block ? arena->cursor : add_block(arena, required_bytes, true);
    start += -(uintptr_t)start & (alignment - 1);
    ASAN_UNPOISON_MEMORY_REGION(start, total_bytes);
    if (!uses_shared_block)
        return start;
    arena->cursor = start + total_bytes + GUARD_BYTES;
    return memset(start, 0, total_bytes);
}

void *arena_copy(arena_t *arena, const void *data, size_t size) {
    void *copy = arena_alloc(arena, size, 1);
    return size ? memcpy(copy, data, size) : copy;
}

char *arena_printf(arena_t *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = arena_alloc(arena, size, 1);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

void *arena_grow_array(arena_t *arena, const void *items, size_t *capacity, size_t item_size) {
    size_t old_capacity = *capacity;
    *capacity = old_capacity ? 2 * old_capacity : 4;
    void *new_items = arena_alloc(arena, *capacity, item_size);
    return old_capacity ? memcpy(new_items, items, old_capacity * item_size) : new_items;
}
