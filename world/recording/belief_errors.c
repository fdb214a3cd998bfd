#include "world/recording/belief_errors.h"

struct belief_errors {
    Shoal__Beliefs message;
    Shoal__Estimate *targets; // time_s is NaN where there is none
};

static float *allocate_nan_column(arena_t *arena, size_t count) {
    float *column = ARENA_NEW(arena, float, count);
    for (size_t i = 0; i < count; i++)
        column[i] = NAN;
    return column;
}

belief_errors_t *belief_errors_new(arena_t *arena, size_t vehicle_count) {
    belief_errors_t *errors = ARENA_NEW(arena, belief_errors_t, 1);
    Shoal__Beliefs *message = &errors->message;
    shoal__beliefs__init(message);
#define ALLOCATE_COLUMN(name)                                                                      \
    do {                                                                                           \
        message->n_##name = vehicle_count;                                                         \
        message->name = allocate_nan_column(arena, vehicle_count);                                 \
    } while (0)
    ALLOCATE_COLUMN(north_error_m);
    ALLOCATE_COLUMN(east_error_m);
    ALLOCATE_COLUMN(depth_error_m);
    ALLOCATE_COLUMN(heading_error_deg);
    ALLOCATE_COLUMN(speed_error_mps);
    ALLOCATE_COLUMN(target_north_m);
    ALLOCATE_COLUMN(target_east_m);
#undef ALLOCATE_COLUMN
    message->n_stage = message->n_leader = vehicle_count;
    message->stage = ARENA_NEW(arena, Shoal__Stage, vehicle_count);
    message->leader = ARENA_NEW(arena, uint32_t, vehicle_count);
    errors->targets = ARENA_NEW(arena, Shoal__Estimate, vehicle_count);
    for (size_t i = 0; i < vehicle_count; i++)
        errors->targets[i].time_s = NAN;
    return errors;
}

// Stores the error instead of the belief, since this tick's ground truth may not be recorded.
void belief_errors_record_command(belief_errors_t *errors, const world_state_t *state,
                                  const command_t *command) {
    size_t i = command->seat;
    if (command->target)
        errors->targets[i] = *command->target;
    else
        errors->targets[i].time_s = NAN;
    const Shoal__Belief *belief = command->belief;
    if (!belief)
        return;
    const body_t *body = &state->bodies[i];
    Shoal__Beliefs *message = &errors->message;
    message->north_error_m[i] = (float)(belief->north_m - body->position.north);
    message->east_error_m[i] = (float)(belief->east_m - body->position.east);
    message->depth_error_m[i] = (float)(belief->depth_m - body->depth_m);
    message->heading_error_deg[i] =
        (float)degrees(wrap_rad(radians(belief->heading_deg) - body->heading_rad));
    message->speed_error_mps[i] = (float)(belief->speed_mps - body->speed_mps);
    message->stage[i] = belief->stage;
    message->leader[i] = belief->leader;
}

Shoal__Beliefs *belief_errors_build_message(belief_errors_t *errors, double time_s) {
    Shoal__Beliefs *message = &errors->message;
    for (size_t i = 0; i < message->n_stage; i++) {
        const Shoal__Estimate *target = &errors->targets[i];
        double age_s = time_s - target->time_s;
        message->target_north_m[i] = (float)(target->north_m + target->north_mps * age_s);
        message->target_east_m[i] = (float)(target->east_m + target->east_mps * age_s);
    }
    return message;
}
