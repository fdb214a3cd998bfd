// The HTML report of a batch: each measure plotted against each factor, a table of the conditions,
// and commands that repeat the unsuccessful runs.
#pragma once

#include "cli/batch/results.h"
#include "cli/report/report_writer.h"

// Writes the report of `results` to `path`.
bool batch_report_write(arena_t *arena, const batch_results_t *results, const char *path,
                        error_info_t *error);

// Reads the batch directory `source`, and writes its report to `path`.
report_writer_t batch_report_generate;
