// Loads a scenario: binds every module's keys to one YAML document and validates them together.
//
// A loaded scenario is constant: nothing writes to it or allocates in its arena, so any number of
// episodes and threads can share it.
#pragma once

#include "agents/agent.h"
#include "core/config/options.h"
#include "runner/scenario/model_cache.h"
#include "world/recording/recorder.h"

enum { SCENARIO_VERSION = 2 };

#define MAX_SEED 9007199254740991.0 // 2^53 - 1

typedef LIST_OF(Shoal__Input *) input_list_t;

// Specifies the scenario to load and the changes to apply to it.
typedef struct {
    const char *name; // a path, or the name of a built-in scenario
    string_list_t overrides;
    const char *seed;  // NULL for the scenario's own
    const char *title; // NULL for the file's name
    bool allow_code;   // whether its plugins and commands may run

    model_list_t models; // replace the files of the same purpose; must outlive the scenario
    input_list_t inputs; // hashes from a recording, which the ocean files must match
    bool is_resolved;    // whether `text` is from scenario_to_yaml
    const char *recorded_editable_yaml; // the scenario.yaml of the recording that `text` is from

    // Whether external agents or learners take seats. They may use keys that built-in agents do
    // not.
    bool has_external_agents;
    // The NULL-terminated overrides that a trainer adds, which need not have an effect. May be
    // NULL.
    const char *const *training_overrides;
    bool is_quiet; // whether to omit the notices of dropped keys, which another process prints

    // Filled by scenario_read, so that the source can be loaded repeatedly.
    const char *path, *text;
    size_t size;
} scenario_source_t;

#define SET_OPTION(source)                                                                         \
    {                                                                                              \
        "set", "KEY=VALUE", "override a key, as in vehicles.0.count=16; repeatable",               \
            .strings = &(source).overrides                                                         \
    }
#define SEED_OPTION(source)                                                                        \
    { "seed", "N", "override the scenario's seed", .string = &(source).seed }

typedef struct {
    int64_t version, seed;
} scenario_header_t;

typedef struct {
    arena_t *arena;
    error_info_t error; // receives the errors of `scope`, during the load only
    const settings_scope_t *scope;
    const char *name; // names the output directory
    bool allow_code;
    const scenario_header_t *header; // its version is SCENARIO_VERSION, after any migration
    int64_t source_version;          // the version that the source declares
    const world_config_t *world;
    const recorder_settings_t *recorder;
    const struct participant_config *participants;
    model_cache_t models;
    input_list_t inputs; // the ocean files
    // The hashes of the models and of the allowed plugins. A replay needs neither kind of file.
    input_list_t artifact_hashes;
    const briefing_t *briefings;            // by seat, without their seed and chart
    const agent_settings_t *agent_settings; // by group
} scenario_t;

// Resolves `source->name` to a path and reads its text, unless `source->text` is already set.
bool scenario_read(arena_t *arena, scenario_source_t *source, error_info_t *error);

// Returns a validated scenario, or NULL. Errors that depend on the seed are left to episode_new.
const scenario_t *scenario_load(const scenario_source_t *source, error_info_t *error);

// Like scenario_load, but allocates in `arena`, which the scenario then owns. On failure it
// destroys `arena`.
const scenario_t *scenario_load_in_arena(arena_t *arena, const scenario_source_t *source,
                                         error_info_t *error);

// Like scenario_load, but applies the NULL-terminated `overrides` after the source's own.
const scenario_t *scenario_load_with_overrides(const scenario_source_t *source,
                                               const char *const *overrides, error_info_t *error);

void scenario_destroy(const scenario_t **scenario);

// Returns the scenario as YAML, with every default and derived value filled in.
const char *scenario_to_yaml(arena_t *arena, const scenario_t *scenario);

// Returns the text of scenario.yaml, in which derived values are comments.
const char *scenario_to_editable_yaml(arena_t *arena, const scenario_t *scenario);

typedef struct {
    const setting_t *keys; // may be NULL
    const char *list_key;  // the list whose items have these keys; NULL for the top level
    const char *heading;   // starts a section of the key reference; may be NULL
} key_table_t;

typedef LIST_OF(key_table_t) key_table_list_t;

// Returns every key table of a scenario. A list's table precedes the tables that extend its items.
key_table_list_t scenario_get_key_tables(arena_t *arena);
