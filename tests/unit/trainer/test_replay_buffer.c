// Tests the accumulation of n-step returns into the replay buffer.
#include "tests/support/simulation_fixture.h"
#include "trainer/ddpg/return_accumulator.h"

// Sample n has the reward n and the inputs n; a 0 marks the end of a successful run.
static const replay_buffer_t *build_replay_buffer(const int *sample_numbers, size_t sample_count,
                                                  bool is_success_terminal) {
    replay_buffer_t *buffer =
        replay_buffer_init(arena_alloc(get_test_arena(), 1, replay_buffer_get_size(16)), 16);
    return_options_t options = {.step_count = 2,
                                .action_count = 1,
                                .discount = 0.5F,
                                .is_success_terminal = is_success_terminal,
                                .max_sample_gap_s = 10};
    return_accumulator_t accumulator = {0};
    for (size_t i = 0; i < sample_count; i++) {
        int sample_number = sample_numbers[i] ? sample_numbers[i] : sample_numbers[i - 1] + 1;
        float inputs[CAPTURE_INPUT_COUNT] = {(float)sample_number}, action = 0;
        Shoal__Experience experience = {
            .n_inputs = CAPTURE_INPUT_COUNT, .inputs = inputs, .n_actions = 1, .actions = &action};
        Shoal__Sample sample = {.count = (uint64_t)sample_number,
                                .time_s = sample_number,
                                .reward = (float)sample_number,
                                .experience = sample_numbers[i] ? &experience : NULL};
        return_accumulator_add_sample(&accumulator, &options, &sample, buffer);
    }
    return buffer;
}

static void expect_transition(const transition_t *transition, double state, double reward,
                              double discount) {
    expect_near(transition->state[0], state, 0);
    expect_near(transition->reward, reward, 0);
    expect_near(transition->discount, discount, 0);
    if (discount > 0)
        expect_near(transition->next_state[0], state + 2, 0);
}

Test(replay_buffer, n_step_returns_never_span_a_missing_sample) {
    const replay_buffer_t *buffer = build_replay_buffer((const int[]){1, 2, 3, 5, 6, 7}, 6, false);
    cr_assert_eq(replay_buffer_get_count(buffer), 2);
    expect_transition(&buffer->transitions[0], 1, 2 + 0.5 * 3, 0.25);
    expect_transition(&buffer->transitions[1], 5, 6 + 0.5 * 7, 0.25);
}

Test(replay_buffer, success_is_terminal_only_if_configured) {
    const int sample_numbers[] = {1, 2, 0};
    const replay_buffer_t *buffer = build_replay_buffer(sample_numbers, 3, true);
    cr_assert_eq(replay_buffer_get_count(buffer), 2);
    expect_transition(&buffer->transitions[0], 1, 2 + 0.5 * 3, 0);
    expect_transition(&buffer->transitions[1], 2, 3, 0);
    cr_expect_eq(replay_buffer_get_count(build_replay_buffer(sample_numbers, 3, false)), 0);
}
