// Converts a recording to CSV files and GeoJSON. The CSV rows are streamed, so memory use does not
// grow with the length of the run.
#pragma once

#include "core/arena.h"

// Reads `directory`/run.mcap, writes tracks.csv, packets.csv, events.csv and, if `include_geojson`
// is set, tracks.geojson beside it, and prints their paths. Also restores a missing scenario.yaml
// or summary.json. A truncated or corrupt recording is exported as far as it can be read; a corrupt
// one replaces no existing file, and returns false.
bool recording_export_write_files(arena_t *arena, const char *directory, bool include_geojson,
                                  error_info_t *error);
