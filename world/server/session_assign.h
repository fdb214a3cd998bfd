// Chooses the session for a participant's hello.
#pragma once

#include "world/server/session_table.h"

// Sets `seat` to the one that `hello` names or, for an agent that names none, to the first free
// one. Returns false if that seat is unavailable to `connection`.
bool session_assign(session_table_t *sessions, const connection_t *connection,
                    const Shoal__Hello *hello, size_t *seat, error_info_t *error);
