#include "cli/formats/scenario_schema.h"

#include "runner/scenario/scenario.h"
#include "world/environment/geodetic_keys.h"

#include <jansson.h>

// A name may also be a number, because YAML parses a name such as 7 as one.
static json_t *build_name_schema(void) {
    return json_pack("{s[ss]}", "type", "string", "number");
}

// The merge key `<<` is allowed, for editors that do not resolve merges.
static json_t *build_map_schema(void) {
    return json_pack("{s[ss] s{} s{s{}} sb}", "type", "object", "null", "properties",
                     "patternProperties", "^<<$", "additionalProperties", false);
}

static json_t *build_list_schema(json_t *items) {
    return json_pack("{s[ss] so}", "type", "array", "null", "items", items);
}

static json_t *number_to_json(double value) {
    return value == floor(value) ? json_integer((json_int_t)value) : json_real(value);
}

static json_t *build_value_schema(const setting_t *key) {
    switch (key->type) {
    case SETTING_DOUBLE:
    case SETTING_INTEGER:
        return json_pack("{ss so so}", "type", key->type == SETTING_DOUBLE ? "number" : "integer",
                         "minimum", number_to_json(key->min), "maximum", number_to_json(key->max));
    case SETTING_BOOL:
        return json_pack("{ss}", "type", "boolean");
    case SETTING_CHOICE: {
        json_t *names = json_array();
        for (size_t i = 0; setting_get_choice_name(key, i); i++)
            json_array_append_new(names, json_string(setting_get_choice_name(key, i)));
        return json_pack("{so}", "enum", names);
    }
    case SETTING_STRING_LIST:
        return build_list_schema(build_name_schema());
    case SETTING_GROUP:
        return build_map_schema();
    case SETTING_LIST:
        return build_list_schema(build_map_schema());
    default:
        return build_name_schema();
    }
}

// Returns the default value of the scalar `key`, as the JSON type that matches the key's type.
static json_t *default_value_to_json(const setting_t *key) {
    if (key->type > SETTING_BOOL)
        return json_string(key->default_value);
    double number;
    if (text_parse_number(key->default_value, &number))
        return number_to_json(number);
    return json_boolean(*key->default_value == 't');
}

static json_t *build_key_schema(const setting_t *key) {
    json_t *schema = build_value_schema(key);
    json_object_set_new(schema, "description", json_string(key->description));
    if (key->default_value && *key->default_value && key->type < SETTING_STRING_LIST)
        json_object_set_new(schema, "default", default_value_to_json(key));
    return schema;
}

// Returns the schema of a list's items, or `schema` itself if it is that of a group.
static json_t *get_map_schema(json_t *schema) {
    json_t *items = json_object_get(schema, "items");
    return items ? items : schema;
}

// Adds the keys in degrees of `form` to `properties`, if that has all of its keys in metres.
static void add_geodetic_keys(json_t *properties, const geodetic_key_set_t *form) {
    for (size_t i = 0; i < form->key_count; i++)
        if (!json_object_get(properties, form->metre_keys[i]))
            return;
    for (size_t i = 0; i < form->key_count; i++) {
        int limit_deg = i < form->key_count / 2 ? 90 : 360;
        json_object_set_new(properties, form->degree_keys[i],
                            json_pack("{ss si si ss++}", "type", "number", "minimum", -limit_deg,
                                      "maximum", limit_deg, "description", "In place of ",
                                      form->metre_keys[i], ", given an ocean.origin."));
    }
}

// Adds `keys` to the schema `map`. Tables that name the same group are merged.
static void add_keys(json_t *map, const setting_t *keys) {
    json_t *properties = json_object_get(map, "properties");
    for (const setting_t *key = keys; key && key->name; key++) {
        if (!json_object_get(properties, key->name))
            json_object_set_new(properties, key->name, build_key_schema(key));
        if (key->keys)
            add_keys(get_map_schema(json_object_get(properties, key->name)), key->keys);
    }
    for (size_t i = 0; i < COUNT_OF(geodetic_key_sets); i++)
        add_geodetic_keys(properties, &geodetic_key_sets[i]);
}

void scenario_schema_print(arena_t *arena) {
    json_t *root = json_pack("{ss ss}", "$schema", "http://json-schema.org/draft-07/schema#",
                             "title", "A Shoal scenario");
    json_object_update_new(root, build_map_schema());
    json_t *root_properties = json_object_get(root, "properties");
    key_table_list_t tables = scenario_get_key_tables(arena);
    for (const key_table_t *table = tables.items; table < tables.items + tables.count; table++)
        add_keys(table->list_key ? get_map_schema(json_object_get(root_properties, table->list_key))
                                 : root,
                 table->keys);
    json_dumpf(root, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    putchar('\n');
    json_decref(root);
}
