// Tracks of the moving bodies that a vehicle must avoid, from its sonar and its teammates' reports.
// A track persists until a timeout, since the sonar covers only the sector ahead.
#pragma once

#include "agents/navigation/navigator.h"
#include "agents/planning/mission/mission_codec.h"

enum { MAX_OBSTACLE_TRACKS = 48 };

typedef struct {
    kalman_t filter;
    double radius_m; // 0 for a vehicle.
    int rank;        // Negative for a sonar track; otherwise a reported or planned teammate.
} obstacle_track_t;

typedef struct {
    obstacle_track_t items[MAX_OBSTACLE_TRACKS];
    size_t count;
} obstacle_tracks_t;

// Removes planned tracks and those that have timed out. Call this first at each decision.
void obstacle_tracks_expire(obstacle_tracks_t *tracks, double now_s);

// Updates the nearest sonar track whose gate contains `contact`, or starts a new one. `sd_m` is the
// contact's position error, and `max_speed_mps` limits the estimated speed.
void obstacle_tracks_add_contact(obstacle_tracks_t *tracks, const navigator_t *navigator,
                                 const contact_t *contact, double sd_m, double max_speed_mps);

// Updates the track of the teammate that sent `report`.
void obstacle_tracks_add_report(obstacle_tracks_t *tracks, const navigator_t *navigator,
                                const vehicle_report_t *report);

// Adds a teammate at its planned `position`, for the current decision only.
void obstacle_tracks_add_planned(obstacle_tracks_t *tracks, const navigator_t *navigator,
                                 vec_t position, vec_t velocity);

// Returns the standard deviation of the track's predicted position at `time_s`.
double obstacle_track_get_position_sd_m(const obstacle_track_t *track, double time_s);
