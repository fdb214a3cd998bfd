// An example behaviour: holds its launch heading, and reverses it once the hydrophone reading
// exceeds a threshold.
#include "agents/behaviour.h"

#include <string.h>

typedef struct {
    double loudest_db;
} settings_t;

static const setting_t keys[] = {KEY_DOUBLE("loudest_db", settings_t, loudest_db, "6", 0, 200,
                                            "Noise level above which a `shy` vehicle turns back."),
                                 {0}};

static void *create_state(agent_context_t *agent) {
    return ARENA_NEW(agent->arena, bool, 1);
}

static void compute_command(void *state, agent_context_t *agent) {
    bool *is_retreating = state;
    const settings_t *settings = agent->vehicle_settings;
    const observation_t *observation = agent->observation;
    for (size_t i = 0; i < observation->n_readings && !*is_retreating; i++) {
        *is_retreating = strcmp(observation->readings[i]->sensor, "hydrophone") == 0 &&
                         observation->readings[i]->values[0] > settings->loudest_db;
        if (*is_retreating)
            command_add_note(&agent->builder, "flee", "%.0f dB",
                             observation->readings[i]->values[0]);
    }
    command_set_heading(&agent->builder,
                        radians(agent->briefing->launch->heading_deg + 180 * *is_retreating));
    command_set_speed(&agent->builder, agent->briefing->hull->max_speed_mps);
    command_request_wake(&agent->builder, get_next_multiple(observation->time_s, 1));
}

const behaviour_t shy_behaviour = {.name = "shy",
                                   .vehicle_keys = keys,
                                   .vehicle_settings_size = sizeof(settings_t),
                                   .create = create_state,
                                   .decide = compute_command};
