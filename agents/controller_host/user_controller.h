// A user controller that the built-in agent hosts: a plugin, or a subprocess that speaks the wire
// protocol. Every command that it returns is validated.
#pragma once

#include "proto/briefing.h"

#include "agents/client/shoal.h"
#include "proto/command.h"

typedef struct user_controller {
    const char *name;
    Shoal__Level level;
    const briefing_t *briefing;
    error_info_t *error; // set when `decide` returns NULL
    const command_t *(*decide)(struct user_controller *controller,
                               const observation_t *observation);
    void (*shutdown)(struct user_controller *controller, const char *outcome);
    bool wake_on_turn; // from the controller's last answer

    // Used at the behaviour level.
    const command_t *last_command; // valid until the next call
    bool has_set_sonar, sonar_on;  // the controller's latest sonar_on, which holds until replaced
    Shoal__Correction correction;  // the sum of the controller's and the hosting agent's
} user_controller_t;

#define LEVEL(name) SHOAL__LEVEL__LEVEL_##name

#define ALLOW_CODE_OPTION(variable)                                                                \
    { "allow-code", NULL, "allow the scenario's plugins and commands to run", .flag = &(variable) }

// Checks that the controller that `briefing` names, if any, is allowed to run and, if it is a
// plugin, that it loads.
bool user_controller_check(const briefing_t *briefing, bool allow_code, error_info_t *error);

// Starts the controller that `spec` describes. A subprocess has `timeout_s` for its hello and for
// each response. Returns NULL and sets `error` on failure.
user_controller_t *user_controller_start(arena_t *arena, const Shoal__Guest *spec,
                                         const briefing_t *briefing, double timeout_s,
                                         error_info_t *error);

// Returns a validated command, valid until the next call, or NULL with `controller->error` set.
const command_t *user_controller_decide(user_controller_t *controller,
                                        const observation_t *observation);

// Checks the payload size and the destination of `post`.
bool user_controller_check_post(const Shoal__Post *post, const briefing_t *briefing,
                                error_info_t *error);

// Sets `controller->error` to the formatted reason, prefixed with the controller's name and the
// vehicle's id. Returns false.
bool user_controller_fail(const user_controller_t *controller, const char *format, ...)
    PRINTF_LIKE(2);

// Loads the shared library at `path` and checks its interface version. Returns NULL and sets
// `error` on failure.
const shoal_controller_t *plugin_controller_load(const char *path, error_info_t *error);

// The two implementations of user_controller_start.
user_controller_t *plugin_controller_start(arena_t *arena, const shoal_controller_t *controller,
                                           const char *name, const briefing_t *briefing,
                                           error_info_t *error);
user_controller_t *subprocess_controller_start(arena_t *arena, const Shoal__Guest *spec,
                                               const briefing_t *briefing, double timeout_s,
                                               error_info_t *error);
