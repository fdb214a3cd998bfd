// Provides the models that the experiments use: the built-in ones or, with --retrain, new ones
// trained by the same commands.
#pragma once

#include "cli/reproduce/experiment.h"

// The file name of each variant's built-in predictor model.
extern const char *const variant_predictor_models[VARIANT_COUNT];

// Returns the path of the built-in model `name`. If `context->retrain` is set, returns that of a
// retrained one in the output directory, and trains it first if needed. Returns NULL on failure.
const char *experiment_resolve_model(experiment_context_t *context, const char *name);

// Adds overrides to `setup` that select the capture policy and the predictor of `variant`.
bool experiment_set_capture_models(experiment_context_t *context, experiment_setup_t *setup,
                                   variant_t variant);
