#include "cli/formats/csv_reader.h"

#include <errno.h>
#include <string.h>

static void on_field(void *text, size_t size, void *context) {
    csv_reader_t *reader = context;
    const char *bytes = text;

    // Strip the apostrophe that csv_write_string puts before text that looks like a formula.
    size_t skipped_bytes =
        size > 1 && bytes[0] == '\'' && strchr("=+-@", bytes[1]) && bytes[size - 1] != '\'';
    *LIST_PUSH(reader->arena, reader->field_offsets) = reader->field_bytes.count;
    for (size_t i = skipped_bytes; i < size; i++)
        *LIST_PUSH(reader->arena, reader->field_bytes) = bytes[i];
    *LIST_PUSH(reader->arena, reader->field_bytes) = '\0';
}

static void on_row_end(int terminator, void *context) {
    (void)terminator;
    ((csv_reader_t *)context)->is_row_complete = true;
}

static bool report_row_error(csv_reader_t *reader, const char *reason) {
    reader->failed = true;
    return error_set_bad_input(reader->error, "%s, row %zu: %s", reader->path,
                               reader->row_number + 1, reason);
}

// Sets the delimiter from the header `line`, because spreadsheets choose it by locale. Returns the
// length of the byte-order mark to skip, or 0.
static size_t detect_dialect(csv_reader_t *reader, const char *line) {
    const char *delimiter = strpbrk(line, ",;\t");
    csv_set_delim(&reader->parser, delimiter ? *delimiter : ',');
    return strncmp(line, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

// Passes the next line to the parser. Returns false at the end of the file or on an error.
static bool parse_next_line(csv_reader_t *reader) {
    size_t line_offset = reader->row_bytes.count;
    int byte = 0;
    while (byte != '\n' && byte != '\r') {
        byte = getc_unlocked(reader->file);
        if (byte == EOF)
            break;
        *LIST_PUSH(reader->arena, reader->row_bytes) = (char)byte;
    }

    // The terminator is not counted, so that the next line of the same row overwrites it.
    *LIST_PUSH(reader->arena, reader->row_bytes) = '\0';
    reader->row_bytes.count--;
    const char *line = reader->row_bytes.items + line_offset;
    size_t size = reader->row_bytes.count - line_offset;
    if (ferror(reader->file))
        return report_row_error(reader, strerror(errno));
    if (byte == EOF && reader->allow_truncated)
        return false;
    if (strlen(line) != size)
        return report_row_error(reader, "expected text; save it as CSV in UTF-8");
    size_t skipped_bytes =
        reader->row_number || reader->field_offsets.count ? 0 : detect_dialect(reader, line);
    if (csv_parse(&reader->parser, line + skipped_bytes, size - skipped_bytes, on_field, on_row_end,
                  reader) != size - skipped_bytes ||
        (byte == EOF && csv_fini(&reader->parser, on_field, on_row_end, reader) != 0))
        return report_row_error(reader, "misplaced quote; a cell that contains a comma or a quote "
                                        "must be quoted, with its own quotes doubled");
    return byte != EOF;
}

bool csv_reader_read_row(csv_reader_t *reader) {
    reader->row_bytes.count = reader->field_bytes.count = reader->field_offsets.count =
        reader->fields.count = 0;
    reader->is_row_complete = false;
    bool has_more_lines = true;
    while (has_more_lines && !reader->failed && !reader->is_row_complete)
        has_more_lines = parse_next_line(reader);
    if (reader->failed || !reader->is_row_complete)
        return false;
    if (reader->row_number && reader->field_offsets.count != reader->column_count)
        return report_row_error(
            reader, arena_printf(reader->arena,
                                 "expected %zu cells, as in the header, found %zu; a cell "
                                 "that contains a comma must be quoted",
                                 reader->column_count, reader->field_offsets.count));
    for (size_t i = 0; i < reader->field_offsets.count; i++)
        *LIST_PUSH(reader->arena, reader->fields) =
            reader->field_bytes.items + reader->field_offsets.items[i];
    reader->column_count = reader->fields.count;
    reader->raw_row = reader->row_bytes.items;
    reader->end_offset += reader->row_bytes.count;
    reader->row_number++;
    return true;
}

bool csv_reader_open(csv_reader_t *reader, arena_t *arena, const char *path, bool allow_truncated,
                     error_info_t *error) {
    *reader = (csv_reader_t){.path = path,
                             .arena = arena,
                             .file = fopen(path, "rbe"),
                             .allow_truncated = allow_truncated,
                             .error = error};
    if (!reader->file) {
        reader->failed = true;
        return error_set_bad_input(error, "cannot read %s: %s", path, strerror(errno));
    }
    csv_init(&reader->parser, CSV_STRICT | CSV_STRICT_FINI);
    if (!csv_reader_read_row(reader) && !reader->failed && !allow_truncated)
        report_row_error(reader, "expected a header, but the file is empty");
    return !reader->failed;
}

bool csv_reader_close(csv_reader_t *reader) {
    if (reader->file) {
        fclose(reader->file);
        csv_free(&reader->parser);
    }
    reader->file = NULL;
    return !reader->failed;
}

string_list_t csv_reader_copy_row(const csv_reader_t *reader, arena_t *arena) {
    string_list_t copy = {0};
    for (size_t i = 0; i < reader->fields.count; i++)
        *LIST_PUSH(arena, copy) = arena_printf(arena, "%s", reader->fields.items[i]);
    return copy;
}
