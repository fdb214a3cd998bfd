// A* over the chart's cells, followed by line-of-sight shortening.
#include "agents/planning/grid_planner.h"

enum { DEFAULT_CELLS_PER_SIDE = 300 }; // Used if there is no seabed raster.
enum { CELL_UNCLASSIFIED, CELL_BLOCKED, CELL_LOW_CLEARANCE, CELL_FREE };

#define LOW_CLEARANCE_COST 10.0

typedef struct {
    float path_cost; // From the start, in cells; 0 until reached.
    uint32_t parent_index;
    uint8_t cell_class;
    bool is_closed;
} cell_t;

typedef struct {
    float estimated_cost;
    uint32_t cell_index;
} heap_entry_t;

typedef struct {
    arena_t *arena;
    const chart_t *chart;
    clearance_t clearance;
    vec_t from, to;
    raster_t raster;
    cell_t *cells;
    LIST_OF(heap_entry_t) heap;
} astar_search_t;

static raster_t choose_raster(const chart_t *chart, clearance_t clearance, vec_t from, vec_t to) {
    if (chart->seabed.depth_m)
        return chart->seabed.raster;
    box_t box = box_include_point((box_t){from, from}, to);
    for (size_t i = 0; i < chart->obstacle_count; i++) {
        const obstacle_t *obstacle = &chart->obstacles[i];
        box_t obstacle_bounds =
            box_expand((box_t){obstacle->position, obstacle->position}, obstacle->radius_m);
        if (box_distance(box_expand(box, vec_distance(from, to)), obstacle->position) <
            obstacle->radius_m)
            box =
                box_include_point(box_include_point(box, obstacle_bounds.min), obstacle_bounds.max);
    }
    double cell_m =
        max_double(box_get_size(box).north, box_get_size(box).east) / DEFAULT_CELLS_PER_SIDE;
    cell_m = max_double(cell_m, clearance.horizontal_m / 20);
    return raster_from_box(box_expand(box, 2 * clearance.horizontal_m + 3 * cell_m), cell_m);
}

// The cells are those of the seabed raster, so a step between two free cells is clear of the
// seabed. An obstacle may extend between two centres, so it needs one more cell of clearance.
static int classify_cell(const astar_search_t *search, size_t cell_index) {
    const chart_t *chart = search->chart;
    vec_t centre = raster_get_cell_centre(&search->raster, cell_index);
    double clearance_m = search->clearance.horizontal_m, cell_m = search->raster.cell_m;
    if (!chart_is_navigable(chart, (clearance_t){search->clearance.depth_m, 0}, centre, centre))
        return CELL_BLOCKED;
    if (!chart_intersects_obstacle(chart, centre, centre, clearance_m + cell_m) &&
        chart_is_navigable(chart, search->clearance, centre, centre))
        return CELL_FREE;
    double endpoint_distance_m =
        min_double(vec_distance(centre, search->from), vec_distance(centre, search->to));
    return endpoint_distance_m < 2 * (clearance_m + cell_m) ? CELL_LOW_CLEARANCE : CELL_BLOCKED;
}

static int get_cell_class(astar_search_t *search, int row, int column) {
    if (row < 0 || row >= search->raster.row_count || column < 0 ||
        column >= search->raster.column_count)
        return CELL_BLOCKED;
    size_t cell_index = (size_t)row * (size_t)search->raster.column_count + (size_t)column;
    if (search->cells[cell_index].cell_class == CELL_UNCLASSIFIED)
        search->cells[cell_index].cell_class = (uint8_t)classify_cell(search, cell_index);
    return search->cells[cell_index].cell_class;
}

static void push_heap_entry(astar_search_t *search, heap_entry_t entry) {
    size_t index = search->heap.count;
    (void)LIST_PUSH(search->arena, search->heap);
    heap_entry_t *heap = search->heap.items;
    for (; index && heap[(index - 1) / 2].estimated_cost > entry.estimated_cost;
         index = (index - 1) / 2)
        heap[index] = heap[(index - 1) / 2];
    heap[index] = entry;
}

static uint32_t pop_min_cell(astar_search_t *search) {
    heap_entry_t *heap = search->heap.items;
    size_t count = --search->heap.count;
    heap_entry_t first = heap[0], last = heap[count];
    size_t index = 0;
    while (2 * index + 1 < count) {
        size_t child_index = 2 * index + 1;
        child_index += child_index + 1 < count &&
                       heap[child_index + 1].estimated_cost < heap[child_index].estimated_cost;
        if (heap[child_index].estimated_cost >= last.estimated_cost)
            break;
        heap[index] = heap[child_index];
        index = child_index;
    }
    heap[index] = last;
    return first.cell_index;
}

