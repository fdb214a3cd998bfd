#include "cli/report/interval_estimate.h"

#include "cli/report/markup.h"
#include "core/math/maths.h"

#define NORMAL_QUANTILE_975 1.959963984540054 // The standard normal's 97.5% quantile.

void sample_stats_add(sample_stats_t *stats, double value) {
    if (isnan(value))
        return;
    double delta = value - stats->mean;
    stats->count++;
    stats->mean += delta / (double)stats->count;
    stats->squared_deviation_sum += delta * (value - stats->mean);
}

double sample_stats_get_sd(const sample_stats_t *stats) {
    return stats->count > 1 ? sqrt(stats->squared_deviation_sum / (double)(stats->count - 1)) : NAN;
}

// Returns the 97.5% quantile of Student's t. Beyond the table, Fisher's series in 1 /
// `degrees_of_freedom` is accurate to four digits.
static double compute_student_t_quantile(size_t degrees_of_freedom) {
    static const double quantiles[] = {NAN, 12.7062, 4.30265, 3.18245, 2.77645, 2.57058, 2.44691};
    if (degrees_of_freedom < COUNT_OF(quantiles))
        return quantiles[degrees_of_freedom];
    double x = 1 / (double)degrees_of_freedom;
    return NORMAL_QUANTILE_975 + x * (2.372271 + x * (2.822499 + x * (2.555850 + x * 1.589534)));
}

interval_estimate_t estimate_mean(const sample_stats_t *stats) {
    if (!stats->count)
        return (interval_estimate_t){NAN, NAN, NAN, 0};
    double half_width = compute_student_t_quantile(stats->count - 1) * sample_stats_get_sd(stats) /
                        sqrt((double)stats->count);
    return (interval_estimate_t){stats->mean, stats->mean - half_width, stats->mean + half_width,
                                 stats->count};
}

interval_estimate_t estimate_proportion(size_t success_count, size_t trial_count) {
    if (!trial_count)
        return (interval_estimate_t){NAN, NAN, NAN, 0};
    double proportion = (double)success_count / (double)trial_count,
           z2 = square(NORMAL_QUANTILE_975) / (double)trial_count,
           centre = (proportion + z2 / 2) / (1 + z2),
           half_width = sqrt(z2 * (proportion * (1 - proportion) + z2 / 4)) / (1 + z2);
    return (interval_estimate_t){100 * proportion, success_count ? 100 * (centre - half_width) : 0,
                                 success_count < trial_count ? 100 * (centre + half_width) : 100,
                                 trial_count};
}

static double combine_margins(double first, double second, double correlation) {
    return sqrt(max_double(square(first) - 2 * correlation * first * second + square(second), 0));
}

// This is method 10 of Newcombe, Statistics in Medicine 17, 1998. Its interval does not collapse
// when no pair differs.
interval_estimate_t estimate_proportion_difference(const size_t pair_counts[2][2]) {
    size_t total_count =
        pair_counts[0][0] + pair_counts[0][1] + pair_counts[1][0] + pair_counts[1][1];
    interval_estimate_t a = estimate_proportion(pair_counts[1][0] + pair_counts[1][1], total_count),
                        b = estimate_proportion(pair_counts[0][1] + pair_counts[1][1], total_count);
    double neither = (double)pair_counts[0][0], second_only = (double)pair_counts[0][1],
           first_only = (double)pair_counts[1][0], both = (double)pair_counts[1][1],
           agreement = both * neither - second_only * first_only,
           marginal_product = (both + first_only) * (neither + second_only) * (both + second_only) *
                              (neither + first_only);
    if (agreement > 0)
        agreement = max_double(agreement - (double)total_count / 2, 0);
    double correlation = marginal_product > 0 ? agreement / sqrt(marginal_product) : 0,
           difference = b.value - a.value;
    return (interval_estimate_t){
        difference, difference - combine_margins(b.value - b.low, a.high - a.value, correlation),
        difference + combine_margins(b.high - b.value, a.value - a.low, correlation), total_count};
}

const char *estimate_to_string(arena_t *arena, interval_estimate_t estimate) {
    if (!(estimate.high > estimate.low))
        return markup_format_number(arena, estimate.value);

    // Use enough decimals for two significant digits of the interval's width, but at most four of
    // the value.
    int decimals =
        (int)clamp(markup_get_decimals(estimate.high - estimate.low) - 1, 0,
                   markup_get_decimals(max_double(fabs(estimate.low), fabs(estimate.high))) + 1);
    return arena_printf(arena, "%s (%s to %s)",
                        markup_format_fixed(arena, estimate.value, decimals),
                        markup_format_fixed(arena, estimate.low, decimals),
                        markup_format_fixed(arena, estimate.high, decimals));
}
