// The mission's acoustic messages. docs/acoustic-messages.md gives the layouts.
//
// Each mission_code_* function encodes or decodes, according to the mode of `stream`, and returns
// false if the message is truncated or invalid. Encoding rounds the message in place to the values
// that receivers decode. Times are encoded modulo nine hours, and decoded as the latest matching
// time up to `now_s`.
#pragma once

#include "agents/planning/mission/mission_config.h"
#include "core/math/kalman.h"
#include "proto/acoustic/bitstream.h"

enum {
    ROUTE_MAX_LEGS = 5,
    REPORT_MAX_FIXES = 2,
    ORDER_SERIAL_BITS = 12,
    ORDER_ACK_MASK = 63,
    MISSION_MAX_MESSAGE_BYTES = 72 // A route whose coordinates and lengths all need the long form.
};

// The indices of this mission's stages, which vehicles and task orders use.
#define STAGE(name) SHOAL__STAGE__STAGE_##name

typedef struct {
    uint32_t issuer_rank;
    uint32_t serial; // Starts at 1, and wraps to 0 after 4095.
} order_header_t;

// A section of the formation's route, with its start time.
typedef struct {
    order_header_t header;
    bool is_searching; // In the search formation, not in line.
    bool is_forming;   // The first leg is slow, so that the formation can assemble.
    double start_s;
    pose_t start;
    uint32_t leg_count;
    struct {
        double turn_rad, straight_m;
    } legs[ROUTE_MAX_LEGS];
    // If set, `follower_offsets` holds an optimised formation: ahead and to starboard of the
    // leader.
    bool has_custom_formation;
    vec_t follower_offsets[OPTIMISED_FORMATION_SIZE - 1];
} route_order_t;

// The team that pursues the target, and its approach bearings. It is empty in the search stage.
typedef struct {
    order_header_t header;
    uint32_t stage;
    uint32_t member_count;
    struct {
        uint32_t rank;
        double bearing_rad;        // From the target.
    } team[MISSION_MAX_TEAM_SIZE]; // While tracking, the first member trails the target.
    kalman_t target;
} task_order_t;

// Returns the index of vehicle `rank` in the team, or `member_count` if it is not a member.
static inline uint32_t task_order_find_member(const task_order_t *task, uint32_t rank) {
    uint32_t member_index = 0;
    while (member_index < task->member_count && task->team[member_index].rank != rank)
        member_index++;
    return member_index;
}

typedef struct {
    int64_t ping_index; // The fix's time divided by the ping period.
    vec_t position;
    double sd_m;
} target_fix_t;

typedef struct {
    uint32_t rank;
    double time_s;
    pose_t pose;
    double speed_mps;
    bool sonar_on;
    uint32_t route_ack, task_ack; // The low bits of the serials of its current orders.
    bool is_confirmed;            // The fixes are of the target, not unconfirmed contacts.
    uint32_t fix_count;
    target_fix_t fixes[REPORT_MAX_FIXES];
} vehicle_report_t;

bool mission_code_route_order(bitstream_t *stream, const mission_t *mission, route_order_t *route);
bool mission_code_task_order(bitstream_t *stream, const mission_t *mission, task_order_t *task,
                             double now_s);
bool mission_code_report(bitstream_t *stream, const mission_t *mission, vehicle_report_t *report,
                         double now_s);

// An encoded message, stored for retransmission.
typedef struct {
    size_t size;
    uint8_t bytes[MISSION_MAX_MESSAGE_BYTES];
} encoded_message_t;

static inline bytes_t encoded_message_get_bytes(encoded_message_t *message) {
    return (bytes_t){message->size, message->bytes};
}

// Copies `bytes` to `message`. Returns false if they are empty or exceed MISSION_MAX_MESSAGE_BYTES.
bool encoded_message_store(encoded_message_t *message, bytes_t bytes);

// Returns whether serial `a` was issued after `b`, allowing for wraparound.
bool order_is_newer(uint32_t a, uint32_t b);
