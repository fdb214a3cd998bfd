#include "world/objects/area.h"

// The default rectangles, as distances north and east of their anchor.
#define AREA_HALF_SIDE_M 25000.0
#define SEARCH_AREA_NEAR_M 5000.0
#define SEARCH_AREA_FAR_M 15000.0

// The distance by which the default area extends beyond a position that would be outside it.
#define AREA_MARGIN_M 5000.0

#define SIDE_KEY(key, member, help_text)                                                           \
    KEY_DOUBLE(key, box_settings_t, member, UNSET, -MAX_DISTANCE_M, MAX_DISTANCE_M, help_text)

const setting_t box_keys[] = {
    SIDE_KEY("south_m", south_m, "Northing of the rectangle's southern side."),
    SIDE_KEY("north_m", north_m, "Northing of the rectangle's northern side."),
    SIDE_KEY("west_m", west_m, "Easting of the rectangle's western side."),
    SIDE_KEY("east_m", east_m, "Easting of the rectangle's eastern side."),
    {0}};

static void apply_default_side(double *side_m, double default_m) {
    settings_apply_default(side_m, clamp(default_m, -MAX_DISTANCE_M, MAX_DISTANCE_M));
}

static void apply_default_sides(box_settings_t *box, box_t default_box) {
    apply_default_side(&box->south_m, default_box.min.north);
    apply_default_side(&box->north_m, default_box.max.north);
    apply_default_side(&box->west_m, default_box.min.east);
    apply_default_side(&box->east_m, default_box.max.east);
}

static box_t extend_to_position(box_t box, vec_t position) {
    if (box_distance(box, position) == 0)
        return box;
    box_t surroundings = box_expand((box_t){position, position}, AREA_MARGIN_M);
    return box_include_point(box_include_point(box, surroundings.min), surroundings.max);
}

void area_apply_defaults(box_settings_t *area, box_settings_t *search_area, vec_t anchor,
                         const vec_t *positions, size_t position_count) {
    // Near the largest coordinate, the default search area moves so that it keeps its size.
    vec_t corner = {min_double(anchor.north, MAX_DISTANCE_M - SEARCH_AREA_FAR_M),
                    min_double(anchor.east, MAX_DISTANCE_M - SEARCH_AREA_FAR_M)};
    apply_default_sides(search_area,
                        (box_t){vec_add(corner, (vec_t){SEARCH_AREA_NEAR_M, SEARCH_AREA_NEAR_M}),
                                vec_add(corner, (vec_t){SEARCH_AREA_FAR_M, SEARCH_AREA_FAR_M})});
    box_t search_box = box_from_settings(search_area);
    box_t box = box_expand((box_t){anchor, anchor}, AREA_HALF_SIDE_M);
    box = extend_to_position(extend_to_position(box, search_box.min), search_box.max);
    for (size_t i = 0; i < position_count; i++)
        box = extend_to_position(box, positions[i]);
    apply_default_sides(area, box);
}

bool area_check(const settings_scope_t *scope, const box_settings_t *box) {
    if (box->north_m <= box->south_m)
        return REJECT(scope, box->north_m, "expected more than south_m, which is %g, found %g",
                      box->south_m, box->north_m);
    if (box->east_m <= box->west_m)
        return REJECT(scope, box->east_m, "expected more than west_m, which is %g, found %g",
                      box->west_m, box->east_m);
    return true;
}
