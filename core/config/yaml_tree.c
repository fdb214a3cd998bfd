#include "core/config/yaml_tree.h"

#include "core/config/yaml_tree_edit.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

enum { MAX_KEYS = 1000, MAX_ANCHORS = 10000, MAX_MAPS = 250000 };

// Limits the bytes copied and names compared for aliases and merges, which let a small file expand
// exponentially.
enum { MAX_EXPANSION_COST = 64000000 };

typedef struct {
    const char *name;
    const yaml_tree_node_t *node;
} anchor_t;

typedef struct {
    arena_t *arena;
    const char *origin, *text;
    bool has_line_numbers;
    yaml_parser_t parser;
    yaml_event_t event;
    LIST_OF(anchor_t) anchors;
    size_t node_count, map_count, expansion_cost;
    size_t previous_end_offset; // where the previous event ended
    error_info_t *error;
} reader_t;

yaml_tree_node_t *yaml_tree_find_child(const yaml_tree_node_t *map, const char *key) {
    if (map && map->kind == YAML_TREE_MAP)
        for (yaml_tree_node_t *child = map->first_child; child; child = child->next_sibling)
            if (strcmp(child->key, key) == 0)
                return child;
    return NULL;
}

void yaml_tree_append_node(yaml_tree_node_t *parent, yaml_tree_node_t *child) {
    child->next_sibling = NULL;
    if (parent->last_child)
        parent->last_child->next_sibling = child;
    else
        parent->first_child = child;
    parent->last_child = child;
    parent->child_count++;
}

void yaml_tree_remove_node(yaml_tree_node_t *parent, const yaml_tree_node_t *removed) {
    yaml_tree_node_t *child = parent->first_child;
    parent->first_child = parent->last_child = NULL;
    parent->child_count = 0;
    for (yaml_tree_node_t *next; child; child = next) {
        next = child->next_sibling;
        if (child != removed)
            yaml_tree_append_node(parent, child);
    }
}

void yaml_tree_remove_child(yaml_tree_node_t *map, const char *key) {
    const yaml_tree_node_t *removed = yaml_tree_find_child(map, key);
    if (removed)
        yaml_tree_remove_node(map, removed);
}

static yaml_tree_node_t *report_parse_error(reader_t *reader, size_t line, const char *reason) {
    if (reader->has_line_numbers)
        error_set_bad_input(reader->error, "%s:%zu: %s", reader->origin, line, reason);
    else
        error_set_bad_input(reader->error, "%s: %s", reader->origin, reason);
    return NULL;
}

static size_t get_current_line(const reader_t *reader) {
    return reader->event.start_mark.line + 1;
}

// Returns a hint about characters that editors and web pages insert, or "". A no-break space can
// cause an error on the following line.
static const char *get_syntax_hint(const reader_t *reader, size_t line) {
    const char *cursor = reader->text;
    for (size_t line_number = 1; line_number <= line && *cursor; line_number++) {
        size_t length = strcspn(cursor, "\n"), indent_length = strspn(cursor, " \t");
        if (line_number + 1 >= line && memmem(cursor, length, "\xc2\xa0", 2))
            return arena_printf(reader->arena, "; line %zu contains a no-break space", line_number);
        if (line_number == line && memchr(cursor, '\t', indent_length))
            return "; indent with spaces, not tabs";
        if (line_number == line && cursor[indent_length] == '`')
            return "; remove the Markdown fence";
        cursor += length + (cursor[length] != '\0');
    }
    return "";
}

static bool read_next_event(reader_t *reader) {
    reader->previous_end_offset = reader->event.end_mark.index;
    yaml_event_delete(&reader->event);
    yaml_parser_t *parser = &reader->parser;
    if (yaml_parser_parse(parser, &reader->event))
        return true;

    // libyaml reports a byte offset for an encoding error, and a line for other errors.
    if (parser->error == YAML_READER_ERROR) {
        size_t line = 1;
        for (size_t i = 0; i < parser->problem_offset; i++)
            line += reader->text[i] == '\n';
        return report_parse_error(
            reader, line,
            arena_printf(reader->arena, "%s; save the file as UTF-8", parser->problem));
    }
    size_t line = parser->problem_mark.line + 1;
    return report_parse_error(reader, line,
                              arena_printf(reader->arena, "not valid YAML: %s%s", parser->problem,
                                           get_syntax_hint(reader, line)));
}

