#include "world/objects/noise.h"

// Sources that together add less than this fraction of the ambient noise (0.04 dB) are not tested
// for occlusion, which costs far more than their level.
#define NEGLIGIBLE_NOISE_FRACTION 0.01

static bool is_in_open_water(const world_state_t *state, vec_t position) {
    box_t area = state->chart.search_area;
    return state->is_search_area_open && position.north >= area.min.north &&
           position.north <= area.max.north && position.east >= area.min.east &&
           position.east <= area.max.east;
}

static bool is_occluded(const world_state_t *state, vec_t source, vec_t receiver) {
    return !(is_in_open_water(state, receiver) && is_in_open_water(state, source)) &&
           chart_blocks_sound(&state->chart, source, receiver);
}

double noise_compute_ratio(const world_state_t *state, const body_t *receiver) {
    double noise_ratio = 1;
    for (size_t i = 0; i < state->objects.count; i++) {
        const object_t *object = &state->objects.items[i];
        if (object->object_class != OBJECT_NOISE_SOURCE)
            continue;
        double power = square(object->noise_radius_m) /
                       (body_get_slant_range_squared(object->body, receiver) + 1);
        bool is_negligible = power * (double)state->objects.count < NEGLIGIBLE_NOISE_FRACTION;
        if (is_negligible || !is_occluded(state, object->body->position, receiver->position))
            noise_ratio += power;
    }
    return noise_ratio;
}

bool noise_is_search_area_open(const chart_t *chart) {
    for (size_t i = 0; i < chart->obstacle_count; i++)
        if (box_distance(chart->search_area, chart->obstacles[i].position) <
            chart->obstacles[i].radius_m)
            return false;
    return !chart->seabed.depth_m;
}
