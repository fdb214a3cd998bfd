// Converts recorded poses to the east-north-up PosesInFrame message that Foxglove's 3D panel draws.
#pragma once

#include "proto/messages.h"

Foxglove__PosesInFrame *foxglove_frame_new(arena_t *arena, size_t body_count);
void foxglove_frame_set_poses(Foxglove__PosesInFrame *frame, const Shoal__Poses *poses);
