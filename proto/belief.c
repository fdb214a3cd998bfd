#include "proto/belief.h"

#define OWN_STATE_INTERVAL_S 1.0
#define ARC_STEP_DEG 10.0

void belief_report_own_state(belief_builder_t *builder, command_t *command, double now_s,
                             const navigation_t *navigation) {
    if (now_s < builder->next_report_s)
        return;
    builder->next_report_s = get_next_multiple(now_s, OWN_STATE_INTERVAL_S) - 1e-6;
    builder->own_state = (Shoal__Belief)SHOAL__BELIEF__INIT;
    builder->own_state.north_m = (float)navigation->north_m;
    builder->own_state.east_m = (float)navigation->east_m;
    builder->own_state.depth_m = (float)navigation->depth_m;
    builder->own_state.heading_deg = (float)navigation->heading_deg;
    builder->own_state.speed_mps = (float)navigation->speed_mps;
    command->belief = &builder->own_state;
}

static Shoal__Plan *get_or_create_plan(belief_builder_t *builder, command_t *command,
                                       uint32_t vehicle_index) {
    if (!command->plan) {
        builder->plan = (Shoal__Plan)SHOAL__PLAN__INIT;
        command->plan = &builder->plan;
    }
    builder->plan.vehicle = vehicle_index;
    return command->plan;
}

void belief_add_waypoint(belief_builder_t *builder, command_t *command, arena_t *arena,
                         vec_t position) {
    Shoal__Plan *plan = get_or_create_plan(builder, command, command->seat);
    if (!plan->route) {
        builder->route = (Shoal__Route)SHOAL__ROUTE__INIT;
        builder->north_m.count = builder->east_m.count = 0;
        plan->route = &builder->route;
    }
    if (builder->north_m.count == MAX_ROUTE_POINTS)
        return;
    *LIST_PUSH(arena, builder->north_m) = (float)position.north;
    *LIST_PUSH(arena, builder->east_m) = (float)position.east;
    builder->route.north_m = builder->north_m.items;
    builder->route.east_m = builder->east_m.items;
    builder->route.n_north_m = builder->route.n_east_m = builder->north_m.count;
}

void belief_add_leg(belief_builder_t *builder, command_t *command, arena_t *arena,
                    const leg_t *leg) {
    int step_count = (int)ceil(fabs(degrees(leg->turn_rad)) / ARC_STEP_DEG);
    belief_add_waypoint(builder, command, arena, leg->start.position);
    for (int i = 1; i <= step_count; i++)
        belief_add_waypoint(builder, command, arena,
                            leg_get_pose(leg, leg_get_arc_length_m(leg) * i / step_count).position);
    belief_add_waypoint(builder, command, arena, leg_get_end_pose(leg).position);
}

void belief_set_search_grid(belief_builder_t *builder, command_t *command, arena_t *arena,
                            uint32_t vehicle_index, const raster_t *raster, const double *odds) {
    size_t cell_count = raster_get_cell_count(raster);
    uint8_t *cells = message_buffer_reserve(&builder->cells, arena, cell_count);
    for (size_t i = 0; i < cell_count; i++)
        cells[i] = (uint8_t)(255.5 - 255 / (1 + odds[i]));
    builder->grid = (Shoal__SearchGrid)SHOAL__SEARCH_GRID__INIT;
    builder->grid.south_m = raster->origin.north;
    builder->grid.west_m = raster->origin.east;
    builder->grid.cell_m = raster->cell_m;
    builder->grid.columns = (uint32_t)raster->column_count;
    builder->grid.cells = (bytes_t){cell_count, cells};
    get_or_create_plan(builder, command, vehicle_index)->grid = &builder->grid;
}

bool belief_is_plan_valid(const Shoal__Plan *plan) {
    const Shoal__Route *route = plan->route;
    const Shoal__SearchGrid *grid = plan->grid;
    return (!route ||
            (route->n_north_m == route->n_east_m && route->n_north_m <= MAX_ROUTE_POINTS)) &&
           (!grid || (grid->columns && grid->cells.len && grid->cells.len % grid->columns == 0 &&
                      grid->cell_m > 0 && isfinite(grid->cell_m + grid->south_m + grid->west_m)));
}
