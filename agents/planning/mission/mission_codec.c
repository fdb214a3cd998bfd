#include "agents/planning/mission/mission_codec.h"

#include <string.h>

enum { POSITION_BITS = 18, LONG_POSITION_BITS = 32, TIME_BITS = 16, MAX_FIX_AGE = 63 };

// The value of a POSITION_BITS field that announces a LONG_POSITION_BITS field.
enum { POSITION_ESCAPE = (1 << POSITION_BITS) - 1 };

// The long field spans 5e8 m each way, which is more than a vehicle travels in MAX_DURATION_S.
#define LONG_POSITION_STEP_M 0.25

#define TIME_STEP_S 0.5

// Positions are encoded over twice the area's longer side, about its centre.
static double get_position_resolution_m(const mission_t *mission) {
    vec_t size = box_get_size(mission->chart.area);
    return 2 * max_double(size.north, size.east) / (1 << POSITION_BITS);
}

// Codes a coordinate or a length as a count of `step_m` from `low_m`. A value outside the range of
// that count is coded as POSITION_ESCAPE, followed by its signed distance from `low_m`.
static void code_distance(bitstream_t *stream, double *value_m, double low_m, double step_m) {
    uint32_t step_count = POSITION_ESCAPE;
    if (!stream->is_reading) {
        double scaled = (*value_m - low_m) / step_m + 0.5;
        if (scaled >= 0 && scaled < POSITION_ESCAPE)
            step_count = (uint32_t)scaled;
    }
    bitstream_code_unsigned(stream, &step_count, POSITION_BITS);
    if (step_count != POSITION_ESCAPE) {
        *value_m = low_m + step_count * step_m;
        return;
    }
    double half_range_m = LONG_POSITION_STEP_M * (1U << (LONG_POSITION_BITS - 1));
    bitstream_code_quantised(stream, value_m, low_m - half_range_m, LONG_POSITION_STEP_M,
                             LONG_POSITION_BITS);
}

static void code_position(bitstream_t *stream, const mission_t *mission, vec_t *position) {
    double step_m = get_position_resolution_m(mission),
           half_range_m = step_m * (1 << (POSITION_BITS - 1));
    vec_t centre = box_get_centre(mission->chart.area);
    code_distance(stream, &position->north, centre.north - half_range_m, step_m);
    code_distance(stream, &position->east, centre.east - half_range_m, step_m);
}

static void code_past_time(bitstream_t *stream, double *time_s, double now_s) {
    int64_t now_ticks = time_to_tick_floor(now_s, TIME_STEP_S), mask = (1 << TIME_BITS) - 1;
    uint32_t low_bits =
        stream->is_reading ? 0 : (uint32_t)(time_to_tick_floor(*time_s, TIME_STEP_S) & mask);
    bitstream_code_unsigned(stream, &low_bits, TIME_BITS);
    *time_s = (double)(now_ticks - ((now_ticks - low_bits) & mask)) * TIME_STEP_S;
}

static void code_order_header(bitstream_t *stream, const mission_t *mission,
                              order_header_t *header) {
    bitstream_code_bounded(stream, &header->issuer_rank, mission->vehicle_count - 1);
    bitstream_code_unsigned(stream, &header->serial, ORDER_SERIAL_BITS);
}

