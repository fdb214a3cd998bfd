#include "core/math/maths.h"

#include <sleef.h>

double maths_exp(double x) {
    return Sleef_cinz_expd1_u10purec(x);
}

double maths_log(double x) {
    return Sleef_cinz_logd1_u35purec(x);
}

double maths_atan2(double y, double x) {
    return Sleef_cinz_atan2d1_u35purec(y, x);
}

double maths_asin(double x) {
    return Sleef_cinz_asind1_u35purec(x);
}

sine_cosine_t maths_sine_cosine(double angle_rad) {
    Sleef_double_2 result = Sleef_cinz_sincosd1_u35purec(angle_rad);
    return (sine_cosine_t){result.x, result.y};
}
