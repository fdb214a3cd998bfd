#include "agents/controller_host/observation_conversion.h"

Shoal__Track *convert_motion_to_track(processed_observation_t *processed, double time_s,
                                      const motion_state_t *motion) {
    return processed_add_track(processed, time_s, (pose_t){motion->position, motion->heading_rad},
                               motion->speed_mps);
}

void convert_datagram(processed_observation_t *processed, const datagram_t *datagram,
                      const briefing_t *briefing, double now_s) {
    Shoal__Message *message = processed_add_message(processed, datagram, briefing);
    beacon_t beacon;
    if (message && beacon_decode(&beacon, datagram, now_s))
        message->sender = convert_motion_to_track(processed, beacon.time_s, &beacon.motion);
}

void convert_inbox_reports(processed_observation_t *processed, const mission_t *mission,
                           double now_s) {
    for (size_t i = 0; i < processed->message.n_inbox; i++) {
        Shoal__Message *message = processed->message.inbox[i];
        bitstream_t bits = bitstream_make_reader(message->payload.data, message->payload.len);
        vehicle_report_t report = {0};
        if ((message->kind == DATAGRAM_KIND_REPORT || message->kind == DATAGRAM_KIND_SIGHTING) &&
            mission_code_report(&bits, mission, &report, now_s))
            message->sender =
                processed_add_track(processed, report.time_s, report.pose, report.speed_mps);
    }
}

void convert_task(processed_observation_t *processed, const task_order_t *task,
                  target_estimate_t target, double bearing_rad, double now_s) {
    Shoal__Task *message = processed->message.task = &processed->task;
    shoal__task__init(message);
    message->capture = task->stage == STAGE(CAPTURE);
    message->target =
        processed_add_velocity_track(processed, now_s, target.position, target.velocity);
    message->fix_age_s = clear_negative_zero(target.age_s);
    message->bearing_deg = rad_to_compass_deg(bearing_rad);
}
