// Table-driven settings. One table defines a module's keys: their types, defaults, ranges, error
// messages and rows in the reference page.
//
// A scope is one YAML map. Several modules bind their tables to the same scope; a key that none of
// them consumes is reported as unknown. Modules may also share a group, each with its own keys in
// it.
#pragma once

#include "core/config/yaml_tree.h"
#include "core/string_list.h"
#include "core/text.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef enum {
    SETTING_DOUBLE,      // double; NaN when unset
    SETTING_INTEGER,     // int64_t; -1 when unset
    SETTING_BOOL,        // bool
    SETTING_CHOICE,      // int, an index into `choices`; -1 when unset
    SETTING_STRING,      // const char *; NULL when unset
    SETTING_PATH,        // as SETTING_STRING; resolved to an absolute path if the file exists
    SETTING_STRING_LIST, // string_list_t
    SETTING_GROUP,       // a struct described by `keys`
    SETTING_LIST,        // LIST_OF a struct described by `keys`
} setting_type_t;

typedef struct setting {
    const char *name;
    setting_type_t type;
    bool is_registry;       // each row of `choices` points to a struct that begins with its name
    bool is_optional_group; // see KEY_OPTIONAL_GROUP
    bool is_selection;      // see KEY_SELECTION
    size_t offset, size;
    const char *default_value; // the default as YAML, or UNSET, or REQUIRED
    const char *description;
    double min, max;
    const char *const *choices; // NULL-terminated
    size_t stride;              // bytes from one choice's name, or one list item, to the next
    const struct setting *keys;
} setting_t;

#define UNSET NULL
#define REQUIRED ""

// A row names its key with the string `key`, so that renaming `member` cannot change a scenario's
// format. A table ends with {0}.
#define KEY(key, struct_type, member, kind, default_text, help_text)                               \
    .name = (key), .type = (kind), .offset = offsetof(struct_type, member),                        \
    .size = sizeof(((struct_type *)0)->member), .default_value = (default_text),                   \
    .description = (help_text)
#define KEY_DOUBLE(key, struct_type, member, default_text, minimum, maximum, help_text)            \
    {                                                                                              \
        KEY(key, struct_type, member, SETTING_DOUBLE, default_text, help_text), .min = (minimum),  \
                                                                                .max = (maximum)   \
    }
#define KEY_INTEGER(key, struct_type, member, default_text, minimum, maximum, help_text)           \
    {                                                                                              \
        KEY(key, struct_type, member, SETTING_INTEGER, default_text, help_text), .min = (minimum), \
                                                                                 .max = (maximum)  \
    }
#define KEY_BOOL(key, struct_type, member, default_text, help_text)                                \
    { KEY(key, struct_type, member, SETTING_BOOL, default_text, help_text) }
#define KEY_STRING(key, struct_type, member, default_text, help_text)                              \
    { KEY(key, struct_type, member, SETTING_STRING, default_text, help_text) }
#define KEY_PATH(key, struct_type, member, default_text, help_text)                                \
    { KEY(key, struct_type, member, SETTING_PATH, default_text, help_text) }
#define KEY_STRING_LIST(key, struct_type, member, help_text)                                       \
    { KEY(key, struct_type, member, SETTING_STRING_LIST, UNSET, help_text) }
// A list of names that selects everything if it is omitted. An empty list is rejected.
#define KEY_SELECTION(key, struct_type, member, help_text)                                         \
    { KEY(key, struct_type, member, SETTING_STRING_LIST, UNSET, help_text), .is_selection = true }
#define KEY_GROUP(key, struct_type, member, table, help_text)                                      \
    { KEY(key, struct_type, member, SETTING_GROUP, UNSET, help_text), .keys = (table) }
// A group that changes the scenario by having any key at all, even one at its default. If the
// document has none of its keys, all of them are derived.
#define KEY_OPTIONAL_GROUP(key, struct_type, member, table, help_text)                             \
    {                                                                                              \
        KEY(key, struct_type, member, SETTING_GROUP, UNSET, help_text), .keys = (table),           \
                                                                        .is_optional_group = true  \
    }
#define KEY_LIST(key, struct_type, member, default_text, table, help_text)                         \
    {                                                                                              \
        KEY(key, struct_type, member, SETTING_LIST, default_text, help_text),                      \
            .keys = (table), .stride = sizeof(*((struct_type *)0)->member.items)                   \
    }
// `rows` is an array of names, or of structs that begin with one.
#define KEY_CHOICE(key, struct_type, member, default_text, rows, help_text)                        \
    {                                                                                              \
        KEY(key, struct_type, member, SETTING_CHOICE, default_text, help_text),                    \
            .choices = (const char *const *)(rows), .stride = sizeof((rows)[0])                    \
    }
// A choice whose names are known only after binding. It is unset until settings_resolve_choice.
#define KEY_DEFERRED_CHOICE(key, struct_type, member, help_text)                                   \
    { KEY(key, struct_type, member, SETTING_CHOICE, UNSET, help_text) }