bool mission_code_route_order(bitstream_t *stream, const mission_t *mission, route_order_t *route) {
    code_order_header(stream, mission, &route->header);
    bitstream_code_bool(stream, &route->is_searching);
    bitstream_code_bool(stream, &route->is_forming);
    bitstream_code_quantised(stream, &route->start_s, 0, 1, 25);
    code_position(stream, mission, &route->start.position);
    bitstream_code_angle(stream, &route->start.heading_rad, 16);
    bitstream_code_bounded(stream, &route->leg_count, ROUTE_MAX_LEGS);
    for (uint32_t i = 0; i < route->leg_count; i++) {
        bitstream_code_quantised(stream, &route->legs[i].turn_rad, -2 * PI, 4 * PI / (1 << 16), 16);
        code_distance(stream, &route->legs[i].straight_m, 0, get_position_resolution_m(mission));
    }
    bitstream_code_bool(stream, &route->has_custom_formation);
    for (size_t i = 0; route->has_custom_formation && i < COUNT_OF(route->follower_offsets); i++) {
        bitstream_code_quantised(stream, &route->follower_offsets[i].north, -8192, 4, 12);
        bitstream_code_quantised(stream, &route->follower_offsets[i].east, -8192, 4, 12);
    }
    return !stream->has_error && route->leg_count > 0 &&
           (!route->has_custom_formation || mission->vehicle_count == OPTIMISED_FORMATION_SIZE);
}

bool mission_code_task_order(bitstream_t *stream, const mission_t *mission, task_order_t *task,
                             double now_s) {
    code_order_header(stream, mission, &task->header);
    bitstream_code_bounded(stream, &task->stage, STAGE(CAPTURE));
    bitstream_code_bounded(stream, &task->member_count, MISSION_MAX_TEAM_SIZE);
    for (uint32_t i = 0; i < task->member_count; i++) {
        bitstream_code_bounded(stream, &task->team[i].rank, mission->vehicle_count - 1);
        bitstream_code_angle(stream, &task->team[i].bearing_rad, 8);
    }
    if (task->member_count) {
        code_past_time(stream, &task->target.time_s, now_s);
        code_position(stream, mission, &task->target.position);
        bitstream_code_quantised(stream, &task->target.velocity.north, -12.8, 0.1, 8);
        bitstream_code_quantised(stream, &task->target.velocity.east, -12.8, 0.1, 8);
    }
    return !stream->has_error;
}

bool mission_code_report(bitstream_t *stream, const mission_t *mission, vehicle_report_t *report,
                         double now_s) {
    bitstream_code_bounded(stream, &report->rank, mission->vehicle_count - 1);
    code_past_time(stream, &report->time_s, now_s);
    code_position(stream, mission, &report->pose.position);
    bitstream_code_angle(stream, &report->pose.heading_rad, 8);
    bitstream_code_quantised(stream, &report->speed_mps, 0, mission->max_speed_mps / 60, 6);
    bitstream_code_bool(stream, &report->sonar_on);
    bitstream_code_bounded(stream, &report->route_ack, ORDER_ACK_MASK);
    bitstream_code_bounded(stream, &report->task_ack, ORDER_ACK_MASK);
    bitstream_code_bool(stream, &report->is_confirmed);
    bitstream_code_bounded(stream, &report->fix_count, REPORT_MAX_FIXES);

    // The report's time was rounded down, so a fix may be slightly later than it.
    int64_t last_ping_index =
        time_to_tick_floor(report->time_s + TIME_STEP_S, mission->briefing->sonar->ping_s);
    for (target_fix_t *fix = report->fixes; fix < report->fixes + report->fix_count; fix++) {
        uint32_t age = stream->is_reading ? 0 : (uint32_t)(last_ping_index - fix->ping_index);
        bitstream_code_bounded(stream, &age, MAX_FIX_AGE);
        fix->ping_index = last_ping_index - age;
        code_position(stream, mission, &fix->position);
        bitstream_code_quantised(stream, &fix->sd_m, 2, 2, 6);
    }
    return !stream->has_error;
}

bool encoded_message_store(encoded_message_t *message, bytes_t bytes) {
    if (!bytes.len || bytes.len > sizeof message->bytes)
        return false;
    message->size = bytes.len;
    memmove(message->bytes, bytes.data, bytes.len);
    return true;
}

bool order_is_newer(uint32_t a, uint32_t b) {
    uint32_t difference = (a - b) & ((1U << ORDER_SERIAL_BITS) - 1);
    return difference > 0 && difference < 1U << (ORDER_SERIAL_BITS - 1);
}
