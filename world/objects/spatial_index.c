// A uniform grid with a few vehicles per cell. It is rebuilt at each tick that queries it.
#include "world/objects/spatial_index.h"

#include <string.h>

// Below MIN_INDEXED_VEHICLES, a linear scan is faster than building the grid.
enum { MIN_INDEXED_VEHICLES = 128, VEHICLES_PER_CELL = 4, WORD_BITS = 64 };

struct spatial_index {
    const world_state_t *state;
    int64_t tick;
    box_t bounds;
    double max_displacement_m; // of any vehicle during the last tick
    size_t cells_per_side, word_count;
    uint32_t *vehicle_cells;                  // the cell index of each vehicle
    uint32_t *cell_starts;                    // each cell's offset in cell_members, then the end
    uint32_t *cell_members;                   // vehicle addresses, sorted by cell
    uint64_t *immobilised_bits, *result_bits; // a bit for each vehicle
    uint32_t *all_addresses, *result_addresses;
};

spatial_index_t *spatial_index_new(arena_t *arena, const world_state_t *state) {
    size_t vehicle_count = state->vehicle_count,
           cells_per_side = (size_t)sqrt((double)vehicle_count / VEHICLES_PER_CELL) + 1;
    size_t word_count = vehicle_count / WORD_BITS + 1;
    spatial_index_t grid = {.state = state,
                            .tick = INT64_MIN,
                            .cells_per_side = cells_per_side,
                            .word_count = word_count,
                            .vehicle_cells = ARENA_NEW(arena, uint32_t, vehicle_count),
                            .cell_starts =
                                ARENA_NEW(arena, uint32_t, cells_per_side * cells_per_side + 1),
                            .cell_members = ARENA_NEW(arena, uint32_t, vehicle_count),
                            .immobilised_bits = ARENA_NEW(arena, uint64_t, word_count),
                            .result_bits = ARENA_NEW(arena, uint64_t, word_count),
                            .all_addresses = ARENA_NEW(arena, uint32_t, vehicle_count),
                            .result_addresses = ARENA_NEW(arena, uint32_t, vehicle_count)};
    for (uint32_t i = 0; i < vehicle_count; i++)
        grid.all_addresses[i] = i;
    return arena_copy(arena, &grid, sizeof grid);
}

// Returns the cell index of `value` along one axis. NaN maps to index 0.
static size_t get_axis_index(const spatial_index_t *grid, double value, double low, double high) {
    double scaled = (value - low) / (high - low + 1) * (double)grid->cells_per_side;
    return scaled > 0 ? (size_t)min_double(scaled, (double)grid->cells_per_side - 1) : 0;
}

static size_t get_row_index(const spatial_index_t *grid, double north_m) {
    return get_axis_index(grid, north_m, grid->bounds.min.north, grid->bounds.max.north);
}

static size_t get_column_index(const spatial_index_t *grid, double east_m) {
    return get_axis_index(grid, east_m, grid->bounds.min.east, grid->bounds.max.east);
}

static void set_bit(uint64_t *bits, size_t address) {
    bits[address / WORD_BITS] |= (uint64_t)1 << address % WORD_BITS;
}

static void rebuild_grid(spatial_index_t *grid) {
    const body_t *bodies = grid->state->bodies;
    size_t vehicle_count = grid->state->vehicle_count,
           cell_count = grid->cells_per_side * grid->cells_per_side;
    box_t bounds = {bodies->position, bodies->position};
    grid->tick = grid->state->tick;
    grid->max_displacement_m = 0;
    memset(grid->immobilised_bits, 0, grid->word_count * sizeof *grid->immobilised_bits);
    for (size_t i = 0; i < vehicle_count; i++) {
        vec_t position = bodies[i].position,
              displacement = vec_sub(position, bodies[i].previous_position);
        bounds.min = (vec_t){min_double(bounds.min.north, position.north),
                             min_double(bounds.min.east, position.east)};
        bounds.max = (vec_t){max_double(bounds.max.north, position.north),
                             max_double(bounds.max.east, position.east)};
        grid->max_displacement_m = max_double(grid->max_displacement_m,
                                              fabs(displacement.north) + fabs(displacement.east));
        if (bodies[i].is_immobilised)
            set_bit(grid->immobilised_bits, i);
    }
    grid->bounds = bounds;

    // Counting sort: cell_starts first holds each cell's end, and is decremented to its start.
    memset(grid->cell_starts, 0, (cell_count + 1) * sizeof *grid->cell_starts);
    for (size_t i = 0; i < vehicle_count; i++) {
        grid->vehicle_cells[i] =
            (uint32_t)(get_row_index(grid, bodies[i].position.north) * grid->cells_per_side +
                       get_column_index(grid, bodies[i].position.east));
        grid->cell_starts[grid->vehicle_cells[i]]++;
    }
    for (size_t cell = 1; cell <= cell_count; cell++)
        grid->cell_starts[cell] += grid->cell_starts[cell - 1];
    for (uint32_t i = 0; i < vehicle_count; i++)
        grid->cell_members[--grid->cell_starts[grid->vehicle_cells[i]]] = i;
}

size_t spatial_index_query_radius(spatial_index_t *grid, vec_t position, double radius_m,
                                  const uint32_t **addresses) {
    *addresses = grid->all_addresses;
    if (grid->state->vehicle_count < MIN_INDEXED_VEHICLES || isinf(radius_m))
        return grid->state->vehicle_count;
    if (grid->tick != grid->state->tick)
        rebuild_grid(grid);

    radius_m += grid->max_displacement_m + 1;
    size_t first_column = get_column_index(grid, position.east - radius_m),
           last_column = get_column_index(grid, position.east + radius_m);
    size_t last_row = get_row_index(grid, position.north + radius_m), count = 0;
    memcpy(grid->result_bits, grid->immobilised_bits, grid->word_count * sizeof *grid->result_bits);
    for (size_t row = get_row_index(grid, position.north - radius_m); row <= last_row; row++) {
        const uint32_t *starts = grid->cell_starts + row * grid->cells_per_side;
        for (size_t i = starts[first_column]; i < starts[last_column + 1]; i++)
            set_bit(grid->result_bits, grid->cell_members[i]);
    }
    for (size_t word_index = 0; word_index < grid->word_count; word_index++)
        for (uint64_t bits = grid->result_bits[word_index]; bits; bits &= bits - 1)
            grid->result_addresses[count++] =
                (uint32_t)(word_index * WORD_BITS) + (uint32_t)__builtin_ctzll(bits);
    *addresses = grid->result_addresses;
    return count;
}
