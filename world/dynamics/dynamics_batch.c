#include "world/dynamics/dynamics_batch.h"

#include <stdlib.h>

#define VEHICLE_MODELS(X) X(remus100) X(interceptor) X(usimmarine) X(buoy) X(drifter)

#ifdef __x86_64__
#define DECLARE(name) extern const vehicle_model_t name##_x1, name##_x2, name##_x4, name##_x8;
#define LANE_VARIANTS(name) {&name##_x1, &name##_x2, &name##_x4, &name##_x8},
#define MAX_CPU_LANE_COUNT                                                                         \
    (__builtin_cpu_supports("avx512f") ? 8 : __builtin_cpu_supports("avx2") ? 4 : 2)
#else
#define DECLARE(name) extern const vehicle_model_t name##_x1;
#define LANE_VARIANTS(name) {&name##_x1},
#define MAX_CPU_LANE_COUNT 1
#endif
#define SCALAR(name) &name##_x1,

VEHICLE_MODELS(DECLARE)
const vehicle_model_t *const vehicle_models[] = {VEHICLE_MODELS(SCALAR) NULL};
static const vehicle_model_t *const model_variants[][4] = {VEHICLE_MODELS(LANE_VARIANTS)};

// The state of all vehicles of one model. Each vehicle is a column, and each quantity a row.
typedef struct {
    const vehicle_model_t *model;
    size_t lane_count, vehicle_count;
    row_view_t rows;
    size_t *addresses; // indexed by column
} model_block_t;

struct dynamics_batch {
    model_block_t blocks[COUNT_OF(model_variants)];
    row_view_t *columns; // indexed by vehicle address
    double (**throttle_getters)(row_view_t column);
};

#define CELL(column, row) ((column).data[(size_t)(row) * (column).stride])

const vehicle_model_t *dynamics_select_model(int model_index, size_t *lane_count) {
    size_t max_lane_count = MAX_CPU_LANE_COUNT;
    int exponent = 0;
    while ((size_t)2 << exponent <= max_lane_count && (size_t)2 << exponent <= *lane_count)
        exponent++;
    *lane_count = (size_t)1 << exponent;
    return model_variants[model_index][exponent];
}

// Returns the narrowest lane count from 2 to 8 that holds `vehicle_count`, capped by SHOAL_LANES.
static size_t choose_lane_count(size_t vehicle_count) {
    const char *limit_text = getenv("SHOAL_LANES");
    size_t max_lane_count = limit_text ? strtoul(limit_text, NULL, 10) : 8;
    size_t lane_count = 2;
    while (lane_count < 8 && lane_count < vehicle_count)
        lane_count *= 2;
    return lane_count < max_lane_count ? lane_count : max_lane_count;
}

// Allocates columns for block->vehicle_count vehicles, and resets that count for add_vehicle.
static void allocate_block(arena_t *arena, model_block_t *block, int model_index) {
    block->lane_count = choose_lane_count(block->vehicle_count);
    block->model = dynamics_select_model(model_index, &block->lane_count);

    // Pad the stride, since rows that are a power of two apart would map to the same cache set.
    size_t stride =
        (block->vehicle_count + block->lane_count - 1) / block->lane_count * block->lane_count;
    if (stride >= 64 && stride % 16 == 0)
        stride += 8;
    block->rows = (row_view_t){ARENA_NEW(arena, double, stride * block->model->row_count), stride};
    block->addresses = ARENA_NEW(arena, size_t, block->vehicle_count);
    block->vehicle_count = 0;
}

static void copy_state_to_body(body_t *body, row_view_t column) {
    body->previous_position = body->position;
    body->position = (vec_t){CELL(column, ROW_NORTH), CELL(column, ROW_EAST)};
    body->depth_m = CELL(column, ROW_DEPTH);
    body->heading_rad = CELL(column, ROW_HEADING);
    body->speed_mps = CELL(column, ROW_SPEED);
}

