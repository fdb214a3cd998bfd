#include "runner/resume.h"

#include "runner/recorded_run.h"
#include "runner/scenario/controller_files.h"

#include <string.h>

// Fails with the first line of the `requested` scenario's YAML that differs from the `recorded`.
static bool check_same_settings(const char *requested, const char *recorded, const char *directory,
                                error_info_t *error) {
    size_t line_offset = 0, offset = 0;
    for (; requested[offset] && requested[offset] == recorded[offset]; offset++)
        if (requested[offset] == '\n')
            line_offset = offset + 1;
    if (requested[offset] == recorded[offset])
        return true;
    requested += line_offset + strspn(requested + line_offset, " ");
    recorded += line_offset + strspn(recorded + line_offset, " ");
    return error_set_bad_input(error,
                               "%s holds a run with `%.*s`, but this command gives `%.*s`; repeat "
                               "the settings of that run, or choose another directory",
                               directory, (int)strcspn(recorded, "\n"), recorded,
                               (int)strcspn(requested, "\n"), requested);
}

// Fails unless `options` without --resume give the same settings and models as the `recorded`
// scenario.
static bool check_same_scenario(arena_t *arena, run_options_t options, const scenario_t *recorded,
                                error_info_t *error) {
    const char *directory = options.resume_directory;
    options.resume_directory = NULL;
    const scenario_t *requested = run_options_load_scenario(arena, &options, error);
    bool ok = requested && check_same_settings(scenario_to_yaml(arena, requested),
                                               scenario_to_yaml(arena, recorded), directory, error);
    for (size_t i = 0; ok && i < requested->models.loaded.count; i++) {
        const model_t *model = requested->models.loaded.items[i];
        const model_t *recorded_model = model_list_find(&recorded->models.loaded, model->purpose);
        if (!recorded_model ||
            model_compute_hash(arena, model) != model_compute_hash(arena, recorded_model))
            ok = error_set_bad_input(error, "the %s has changed since the run in %s was recorded",
                                     model->purpose, directory);
    }
    scenario_destroy(&requested);
    return ok;
}

static const bool *mark_failsafe_seats(arena_t *arena, const recorded_run_status_t *status,
                                       size_t seat_count) {
    bool *is_in_failsafe = ARENA_NEW(arena, bool, seat_count);
    for (size_t i = 0; i < status->failsafe_seats.count; i++)
        if (status->failsafe_seats.items[i] < seat_count)
            is_in_failsafe[status->failsafe_seats.items[i]] = true;
    return is_in_failsafe;
}

const scenario_t *resume_load_scenario(arena_t *arena, run_options_t *options,
                                       resume_state_t *state, error_info_t *error) {
    *state = (resume_state_t){0};
    if (!options->resume_directory)
        return run_options_load_scenario(arena, options, error);
    const run_options_t requested_options = *options;
    if (options->source.name)
        options->source = (scenario_source_t){0};
    const scenario_t *scenario = run_options_load_scenario(arena, options, error);
    recorded_run_status_t status;
    bool ok = scenario && recorded_run_read_status(arena, options->source.path, &status, error);
    if (ok && requested_options.source.name)
        ok = check_same_scenario(arena, requested_options, scenario, error);
    if (ok && options->allow_code && !status.final_outcome)
        ok = controller_files_verify(&options->source.inputs, error);
    if (!ok) {
        scenario_destroy(&scenario);
        return NULL;
    }
    *state = (resume_state_t){status.final_outcome,
                              mark_failsafe_seats(arena, &status, scenario->briefings->n_ids + 1)};
    return scenario;
}
