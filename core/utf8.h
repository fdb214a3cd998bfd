// Validates and repairs UTF-8 text, in place and without lengthening it.
#pragma once

#include <stdbool.h>

bool utf8_is_valid(const char *text);

// Returns whether `text` is valid UTF-8 without a C0 or C1 control character or DEL.
bool utf8_is_printable(const char *text);

// Removes an incomplete last character, which truncation to a byte limit leaves, and replaces every
// other invalid byte with `?`. Returns `text`.
char *utf8_repair(char *text);

// Like utf8_repair, and also replaces each control character, so that `text` cannot act on a
// terminal: white space with a space, and the others with `?`. Returns `text`.
char *utf8_make_printable(char *text);