// `registry` is an array of pointers to structs that begin with a name, and ends with NULL.
#define KEY_REGISTRY(key, struct_type, member, default_text, registry, help_text)                  \
    {                                                                                              \
        KEY(key, struct_type, member, SETTING_CHOICE, default_text, help_text),                    \
            .choices = (const char *const *)(registry), .stride = sizeof(void *),                  \
            .is_registry = true                                                                    \
    }

#define MAX_DISTANCE_M 1e7   // the largest coordinate or distance
#define MAX_DURATION_S 3.2e7 // the longest duration, about a year

typedef struct settings_scope settings_scope_t;

// Creates the root scope for `map`. `error` receives every later error of this scope and its
// descendants.
settings_scope_t *settings_open(arena_t *arena, yaml_tree_node_t *map, error_info_t *error);

typedef struct {
    // A file name that is not found relative to its document is looked up here. May be NULL.
    const char *builtin_directory;
    // The document is from settings_to_yaml, so a file name in it is always that of a built-in
    // file.
    bool has_resolved_paths;
    // The document says `version: 1`. An empty KEY_SELECTION then equals an omitted one, and the
    // path of a built-in file of another installation refers to that of this one.
    bool is_version_1;
} settings_options_t;

// Sets the options of the root `scope`, for the tables that are bound afterwards.
void settings_set_options(settings_scope_t *scope, settings_options_t options);

// Returns a view of `scope` for REJECT that allocates in `arena` and reports to `error`. Rejecting
// a field through it gives the same message, and writes nothing to `scope` or its arena.
const settings_scope_t *settings_redirect_errors(arena_t *arena, const settings_scope_t *scope,
                                                 error_info_t *error);

// Allocates a struct of `size` bytes and fills the members that `keys` describes from `scope`.
// Returns NULL if a value is invalid.
void *settings_bind(settings_scope_t *scope, const setting_t *keys, size_t size);

// Loads the deferred choice that is bound to `field`, as an index into the NULL-terminated
// `choices`, which must outlive the scope. Returns false if the value is not among them.
bool settings_resolve_choice(settings_scope_t *scope, int *field, const char *const *choices);

// Returns a deep copy of `keys` in which every deferred choice has `choices`. The reference page
// and the JSON schema need such a table.
const setting_t *settings_copy_with_choices(arena_t *arena, const setting_t *keys,
                                            const char *const *choices);

// Returns the scope of item `index` of `list`, which must be bound directly to `scope`.
settings_scope_t *settings_get_item_scope(const settings_scope_t *scope, const void *list,
                                          size_t index);

// Returns false if a required key is missing or a key was not consumed by any table. The error for
// an unknown key suggests the nearest valid one.
bool settings_close(const settings_scope_t *scope);

// Rejects a key of the document that no table of `scope` has consumed and that `keys` declares,
// unless it is at its default. `keys` is the table of the unselected choice `choice_name` of the
// key `selector_name`.
bool settings_check_unselected_keys(settings_scope_t *scope, const setting_t *keys,
                                    const char *selector_name, const char *choice_name);

// Rejects the bound `field` for a reason that its range cannot express. The error names its file,
// line and key. Returns false.
bool settings_reject_field(const settings_scope_t *scope, const void *field, size_t size,
                           const char *format, ...) PRINTF_LIKE(4);
#define REJECT(scope, field, ...) settings_reject_field(scope, &(field), sizeof(field), __VA_ARGS__)

// Returns the current values of `selected_object` as YAML, or of every struct bound to `scope` if
// it is NULL. A built-in file is written as its name. An empty KEY_SELECTION is written only for a
// `selected_object`, whose text must therefore be loaded with `is_version_1`.
char *settings_to_yaml(arena_t *arena, const settings_scope_t *scope, const void *selected_object);

// Like settings_to_yaml for every struct, but writes each derived value as a comment, so that it
// follows later edits. A value is derived if the document omits it and it differs from its table's
// default.
char *settings_to_editable_yaml(arena_t *arena, const settings_scope_t *scope);

// Writes one Markdown table row per key, with `prefix` before its name.
void settings_write_reference(FILE *out, const setting_t *keys, const char *prefix);

// Sets `*number` to `default_value` if it is unset (NaN).
static inline void settings_apply_default(double *number, double default_value) {
    if (isnan(*number))
        *number = default_value;
}

// Returns the name of choice `index`, or NULL if `index` equals the number of choices.
static inline const char *setting_get_choice_name(const setting_t *key, size_t index) {
    const char *row;
    memcpy(&row, (const char *)key->choices + index * key->stride, sizeof row);
    return key->is_registry && row ? *(const char *const *)row : row;
}

// Returns the index of the choice named `text`, ignoring case, or -1.
int setting_find_choice(const setting_t *key, const char *text);
