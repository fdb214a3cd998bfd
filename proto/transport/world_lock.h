// Lets the processes of a deployment that never restarts its world, such as Compose, exit with it
// instead of timing out. The world locks the file that SHOAL_WORLD_LOCK names until it exits.
// Without that variable, these functions do nothing.
#pragma once

#include "core/error.h"

// Takes the lock for the lifetime of this process.
bool world_lock_acquire(error_info_t *error);

// Returns whether a world has held the lock and has exited.
bool world_lock_is_released(void);
