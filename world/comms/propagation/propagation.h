// The propagation extension point: how sound travels from a source to a receiver. Packets and
// jammers both use it. A model is one file in this directory, and one entry in propagation.c.
#pragma once

#include "core/geo/chart.h"

typedef struct propagation_model propagation_model_t;

typedef struct {
    const propagation_model_t *model;
    double spreading; // the exponent of the geometric spreading loss
} propagation_settings_t;

// One end of a link, and the water there.
typedef struct {
    vec_t position;
    double depth_m;
    double sound_speed_mps, absorption_db_per_km;
} propagation_endpoint_t;

typedef struct {
    const propagation_settings_t *settings;
    const chart_t *chart;
    propagation_endpoint_t source, receiver;
    double range_m; // the straight-line distance between the endpoints
    double time_s;
} propagation_link_t;

typedef struct {
    double delay_s;  // of the first path
    double spread_s; // from the first path to the last; it lengthens the packet at the receiver
    double effective_speed_mps; // range_m / delay_s, which biases a measured range
} propagation_delay_t;

// Every function is required, and must be pure. They are separate because the channel needs the
// delay of every link, but the gain and the occlusion only of links within range.
struct propagation_model {
    const char *name;

    // Returns the transmission loss as a linear gain: the received power divided by that at 1 m.
    double (*compute_gain)(const propagation_link_t *link);

    propagation_delay_t (*compute_delay)(const propagation_link_t *link);

    // Returns whether an obstacle or the seabed blocks every path.
    bool (*is_blocked)(const propagation_link_t *link);

    // Returns a range beyond which a source with `power_at_1m` is never received above `min_power`,
    // in water that absorbs at least `min_absorption_db_per_km`. It bounds spatial index queries.
    double (*compute_max_range_m)(const propagation_settings_t *settings, double power_at_1m,
                                  double min_power, double min_absorption_db_per_km);
};

// The first model is the default. The array ends with NULL.
extern const propagation_model_t *const propagation_models[];
