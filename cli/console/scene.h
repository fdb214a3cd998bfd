// Builds a scene: the frames, trails, packets and plans that the page needs to draw a time
// interval.
#pragma once

#include "cli/console/recording_index.h"

// Returns the scene that begins at `start_s` and covers `duration_s`, or less if it would be too
// large; its "to_s" gives the actual end. The cost does not depend on the length of the run.
json_t *scene_build_json(recording_index_t *recording, double start_s, double duration_s);
