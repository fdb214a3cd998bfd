#include "runner/scenario/scenario.h"

#include "coordinator/coordinator.h"
#include "core/os/files.h"
#include "runner/scenario/briefing_builder.h"
#include "runner/scenario/controller_files.h"
#include "runner/scenario/effect_check.h"
#include "world/sensors/sensor.h"

#include <string.h>

#define BUILTIN_DIRECTORY "share/shoal/configs"

static const setting_t header_keys[] = {
    KEY_INTEGER("version", scenario_header_t, version, "2", 1, 1e9,
                "Version of the scenario format. A file of version 1 is migrated on load."),
    KEY_INTEGER("seed", scenario_header_t, seed, "1", 0, MAX_SEED,
                "Random seed. The scenario and the seed determine the whole run."),
    {0}};

bool scenario_read(arena_t *arena, scenario_source_t *source, error_info_t *error) {
    if (source->text)
        return true;
    source->path = source->name;
    if ((!files_path_exists(source->path) || files_is_directory(source->path)) &&
        !strchr(source->name, '/') && *source->name != '.') {
        const char *directory = files_get_installed_path(arena, BUILTIN_DIRECTORY);
        source->path = arena_printf(arena, "%s/%s%s", directory, source->name,
                                    strchr(source->name, '.') ? "" : ".yaml");
        if (!files_path_exists(source->path))
            return error_set_bad_input(error, "`%s` is neither a file nor a scenario in %s",
                                       source->name, directory);
    }
    source->text = files_read_all(arena, source->path, YAML_TREE_MAX_BYTES, &source->size, error);
    return source->text;
}

static const char *get_path_stem(arena_t *arena, const char *path) {
    const char *slash = strrchr(path, '/'), *base = slash ? slash + 1 : path,
               *dot = strrchr(base, '.');
    return arena_printf(arena, "%.*s",
                        (int)(dot && dot != base ? (size_t)(dot - base) : strlen(base)), base);
}

static yaml_tree_node_t *parse_document(scenario_t *scenario, const scenario_source_t *source) {
    arena_t *arena = scenario->arena;
    error_info_t *error = &scenario->error;
    yaml_tree_node_t *document =
        yaml_tree_parse(arena, source->path, source->text, source->size, error);
    if (!document)
        return NULL;
    if (document->kind != YAML_TREE_MAP) {
        error_set_bad_input(error, "%s:%zu: expected a map of keys, such as `duration_s: 60`%s",
                            source->path, document->line,
                            yaml_tree_is_null(document) ? ", but the file is empty" : "");
        return NULL;
    }
    for (size_t i = 0; i < source->overrides.count; i++)
        if (strncmp(source->overrides.items[i], "channel.modem=", strlen("channel.modem=")) == 0)
            modem_remove_preset_keys(yaml_tree_find_child(document, "channel"));
    for (size_t i = 0; i < source->overrides.count; i++)
        if (!yaml_tree_apply_override(arena, document, source->overrides.items[i], error))
            return NULL;
    if (source->seed && !yaml_tree_apply_override(
                            arena, document, arena_printf(arena, "seed=%s", source->seed), error))
        return NULL;
    return document;
}

static void add_input(arena_t *arena, input_list_t *list, const char *key, const char *path,
                      uint64_t hash) {
    Shoal__Input input = SHOAL__INPUT__INIT;
    input.key = (char *)key;
    input.path = (char *)path;
    input.hash = hash;
    *LIST_PUSH(arena, *list) = arena_copy(arena, &input, sizeof input);
}

// Lists the ocean files in `scenario->inputs`, and rejects any whose hash differs from that in
// `recorded_inputs`.
static bool collect_ocean_inputs(scenario_t *scenario, const input_list_t *recorded_inputs) {
    const ocean_t *ocean = &scenario->world->ocean;
    for (size_t i = 0; i < ocean->inputs.count; i++) {
        const ocean_input_t *input = &ocean->inputs.items[i];
        for (size_t j = 0; j < recorded_inputs->count; j++)
            if (strcmp(recorded_inputs->items[j]->key, input->key) == 0 &&
                recorded_inputs->items[j]->hash != input->hash)
                return REJECT(scenario->scope, *input->path,
                              "%s has changed since the run was recorded", *input->path);
        add_input(scenario->arena, &scenario->inputs, input->key, *input->path, input->hash);
    }
    return true;
}

