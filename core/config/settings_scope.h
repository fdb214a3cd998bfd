// The settings loader's internal state, shared by its reader, its error reports and its writer.
#pragma once

#include "core/config/settings.h"

// One key of one bound struct.
typedef struct {
    const setting_t *key;
    void *field;
    const void *object;
    settings_scope_t *child_scopes; // a group's scope, or one for each item of a list
    size_t child_scope_count;
} settings_entry_t;

struct settings_scope {
    arena_t *arena;
    error_info_t *error;
    settings_options_t options;
    const settings_scope_t *parent;
    const char *name; // NULL for a list's item, which has an index
    size_t index;
    yaml_tree_node_t *map; // NULL if the document omits it
    const void *item;      // the struct of a list's item
    LIST_OF(settings_entry_t) entries;
};

// Returns the first entry for the key `name`, which must be bound. Groups with the same name share
// its child scope.
const settings_entry_t *settings_scope_find_entry(const settings_scope_t *scope, const char *name);

// Returns whether the document omits the key of `entry` and its value differs from the default.
bool settings_scope_is_derived(const settings_scope_t *scope, const settings_entry_t *entry);

// Returns the absolute path of the file that `node` names, or its text if there is no such file.
const char *settings_scope_resolve_path(const settings_scope_t *scope,
                                        const yaml_tree_node_t *node);

// Returns the name of the built-in file at `path`, or `path` if it is not one.
const char *settings_scope_abbreviate_path(const settings_scope_t *scope, const char *path);

// Returns the key `name` of the table `keys`, or NULL if it has none or `keys` is NULL.
const setting_t *setting_find_key(const setting_t *keys, const char *name);

// Parses `text` into the `field` of the scalar `key`. Returns false if it is not a valid value.
bool setting_parse_scalar(const setting_t *key, const char *text, void *field);

// Returns the dotted path of the key `name` of `scope`, or of the scope itself if `name` is NULL.
const char *settings_scope_get_key_path(arena_t *arena, const settings_scope_t *scope,
                                        const char *name);

// Describes the values that `key` accepts, as in "a number from 0 to 1".
const char *setting_describe_expected(arena_t *arena, const setting_t *key);

// Reports `reason` for the key `name` of `scope`, or for the scope itself if `name` is NULL.
// Returns false.
bool settings_scope_report_error(const settings_scope_t *scope, const char *name,
                                 const char *reason);

// Reports a value of the wrong kind or out of range. Returns false.
bool settings_scope_report_bad_value(const settings_scope_t *scope, const setting_t *key,
                                     const yaml_tree_node_t *value);
