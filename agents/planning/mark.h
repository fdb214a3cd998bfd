// A mark is one waypoint of an itinerary.
#pragma once

#include "proto/messages.h"

typedef Shoal__Mark mark_t;

#define MARK(name) SHOAL__MARK__KIND__KIND_##name

static inline mark_t mark_new(Shoal__Mark__Kind kind, vec_t position, double depth_m,
                              double speed_mps) {
    mark_t mark = SHOAL__MARK__INIT;
    mark.kind = kind;
    mark.north_m = position.north;
    mark.east_m = position.east;
    mark.depth_m = depth_m;
    mark.speed_mps = speed_mps;
    return mark;
}

static inline vec_t mark_get_position(const mark_t *mark) {
    return (vec_t){mark->north_m, mark->east_m};
}

// A spiral is a corner with a `pass_m`. The vehicle circles it until its depth error is at most
// `pass_m`.
static inline bool mark_is_spiral(const mark_t *mark) {
    return mark->kind == MARK(CORNER) && mark->pass_m > 0;
}
