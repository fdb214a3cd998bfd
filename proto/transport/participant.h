// The interface of an agent or the coordinator, and the client process that connects one to a
// world.
#pragma once

#include "core/config/options.h"
#include "proto/messages.h"

#define ENDPOINT_ENV_VAR "SHOAL_CONNECT" // the default for --connect

// Logic without I/O: it opens no socket, reads no clock and keeps no global.
typedef struct participant {
    Shoal__Role role;
    const char *name, *description;
    // Returns the state, allocated in `arena`, or NULL on error. `briefing` outlives the state.
    void *(*create)(arena_t *arena, const briefing_t *briefing, error_info_t *error);
    // Returns a command that is valid until the next call. On failure it returns NULL and sets the
    // `error` that was passed to `create`.
    const command_t *(*decide)(void *state, const observation_t *observation);

    // The remaining members are optional.
    void (*destroy)(void *state, const char *outcome);
    Shoal__Level level;
    bool is_external;        // a replay cannot rerun its logic
    const option_t *options; // additional options, parsed before `prepare` is called
    bool (*prepare)(struct participant *participant, double timeout_s, error_info_t *error);
} participant_t;

// Joins a world and serves it until the run ends. Returns the exit status.
int participant_main(const participant_t *participant, int argc, char **argv);
