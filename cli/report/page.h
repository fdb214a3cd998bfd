// Builds a report as one self-contained HTML file. Every string argument is escaped.
//
//     page_t page;
//     if (!page_open(&page, arena, path, "Run", "mission, seed 1", error)) ...
//     page_add_heading(&page, "Packets");
//     page_add_plot(&page, &plot, "delivery", "Delivery against range.");
//     return page_close(&page, error);
#pragma once

#include "cli/report/plot.h"
#include "core/os/atomic_file.h"

typedef struct {
    arena_t *arena;
    FILE *out; // For raw markup. Escape any text in it with markup_write_escaped.
    atomic_file_t file;
    const char *closing_tags; // The tags that close the open group, or NULL.
} page_t;

// Begins a page at `path`. `kind`, such as "Batch", is shown above `title`.
bool page_open(page_t *page, arena_t *arena, const char *path, const char *kind, const char *title,
               error_info_t *error);

// Finishes the page and renames it to its path. To abandon it, call atomic_file_discard on
// `page->file`.
bool page_close(page_t *page, error_info_t *error);

void page_add_heading(page_t *page, const char *text);
void page_add_subheading(page_t *page, const char *text);
void page_add_paragraph(page_t *page, const char *text);

// Adds preformatted text, such as a command or a file's contents.
void page_add_code(page_t *page, const char *text);

// Adds preformatted text, collapsed under `title`.
void page_add_collapsed_code(page_t *page, const char *title, const char *text);

// Consecutive elements of one kind form a group: a list, a row of summary fields, a grid of plots
// or a table.
void page_add_list_item(page_t *page, const char *text);
void page_add_summary_field(page_t *page, const char *name, const char *value);

// Adds `plot` as a figure, with a button that saves it as `name`.svg.
void page_add_plot(page_t *page, const plot_t *plot, const char *name, const char *caption);

// Adds a table row. The first row of a group is the table's header.
void page_add_row(page_t *page, const char *const *cells, size_t cell_count);
#define PAGE_ADD_ROW(page, ...)                                                                    \
    page_add_row(page, (const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})))

// Closes the open group. Call it between two tables, and before writing raw markup.
void page_close_group(page_t *page);
