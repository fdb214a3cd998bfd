// Converts protobuf messages, binary data and text to JSON for the console page.
#pragma once

#include "proto/messages.h"

#include <jansson.h>

// Converts a protobuf-c `message`. Fields keep their names, bytes become base64, enums become
// numbers, and absent or non-finite values become null.
json_t *message_to_json(const void *message);

json_t *bytes_to_base64_json(const void *data, size_t size);

// Returns `text` as a JSON string. If it is not valid UTF-8, as an agent's note or a directory name
// may not be, its non-ASCII bytes become '?'.
json_t *text_to_json(const char *text);
