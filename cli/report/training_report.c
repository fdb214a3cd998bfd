#include "cli/report/training_report.h"

#include "cli/formats/csv_reader.h"
#include "cli/report/markup.h"
#include "core/os/files.h"
#include "proto/storage/model_file.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

enum { COLUMN_UPDATES, COLUMN_WALL_S, COLUMN_FIRST_SCORE };

typedef struct {
    const char *name;
    string_list_t columns;
    LIST_OF(double) values; // In row-major order.
} learning_curve_t;

static bool is_curve_header(const string_list_t *header) {
    return string_list_find(header, "updates") == COLUMN_UPDATES &&
           string_list_find(header, "wall_s") == COLUMN_WALL_S &&
           header->count > COLUMN_FIRST_SCORE;
}

string_list_t training_report_find_models(arena_t *arena, const char *directory) {
    string_list_t model_paths = {0};
    struct dirent **entries = NULL;
    for (int i = 0, entry_count = scandir(directory, &entries, NULL, versionsort); i < entry_count;
         i++) {
        char *path = arena_printf(arena, "%s/%s", directory, entries[i]->d_name),
             *extension = strrchr(path, '.');
        csv_reader_t reader = {0};
        if (extension && strcmp(extension, ".csv") == 0 &&
            csv_reader_open(&reader, arena, path, true, &(error_info_t){0}) &&
            is_curve_header(&reader.fields)) {
            *extension = '\0';
            *LIST_PUSH(arena, model_paths) = path;
        }
        csv_reader_close(&reader);
        free(entries[i]);
    }
    free(entries);
    return model_paths;
}

static bool read_curve(arena_t *arena, const char *model_path, learning_curve_t *curve,
                       error_info_t *error) {
    csv_reader_t reader;
    bool ok =
        csv_reader_open(&reader, arena, arena_printf(arena, "%s.csv", model_path), true, error);
    if (ok && !is_curve_header(&reader.fields))
        ok = error_set_bad_input(error, "%s is not a learning curve", reader.path);
    *curve =
        (learning_curve_t){basename(model_path), .columns = csv_reader_copy_row(&reader, arena)};
    while (ok && csv_reader_read_row(&reader))
        for (size_t i = 0; i < reader.fields.count; i++) {
            double value;
            *LIST_PUSH(arena, curve->values) =
                text_parse_number(reader.fields.items[i], &value) ? value : NAN;
        }
    return csv_reader_close(&reader) && ok;
}

static plot_series_t *add_curve_series(plot_t *plot, const learning_curve_t *curve,
                                       const char *column, const char *name) {
    size_t column_index = string_list_find(&curve->columns, column),
           column_count = curve->columns.count;
    if (column_index == column_count)
        return NULL;
    plot_series_t *series = plot_add_series(
        plot, name, PLOT_LINE | (curve->values.count < 20 * column_count ? PLOT_MARKERS : 0));
    for (size_t row_offset = 0; row_offset < curve->values.count; row_offset += column_count)
        plot_add_point(series, curve->values.items[row_offset + COLUMN_UPDATES],
                       curve->values.items[row_offset + column_index]);
    return series;
}

// Returns whether the y values are positive and span more than a factor of ten, so that a linear
// axis would hide the smallest.
static bool spans_decade(const plot_t *plot) {
    double low = INFINITY, high = 0;
    for (size_t i = 0; i < plot->series.count; i++)
        for (size_t j = 0; j < plot->series.items[i]->points.count; j++) {
            low = fmin(low, plot->series.items[i]->points.items[j].y);
            high = fmax(high, plot->series.items[i]->points.items[j].y);
        }
    return low > 0 && high > 10 * low;
}

// Plots `column` of every curve. A column kalman_X is the baseline of error_X, and is drawn in its
// plot.
static void plot_column(page_t *page, const learning_curve_t *curves, size_t curve_count,
                        const char *column) {
    arena_t *arena = page->arena;
    plot_t plot = {arena, .x = {"Updates", .includes_zero = true},
                   .y = {markup_format_label(arena, column)}};
    if (strncmp(column, "kalman_", strlen("kalman_")) == 0)
        return;
    for (size_t i = 0; i < curve_count; i++)
        add_curve_series(&plot, &curves[i], column, curves[i].name);
    plot_series_t *baseline = NULL;
    for (size_t i = 0; i < curve_count && !baseline && strstr(column, "error_") == column; i++)
        baseline =
            add_curve_series(&plot, &curves[i],
                             arena_printf(arena, "kalman%s", strchr(column, '_')), "Kalman filter");
    if (baseline) {
        baseline->style = PLOT_LINE | PLOT_DASHED;
        baseline->colour = PLOT_GREY;
    }
    if (curve_count == 1 && plot.series.count == 1)
        plot.series.items[0]->name = NULL;
    plot.y.is_logarithmic =
        (strstr(column, "loss") || strstr(column, "error")) && spans_decade(&plot);
    page_add_plot(page, &plot, column, "");
}

static void write_model_row(page_t *page, const char *path, const learning_curve_t *curve) {
    arena_t *arena = page->arena;
    error_info_t error = {.message = "there is no model: the training has not finished"};
    const model_t *model = files_path_exists(path) ? model_read_file(arena, path, &error) : NULL;
    size_t value_count = curve->values.count, last_row_offset = value_count - curve->columns.count;
    PAGE_ADD_ROW(
        page, curve->name,
        markup_format_number(
            arena, value_count ? curve->values.items[last_row_offset + COLUMN_UPDATES] : 0),
        markup_format_number(
            arena, value_count ? curve->values.items[last_row_offset + COLUMN_WALL_S] : 0),
        model ? model->command : error.message);
}

bool training_report_add_curves(page_t *page, const string_list_t *model_paths,
                                error_info_t *error) {
    learning_curve_t *curves = ARENA_NEW(page->arena, learning_curve_t, model_paths->count);
    string_list_t columns = {0};
    page_close_group(page);
    PAGE_ADD_ROW(page, "Model", "Updates", "Wall time (s)", "Command");
    for (size_t i = 0; i < model_paths->count; i++) {
        if (!read_curve(page->arena, model_paths->items[i], &curves[i], error))
            return false;
        write_model_row(page, model_paths->items[i], &curves[i]);
        for (size_t j = COLUMN_FIRST_SCORE; j < curves[i].columns.count; j++)
            if (string_list_find(&columns, curves[i].columns.items[j]) == columns.count)
                *LIST_PUSH(page->arena, columns) = curves[i].columns.items[j];
    }
    page_add_paragraph(page, "Scores are on held-out episodes or tracks. The saved model is the "
                             "one with the best score, which need not be the last.");
    for (size_t i = 0; i < columns.count; i++)
        plot_column(page, curves, model_paths->count, columns.items[i]);
    return true;
}

bool training_report_generate(arena_t *arena, const char *source, const char *path,
                              error_info_t *error) {
    string_list_t model_paths = files_is_directory(source)
                                    ? training_report_find_models(arena, source)
                                    : (string_list_t){&source, 1, 1};
    page_t page;
    if (!page_open(&page, arena, path, "Training", source, error))
        return false;
    bool ok = training_report_add_curves(&page, &model_paths, error) && page_close(&page, error);
    atomic_file_discard(&page.file);
    return ok;
}
