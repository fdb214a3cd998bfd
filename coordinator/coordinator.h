// The coordinator extension point. A coordinator is the mission computer of whichever vehicle
// leads. To add one, define a coordinator_t in its own file and list it in coordinator.c.
#pragma once

#include "proto/stage_list.h"
#include "proto/transport/participant.h"

typedef struct {
    const char *name;
    // Returns the name of stage `stage_index`, counting from 1, or NULL after the last stage.
    const char *(*get_stage_name)(uint32_t stage_index);
    // Returns whether this coordinator handles `briefing`, the briefing of the coordinator's seat.
    bool (*is_applicable)(const briefing_t *briefing);
    // These have the same contract as in participant_t.
    void *(*create)(arena_t *arena, const briefing_t *briefing, error_info_t *error);
    const command_t *(*decide)(void *state, const observation_t *observation);
} coordinator_t;

// Returns the first registered coordinator that applies to `briefing`. There is always one.
const coordinator_t *coordinator_select(const briefing_t *briefing);

// Returns the stage names of `coordinator`. The list is allocated in `arena`.
stage_list_t coordinator_list_stages(arena_t *arena, const coordinator_t *coordinator);

// The participant that runs the coordinator which its briefing selects.
extern const participant_t coordinator_participant;
