#include "cli/console/run_statistics.h"

static vec_t get_position(const Shoal__Poses *poses, size_t body_index) {
    return (vec_t){poses->north_m[body_index], poses->east_m[body_index]};
}

// Evaluates to a vehicle's value in a column of shoal.Beliefs, or to NaN if it was not recorded.
#define GET_BELIEF(poses, column, vehicle)                                                         \
    ((poses)->beliefs && (vehicle) < (poses)->beliefs->n_##column                                  \
         ? (double)(poses)->beliefs->column[vehicle]                                               \
         : NAN)

static void add_vehicle_errors(run_statistics_t *statistics, const Shoal__Poses *poses,
                               size_t vehicle_index) {
    const Shoal__Run *run = statistics->run;
    const Shoal__Convoy *convoy = run->outfits[vehicle_index]->convoy;
    bool is_follower = convoy && convoy->leader != vehicle_index;
    double time_s = poses->time_s;
    vec_t error = {GET_BELIEF(poses, north_error_m, vehicle_index),
                   GET_BELIEF(poses, east_error_m, vehicle_index)};
    binned_series_add_sample(&statistics->position_error_m, time_s, vec_length(error));
    binned_series_add_sample(&statistics->heading_error_deg, time_s,
                             fabs(GET_BELIEF(poses, heading_error_deg, vehicle_index)));

    size_t target_index = is_follower ? convoy->leader : run->n_ids - 1;
    vec_t estimated_position = {GET_BELIEF(poses, target_north_m, vehicle_index),
                                GET_BELIEF(poses, target_east_m, vehicle_index)};
    if (is_follower || run->kinds[target_index] == BODY(TARGET))
        binned_series_add_sample(
            &statistics->target_error_m, time_s,
            vec_distance(estimated_position, get_position(poses, target_index)));
    if (!is_follower)
        return;
    vec_t line_of_sight =
        vec_sub(get_position(poses, target_index), get_position(poses, vehicle_index));
    double bearing_rad = vec_bearing(line_of_sight) - radians(poses->heading_deg[vehicle_index]);
    binned_series_add_sample(&statistics->station_error_m, time_s,
                             fabs(vec_length(line_of_sight) - convoy->range_m));
    binned_series_add_sample(&statistics->station_error_deg, time_s,
                             fabs(degrees(wrap_rad(bearing_rad - radians(convoy->bearing_deg)))));
}

static void add_reception(run_statistics_t *statistics, const Shoal__Passage *passage) {
    bool is_delivered = passage->fate == FATE(DELIVERED);
    statistics->outcome_counts[passage->fate]++;
    binned_series_add_sample(&statistics->delivery_by_time, passage->sent_s, is_delivered);
    binned_series_ensure_start(&statistics->delivery_by_range, 0);

    // A dropout is independent of range.
    if (passage->fate != FATE(DROPOUT))
        binned_series_add_sample(&statistics->delivery_by_range, passage->range_m, is_delivered);
}

void run_statistics_add_message(void *context, topic_t topic, const void *message) {
    run_statistics_t *statistics = context;
    if (topic == TOPIC_PACKETS) {
        add_reception(statistics, message);
    } else if (topic == TOPIC_TRUTH) {
        const Shoal__Poses *poses = message;
        for (size_t i = 0; i < statistics->run->n_outfits; i++)
            if (i >= poses->n_lost || !poses->lost[i])
                add_vehicle_errors(statistics, poses, i);
    }
}
