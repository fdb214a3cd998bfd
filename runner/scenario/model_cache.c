#include "runner/scenario/model_cache.h"

#include "core/os/files.h"

#include <string.h>

model_t *model_list_find(const model_list_t *list, const char *purpose) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i]->purpose, purpose) == 0)
            return list->items[i];
    return NULL;
}

model_t *model_read_file_or_builtin(arena_t *arena, const char *file, bool is_path,
                                    error_info_t *error) {
    const char *builtin_path =
        files_get_installed_path(arena, arena_printf(arena, "share/shoal/configs/%s", file));
    if (is_path || files_path_exists(builtin_path))
        return model_read_file(arena, is_path ? file : builtin_path, error);
    error_set_bad_input(error, "`%s` is neither a file nor a built-in model", file);
    return NULL;
}

static model_t *load_compatible_model(const model_cache_t *cache,
                                      const model_requirement_t *requirement) {
    // The loader makes the path of every existing file absolute, so a relative path names a
    // built-in model.
    error_info_t error;
    model_t *model = model_list_find(&cache->overrides, requirement->purpose);
    if (!model)
        model = model_read_file_or_builtin(cache->arena, *requirement->path,
                                           **requirement->path == '/', &error);
    if (!model)
        REJECT(cache->scope, *requirement->path, "expected a model, but %s", error.message);
    else if (strcmp(model->purpose, requirement->purpose) != 0)
        REJECT(cache->scope, *requirement->path, "expected a %s, but %s is a %.60s",
               requirement->purpose, *requirement->path, model->purpose);
    else if (!requirement->is_compatible(model, &error))
        REJECT(cache->scope, *requirement->path, "%s is incompatible: %s", *requirement->path,
               error.message);
    else
        return model;
    return NULL;
}

model_t *model_cache_load(model_cache_t *cache, const model_requirement_t *requirement) {
    model_t *model = model_list_find(&cache->loaded, requirement->purpose);
    if (model)
        return model;
    model = load_compatible_model(cache, requirement);
    if (!model)
        return NULL;
    *LIST_PUSH(cache->arena, cache->loaded) = model;
    if (!model_list_find(&cache->overrides, requirement->purpose))
        *LIST_PUSH(cache->arena, cache->paths) = *requirement->path;
    return model;
}
