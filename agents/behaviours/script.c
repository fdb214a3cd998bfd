// The `script` behaviour: executes a schedule of controls and transmissions, open loop.
#include "agents/behaviour.h"
#include "proto/acoustic/fragmentation.h"
#include "proto/briefing.h"
#include "proto/validation.h"

#include <string.h>

typedef struct {
    double at_s;
    double heading_deg, depth_m, speed_mps, rudder_deg, stern_deg, rpm, rudder_pct, thrust_pct;
    int64_t send_bytes, message_bytes;
    const char *to;
} script_step_t;

typedef struct {
    LIST_OF(script_step_t) script;
} script_settings_t;

typedef struct {
    size_t next_control_index, next_send_index;
    bool has_steer_command, has_dive_command;
} script_state_t;

static const setting_t step_keys[] = {
    KEY_DOUBLE("at_s", script_step_t, at_s, "0", 0, MAX_DURATION_S,
               "Time of the step. Its controls apply from the first tick at or after this time, "
               "and hold until changed."),
    KEY_DOUBLE("heading_deg", script_step_t, heading_deg, UNSET, -360, 360,
               "Heading setpoint for the autopilot."),
    KEY_DOUBLE("depth_m", script_step_t, depth_m, UNSET, 0, 12000,
               "Depth setpoint for the autopilot. Once any setpoint is given, a heading or depth "
               "that was never commanded is held at its launch value."),
    KEY_DOUBLE("speed_mps", script_step_t, speed_mps, UNSET, 0, 50,
               "Setpoint for the speed through the water."),
    KEY_DOUBLE("rudder_deg", script_step_t, rudder_deg, UNSET, -90, 90,
               "Rudder angle; positive turns to starboard. Fins saturate at 15 degrees."),
    KEY_DOUBLE("stern_deg", script_step_t, stern_deg, UNSET, -90, 90,
               "Stern plane angle; positive pitches the bow down."),
    KEY_DOUBLE("rpm", script_step_t, rpm, UNSET, -1e4, 1e4,
               "Propeller speed: at most 1525 for a remus100, and 631 for an interceptor."),
    KEY_DOUBLE("rudder_pct", script_step_t, rudder_pct, UNSET, -100, 100,
               "Rudder of a usimmarine, as a percentage of full deflection."),
    KEY_DOUBLE("thrust_pct", script_step_t, thrust_pct, UNSET, -100, 100,
               "Thrust of a usimmarine, as a percentage of the maximum."),
    KEY_INTEGER("send_bytes", script_step_t, send_bytes, UNSET, 1, MAX_PACKET_BYTES,
                "Size of a raw packet, without a header, to broadcast at exactly at_s."),
    KEY_INTEGER("message_bytes", script_step_t, message_bytes, UNSET, 1, DATAGRAM_MAX_PAYLOAD,
                "Payload size of a message to send through medium access and relaying. Its arrival "
                "is recorded as an event."),
    KEY_STRING("to", script_step_t, to, UNSET,
               "Id of the destination of the message_bytes message, which is then acknowledged and "
               "retried; by default it is broadcast."),
    {0}};

static const setting_t vehicle_keys[] = {
    KEY_LIST("script", script_settings_t, script, UNSET, step_keys,
             "Steps of `behaviour: script`, in order of time."),
    {0}};

#define COPY_CONTROL_IF_SET(command, step, axis, AXIS, field, FIELD)                               \
    if (!isnan((step)->field)) {                                                                   \
        (command)->axis##_case = SHOAL__COMMAND__##AXIS##_##FIELD;                                 \
        (command)->field = (step)->field;                                                          \
    }

static void copy_controls(command_t *command, const script_step_t *step) {
    COPY_CONTROL_IF_SET(command, step, steer, STEER, heading_deg, HEADING_DEG)
    COPY_CONTROL_IF_SET(command, step, steer, STEER, rudder_deg, RUDDER_DEG)
    COPY_CONTROL_IF_SET(command, step, steer, STEER, rudder_pct, RUDDER_PCT)
    COPY_CONTROL_IF_SET(command, step, dive, DIVE, depth_m, DEPTH_M)
    COPY_CONTROL_IF_SET(command, step, dive, DIVE, stern_deg, STERN_DEG)
    COPY_CONTROL_IF_SET(command, step, drive, DRIVE, speed_mps, SPEED_MPS)
    COPY_CONTROL_IF_SET(command, step, drive, DRIVE, rpm, RPM)
    COPY_CONTROL_IF_SET(command, step, drive, DRIVE, thrust_pct, THRUST_PCT)
}

static int count_set_values(double a, double b, double c) {
    return !isnan(a) + !isnan(b) + !isnan(c);
}

static bool check_step(const settings_scope_t *scope, const script_step_t *step,
                       const briefing_t *briefing) {
    if (count_set_values(step->heading_deg, step->rudder_deg, step->rudder_pct) > 1 ||
        count_set_values(step->depth_m, step->stern_deg, NAN) > 1 ||
        count_set_values(step->speed_mps, step->rpm, step->thrust_pct) > 1)
        return REJECT(
            scope, *step,
            "expected a setpoint or an actuator for each of steering, depth and speed, not both");
    if (briefing->hull->actuators == ACTUATORS(PERCENT) && !isnan(step->depth_m) &&
        step->depth_m != briefing->launch->depth_m)
        return REJECT(scope, step->depth_m,
                      "expected the launch depth of %g m, since a %s cannot change depth; found %g",
                      briefing->launch->depth_m, briefing->hull->model, step->depth_m);
    command_t command = SHOAL__COMMAND__INIT;
    copy_controls(&command, step);
    error_info_t error;
    if (!command_validate(&command, briefing, &error))
        return REJECT(scope, *step, "%s", error.message);
    if (step->send_bytes > (int64_t)briefing->modem->max_bytes)
        return REJECT(scope, step->send_bytes,
                      "expected at most channel.max_bytes, which is %u; found %lld",
                      briefing->modem->max_bytes, (long long)step->send_bytes);
    if (step->to && step->message_bytes < 0)
        return REJECT(scope, step->to,
                      "expected message_bytes in the same step, since a raw packet has no address");
    int64_t destination = step->to ? briefing_find_address(briefing, step->to) : 0;
    if (step->to && (destination < 0 || destination == briefing->seat))
        return REJECT(scope, step->to, "expected the id of another vehicle, found `%s`", step->to);
    return true;
}

