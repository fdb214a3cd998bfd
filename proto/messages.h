// Short names for the generated messages, which are also what the world and the participants
// exchange within one process, and the quantities derived from them.
#pragma once

#include "core/arena.h"
#include "core/geo/chart.h"
#include "proto/memory/message_buffer.h"
#include "proto/recording.pb-c.h"
#include "proto/wire.pb-c.h"

enum { PROTOCOL_VERSION = 1 };

typedef Shoal__Briefing briefing_t;
typedef Shoal__Observation observation_t;
typedef Shoal__Command command_t;
typedef Shoal__Navigation navigation_t;
typedef Shoal__Reception reception_t;
typedef Shoal__Contact contact_t;
typedef Shoal__Wire wire_t;
typedef Shoal__Modem modem_t;
typedef Shoal__BodyKind body_kind_t;

#define BODY(name) SHOAL__BODY_KIND__BODY_KIND_##name
#define MILESTONE(name) SHOAL__MILESTONE__MILESTONE_##name
#define GOAL(name) SHOAL__GOAL_KIND__GOAL_KIND_##name
#define FATE(name) SHOAL__FATE__FATE_##name
#define INTERVENTION(name) SHOAL__INTERVENTION__KIND__KIND_##name
#define ACTUATORS(name) SHOAL__ACTUATORS__ACTUATORS_##name

enum { FATE_COUNT = FATE(DELIVERED) + 1 };

// The names used in outputs, indexed by enum value and terminated by NULL.
extern const char *const body_kind_names[4];
extern const char *const fate_names[FATE_COUNT + 1];

static inline double modem_compute_airtime_s(const modem_t *modem, size_t packet_bytes) {
    return modem->preamble_s + 8 * (double)packet_bytes / modem->bit_rate_bps;
}

static inline pose_t navigation_to_pose(const navigation_t *navigation) {
    return (pose_t){{navigation->north_m, navigation->east_m}, radians(navigation->heading_deg)};
}

// Returns the standard deviation, on each axis, of the position of a contact at `range_m`.
static inline double sonar_compute_noise_sd_m(const Shoal__Sonar *sonar, double range_m) {
    return max_double(sonar->noise_share * range_m, sonar->noise_floor_m);
}
