// A complete agent, built as a program, that circles, broadcasts "hello" every 20 s and prints each
// packet's sender. agent.py is the same agent in Python.
#include "shoal.h"

#include <stdio.h>

typedef struct {
    double next_transmit_s;
} state_t;

static void decide(void *state_buffer, shoal_step_t *step) {
    state_t *state = state_buffer;
    const Shoal__Observation *observation = step->observation;
    for (size_t i = 0; i < observation->n_receptions; i++)
        printf("%.1f s: heard %s\n", observation->time_s,
               step->briefing->ids[observation->receptions[i]->sender]);
    if (observation->time_s >= state->next_transmit_s) {
        step->transmit(step, observation->time_s + 2 * step->briefing->seat, "\0hello", 6);
        state->next_transmit_s += 20;
    }
    shoal_set_heading(step->command, observation->navigation->heading_deg + 20);
    shoal_set_speed(step->command, 1.5);
    step->command->wake_s = observation->time_s + 1;
}

const shoal_controller_t shoal_controller = {
    .version = SHOAL_INTERFACE, .state_bytes = sizeof(state_t), .decide = decide};

int main(int argc, char **argv) {
    return shoal_client_main(&shoal_controller, argc, argv);
}