// Hashes the models, and the controllers' files if they may run.
static void collect_artifact_hashes(scenario_t *scenario) {
    arena_t *temporary_arena = arena_new();
    for (size_t i = 0; i < scenario->models.loaded.count; i++) {
        const model_t *model = scenario->models.loaded.items[i];
        add_input(scenario->arena, &scenario->artifact_hashes, model->purpose, "",
                  model_compute_hash(temporary_arena, model));
    }
    if (scenario->allow_code)
        controller_files_collect(scenario);
    arena_destroy(&temporary_arena);
}

// Parses the settings text of each group's briefing once, for all of the group's agents in every
// episode.
static bool read_agent_settings(scenario_t *scenario) {
    const world_config_t *config = scenario->world;
    agent_settings_t *settings = ARENA_NEW(scenario->arena, agent_settings_t, config->groups.count);
    scenario->agent_settings = settings;
    for (size_t seat = 0; seat < config->vehicles.count; seat++) {
        agent_settings_t *group_settings =
            &settings[config->vehicles.items[seat].group - config->groups.items];
        if (group_settings->behaviour)
            continue;
        if (!agent_read_settings(scenario->arena, &scenario->briefings[seat], group_settings,
                                 &scenario->error))
            return false;
    }
    return true;
}

// Binds the version and the seed, and sets the options with which `scope` reads all other keys.
static bool bind_header(scenario_t *scenario, const scenario_source_t *source,
                        settings_scope_t *scope) {
    scenario_header_t *header = settings_bind(scope, header_keys, sizeof *header);
    if (!header)
        return false;
    if (header->version > SCENARIO_VERSION)
        return REJECT(scope, header->version,
                      "expected at most %d, found %lld; this scenario needs a newer Shoal",
                      SCENARIO_VERSION, (long long)header->version);
    settings_options_t options = {.builtin_directory =
                                      files_get_installed_path(scenario->arena, BUILTIN_DIRECTORY),
                                  .has_resolved_paths = source->is_resolved,
                                  .is_version_1 = header->version == 1};
    settings_set_options(scope, options);
    scenario->source_version = header->version;
    header->version = SCENARIO_VERSION;
    scenario->header = header;
    return true;
}

// Every table is bound before any is validated, since a misspelt key explains most later errors.
static bool assemble_scenario(scenario_t *scenario, const scenario_source_t *source,
                              yaml_tree_node_t *document) {
    arena_t *arena = scenario->arena;
    settings_scope_t *scope = settings_open(arena, document, &scenario->error);
    scenario->scope = scope;
    if (!bind_header(scenario, source, scope))
        return false;
    world_config_t *world = world_config_bind(arena, scope, document, &scenario->error);
    if (!world)
        return false;
    scenario->world = world;
    scenario->recorder = settings_bind(scope, recorder_keys, sizeof *scenario->recorder);
    if (!scenario->recorder)
        return false;
    participant_config_t *participants = participant_config_bind(arena, scope, world);
    if (!participants || !settings_close(scope))
        return false;
    if (!world_config_check(arena, world) || !collect_ocean_inputs(scenario, &source->inputs))
        return false;
    scenario->models.arena = arena;
    scenario->models.scope = scope;
    scenario->participants = participants;
    scenario->briefings = briefing_builder_build_all(participants, &scenario->models);
    if (!scenario->briefings)
        return false;
    const coordinator_t *coordinator =
        coordinator_select(&scenario->briefings[scenario->world->vehicles.count]);
    if (!world_config_set_stages(world, coordinator_list_stages(arena, coordinator)))
        return false;
    collect_artifact_hashes(scenario);
    if (!source->is_resolved)
        effect_check_mark_traffic(scenario, source);
    return read_agent_settings(scenario);
}

