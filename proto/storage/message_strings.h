// Makes the strings of a message valid UTF-8. protobuf-c accepts any bytes, but other
// implementations reject the whole message.
#pragma once

#include "proto/messages.h"

// Returns `message` if all of its strings are valid, and otherwise a repaired copy in `arena`.
const void *message_strings_repair(arena_t *arena, const void *message);
