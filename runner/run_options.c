#include "runner/run_options.h"

#include "proto/briefing.h"
#include "runner/recorded_run.h"

#include <string.h>

participant_origin_t *run_options_get_origins(arena_t *arena, const run_options_t *options,
                                              const briefing_t *briefings,
                                              participant_origin_t default_origin,
                                              error_info_t *error) {
    participant_origin_t *origins = ARENA_NEW(arena, participant_origin_t, briefings->n_ids + 1);
    for (size_t i = 0; i <= briefings->n_ids; i++)
        origins[i] = options->in_process ? ORIGIN_LOCAL : default_origin;
    string_list_t external_ids = options->external_ids
                                     ? options_split_list(arena, options->external_ids)
                                     : (string_list_t){0};
    for (size_t i = 0; i < external_ids.count; i++) {
        int64_t seat = strcmp(external_ids.items[i], "coordinator") == 0
                           ? (int64_t)briefings->n_ids
                           : briefing_find_address(briefings, external_ids.items[i]);
        if (seat < 0) {
            error_set_bad_input(error,
                                "--external: expected a vehicle's id, such as `%s`, found `%s`",
                                briefings->ids[0], external_ids.items[i]);
            return NULL;
        }
        origins[seat] = ORIGIN_EXTERNAL;
    }
    for (size_t i = 0; i < briefings->n_ids; i++)
        if (origins[i] != ORIGIN_EXTERNAL &&
            !user_controller_check(&briefings[i], options->allow_code, error))
            return NULL;
    return origins;
}

const scenario_t *run_options_load_scenario(arena_t *arena, run_options_t *options,
                                            error_info_t *error) {
    const scenario_source_t *source = &options->source;
    if (!options->resume_directory && !source->name) {
        error_set_bad_input(error, "missing SCENARIO; see `shoal run --help`");
        return NULL;
    }
    if (options->resume_directory &&
        (source->name || source->seed || source->overrides.count || options->output_directory)) {
        error_set_bad_input(
            error, "--resume takes no scenario, --seed, --set or --out: the recording has them");
        return NULL;
    }
    if (options->resume_directory && !recorded_run_load_scenario_source(
                                         arena, options->resume_directory, &options->source, error))
        return NULL;
    options->source.allow_code = options->allow_code;
    options->source.has_external_agents = options->external_ids;
    return scenario_read(arena, &options->source, error) ? scenario_load(source, error) : NULL;
}
