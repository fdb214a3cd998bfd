// The propagation interface, its straight-line model, and the channel's use of a model.
#include "tests/support/simulation_fixture.h"
#include "world/objects/spatial_index.h"

#define MOCK_DELAY_S 3.0
#define MOCK_SPREAD_S 0.25
#define MOCK_GAIN 1e-4

Test(propagation, spreading_uses_the_mean_water_of_the_endpoints) {
    const propagation_model_t *model = propagation_models[0];
    cr_assert_str_eq(model->name, "spreading");
    propagation_link_t link = {
        .settings = &(propagation_settings_t){model, 2},
        .source = {.sound_speed_mps = 1400, .absorption_db_per_km = 2},
        .receiver = {.position = {1000, 0}, .sound_speed_mps = 1600, .absorption_db_per_km = 6},
        .range_m = 1000};
    propagation_delay_t delay = model->compute_delay(&link);
    expect_near(delay.delay_s, 1000.0 / 1500, 1e-12);
    cr_expect_eq(delay.spread_s, 0);
    cr_expect_eq(delay.effective_speed_mps, 1500);
    expect_near(power_to_db(model->compute_gain(&link)), -60 - 4, 1e-9);
}

Test(propagation, the_range_bound_is_where_the_power_falls_to_the_minimum) {
    const propagation_model_t *model = propagation_models[0];
    propagation_settings_t settings = {model, 2};
    expect_near(model->compute_max_range_m(&settings, 1, power_from_db(-64), 4), 1000, 1e-3);
}

// The mock's results are independent of the range. It blocks every receiver west of the origin.
static double compute_mock_gain(const propagation_link_t *link) {
    (void)link;
    return MOCK_GAIN;
}

static propagation_delay_t compute_mock_delay(const propagation_link_t *link) {
    return (propagation_delay_t){MOCK_DELAY_S, MOCK_SPREAD_S, link->range_m / MOCK_DELAY_S};
}

static bool is_mock_blocked(const propagation_link_t *link) {
    return link->receiver.position.east < 0;
}

static const propagation_model_t mock_propagation = {.name = "mock",
                                                     .compute_gain = compute_mock_gain,
                                                     .compute_delay = compute_mock_delay,
                                                     .is_blocked = is_mock_blocked};

typedef struct {
    Shoal__Passage passage;
    double measured_range_m, airtime_s, snr_at_1m;
} link_result_t;

static void record_passage(void *context, const Shoal__Passage *passage) {
    link_result_t *result = context;
    result->passage = *passage;
}

static void record_reception(void *context, size_t receiver, const reception_t *reception) {
    (void)receiver;
    link_result_t *result = context;
    result->measured_range_m = reception->range_m;
}

// Sends one packet at time 0 through the mock model, to a buoy at `east_m`.
static link_result_t send_through_mock(double east_m, const char *faults_yaml) {
    simulation_fixture_t *fixture =
        fixture_open("{channel: {fading: false, ranging_sd_m: 0}, faults: [%s], vehicles: [{id: a, "
                     "model: buoy}, {id: b, model: buoy, start: {east_m: %g}}]}",
                     faults_yaml, east_m);
    arena_t *arena = get_test_arena();
    channel_settings_t settings = fixture->runner.scenario->world->channel;
    settings.propagation.model = &mock_propagation;
    world_state_t state = *fixture->state;
    state.time_s = 0;
    state.spatial_index = spatial_index_new(arena, &state);

    uint8_t payload[8] = {0};
    link_result_t result = {.airtime_s = modem_compute_airtime_s(&settings.spec, sizeof payload),
                            .snr_at_1m = settings.snr_at_1m};
    world_observer_t observer = {.context = &result, .on_passage = record_passage};
    channel_dependencies_t dependencies = {.settings = &settings,
                                           .state = &state,
                                           .faults = world_get_faults(fixture->world),
                                           .observer = &observer,
                                           .digest = digest_new(arena),
                                           .context = &result,
                                           .on_reception = record_reception};
    channel_t *channel = channel_new(arena, dependencies, 1);
    channel_send(channel, 0, 0, (bytes_t){sizeof payload, payload});
    state.time_s = state.step_s;
    channel_step(channel);
    channel_finish(channel);
    return result;
}

Test(propagation, a_packet_has_the_gain_delay_and_spread_of_the_model) {
    link_result_t result = send_through_mock(100, "");
    cr_expect_eq(result.passage.fate, FATE(DELIVERED));
    expect_near(result.passage.end_s, MOCK_DELAY_S + result.airtime_s + MOCK_SPREAD_S, 1e-12);
    expect_near(result.passage.snr_db, power_to_db(result.snr_at_1m * MOCK_GAIN), 1e-9);
    expect_near(result.measured_range_m, MOCK_DELAY_S * 1500, 1e-9);
}

Test(propagation, the_model_decides_occlusion) {
    cr_expect_eq(send_through_mock(-100, "").passage.fate, FATE(BLOCKED));
}

// At 1,000 km the jammer would have no effect under the spreading model.
Test(propagation, a_jammer_has_the_gain_of_the_model) {
    cr_expect_eq(send_through_mock(100, "{kind: jam, north_m: 1e6, level_db: 20}").passage.fate,
                 FATE(JAMMED));
    cr_expect_eq(send_through_mock(100, "{kind: jam, north_m: 1e6, level_db: -20}").passage.fate,
                 FATE(DELIVERED));
}