static yaml_tree_node_t *create_node(reader_t *reader, yaml_tree_kind_t kind, int depth) {
    if (depth > YAML_TREE_MAX_DEPTH)
        return report_parse_error(reader, get_current_line(reader),
                                  "nested more than 32 levels deep");
    reader->node_count++;
    if (reader->node_count > YAML_TREE_MAX_NODES)
        return report_parse_error(reader, get_current_line(reader), "more than 2,000,000 values");
    if (kind == YAML_TREE_MAP)
        reader->map_count++;
    if (reader->map_count > MAX_MAPS)
        return report_parse_error(reader, get_current_line(reader), "more than 250,000 maps");
    yaml_tree_node_t *node = ARENA_NEW(reader->arena, yaml_tree_node_t, 1);
    *node = (yaml_tree_node_t){.kind = kind,
                               .origin = reader->origin,
                               .line = reader->has_line_numbers ? get_current_line(reader) : 0};
    return node;
}

static bool add_expansion_cost(reader_t *reader, size_t cost) {
    reader->expansion_cost += cost;
    if (reader->expansion_cost > MAX_EXPANSION_COST)
        return report_parse_error(reader, get_current_line(reader),
                                  "too many aliases and merges to expand");
    return true;
}

// An alias is a deep copy, so that --set changes only one occurrence.
static yaml_tree_node_t *copy_node(reader_t *reader, const yaml_tree_node_t *original, int depth) {
    yaml_tree_node_t *copy = create_node(reader, original->kind, depth);
    if (!copy || !add_expansion_cost(reader, original->text ? strlen(original->text) : 0))
        return NULL;
    copy->key = original->key;
    copy->text = original->text;
    copy->line = original->line;
    for (const yaml_tree_node_t *child = original->first_child; child;
         child = child->next_sibling) {
        yaml_tree_node_t *child_copy = copy_node(reader, child, depth + 1);
        if (!child_copy)
            return NULL;
        yaml_tree_append_node(copy, child_copy);
    }
    return copy;
}

static yaml_tree_node_t *read_alias(reader_t *reader, int depth) {
    const char *name = (const char *)reader->event.data.alias.anchor;
    for (size_t i = reader->anchors.count; i-- > 0;)
        if (strcmp(reader->anchors.items[i].name, name) == 0)
            return add_expansion_cost(reader, reader->anchors.count - i)
                       ? copy_node(reader, reader->anchors.items[i].node, depth)
                       : NULL;
    return report_parse_error(
        reader, get_current_line(reader),
        arena_printf(reader->arena, "the alias *%s has no anchor before it", name));
}

static yaml_tree_node_t *read_scalar(reader_t *reader, int depth) {
    const char *text = (const char *)reader->event.data.scalar.value;
    if (strlen(text) != reader->event.data.scalar.length)
        return report_parse_error(reader, get_current_line(reader),
                                  "a value contains a NUL character");
    yaml_tree_node_t *node = create_node(reader, YAML_TREE_SCALAR, depth);
    bool is_null = reader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                   (!*text || strcmp(text, "~") == 0 || strcmp(text, "null") == 0);
    if (node && !is_null)
        node->text = arena_copy(reader->arena, text, strlen(text) + 1);
    return node;
}

