// Replaces a behaviour that has no policy, so that one can be trained in any scenario. The inputs
// are the vehicle's own motion and its latest contacts, and the actions set heading, speed and
// depth.
#include "agents/behaviour.h"
#include "proto/conversion/chart.h"

#define MAX_TURN_DEG 90.0
#define MAX_DIVE_RATE_FRACTION 0.2 // of the maximum speed
#define METRES_PER_KM 1000.0

static const char *const input_names[] = {
    "north_km",     "east_km",      "depth_km",     "heading_cos", "heading_sin", "speed",
    "target_ahead", "target_aside", "target_fresh", "other_ahead", "other_aside", "other_fresh"};
static const char *const action_names[] = {"turn", "speed", "dive"};

typedef struct {
    vec_t position;
    double time_s, range_m;
} nearest_contact_t;

typedef struct {
    // The nearest target, then the nearest other body, each from the last ping that detected one.
    nearest_contact_t nearest_contacts[2];
    vec_t area_centre; // The origin of the position inputs.
    double next_decision_s, depth_m;
} generic_policy_state_t;

static policy_shape_t get_policy_shape(const agent_context_t *agent) {
    (void)agent;
    return (policy_shape_t){input_names, action_names, COUNT_OF(input_names),
                            COUNT_OF(action_names), MAX_DISTANCE_M / METRES_PER_KM};
}

static void *create_state(agent_context_t *agent) {
    generic_policy_state_t *state = ARENA_NEW(agent->arena, generic_policy_state_t, 1);
    state->nearest_contacts[0].time_s = state->nearest_contacts[1].time_s = -INFINITY;
    state->area_centre = box_get_centre(box_from_message(agent->briefing->chart->area));
    state->depth_m = agent->briefing->launch->depth_m;
    return state;
}

static void generic_policy_sense(void *context, agent_context_t *agent) {
    generic_policy_state_t *state = context;
    const navigator_t *navigator = &agent->navigator;
    const briefing_t *briefing = agent->briefing;
    for (size_t i = 0; i < agent->observation->n_contacts; i++) {
        const contact_t *contact = agent->observation->contacts[i];
        nearest_contact_t *nearest = &state->nearest_contacts[contact->kind != BODY(TARGET)];
        if (contact->time_s > nearest->time_s || contact->range_m < nearest->range_m)
            *nearest = (nearest_contact_t){navigator_locate_contact(navigator, contact),
                                           contact->time_s, contact->range_m};
    }
    agent->policy_io.is_due = navigator->time_s >= state->next_decision_s - 1e-6;
    if (!policy_io_needs_inputs(&agent->policy_io))
        return;
    float *input = agent->policy_io.inputs;
    vec_t position = vec_sub(navigator->pose.position, state->area_centre);
    *input++ = (float)(position.north / METRES_PER_KM);
    *input++ = (float)(position.east / METRES_PER_KM);
    *input++ = (float)(navigator->depth_m / METRES_PER_KM);
    *input++ = (float)navigator->forward.north;
    *input++ = (float)navigator->forward.east;
    *input++ = (float)(navigator->speed_mps / max_double(briefing->hull->max_speed_mps, 1));
    for (const nearest_contact_t *nearest = state->nearest_contacts;
         nearest < state->nearest_contacts + 2; nearest++) {
        double recency = 1 / (1 + (navigator->time_s - nearest->time_s) / briefing->sonar->ping_s);
        vec_t offset = vec_rotate_inverse(vec_sub(nearest->position, navigator->pose.position),
                                          navigator->forward);
        *input++ = recency > 0 ? (float)(offset.north / METRES_PER_KM) : 0;
        *input++ = recency > 0 ? (float)(offset.east / METRES_PER_KM) : 0;
        *input++ = (float)recency;
    }
}

static void generic_policy_decide(void *context, agent_context_t *agent) {
    generic_policy_state_t *state = context;
    const float *actions = agent->policy_io.actions;
    const Shoal__Hull *hull = agent->briefing->hull;
    double period_s = agent->briefing->guest->policy_every_s;
    if (agent->policy_io.is_due)
        state->next_decision_s = get_next_multiple(agent->navigator.time_s, period_s);
    if (agent->policy_io.is_due && hull->actuators != ACTUATORS(NONE)) {
        state->depth_m = max_double(state->depth_m + actions[2] * MAX_DIVE_RATE_FRACTION *
                                                         hull->max_speed_mps * period_s,
                                    0);
        command_set_heading(&agent->builder,
                            agent->navigator.pose.heading_rad + radians(MAX_TURN_DEG) * actions[0]);
        command_set_speed(&agent->builder, hull->max_speed_mps * (1 + actions[1]) / 2);
        command_set_depth(&agent->builder, state->depth_m);
    }
    command_set_sonar(&agent->builder, true);
    command_request_wake(&agent->builder, state->next_decision_s);
    agent->builder.command.wake_on_contact = agent->builder.command.wake_on_packet = true;
}

const behaviour_t generic_policy_behaviour = {.name = "policy",
                                              .create = create_state,
                                              .sense = generic_policy_sense,
                                              .decide = generic_policy_decide,
                                              .get_policy_shape = get_policy_shape};
