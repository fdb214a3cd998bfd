#include "tests/support/reference_table.h"

#include "core/os/files.h"
#include "tests/support/simulation_fixture.h"

#include <string.h>

reference_table_t reference_table_read(const char *name) {
    arena_t *arena = get_test_arena();
    error_info_t error;
    size_t size;
    char *text = files_read_all(arena, arena_printf(arena, "tests/reference/%s.csv", name), 1 << 20,
                                &size, &error);
    cr_assert(text, "%s; run the tests from the repository's root", error.message);
    reference_table_t table = {0};
    for (char *line; (line = strsep(&text, "\n")) && *line;) {
        line[strcspn(line, "\r")] = '\0';
        string_list_t *cells = table.column_names.count ? &table.cells : &table.column_names;
        while (line)
            *LIST_PUSH(arena, *cells) = strsep(&line, ",");
    }
    assert(table.column_names.count);
    table.row_count = table.cells.count / table.column_names.count;
    cr_assert(table.row_count && table.row_count * table.column_names.count == table.cells.count);
    return table;
}

const char *reference_get_string(const reference_table_t *table, size_t row, const char *column) {
    size_t column_index = 0;
    while (strcmp(table->column_names.items[column_index], column) != 0) {
        column_index++;
        assert(column_index < table->column_names.count);
    }
    assert(row < table->row_count);
    return table->cells.items[row * table->column_names.count + column_index];
}

double reference_get_number(const reference_table_t *table, size_t row, const char *column) {
    const char *text = reference_get_string(table, row, column);
    return *text ? strtod(text, NULL) : NAN;
}
