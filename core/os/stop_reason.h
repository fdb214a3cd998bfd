// Tells a launched world why its launcher sends it SIGTERM. The reason is a file that the launcher
// and its children share, so it is complete before the signal arrives.
#pragma once

#include "core/error.h"

// Sets the file's path for this process and the children that it starts afterwards.
void stop_reason_set_path(const char *path);

// Stores `reason`, unless one is stored already or no path is set.
void stop_reason_write(const char *reason);

// Sets `reason` to the stored one. Returns false if there is none.
bool stop_reason_read(error_info_t *reason);
