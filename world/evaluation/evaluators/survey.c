// Measures how much of the survey polygon's water the vehicles have swept. Its goal is that the
// coverage is sufficient when the vehicles finish, or when the run reaches its time limit.
#include "core/geo/polygon.h"
#include "world/evaluation/evaluator.h"

// The polygon is sampled on a lattice that resolves both the swath and the polygon, unless that
// needs too many points. The lattice is rotated so that no row runs along the gap between two
// lanes.
enum { POINTS_ACROSS_SWATH = 8, MIN_POINT_COUNT = 20000, MAX_POINT_COUNT = 4000000 };
#define LATTICE_ROTATION_RAD 0.5535743588970452 // Its tangent is the golden ratio's inverse.

enum { POINT_OUTSIDE, POINT_UNSWEPT, POINT_SWEPT };

enum { AREA_COVERED_KM2, COVERAGE };

static const char *const metric_names[] = {
    [AREA_COVERED_KM2] = "area_covered_km2",
    [COVERAGE] = "coverage",
    NULL,
};

typedef struct {
    struct survey_criteria {
        double min_coverage;
    } survey;
} settings_t;

static const setting_t criteria_keys[] = {
    KEY_DOUBLE("min_coverage", struct survey_criteria, min_coverage, "0.9", 0, 1,
               "Fraction of the survey polygon's water that must be swept for a success."),
    {0}};

static const setting_t keys[] = {
    KEY_GROUP("survey", settings_t, survey, criteria_keys, "Criterion for a successful survey."),
    {0}};

// A vehicle's swath at its last ping, in lattice cells.
typedef struct {
    vec_t position;
    vec_t half_swath; // From `position` to the swath's starboard edge.
    double last_ping_s;
    bool has_pinged, is_surveying;
    size_t swept_point_count; // The points that this vehicle was the first to sweep.
} swath_state_t;

typedef struct {
    double swath_m, min_coverage;
    arena_t *arena;
    const world_state_t *state;
    vec_t forward; // The direction of the lattice's north axis.
    raster_t lattice;
    uint8_t *points;
    size_t water_point_count, swept_point_count;
    swath_state_t *swaths; // Indexed by vehicle address.
    bool has_started, is_finished;
    size_t active_vehicle_index; // The vehicle that was last found to be surveying.
} coverage_t;

static bool is_water(const chart_t *chart, vec_t position) {
    return !(seabed_get_depth_m(&chart->seabed, position) <= 0) &&
           !chart_intersects_obstacle(chart, position, position, 0);
}

static void mark_water_points(coverage_t *coverage, polygon_t polygon, arena_t *arena) {
    const raster_t *lattice = &coverage->lattice;
    polygon_span_list_t spans = {0};
    for (int column = 0; column < lattice->column_count; column++) {
        double east_m = lattice->origin.east + (column + 0.5) * lattice->cell_m;
        polygon_compute_spans(polygon, east_m, east_m, 0, arena, &spans);
        for (const polygon_span_t *span = spans.items; span < spans.items + spans.count; span++) {
            int row = (int)((span->low - lattice->origin.north) / lattice->cell_m + 0.5);
            for (; row < lattice->row_count; row++) {
                vec_t position = {lattice->origin.north + (row + 0.5) * lattice->cell_m, east_m};
                if (position.north > span->high)
                    break;
                bool is_water_point =
                    is_water(&coverage->state->chart, vec_rotate(position, coverage->forward));
                coverage->points[row * lattice->column_count + column] = is_water_point;
                coverage->water_point_count += is_water_point;
            }
        }
    }
}

