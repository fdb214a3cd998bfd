// Computes the reward for each decision of a learning vehicle from the ground truth, and combines
// it with the experience in the vehicle's command to make a sample for a trainer.
#pragma once

#include "world/evaluation/evaluator.h"

// The callback that receives the samples. It cannot change the run.
typedef struct {
    void *context;
    void (*on_sample)(void *context, const Shoal__Sample *sample);
} sample_sink_t;

typedef struct rewards rewards_t;

rewards_t *rewards_new(const evaluator_context_t *context, sample_sink_t sample_sink);

// Emits a sample with `experience` and the reward for the vehicle's previous decision. Emits
// nothing unless `vehicle` is a follower or the run has a target.
void rewards_emit_sample(rewards_t *rewards, uint32_t vehicle, const Shoal__Experience *experience);

// Ends the series of `vehicle`, if it has one, with a terminal sample.
void rewards_emit_terminal_sample(rewards_t *rewards, uint32_t vehicle);

// Ends each vehicle's series with a terminal sample. Call it only if the goal was met.
void rewards_emit_terminal_samples(rewards_t *rewards);
