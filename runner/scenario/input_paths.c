#include "runner/scenario/input_paths.h"

static void add_path(arena_t *arena, string_list_t *paths, const char *path) {
    if (*path && string_list_find(paths, path) == paths->count)
        *LIST_PUSH(arena, *paths) = arena_printf(arena, "%s", path);
}

void input_paths_add_scenario(arena_t *arena, string_list_t *paths, const scenario_t *scenario) {
    for (size_t i = 0; i < scenario->inputs.count; i++)
        add_path(arena, paths, scenario->inputs.items[i]->path);
    for (size_t i = 0; i < scenario->artifact_hashes.count; i++)
        add_path(arena, paths, scenario->artifact_hashes.items[i]->path);
    for (size_t i = 0; i < scenario->models.paths.count; i++)
        add_path(arena, paths, scenario->models.paths.items[i]);
}
