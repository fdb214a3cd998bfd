#include "core/os/progress.h"

#include "core/math/maths.h"
#include "core/os/process.h"

#include <unistd.h>

#define LOG_INTERVAL_S 10.0
#define REDRAW_INTERVAL_S 0.2

enum { BAR_WIDTH = 20 };

progress_bar_t progress_begin(void) {
    return (progress_bar_t){isatty(STDERR_FILENO), process_get_monotonic_time_s()};
}

bool progress_is_redraw_due(const progress_bar_t *bar) {
    return process_get_monotonic_time_s() - bar->last_draw_s >
           (bar->is_terminal ? REDRAW_INTERVAL_S : LOG_INTERVAL_S);
}

void progress_draw(progress_bar_t *bar, double fraction, const char *text) {
    char cells[BAR_WIDTH + 1] = "";
    for (int i = 0; i < BAR_WIDTH; i++)
        cells[i] = i < fraction * BAR_WIDTH ? '#' : '.';
    fprintf(stderr, "%s[%s] %3.0f%% %s%c", bar->is_terminal ? "\r\033[K" : "", cells,
            floor(100 * min_double(fraction, 1)), text, bar->is_terminal ? ' ' : '\n');
    bar->last_draw_s = process_get_monotonic_time_s();
}

void progress_end(const progress_bar_t *bar) {
    if (bar->is_terminal)
        fputs("\r\033[K", stderr);
}
