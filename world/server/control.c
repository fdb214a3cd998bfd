#include "world/server/control.h"

#include <jansson.h>
#include <string.h>
#include <unistd.h>

static json_t *build_participant_json(const session_table_t *sessions, size_t seat) {
    const session_t *session = sessions->items[seat];
    const char *name = session_table_get_name(sessions, seat);
    bool is_local = session_get_state(session) == SESSION_LOCAL;
    bool is_connected = is_local || session_get_connection(session);
    json_int_t pid = is_local ? getpid() : (json_int_t)session_get_pid(session);
    return json_pack("{ss ss so? sb}", "id", name, "role",
                     seat < sessions->options.briefings->n_ids ? "agent" : name, "pid",
                     is_connected && pid ? json_integer(pid) : NULL, "connected", is_connected);
}

// The trainer is listed only while it is connected.
static json_t *build_participants_json(const session_table_t *sessions) {
    json_t *list = json_pack("[{ss ss si sb}]", "id", "world", "role", "world", "pid", getpid(),
                             "connected", true);
    for (size_t seat = 0; seat < sessions->count; seat++)
        if (seat + 1 < sessions->count || session_get_connection(sessions->items[seat]))
            json_array_append_new(list, build_participant_json(sessions, seat));
    return list;
}

static const char *get_run_state(const control_context_t *control) {
    if (control->sessions->phase == SESSIONS_JOINING)
        return "waiting";
    if (control->sessions->phase == SESSIONS_SHUTTING_DOWN)
        return "finished";
    if (replay_log_is_replaying(control->replay_log))
        return "catching_up";
    const run_control_t *run_control = control->run_control;
    return run_control->is_paused && !run_control->remaining_step_count ? "paused" : "running";
}

static json_t *build_status_json(const control_context_t *control) {
    const world_t *world = control->replay_log->world;
    const run_control_t *run_control = control->run_control;
    return json_pack("{ss so? sf ss? so? so}", "state", get_run_state(control), "endpoint",
                     json_string(control->endpoint), "sim_time_s", world_get_state(world)->time_s,
                     "stage", world_get_stage_name(world), "speed",
                     run_control->speed > 0 ? json_real(run_control->speed) : NULL, "participants",
                     build_participants_json(control->sessions));
}

// Lists the active and future faults from `first_index` on. An infinite time is written as null.
static json_t *build_faults_json(const world_t *world, size_t first_index) {
    const fault_schedule_t *faults = world_get_faults(world);
    json_t *list = json_array();
    for (size_t i = first_index; i < faults->count; i++) {
        const fault_instance_t *instance = &faults->items[i];
        if (instance->phase == FAULT_ENDED || instance->end_s <= world_get_state(world)->time_s)
            continue;
        json_t *vehicles = json_array();
        for (size_t j = 0; j < instance->fault->vehicles.count; j++)
            json_array_append_new(vehicles, json_string(instance->fault->vehicles.items[j]));
        json_array_append_new(list, json_pack("{sI ss so? so? so}", "number", (json_int_t)i + 1,
                                              "kind", fault_kinds[instance->fault->kind]->name,
                                              "start_s", json_real(instance->start_s), "end_s",
                                              json_real(instance->end_s), "vehicles", vehicles));
    }
    return list;
}

static bool parse_number_argument(const Shoal__Control *request, double default_value,
                                  double min_value, double max_value, double *value,
                                  error_info_t *error) {
    *value = default_value;
    if (request->n_arguments > 1 ||
        (request->n_arguments && !text_parse_number(request->arguments[0], value)) ||
        !(*value >= min_value && *value <= max_value))
        return error_set_bad_input(error, "%s takes one number, from %g to %g; got `%.60s`%s",
                                   request->verb, min_value, max_value,
                                   request->n_arguments ? request->arguments[0] : "",
                                   request->n_arguments > 1 ? " and more" : "");
    return true;
}

static bool has_verb(const Shoal__Control *request, const char *verb) {
    return strcmp(request->verb, verb) == 0;
}

static bool update_run_control(run_control_t *run_control, const Shoal__Control *request,
                               error_info_t *error) {
    double number;
    if (has_verb(request, "speed")) {
        if (!parse_number_argument(request, NAN, 0, 1e9, &number, error))
            return false;
        run_control->speed = number > 0 ? max_double(number, 1e-3) : 0;
    } else if (has_verb(request, "step")) {
        if (!parse_number_argument(request, 1, 1, 1e9, &number, error))
            return false;
        run_control->is_paused = true;
        run_control->remaining_step_count += (int64_t)number;
    } else if (request->n_arguments) {
        return error_set_bad_input(error, "there is no verb `%.60s` that takes arguments",
                                   request->verb);
    } else if (has_verb(request, "pause") || has_verb(request, "resume")) {
        run_control->is_paused = has_verb(request, "pause");
        run_control->remaining_step_count = 0;
    } else if (has_verb(request, "stop")) {
        run_control->is_stopped = true;
    } else if (!has_verb(request, "status")) {
        return error_set_bad_input(error, "there is no verb `%.60s`", request->verb);
    }
    return true;
}

// Returns the reply, or NULL on error.
static json_t *execute_request(const control_context_t *control, const Shoal__Control *request,
                               error_info_t *error) {
    const world_t *world = control->replay_log->world;
    Shoal__Intervention intervention = SHOAL__INTERVENTION__INIT;
    size_t fault_count = world_get_faults(world)->count;
    double number = 0;
    if (has_verb(request, "faults"))
        return build_faults_json(world, 0);
    if (!has_verb(request, "fault") && !has_verb(request, "clear"))
        return update_run_control(control->run_control, request, error) ? build_status_json(control)
                                                                        : NULL;
    if (has_verb(request, "clear") &&
        !parse_number_argument(request, 0, 0, (double)fault_count, &number, error))
        return NULL;
    intervention.kind = has_verb(request, "clear") ? INTERVENTION(CLEAR) : INTERVENTION(FAULT);
    intervention.subject = (uint32_t)number;
    intervention.settings = request->arguments;
    intervention.n_settings = has_verb(request, "fault") ? request->n_arguments : 0;
    return replay_log_apply_intervention(control->replay_log, &intervention, error)
               ? build_faults_json(world, has_verb(request, "fault") ? fault_count : 0)
               : NULL;
}

bool control_handle_request(const control_context_t *control, const connection_t *connection,
                            const Shoal__Control *request, error_info_t *error) {
    if (session_table_has_connection(control->sessions, connection) ||
        !connection_has_role(connection, "operator"))
        return error_set_bad_input(error, "only an operator may do that, never a participant");
    if (control->sessions->phase == SESSIONS_SHUTTING_DOWN && !has_verb(request, "status"))
        return error_set_bad_input(error, "the run is over");
    json_t *reply = execute_request(control, request, error);
    if (!reply)
        return false;
    char *text = json_dumps(reply, JSON_INDENT(2) | JSON_REAL_PRECISION(12));
    connection_send_text(connection, SHOAL__FROM_WORLD__BODY_REPLY, text);
    free(text);
    json_decref(reply);
    return true;
}