static void *create_coverage(const evaluator_context_t *context, const void *settings) {
    arena_t *arena = context->arena;
    const world_state_t *state = context->state;
    const Shoal__Survey *survey = context->goal->message.survey;
    if (!survey)
        return NULL;
    coverage_t *coverage = ARENA_NEW(arena, coverage_t, 1);
    *coverage = (coverage_t){.swath_m = survey->swath_m,
                             .min_coverage = ((const settings_t *)settings)->survey.min_coverage,
                             .arena = arena,
                             .state = state,
                             .forward = vec_from_heading(LATTICE_ROTATION_RAD),
                             .swaths = ARENA_NEW(arena, swath_state_t, state->vehicle_count)};
    polygon_t polygon = polygon_from_coordinates(arena, survey->north_m, survey->east_m,
                                                 survey->n_north_m, coverage->forward);
    box_t bounds = polygon_compute_bounds(polygon);
    vec_t size = box_get_size(bounds);
    double cell_m = min_double(survey->swath_m / POINTS_ACROSS_SWATH,
                               sqrt(polygon_compute_area(polygon) / MIN_POINT_COUNT));
    cell_m = max_double(cell_m, sqrt(size.north * size.east / MAX_POINT_COUNT));
    coverage->lattice = raster_from_box(
        bounds, max_double(cell_m, max_double(size.north, size.east) / MAX_POINT_COUNT));
    coverage->points = ARENA_NEW(arena, uint8_t, raster_get_cell_count(&coverage->lattice));
    mark_water_points(coverage, polygon, arena);
    return coverage;
}

// Marks the points that the swath passed between `from` and `to`. In a tight turn its inner end
// moves backwards, so a point counts whichever way the swath passed it.
static void mark_swept_points(coverage_t *coverage, const swath_state_t *from,
                              const swath_state_t *to) {
    const raster_t *lattice = &coverage->lattice;
    box_t box = {vec_add(from->position, from->half_swath),
                 vec_add(from->position, from->half_swath)};
    box = box_include_point(box, vec_sub(from->position, from->half_swath));
    box = box_include_point(box_include_point(box, vec_add(to->position, to->half_swath)),
                            vec_sub(to->position, to->half_swath));
    int end_row = (int)clamp(box.max.north + 0.5, 0, lattice->row_count);
    int first_column = (int)clamp(box.min.east + 0.5, 0, lattice->column_count);
    int end_column = (int)clamp(box.max.east + 0.5, 0, lattice->column_count);
    double half_swath_squared = vec_dot(to->half_swath, to->half_swath);
    for (int row = (int)clamp(box.min.north + 0.5, 0, lattice->row_count); row < end_row; row++)
        for (int column = first_column; column < end_column; column++) {
            uint8_t *point = &coverage->points[row * lattice->column_count + column];
            if (*point != POINT_UNSWEPT)
                continue;
            vec_t position = {row + 0.5, column + 0.5};
            double cross_before = vec_cross(vec_sub(position, from->position), from->half_swath);
            double cross_after = vec_cross(vec_sub(position, to->position), to->half_swath);
            if ((cross_before > 0) == (cross_after > 0))
                continue;
            vec_t abeam = vec_add_scaled(from->position, vec_sub(to->position, from->position),
                                         cross_before / (cross_before - cross_after));
            if (vec_dot(vec_sub(position, abeam), vec_sub(position, abeam)) <= half_swath_squared) {
                *point = POINT_SWEPT;
                coverage->swept_point_count++;
            }
        }
}

// A ping sweeps the track since the previous ping, unless one was skipped in between. The swath is
// perpendicular to the hull, so it narrows when the vehicle crabs across a current.
static void record_ping(void *instance, const world_event_t *event) {
    coverage_t *coverage = instance;
    const world_state_t *state = coverage->state;
    const body_t *body = &state->bodies[event->vehicle];
    swath_state_t *previous = &coverage->swaths[event->vehicle];
    swath_state_t current = *previous;
    current.position = raster_to_cell_coordinates(
        &coverage->lattice, vec_rotate_inverse(body->position, coverage->forward));
    current.half_swath =
        vec_scale(vec_from_heading(body->heading_rad + PI / 2 - LATTICE_ROTATION_RAD),
                  coverage->swath_m / 2 / coverage->lattice.cell_m);
    current.last_ping_s = state->time_s;
    current.has_pinged = true;
    size_t previous_swept_count = coverage->swept_point_count;
    if (previous->has_pinged &&
        current.last_ping_s - previous->last_ping_s < 1.5 * event->ping.period_s)
        mark_swept_points(coverage, previous, &current);
    current.swept_point_count += coverage->swept_point_count - previous_swept_count;
    *previous = current;
}

