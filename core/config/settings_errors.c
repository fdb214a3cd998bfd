// Reports invalid settings with their file, line and key, and the expected value.
#include "core/config/settings_scope.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>

enum { MAX_COMPARED_LENGTH = 64 };

const char *setting_describe_expected(arena_t *arena, const setting_t *key) {
    switch (key->type) {
    case SETTING_DOUBLE:
    case SETTING_INTEGER:
        return arena_printf(arena, "%s from %.16g to %.16g",
                            key->type == SETTING_INTEGER ? "an integer" : "a number", key->min,
                            key->max);
    case SETTING_BOOL:
        return "true or false";
    case SETTING_CHOICE: {
        const char *choice_list = setting_get_choice_name(key, 0);
        for (size_t i = 1; setting_get_choice_name(key, i); i++)
            choice_list = arena_printf(arena, "%s%s%s", choice_list,
                                       setting_get_choice_name(key, i + 1) ? ", " : " or ",
                                       setting_get_choice_name(key, i));
        return choice_list;
    }
    case SETTING_STRING:
        return "a name of 1 to 200 bytes on one line";
    case SETTING_PATH:
        return "a file's path";
    case SETTING_STRING_LIST:
        return "a list of names";
    case SETTING_GROUP:
        return "a map of keys";
    default:
        return "a list of maps";
    }
}

static const char *join_key_path(arena_t *arena, const char *path, const char *name) {
    return *path ? arena_printf(arena, "%s.%s", path, name) : name;
}

static const char *get_scope_path(arena_t *arena, const settings_scope_t *scope) {
    if (!scope->parent)
        return "";
    return join_key_path(arena, get_scope_path(arena, scope->parent),
                         scope->name ? scope->name : arena_printf(arena, "%zu", scope->index));
}

const char *settings_scope_get_key_path(arena_t *arena, const settings_scope_t *scope,
                                        const char *name) {
    const char *path = get_scope_path(arena, scope);
    return name ? join_key_path(arena, path, name) : path;
}

// Reports `reason` for the key `name` of `scope`, using only the arena and error of `reporter`.
static bool report_error(const settings_scope_t *reporter, const settings_scope_t *scope,
                         const char *name, const char *reason) {
    // A default value has no source line, so use that of the nearest enclosing map in the input.
    const yaml_tree_node_t *node = name ? yaml_tree_find_child(scope->map, name) : NULL;
    for (const settings_scope_t *ancestor = scope; !node || !node->origin;
         ancestor = ancestor->parent)
        node = ancestor->map;
    const char *path = settings_scope_get_key_path(reporter->arena, scope, name);
    if (!node->line)
        return error_set_bad_input(reporter->error, "%s: %s: %s", node->origin, path, reason);
    return error_set_bad_input(reporter->error, "%s:%zu: %s: %s", node->origin, node->line, path,
                               reason);
}

bool settings_scope_report_error(const settings_scope_t *scope, const char *name,
                                 const char *reason) {
    return report_error(scope, scope, name, reason);
}

const settings_scope_t *settings_redirect_errors(arena_t *arena, const settings_scope_t *scope,
                                                 error_info_t *error) {
    settings_scope_t *view = arena_copy(arena, scope, sizeof *scope);
    view->arena = arena;
    view->error = error;
    return view;
}

static const char *get_number_format_hint(const setting_t *key, const char *text) {
    double number;
    if (!text || key->type > SETTING_INTEGER || text_parse_number(text, &number) ||
        !isdigit((unsigned char)text[strspn(text, "+-.")]))
        return "";
    if (strchr(text, ','))
        return "; write decimals with a point, and no thousands separator";
    return "; write the bare number, in the unit that ends the key's name";
}

static const char *describe_node(arena_t *arena, const yaml_tree_node_t *node) {
    if (node->kind == YAML_TREE_MAP)
        return "a map";
    if (node->kind == YAML_TREE_LIST)
        return "a list";
    return node->text ? arena_printf(arena, "`%.60s`", node->text) : "nothing";
}

bool settings_scope_report_bad_value(const settings_scope_t *scope, const setting_t *key,
                                     const yaml_tree_node_t *value) {
    const char *actual = describe_node(scope->arena, value);
    return settings_scope_report_error(scope, key->name,
                                       arena_printf(scope->arena, "expected %s, found %s%s",
                                                    setting_describe_expected(scope->arena, key),
                                                    actual,
                                                    get_number_format_hint(key, value->text)));
}

