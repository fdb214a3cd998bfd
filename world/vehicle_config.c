#include "world/vehicle_config.h"

#include <string.h>

int64_t vehicle_list_find_address(const vehicle_list_t *vehicles, const char *id) {
    for (size_t i = 0; i < vehicles->count; i++)
        if (strcmp(vehicles->items[i].id, id) == 0)
            return (int64_t)i;
    return -1;
}
