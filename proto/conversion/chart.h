// Converts a chart to and from the Chart message. The result shares the seabed's depth array with
// the argument; everything else is allocated in `arena`.
#pragma once

#include "core/arena.h"
#include "core/geo/chart.h"
#include "proto/wire.pb-c.h"

box_t box_from_message(const Shoal__Box *message);

Shoal__Chart *chart_to_message(arena_t *arena, const chart_t *chart);
chart_t chart_from_message(arena_t *arena, const Shoal__Chart *message);
