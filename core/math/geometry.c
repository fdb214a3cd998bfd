#include "core/math/geometry.h"

double find_widest_bearing_gap(double *bearings_rad, size_t count, double *width_rad) {
    for (size_t i = 1; i < count; i++)
        for (size_t j = i; j > 0 && bearings_rad[j] < bearings_rad[j - 1]; j--) {
            double swapped_rad = bearings_rad[j];
            bearings_rad[j] = bearings_rad[j - 1];
            bearings_rad[j - 1] = swapped_rad;
        }
    double middle_rad = 0;
    *width_rad = -1;
    for (size_t i = 0; i < count; i++) {
        double next_rad = i + 1 < count ? bearings_rad[i + 1] : bearings_rad[0] + 2 * PI;
        if (next_rad - bearings_rad[i] > *width_rad) {
            *width_rad = next_rad - bearings_rad[i];
            middle_rad = bearings_rad[i] + *width_rad / 2;
        }
    }
    return middle_rad;
}
