// Uses Krueger's series to the fourth power of the third flattening, accurate to a micrometre. PROJ
// is not used, since its last bits vary with the CPU.
#include "core/geo/projection.h"

enum { TERM_COUNT = 4 };

#define FLATTENING (1 / 298.257223563)
#define N1 (FLATTENING / (2 - FLATTENING))
#define N2 (N1 * N1)
#define N3 (N2 * N1)
#define N4 (N2 * N2)
#define RECTIFYING_RADIUS_M (6378137.0 / (1 + N1) * (1 + N2 / 4 + N4 / 64))

// Each set of coefficients c maps an angle z to z + sum of c[j] sin(2 (j + 1) z).
static const double to_conformal[TERM_COUNT] = {-2 * N1 + 2 * N2 / 3 + 4 * N3 / 3 - 82 * N4 / 45,
                                                5 * N2 / 3 - 16 * N3 / 15 - 13 * N4 / 9,
                                                -26 * N3 / 15 + 34 * N4 / 21, 1237 * N4 / 630};
static const double from_conformal[TERM_COUNT] = {2 * N1 - 2 * N2 / 3 - 2 * N3 + 116 * N4 / 45,
                                                  7 * N2 / 3 - 8 * N3 / 5 - 227 * N4 / 45,
                                                  56 * N3 / 15 - 136 * N4 / 35, 4279 * N4 / 630};
static const double to_ellipsoid[TERM_COUNT] = {
    N1 / 2 - 2 * N2 / 3 + 5 * N3 / 16 + 41 * N4 / 180, 13 * N2 / 48 - 3 * N3 / 5 + 557 * N4 / 1440,
    61 * N3 / 240 - 103 * N4 / 140, 49561 * N4 / 161280};
static const double to_sphere[TERM_COUNT] = {-N1 / 2 + 2 * N2 / 3 - 37 * N3 / 96 + N4 / 360,
                                             -N2 / 48 - N3 / 15 + 437 * N4 / 1440,
                                             -17 * N3 / 480 + 37 * N4 / 840, -4397 * N4 / 161280};

// Evaluates one series by Clenshaw's recurrence. `angle` is complex: north is its real part, and
// vec_rotate is complex multiplication.
static vec_t add_series(const double coefficients[TERM_COUNT], vec_t angle) {
    vec_t phasor = vec_from_heading(2 * angle.north);
    double exponential = angle.east == 0 ? 1 : maths_exp(2 * angle.east);
    double hyperbolic_cosine = (exponential + 1 / exponential) / 2,
           hyperbolic_sine = (exponential - 1 / exponential) / 2;
    vec_t sine = {phasor.east * hyperbolic_cosine, phasor.north * hyperbolic_sine};
    vec_t twice_cosine = {2 * phasor.north * hyperbolic_cosine, -2 * phasor.east * hyperbolic_sine};
    vec_t sum = {0, 0}, previous_sum = {0, 0};
    for (int j = TERM_COUNT - 1; j >= 0; j--) {
        vec_t next_sum = vec_sub(vec_rotate(sum, twice_cosine), previous_sum);
        previous_sum = sum;
        sum = (vec_t){next_sum.north + coefficients[j], next_sum.east};
    }
    return vec_add(angle, vec_rotate(sum, sine));
}

vec_t projection_to_plane(const projection_t *projection, geodetic_position_t geodetic) {
    vec_t latitude =
        vec_from_heading(add_series(to_conformal, (vec_t){radians(geodetic.lat_deg), 0}).north);
    vec_t longitude =
        vec_from_heading(radians(wrap_deg(geodetic.lon_deg - projection->origin.lon_deg)));
    double east_component = latitude.north * longitude.east;
    vec_t sphere = {maths_atan2(latitude.east, latitude.north * longitude.north),
                    maths_log((1 + east_component) / (1 - east_component)) / 2};
    vec_t position = vec_scale(add_series(to_ellipsoid, sphere), RECTIFYING_RADIUS_M);
    return (vec_t){position.north - projection->origin_northing_m, position.east};
}

geodetic_position_t projection_to_geodetic(const projection_t *projection, vec_t position,
                                           vec_t *true_north) {
    vec_t sphere = add_series(
        to_sphere, vec_scale((vec_t){position.north + projection->origin_northing_m, position.east},
                             1 / RECTIFYING_RADIUS_M));
    vec_t meridian_phasor = vec_from_heading(sphere.north);
    double exponential = maths_exp(sphere.east),
           hyperbolic_sine = (exponential - 1 / exponential) / 2;
    double conformal = maths_atan2(meridian_phasor.east,
                                   vec_length((vec_t){meridian_phasor.north, hyperbolic_sine}));
    if (true_north) {
        // The spherical formula is accurate to a thousandth of a degree within 100 km.
        vec_t north = {meridian_phasor.north * (exponential - hyperbolic_sine),
                       -meridian_phasor.east * hyperbolic_sine};
        *true_north = vec_scale(north, 1 / (vec_length(north) + 1e-300));
    }
    return (geodetic_position_t){
        degrees(add_series(from_conformal, (vec_t){conformal, 0}).north),
        wrap_deg(projection->origin.lon_deg +
                 degrees(maths_atan2(hyperbolic_sine, meridian_phasor.north)))};
}

void projection_set_origin(projection_t *projection, geodetic_position_t origin) {
    projection->has_origin = true;
    projection->origin = (geodetic_position_t){origin.lat_deg, wrap_deg(origin.lon_deg)};
    projection->origin_northing_m = 0;
    projection->origin_northing_m = projection_to_plane(projection, origin).north;
}
