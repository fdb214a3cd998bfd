#include "agents/controller_adapter.h"

#include <string.h>

void adapter_send_post(agent_context_t *agent, const Shoal__Post *post) {
    network_send(agent->network, MESSAGE_CLASS(DATA),
                 post->destination_case ? post->to : network_get_broadcast_address(agent->briefing),
                 post->hops ? post->hops : DATAGRAM_MAX_HOPS, post->payload);
}

static void copy_transmissions(command_builder_t *builder, const command_t *source) {
    for (size_t i = 0; i < source->n_transmissions; i++) {
        bytes_t packet = source->transmissions[i]->payload;
        memcpy(command_add_transmission(builder, source->transmissions[i]->at_s, packet.len),
               packet.data, packet.len);
    }
}

// Calls the controller with the processed observation attached, and forwards its packets, posts and
// notes. Used at both the behaviour and the policy level.
static const command_t *call_controller(user_controller_t *controller, agent_context_t *agent,
                                        observation_t observation) {
    observation.aboard = &agent->processed.message;
    const command_t *command = user_controller_decide(controller, &observation);
    processed_clear(&agent->processed);
    if (!command)
        return NULL;
    copy_transmissions(&agent->builder, command);
    for (size_t i = 0; command->answer && i < command->answer->n_posts; i++)
        adapter_send_post(agent, command->answer->posts[i]);
    for (size_t i = 0; i < command->n_notes; i++)
        command_add_note(&agent->builder, command->notes[i]->kind, "%s", command->notes[i]->detail);
    return command;
}

// The members of a oneof share storage, so copying one member copies whichever is set.
static void copy_command(command_builder_t *builder, const command_t *source) {
    command_t *destination = &builder->command;
    destination->steer_case = source->steer_case;
    destination->heading_deg = source->heading_deg;
    destination->dive_case = source->dive_case;
    destination->depth_m = source->depth_m;
    destination->drive_case = source->drive_case;
    destination->speed_mps = source->speed_mps;
    destination->wake_on_contact = source->wake_on_contact;
    destination->wake_on_packet = source->wake_on_packet;
    destination->milestone = source->milestone;
    destination->target = source->target;
    destination->experience = source->experience;
    destination->belief = source->belief ? source->belief : destination->belief;
    command_request_wake(builder, source->wake_s);
}

bool adapter_request_controls(user_controller_t *controller, agent_context_t *agent) {
    // Polling also schedules a wake-up for the next transmit slot, so poll only if the controller
    // set `wake_on_turn`.
    agent->processed.message.my_turn =
        controller->wake_on_turn && network_poll_transmit_slot(agent->network);
    const command_t *command = call_controller(controller, agent, *agent->observation);
    if (!command)
        return false;
    copy_command(&agent->builder, command);
    controller->last_command = command;
    controller->wake_on_turn = command->answer && command->answer->wake_on_turn;
    if (controller->wake_on_turn)
        network_poll_transmit_slot(agent->network);
    return true;
}

// The controller's correction is relative to its observation, which includes that of the host.
static void add_correction(user_controller_t *controller, command_t *command) {
    controller->correction = *controller->last_command->correction;
    if (command->correction) {
        controller->correction.north_m += command->correction->north_m;
        controller->correction.east_m += command->correction->east_m;
    }
    command->correction = &controller->correction;
}

void adapter_override_published_fields(user_controller_t *controller, command_builder_t *builder) {
    const command_t *source = controller->last_command;
    command_t *destination = &builder->command;
    if (source->sonar_case) {
        controller->has_set_sonar = true;
        controller->sonar_on = source->sonar_on;
    }
    if (source->sonar_case || (destination->sonar_case && controller->has_set_sonar))
        command_set_sonar(builder, controller->sonar_on);
    if (source->target)
        destination->target = source->target;
    if (source->plan)
        destination->plan = source->plan;
    if (source->correction)
        add_correction(controller, destination);
}

bool adapter_request_actions(user_controller_t *controller, agent_context_t *agent,
                             size_t input_count, size_t action_count) {
    observation_t observation = SHOAL__OBSERVATION__INIT;
    observation.tick = agent->observation->tick;
    observation.time_s = agent->observation->time_s;
    agent->processed.message.inputs = agent->policy_io.inputs;
    agent->processed.message.n_inputs = input_count;
    agent->processed.message.action_count = (uint32_t)action_count;
    const command_t *command = call_controller(controller, agent, observation);
    if (!command)
        return false;
    const Shoal__Answer *answer = command->answer;
    if (!answer || answer->n_actions != action_count)
        return user_controller_fail(
            controller, "gave an invalid answer at %.10g s: expected %zu actions, found %zu",
            observation.time_s, action_count, answer ? answer->n_actions : 0);
    if (!policy_io_set_actions(&agent->policy_io, answer->actions, action_count))
        return user_controller_fail(controller,
                                    "gave an invalid answer at %.10g s: expected a number for each "
                                    "of answer.actions, found nan",
                                    observation.time_s);
    return true;
}
