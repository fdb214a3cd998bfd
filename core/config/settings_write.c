// Writes the values of settings as YAML, and their key tables as reference documentation.
#include "core/config/settings_scope.h"
#include "core/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

enum { INDENT_WIDTH = 2, MAX_ESCAPED_BYTES_PER_BYTE = 4 };

// libyaml's emitter cannot write comments, so it is used only to quote strings.
typedef struct {
    arena_t *arena; // temporary
    FILE *out;
    bool comments_derived_values;
    bool writes_empty_selections;
} writer_t;

// A map to write.
typedef struct {
    const settings_scope_t *scope;
    const void *selected_object; // NULL selects every struct bound to `scope`
    bool is_omitted;             // it is, or is within, an optional group that the document omits
} map_view_t;

// User-supplied strings are quoted, so that no reader parses `no` or `7` as a boolean or a number.
// Returns NULL if `text` is NULL or not UTF-8.
static const char *quote_string(arena_t *arena, const char *text) {
    yaml_document_t document;
    if (!text || !yaml_document_initialize(&document, NULL, NULL, NULL, 1, 1))
        return NULL;
    if (!yaml_document_add_scalar(&document, NULL, (const yaml_char_t *)text, -1,
                                  YAML_DOUBLE_QUOTED_SCALAR_STYLE)) {
        yaml_document_delete(&document);
        return NULL;
    }
    size_t capacity = MAX_ESCAPED_BYTES_PER_BYTE * strlen(text) + sizeof "\"\"\n...\n", size;
    char *quoted_text = arena_alloc(arena, capacity, 1);
    yaml_emitter_t emitter;
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output_string(&emitter, (unsigned char *)quoted_text, capacity - 1, &size);
    yaml_emitter_set_unicode(&emitter, 1);
    yaml_emitter_set_width(&emitter, -1);
    bool is_written = yaml_emitter_dump(&emitter, &document) && yaml_emitter_flush(&emitter);
    assert(is_written);
    yaml_emitter_delete(&emitter);
    quoted_text[strcspn(quoted_text, "\n")] = '\0';
    return quoted_text;
}

// YAML 1.1 readers such as PyYAML parse an exponent without a decimal point as a string, so one is
// added.
static const char *format_number(arena_t *arena, double value) {
    char *text = arena_alloc(arena, NUMBER_BUFFER_BYTES, 1);
    if (value == floor(value))
        return text_format_fixed(text, value, 0);
    const char *exponent = strchr(text_format_exact(text, value), 'e');
    if (!exponent || strchr(text, '.'))
        return text;
    return arena_printf(arena, "%.*s.0%s", (int)(exponent - text), text, exponent);
}

static char *close_text_stream(arena_t *arena, FILE *stream, char **buffer) {
    fclose(stream);
    char *text = arena_printf(arena, "%s", *buffer);
    free(*buffer);
    return text;
}

static const char *format_string_list(arena_t *arena, const string_list_t *strings) {
    char *buffer;
    size_t size;
    FILE *stream = open_memstream(&buffer, &size);
    fputc('[', stream);
    for (size_t i = 0; i < strings->count; i++)
        fprintf(stream, "%s%s", i ? ", " : "", quote_string(arena, strings->items[i]));
    fputc(']', stream);
    return close_text_stream(arena, stream, &buffer);
}

// Returns the value of `entry`, which is neither a group nor a list of maps, or NULL if it is
// unset.
static const char *format_value(const writer_t *writer, const settings_scope_t *scope,
                                const settings_entry_t *entry) {
    arena_t *arena = writer->arena;
    const void *field = entry->field;
    switch (entry->key->type) {
    case SETTING_DOUBLE:
        return isnan(*(const double *)field) ? NULL : format_number(arena, *(const double *)field);
    case SETTING_INTEGER: {
        int64_t value = *(const int64_t *)field;
        return value < 0 ? NULL : format_number(arena, (double)value);
    }
    case SETTING_BOOL:
        return *(const bool *)field ? "true" : "false";
    case SETTING_CHOICE: {
        int index = *(const int *)field;
        return index < 0 ? NULL : setting_get_choice_name(entry->key, (size_t)index);
    }
    case SETTING_STRING:
        return quote_string(arena, *(const char *const *)field);
    case SETTING_PATH: {
        const char *path = *(const char *const *)field;
        return path ? quote_string(arena, settings_scope_abbreviate_path(scope, path)) : NULL;
    }
    default: {
        const string_list_t *strings = field;
        if (entry->key->is_selection && !strings->count && !writer->writes_empty_selections)
            return NULL;
        return format_string_list(arena, strings);
    }
    }
}

// An absolute path that the document omits depends on the document's location, which a copy of it
// does not share.
static bool is_absolute_path(const settings_scope_t *scope, const settings_entry_t *entry) {
    return entry->key->type == SETTING_PATH &&
           *settings_scope_abbreviate_path(scope, *(const char *const *)entry->field) == '/';
}

// One key of a map.
typedef struct {
    const settings_entry_t *entry;
    const char *value; // NULL for a group or a list of maps
    bool is_comment;
} field_t;

typedef struct {
    LIST_OF(field_t) fields;
    size_t comment_count;
    bool has_collections; // whether any field is a group or a list of maps
} map_content_t;

