#include "runner/vector_env.h"

#include "core/prefetch.h"
#include "proto/briefing.h"
#include "runner/rl_episode.h"
#include "runner/runner.h"
#include "runner/summary.h"

#include <jansson.h>
#include <locale.h>
#include <string.h>

// Above PREFETCH_WORLD_THRESHOLD worlds overflow a typical CPU cache, so each is prefetched while
// the previous one runs. An episode is its arena's first allocation, and a small world ends within
// SMALL_WORLD_BYTES of it.
enum { PREFETCH_WORLD_THRESHOLD = 512, SMALL_WORLD_BYTES = 24 << 10 };

struct shoal_env {
    arena_t *arena;
    error_info_t error;
    const scenario_t *scenario;
    const char *yaml, *description;
    LIST_OF(uint32_t) learner_seats;
    policy_shape_t shape;
    size_t world_count, body_count;
    rl_episode_t *rl_episodes;
};

static void restore_locale(const locale_t *caller_locale) {
    freelocale(uselocale(*caller_locale));
}

// Switches to the C locale until the end of the block, since the caller's may use decimal commas.
#define USE_C_LOCALE                                                                               \
    __attribute__((cleanup(restore_locale), unused)) const locale_t caller_locale =                \
        uselocale(newlocale(LC_ALL_MASK, "C", NULL))

static bool add_learner(shoal_env_t *env, const char *id) {
    const briefing_t *briefing = env->scenario->briefings;
    int64_t seat = briefing_find_address(briefing, id);
    if (seat < 0)
        return error_set_bad_input(&env->error, "expected a vehicle's id, such as `%s`, found `%s`",
                                   briefing->ids[0], id);
    for (size_t i = 0; i < env->learner_seats.count; i++)
        if (env->learner_seats.items[i] == seat)
            return error_set_bad_input(&env->error, "%s is given twice", id);
    *LIST_PUSH(env->arena, env->learner_seats) = (uint32_t)seat;
    return true;
}

static bool is_steerable(const briefing_t *briefing) {
    return briefing->hull->actuators != ACTUATORS(NONE);
}

// Adds every vehicle that has no user controller and satisfies `is_eligible`.
static void add_eligible_learners(shoal_env_t *env, bool (*is_eligible)(const briefing_t *)) {
    const briefing_t *briefings = env->scenario->briefings;
    for (uint32_t seat = 0; seat < briefings->n_ids; seat++)
        if (!guest_has_controller(briefings[seat].guest) && is_eligible(&briefings[seat]))
            *LIST_PUSH(env->arena, env->learner_seats) = seat;
}

static bool select_learners(shoal_env_t *env, const char *const *ids) {
    for (; *ids; ids++)
        if (!add_learner(env, *ids))
            return false;
    if (!env->learner_seats.count)
        add_eligible_learners(env, agent_has_policy);
    if (!env->learner_seats.count)
        add_eligible_learners(env, is_steerable);
    if (!env->learner_seats.count)
        return error_set_bad_input(&env->error,
                                   "no vehicle of this scenario can be a learner: expected one "
                                   "that can steer and has no plugin or command");
    return true;
}

static json_t *names_to_json(const char *const *names, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_string(names[i]));
    return list;
}

static void build_description(shoal_env_t *env, const world_state_t *state) {
    env->body_count = state->body_count;
    const char **learner_ids = ARENA_NEW(env->arena, const char *, env->learner_seats.count);
    const char **body_ids = ARENA_NEW(env->arena, const char *, env->body_count);
    for (size_t i = 0; i < env->body_count; i++)
        body_ids[i] = state->bodies[i].id;
    for (size_t i = 0; i < env->learner_seats.count; i++)
        learner_ids[i] = body_ids[env->learner_seats.items[i]];
    const policy_shape_t *shape = &env->shape;
    json_t *description = json_pack(
        "{so so so so so sf}", "learners", names_to_json(learner_ids, env->learner_seats.count),
        "vehicles", names_to_json(body_ids, state->vehicle_count), "bodies",
        names_to_json(body_ids, env->body_count), "inputs",
        names_to_json(shape->input_names, shape->input_count), "actions",
        names_to_json(shape->action_names, shape->action_count), "limit", shape->input_limit);
    char *json_text = json_dumps(description, 0);
    env->description = arena_printf(env->arena, "%s", json_text);
    free(json_text);
    json_decref(description);
}