// Returns twice the Levenshtein distance from `a` (in lower case) to `b`, minus the length of their
// common prefix, so the result can be negative. The prefix counts because keys often differ only in
// their unit. Compares at most MAX_COMPARED_LENGTH bytes.
static int compute_key_dissimilarity(const char *a, const char *b) {
    int a_length = (int)strnlen(a, MAX_COMPARED_LENGTH),
        b_length = (int)strnlen(b, MAX_COMPARED_LENGTH);
    int row[MAX_COMPARED_LENGTH + 1] = {0}, prefix_length = 0;
    for (int j = 0; j <= b_length; j++)
        row[j] = j;
    for (int i = 1; i <= a_length; i++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= b_length; j++) {
            int substitution_cost = diagonal + (tolower((unsigned char)a[i - 1]) != b[j - 1]);
            int gap_cost = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
            diagonal = row[j];
            row[j] = substitution_cost < gap_cost ? substitution_cost : gap_cost;
        }
    }
    while (prefix_length < a_length && a[prefix_length] == b[prefix_length])
        prefix_length++;
    return 2 * row[b_length] - prefix_length;
}

// Returns the name of a group or list of `scope` that has a key `name`, or NULL.
static const char *find_owner_name(const settings_scope_t *scope, const char *name) {
    for (size_t i = 0; scope && i < scope->entries.count; i++)
        if (setting_find_key(scope->entries.items[i].key->keys, name))
            return scope->entries.items[i].key->name;
    return NULL;
}

// Names the group or list, inside `scope` or beside it, that has a key `name`. Returns "" for none.
static const char *get_misplaced_key_hint(const settings_scope_t *scope, const char *name) {
    const settings_scope_t *enclosing_scope = scope->item ? scope->parent->parent : scope->parent;
    const settings_scope_t *searched_scope = find_owner_name(scope, name) ? scope : enclosing_scope;
    const char *owner_name = find_owner_name(searched_scope, name);
    if (!owner_name)
        return "";
    arena_t *arena = scope->arena;
    return arena_printf(arena, "; `%s` is a key of `%s`", name,
                        join_key_path(arena, get_scope_path(arena, searched_scope), owner_name));
}

static bool report_unknown_key(const settings_scope_t *scope, const yaml_tree_node_t *node) {
    const char *nearest_name = NULL;
    for (size_t i = 0; i < scope->entries.count; i++) {
        const char *name = scope->entries.items[i].key->name;
        if (!nearest_name || compute_key_dissimilarity(node->key, name) <
                                 compute_key_dissimilarity(node->key, nearest_name))
            nearest_name = name;
    }
    return settings_scope_report_error(
        scope, node->key,
        arena_printf(scope->arena, "unknown key; the nearest valid key is `%s`%s",
                     nearest_name ? nearest_name : "", get_misplaced_key_hint(scope, node->key)));
}

bool settings_close(const settings_scope_t *scope) {
    for (const yaml_tree_node_t *node = scope->map ? scope->map->first_child : NULL; node;
         node = node->next_sibling)
        if (!node->is_consumed)
            return report_unknown_key(scope, node);
    for (size_t i = 0; i < scope->entries.count; i++) {
        const settings_entry_t *entry = &scope->entries.items[i];
        const setting_t *key = entry->key;
        if (key->default_value && !*key->default_value &&
            !yaml_tree_find_child(scope->map, key->name))
            return settings_scope_report_error(
                scope, key->name,
                arena_printf(scope->arena, "missing; expected %s",
                             setting_describe_expected(scope->arena, key)));
        for (size_t j = 0; j < entry->child_scope_count; j++)
            if (!settings_close(&entry->child_scopes[j]))
                return false;
    }
    return true;
}

// Reports `reason` for the key or list item that is bound to `field`. Returns false if there is
// none.
static bool report_key_error(const settings_scope_t *reporter, const settings_scope_t *scope,
                             const void *field, size_t size, const char *reason) {
    for (size_t i = 0; i < scope->entries.count; i++) {
        const settings_entry_t *entry = &scope->entries.items[i];
        for (size_t j = 0; j < entry->child_scope_count; j++) {
            const settings_scope_t *child_scope = &entry->child_scopes[j];
            if (report_key_error(reporter, child_scope, field, size, reason))
                return true;
            if (child_scope->item == field && entry->key->stride == size) {
                report_error(reporter, child_scope, NULL, reason);
                return true;
            }
        }
        if (entry->field == field && entry->key->size == size) {
            report_error(reporter, scope, entry->key->name, reason);
            return true;
        }
    }
    return false;
}

bool settings_reject_field(const settings_scope_t *scope, const void *field, size_t size,
                           const char *format, ...) {
    char reason[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    bool field_is_bound = report_key_error(scope, scope, field, size, reason);
    assert(field_is_bound);
    return false;
}
