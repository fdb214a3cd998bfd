#include "world/notes.h"

#include "proto/command.h"

#include <ctype.h>
#include <stdio.h>

#define NOTE_PREFIX "note:"

// Every kind that the world passes to world_observer_emit_event. A test compares this list with the
// sources.
static const char *const world_event_kinds[] = {
    "battery_empty", "capture", "clear",     "collision", "delivery", "detect", "end",
    "failsafe",      "fault",   "fault_end", "grounded",  "rejoin",   "stage"};

static const char *skip_to_letter(const char *text) {
    while (*text && !isalpha((unsigned char)*text))
        text++;
    return text;
}

// Compares only the ASCII letters, without their case, since viewers reformat a kind.
static bool has_same_letters(const char *a, const char *b) {
    for (;; a++, b++) {
        a = skip_to_letter(a);
        b = skip_to_letter(b);
        if (tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return false;
        if (!*a)
            return true;
    }
}

static bool is_world_event_kind(const char *kind) {
    for (size_t i = 0; i < COUNT_OF(world_event_kinds); i++)
        if (has_same_letters(kind, world_event_kinds[i]))
            return true;
    return false;
}

void notes_emit_event(const world_observer_t *observer, const char *id, const Shoal__Note *note) {
    if (!observer->on_event)
        return;
    char kind[sizeof NOTE_PREFIX + MAX_NOTE_BYTES];
    snprintf(kind, sizeof kind, "%s%s", is_world_event_kind(note->kind) ? NOTE_PREFIX : "",
             note->kind);
    world_observer_emit_event(observer, kind, id, note->detail);
}
