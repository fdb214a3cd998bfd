// A follower for follow.yaml. It replaces the behaviour, and uses Shoal's position estimates.
// follower.py is the same controller in Python.
#include "shoal.h"

#include <math.h>

#define POSITION_GAIN 0.3 // The speed in m/s per metre of distance from the station.
#define HEADING_GAIN 4.0  // Amplifies the heading error, since the autopilot alone is slow.
#define RAD_PER_DEG (M_PI / 180)

static void decide(void *state, shoal_step_t *step) {
    (void)state;
    const Shoal__Track *own = step->observation->aboard->own;
    const Shoal__Track *station = step->observation->aboard->station;

    // Match the station's velocity, and add a correction towards its position.
    double north_mps = station->speed_mps * cos(station->heading_deg * RAD_PER_DEG) +
                       POSITION_GAIN * (station->north_m - own->north_m);
    double east_mps = station->speed_mps * sin(station->heading_deg * RAD_PER_DEG) +
                      POSITION_GAIN * (station->east_m - own->east_m);
    double error_deg = remainder(atan2(east_mps, north_mps) / RAD_PER_DEG - own->heading_deg, 360);
    shoal_set_heading(step->command,
                      own->heading_deg + fmax(-90, fmin(HEADING_GAIN * error_deg, 90)));
    shoal_set_speed(step->command, sqrt(north_mps * north_mps + east_mps * east_mps));
}

const shoal_controller_t shoal_controller = {
    .version = SHOAL_INTERFACE, .level = SHOAL__LEVEL__LEVEL_BEHAVIOUR, .decide = decide};
