// Writes a world's history to run.mcap.
#pragma once

#include "world/world.h"

typedef struct {
    struct record_settings {
        bool enabled;
        double every_s;
        int packets;
    } record;
} recorder_settings_t;

typedef struct recorder recorder_t;

extern const setting_t recorder_keys[];

// Adds the goal and each vehicle's equipment to `run_header`.
void recorder_describe_vehicles(arena_t *arena, const briefing_t *briefings,
                                Shoal__Run *run_header);

// Creates the file at `path` and writes `run_header`, in which the caller has set the scenario and
// the models. Returns NULL on error.
recorder_t *recorder_new(arena_t *arena, const recorder_settings_t *settings, world_t *world,
                         const char *path, Shoal__Run run_header, error_info_t *error);

// Registers the recorder as the observer of `world`, which replaces any previous world.
void recorder_attach_world(recorder_t *recorder, world_t *world);

// Writes the poses if they are due. Call it after each advance.
void recorder_write_tick(recorder_t *recorder);
void recorder_write_command(recorder_t *recorder, const command_t *command);
void recorder_write_intervention(recorder_t *recorder, const Shoal__Intervention *intervention);
bool recorder_flush(recorder_t *recorder, error_info_t *error);

// Writes the last tick's poses and the summary, closes the file and clears `recorder`.
bool recorder_finish(recorder_t **recorder, const run_result_t *result, const char *summary_json,
                     error_info_t *error);

// Closes the file without a summary, ignoring errors.
void recorder_close(recorder_t **recorder);
