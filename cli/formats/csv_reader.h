// Reads a CSV file one row at a time, in Shoal's own dialect or in those that spreadsheets save.
#pragma once

#include "core/config/settings.h"

#include <csv.h>

typedef struct {
    const char *path;
    string_list_t fields; // The current row's fields, valid until the next read.
    const char *raw_row;  // The current row's bytes, as in the file.
    size_t row_number;    // The current row's number; the header is row 1.
    size_t end_offset;    // The file offset just past the current row.

    // The remaining fields are private.
    arena_t *arena;
    FILE *file;
    struct csv_parser parser;
    LIST_OF(char) row_bytes, field_bytes;
    LIST_OF(size_t) field_offsets;
    size_t column_count;
    bool allow_truncated, is_row_complete, failed;
    error_info_t *error;
} csv_reader_t;

// Opens `path` and reads its header. Set `allow_truncated` if the writer may still be running or
// may have been killed: an unterminated last row is then ignored, and an empty file has a header
// with no fields.
bool csv_reader_open(csv_reader_t *reader, arena_t *arena, const char *path, bool allow_truncated,
                     error_info_t *error);

// Reads the next row. Returns false at the end of the file, and at a row that is malformed or whose
// field count differs from the header's.
bool csv_reader_read_row(csv_reader_t *reader);

// Closes the file. Returns false if any operation failed. It is safe after a failed open.
bool csv_reader_close(csv_reader_t *reader);

// Returns a copy of the current row's fields, allocated in `arena`.
string_list_t csv_reader_copy_row(const csv_reader_t *reader, arena_t *arena);
