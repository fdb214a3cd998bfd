// Checks a command that arrives from a participant or a recording, before the world applies it.
#pragma once

#include "proto/messages.h"
#include "proto/stage_list.h"

// Returns whether the participant that `briefing` describes may send `command`. If not, `error`
// names the invalid field.
bool command_validate(const command_t *command, const briefing_t *briefing, error_info_t *error);

// Returns whether the stage indices of `command` and its belief are in `stages`. This is separate
// from command_validate because a briefing does not list the stages.
bool command_validate_stages(const command_t *command, const stage_list_t *stages,
                             error_info_t *error);

// The part of command_validate that checks `command->belief` and `command->plan`.
bool belief_validate(const command_t *command, const briefing_t *briefing, error_info_t *error);

// Returns whether the counts and values of `experience` are within their bounds.
bool experience_is_valid(const Shoal__Experience *experience);

// Rejects a non-empty `command->answer`, which only the agent that hosts a behaviour or policy
// reads.
bool command_validate_no_answer(const command_t *command, error_info_t *error);
