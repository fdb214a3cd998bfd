#include "runner/recorded_run.h"

#include "core/os/files.h"
#include "core/version.h"
#include "runner/scenario/controller_files.h"

#include <jansson.h>
#include <string.h>

const Shoal__Run *recorded_run_read(arena_t *arena, mcap_reader_t *reader, const char *path,
                                    error_info_t *error) {
    topic_t topic;
    void *message;
    if (mcap_read_message(reader, 1U << TOPIC_RUN, &topic, &message) != MCAP_OK) {
        error_set_bad_input(error, "%s contains no Shoal run that can be read", path);
        return NULL;
    }
    const Shoal__Run *run = message_copy(arena, message);
    if (run->format_version <= RECORDING_VERSION)
        return run;
    error_set_bad_input(error, "%s has format %u, from Shoal %s; this version reads up to %d", path,
                        run->format_version, run->product_version, RECORDING_VERSION);
    return NULL;
}

const char *recorded_run_get_editable_yaml(const Shoal__Run *run) {
    return *run->editable_scenario_yaml ? run->editable_scenario_yaml : run->scenario_yaml;
}

// If the ocean file `input` is not at its recorded path, looks for it in `directory` and among the
// built-in files, and appends an override for the path found. Its hash is still verified at load.
static void resolve_input_path(arena_t *arena, const Shoal__Input *input, const char *directory,
                               string_list_t *overrides) {
    const char *name = basename(input->path);
    const char *const candidate_paths[] = {
        input->path, arena_printf(arena, "%s/%s", directory, name),
        files_get_installed_path(arena, arena_printf(arena, "share/shoal/configs/%s", name))};
    size_t candidate_index = 0;
    while (candidate_index < COUNT_OF(candidate_paths) &&
           !files_path_exists(candidate_paths[candidate_index]))
        candidate_index++;
    if (candidate_index == 0 || candidate_index == COUNT_OF(candidate_paths))
        return;
    json_t *path = json_string(candidate_paths[candidate_index]);
    char *quoted_path = json_dumps(path, JSON_ENCODE_ANY);
    if (quoted_path)
        *LIST_PUSH(arena, *overrides) = arena_printf(arena, "%s=%s", input->key, quoted_path);
    free(quoted_path);
    json_decref(path);
}

scenario_source_t recorded_run_to_scenario_source(arena_t *arena, const Shoal__Run *run,
                                                  const char *directory) {
    const char *path = arena_printf(arena, "%s/run.mcap", directory);
    scenario_source_t source = {.name = path,
                                .title = directory,
                                .path = path,
                                .text = run->scenario_yaml,
                                .size = strlen(run->scenario_yaml),
                                .models = {run->models, run->n_models, 0},
                                .inputs = {run->inputs, run->n_inputs, 0},
                                .is_resolved = true,
                                .recorded_editable_yaml = recorded_run_get_editable_yaml(run)};
    for (size_t i = 0; i < run->n_inputs; i++)
        if (!controller_files_is_controller_input(run->inputs[i]))
            resolve_input_path(arena, run->inputs[i], directory, &source.overrides);
    return source;
}

static const char *get_final_outcome(arena_t *arena, const Shoal__Summary *summary) {
    json_t *json = json_loads(summary->json, 0, NULL);
    const char *outcome = json_string_value(json_object_get(json, "outcome"));
    const char *final_outcome = NULL;
    if (outcome && strcmp(outcome, outcome_names[OUTCOME_ABORTED]) != 0)
        final_outcome = arena_printf(arena, "%s", outcome);
    json_decref(json);
    return final_outcome;
}

bool recorded_run_read_status(arena_t *arena, const char *path, recorded_run_status_t *status,
                              error_info_t *error) {
    *status = (recorded_run_status_t){0};
    mcap_reader_t *reader = mcap_reader_open(path, error);
    if (!reader)
        return false;
    unsigned topic_mask = 1U << TOPIC_TRUTH | 1U << TOPIC_INTERVENTIONS | 1U << TOPIC_SUMMARY;
    topic_t topic;
    void *message;
    mcap_status_t read_status;
    while ((read_status = mcap_read_message(reader, topic_mask, &topic, &message)) == MCAP_OK) {
        const Shoal__Intervention *intervention = message;
        if (topic == TOPIC_INTERVENTIONS && intervention->kind == INTERVENTION(FAILSAFE))
            *LIST_PUSH(arena, status->failsafe_seats) = intervention->subject;
        if (topic == TOPIC_SUMMARY) {
            status->summary = message_copy(arena, message);
            status->final_outcome = get_final_outcome(arena, status->summary);
        }
    }
    if (read_status == MCAP_CORRUPT)
        error_set_bad_input(error, "%s is damaged after %.10g s", path,
                            mcap_get_position(reader).time_s);
    mcap_reader_close(&reader);
    return read_status != MCAP_CORRUPT;
}

bool recorded_run_load_scenario_source(arena_t *arena, const char *directory,
                                       scenario_source_t *source, error_info_t *error) {
    const char *path = arena_printf(arena, "%s/run.mcap", directory);
    mcap_reader_t *reader = mcap_reader_open(path, error);
    const Shoal__Run *run = reader ? recorded_run_read(arena, reader, path, error) : NULL;
    mcap_reader_close(&reader);
    if (!run)
        return false;
    if (strcmp(run->product_version, SHOAL_VERSION) != 0)
        return error_set_bad_input(
            error,
            "%s is from Shoal %s, and only that version can simulate it again; "
            "this is " SHOAL_VERSION,
            path, run->product_version);
    *source = recorded_run_to_scenario_source(arena, run, directory);
    return true;
}
