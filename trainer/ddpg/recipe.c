#include "trainer/ddpg/recipe.h"

const char *const ddpg_recipe_names[] = {"best", "paper", "paper-each", NULL};

#define PAPER_RECIPE                                                                               \
    .learner = {.head = CAPTURE_METHOD_RUDDER,                                                     \
                .input_count = CAPTURE_INPUT_COUNT,                                                \
                .hidden_size = 64,                                                                 \
                .batch_size = 256,                                                                 \
                .critic_count = 1,                                                                 \
                .actor_update_interval = 1,                                                        \
                .tau = 0.005F,                                                                     \
                .actor_learning_rate = 1e-4,                                                       \
                .critic_learning_rate = 1e-3},                                                     \
    .return_options = {.step_count = 1, .discount = 0.99F, .is_success_terminal = true},           \
    .surround_discount = 0.99F, .reward_override = "goal.reward=paper",                            \
    .exploration_override = "capture.exploration=0.3", .update_count = 60000

const ddpg_recipe_t ddpg_recipes[] = {
    {.learner = {.head = CAPTURE_METHOD_SETPOINT,
                 .input_count = CAPTURE_INPUT_COUNT,
                 .hidden_size = 64,
                 .batch_size = 256,
                 .critic_count = 2,
                 .actor_update_interval = 2,
                 .target_action_noise = 0.1F,
                 .saturation_penalty = 3e-3F,
                 .tau = 0.01F,
                 .actor_learning_rate = 5e-4,
                 .critic_learning_rate = 1e-3},
     .return_options = {.step_count = 3, .discount = 0.87F},
     .surround_discount = 0.98F,
     .reward_override = "goal.reward=progress",
     .exploration_override = "capture.exploration=0.25",
     .uses_variants = true,
     .anneals_learning_rate = true,
     .update_count = 150000},
    {PAPER_RECIPE},
    {PAPER_RECIPE, .has_actor_per_vehicle = true},
};

// Each variant's factors on the target's speed and turn angle, and its minimum packet loss.
static const struct {
    double speed_factor, turn_factor, min_loss;
} scenario_variants[] = {{1, 1, 0},     {1.25, 0.5, 0}, {0.75, 1, 0.4},
                         {1, 0.5, 0.3}, {1.25, 1, 0.2}, {0.75, 0.67, 0}};

size_t ddpg_recipe_get_variant_count(const ddpg_recipe_t *recipe) {
    return recipe->uses_variants ? COUNT_OF(scenario_variants) : 1;
}

const scenario_t *ddpg_recipe_add_scenarios(const ddpg_recipe_t *recipe, training_t *training,
                                            model_t *model, error_info_t *error) {
    enum { OVERRIDE_EXPLORATION = 2, OVERRIDE_SPEED, OVERRIDE_TURN, OVERRIDE_LOSS, OVERRIDE_COUNT };
    const char *overrides[OVERRIDE_COUNT + 1] = {"capture.policy=ddpg", recipe->reward_override,
                                                 "capture.exploration=0"};
    const scenario_t *base_scenario = training_add_scenario(training, model, overrides, error);
    if (!base_scenario)
        return NULL;
    if (!model_list_find(&base_scenario->models.loaded, CAPTURE_POLICY_PURPOSE) ||
        base_scenario->world->goal.kind == GOAL(NONE)) {
        error_set_bad_input(error,
                            "%s has nothing for ddpg to learn: expected vehicles with `behaviour: "
                            "mission`, and a goal",
                            training->options.source.path);
        return NULL;
    }
    size_t variant_count = ddpg_recipe_get_variant_count(recipe);
    for (size_t i = 1; i < 2 * variant_count; i++) {
        const world_config_t *world = base_scenario->world;
        if (i == variant_count)
            overrides[OVERRIDE_EXPLORATION] = recipe->exploration_override;
        overrides[OVERRIDE_SPEED] = arena_printf(
            training->arena, "target.speed_kn=%.17g",
            min_double(world->target.speed_kn * scenario_variants[i % variant_count].speed_factor,
                       100));
        overrides[OVERRIDE_TURN] =
            arena_printf(training->arena, "target.turn_deg=%.17g",
                         world->target.motion_settings.turn_deg *
                             scenario_variants[i % variant_count].turn_factor);
        overrides[OVERRIDE_LOSS] = arena_printf(
            training->arena, "channel.loss=%.17g",
            max_double(world->channel.loss, scenario_variants[i % variant_count].min_loss));
        if (!training_add_scenario(training, model, overrides, error))
            return NULL;
    }
    return base_scenario;
}