static row_view_t get_row_view(const model_block_t *block, size_t column_index) {
    return (row_view_t){block->rows.data + column_index, block->rows.stride};
}

static void add_vehicle(dynamics_batch_t *dynamics, const vehicle_config_t *vehicle,
                        const ocean_t *ocean, size_t address) {
    model_block_t *block = &dynamics->blocks[vehicle->group->model];
    row_view_t column = get_row_view(block, block->vehicle_count);
    dynamics->columns[address] = column;
    block->addresses[block->vehicle_count++] = address;
    CELL(column, ROW_NORTH) = vehicle->start_position.north;
    CELL(column, ROW_EAST) = vehicle->start_position.east;
    CELL(column, ROW_DEPTH) = vehicle->group->start.depth_m;
    CELL(column, ROW_HEADING) = wrap_rad(radians(vehicle->group->start.heading_deg));
    CELL(column, ROW_SPEED) = vehicle->group->start.speed_mps;
    CELL(column, ROW_ROLL_COSINE) = 1;
    dynamics->throttle_getters[address] = block->model->get_throttle;
    dynamics_set_current(
        dynamics, address,
        ocean_sample(ocean, vehicle->start_position, vehicle->group->start.depth_m, 0, false)
            .current);
}

dynamics_batch_t *dynamics_new(arena_t *arena, const vehicle_list_t *vehicles, const ocean_t *ocean,
                               world_state_t *state) {
    dynamics_batch_t *dynamics = ARENA_NEW(arena, dynamics_batch_t, 1);
    size_t vehicle_count = vehicles->count;
    dynamics->columns = ARENA_NEW(arena, row_view_t, vehicle_count);
    dynamics->throttle_getters =
        arena_alloc(arena, vehicle_count, sizeof *dynamics->throttle_getters);
    for (size_t i = 0; i < vehicle_count; i++)
        dynamics->blocks[vehicles->items[i].group->model].vehicle_count++;
    for (size_t model_index = 0; model_index < COUNT_OF(model_variants); model_index++)
        allocate_block(arena, &dynamics->blocks[model_index], (int)model_index);
    for (size_t i = 0; i < vehicle_count; i++)
        add_vehicle(dynamics, &vehicles->items[i], ocean, i);
    for (const model_block_t *block = dynamics->blocks;
         block < dynamics->blocks + COUNT_OF(model_variants); block++)
        for (size_t i = 0; block->model->init_state && i < block->vehicle_count;
             i += block->lane_count)
            block->model->init_state(get_row_view(block, i));
    for (size_t i = 0; i < vehicle_count; i++) {
        const vehicle_config_t *vehicle = &vehicles->items[i];
        state->bodies[i] =
            (body_t){.id = vehicle->id, .kind = BODY(VEHICLE), .position = vehicle->start_position};
        copy_state_to_body(&state->bodies[i], dynamics->columns[i]);
    }
    return dynamics;
}

static void set_axis(row_view_t column, int auto_row, bool is_setpoint, double value) {
    CELL(column, auto_row) = is_setpoint;
    CELL(column, auto_row + 1) = clear_negative_zero(value);
}

void dynamics_apply_command(dynamics_batch_t *dynamics, size_t vehicle, const command_t *command,
                            double compass_error_rad) {
    row_view_t column = dynamics->columns[vehicle];
    if (command->steer_case == SHOAL__COMMAND__STEER_HEADING_DEG)
        set_axis(column, ROW_STEER_AUTO, true, radians(command->heading_deg) - compass_error_rad);
    else if (command->steer_case == SHOAL__COMMAND__STEER_RUDDER_DEG)
        set_axis(column, ROW_STEER_AUTO, false, radians(command->rudder_deg));
    else if (command->steer_case)
        set_axis(column, ROW_STEER_AUTO, false, command->rudder_pct);
    if (command->dive_case == SHOAL__COMMAND__DIVE_DEPTH_M)
        set_axis(column, ROW_DIVE_AUTO, true, command->depth_m);
    else if (command->dive_case)
        set_axis(column, ROW_DIVE_AUTO, false, radians(command->stern_deg));
    if (command->drive_case == SHOAL__COMMAND__DRIVE_SPEED_MPS)
        set_axis(column, ROW_DRIVE_AUTO, true, command->speed_mps);
    else if (command->drive_case)
        set_axis(column, ROW_DRIVE_AUTO, false, command->rpm); // thrust_pct shares its storage
}

