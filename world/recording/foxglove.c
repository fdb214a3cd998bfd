#include "world/recording/foxglove.h"

Foxglove__PosesInFrame *foxglove_frame_new(arena_t *arena, size_t body_count) {
    Foxglove__PosesInFrame *frame = ARENA_NEW(arena, Foxglove__PosesInFrame, 1);
    foxglove__poses_in_frame__init(frame);
    frame->timestamp = ARENA_NEW(arena, Google__Protobuf__Timestamp, 1);
    google__protobuf__timestamp__init(frame->timestamp);
    frame->frame_id = "world";
    frame->n_poses = body_count;
    frame->poses = ARENA_NEW(arena, Foxglove__Pose *, body_count);
    for (size_t i = 0; i < body_count; i++) {
        struct parts {
            Foxglove__Pose pose;
            Foxglove__Vector3 position;
            Foxglove__Quaternion orientation;
        } *parts = ARENA_NEW(arena, struct parts, 1);
        *parts = (struct parts){FOXGLOVE__POSE__INIT, FOXGLOVE__VECTOR3__INIT,
                                FOXGLOVE__QUATERNION__INIT};
        parts->pose.position = &parts->position;
        parts->pose.orientation = &parts->orientation;
        frame->poses[i] = &parts->pose;
    }
    return frame;
}

// Returns the cosine and sine of half of `angle_deg`, as north and east respectively.
static vec_t compute_half_angle_vector(double angle_deg) {
    return angle_deg == 0 ? (vec_t){1, 0} : vec_from_heading(radians(angle_deg / 2));
}

// Single precision suffices for display, and the zero mantissa bytes compress well.
void foxglove_frame_set_poses(Foxglove__PosesInFrame *frame, const Shoal__Poses *poses) {
    int64_t time_ns = llround(poses->time_s * 1e9);
    frame->timestamp->seconds = time_ns / 1000000000;
    frame->timestamp->nanos = (int32_t)(time_ns % 1000000000);
    for (size_t i = 0; i < frame->n_poses; i++) {
        Foxglove__Vector3 *position = frame->poses[i]->position;
        position->x = (float)poses->east_m[i];
        position->y = (float)poses->north_m[i];
        position->z = (float)-poses->depth_m[i];

        // With z up, yaw counts anticlockwise from east and pitch lowers the bow.
        vec_t roll = compute_half_angle_vector(poses->roll_deg[i]),
              pitch = compute_half_angle_vector(-poses->pitch_deg[i]),
              yaw = compute_half_angle_vector(90 - poses->heading_deg[i]);
        double w = roll.north * pitch.north, x = roll.east * pitch.north,
               y = roll.north * pitch.east, z = -roll.east * pitch.east;
        Foxglove__Quaternion *orientation = frame->poses[i]->orientation;
        orientation->w = (float)(yaw.north * w - yaw.east * z);
        orientation->x = (float)(yaw.north * x - yaw.east * y);
        orientation->y = (float)(yaw.north * y + yaw.east * x);
        orientation->z = (float)(yaw.north * z + yaw.east * w);
    }
}