// Creates an episode with the scenario's own seed, to validate the scenario and to obtain the
// learners' policy shape.
static bool probe_scenario(shoal_env_t *env) {
    rl_episode_t rl_episode = {0};
    bool ok = rl_episode_reset(&rl_episode, env->scenario, (uint64_t)env->scenario->header->seed,
                               env->learner_seats.items, env->learner_seats.count, &env->error);
    char *const *ids = env->scenario->briefings->ids;
    for (size_t i = 0; ok && i < env->learner_seats.count; i++) {
        policy_shape_t shape = agent_get_policy_shape(rl_episode.learners[i].agent);
        if (i && shape.input_names != env->shape.input_names)
            ok = error_set_bad_input(&env->error,
                                     "%s and %s have different behaviours, with different inputs; "
                                     "choose learners of one",
                                     ids[env->learner_seats.items[0]],
                                     ids[env->learner_seats.items[i]]);
        env->shape = shape;
    }
    if (ok)
        build_description(env, world_get_state(rl_episode.episode->world));
    rl_episode_close(&rl_episode);
    return ok;
}

shoal_env_t *shoal_env_new(const char *scenario, const char *const *overrides,
                           const char *const *learners, size_t world_count, bool allow_code) {
    USE_C_LOCALE;
    arena_t *arena = arena_new();
    shoal_env_t *env = ARENA_NEW(arena, shoal_env_t, 1);
    *env = (shoal_env_t){.arena = arena,
                         .world_count = world_count,
                         .rl_episodes = ARENA_NEW(arena, rl_episode_t, world_count)};
    scenario_source_t source = {.name = arena_printf(arena, "%s", scenario),
                                .allow_code = allow_code,
                                .has_external_agents = true};
    for (; *overrides; overrides++)
        *LIST_PUSH(arena, source.overrides) = arena_printf(arena, "%s", *overrides);
    if (scenario_read(arena, &source, &env->error))
        env->scenario = scenario_load(&source, &env->error);
    if (env->scenario && runner_check_user_controllers(env->scenario, &env->error) &&
        select_learners(env, learners) && probe_scenario(env))
        env->yaml = scenario_to_editable_yaml(arena, env->scenario);
    return env;
}

void shoal_env_free(shoal_env_t *env) {
    for (size_t world_index = 0; world_index < env->world_count; world_index++)
        rl_episode_close(&env->rl_episodes[world_index]);
    scenario_destroy(&env->scenario);
    arena_t *arena = env->arena;
    arena_destroy(&arena);
}

const char *shoal_env_error(const shoal_env_t *env, bool *is_bad_input) {
    *is_bad_input = env->error.exit_status == EXIT_BAD_INPUT;
    return env->error.exit_status ? env->error.message : NULL;
}

const char *shoal_env_describe(const shoal_env_t *env) {
    return env->description;
}

// Writes the rows of one world. A learner that is not due repeats its previous observation.
static void write_rows(const shoal_env_t *env, size_t world_index, float *observations,
                       float *rewards, bool *due) {
    size_t input_count = env->shape.input_count;
    for (size_t i = 0, row = world_index * env->learner_seats.count; i < env->learner_seats.count;
         i++, row++) {
        const rl_learner_t *learner = &env->rl_episodes[world_index].learners[i];
        memcpy(observations + row * input_count,
               agent_get_context(learner->agent)->policy_io.inputs,
               input_count * sizeof *observations);
        rewards[row] = learner->reward;
        due[row] = learner->is_action_due;
    }
}

