// Resolves the paths in a document, and maps built-in files to their names and back.
#include "core/config/settings_scope.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

// Sets `absolute_path` to that of the built-in file `name`. Returns false if there is none.
static bool find_builtin_file(const settings_scope_t *scope, const char *name,
                              char absolute_path[PATH_MAX]) {
    const char *directory = scope->options.builtin_directory;
    if (!directory || !*name || *name == '.' || strchr(name, '/'))
        return false;
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s", directory, name) < PATH_MAX &&
           realpath(path, absolute_path);
}

static bool has_suffix(const char *text, const char *suffix) {
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

// Version 1 stored a built-in file as an absolute path, into an installation or a source tree. A
// `configs` directory that exists may be the user's, so a file missing from it stays an error.
static bool is_path_into_other_installation(arena_t *arena, const char *path) {
    const char *directory = dirname(arena_printf(arena, "%s", path));
    return *path == '/' && (has_suffix(directory, "/share/shoal/configs") ||
                            (has_suffix(directory, "/configs") && access(directory, F_OK) != 0));
}

// A relative path in a file is resolved against that file's directory, and one in a flag against
// the working directory.
const char *settings_scope_resolve_path(const settings_scope_t *scope,
                                        const yaml_tree_node_t *node) {
    arena_t *arena = scope->arena;
    const char *path = node->text, *name = node->text;
    if (node->line && *path != '/') {
        const char *directory = scope->options.has_resolved_paths
                                    ? scope->options.builtin_directory
                                    : dirname(arena_printf(arena, "%s", node->origin));
        path = arena_printf(arena, "%s/%s", directory, path);
    }
    if (scope->options.is_version_1 && is_path_into_other_installation(arena, name))
        name = strrchr(name, '/') + 1;
    char absolute_path[PATH_MAX];
    if (realpath(path, absolute_path) || find_builtin_file(scope, name, absolute_path))
        return arena_printf(arena, "%s", absolute_path);
    return node->text;
}

const char *settings_scope_abbreviate_path(const settings_scope_t *scope, const char *path) {
    const char *slash = strrchr(path, '/');
    char builtin_path[PATH_MAX];
    if (slash && find_builtin_file(scope, slash + 1, builtin_path) &&
        strcmp(builtin_path, path) == 0)
        return slash + 1;
    return path;
}