static void record_milestone(void *instance, const world_event_t *event) {
    coverage_t *coverage = instance;
    Shoal__Milestone milestone = event->milestone;
    if (milestone == MILESTONE(BEGIN) || milestone == MILESTONE(END))
        coverage->swaths[event->vehicle].is_surveying = milestone == MILESTONE(BEGIN);
    coverage->has_started |= milestone == MILESTONE(BEGIN);
}

static double get_swept_fraction(const coverage_t *coverage) {
    return coverage->water_point_count
               ? (double)coverage->swept_point_count / (double)coverage->water_point_count
               : 0;
}

// Resumes at the vehicle that was surveying at the last call, so most calls test only one.
static bool is_any_vehicle_surveying(coverage_t *coverage) {
    const world_state_t *state = coverage->state;
    for (size_t i = 0; i < state->vehicle_count; i++) {
        size_t vehicle = coverage->active_vehicle_index;
        if (coverage->swaths[vehicle].is_surveying && !state->bodies[vehicle].is_lost)
            return true;
        coverage->active_vehicle_index = (vehicle + 1) % state->vehicle_count;
    }
    return false;
}

// The survey is finished once every vehicle that began it has ended it or is lost.
static void step_coverage(void *instance) {
    coverage_t *coverage = instance;
    coverage->is_finished = coverage->has_started && !is_any_vehicle_surveying(coverage);
}

static goal_status_t get_goal_status(const void *instance) {
    const coverage_t *coverage = instance;
    bool is_sufficient = get_swept_fraction(coverage) >= coverage->min_coverage;
    if (coverage->is_finished)
        return is_sufficient ? GOAL_STATUS_MET : GOAL_STATUS_FAILED;
    return is_sufficient ? GOAL_STATUS_MET_SO_FAR : GOAL_STATUS_UNMET;
}

static reason_t describe_unmet_goal(const void *instance) {
    const coverage_t *coverage = instance;
    return (reason_t){
        "insufficient_coverage",
        arena_printf(
            coverage->arena,
            "the survey %s at %.10g s: coverage is %.6g, below the survey.min_coverage of %g",
            coverage->is_finished ? "ended" : "was unfinished", coverage->state->time_s,
            get_swept_fraction(coverage), coverage->min_coverage)};
}

static void write_metrics(const void *instance, double *values) {
    const coverage_t *coverage = instance;
    values[COVERAGE] = get_swept_fraction(coverage);
    values[AREA_COVERED_KM2] =
        (double)coverage->swept_point_count * square(coverage->lattice.cell_m / 1000);
}

static void write_vehicle_metrics(const void *instance, size_t vehicle, double *values) {
    const coverage_t *coverage = instance;
    const swath_state_t *swath = &coverage->swaths[vehicle];
    if (swath->has_pinged)
        values[AREA_COVERED_KM2] =
            (double)swath->swept_point_count * square(coverage->lattice.cell_m / 1000);
}

const evaluator_t survey_evaluator = {
    .name = "survey",
    .metric_names = metric_names,
    .keys = keys,
    .settings_size = sizeof(settings_t),
    .create = create_coverage,
    .on_event = {[WORLD_EVENT_PING] = record_ping, [WORLD_EVENT_MILESTONE] = record_milestone},
    .step = step_coverage,
    .get_goal_status = get_goal_status,
    .describe_unmet_goal = describe_unmet_goal,
    .write_metrics = write_metrics,
    .write_vehicle_metrics = write_vehicle_metrics,
};
