// A ring buffer of transitions, from which training batches are sampled uniformly.
#pragma once

#include "trainer/ddpg/learner.h"

typedef struct {
    float state[CAPTURE_INPUT_COUNT], action[CAPTURE_OUTPUT_COUNT];
    float reward, discount;
    float next_state[CAPTURE_INPUT_COUNT];
} transition_t;

// One pointer-free block, so that a checkpoint can store it: this header and `capacity`
// transitions.
typedef struct {
    size_t capacity;
    uint64_t added_count;
    _Alignas(64) transition_t transitions[];
} replay_buffer_t;

// Returns the size in bytes of a buffer for `capacity` transitions.
size_t replay_buffer_get_size(size_t capacity);

// Creates a buffer in zeroed `memory` of that size.
replay_buffer_t *replay_buffer_init(void *memory, size_t capacity);

static inline size_t replay_buffer_get_count(const replay_buffer_t *buffer) {
    return buffer->added_count < buffer->capacity ? buffer->added_count : buffer->capacity;
}

// Adds `transition`, overwriting the oldest if the buffer is full.
void replay_buffer_add(replay_buffer_t *buffer, const transition_t *transition);

// Fills the rows [first_row, end_row) of `learner->batch` with random transitions.
void replay_buffer_sample_batch(const replay_buffer_t *buffer, const learner_t *learner,
                                size_t first_row, size_t end_row, rng_t *rng);
