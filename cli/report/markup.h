// Escapes text and formats numbers and labels for HTML and SVG.
#pragma once

#include "core/arena.h"

#include <stdio.h>

// Writes `text` escaped for use as an element's content or an attribute's value.
void markup_write_escaped(FILE *out, const char *text);

// Formats `value` with three significant digits, or its whole integer part if that is longer, and
// with thousands separators. NaN gives a dash.
const char *markup_format_number(arena_t *arena, double value);

// Formats `value` with exactly `decimals` decimal places, for numbers that are compared side by
// side.
const char *markup_format_fixed(arena_t *arena, double value, int decimals);

// Returns the number of decimal places that gives `value` three significant digits, at most 9.
int markup_get_decimals(double value);

// Converts the `name` of a key or a metric to a label: "time_to_detect_s" gives "Time to detect
// (s)".
const char *markup_format_label(arena_t *arena, const char *name);
