// Compares the physical channel's packet loss against range with measurements at sea.
// docs/channel-at-sea.md has the tables that these tests log.
#include "tests/support/reference_table.h"
#include "tests/support/test_controller.h"

#include <string.h>

enum { MAX_RANGES = 10, PACKET_COUNT = 2000 };

typedef struct {
    size_t range_count;
    double range_m[MAX_RANGES];
    statistics_t loss[MAX_RANGES];
} loss_measurements_t;

static void add_measurement(loss_measurements_t *measurements, double range_m, double loss) {
    size_t i = 0;
    while (i < measurements->range_count && measurements->range_m[i] != range_m)
        i++;
    cr_assert(i < MAX_RANGES);
    measurements->range_count += i == measurements->range_count;
    measurements->range_m[i] = range_m;
    statistics_add(&measurements->loss[i], loss);
}

// Returns the lowest RMS error that a loss independent of range can reach, which is the standard
// deviation of the measured means.
static double compute_constant_loss_error(const loss_measurements_t *measurements) {
    statistics_t means = {0};
    for (size_t i = 0; i < measurements->range_count; i++)
        statistics_add(&means, statistics_get_mean(measurements->loss[i]));
    return statistics_get_sd(means);
}

// Returns the RMS difference between the simulated loss and the measured mean at each range.
static double compute_rms_error(const loss_measurements_t *measurements, const char *channel_yaml) {
    const char *vehicles_yaml = "{id: sender, model: buoy}", *log_line = "";
    for (size_t i = 0; i < measurements->range_count; i++)
        vehicles_yaml = FORMAT("%s, {id: b%zu, model: buoy, start: {east_m: %g}}", vehicles_yaml, i,
                               measurements->range_m[i]);
    simulation_fixture_t *fixture =
        fixture_open("{duration_s: %d, step_s: 1, channel: {%s}, vehicles: [%s]}", PACKET_COUNT,
                     channel_yaml, vehicles_yaml);
    test_controller_send_traffic(
        fixture, (test_traffic_t){.sender_count = 1, .packet_bytes = 8, .period_s = 1});
    double sent_count = (double)fixture_run_to_end(fixture).packet_counts.sent_count,
           loss[MAX_RANGES] = {0}, sum_of_squares = 0;
    for (size_t i = 0; i < fixture->passages.count; i++)
        loss[fixture->passages.items[i].receiver - 1] +=
            (fixture->passages.items[i].fate != FATE(DELIVERED)) / sent_count;
    for (size_t i = 0; i < measurements->range_count; i++) {
        sum_of_squares += square(loss[i] - statistics_get_mean(measurements->loss[i]));
        log_line = FORMAT("%s %g m %.2f (%.2f);", log_line, measurements->range_m[i], loss[i],
                          statistics_get_mean(measurements->loss[i]));
    }
    double rms_error = sqrt(sum_of_squares / (double)measurements->range_count);
    cr_log_info("%s:%s RMS %.2f", channel_yaml, log_line, rms_error);
    return rms_error;
}

// Expects an RMS error of at most `max_error`, and of at most `max_ratio` times that of the best
// constant loss. A `max_ratio` below 1 rejects every model that ignores range.
static void expect_fit(const loss_measurements_t *measurements, const char *channel_yaml,
                       double max_error, double max_ratio) {
    double rms_error = compute_rms_error(measurements, channel_yaml);
    expect_between(rms_error, 0, max_error);
    expect_between(rms_error / compute_constant_loss_error(measurements), 0, max_ratio);
}

Test(field_data, loss_rises_with_range_as_in_mission_2012) {
    reference_table_t table = reference_table_read("acoustics/field_mission2012");
    loss_measurements_t measurements = {0};
    for (size_t row = 0; row < table.row_count; row++)
        add_measurement(&measurements, reference_get_number(&table, row, "range_m"),
                        reference_get_number(&table, row, "p_lost"));
    expect_fit(&measurements, "range_m: 460", 0.2, 0.65);
    expect_fit(&measurements, "range_m: 260, rice_k: 0", 0.17, 0.55);
}

// The rows at 190 m end every series with nothing delivered, and are not measurements.
Test(field_data, loss_rises_with_range_as_for_the_hermes_modem) {
    reference_table_t table = reference_table_read("acoustics/field_hermes");
    loss_measurements_t measurements = {0};
    for (size_t row = 0; row < table.row_count; row++)
        if (strcmp(reference_get_string(&table, row, "trial"), "2008-07-25") == 0 &&
            reference_get_number(&table, row, "range_m") < 190)
            add_measurement(&measurements, reference_get_number(&table, row, "range_m"),
                            1 - reference_get_number(&table, row, "delivery_ratio"));
    expect_fit(&measurements, "frequency_khz: 300, range_m: 125", 0.17, 0.85);
    expect_fit(&measurements, "frequency_khz: 300, range_m: 100, rice_k: 0, loss: 0.12", 0.05,
               0.25);
}
