// A vector environment: many worlds of one scenario, stepped together, in which the caller supplies
// the policy actions of the learning vehicles. libshoal.so exports only this interface, which
// agents/python calls.
//
// A row is one learner of one world, in world-major order. A step runs each world until any of its
// learners needs an action, so the other learners' rows may be unchanged. For each row it writes
// the observation, the reward and `due`, which tells whether the row's next action will be used.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct shoal_env shoal_env_t;

// The columns that shoal_env_truth writes for each body.
enum {
    SHOAL_TIME,
    SHOAL_NORTH,
    SHOAL_EAST,
    SHOAL_DEPTH,
    SHOAL_HEADING,
    SHOAL_SPEED,
    SHOAL_LOST,
    SHOAL_TRUTH_COLUMN_COUNT
};

// The state of a world's episode. It is terminated if its goal is met or can no longer be, and
// truncated if it only ran out of time or of route.
typedef enum { SHOAL_RUNNING, SHOAL_TERMINATED, SHOAL_TRUNCATED } shoal_status_t;

// Creates `world_count` worlds. `overrides` and `learners` are NULL-terminated. If `learners` is
// empty, selects every vehicle whose behaviour has a policy or, failing that, every steerable
// vehicle. Check the result with shoal_env_error, and free it even on error.
shoal_env_t *shoal_env_new(const char *scenario, const char *const *overrides,
                           const char *const *learners, size_t world_count, bool allow_code);
void shoal_env_free(shoal_env_t *env);

// Returns the message of the last error, or NULL. `is_bad_input` distinguishes the caller's invalid
// input from a user controller's failure.
const char *shoal_env_error(const shoal_env_t *env, bool *is_bad_input);

// Returns JSON with the names of the learners, vehicles, bodies, inputs and actions, and the
// inputs' limit.
const char *shoal_env_describe(const shoal_env_t *env);

// Starts an episode with `seed` in one world, and runs it until the first action is due.
bool shoal_env_reset(shoal_env_t *env, size_t world_index, uint64_t seed, float *observations,
                     float *rewards, bool *due);

// Writes the current rows of one world again. Returns false if it has not been reset.
bool shoal_env_observe(shoal_env_t *env, size_t world_index, float *observations, float *rewards,
                       bool *due);

// Steps every world, each of which must have been reset. Writes to `changed_worlds` the indices of
// the worlds that have ended or have just lost a learner, and returns their count, or -1 on error.
int shoal_env_step(shoal_env_t *env, const float *actions, float *observations, float *rewards,
                   bool *due, uint32_t *changed_worlds);

// Returns the status of a world that has been reset, and writes whether each of its learners is
// lost to `lost`.
shoal_status_t shoal_env_get_status(const shoal_env_t *env, size_t world_index, bool *lost);

// Runs a world whose learners are all lost to its end, so that it has a summary.
bool shoal_env_finish(shoal_env_t *env, size_t world_index);

// Brings each world of `env` to the state of that of `source`, by replaying its episode. Both must
// have been created with the same arguments.
bool shoal_env_copy_worlds(shoal_env_t *env, const shoal_env_t *source);

// Returns the JSON summary of a world's finished episode, valid until that world is reset.
const char *shoal_env_summary(shoal_env_t *env, size_t world_index);

// Writes the ground truth to `rows`, with shape [world][body][SHOAL_TRUTH_COLUMN_COUNT].
void shoal_env_truth(const shoal_env_t *env, double *rows);

// Queues a user message on the learner in `row`. `destination` is an address, or negative to
// broadcast.
bool shoal_env_send(shoal_env_t *env, size_t row, int64_t destination, const uint8_t *payload,
                    size_t payload_size);

// Returns the payload of message `index` that the learner in `row` received in the last step, or
// NULL if `index` is out of range.
const uint8_t *shoal_env_received(shoal_env_t *env, size_t row, size_t index, uint32_t *origin,
                                  size_t *payload_size);
