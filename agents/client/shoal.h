// Shoal's interface for a controller in C. The same source builds as a plugin or as a program:
//
//     cc -shared -fPIC mine.c $(pkg-config --cflags --libs shoal) -o mine.so
//     cc mine.c $(pkg-config --cflags --libs shoal) -o mine
//
// The messages are protobuf-c's structs for wire.proto and guest.proto, which docs/protocol.md
// describes.
#pragma once

#include "proto/layout.h"
#include "proto/wire.pb-c.h"

#include <stdbool.h>

// The upper 32 bits change with this interface, and the lower 32 with the layout of any message.
#define SHOAL_INTERFACE ((uint64_t)1 << 32 | SHOAL_LAYOUT)

// One decision. The caller owns everything that it points to, and only `briefing` remains valid
// after `decide` returns.
typedef struct shoal_step {
    const Shoal__Briefing *briefing;
    const Shoal__Observation *observation;
    // The output of `decide`. It starts with the tick and seat set, no controls, and a wake-up at
    // the next tick.
    Shoal__Command *command;
    // The output of `decide` at SHOAL__LEVEL__LEVEL_POLICY, computed from
    // observation->aboard->inputs.
    float *actions;
    // `transmit` sends a raw packet at the time `at_s`. `post` queues a message in the network
    // layer, for the address `to` or for SHOAL_EVERYONE. `note` records an event. Each copies its
    // arguments.
    void (*transmit)(struct shoal_step *step, double at_s, const void *packet, size_t bytes);
    void (*post)(struct shoal_step *step, uint32_t to, const void *payload, size_t bytes);
    void (*note)(struct shoal_step *step, const char *text);
} shoal_step_t;

#define SHOAL_EVERYONE UINT32_MAX

// A batch calls these functions on several threads, so keep all mutable data in `state`.
typedef struct {
    uint64_t version; // SHOAL_INTERFACE
    Shoal__Level level;
    size_t state_bytes; // the size of `state`, which is zeroed for each vehicle of each run
    void (*decide)(void *state, shoal_step_t *step);
    // These may be NULL. `start` returns NULL on success, or an error message.
    const char *(*start)(void *state, const Shoal__Briefing *briefing);
    void (*stop)(void *state, const char *outcome);
} shoal_controller_t;

// The symbol that a plugin must define.
extern const shoal_controller_t shoal_controller __attribute__((visibility("default")));

// The main function of a standalone program: connects to a world, and runs `controller` until the
// run ends. Accepts --connect, --key, --id and --wall-clock, handles SIGINT and SIGTERM, and
// returns the exit status.
int shoal_client_main(const shoal_controller_t *controller, int argc, char **argv);

static inline void shoal_set_heading(Shoal__Command *command, double heading_deg) {
    command->steer_case = SHOAL__COMMAND__STEER_HEADING_DEG;
    command->heading_deg = heading_deg;
}

static inline void shoal_set_speed(Shoal__Command *command, double speed_mps) {
    command->drive_case = SHOAL__COMMAND__DRIVE_SPEED_MPS;
    command->speed_mps = speed_mps;
}

static inline void shoal_set_depth(Shoal__Command *command, double depth_m) {
    command->dive_case = SHOAL__COMMAND__DIVE_DEPTH_M;
    command->depth_m = depth_m;
}

static inline void shoal_set_sonar(Shoal__Command *command, bool on) {
    command->sonar_case = SHOAL__COMMAND__SONAR_SONAR_ON;
    command->sonar_on = on;
}
