// The command-line options that `shoal run` and `shoal world` share.
#pragma once

#include "runner/episode.h"
#include "runner/run_directory.h"
#include "world/server/session.h"

typedef struct {
    scenario_source_t source;
    const char *output_directory, *listen_endpoint, *key_path, *external_ids, *resume_directory;
    bool force, allow_code, in_process, wait_for_trainer, start_paused;
    double speed, join_timeout_s, response_timeout_s;
    const bool *is_in_failsafe; // by seat, in the run that is resumed; may be NULL
} run_options_t;

#define RUN_DEFAULTS                                                                               \
    { .join_timeout_s = 300, .response_timeout_s = 60 }

// clang-format off
#define RUN_OPTIONS(run) \
    SEED_OPTION((run).source), SET_OPTION((run).source), OUT_OPTION((run).output_directory), FORCE_OPTION((run).force), \
    ALLOW_CODE_OPTION((run).allow_code), \
    {"in-process", NULL, "run the built-in participants inside the world", .flag = &(run).in_process}, \
    {"speed", "X", "pace the run at X times real time (unpaced)", .number = &(run).speed, .min = 1e-3, .max = 1e9}, \
    {"paused", NULL, "wait at time 0 for `shoal ctl`", .flag = &(run).start_paused}, \
    {"resume", "RUN", "finish an interrupted run; a SCENARIO, if given, must match it", .string = &(run).resume_directory}, \
    {"listen", "ENDPOINT", "where external participants connect: tcp://ADDRESS:PORT or ipc://PATH", .string = &(run).listen_endpoint}, \
    {"key", "FILE", "the world's key; required to listen beyond loopback", .string = &(run).key_path}, \
    {"external", "ID,...", "seats reserved for external participants", .string = &(run).external_ids}, \
    {"trainer", NULL, "also wait for a trainer to connect, so that it receives every sample", .flag = &(run).wait_for_trainer}, \
    {"wait-s", "S", "abort if a seat has no participant for this long (300)", .number = &(run).join_timeout_s, .min = 1, .max = MAX_DURATION_S}, \
    {"grace-s", "S", "enter failsafe if a participant does not respond for this long (60)", .number = &(run).response_timeout_s, .min = 1, .max = MAX_DURATION_S}
// clang-format on

// Returns the origin of each seat's participant: ORIGIN_EXTERNAL if --external names it,
// ORIGIN_LOCAL with --in-process, and otherwise `default_origin`. Returns NULL if --external has an
// unknown id, or if a seat that is not external has a user controller that is not allowed or does
// not load.
participant_origin_t *run_options_get_origins(arena_t *arena, const run_options_t *options,
                                              const briefing_t *briefings,
                                              participant_origin_t default_origin,
                                              error_info_t *error);

// Loads the scenario named on the command line, or that of the run given by --resume.
const scenario_t *run_options_load_scenario(arena_t *arena, run_options_t *options,
                                            error_info_t *error);