static void expand_neighbours(astar_search_t *search, uint32_t cell_index, size_t goal_index) {
    int column_count = search->raster.column_count, row = (int)cell_index / column_count,
        column = (int)cell_index % column_count;
    int goal_row = (int)goal_index / column_count, goal_column = (int)goal_index % column_count;
    for (int to_row = row - 1; to_row <= row + 1; to_row++)
        for (int to_column = column - 1; to_column <= column + 1; to_column++) {
            int cell_class = get_cell_class(search, to_row, to_column);
            if (cell_class == CELL_BLOCKED ||
                get_cell_class(search, row, to_column) == CELL_BLOCKED ||
                get_cell_class(search, to_row, column) == CELL_BLOCKED)
                continue;
            uint32_t neighbour_index = (uint32_t)(to_row * column_count + to_column);
            cell_t *neighbour = &search->cells[neighbour_index];
            double step_length = to_row != row && to_column != column ? M_SQRT2 : 1;
            float path_cost =
                search->cells[cell_index].path_cost +
                (float)(step_length * (cell_class == CELL_LOW_CLEARANCE ? LOW_CLEARANCE_COST : 1));
            if (neighbour->is_closed ||
                (neighbour->path_cost > 0 && neighbour->path_cost <= path_cost))
                continue;
            neighbour->path_cost = path_cost;
            neighbour->parent_index = cell_index;
            double row_distance = fabs((double)(goal_row - to_row)),
                   column_distance = fabs((double)(goal_column - to_column));
            double heuristic_cost = max_double(row_distance, column_distance) +
                                    (M_SQRT2 - 1) * min_double(row_distance, column_distance);
            push_heap_entry(search,
                            (heap_entry_t){path_cost + (float)heuristic_cost, neighbour_index});
        }
}

// Returns `from`, the centre of each intermediate cell, and `to`. The search starts at `to`, so
// that the parent indices lead there.
static path_t find_cell_path(astar_search_t *search) {
    path_t path = {0};
    size_t first_index, last_index;
    if (!raster_find_cell(&search->raster, search->from, &first_index) ||
        !raster_find_cell(&search->raster, search->to, &last_index))
        return path;
    search->cells[first_index].cell_class = search->cells[last_index].cell_class =
        CELL_LOW_CLEARANCE;
    push_heap_entry(search, (heap_entry_t){0, (uint32_t)last_index});
    while (search->heap.count && !search->cells[first_index].is_closed) {
        uint32_t cell_index = pop_min_cell(search);
        if (search->cells[cell_index].is_closed)
            continue;
        search->cells[cell_index].is_closed = true;
        expand_neighbours(search, cell_index, first_index);
    }
    if (!search->cells[first_index].is_closed)
        return path;
    *LIST_PUSH(search->arena, path) = search->from;
    size_t cell_index = first_index;
    while (cell_index != last_index) {
        cell_index = search->cells[cell_index].parent_index;
        if (cell_index != last_index)
            *LIST_PUSH(search->arena, path) = raster_get_cell_centre(&search->raster, cell_index);
    }
    *LIST_PUSH(search->arena, path) = search->to;
    return path;
}

path_t grid_planner_find_route(arena_t *arena, const chart_t *chart, clearance_t clearance,
                               vec_t from, vec_t to) {
    path_t route = {0};
    clearance_t depth_only = {clearance.depth_m, 0};
    if (chart_is_navigable(chart, clearance, from, to)) {
        *LIST_PUSH(arena, route) = to;
        return route;
    }
    if (!chart_is_navigable(chart, depth_only, to, to))
        return route;
    astar_search_t search = {
        .arena = arena_new(), .chart = chart, .clearance = clearance, .from = from, .to = to};
    search.raster = choose_raster(chart, clearance, from, to);
    search.cells = ARENA_NEW(search.arena, cell_t, raster_get_cell_count(&search.raster));
    path_t path = find_cell_path(&search);
    for (size_t index = 0; index + 1 < path.count;) {
        size_t next_index = path.count - 1;
        while (next_index > index + 1 &&
               !chart_is_navigable(chart, clearance, path.items[index], path.items[next_index]))
            next_index--;
        *LIST_PUSH(arena, route) = path.items[next_index];
        index = next_index;
    }
    arena_destroy(&search.arena);
    return route;
}

bool grid_planner_find_nearest_navigable(const chart_t *chart, clearance_t clearance,
                                         vec_t position, double radius_m, vec_t *nearest) {
    double step_m = max_double(chart->seabed.raster.cell_m / 2, radius_m / 200);
    for (int ring = 0; ring == 0 || (step_m > 0 && ring * step_m <= radius_m); ring++)
        for (int i = 0; i == 0 || i < 6 * ring; i++) {
            *nearest =
                ring ? vec_add_scaled(position, vec_from_heading(PI / 3 * i / ring), ring * step_m)
                     : position;
            if (chart_is_navigable(chart, clearance, *nearest, *nearest))
                return true;
        }
    return false;
}
