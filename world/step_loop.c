#include "world/step_loop.h"

static bool observe_next_seat(step_loop_t *loop, const step_driver_t *driver) {
    uint32_t seat = loop->due_seats[loop->observed_count];
    loop->observed_count++;
    loop->observation = world_observe(loop->world, seat);
    return !driver->on_observation ||
           driver->on_observation(driver->context, seat, loop->observation);
}

// Observes every due seat, then polls the barrier. Returns false if the driver suspends the loop.
static bool pass_barrier(step_loop_t *loop, const step_driver_t *driver) {
    while (loop->observed_count < loop->due_count)
        if (!observe_next_seat(loop, driver))
            return false;
    return driver->poll_barrier(driver->context);
}

// Applies the current tick's remaining commands. Returns false if the driver suspends the loop.
static bool complete_tick(step_loop_t *loop, const step_driver_t *driver) {
    if (loop->is_barrier_pending && driver->poll_barrier && !pass_barrier(loop, driver))
        return false;
    loop->is_barrier_pending = false;
    while (loop->applied_count < loop->due_count) {
        if (loop->observed_count == loop->applied_count && !observe_next_seat(loop, driver))
            return false;
        const command_t *command = NULL;
        if (!driver->get_command(driver->context, loop->due_seats[loop->applied_count], &command))
            return false;
        step_loop_submit_command(loop, command);
    }
    return true;
}

static void begin_tick(step_loop_t *loop, const step_driver_t *driver) {
    loop->is_finished = !world_advance(loop->world);
    loop->due_count = world_get_due_participants(loop->world, &loop->due_seats);
    loop->observed_count = 0;
    loop->applied_count = 0;
    loop->is_barrier_pending = true;
    if (driver->after_advance)
        driver->after_advance(driver->context);
}

bool step_loop_run(step_loop_t *loop, const step_driver_t *driver, int64_t last_tick) {
    const world_state_t *state = world_get_state(loop->world);
    while (!loop->is_finished) {
        if (!complete_tick(loop, driver))
            return false;
        if (state->tick >= last_tick)
            return true;
        if (driver->before_advance && !driver->before_advance(driver->context))
            return false;
        begin_tick(loop, driver);
    }
    return true;
}

void step_loop_submit_command(step_loop_t *loop, const command_t *command) {
    assert(loop->applied_count < loop->observed_count);
    loop->applied_count++;
    if (command)
        world_apply_command(loop->world, command);
}

void step_loop_apply_async_command(step_loop_t *loop, const command_t *command) {
    assert(loop->applied_count == loop->due_count);
    world_apply_command(loop->world, command);
}

const observation_t *step_loop_observe_final_state(step_loop_t *loop, uint32_t seat) {
    assert(loop->is_finished || world_get_state(loop->world)->bodies[seat].is_lost);
    loop->observation = world_observe(loop->world, seat);
    return loop->observation;
}

void step_loop_discard_pending_seats(step_loop_t *loop) {
    loop->observed_count = loop->due_count;
    loop->applied_count = loop->due_count;
    loop->is_barrier_pending = false;
}
