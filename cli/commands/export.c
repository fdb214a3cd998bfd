// `shoal export`: converts a run's recording to CSV files and GeoJSON.
#include "cli/commands/commands.h"
#include "cli/formats/recording_export.h"
#include "core/config/options.h"

bool export_main(arena_t *arena, int argc, char **argv, error_info_t *error) {
    bool include_geojson = false;
    const option_t options[] = {{"geojson", NULL,
                                 "also write tracks.geojson, for a scenario with an origin",
                                 .flag = &include_geojson},
                                {0}};
    const usage_t usage = {.command = "export",
                           .operand_name = "RUN",
                           .options = options,
                           .description = "Writes tracks.csv, packets.csv and events.csv into a "
                                          "run's directory, from its run.mcap.",
                           .example = "shoal export runs/mission-1"};
    const char *directory = options_parse(arena, &usage, argc, argv);
    return recording_export_write_files(arena, directory, include_geojson, error);
}
