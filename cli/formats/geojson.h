// Writes a run as GeoJSON (RFC 7946): each body's track, key events, and the chart's areas and
// obstacles.
#pragma once

#include "proto/messages.h"

#include <stdio.h>

typedef struct geojson geojson_t;

// Returns an empty collection for `run`. The projection of `chart` must have an origin.
geojson_t *geojson_new(arena_t *arena, const Shoal__Run *run, const chart_t *chart);

// Appends a point to each body's track. A track is one feature, so its points stay in memory until
// geojson_write, at 32 bytes each.
void geojson_add_poses(geojson_t *geojson, const Shoal__Poses *poses);

// Adds a point feature if `event` is a grounding, an empty battery, a collision, a detection or a
// capture.
void geojson_add_event(geojson_t *geojson, const Shoal__Event *event);

void geojson_write(const geojson_t *geojson, FILE *out);
