// The step loop: the only code that advances the world, observes it and applies commands.
//
// For each tick the loop advances the world, then observes each due seat and applies its command,
// in seat order. A driver supplies the commands through callbacks. A callback that returns false
// suspends the loop, and the driver keeps the reason: a pending response, a pause or an error. The
// loop's position is plain data, so a later call resumes there, with the same driver or another.
#pragma once

#include "world/world.h"

#define NO_SEAT UINT32_MAX
#define NO_TICK_LIMIT INT64_MAX

typedef struct {
    world_t *world;
    const uint32_t *due_seats; // of the current tick, in ascending order
    size_t due_count;
    size_t observed_count, applied_count; // positions in `due_seats`
    const observation_t *observation;     // the latest one
    bool is_barrier_pending;              // this tick has not yet passed `poll_barrier`
    bool is_finished;                     // the world has reached an outcome
} step_loop_t;

// Only `get_command` is required.
//
// Without `poll_barrier`, each seat's command is applied before the next seat is observed. With
// it, every due seat is observed before any command is applied, so that participants can decide
// concurrently. Both orders give the same digest, since a command never affects another seat's
// observation of the same tick.
typedef struct {
    void *context;

    // Called between ticks. After a suspension it is called again.
    bool (*before_advance)(void *context);

    // Called after every advance, including the one that ends the run.
    void (*after_advance)(void *context);

    // Called once for each due seat. `observation` is valid until the next seat is observed. After
    // a suspension the loop resumes with the next operation.
    bool (*on_observation)(void *context, uint32_t seat, const observation_t *observation);

    // Returns whether this tick's commands are available. It is called once all due seats have been
    // observed, even if there are none, and again after a suspension.
    bool (*poll_barrier)(void *context);

    // Sets `*command` to the response of `seat`, or leaves it NULL to apply nothing. After a
    // suspension it is called again for the same seat, unless step_loop_submit_command has supplied
    // the response.
    bool (*get_command)(void *context, uint32_t seat, const command_t **command);
} step_driver_t;

// Returns a loop for a `world` that has not yet advanced.
static inline step_loop_t step_loop_new(world_t *world) {
    return (step_loop_t){.world = world};
}

// Runs until the world reaches an outcome, the commands of `last_tick` have been applied, or a
// callback suspends the loop. Returns false only in the last case.
bool step_loop_run(step_loop_t *loop, const step_driver_t *driver, int64_t last_tick);

// Returns the seat whose command is applied next if `offset` is 0, or that many due seats later.
// Returns NO_SEAT if the current tick has no such seat.
static inline uint32_t step_loop_get_pending_seat(const step_loop_t *loop, size_t offset) {
    size_t index = loop->applied_count + offset;
    return index < loop->due_count ? loop->due_seats[index] : NO_SEAT;
}

// Applies `command` as the response of the next pending seat, which must have been observed. NULL
// applies nothing.
void step_loop_submit_command(step_loop_t *loop, const command_t *command);

// Applies a command that responds to no observation. Call it only between ticks.
void step_loop_apply_async_command(step_loop_t *loop, const command_t *command);

// Returns the observation of a vehicle that will send no more commands, because it is lost or the
// run has ended. It replaces the latest observation, and does not affect the run's result.
const observation_t *step_loop_observe_final_state(step_loop_t *loop, uint32_t seat);

// Drops the current tick's remaining observations and commands, so that the loop is between ticks.
void step_loop_discard_pending_seats(step_loop_t *loop);
