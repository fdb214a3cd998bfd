// The training presets of the capture policy, and the scenario variants that each trains on.
#pragma once

#include "trainer/ddpg/return_accumulator.h"
#include "trainer/training.h"

typedef struct {
    learner_options_t learner;
    return_options_t return_options;
    float surround_discount; // replaces `return_options.discount` for the `surround` goal
    const char *reward_override, *exploration_override; // KEY=VALUE
    bool uses_variants;         // trains on faster, slower and straighter targets, and a worse link
    bool anneals_learning_rate; // the learning rates decay linearly to 0
    bool has_actor_per_vehicle;
    uint64_t update_count;
} ddpg_recipe_t;

extern const char *const ddpg_recipe_names[];
extern const ddpg_recipe_t ddpg_recipes[];

size_t ddpg_recipe_get_variant_count(const ddpg_recipe_t *recipe);

// Adds each variant to `training` twice, with `model` as its policy: first all without exploration,
// for held-out episodes, then all with it. Returns the first, which has the given target and link.
const scenario_t *ddpg_recipe_add_scenarios(const ddpg_recipe_t *recipe, training_t *training,
                                            model_t *model, error_info_t *error);
