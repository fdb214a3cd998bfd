#include "agents/message_classes.h"

// Orders are sent first whatever their origin, then the vehicle's own messages, then relayed ones.
enum {
    PRIORITY_TASK = 1,
    PRIORITY_ROUTE,
    PRIORITY_SIGHTING,
    PRIORITY_REPORT,
    PRIORITY_DATA,
    PRIORITY_BEACON,
    PRIORITY_TELEMETRY,
    PRIORITY_FIX,
    RELAY_OFFSET // added to the priority of any relayed message but an order
};

// These messages describe a state, of which only the latest value matters. A sighting is a report
// that carries fixes of the target, so the two replace each other.
enum { GROUP_TASK = NO_REPLACEMENT + 1, GROUP_ROUTE, GROUP_REPORT, GROUP_BEACON, GROUP_FIX };

#define CLASS(name, relay_offset, ...)                                                             \
    [DATAGRAM_KIND_##name] = {.kind = DATAGRAM_KIND_##name,                                        \
                              .priority = PRIORITY_##name,                                         \
                              .relay_priority = PRIORITY_##name + (relay_offset),                  \
                              __VA_ARGS__}

const message_class_t builtin_message_classes[DATAGRAM_KIND_COUNT] = {
    CLASS(TASK, 0, .replacement_group = GROUP_TASK, .is_acknowledged = true),
    CLASS(ROUTE, 0, .replacement_group = GROUP_ROUTE, .is_acknowledged = true),
    CLASS(SIGHTING, RELAY_OFFSET, .replacement_group = GROUP_REPORT, .is_newest_first = true,
          .is_acknowledged = true),
    CLASS(REPORT, RELAY_OFFSET, .replacement_group = GROUP_REPORT, .is_newest_first = true,
          .is_acknowledged = true),
    CLASS(DATA, RELAY_OFFSET, .is_acknowledged = true),
    CLASS(BEACON, RELAY_OFFSET, .replacement_group = GROUP_BEACON, .is_acknowledged = true),
    CLASS(TELEMETRY, RELAY_OFFSET, .is_acknowledged = false),
    CLASS(FIX, RELAY_OFFSET, .replacement_group = GROUP_FIX, .is_acknowledged = true)};

const message_class_t *message_get_builtin_class(const datagram_t *datagram) {
    return &builtin_message_classes[datagram->kind];
}
