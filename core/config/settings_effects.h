// Finds the keys of a document that can have no effect, by rules that state when each key applies.
#pragma once

#include "core/config/settings.h"

// The key that a rule is asked about.
typedef struct {
    const void *context;         // as passed to settings_drop_ineffective_keys
    size_t index;                // of the item that the first N of the key's pattern matched
    const void *value;           // the key's bound field
    const yaml_tree_node_t *map; // the map that holds the key
} effect_query_t;

typedef struct {
    // Dotted patterns, separated by spaces. N matches each item of a list, and a group matches
    // every key in it.
    const char *keys;
    // Returns whether the key can have an effect. NULL if `get_limit` is set.
    bool (*applies)(const effect_query_t *query);
    // Why it has none, and what would make it apply. It follows "has no effect, since".
    const char *cause;
    // Patterns of the keys that decide whether it applies and that a sweep may vary. May be NULL.
    const char *selectors;
    // Returns the value above which the key, a number, has no further effect.
    double (*get_limit)(const effect_query_t *query);
    bool disables_item; // the whole list item that holds the key has no effect
} effect_rule_t;

typedef struct {
    const char *path;
    const char *message;         // with the file, line, key and cause
    const char *action;          // how the document was changed, as in "the key is dropped"
    const char *flag;            // the flag that set the key; NULL if it is from the file
    bool is_selector_overridden; // a flag set one of the rule's selectors
    const setting_t *key;
    yaml_tree_node_t *map, *node;
    const void *value; // NULL if it cannot be a derived value
} ineffective_key_t;

typedef LIST_OF(ineffective_key_t) ineffective_key_list_t;

// Removes from the document of the root `scope` each key that does not apply by `rule` and is not
// at its default, and appends it to `dropped_keys`. A number above its limit is lowered instead.
// The bound structs do not change, so bind the document again afterwards.
void settings_drop_ineffective_keys(const settings_scope_t *scope, const effect_rule_t *rule,
                                    const void *context, ineffective_key_list_t *dropped_keys);

// `scope` is the root of the document as bound again without `dropped_key`. If the key had the
// value that is now derived for it, puts it back into the document and returns true.
bool settings_restore_derived_key(const settings_scope_t *scope,
                                  const ineffective_key_t *dropped_key);

// Returns the field that is bound to the dotted `path` below `scope`, or NULL if there is none.
const void *settings_find_field(const settings_scope_t *scope, const char *path);

// Returns the item count of the list at `path` below `scope`, or 0 if no such key is bound.
size_t settings_count_items(const settings_scope_t *scope, const char *path);
