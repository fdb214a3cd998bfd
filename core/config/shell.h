// Builds command lines: quotes arguments for a POSIX shell, and keeps paths apart from options.
#pragma once

#include "core/string_list.h"

// Returns `argument` in single quotes, or unchanged if a shell would read it literally.
const char *shell_quote_argument(arena_t *arena, const char *argument);

// Returns `command` followed by " FLAG VALUE" for each of `values`, which are quoted as needed.
const char *shell_append_options(arena_t *arena, const char *command, const char *flag,
                                 const string_list_t *values);

// Returns `path`, with "./" prepended if it starts with a dash and would be parsed as an option.
const char *shell_path_to_operand(arena_t *arena, const char *path);