// A map's own keys take precedence over merged ones, and earlier merges over later ones.
static bool merge_into_map(reader_t *reader, yaml_tree_node_t *map, const yaml_tree_node_t *source,
                           int depth) {
    if (source->kind == YAML_TREE_SCALAR)
        return report_parse_error(reader, source->line, "<< expects a map, or a list of maps");
    for (const yaml_tree_node_t *child = source->first_child; child; child = child->next_sibling) {
        if (!add_expansion_cost(reader, map->child_count))
            return false;
        if (source->kind == YAML_TREE_LIST) {
            if (!merge_into_map(reader, map, child, depth))
                return false;
        } else if (!yaml_tree_find_child(map, child->key)) {
            yaml_tree_node_t *copy = copy_node(reader, child, depth + 1);
            if (!copy)
                return false;
            yaml_tree_append_node(map, copy);
        }
    }
    return true;
}

static yaml_tree_node_t *read_node(reader_t *reader, int depth);

// Detects a decimal comma: in {a: 0,5}, YAML parses `5` as a second key with no value.
static bool is_split_number(const yaml_tree_node_t *previous, const yaml_tree_node_t *key,
                            const yaml_tree_node_t *value) {
    return previous->text && *previous->text &&
           isdigit((unsigned char)previous->text[strlen(previous->text) - 1]) &&
           isdigit((unsigned char)*key->text) && yaml_tree_is_null(value);
}

static bool read_entry(reader_t *reader, yaml_tree_node_t *map, int depth) {
    size_t line = get_current_line(reader);
    bool follows_unspaced_comma =
        reader->event.start_mark.index == reader->previous_end_offset + 1 &&
        reader->event.start_mark.column > 0;
    const yaml_tree_node_t *key = read_node(reader, depth + 1);
    if (!key || !read_next_event(reader))
        return false;
    if (!key->text)
        return report_parse_error(reader, line, "expected a key's name");
    yaml_tree_node_t *value = read_node(reader, depth + 1);
    if (!value)
        return false;
    if (follows_unspaced_comma && map->last_child && is_split_number(map->last_child, key, value)) {
        map->last_child->text =
            arena_printf(reader->arena, "%.200s,%s", map->last_child->text, key->text);
        return true;
    }
    if (map->child_count == MAX_KEYS)
        return report_parse_error(reader, line, "more than 1,000 keys in one map");
    const yaml_tree_node_t *duplicate = yaml_tree_find_child(map, key->text);
    if (duplicate)
        return report_parse_error(reader, line,
                                  arena_printf(reader->arena,
                                               "%s: duplicate key, first given on line %zu",
                                               key->text, duplicate->line ? duplicate->line : 1));
    value->key = key->text;
    value->line = key->line;
    yaml_tree_append_node(map, value);
    return true;
}

static yaml_tree_node_t *read_collection(reader_t *reader, yaml_tree_kind_t kind, int depth) {
    yaml_tree_node_t *node = create_node(reader, kind, depth);
    while (node && read_next_event(reader)) {
        yaml_event_type_t type = reader->event.type;
        if (type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT) {
            const yaml_tree_node_t *merged = yaml_tree_find_child(node, "<<");
            yaml_tree_remove_child(node, "<<");
            if (merged && !merge_into_map(reader, node, merged, depth))
                return NULL;
            return node;
        }
        if (kind == YAML_TREE_MAP) {
            if (!read_entry(reader, node, depth))
                return NULL;
            continue;
        }
        yaml_tree_node_t *item = read_node(reader, depth + 1);
        if (!item)
            return NULL;
        yaml_tree_append_node(node, item);
    }
    return NULL;
}

static yaml_tree_node_t *read_node(reader_t *reader, int depth) {
    const yaml_event_t *event = &reader->event;
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(reader, depth);
    bool is_scalar = event->type == YAML_SCALAR_EVENT,
         is_map = event->type == YAML_MAPPING_START_EVENT;
    const yaml_char_t *anchor = is_scalar ? event->data.scalar.anchor
                                : is_map  ? event->data.mapping_start.anchor
                                          : event->data.sequence_start.anchor;
    const char *name = anchor ? arena_printf(reader->arena, "%s", anchor) : NULL;
    yaml_tree_node_t *node =
        is_scalar ? read_scalar(reader, depth)
                  : read_collection(reader, is_map ? YAML_TREE_MAP : YAML_TREE_LIST, depth);
    if (!node || !name)
        return node;
    if (reader->anchors.count == MAX_ANCHORS)
        return report_parse_error(reader, node->line, "more than 10,000 anchors");
    *LIST_PUSH(reader->arena, reader->anchors) = (anchor_t){name, node};
    return node;
}

