// The HTML report of one run, generated from its recording alone.
#pragma once

#include "cli/report/report_writer.h"

// Reads run.mcap in the directory `source`, and writes the report to `path`.
report_writer_t run_report_generate;
