#include "agents/agent.h"

#include "agents/controller_adapter.h"
#include "agents/controller_host/observation_conversion.h"
#include "agents/navigation/range_aiding.h"
#include "agents/traffic_generator.h"
#include "proto/briefing.h"

struct agent {
    agent_context_t context;
    const behaviour_t *behaviour;
    void *behaviour_state;
    traffic_generator_t traffic_generator;
    range_aiding_t *ranging;       // NULL unless the position drifts or the vehicle sends fixes
    user_controller_t *controller; // NULL without a user controller
};

// Keys that the scenario's loader adds to a briefing.
static const setting_t briefing_keys[] = {
    KEY_STRING("required_traffic", agent_settings_t, required_traffic, UNSET,
               "File, line and key of a traffic flow that has no effect on a whole agent."),
    {0}};

bool agent_read_settings(arena_t *arena, const briefing_t *briefing, agent_settings_t *settings,
                         error_info_t *error) {
    const behaviour_t *behaviour = behaviour_find(briefing->behaviour);
    if (!behaviour)
        return error_set_failure(error, "this agent has no behaviour `%s`", briefing->behaviour);
    settings_scope_t *scope = briefing_open_settings(arena, briefing, error);
    const mac_settings_t *mac = scope ? settings_bind(scope, mac_keys, sizeof *mac) : NULL;
    const agent_settings_t *bound = mac ? settings_bind(scope, briefing_keys, sizeof *bound) : NULL;
    if (!bound)
        return false;
    *settings = (agent_settings_t){
        .behaviour = behaviour, .mac = &mac->mac, .required_traffic = bound->required_traffic};
    settings->behaviour_settings = settings_bind(scope, behaviour->keys, behaviour->settings_size);
    settings->vehicle_settings =
        settings_bind(scope, behaviour->vehicle_keys, behaviour->vehicle_settings_size);
    if (!settings->behaviour_settings || !settings->vehicle_settings)
        return false;
    return settings_close(scope);
}

bool agent_has_policy(const briefing_t *briefing) {
    return behaviour_find(briefing->behaviour)->get_policy_shape;
}

static bool start_user_controller(agent_t *agent, agent_options_t options, error_info_t *error) {
    agent_context_t *context = &agent->context;
    const Shoal__Guest *spec =
        options.controller_spec ? options.controller_spec : context->briefing->guest;
    if (options.is_learner || !guest_has_controller(spec))
        return true;
    if (!options.controller_spec &&
        !user_controller_check(context->briefing, options.allow_code, error))
        return false;
    agent->controller =
        user_controller_start(context->arena, spec, context->briefing, options.timeout_s, error);
    return agent->controller;
}

agent_t *agent_new(arena_t *arena, const briefing_t *briefing, const agent_settings_t *settings,
                   agent_options_t options, error_info_t *error) {
    agent_t *agent = ARENA_NEW(arena, agent_t, 1);
    agent_context_t *context = &agent->context;
    *context = (agent_context_t){
        .arena = arena,
        .briefing = briefing,
        .mac = settings->mac,
        .settings = settings->behaviour_settings,
        .vehicle_settings = settings->vehicle_settings,
        .builder = {.arena = arena, .max_packet_bytes = briefing->modem->max_bytes},
        .processed = {.arena = arena}};
    agent->behaviour = settings->behaviour;
    if (!start_user_controller(agent, options, error))
        return NULL;
    if (settings->required_traffic && agent->controller &&
        agent->controller->level == LEVEL(AGENT)) {
        agent_shutdown(agent, "aborted");
        error_set_bad_input(
            error,
            "%s: has no effect, since the controller of %s is a whole agent, which sends "
            "no traffic; it needs other vehicles in `from`, or a controller at the behaviour level",
            settings->required_traffic, briefing->ids[briefing->seat]);
        return NULL;
    }
    processed_clear(&context->processed);
    context->is_user_controlled = agent->controller && agent->controller->level == LEVEL(BEHAVIOUR);
    context->policy_io.is_external =
        options.is_learner || (agent->controller && agent->controller->level == LEVEL(POLICY));
    if (context->policy_io.is_external && !agent->behaviour->get_policy_shape)
        agent->behaviour = &generic_policy_behaviour;
    message_policy_t *message_policy = settings->behaviour->get_message_class;
    context->network = network_new(arena, context->mac,
                                   message_policy ? message_policy : message_get_builtin_class,
                                   briefing, &context->builder);
    agent->traffic_generator = traffic_generator_new(arena, context->mac, briefing);
    agent->ranging = range_aiding_new(arena, briefing);
    agent->behaviour_state = agent->behaviour->create(context);
    return agent;
}

