// `shoal report`: writes the HTML report of a run, a batch or a training.
#include "cli/batch/batch_report.h"
#include "cli/commands/commands.h"
#include "cli/console/run_report.h"
#include "cli/report/training_report.h"
#include "core/config/options.h"
#include "core/os/files.h"
#include "core/os/output_directory.h"

#include <string.h>

enum { PAGE_HEADER_MAX_BYTES = 1 << 16 };

// The kind of a directory is detected from a marker file in it.
static const struct {
    const char *marker_file, *page_kind;
    report_writer_t *write;
} report_kinds[] = {
    {"run.mcap", "Run", run_report_generate},
    {"batch.json", "Batch", batch_report_generate},
};

// Fails if `path` exists and is not an earlier report of the same `page_kind`.
static bool check_replaceable(arena_t *arena, const char *path, const char *page_kind,
                              error_info_t *error) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return true;
    char *header = ARENA_NEW(arena, char, PAGE_HEADER_MAX_BYTES + 1);
    header[fread(header, 1, PAGE_HEADER_MAX_BYTES, file)] = '\0';
    fclose(file);
    if (strstr(header, arena_printf(arena, ">Shoal · %s<", page_kind)))
        return true;
    return error_set_bad_input(
        error, "%s exists, and is not a report of the kind `%s`; add --force to replace it", path,
        page_kind);
}

bool report_main(arena_t *arena, int argc, char **argv, error_info_t *error) {
    bool force = false;
    const option_t options[] = {{"force", NULL,
                                 "replace a file that is not an earlier report of this kind",
                                 .flag = &force},
                                {0}};
    const usage_t usage = {.command = "report",
                           .operand_name = "RUN|BATCH|MODEL",
                           .options = options,
                           .description = "Writes report.html, a self-contained page, into the "
                                          "directory of a run, a batch\nor trainings; "
                                          "or, for one trained model, MODEL.html.",
                           .example = "shoal report runs/mission-1"};
    const char *source = options_parse(arena, &usage, argc, argv);
    report_writer_t *write_report = NULL;
    const char *page_kind = "Training";
    for (size_t i = 0; i < COUNT_OF(report_kinds) && !write_report; i++)
        if (files_path_exists(arena_printf(arena, "%s/%s", source, report_kinds[i].marker_file))) {
            write_report = report_kinds[i].write;
            page_kind = report_kinds[i].page_kind;
        }
    bool is_directory = files_is_directory(source);
    if (!write_report) {
        bool has_learning_curve = is_directory
                                      ? training_report_find_models(arena, source).count > 0
                                      : files_path_exists(arena_printf(arena, "%s.csv", source));
        if (has_learning_curve)
            write_report = training_report_generate;
    }
    if (!write_report)
        return error_set_bad_input(
            error, "%s is not a run, a batch, or a model with its learning curve", source);
    const char *path = arena_printf(arena, is_directory ? "%s/report.html" : "%s.html", source);
    file_lock_t lock = {0};
    bool ok = (!is_directory || output_directory_lock_update(&lock, arena, source, error)) &&
              (force || check_replaceable(arena, path, page_kind, error)) &&
              write_report(arena, source, path, error);
    file_lock_release(&lock);
    return ok && printf("report: %s\n", path) > 0;
}
