#include "trainer/ddpg/return_accumulator.h"

#include <string.h>

static void flush_oldest_transition(return_accumulator_t *accumulator, replay_buffer_t *buffer) {
    replay_buffer_add(buffer, &accumulator->pending[0]);
    accumulator->pending_count--;
    memmove(accumulator->pending, accumulator->pending + 1,
            accumulator->pending_count * sizeof *accumulator->pending);
}

void return_accumulator_add_sample(return_accumulator_t *accumulator,
                                   const return_options_t *options, const Shoal__Sample *sample,
                                   replay_buffer_t *buffer) {
    const Shoal__Experience *experience = sample->experience;
    bool is_usable = experience && experience->n_inputs == CAPTURE_INPUT_COUNT &&
                     experience->n_actions == options->action_count;
    bool is_gap = sample->count != accumulator->last_sample_number + 1 ||
                  sample->time_s - accumulator->last_sample_time_s > options->max_sample_gap_s;
    bool is_terminal = !experience && options->is_success_terminal;
    if (is_gap || (!is_usable && !is_terminal))
        accumulator->pending_count = 0;
    accumulator->last_sample_number = sample->count;
    accumulator->last_sample_time_s = sample->time_s;

    for (transition_t *pending = accumulator->pending;
         pending < accumulator->pending + accumulator->pending_count; pending++) {
        pending->reward += pending->discount * sample->reward;
        pending->discount *= is_usable ? options->discount : 0;
    }
    while (!is_usable && accumulator->pending_count)
        flush_oldest_transition(accumulator, buffer);
    if (!is_usable)
        return;
    if (accumulator->pending_count == options->step_count) {
        memcpy(accumulator->pending[0].next_state, experience->inputs,
               sizeof accumulator->pending[0].next_state);
        flush_oldest_transition(accumulator, buffer);
    }
    transition_t *newest = &accumulator->pending[accumulator->pending_count++];
    *newest = (transition_t){.discount = 1};
    memcpy(newest->state, experience->inputs, sizeof newest->state);
    memcpy(newest->action, experience->actions, options->action_count * sizeof(float));
}
