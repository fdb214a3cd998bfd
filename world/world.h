// The simulated world, as logic without I/O. In each tick the caller advances the world, and then
// observes and applies a command for each due participant in order. A participant's seat is its
// vehicle's address; the coordinator has the last seat.
#pragma once

#include "world/comms/channel.h"
#include "world/config.h"
#include "world/dynamics/dynamics_batch.h"
#include "world/evaluation/evaluation.h"
#include "world/evaluation/reward.h"

typedef struct world world_t;

typedef struct {
    score_t score;
    packet_counts_t packet_counts;
    uint64_t decision_count;
    int64_t tick;
    double sim_time_s;
    string_list_t failsafe_ids; // The participants that entered failsafe.
    char digest[DIGEST_TEXT_BYTES];
    const char *reason; // The cause of an error or an abort; otherwise NULL. See also score.reason.
    const evaluation_t *evaluation; // Has the vehicles' metrics; valid for as long as the world.
} run_result_t;

// Creates a world in `arena`. Its tick is -1 until the first world_advance. Returns NULL and sets
// `error` if the obstacles or bodies cannot be placed for this `seed`.
world_t *world_new(arena_t *arena, const world_config_t *config, uint64_t seed,
                   error_info_t *error);

void world_set_observer(world_t *world, world_observer_t observer);

// Enables rewards: each command that carries experience then sends a sample to `sample_sink`.
void world_set_sample_sink(world_t *world, sample_sink_t sample_sink);

// Advances by one tick. Returns false once the run has ended.
bool world_advance(world_t *world);

// Sets `seats` to the participants that must send a command in this tick, in ascending order, and
// returns their count.
size_t world_get_due_participants(const world_t *world, const uint32_t **seats);

// Returns the observation for `seat` and empties its inbox, so call it once per due participant.
// The result is valid until the next world_observe or world_advance.
const observation_t *world_observe(world_t *world, uint32_t seat);

// Checks an untrusted `command` against its sender's `briefing`, the current tick and the capacity
// of its modem's queue.
bool world_validate_command(const world_t *world, const command_t *command,
                            const briefing_t *briefing, error_info_t *error);

// Applies a valid command. It never affects another participant's observation of the same tick.
void world_apply_command(world_t *world, const command_t *command);

// Injects a live fault, clears faults, or puts a participant into failsafe; a join is only logged.
// The change takes effect from the next tick, whatever its order among this tick's commands.
bool world_apply_intervention(world_t *world, const Shoal__Intervention *intervention,
                              error_info_t *error);

// Returns whether `seat` is in failsafe: its vehicle has no power, and it is never due again.
bool world_is_in_failsafe(const world_t *world, uint32_t seat);

const fault_schedule_t *world_get_faults(const world_t *world);

// Returns the result of the run; call it once. A run that has not ended is aborted with
// `abort_reason`.
run_result_t world_finish(world_t *world, const char *abort_reason);

// Returns the name of the current stage, or NULL before the coordinator declares one.
const char *world_get_stage_name(const world_t *world);
const world_state_t *world_get_state(const world_t *world);
const dynamics_batch_t *world_get_dynamics(const world_t *world);
const evaluator_context_t *world_get_evaluator_context(const world_t *world);
