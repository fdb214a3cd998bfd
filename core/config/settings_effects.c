#include "core/config/settings_effects.h"

#include "core/config/settings_scope.h"
#include "core/config/yaml_tree_edit.h"

#include <stdlib.h>

typedef struct {
    const effect_rule_t *rule;
    const void *context;
    bool is_selector_overridden;
    ineffective_key_list_t *dropped_keys;
} search_t;

#define NO_INDEX SIZE_MAX

// A number this close to its limit is the limit after rounding, as 6.2 is for 6.172.
#define LIMIT_TOLERANCE 0.02

// A path or pattern ends at a space or at the end of its string.
static bool is_path_end(const char *path) {
    return !*path || *path == ' ';
}

static const char *skip_segment(const char *path) {
    path += strcspn(path, ". ");
    return path + (*path == '.');
}

static const char *skip_pattern(const char *patterns) {
    patterns += strcspn(patterns, " ");
    return patterns + (*patterns == ' ');
}

static bool starts_with_segment(const char *path, const char *name) {
    size_t length = strcspn(path, ". ");
    return strncmp(path, name, length) == 0 && !name[length];
}

static const settings_entry_t *find_entry(const settings_scope_t *scope, const char *path) {
    for (size_t i = 0; i < scope->entries.count; i++) {
        const settings_entry_t *entry = &scope->entries.items[i];
        if (!starts_with_segment(path, entry->key->name))
            continue;
        const char *rest = skip_segment(path);
        if (is_path_end(rest))
            return entry;
        bool is_list = entry->key->type == SETTING_LIST;
        size_t index = is_list ? strtoul(rest, NULL, 10) : 0;
        if (index >= entry->child_scope_count)
            return NULL;
        return find_entry(&entry->child_scopes[index], is_list ? skip_segment(rest) : rest);
    }
    return NULL;
}

const void *settings_find_field(const settings_scope_t *scope, const char *path) {
    const settings_entry_t *entry = find_entry(scope, path);
    return entry ? entry->field : NULL;
}

size_t settings_count_items(const settings_scope_t *scope, const char *path) {
    const settings_entry_t *entry = find_entry(scope, path);
    return entry ? entry->child_scope_count : 0;
}

static bool are_scalars_equal(const setting_t *key, const void *first, const void *second) {
    if (key->type == SETTING_DOUBLE)
        return *(const double *)first == *(const double *)second;
    if (key->type < SETTING_STRING)
        return memcmp(first, second, key->size) == 0;
    const char *first_text = *(const char *const *)first;
    const char *second_text = *(const char *const *)second;
    return first_text && second_text && strcmp(first_text, second_text) == 0;
}

bool settings_restore_derived_key(const settings_scope_t *scope,
                                  const ineffective_key_t *dropped_key) {
    const void *field = dropped_key->value ? settings_find_field(scope, dropped_key->path) : NULL;
    if (!field || !are_scalars_equal(dropped_key->key, dropped_key->value, field))
        return false;
    yaml_tree_append_node(dropped_key->map, dropped_key->node);
    return true;
}

static bool is_at_default(const settings_entry_t *entry, const yaml_tree_node_t *node) {
    const setting_t *key = entry->key;
    if (key->type >= SETTING_STRING_LIST)
        return !node->child_count;
    if (!key->default_value)
        return false;
    if (strcmp(node->text, key->default_value) == 0)
        return true; // the field of a path holds it resolved
    max_align_t default_value;
    return setting_parse_scalar(key, key->default_value, &default_value) &&
           are_scalars_equal(key, entry->field, &default_value);
}

// Returns whether a flag set a node that `pattern` matches below `node`, or replaced a parent of
// it.
static bool is_overridden(const yaml_tree_node_t *node, const char *pattern) {
    if (!node->line)
        return true;
    if (is_path_end(pattern))
        return false;
    for (const yaml_tree_node_t *child = node->first_child; child; child = child->next_sibling)
        if ((node->kind == YAML_TREE_LIST || starts_with_segment(pattern, child->key)) &&
            is_overridden(child, skip_segment(pattern)))
            return true;
    return false;
}

