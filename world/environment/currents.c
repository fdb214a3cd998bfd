#include "world/environment/currents.h"

static const setting_t layer_keys[] = {
    KEY_DOUBLE("depth_m", current_layer_t, depth_m, REQUIRED, 0, 12000,
               "Depth at which this layer's velocity applies."),
    KEY_DOUBLE("north_mps", current_layer_t, north_mps, "0", -10, 10,
               "Northward velocity of the current at this layer's depth."),
    KEY_DOUBLE("east_mps", current_layer_t, east_mps, "0", -10, 10,
               "Eastward velocity of the current at this layer's depth."),
    {0}};

static const setting_t tide_keys[] = {
    KEY_DOUBLE("speed_mps", tide_t, speed_mps, REQUIRED, 0, 10, "Peak speed of the tidal stream."),
    KEY_DOUBLE("heading_deg", tide_t, heading_deg, "0", -360, 360,
               "Direction towards which the flood tide flows."),
    KEY_DOUBLE("period_s", tide_t, period_s, "44714", 10, MAX_DURATION_S,
               "Period of the tide. The default is that of the principal lunar constituent, M2."),
    KEY_DOUBLE("peak_s", tide_t, peak_s, "0", -MAX_DURATION_S, MAX_DURATION_S,
               "Simulation time at which the flood tide peaks."),
    {0}};

static const setting_t eddy_keys[] = {
    KEY_DOUBLE("north_m", eddy_t, north_m, "0", -MAX_DISTANCE_M, MAX_DISTANCE_M,
               "Northing of the eddy's centre."),
    KEY_DOUBLE("east_m", eddy_t, east_m, "0", -MAX_DISTANCE_M, MAX_DISTANCE_M,
               "Easting of the eddy's centre."),
    KEY_DOUBLE("radius_m", eddy_t, radius_m, "1000", 1, MAX_DISTANCE_M,
               "Distance from the eddy's centre at which the speed peaks."),
    KEY_DOUBLE("speed_mps", eddy_t, speed_mps, REQUIRED, -10, 10,
               "Peak speed of the eddy. A positive value rotates clockwise."),
    {0}};

const setting_t current_keys[] = {
    KEY_DOUBLE("north_mps", current_settings_t, north_mps, "0", -10, 10,
               "Northward component of a uniform, constant current."),
    KEY_DOUBLE("east_mps", current_settings_t, east_mps, "0", -10, 10,
               "Eastward component of a uniform, constant current."),
    KEY_LIST("layers", current_settings_t, layers, UNSET, layer_keys,
             "Depth profile of the current, in order of increasing depth. It is linear between "
             "layers, and constant above the first and below the last."),
    KEY_LIST("tides", current_settings_t, tides, UNSET, tide_keys,
             "Tidal streams, whose speed varies as a cosine of time."),
    KEY_LIST("eddies", current_settings_t, eddies, UNSET, eddy_keys,
             "Stationary Gaussian vortices."),
    KEY_PATH("file", current_settings_t, file, UNSET,
             "NetCDF file of currents, such as a Copernicus or HYCOM product."),
    KEY_STRING("east_variable", current_settings_t, east_variable, UNSET,
               "NetCDF variable that holds the eastward current. By default it is detected "
               "automatically."),
    KEY_STRING("north_variable", current_settings_t, north_variable, UNSET,
               "NetCDF variable that holds the northward current. By default it is detected "
               "automatically."),
    {0}};

bool currents_check(const settings_scope_t *scope, const current_settings_t *current) {
    const current_layer_t *layers = current->layers.items;
    for (size_t i = 1; i < current->layers.count; i++)
        if (layers[i].depth_m <= layers[i - 1].depth_m)
            return REJECT(scope, layers[i].depth_m,
                          "expected more than the previous layer's depth_m, which is %g, found %g",
                          layers[i - 1].depth_m, layers[i].depth_m);
    return true;
}

static vec_t get_layer_velocity(const current_layer_t *layer) {
    return (vec_t){layer->north_mps, layer->east_mps};
}

static vec_t interpolate_profile(const current_settings_t *current, double depth_m) {
    const current_layer_t *layer = current->layers.items, *last = layer + current->layers.count - 1;
    while (layer < last && layer[1].depth_m <= depth_m)
        layer++;
    if (layer == last || depth_m <= layer->depth_m)
        return get_layer_velocity(layer);
    return vec_add_scaled(get_layer_velocity(layer),
                          vec_sub(get_layer_velocity(layer + 1), get_layer_velocity(layer)),
                          (depth_m - layer->depth_m) / (layer[1].depth_m - layer->depth_m));
}

vec_t currents_compute_velocity(const current_settings_t *current, vec_t position, double depth_m,
                                double time_s) {
    vec_t velocity = {current->north_mps, current->east_mps};
    if (current->layers.count)
        velocity = vec_add(velocity, interpolate_profile(current, depth_m));
    for (size_t i = 0; i < current->tides.count; i++) {
        const tide_t *tide = &current->tides.items[i];
        double phase_cosine =
            vec_from_heading(2 * PI * (time_s - tide->peak_s) / tide->period_s).north;
        velocity = vec_add_scaled(velocity, vec_from_heading(radians(tide->heading_deg)),
                                  tide->speed_mps * phase_cosine);
    }
    for (size_t i = 0; i < current->eddies.count; i++) {
        const eddy_t *eddy = &current->eddies.items[i];
        vec_t normalised_offset =
            vec_scale(vec_sub(position, (vec_t){eddy->north_m, eddy->east_m}), 1 / eddy->radius_m);
        velocity = vec_add_scaled(
            velocity, (vec_t){-normalised_offset.east, normalised_offset.north},
            eddy->speed_mps * maths_exp((1 - vec_dot(normalised_offset, normalised_offset)) / 2));
    }
    return velocity;
}

double currents_get_max_speed_mps(const current_settings_t *current) {
    double sum_mps = 0;
    for (size_t i = 0; i < current->layers.count; i++)
        sum_mps = max_double(sum_mps, vec_length(get_layer_velocity(&current->layers.items[i])));
    for (size_t i = 0; i < current->tides.count; i++)
        sum_mps += current->tides.items[i].speed_mps;
    for (size_t i = 0; i < current->eddies.count; i++)
        sum_mps += fabs(current->eddies.items[i].speed_mps);
    return sum_mps + vec_length((vec_t){current->north_mps, current->east_mps});
}
