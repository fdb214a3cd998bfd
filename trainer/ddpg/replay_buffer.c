#include "trainer/ddpg/replay_buffer.h"

#include <string.h>

enum { PREFETCH_COUNT = 16 };

size_t replay_buffer_get_size(size_t capacity) {
    return sizeof(replay_buffer_t) + capacity * sizeof(transition_t);
}

replay_buffer_t *replay_buffer_init(void *memory, size_t capacity) {
    replay_buffer_t *buffer = memory;
    buffer->capacity = capacity;
    return buffer;
}

void replay_buffer_add(replay_buffer_t *buffer, const transition_t *transition) {
    buffer->transitions[buffer->added_count % buffer->capacity] = *transition;
    buffer->added_count++;
}

// Transitions are drawn PREFETCH_COUNT at a time, so that their cache misses overlap.
void replay_buffer_sample_batch(const replay_buffer_t *buffer, const learner_t *learner,
                                size_t first_row, size_t end_row, rng_t *rng) {
    const transition_batch_t *batch = &learner->batch;
    size_t action_count = capture_policy_count_actions(learner->options.head);
    const transition_t *sampled[PREFETCH_COUNT] = {0};
    for (size_t row = first_row; row < end_row; row++) {
        size_t prefetch_index = (row - first_row) % PREFETCH_COUNT;
        for (size_t i = 0; prefetch_index == 0 && i < PREFETCH_COUNT; i++) {
            sampled[i] = &buffer->transitions[(size_t)(rng_uniform(rng) *
                                                       (double)replay_buffer_get_count(buffer))];
            __builtin_prefetch(sampled[i]->state);
            __builtin_prefetch(sampled[i]->next_state);
        }
        const transition_t *transition = sampled[prefetch_index];
        memcpy(batch->states + row * CAPTURE_INPUT_COUNT, transition->state,
               sizeof transition->state);
        memcpy(batch->next_states + row * CAPTURE_INPUT_COUNT, transition->next_state,
               sizeof transition->next_state);
        for (size_t i = 0; i < action_count; i++)
            batch->actions[row * action_count + i] = transition->action[i];
        batch->rewards[row] = transition->reward;
        batch->discounts[row] = transition->discount;
    }
}
