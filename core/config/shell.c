#include "core/config/shell.h"

#include <ctype.h>
#include <string.h>

const char *shell_quote_argument(arena_t *arena, const char *argument) {
    const char *cursor = argument;
    while (*cursor && (isalnum((unsigned char)*cursor) || strchr("_-+=.,/:@%", *cursor)))
        cursor++;
    if (!*cursor && *argument)
        return argument;
    // A single quote expands to four bytes. The arena zeroes the buffer, which terminates it.
    char *quoted = arena_alloc(arena, 4 * strlen(argument) + sizeof "''", 1);
    char *end = quoted;
    *end++ = '\'';
    for (cursor = argument; *cursor; cursor++) {
        if (*cursor == '\'')
            end = stpcpy(end, "'\\''");
        else
            *end++ = *cursor;
    }
    *end = '\'';
    return quoted;
}

const char *shell_append_options(arena_t *arena, const char *command, const char *flag,
                                 const string_list_t *values) {
    for (size_t i = 0; i < values->count; i++)
        command = arena_printf(arena, "%s %s %s", command, flag,
                               shell_quote_argument(arena, values->items[i]));
    return command;
}

const char *shell_path_to_operand(arena_t *arena, const char *path) {
    return path[0] == '-' ? arena_printf(arena, "./%s", path) : path;
}
