// The clock that times a vehicle's slots and traffic. It has a constant offset and rate error,
// drawn from the seed, which nothing on board corrects. Local time is the clock's reading, and true
// time is simulation time.
#pragma once

#include "agents/network/mac/mac_config.h"
#include "core/rng.h"

typedef struct {
    double offset_s, rate;
} drifting_clock_t;

static inline drifting_clock_t drifting_clock_new(const mac_config_t *mac,
                                                  const briefing_t *briefing) {
    rng_t rng = rng_create_stream(briefing->seed, "clock", "");
    double offset_s = rng_uniform_symmetric(&rng, mac->clock.offset_s);
    return (drifting_clock_t){offset_s,
                              1 + 1e-6 * rng_uniform_symmetric(&rng, mac->clock.drift_ppm)};
}

static inline double drifting_clock_to_local_s(drifting_clock_t clock, double true_s) {
    return clock.offset_s + clock.rate * true_s;
}

static inline double drifting_clock_to_true_s(drifting_clock_t clock, double local_s) {
    return (local_s - clock.offset_s) / clock.rate;
}