static bool advance_episode(shoal_env_t *env, rl_episode_t *rl_episode) {
    if (rl_episode_advance(rl_episode, &env->error))
        return true;
    rl_episode_close(rl_episode);
    return false;
}

bool shoal_env_reset(shoal_env_t *env, size_t world_index, uint64_t seed, float *observations,
                     float *rewards, bool *due) {
    USE_C_LOCALE;
    rl_episode_t *rl_episode = &env->rl_episodes[world_index];
    if (!rl_episode_reset(rl_episode, env->scenario, seed, env->learner_seats.items,
                          env->learner_seats.count, &env->error) ||
        !advance_episode(env, rl_episode))
        return false;
    write_rows(env, world_index, observations, rewards, due);
    return true;
}

// Validates every world and action first, so that a rejected step changes no world.
static bool check_actions(shoal_env_t *env, const float *actions) {
    for (const rl_episode_t *rl_episode = env->rl_episodes;
         rl_episode < env->rl_episodes + env->world_count; rl_episode++) {
        if (!rl_episode->episode)
            return error_set_bad_input(&env->error, "the environment needs a reset");
        for (size_t i = 0; i < env->learner_seats.count; i++)
            for (size_t j = 0; j < env->shape.action_count; j++, actions++)
                if (isnan(*actions) && rl_episode->learners[i].is_action_due)
                    return error_set_bad_input(
                        &env->error, "an action of %s is not a number",
                        env->scenario->briefings->ids[env->learner_seats.items[i]]);
    }
    return true;
}

bool shoal_env_observe(shoal_env_t *env, size_t world_index, float *observations, float *rewards,
                       bool *due) {
    if (!env->rl_episodes[world_index].episode)
        return error_set_bad_input(&env->error, "world %zu needs a reset", world_index);
    write_rows(env, world_index, observations, rewards, due);
    return true;
}

int shoal_env_step(shoal_env_t *env, const float *actions, float *observations, float *rewards,
                   bool *due, uint32_t *changed_worlds) {
    USE_C_LOCALE;
    if (!check_actions(env, actions))
        return -1;
    int changed_count = 0;
    size_t action_count = env->shape.action_count;
    for (uint32_t world_index = 0; world_index < env->world_count; world_index++) {
        rl_episode_t *rl_episode = &env->rl_episodes[world_index];
        if (env->world_count > PREFETCH_WORLD_THRESHOLD && world_index + 1 < env->world_count)
            prefetch_range(rl_episode[1].episode, SMALL_WORLD_BYTES);
        const float *world_actions =
            actions + world_index * env->learner_seats.count * action_count;
        if (!rl_episode_step(rl_episode, world_actions, action_count, &env->error)) {
            rl_episode_close(rl_episode);
            return -1;
        }
        write_rows(env, world_index, observations, rewards, due);
        if (rl_episode->is_done || rl_episode->lost_count > rl_episode->reported_lost_count)
            changed_worlds[changed_count++] = world_index;
        rl_episode->reported_lost_count = rl_episode->lost_count;
    }
    return changed_count;
}

shoal_status_t shoal_env_get_status(const shoal_env_t *env, size_t world_index, bool *lost) {
    const rl_episode_t *rl_episode = &env->rl_episodes[world_index];
    for (size_t i = 0; i < rl_episode->learner_count; i++)
        lost[i] = rl_episode->learners[i].is_lost;
    if (!rl_episode->is_done)
        return SHOAL_RUNNING;
    if (rl_episode->result.score.is_goal_met)
        return env->scenario->briefings->goal->kind == GOAL(NONE) ? SHOAL_TRUNCATED
                                                                  : SHOAL_TERMINATED;
    return rl_episode->result.score.ended_by == RUN_END_TIME_LIMIT ? SHOAL_TRUNCATED
                                                                   : SHOAL_TERMINATED;
}