void dynamics_cut_power(dynamics_batch_t *dynamics, size_t vehicle) {
    for (int row = ROW_STEER_AUTO; row <= ROW_DRIVE; row++)
        CELL(dynamics->columns[vehicle], row) = 0;
}

void dynamics_disable_vehicle(dynamics_batch_t *dynamics, body_t *body, size_t vehicle) {
    body->is_lost = body->is_immobilised = true;
    dynamics_cut_power(dynamics, vehicle);
}

void dynamics_hold_position(dynamics_batch_t *dynamics, body_t *body, size_t vehicle) {
    row_view_t column = dynamics->columns[vehicle];
    body->position = body->previous_position;
    CELL(column, ROW_NORTH) = body->position.north;
    CELL(column, ROW_EAST) = body->position.east;
    CELL(column, ROW_DEPTH) = body->depth_m;
    CELL(column, ROW_SPEED) = body->speed_mps = 0;
}

void dynamics_set_current(dynamics_batch_t *dynamics, size_t vehicle, vec_t current) {
    CELL(dynamics->columns[vehicle], ROW_CURRENT_NORTH) = current.north;
    CELL(dynamics->columns[vehicle], ROW_CURRENT_EAST) = current.east;
}

double dynamics_get_throttle(const dynamics_batch_t *dynamics, size_t vehicle) {
    return dynamics->throttle_getters[vehicle]
               ? dynamics->throttle_getters[vehicle](dynamics->columns[vehicle])
               : 0;
}

const body_t *dynamics_step(dynamics_batch_t *dynamics, world_state_t *state) {
    const body_t *non_finite_body = NULL;
    for (const model_block_t *block = dynamics->blocks;
         block < dynamics->blocks + COUNT_OF(model_variants); block++) {
        for (size_t i = 0; i < block->vehicle_count; i += block->lane_count)
            block->model->step(get_row_view(block, i), state->step_s);
        for (size_t i = 0; i < block->vehicle_count; i++) {
            body_t *body = &state->bodies[block->addresses[i]];
            copy_state_to_body(body, get_row_view(block, i));
            if (!non_finite_body && !isfinite(body->position.north + body->position.east +
                                              body->heading_rad + body->speed_mps))
                non_finite_body = body;
        }
    }
    return non_finite_body;
}

void dynamics_get_attitude(const dynamics_batch_t *dynamics, size_t vehicle, double *roll_rad,
                           double *pitch_rad) {
    row_view_t column = dynamics->columns[vehicle];
    *roll_rad = maths_atan2(CELL(column, ROW_ROLL_SINE), CELL(column, ROW_ROLL_COSINE));
    *pitch_rad = CELL(column, ROW_PITCH);
}

void dynamics_add_to_digest(const dynamics_batch_t *dynamics, digest_t *digest) {
    for (const model_block_t *block = dynamics->blocks;
         block < dynamics->blocks + COUNT_OF(model_variants); block++) {
        size_t row_count = block->model->row_count - ROW_NORTH;
        if (block->vehicle_count == block->rows.stride)
            digest_add_numbers(digest, &CELL(block->rows, ROW_NORTH),
                               row_count * block->vehicle_count);
        else
            for (size_t row = 0; block->vehicle_count && row < row_count; row++)
                digest_add_numbers(digest, &CELL(block->rows, ROW_NORTH + row),
                                   block->vehicle_count);
    }
}
