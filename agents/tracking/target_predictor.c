#include "agents/tracking/target_predictor.h"

#include <string.h>

enum {
    MAX_COAST_PINGS = 6, // Beyond this many pings after the last fix, the forecast is extrapolated.
    RESET_GAP_PINGS = 24, // After this many pings without a fix, the network's state is reset.
};

// The intervals of a forecast that give the target's current and mean velocities.
#define SHORT_TERM_END_S 15.0
#define LONG_TERM_START_S 40.0
#define LONG_TERM_END_S 120.0

target_predictor_t target_predictor_new(arena_t *arena, const mission_t *mission) {
    target_predictor_t predictor = {.arena = arena, .last_stepped_ping = -1, .forecast_ping = -1};
    if (mission->settings->capture.predictor == PREDICTOR_LSTM)
        predictor.lstm =
            lstm_predictor_from_model(briefing_find_model(mission->briefing, PREDICTOR_PURPOSE));
    return predictor;
}

static void *get_lstm_state(const target_predictor_t *predictor, int64_t ping) {
    return predictor->states +
           (size_t)(ping % TRACKER_HISTORY_PINGS) * predictor->lstm.method->state_size;
}

// Returns the ping of the first fix after the last long gap.
static int64_t find_series_start(const target_tracker_t *tracker) {
    int64_t start_ping = tracker->last_ping;
    for (int64_t ping = start_ping - 1;
         ping > tracker->last_ping - TRACKER_HISTORY_PINGS + MAX_COAST_PINGS &&
         start_ping - ping <= RESET_GAP_PINGS;
         ping--)
        if (tracker_has_fix(tracker, ping))
            start_ping = ping;
    return start_ping;
}

// Steps the network to `until_ping`, from the last state that no new fix has invalidated.
static void advance_lstm(target_predictor_t *predictor, target_tracker_t *tracker,
                         int64_t until_ping) {
    const lstm_predictor_t *lstm = &predictor->lstm;
    size_t state_size = lstm->method->state_size;
    if (!predictor->states)
        predictor->states = arena_alloc(predictor->arena, TRACKER_HISTORY_PINGS, state_size);
    int64_t changed_ping = tracker_pop_changed_ping(tracker),
            start_ping = find_series_start(tracker);
    if (changed_ping <= predictor->last_stepped_ping) {
        predictor->last_stepped_ping = changed_ping - 1;
        predictor->forecast_ping = -1;
    }
    if (predictor->last_stepped_ping < predictor->first_ping ||
        predictor->last_stepped_ping < start_ping) {
        predictor->first_ping = start_ping;
        predictor->last_stepped_ping = start_ping - 1;
    }
    while (predictor->last_stepped_ping < until_ping) {
        int64_t ping = ++predictor->last_stepped_ping;
        if (ping == predictor->first_ping)
            memset(get_lstm_state(predictor, ping), 0, state_size);
        else
            memcpy(get_lstm_state(predictor, ping), get_lstm_state(predictor, ping - 1),
                   state_size);
        sighting_t fix;
        bool has_fix = tracker_get_sighting(tracker, ping, &fix);
        lstm->method->step(lstm, get_lstm_state(predictor, ping), has_fix ? &fix : NULL);
    }
    if (predictor->forecast_ping != until_ping)
        predictor->forecast = lstm->method->forecast(lstm, get_lstm_state(predictor, until_ping));
    predictor->forecast_ping = until_ping;
}

static vec_t compute_mean_velocity(const forecast_t *forecast, double from_s, double to_s) {
    return vec_scale(
        vec_sub(forecast_interpolate(forecast, to_s), forecast_interpolate(forecast, from_s)),
        1 / (to_s - from_s));
}

static target_estimate_t predict_with_lstm(target_predictor_t *predictor, target_tracker_t *tracker,
                                           double now_s, double age_s) {
    int64_t ping =
        (int64_t)clamp((double)time_to_tick_floor(now_s, PREDICTOR_PERIOD_S),
                       (double)tracker->last_ping, (double)tracker->last_ping + MAX_COAST_PINGS);
    advance_lstm(predictor, tracker, ping);
    const forecast_t *forecast = &predictor->forecast;
    double elapsed_s = now_s - (double)ping * PREDICTOR_PERIOD_S;
    // The forecast spans at most two legs and the past mean lags, so the long-term velocity is the
    // average of both.
    vec_t long_term_velocity =
        compute_mean_velocity(forecast, elapsed_s + LONG_TERM_START_S, elapsed_s + LONG_TERM_END_S);
    return (target_estimate_t){
        forecast_interpolate(forecast, elapsed_s),
        compute_mean_velocity(forecast, elapsed_s, elapsed_s + SHORT_TERM_END_S),
        vec_scale(vec_add(long_term_velocity, tracker->mean_velocity), 0.5), age_s};
}

target_estimate_t target_predictor_predict(target_predictor_t *predictor, target_tracker_t *tracker,
                                           const kalman_t *task_estimate, double now_s) {
    int predictor_kind = tracker->mission->settings->capture.predictor;
    double ping_period_s = tracker->mission->briefing->sonar->ping_s;
    const kalman_t *filter = tracker_get_filter(tracker);
    bool use_own_track = filter && filter->time_s >= task_estimate->time_s - ping_period_s;
    const kalman_t *estimate = use_own_track ? filter : task_estimate;
    double age_s = now_s - estimate->time_s;
    if (use_own_track && predictor_kind == PREDICTOR_LSTM)
        return predict_with_lstm(predictor, tracker, now_s, age_s);
    if (predictor_kind == PREDICTOR_LSTM || predictor_kind == PREDICTOR_KALMAN)
        return (target_estimate_t){kalman_predict_position(estimate, now_s), estimate->velocity,
                                   use_own_track ? tracker->mean_velocity : estimate->velocity,
                                   age_s};

    sighting_t last_sighting = {.position = task_estimate->position};
    if (use_own_track)
        tracker_get_sighting(tracker, tracker->last_ping, &last_sighting);
    bool is_lost = !use_own_track || tracker->last_ping < time_to_tick_floor(now_s, ping_period_s);
    return (target_estimate_t){.position = predictor_kind == PREDICTOR_ZERO && is_lost
                                               ? box_get_centre(tracker->mission->chart.area)
                                               : last_sighting.position,
                               .age_s = age_s};
}