static void drop_key(const search_t *search, const settings_scope_t *scope,
                     const settings_entry_t *entry, yaml_tree_node_t *node, double limit) {
    const effect_rule_t *rule = search->rule;
    const setting_t *key = entry->key;
    arena_t *arena = scope->arena;
    error_info_t error;
    settings_scope_report_error(
        settings_redirect_errors(arena, scope, &error), key->name,
        arena_printf(arena, "has no effect%s, since %s",
                     rule->get_limit ? arena_printf(arena, " above %g", limit) : "", rule->cause));
    ineffective_key_t *dropped_key = LIST_PUSH(arena, *search->dropped_keys);
    *dropped_key = (ineffective_key_t){.path = settings_scope_get_key_path(arena, scope, key->name),
                                       .message = arena_printf(arena, "%s", error.message),
                                       .flag = node->line ? NULL : node->origin,
                                       .is_selector_overridden = search->is_selector_overridden,
                                       .key = key,
                                       .map = scope->map,
                                       .node = node};
    if (rule->get_limit) {
        node->text = arena_printf(arena, "%.17g", limit);
        dropped_key->action = "the key is lowered to that limit";
    } else if (rule->disables_item) {
        yaml_tree_remove_node(scope->parent->map, scope->map);
        scope->map->first_child = NULL; // so that no later rule reports the item again
        dropped_key->action = "the item is dropped";
    } else {
        yaml_tree_remove_node(scope->map, node);
        dropped_key->action = "the key is dropped";
        dropped_key->value = key->type < SETTING_STRING_LIST ? entry->field : NULL;
    }
}

static void check_key(const search_t *search, const settings_scope_t *scope,
                      const settings_entry_t *entry, size_t index) {
    const effect_rule_t *rule = search->rule;
    yaml_tree_node_t *node = yaml_tree_find_child(scope->map, entry->key->name);
    if (!node || is_at_default(entry, node))
        return;
    effect_query_t query = {search->context, index, entry->field, scope->map};
    double limit = rule->get_limit ? rule->get_limit(&query) : NAN;
    if (rule->get_limit ? *(const double *)entry->field > limit * (1 + LIMIT_TOLERANCE)
                        : !rule->applies(&query))
        drop_key(search, scope, entry, node, limit);
}

// Checks the keys of `scope` that `pattern` matches. An empty pattern matches all of them.
static void check_matching_keys(const search_t *search, const settings_scope_t *scope,
                                const char *pattern, size_t index) {
    const char *rest = skip_segment(pattern);
    for (size_t i = 0; scope->map && i < scope->entries.count; i++) {
        const settings_entry_t *entry = &scope->entries.items[i];
        if (!is_path_end(pattern) && !starts_with_segment(pattern, entry->key->name))
            continue;
        if (entry->key->type == SETTING_GROUP)
            check_matching_keys(search, entry->child_scopes, rest, index);
        else if (is_path_end(rest))
            check_key(search, scope, entry, index);
        else
            for (size_t j = 0; j < entry->child_scope_count; j++)
                check_matching_keys(search, &entry->child_scopes[j], skip_segment(rest),
                                    index == NO_INDEX ? j : index);
    }
}

void settings_drop_ineffective_keys(const settings_scope_t *scope, const effect_rule_t *rule,
                                    const void *context, ineffective_key_list_t *dropped_keys) {
    search_t search = {.rule = rule, .context = context, .dropped_keys = dropped_keys};
    for (const char *pattern = rule->selectors; pattern && *pattern;
         pattern = skip_pattern(pattern))
        search.is_selector_overridden |= is_overridden(scope->map, pattern);
    for (const char *pattern = rule->keys; *pattern; pattern = skip_pattern(pattern))
        check_matching_keys(&search, scope, pattern, NO_INDEX);
}
