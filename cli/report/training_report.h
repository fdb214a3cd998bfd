// The HTML report of learning curves. Training writes each model's curve to MODEL.csv.
#pragma once

#include "cli/report/page.h"
#include "cli/report/report_writer.h"

// Returns the paths of the models in `directory` that have a learning curve, sorted by name.
string_list_t training_report_find_models(arena_t *arena, const char *directory);

// Adds a table of the training commands to `page`, and a plot of each score column with a line for
// each model that has it.
bool training_report_add_curves(page_t *page, const string_list_t *model_paths,
                                error_info_t *error);

// Writes the report of the model file `source`, or of every model in that directory, to `path`.
report_writer_t training_report_generate;
