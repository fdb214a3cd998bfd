#include "cli/batch/cases.h"

#include "cli/formats/csv_reader.h"
#include "core/config/yaml_tree.h"
#include "core/os/files.h"
#include "core/utf8.h"

#include <fnmatch.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

// The contents of a CSV or YAML cases file. A row may be shorter than the header.
typedef struct {
    string_list_t header;
    LIST_OF(string_list_t) rows;
} case_table_t;

static bool read_csv_cases(arena_t *arena, const char *path, case_table_t *table,
                           error_info_t *error) {
    csv_reader_t reader;
    if (csv_reader_open(&reader, arena, path, false, error))
        table->header = csv_reader_copy_row(&reader, arena);
    while (csv_reader_read_row(&reader))
        *LIST_PUSH(arena, table->rows) = csv_reader_copy_row(&reader, arena);
    return csv_reader_close(&reader);
}

// Writes `text` as a plain scalar if that is safe, or else as a JSON string, which is valid YAML.
static void write_yaml_scalar(FILE *out, const char *text) {
    if (*text && !strpbrk(text, " \t\n:,[]{}#&*!|>'\"%@`?~\\")) {
        fputs(text, out);
        return;
    }
    json_t *string = json_string(text);
    json_dumpf(string, out, JSON_ENCODE_ANY);
    json_decref(string);
}

static void write_flow_yaml(FILE *out, const yaml_tree_node_t *node) {
    if (node->kind == YAML_TREE_SCALAR) {
        write_yaml_scalar(out, node->text ? node->text : "null");
        return;
    }
    fputc(node->kind == YAML_TREE_MAP ? '{' : '[', out);
    for (const yaml_tree_node_t *child = node->first_child; child; child = child->next_sibling) {
        if (node->kind == YAML_TREE_MAP) {
            write_yaml_scalar(out, child->key);
            fputs(": ", out);
        }
        write_flow_yaml(out, child);
        fputs(child->next_sibling ? ", " : "", out);
    }
    fputc(node->kind == YAML_TREE_MAP ? '}' : ']', out);
}

static const char *format_flow_yaml(arena_t *arena, const yaml_tree_node_t *node) {
    char *buffer;
    size_t size;
    FILE *out = open_memstream(&buffer, &size);
    write_flow_yaml(out, node);
    fclose(out);
    const char *text = arena_copy(arena, buffer, size + 1);
    free(buffer);
    return text;
}

static bool read_yaml_cases(arena_t *arena, const char *path, case_table_t *table,
                            error_info_t *error) {
    size_t size;
    const char *text = files_read_all(arena, path, YAML_TREE_MAX_BYTES, &size, error);
    const yaml_tree_node_t *list = text ? yaml_tree_parse(arena, path, text, size, error) : NULL;
    if (!list)
        return false;
    for (const yaml_tree_node_t *map = list->first_child; map; map = map->next_sibling) {
        if (list->kind != YAML_TREE_LIST || map->kind != YAML_TREE_MAP)
            return error_set_bad_input(
                error, "%s:%zu: expected a list of maps, as in `- {channel.loss: 0.5}`", path,
                map->line);
        string_list_t row = {0};
        for (const yaml_tree_node_t *value = map->first_child; value; value = value->next_sibling) {
            size_t column_index = string_list_find(&table->header, value->key);
            if (column_index == table->header.count)
                *LIST_PUSH(arena, table->header) = value->key;
            while (row.count <= column_index)
                *LIST_PUSH(arena, row) = "";
            bool is_case_name = strcmp(value->key, CASE_COLUMN) == 0 && value->text;
            row.items[column_index] = is_case_name ? value->text : format_flow_yaml(arena, value);
        }
        *LIST_PUSH(arena, table->rows) = row;
    }
    return true;
}

static const char *get_field(const case_table_t *table, const string_list_t *row, const char *key) {
    size_t column_index = string_list_find(&table->header, key);
    return column_index < row->count ? row->items[column_index] : "";
}

// Returns the name of an unnamed case: its `values`, joined. Unnamed rows with their own seeds form
// a single case, "all".
static const char *build_default_name(arena_t *arena, const case_list_t *cases,
                                      const char **values) {
    if (cases->has_seeds)
        return "all";
    const char *name = "";
    for (size_t i = 0; i < cases->keys.count; i++)
        if (*values[i])
            name = arena_printf(arena, "%s%s%s", name, *name ? " / " : "", values[i]);
    return *name ? name : "default";
}

