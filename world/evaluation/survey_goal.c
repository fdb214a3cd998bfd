#include "world/evaluation/survey_goal.h"

#include "core/geo/polygon.h"

enum { MAX_CORNERS = 5000 };

static const setting_t corner_keys[] = {
    KEY_DOUBLE("north_m", polygon_corner_t, north_m, REQUIRED, -MAX_DISTANCE_M, MAX_DISTANCE_M,
               "North coordinate of the corner."),
    KEY_DOUBLE("east_m", polygon_corner_t, east_m, REQUIRED, -MAX_DISTANCE_M, MAX_DISTANCE_M,
               "East coordinate of the corner."),
    {0}};

const setting_t survey_goal_keys[] = {
    KEY_LIST("polygon", survey_goal_settings_t, polygon, UNSET, corner_keys,
             "Corners of the area to survey, in clockwise or anticlockwise order. The polygon may "
             "be concave."),
    KEY_DOUBLE(
        "swath_m", survey_goal_settings_t, swath_m, "60", 0.1, 1e5,
        "Width of the strip that a vehicle sweeps, centred on its track, while its sonar is on."),
    {0}};

bool survey_goal_check(arena_t *arena, const settings_scope_t *scope,
                       const survey_goal_settings_t *settings, Shoal__Goal *goal) {
    size_t corner_count = settings->polygon.count;
    if (!corner_count)
        return true;
    if (corner_count < 3 || corner_count > MAX_CORNERS)
        return REJECT(scope, settings->polygon, "expected 3 to %d corners, found %zu", MAX_CORNERS,
                      corner_count);
    Shoal__Survey survey = SHOAL__SURVEY__INIT;
    survey.swath_m = settings->swath_m;
    survey.n_north_m = survey.n_east_m = corner_count;
    survey.north_m = ARENA_NEW(arena, double, corner_count);
    survey.east_m = ARENA_NEW(arena, double, corner_count);
    for (size_t i = 0; i < corner_count; i++) {
        survey.north_m[i] = settings->polygon.items[i].north_m;
        survey.east_m[i] = settings->polygon.items[i].east_m;
    }
    goal->survey = arena_copy(arena, &survey, sizeof survey);

    polygon_t polygon =
        polygon_from_coordinates(arena, survey.north_m, survey.east_m, corner_count, (vec_t){1, 0});
    size_t first_edge, second_edge;
    if (polygon_find_self_intersection(polygon, &first_edge, &second_edge))
        return REJECT(scope, settings->polygon,
                      "expected corners in order round the area, but the edges that leave corners "
                      "%zu and %zu cross",
                      first_edge, second_edge);
    double area_m2 = polygon_compute_area(polygon);
    if (area_m2 < 1)
        return REJECT(scope, settings->polygon,
                      "expected an area of at least 1 square metre, found %.3g", area_m2);
    return true;
}
