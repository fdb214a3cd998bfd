#include "core/math/diamond_lattice.h"

void diamond_lattice_compute_offsets(vec_t *offsets, size_t count, double side_m,
                                     double rear_angle_rad) {
    int points_per_side = (int)ceil(sqrt((double)count));
    vec_t side = vec_scale(vec_from_heading(rear_angle_rad / 2), side_m), sum = {0, 0};
    size_t offset_count = 0;
    for (int row = 0; offset_count < count; row++)
        for (int right_index = 0; right_index < points_per_side && offset_count < count;
             right_index++) {
            int left_index = row - right_index;
            if (left_index < 0 || left_index >= points_per_side)
                continue;
            vec_t offset = {row * side.north, (right_index - left_index) * side.east};
            offsets[(count - offset_count) % count] = offset;
            offset_count++;
            sum = vec_add(sum, offset);
        }
    for (size_t i = 0; i < count; i++)
        offsets[i] = vec_add_scaled(offsets[i], sum, -1 / (double)count);
}
