#include "agents/guidance/obstacle_tracks.h"

enum { RANK_SONAR_TRACK = -1, RANK_PLANNED_TRACK = MISSION_MAX_VEHICLES };

#define MAX_TEAMMATE_RANGE_M 900.0 // More distant teammates are not tracked.

// A motion model. A noise source holds its course for a long time, and a vehicle does not.
typedef struct {
    double process_noise, speed_sd_mps, timeout_s;
    double gate_threshold; // Squared Mahalanobis distance. Small for vehicles, which cluster.
} track_model_t;

static const track_model_t *get_track_model(double radius_m) {
    static const track_model_t noise_source = {0.002, 1.5, 300, 20}, vehicle = {1, 4, 30, 8};
    return radius_m > 0 ? &noise_source : &vehicle;
}

void obstacle_tracks_expire(obstacle_tracks_t *tracks, double now_s) {
    for (size_t i = tracks->count; i-- > 0;)
        if (tracks->items[i].rank == RANK_PLANNED_TRACK ||
            now_s - tracks->items[i].filter.time_s >
                get_track_model(tracks->items[i].radius_m)->timeout_s)
            tracks->items[i] = tracks->items[--tracks->count];
}

// If the list is full, `track` replaces the furthest track, unless it is itself the furthest.
static void add_track(obstacle_tracks_t *tracks, const navigator_t *navigator,
                      obstacle_track_t track) {
    if (tracks->count < MAX_OBSTACLE_TRACKS) {
        tracks->items[tracks->count++] = track;
        return;
    }
    obstacle_track_t *furthest = &track;
    for (obstacle_track_t *other = tracks->items; other < tracks->items + tracks->count; other++)
        if (vec_distance(other->filter.position, navigator->pose.position) >
            vec_distance(furthest->filter.position, navigator->pose.position))
            furthest = other;
    *furthest = track;
}

void obstacle_tracks_add_contact(obstacle_tracks_t *tracks, const navigator_t *navigator,
                                 const contact_t *contact, double sd_m, double max_speed_mps) {
    if (contact->kind == BODY(VEHICLE) && contact->range_m > MAX_TEAMMATE_RANGE_M)
        return;
    const track_model_t *model = get_track_model(contact->radius_m);
    vec_t position = navigator_locate_contact(navigator, contact);
    obstacle_track_t *match = NULL;
    double nearest_m = INFINITY;
    for (obstacle_track_t *track = tracks->items; track < tracks->items + tracks->count; track++) {
        if (track->rank != RANK_SONAR_TRACK || track->radius_m != contact->radius_m ||
            track->filter.time_s >= contact->time_s)
            continue;
        kalman_t predicted = kalman_predict(track->filter, contact->time_s, model->process_noise);
        double residual_m = vec_distance(predicted.position, position);
        if (residual_m < nearest_m &&
            kalman_get_mahalanobis_squared(&predicted, position, square(sd_m)) <
                model->gate_threshold) {
            nearest_m = residual_m;
            match = track;
        }
    }
    if (match) {
        match->filter =
            kalman_correct(kalman_predict(match->filter, contact->time_s, model->process_noise),
                           position, square(sd_m));
        match->filter.velocity = vec_clamp_length(match->filter.velocity, max_speed_mps);
        return;
    }

    // Assume that a newly detected teammate has this vehicle's velocity.
    obstacle_track_t track = {kalman_init(contact->time_s, position, sd_m, model->speed_sd_mps),
                              contact->radius_m, RANK_SONAR_TRACK};
    if (contact->kind == BODY(VEHICLE))
        track.filter.velocity = navigator_get_ground_velocity(navigator);
    add_track(tracks, navigator, track);
}

void obstacle_tracks_add_report(obstacle_tracks_t *tracks, const navigator_t *navigator,
                                const vehicle_report_t *report) {
    obstacle_track_t reported = {kalman_init(report->time_s, report->pose.position, 2, 0.2), 0,
                                 (int)report->rank};
    reported.filter.velocity = vec_add_scaled(
        navigator->current, vec_from_heading(report->pose.heading_rad), report->speed_mps);
    for (obstacle_track_t *track = tracks->items; track < tracks->items + tracks->count; track++)
        if (track->rank == reported.rank) {
            if (track->filter.time_s < report->time_s)
                *track = reported;
            return;
        }
    if (navigator->time_s - report->time_s < get_track_model(0)->timeout_s &&
        vec_distance(report->pose.position, navigator->pose.position) < MAX_TEAMMATE_RANGE_M)
        add_track(tracks, navigator, reported);
}

void obstacle_tracks_add_planned(obstacle_tracks_t *tracks, const navigator_t *navigator,
                                 vec_t position, vec_t velocity) {
    if (vec_distance(position, navigator->pose.position) < MAX_TEAMMATE_RANGE_M / 2)
        add_track(tracks, navigator,
                  (obstacle_track_t){
                      {.time_s = navigator->time_s, .position = position, .velocity = velocity},
                      0,
                      RANK_PLANNED_TRACK});
}

double obstacle_track_get_position_sd_m(const obstacle_track_t *track, double time_s) {
    return sqrt(
        kalman_predict(track->filter, time_s, get_track_model(track->radius_m)->process_noise)
            .position_variance);
}
