// Tests the vector environment, with a built-in network as the caller's policy.
#include "agents/policies/capture_policy.h"
#include "runner/vector_env.h"
#include "tests/support/simulation_fixture.h"

#include <string.h>

enum { WORLD_COUNT = 2, AGENT_COUNT = 4 * WORLD_COUNT, FIRST_SEED = 11 };

static const char *compute_digest(const char *scenario_name, uint64_t seed) {
    simulation_fixture_t *fixture = fixture_open_builtin(scenario_name);
    fixture_reset(fixture, seed);
    run_result_t result = fixture_run_to_end(fixture);
    return FORMAT("%s", result.digest);
}

static void expect_builtin_digest(const char *scenario_name) {
    error_info_t error;
    const Shoal__Network *network =
        model_read_file_or_builtin(get_test_arena(), FORMAT("%s.model", scenario_name), false,
                                   &error)
            ->networks[0];
    mlp_t mlp =
        mlp_new(get_test_arena(), network->sizes, network->n_sizes, 1, nn_matmul_deterministic);
    const char *empty_list[] = {NULL};
    shoal_env_t *env = shoal_env_new(scenario_name, empty_list, empty_list, WORLD_COUNT, false);
    float observations[AGENT_COUNT][CAPTURE_INPUT_COUNT],
        actions[AGENT_COUNT][CAPTURE_OUTPUT_COUNT], rewards[AGENT_COUNT];
    bool is_due[AGENT_COUNT];
    uint32_t finished_worlds[WORLD_COUNT];
    for (size_t world_index = 0; world_index < WORLD_COUNT; world_index++)
        cr_assert(shoal_env_reset(env, world_index, FIRST_SEED + world_index, *observations,
                                  rewards, is_due));
    for (int finished_count = 0; finished_count < WORLD_COUNT;) {
        for (size_t row = 0; row < AGENT_COUNT; row++) {
            memcpy(mlp.activations[0], observations[row], sizeof observations[row]);
            capture_policy_squash_outputs(CAPTURE_METHOD_SETPOINT,
                                          mlp_forward(&mlp, network->weights), actions[row]);
        }
        finished_count =
            shoal_env_step(env, *actions, *observations, rewards, is_due, finished_worlds);
        cr_assert_geq(finished_count, 0);
    }
    for (size_t world_index = 0; world_index < WORLD_COUNT; world_index++)
        cr_expect(strstr(shoal_env_summary(env, world_index),
                         compute_digest(scenario_name, FIRST_SEED + world_index)));
    shoal_env_free(env);
}

Test(vector_environment, builtin_policy_reproduces_capture_digest) {
    expect_builtin_digest("capture");
}

Test(vector_environment, builtin_policy_reproduces_surround_digest) {
    expect_builtin_digest("surround");
}
