// Writes the results of the experiments: report.html, results.csv, and each figure as SVG and CSV.
#pragma once

#include "cli/reproduce/experiment.h"

bool experiment_report_write(const experiment_context_t *context, const report_section_t *sections,
                             size_t section_count);