agent_context_t *agent_get_context(agent_t *agent) {
    return &agent->context;
}

policy_shape_t agent_get_policy_shape(const agent_t *agent) {
    return agent->behaviour->get_policy_shape(&agent->context);
}

// Copies received messages to the processed observation. A policy is not called at every decision,
// so they accumulate there until its next call.
static void collect_inbox_messages(agent_context_t *context) {
    const datagram_t *inbox;
    for (size_t i = 0, count = network_get_inbox(context->network, &inbox); i < count; i++)
        if (context->is_user_controlled || inbox[i].kind == DATAGRAM_KIND_DATA)
            convert_datagram(&context->processed, &inbox[i], context->briefing,
                             context->observation->time_s);
}

void agent_sense(agent_t *agent, const observation_t *observation) {
    agent_context_t *context = &agent->context;
    context->policy_io.is_due = false;
    command_begin(&context->builder, context->briefing->seat, observation);
    network_receive(context->network, observation);
    if (agent->ranging)
        observation = range_aiding_correct_position(agent->ranging, observation, context->network,
                                                    &context->builder);
    context->observation = observation;
    navigator_update(&context->navigator, observation);
    belief_report_own_state(&context->builder.belief, &context->builder.command,
                            observation->time_s, observation->navigation);
    if (agent->behaviour->sense)
        agent->behaviour->sense(agent->behaviour_state, context);
    if (context->is_user_controlled || context->policy_io.is_external)
        collect_inbox_messages(context);
}

const command_t *agent_act(agent_t *agent) {
    agent_context_t *context = &agent->context;
    if (!context->is_user_controlled)
        agent->behaviour->decide(agent->behaviour_state, context);
    if (agent->behaviour->publish)
        agent->behaviour->publish(agent->behaviour_state, context);
    if (context->is_user_controlled)
        adapter_override_published_fields(agent->controller, &context->builder);
    if (context->mac->traffic.count)
        traffic_generator_send_due(&agent->traffic_generator, context->observation->time_s,
                                   context->network, &context->builder);
    network_transmit(context->network);
    return &context->builder.command;
}

static bool call_user_controller(agent_t *agent) {
    agent_context_t *context = &agent->context;
    if (context->policy_io.is_external) {
        policy_shape_t shape = agent_get_policy_shape(agent);
        if (!context->policy_io.is_due)
            return true;
        return adapter_request_actions(agent->controller, context, shape.input_count,
                                       shape.action_count);
    }
    processed_add_navigation(&context->processed, &context->navigator, context->observation);
    if (agent->behaviour->write_observation)
        agent->behaviour->write_observation(agent->behaviour_state, context);
    if (!adapter_request_controls(agent->controller, context))
        return false;

    // Without a `publish` hook, nothing else would wake the network layer to acknowledge and relay.
    context->builder.command.wake_on_packet |= !agent->behaviour->publish;
    return true;
}

const command_t *agent_decide(agent_t *agent, const observation_t *observation) {
    if (agent->controller && agent->controller->level == LEVEL(AGENT))
        return user_controller_decide(agent->controller, observation);
    agent_sense(agent, observation);
    if (agent->controller && !call_user_controller(agent))
        return NULL;
    return agent_act(agent);
}

void agent_shutdown(agent_t *agent, const char *outcome) {
    if (agent->controller)
        agent->controller->shutdown(agent->controller, outcome);
    agent->controller = NULL;
}
