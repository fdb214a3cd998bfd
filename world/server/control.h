// Executes an operator's requests to a running world: status, pacing, stopping and fault injection.
#pragma once

#include "world/recording/replay_log.h"
#include "world/server/run_control.h"
#include "world/server/session_table.h"

typedef struct {
    replay_log_t *replay_log;
    const session_table_t *sessions;
    run_control_t *run_control;
    const char *endpoint; // where participants join
} control_context_t;

// Sends a JSON reply to `connection`, or returns false if `request` is rejected.
bool control_handle_request(const control_context_t *control, const connection_t *connection,
                            const Shoal__Control *request, error_info_t *error);
