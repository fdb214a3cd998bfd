// Loads the values of a YAML tree into the structs that key tables describe.
#include "core/config/settings_scope.h"
#include "core/utf8.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_STRING_BYTES = 200, MAX_LIST_ITEMS = 100000 };

int setting_find_choice(const setting_t *key, const char *text) {
    for (size_t i = 0; setting_get_choice_name(key, i); i++)
        if (strcasecmp(setting_get_choice_name(key, i), text) == 0)
            return (int)i;
    return -1;
}

static bool parse_bool(const char *text, bool *value) {
    static const char *const literals[] = {"false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; i < COUNT_OF(literals); i++)
        if (strcasecmp(literals[i], text) == 0) {
            *value = i % 2;
            return true;
        }
    return false;
}

static bool is_single_line(const char *text, size_t max_length) {
    return *text && strlen(text) <= max_length && utf8_is_printable(text);
}

bool setting_parse_scalar(const setting_t *key, const char *text, void *field) {
    double number;
    switch (key->type) {
    case SETTING_DOUBLE:
    case SETTING_INTEGER:
        if (!text_parse_number(text, &number) || number < key->min || number > key->max)
            return false;
        if (key->type == SETTING_DOUBLE)
            *(double *)field = number;
        else
            *(int64_t *)field = (int64_t)number;
        return key->type == SETTING_DOUBLE || number == floor(number);
    case SETTING_BOOL:
        return parse_bool(text, field);
    case SETTING_CHOICE:
        *(int *)field = setting_find_choice(key, text);
        return *(int *)field >= 0;
    default:
        *(const char **)field = text;
        return is_single_line(text, key->type == SETTING_PATH ? PATH_MAX : MAX_STRING_BYTES);
    }
}

static bool is_deferred_choice(const setting_t *key) {
    return key->type == SETTING_CHOICE && !key->choices;
}

static bool is_required(const setting_t *key) {
    return key->default_value && !*key->default_value;
}

static void load_default(const setting_t *key, void *field) {
    if (is_required(key))
        return; // settings_close reports it, after any misspelt key that may be the cause
    if (key->default_value) {
        bool default_is_valid = setting_parse_scalar(key, key->default_value, field);
        assert(default_is_valid);
    } else if (key->type == SETTING_DOUBLE) {
        *(double *)field = NAN;
    } else if (key->type == SETTING_INTEGER) {
        *(int64_t *)field = -1;
    } else if (key->type == SETTING_CHOICE) {
        *(int *)field = -1;
    }
}

static bool load_scalar(const settings_scope_t *scope, const settings_entry_t *entry,
                        const yaml_tree_node_t *node) {
    const setting_t *key = entry->key;
    if (!node || is_deferred_choice(key)) {
        load_default(key, entry->field);
        return true;
    }
    if (!node->text || !setting_parse_scalar(key, node->text, entry->field))
        return settings_scope_report_bad_value(scope, key, node);
    if (key->type == SETTING_PATH)
        *(const char **)entry->field = settings_scope_resolve_path(scope, node);
    return true;
}

typedef union {
    double number;
    int64_t integer;
    int choice;
    bool flag;
    const char *text;
} scalar_value_t;

static bool equals_default(const setting_t *key, const void *field) {
    scalar_value_t default_value = {.integer = 0};
    load_default(key, &default_value);
    if (key->type != SETTING_STRING && key->type != SETTING_PATH)
        return memcmp(&default_value, field, key->size) == 0;
    const char *text = *(const char *const *)field;
    return text && default_value.text ? strcmp(text, default_value.text) == 0
                                      : text == default_value.text;
}

bool settings_scope_is_derived(const settings_scope_t *scope, const settings_entry_t *entry) {
    const setting_t *key = entry->key;
    if (key->type > SETTING_STRING_LIST || yaml_tree_find_child(scope->map, key->name))
        return false;
    if (key->type == SETTING_STRING_LIST)
        return ((const string_list_t *)entry->field)->count;
    return !equals_default(key, entry->field);
}

const setting_t *setting_find_key(const setting_t *keys, const char *name) {
    for (const setting_t *key = keys; key && key->name; key++)
        if (strcmp(key->name, name) == 0)
            return key;
    return NULL;
}

// Returns whether `node` gives `key` the value that it would have without `node`.
static bool holds_default(const setting_t *key, const yaml_tree_node_t *node) {
    if (key->type < SETTING_STRING_LIST) {
        scalar_value_t value = {.integer = 0};
        return node->text && !is_required(key) && !is_deferred_choice(key) &&
               setting_parse_scalar(key, node->text, &value) && equals_default(key, &value);
    }
    if (key->type != SETTING_GROUP || node->kind != YAML_TREE_MAP)
        return !node->text && !node->child_count;
    for (const yaml_tree_node_t *child = node->first_child; child; child = child->next_sibling) {
        const setting_t *child_key = setting_find_key(key->keys, child->key);
        if (!child_key || !holds_default(child_key, child))
            return false;
    }
    return true;
}

bool settings_check_unselected_keys(settings_scope_t *scope, const setting_t *keys,
                                    const char *selector_name, const char *choice_name) {
    for (const setting_t *key = keys; key && key->name; key++) {
        yaml_tree_node_t *node = yaml_tree_find_child(scope->map, key->name);
        if (!node || node->is_consumed)
            continue;
        if (!holds_default(key, node))
            return settings_scope_report_error(scope, key->name,
                                               arena_printf(scope->arena,
                                                            "expected `%s: %s` beside it",
                                                            selector_name, choice_name));
        node->is_consumed = true;
    }
    return true;
}

static bool load_string_list(const settings_scope_t *scope, const settings_entry_t *entry,
                             const yaml_tree_node_t *list) {
    if (entry->key->is_selection && list && list->kind == YAML_TREE_LIST && !list->child_count &&
        !scope->options.is_version_1)
        return settings_scope_report_error(
            scope, entry->key->name,
            "expected at least one name, found an empty list; omit the key to select all");
    string_list_t *strings = entry->field;
    for (const yaml_tree_node_t *item = list ? list->first_child : NULL; item;
         item = item->next_sibling) {
        const char **string = LIST_PUSH(scope->arena, *strings);
        if (!item->text || !setting_parse_scalar(entry->key, item->text, string))
            return settings_scope_report_bad_value(scope, entry->key, item);
    }
    return true;
}

static bool load_keys(settings_scope_t *scope, const setting_t *keys, void *object);

static settings_scope_t make_child_scope(const settings_scope_t *parent, const char *name,
                                         yaml_tree_node_t *map) {
    return (settings_scope_t){.arena = parent->arena,
                              .error = parent->error,
                              .options = parent->options,
                              .parent = parent,
                              .name = name,
                              .map = map};
}

static bool load_list(const settings_scope_t *scope, settings_entry_t *entry,
                      yaml_tree_node_t *node) {
    const setting_t *key = entry->key;
    if (!node && key->default_value) {
        node = yaml_tree_parse(scope->arena, NULL, key->default_value, strlen(key->default_value),
                               scope->error);
        assert(node);
    }
    size_t item_count = node ? node->child_count : 0;
    char *items = arena_alloc(scope->arena, item_count, key->stride);
    LIST_OF(char) list = {items, item_count, item_count};
    memcpy(entry->field, &list, sizeof list);

    settings_scope_t *list_scope = ARENA_NEW(scope->arena, settings_scope_t, 1);
    *list_scope = make_child_scope(scope, key->name, node);
    entry->child_scopes = ARENA_NEW(scope->arena, settings_scope_t, item_count);
    entry->child_scope_count = item_count;
    size_t index = 0;
    for (yaml_tree_node_t *item = node ? node->first_child : NULL; item;
         item = item->next_sibling, index++) {
        settings_scope_t *item_scope = &entry->child_scopes[index];
        *item_scope = make_child_scope(list_scope, NULL, item);
        item_scope->index = index;
        item_scope->item = items + index * key->stride;
        if (item->kind != YAML_TREE_MAP)
            return settings_scope_report_error(item_scope, NULL, "expected a map of keys");
        if (!load_keys(item_scope, key->keys, items + index * key->stride))
            return false;
    }
    return true;
}

const settings_entry_t *settings_scope_find_entry(const settings_scope_t *scope, const char *name) {
    const settings_entry_t *entry = scope->entries.items;
    while (strcmp(entry->key->name, name) != 0)
        entry++;
    return entry;
}

static bool load_entry(const settings_scope_t *scope, settings_entry_t *entry) {
    const setting_t *key = entry->key;
    yaml_tree_node_t *node = yaml_tree_find_child(scope->map, key->name);
    if (node)
        node->is_consumed = true;
    if (key->type < SETTING_STRING_LIST)
        return load_scalar(scope, entry, node);

    yaml_tree_kind_t kind = key->type == SETTING_GROUP ? YAML_TREE_MAP : YAML_TREE_LIST;
    if (node && node->kind != kind && !yaml_tree_is_null(node))
        return settings_scope_report_bad_value(scope, key, node);
    if (node && node->child_count > MAX_LIST_ITEMS)
        return settings_scope_report_error(scope, key->name, "expected at most 100,000 items");
    if (key->type == SETTING_STRING_LIST)
        return load_string_list(scope, entry, node);
    if (key->type == SETTING_LIST)
        return load_list(scope, entry, node);
    entry->child_scope_count = 1;
    entry->child_scopes = settings_scope_find_entry(scope, key->name)->child_scopes;
    if (!entry->child_scopes) {
        entry->child_scopes = ARENA_NEW(scope->arena, settings_scope_t, 1);
        *entry->child_scopes = make_child_scope(scope, key->name, node);
    }
    return load_keys(entry->child_scopes, key->keys, entry->field);
}

static bool load_keys(settings_scope_t *scope, const setting_t *keys, void *object) {
    for (const setting_t *key = keys; key && key->name; key++) {
        settings_entry_t *entry = LIST_PUSH(scope->arena, scope->entries);
        *entry =
            (settings_entry_t){.key = key, .field = (char *)object + key->offset, .object = object};
        if (!load_entry(scope, entry))
            return false;
    }
    return true;
}

settings_scope_t *settings_open(arena_t *arena, yaml_tree_node_t *map, error_info_t *error) {
    settings_scope_t *scope = ARENA_NEW(arena, settings_scope_t, 1);
    *scope = (settings_scope_t){.arena = arena, .error = error, .map = map};
    return scope;
}

void settings_set_options(settings_scope_t *scope, settings_options_t options) {
    assert(!scope->parent);
    scope->options = options;
}

void *settings_bind(settings_scope_t *scope, const setting_t *keys, size_t size) {
    void *object = arena_alloc(scope->arena, 1, size ? size : 1);
    return load_keys(scope, keys, object) ? object : NULL;
}

static void set_choices(setting_t *key, const char *const *choices) {
    key->choices = choices;
    key->stride = sizeof *choices;
}

bool settings_resolve_choice(settings_scope_t *scope, int *field, const char *const *choices) {
    settings_entry_t *entry = scope->entries.items;
    while (entry->field != field)
        entry++;
    assert(is_deferred_choice(entry->key));
    setting_t *key = arena_copy(scope->arena, entry->key, sizeof *key);
    set_choices(key, choices);
    entry->key = key;
    return load_entry(scope, entry);
}

const setting_t *settings_copy_with_choices(arena_t *arena, const setting_t *keys,
                                            const char *const *choices) {
    size_t key_count = 0;
    while (keys[key_count].name)
        key_count++;
    setting_t *copy = arena_copy(arena, keys, (key_count + 1) * sizeof *keys);
    for (setting_t *key = copy; key->name; key++) {
        if (is_deferred_choice(key))
            set_choices(key, choices);
        if (key->keys)
            key->keys = settings_copy_with_choices(arena, key->keys, choices);
    }
    return copy;
}

settings_scope_t *settings_get_item_scope(const settings_scope_t *scope, const void *list,
                                          size_t index) {
    const settings_entry_t *entry = scope->entries.items;
    while (entry->field != list)
        entry++;
    assert(index < entry->child_scope_count);
    return &entry->child_scopes[index];
}
