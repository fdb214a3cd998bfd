// A growable list of strings, allocated in an arena.
#pragma once

#include "core/arena.h"

typedef LIST_OF(const char *) string_list_t;

// Returns the index of the first item that equals `string`, or `list->count` if there is none.
size_t string_list_find(const string_list_t *list, const char *string);
