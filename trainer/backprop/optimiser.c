#include "trainer/backprop/optimiser.h"

#include "core/nn/nn.h"

#include <math.h>

#define ADAM_BETA_1 0.9
#define ADAM_BETA_2 0.999
#define ADAM_EPSILON 1e-8

size_t adam_get_size(size_t weight_count) {
    return sizeof(adam_t) + 3 * weight_count * sizeof(float);
}

adam_t *adam_init(void *memory, size_t weight_count) {
    adam_t *adam = memory;
    adam->weight_count = weight_count;
    return adam;
}

FOR_EACH_WIDTH static void apply_adam_update(float *restrict weights,
                                             const float *restrict gradient, size_t count,
                                             float learning_rate, float bias_correction) {
    float *restrict first_moments = weights + count;
    float *restrict second_moments = first_moments + count;
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        first_moments[i] += (float)(1 - ADAM_BETA_1) * (gradient[i] - first_moments[i]);
        second_moments[i] +=
            (float)(1 - ADAM_BETA_2) * (gradient[i] * gradient[i] - second_moments[i]);
        weights[i] -= learning_rate * first_moments[i] /
                      (sqrtf(second_moments[i]) * bias_correction + (float)ADAM_EPSILON);
    }
}

void adam_step(adam_t *adam, const float *gradient, double learning_rate) {
    adam->first_bias_correction += (1 - ADAM_BETA_1) * (1 - adam->first_bias_correction);
    adam->second_bias_correction += (1 - ADAM_BETA_2) * (1 - adam->second_bias_correction);
    apply_adam_update(adam->weights, gradient, adam->weight_count,
                      (float)(learning_rate / adam->first_bias_correction),
                      (float)(1 / sqrt(adam->second_bias_correction)));
}

void gradient_clip_norm(float *gradient, size_t count, double max_norm) {
    double sum_of_squares = 0;
    for (size_t i = 0; i < count; i++)
        sum_of_squares += gradient[i] * gradient[i];
    float scale = (float)(max_norm / sqrt(sum_of_squares));
    for (size_t i = 0; scale < 1 && i < count; i++)
        gradient[i] *= scale;
}

FOR_EACH_WIDTH static void interpolate_weights(float *restrict target, const float *restrict source,
                                               size_t count, float tau) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        target[i] += tau * (source[i] - target[i]);
}

void weights_soft_update(float *target, const float *source, size_t count, float tau) {
    interpolate_weights(target, source, count, tau);
}