// Returns whether `row` has only empty fields. Spreadsheets save such rows where cells were
// cleared.
static bool is_blank_row(const string_list_t *row) {
    for (size_t i = 0; i < row->count; i++)
        if (*row->items[i])
            return false;
    return row->count > 0;
}

// Returns whether `name` is a spreadsheet's label for a row of totals, or starts a comment.
static bool is_summary_label(const char *name) {
    static const char pattern[] =
        "@(?(grand |sub|sub-|sub )total?(s)?(:)|sum?(:)|total [(]*|total: *|[#][!0-9]*)";
    return fnmatch(pattern, name, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

// Rejects a CSV row that a spreadsheet's author did not mean as a case: a total, a comment, or a
// footnote, which has only a name and follows a blank row below the cases.
static bool check_row_is_case(const char *path, const case_list_t *cases, const batch_case_t *entry,
                              bool follows_blank_row, error_info_t *error) {
    bool has_values = entry->seed != NULL;
    for (size_t i = 0; i < cases->keys.count; i++)
        has_values |= *entry->values[i] != '\0';
    if (!is_summary_label(entry->name) && (has_values || !follows_blank_row))
        return true;
    return error_set_bad_input(error,
                               "%s: the row `%.100s` is a total or a comment, not a case; remove "
                               "it, or rename it and move it among the cases",
                               path, entry->name);
}

static bool parse_header_keys(arena_t *arena, const char *path, const case_table_t *table,
                              case_list_t *cases, error_info_t *error) {
    for (size_t i = 0; i < table->header.count; i++) {
        const char *key = table->header.items[i];
        for (size_t row_index = 0; !*key && row_index < table->rows.count; row_index++)
            if (i < table->rows.items[row_index].count && *table->rows.items[row_index].items[i])
                return error_set_bad_input(error, "%s: column %zu has values but no key", path,
                                           i + 1);
        if (*key && string_list_find(&table->header, key) != i)
            return error_set_bad_input(error, "%s: %s heads two columns", path, key);
        if (strcmp(key, "seed") == 0)
            cases->has_seeds = true;
        else if (*key && strcmp(key, CASE_COLUMN) != 0)
            *LIST_PUSH(arena, cases->keys) = key;
    }
    return true;
}

bool cases_read(arena_t *arena, const char *path, case_list_t *cases, error_info_t *error) {
    const char *extension = strrchr(path, '.');
    bool is_yaml =
        extension && (strcasecmp(extension, ".yaml") == 0 || strcasecmp(extension, ".yml") == 0 ||
                      strcasecmp(extension, ".json") == 0);
    case_table_t table = {0};
    bool is_read = is_yaml ? read_yaml_cases(arena, path, &table, error)
                           : read_csv_cases(arena, path, &table, error);
    if (!is_read || !parse_header_keys(arena, path, &table, cases, error))
        return false;
    bool follows_blank_row = false;
    for (const string_list_t *row = table.rows.items; row < table.rows.items + table.rows.count;
         row++) {
        if (is_blank_row(row)) {
            follows_blank_row = cases->entries.count > 0;
            continue;
        }
        batch_case_t *entry = LIST_PUSH(arena, cases->entries);
        *entry = (batch_case_t){get_field(&table, row, CASE_COLUMN),
                                cases->has_seeds ? get_field(&table, row, "seed") : NULL,
                                ARENA_NEW(arena, const char *, cases->keys.count)};
        for (size_t i = 0; i < cases->keys.count; i++)
            entry->values[i] = get_field(&table, row, cases->keys.items[i]);
        if (!is_yaml && !check_row_is_case(path, cases, entry, follows_blank_row, error))
            return false;
        follows_blank_row = false;
        if (!*entry->name)
            entry->name = build_default_name(arena, cases, entry->values);
        if (!utf8_is_valid(entry->name))
            return error_set_bad_input(error,
                                       "%s: case %zu is not in UTF-8; save the file as UTF-8", path,
                                       cases->entries.count);
        entry->name = utf8_make_printable(arena_printf(arena, "%s", entry->name));
    }
    if (!cases->entries.count)
        return error_set_bad_input(error, "%s: expected at least one case, after a header of keys",
                                   path);
    return true;
}
