#include "world/server/session_assign.h"

#include "proto/briefing.h"

// A participant must connect through the listener of its seat's origin. A trainer may use either
// remote listener.
static bool is_assignable(const session_table_t *sessions, const connection_t *connection,
                          size_t seat) {
    participant_origin_t origin = connection->listener->origin;
    if (origin == ORIGIN_LOCAL || session_get_state(sessions->items[seat]) == SESSION_FAILSAFE)
        return false;
    bool is_trainer = seat + 1 == sessions->count;
    return is_trainer || sessions->options.origins[seat] == origin;
}

// The launcher starts an agent by name for each vehicle that has a user's controller, so those
// seats are reserved.
static bool is_free(const session_table_t *sessions, const connection_t *connection, size_t seat) {
    bool is_reserved = connection->listener->origin == ORIGIN_LAUNCHED &&
                       guest_has_controller(sessions->options.briefings[seat].guest);
    return !is_reserved && is_assignable(sessions, connection, seat) &&
           !session_get_connection(sessions->items[seat]);
}

static bool is_reserved_for_external(const session_table_t *sessions, size_t seat) {
    return sessions->options.is_reserved && sessions->options.is_reserved[seat];
}

// Finds the first free seat whose reservation equals `is_reserved`. A connection may have closed
// since its last heartbeat, so the second pass probes each one.
static bool find_free_seat(session_table_t *sessions, const connection_t *connection,
                           bool is_reserved, size_t *seat) {
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < sessions->options.briefings->n_ids; i++) {
            if (is_reserved_for_external(sessions, i) != is_reserved)
                continue;
            if (pass == 1)
                session_table_check_connection(sessions, i);
            if (is_free(sessions, connection, i)) {
                *seat = i;
                return true;
            }
        }
    return false;
}

// A user's agent prefers a reserved seat, and a built-in agent gets one only by its id.
static bool assign_anonymous_agent(session_table_t *sessions, const connection_t *connection,
                                   bool is_built_in, size_t *seat, error_info_t *error) {
    if ((!is_built_in && find_free_seat(sessions, connection, true, seat)) ||
        find_free_seat(sessions, connection, false, seat))
        return true;
    return error_set_bad_input(
        error, "all %zu vehicles have an agent%s", sessions->options.briefings->n_ids,
        sessions->options.is_reserved ? " or are reserved by --external" : "");
}

bool session_assign(session_table_t *sessions, const connection_t *connection,
                    const Shoal__Hello *hello, size_t *seat, error_info_t *error) {
    const briefing_t *briefing = sessions->options.briefings;
    bool is_agent = hello->role == SHOAL__ROLE__ROLE_AGENT;
    if (is_agent && !*hello->vehicle_id)
        return assign_anonymous_agent(sessions, connection, hello->built_in, seat, error);
    int64_t address = is_agent
                          ? briefing_find_address(briefing, hello->vehicle_id)
                          : (int64_t)briefing->n_ids + (hello->role == SHOAL__ROLE__ROLE_TRAINER);
    if (address < 0)
        return error_set_bad_input(error, "there is no vehicle `%.200s`", hello->vehicle_id);
    *seat = (size_t)address;
    session_table_check_connection(sessions, *seat);

    const session_t *session = sessions->items[*seat];
    const char *name = session_table_get_name(sessions, *seat);
    if (session_get_state(session) == SESSION_FAILSAFE)
        return error_set_bad_input(error, "%s has gone to failsafe", name);
    bool can_take_over = hello->ticket == session_get_token(session) &&
                         (sessions->options.can_replay || !session_has_started(session));
    if (!is_assignable(sessions, connection, *seat) ||
        (session_get_connection(session) && !can_take_over))
        return error_set_bad_input(error, "the seat of %s is taken", name);
    return true;
}