bool shoal_env_finish(shoal_env_t *env, size_t world_index) {
    USE_C_LOCALE;
    rl_episode_t *rl_episode = &env->rl_episodes[world_index];
    assert(rl_episode->lost_count == rl_episode->learner_count);
    return rl_episode->is_done || advance_episode(env, rl_episode);
}

bool shoal_env_copy_worlds(shoal_env_t *env, const shoal_env_t *source) {
    USE_C_LOCALE;
    if (strcmp(env->yaml, source->yaml) != 0)
        return error_set_bad_input(&env->error, "the environment cannot be copied, since its "
                                                "scenario has changed since it was loaded");
    for (size_t world_index = 0; world_index < env->world_count; world_index++) {
        rl_episode_t *copy = &env->rl_episodes[world_index];
        const rl_episode_t *original = &source->rl_episodes[world_index];
        if (original->episode &&
            !(rl_episode_reset(copy, env->scenario, original->seed, env->learner_seats.items,
                               env->learner_seats.count, &env->error) &&
              rl_episode_replay(copy, original, env->shape.action_count, &env->error)))
            return false;
    }
    return true;
}

const char *shoal_env_summary(shoal_env_t *env, size_t world_index) {
    USE_C_LOCALE;
    const rl_episode_t *rl_episode = &env->rl_episodes[world_index];
    assert(rl_episode->is_done);
    return summary_to_json(rl_episode->episode->arena, env->scenario, env->yaml,
                           &rl_episode->result, 0);
}

void shoal_env_truth(const shoal_env_t *env, double *rows) {
    for (size_t world_index = 0; world_index < env->world_count; world_index++) {
        const episode_t *episode = env->rl_episodes[world_index].episode;
        const world_state_t *state = episode ? world_get_state(episode->world) : NULL;
        for (size_t i = 0; state && i < env->body_count; i++) {
            const body_t *body = &state->bodies[i];
            const double row[SHOAL_TRUTH_COLUMN_COUNT] = {state->time_s,
                                                          body->position.north,
                                                          body->position.east,
                                                          body->depth_m,
                                                          rad_to_compass_deg(body->heading_rad),
                                                          body->speed_mps,
                                                          body->is_lost};
            memcpy(rows + (world_index * env->body_count + i) * SHOAL_TRUTH_COLUMN_COUNT, row,
                   sizeof row);
        }
    }
}

static agent_context_t *get_agent_context(shoal_env_t *env, size_t row) {
    size_t world_index = row / env->learner_seats.count;
    if (world_index < env->world_count && env->rl_episodes[world_index].episode)
        return agent_get_context(
            env->rl_episodes[world_index].learners[row % env->learner_seats.count].agent);
    error_set_bad_input(&env->error, "row %zu does not exist, or the environment needs a reset",
                        row);
    return NULL;
}

bool shoal_env_send(shoal_env_t *env, size_t row, int64_t destination, const uint8_t *payload,
                    size_t payload_size) {
    agent_context_t *agent = get_agent_context(env, row);
    Shoal__Post post = SHOAL__POST__INIT;
    post.payload = (bytes_t){payload_size, (uint8_t *)payload};
    post.destination_case =
        destination < 0 ? SHOAL__POST__DESTINATION__NOT_SET : SHOAL__POST__DESTINATION_TO;
    post.to = (uint32_t)destination;
    if (!agent || !user_controller_check_post(&post, agent->briefing, &env->error))
        return false;
    size_t learner_count = env->learner_seats.count;
    rl_episode_send(&env->rl_episodes[row / learner_count], row % learner_count, &post);
    return true;
}

const uint8_t *shoal_env_received(shoal_env_t *env, size_t row, size_t index, uint32_t *origin,
                                  size_t *payload_size) {
    const agent_context_t *agent = get_agent_context(env, row);
    if (!agent || index >= agent->processed.message.n_inbox)
        return NULL;
    const Shoal__Message *message = agent->processed.message.inbox[index];
    *origin = message->origin;
    *payload_size = message->payload.len;
    return message->payload.data;
}
