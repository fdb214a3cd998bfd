#include "trainer/learning_curve.h"

#include "core/csv_writer.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define FIXED_COLUMNS "updates,wall_s"

bool learning_curve_is_curve_file(const char *path) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    char header[sizeof FIXED_COLUMNS];
    bool is_curve = !fgets(header, sizeof header, file) || strcmp(header, FIXED_COLUMNS) == 0;
    fclose(file);
    return is_curve;
}

bool learning_curve_open(learning_curve_t *curve, const char *path, const char *const *column_names,
                         long resume_bytes, error_info_t *error) {
    bool is_appending = resume_bytes > 0 && truncate(path, resume_bytes) == 0;
    *curve = (learning_curve_t){.file = fopen(path, is_appending ? "ae" : "we")};
    if (!curve->file)
        return error_set_failure(error, "cannot write %s: %s", path, strerror(errno));
    while (column_names[curve->column_count])
        curve->column_count++;
    if (is_appending)
        return true;
    fputs(FIXED_COLUMNS, curve->file);
    for (size_t i = 0; i < curve->column_count; i++)
        fprintf(curve->file, ",%s", column_names[i]);
    fputc('\n', curve->file);
    return true;
}

void learning_curve_append_row(learning_curve_t *curve, uint64_t update_count, double elapsed_s,
                               const double *values) {
    csv_write_number(curve->file, (double)update_count, 0, ',');
    csv_write_number(curve->file, elapsed_s, 2, ',');
    for (size_t i = 0; i < curve->column_count; i++)
        csv_write_number(curve->file, values[i], 6, i + 1 < curve->column_count ? ',' : '\n');
    fflush(curve->file);
}

long learning_curve_flush(learning_curve_t *curve) {
    fflush(curve->file);
    return ftell(curve->file);
}

void learning_curve_close(learning_curve_t *curve) {
    if (curve->file)
        fclose(curve->file);
    curve->file = NULL;
}
