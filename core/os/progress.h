// A progress bar on standard error: redrawn in place on a terminal, and otherwise logged
// periodically.
#pragma once

#include <stdbool.h>

typedef struct {
    bool is_terminal;
    double last_draw_s;
} progress_bar_t;

progress_bar_t progress_begin(void);

// Returns whether the redraw interval has elapsed since the last draw.
bool progress_is_redraw_due(const progress_bar_t *bar);

// Draws the bar at `fraction`, from 0 to 1, followed by `text`.
void progress_draw(progress_bar_t *bar, double fraction, const char *text);

// Clears the bar from a terminal.
void progress_end(const progress_bar_t *bar);