static map_content_t collect_fields(const writer_t *writer, map_view_t map) {
    const settings_scope_t *scope = map.scope;
    map_content_t content = {0};
    for (size_t i = 0; i < scope->entries.count; i++) {
        const settings_entry_t *entry = &scope->entries.items[i];
        if (map.selected_object ? entry->object != map.selected_object
                                : entry != settings_scope_find_entry(scope, entry->key->name))
            continue;
        field_t field = {.entry = entry, .is_comment = map.is_omitted};
        if (entry->key->type >= SETTING_GROUP) {
            content.has_collections = true;
        } else {
            field.value = format_value(writer, scope, entry);
            if (!field.value)
                continue;
            field.is_comment |= writer->comments_derived_values &&
                                settings_scope_is_derived(scope, entry) &&
                                !is_absolute_path(scope, entry);
        }
        content.comment_count += field.is_comment;
        *LIST_PUSH(writer->arena, content.fields) = field;
    }
    return content;
}

static void write_block_map(const writer_t *writer, map_view_t map, const map_content_t *content,
                            int indent, bool continues_line);

static void write_flow_map(const writer_t *writer, const map_content_t *content) {
    fputc('{', writer->out);
    for (size_t i = 0; i < content->fields.count; i++) {
        const field_t *field = &content->fields.items[i];
        fprintf(writer->out, "%s%s: %s", i ? ", " : "", field->entry->key->name, field->value);
    }
    fputs("}\n", writer->out);
}

// An item is written on one line if it has no comment, group or list of maps.
static void write_list_item(const writer_t *writer, map_view_t item, int indent) {
    map_content_t content = collect_fields(writer, item);
    fprintf(writer->out, "%*s%s- ", indent, "", item.is_omitted ? "# " : "");
    if (!content.comment_count && !content.has_collections) {
        write_flow_map(writer, &content);
        return;
    }

    // A group may be null, but an item must be a map.
    bool has_only_comments = content.comment_count == content.fields.count;
    if (has_only_comments)
        fputs("{}\n", writer->out);
    write_block_map(writer, item, &content, indent + INDENT_WIDTH, !has_only_comments);
}

static void write_list(const writer_t *writer, map_view_t parent, const settings_entry_t *entry,
                       int indent) {
    fputs(entry->child_scope_count ? "\n" : " []\n", writer->out);
    for (size_t i = 0; i < entry->child_scope_count; i++)
        write_list_item(
            writer, (map_view_t){&entry->child_scopes[i], .is_omitted = parent.is_omitted}, indent);
}

static void write_group(const writer_t *writer, map_view_t parent, const settings_entry_t *entry,
                        int indent) {
    const yaml_tree_node_t *node = entry->child_scopes->map;
    bool is_omitted = writer->comments_derived_values && entry->key->is_optional_group &&
                      !(node && node->child_count);
    map_view_t group = {entry->child_scopes, parent.selected_object ? entry->field : NULL,
                        parent.is_omitted || is_omitted};
    map_content_t content = collect_fields(writer, group);
    fputs(content.fields.count ? "\n" : " {}\n", writer->out);
    write_block_map(writer, group, &content, indent + INDENT_WIDTH, false);
}

// If `continues_line` is true, the first key follows the dash of a list item.
static void write_block_map(const writer_t *writer, map_view_t map, const map_content_t *content,
                            int indent, bool continues_line) {
    for (size_t i = 0; i < content->fields.count; i++) {
        const field_t *field = &content->fields.items[i];
        const setting_t *key = field->entry->key;
        fprintf(writer->out, "%*s%s%s:", continues_line && !i ? 0 : indent, "",
                field->is_comment ? "# " : "", key->name);
        if (key->type == SETTING_GROUP)
            write_group(writer, map, field->entry, indent);
        else if (key->type == SETTING_LIST)
            write_list(writer, map, field->entry, indent);
        else
            fprintf(writer->out, " %s\n", field->value);
    }
}

static char *write_document(arena_t *arena, writer_t writer, map_view_t root) {
    char *buffer;
    size_t size;
    writer.arena = arena_new();
    writer.out = open_memstream(&buffer, &size);
    map_content_t content = collect_fields(&writer, root);
    write_block_map(&writer, root, &content, 0, false);
    arena_destroy(&writer.arena);
    return close_text_stream(arena, writer.out, &buffer);
}

char *settings_to_yaml(arena_t *arena, const settings_scope_t *scope, const void *selected_object) {
    return write_document(arena, (writer_t){.writes_empty_selections = selected_object},
                          (map_view_t){scope, .selected_object = selected_object});
}

char *settings_to_editable_yaml(arena_t *arena, const settings_scope_t *scope) {
    return write_document(arena, (writer_t){.comments_derived_values = true},
                          (map_view_t){.scope = scope});
}

static const char *describe_default(arena_t *arena, const setting_t *key) {
    if (!key->default_value)
        return "";
    return *key->default_value ? arena_printf(arena, "`%s`", key->default_value) : "required";
}

void settings_write_reference(FILE *out, const setting_t *keys, const char *prefix) {
    arena_t *arena = arena_new();
    for (const setting_t *key = keys; key && key->name; key++) {
        const char *default_text = describe_default(arena, key);
        fprintf(out, "| `%s%s` | %s | %s | %s |\n", prefix, key->name, default_text,
                key->keys ? "" : setting_describe_expected(arena, key), key->description);
        const char *separator = key->type == SETTING_LIST ? ".N." : ".";
        settings_write_reference(out, key->keys,
                                 arena_printf(arena, "%s%s%s", prefix, key->name, separator));
    }
    arena_destroy(&arena);
}