// Assembles the scenario, and again without the keys that can have no effect in it if there are
// any. A resolved source has passed this check already, or is a recording that must load as it ran.
static bool assemble_effective_scenario(scenario_t *scenario, const scenario_source_t *source,
                                        yaml_tree_node_t *document) {
    const scenario_t unassembled_scenario = *scenario;
    if (!assemble_scenario(scenario, source, document))
        return false;
    if (source->is_resolved)
        return true;
    ineffective_key_list_t dropped_keys =
        effect_rules_drop_keys(scenario, source->has_external_agents);
    if (!dropped_keys.count)
        return true;
    *scenario = unassembled_scenario;
    return assemble_scenario(scenario, source, document) &&
           effect_check_judge_keys(scenario, source, &dropped_keys);
}

const scenario_t *scenario_load_in_arena(arena_t *arena, const scenario_source_t *source,
                                         error_info_t *error) {
    scenario_t *scenario = ARENA_NEW(arena, scenario_t, 1);
    scenario->arena = arena;
    scenario->allow_code = source->allow_code;
    scenario->models.overrides = source->models;
    scenario->name = source->title ? source->title : get_path_stem(arena, source->path);
    yaml_tree_node_t *document = parse_document(scenario, source);
    if (document && assemble_effective_scenario(scenario, source, document)) {
        effect_check_print_migrations(scenario, source);
        return scenario;
    }
    *error = scenario->error;
    arena_destroy(&arena);
    return NULL;
}

const scenario_t *scenario_load(const scenario_source_t *source, error_info_t *error) {
    return scenario_load_in_arena(arena_new(), source, error);
}

const scenario_t *scenario_load_with_overrides(const scenario_source_t *source,
                                               const char *const *overrides, error_info_t *error) {
    arena_t *arena = arena_new();
    scenario_source_t extended_source = *source;
    // With no spare capacity, the first push copies the list and leaves the source's unchanged.
    extended_source.overrides.capacity = extended_source.overrides.count;
    for (; *overrides; overrides++)
        *LIST_PUSH(arena, extended_source.overrides) = *overrides;
    const scenario_t *scenario = scenario_load(&extended_source, error);
    arena_destroy(&arena);
    return scenario;
}

void scenario_destroy(const scenario_t **scenario) {
    arena_t *arena = *scenario ? (*scenario)->arena : NULL;
    arena_destroy(&arena);
    *scenario = NULL;
}

const char *scenario_to_yaml(arena_t *arena, const scenario_t *scenario) {
    return settings_to_yaml(arena, scenario->scope, NULL);
}

const char *scenario_to_editable_yaml(arena_t *arena, const scenario_t *scenario) {
    return settings_to_editable_yaml(arena, scenario->scope);
}

key_table_list_t scenario_get_key_tables(arena_t *arena) {
    // The tables list the stages of a scenario with default settings.
    const briefing_t default_briefing = SHOAL__BRIEFING__INIT;
    stage_list_t stages = coordinator_list_stages(arena, coordinator_select(&default_briefing));
    key_table_list_t tables = {0};
#define ADD(...) *LIST_PUSH(arena, tables) = (key_table_t){__VA_ARGS__}
    ADD(header_keys, .heading = "The world");
    ADD(.keys = settings_copy_with_choices(arena, world_config_keys, stages.names));
    for (size_t i = 0; fault_kinds[i]; i++)
        ADD(fault_kinds[i]->keys, .list_key = "faults");
    for (size_t i = 0; i < evaluator_count; i++)
        ADD(.keys = evaluator_registry[i]->keys);
    ADD(.keys = recorder_keys);
    ADD(requirements_get_keys(arena), .heading = "Requirements");
    for (size_t i = 0; i < sensor_count; i++)
        ADD(sensor_registry[i]->keys, "vehicles", i ? NULL : "On board each vehicle");
    ADD(participant_config_keys, .list_key = "vehicles");
    for (size_t i = 0; behaviours[i]; i++)
        ADD(behaviours[i]->vehicle_keys, .list_key = "vehicles");
    ADD(mac_keys, .heading = "Medium access and behaviours");
    for (size_t i = 0; behaviours[i]; i++)
        ADD(.keys = behaviours[i]->keys);
#undef ADD
    return tables;
}
