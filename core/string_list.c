#include "core/string_list.h"

#include <string.h>

size_t string_list_find(const string_list_t *list, const char *string) {
    size_t index = 0;
    while (index < list->count && strcmp(list->items[index], string) != 0)
        index++;
    return index;
}