static bool check_settings(const settings_scope_t *scope, const agent_context_t *agent) {
    const char *id = agent->briefing->ids[agent->briefing->seat];
    const script_settings_t *settings = agent->vehicle_settings;
    double previous_step_s = 0, modem_idle_s = 0;
    for (size_t i = 0; i < settings->script.count; i++) {
        const script_step_t *step = &settings->script.items[i];
        if (step->at_s < previous_step_s)
            return REJECT(scope, step->at_s,
                          "expected steps in order of time, so at least %g; found %g",
                          previous_step_s, step->at_s);
        if (!check_step(scope, step, agent->briefing))
            return false;
        if (step->message_bytes > 0 && !mac_config_has_slot(agent->mac, id))
            return REJECT(scope, agent->mac->order,
                          "expected a slot for %s, whose script sends messages", id);
        previous_step_s = step->at_s;
        if (step->send_bytes < 0)
            continue;
        if (step->at_s < modem_idle_s - 1e-9)
            return REJECT(scope, step->at_s,
                          "expected at least %.9g, when the previous packet ends; found %g",
                          modem_idle_s, step->at_s);
        modem_idle_s =
            step->at_s + modem_compute_airtime_s(agent->briefing->modem, (size_t)step->send_bytes);
    }
    return true;
}

static void *create_state(agent_context_t *agent) {
    return ARENA_NEW(agent->arena, script_state_t, 1);
}

static void apply_step(script_state_t *state, agent_context_t *agent, const script_step_t *step) {
    uint8_t zero_payload[DATAGRAM_MAX_PAYLOAD] = {0};
    const briefing_t *briefing = agent->briefing;
    command_t *command = &agent->builder.command;
    copy_controls(command, step);
    if (count_set_values(step->heading_deg, step->depth_m, step->speed_mps)) {
        if (!state->has_steer_command && !command->steer_case)
            command_set_heading(&agent->builder, radians(briefing->launch->heading_deg));
        if (!state->has_dive_command && !command->dive_case)
            command_set_depth(&agent->builder, briefing->launch->depth_m);
    }
    state->has_steer_command |= command->steer_case != 0;
    state->has_dive_command |= command->dive_case != 0;
    if (step->message_bytes > 0)
        network_send(agent->network, MESSAGE_CLASS(DATA),
                     step->to ? (uint32_t)briefing_find_address(briefing, step->to)
                              : network_get_broadcast_address(briefing),
                     DATAGRAM_MAX_HOPS, (bytes_t){(size_t)step->message_bytes, zero_payload});
}

static bool is_send_only(const script_step_t *step) {
    command_t command = SHOAL__COMMAND__INIT;
    copy_controls(&command, step);
    return !command.steer_case && !command.dive_case && !command.drive_case &&
           step->message_bytes < 0;
}

// A packet is submitted in the tick during which it starts, and a control at the first tick at or
// after its time, so each has its own index into the script.
static void script_decide(void *context, agent_context_t *agent) {
    script_state_t *state = context;
    const script_settings_t *settings = agent->vehicle_settings;
    const script_step_t *steps = settings->script.items;
    double step_s = agent->briefing->step_s;
    int64_t tick = (int64_t)agent->observation->tick;
    for (; state->next_control_index < settings->script.count; state->next_control_index++) {
        const script_step_t *step = &steps[state->next_control_index];
        if (time_to_tick_ceil(step->at_s, step_s) > tick && !is_send_only(step)) {
            command_request_wake(&agent->builder, step->at_s);
            break;
        }
        apply_step(state, agent, step);
    }
    for (; state->next_send_index < settings->script.count; state->next_send_index++) {
        const script_step_t *step = &steps[state->next_send_index];
        if (step->send_bytes < 0)
            continue;
        if (time_to_tick_floor(step->at_s, step_s) > tick ||
            agent->builder.command.n_transmissions == MAX_COMMAND_ITEMS) {
            command_request_wake(&agent->builder,
                                 (double)time_to_tick_floor(step->at_s, step_s) * step_s);
            break;
        }
        memset(command_add_transmission(&agent->builder, step->at_s, (size_t)step->send_bytes),
               PACKET_RAW, (size_t)step->send_bytes);
    }

    const datagram_t *inbox;
    for (size_t i = 0, count = network_get_inbox(agent->network, &inbox); i < count; i++)
        if (inbox[i].kind == DATAGRAM_KIND_DATA)
            command_add_note(&agent->builder, "message", "%u from %s: %u bytes", inbox[i].serial,
                             agent->briefing->ids[inbox[i].origin], inbox[i].payload_size);
    agent->builder.command.wake_on_packet = true;
}

const behaviour_t script_behaviour = {.name = "script",
                                      .vehicle_keys = vehicle_keys,
                                      .vehicle_settings_size = sizeof(script_settings_t),
                                      .check_settings = check_settings,
                                      .create = create_state,
                                      .decide = script_decide};
