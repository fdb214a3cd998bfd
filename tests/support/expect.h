// Numeric assertions that print the values that they compared.
#pragma once

#include <criterion/criterion.h>
#include <math.h>

#define expect_between(value, low, high)                                                           \
    do {                                                                                           \
        double actual_ = (value), low_ = (low), high_ = (high);                                    \
        cr_expect(actual_ >= low_ && actual_ <= high_, "%s is %.12g; expected %.12g to %.12g",     \
                  #value, actual_, low_, high_);                                                   \
    } while (0)

#define expect_near(value, expected, tolerance)                                                    \
    expect_between(value, (expected) - (tolerance), (expected) + (tolerance))

// Expects the fraction of successes in `count` independent trials to be within four standard
// deviations of `probability`.
#define expect_proportion(success_count, count, probability)                                       \
    expect_near((double)(success_count) / (double)(count), probability,                            \
                4 * sqrt((probability) * (1 - (probability)) / (double)(count)))

// Returns the larger of `max_error` and the magnitude of `error`. Unlike fmax, it propagates NaN.
static inline double max_abs_error(double max_error, double error) {
    return isnan(max_error) || fabs(error) <= max_error ? max_error : fabs(error);
}

// Running sums for the mean and standard deviation of a sample.
typedef struct {
    double count, sum, sum_of_squares;
} statistics_t;

static inline void statistics_add(statistics_t *statistics, double value) {
    statistics->count++;
    statistics->sum += value;
    statistics->sum_of_squares += value * value;
}

static inline double statistics_get_mean(statistics_t statistics) {
    return statistics.sum / statistics.count;
}

static inline double statistics_get_sd(statistics_t statistics) {
    return sqrt(fabs(statistics.sum_of_squares / statistics.count -
                     statistics_get_mean(statistics) * statistics_get_mean(statistics)));
}

// Expects the mean and standard deviation of `sample` to be within four standard errors of a normal
// distribution's `mean` and `sd`.
#define expect_normal(sample, mean, sd)                                                            \
    do {                                                                                           \
        expect_near(statistics_get_mean(sample), mean, 4 * (sd) / sqrt((sample).count));           \
        expect_near(statistics_get_sd(sample), sd, 4 * (sd) / sqrt(2 * (sample).count));           \
    } while (0)