// Skips empty documents, such as the one after a trailing `---`.
static yaml_tree_node_t *read_stream(reader_t *reader) {
    yaml_tree_node_t *root = create_node(reader, YAML_TREE_SCALAR, 0);
    while (root && read_next_event(reader)) {
        if (reader->event.type == YAML_STREAM_END_EVENT)
            return root;
        if (reader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        yaml_tree_node_t *node = read_next_event(reader) ? read_node(reader, 0) : NULL;
        if (!node)
            return NULL;
        if (yaml_tree_is_null(node))
            continue;
        if (!yaml_tree_is_null(root))
            return report_parse_error(reader, node->line,
                                      "a second YAML document starts here; expected one");
        root = node;
    }
    return NULL;
}

static yaml_tree_node_t *parse_text(reader_t reader, size_t size) {
    yaml_parser_initialize(&reader.parser);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)reader.text, size);
    yaml_tree_node_t *root = read_stream(&reader);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return root;
}

yaml_tree_node_t *yaml_tree_parse(arena_t *arena, const char *origin, const char *text, size_t size,
                                  error_info_t *error) {
    reader_t reader = {
        .arena = arena, .origin = origin, .text = text, .has_line_numbers = true, .error = error};
    return parse_text(reader, size);
}

// Returns the child of `node` that `key_segment` names, or NULL on error. Creates a missing key of
// a map, and the first item of an empty or missing list.
static yaml_tree_node_t *find_or_create_child(arena_t *arena, yaml_tree_node_t *node,
                                              const char *key_segment, const char *origin,
                                              error_info_t *error) {
    if (!node->text && !node->child_count && strcmp(key_segment, "0") == 0) {
        yaml_tree_node_t *item = ARENA_NEW(arena, yaml_tree_node_t, 1);
        item->origin = origin;
        node->kind = YAML_TREE_LIST;
        yaml_tree_append_node(node, item);
    }
    if (node->kind == YAML_TREE_LIST) {
        char *end;
        size_t index = strtoul(key_segment, &end, 10);
        if (*end || !*key_segment || index >= node->child_count) {
            error_set_bad_input(error, "%s: expected a 0-based index in a list of %zu, found `%s`",
                                origin, node->child_count, key_segment);
            return NULL;
        }
        yaml_tree_node_t *item = node->first_child;
        while (index--)
            item = item->next_sibling;
        return item;
    }
    if (node->text) {
        error_set_bad_input(error, "%s: the value before `%s` has no keys", origin, key_segment);
        return NULL;
    }
    node->kind = YAML_TREE_MAP;
    yaml_tree_node_t *child = yaml_tree_find_child(node, key_segment);
    if (!child) {
        child = ARENA_NEW(arena, yaml_tree_node_t, 1);
        *child = (yaml_tree_node_t){.key = key_segment, .origin = origin};
        yaml_tree_append_node(node, child);
    }
    return child;
}

bool yaml_tree_apply_override(arena_t *arena, yaml_tree_node_t *root, const char *assignment,
                              error_info_t *error) {
    const char *origin = arena_printf(arena, "--set %s", assignment);
    char *text = arena_printf(arena, "%s", assignment);
    char *path = strsep(&text, "=");
    if (!text || !*path)
        return error_set_bad_input(error, "%s: expected KEY=VALUE", origin);
    reader_t reader = {.arena = arena, .origin = origin, .text = text, .error = error};
    yaml_tree_node_t *value = parse_text(reader, strlen(text)), *node = root;
    while (value && node && path)
        node = find_or_create_child(arena, node, strsep(&path, "."), origin, error);
    if (!value || !node)
        return false;
    value->key = node->key;
    value->next_sibling = node->next_sibling;
    *node = *value;
    return true;
}
