// Typed events that sensors and physics publish and evaluators subscribe to, so that neither side
// includes the other. Delivery is synchronous. The rows of events.csv are separate: see
// world_observer_t.
#pragma once

#include "core/geo/raster.h"
#include "proto/messages.h"

// Each comment names the member of world_event_t that the kind sets.
typedef enum {
    WORLD_EVENT_PING,             // `ping`: the vehicle's sonar pinged.
    WORLD_EVENT_TARGET_DETECTION, // The vehicle's sonar detected the target.
    WORLD_EVENT_CAMERA_FRAME,     // `is_leader_in_view`: the vehicle's cameras were sampled.
    WORLD_EVENT_POSITION_ERROR,   // `position_error`: the vehicle acted on a position estimate.
    WORLD_EVENT_MILESTONE,        // `milestone`: the vehicle reported progress on its route.
    WORLD_EVENT_POSTING,          // `posting`: the vehicle created an addressed message.
    WORLD_EVENT_RECEPTION,        // `reception`: the vehicle received a packet.
    WORLD_EVENT_COLLISION,        // `collision`: the vehicle collided; published once per pair.
    WORLD_EVENT_ALTITUDE_MINIMUM, // `altitude_m`: the vehicle's lowest altitude so far.
    WORLD_EVENT_GROUNDING,        // The vehicle hit the seabed.
    WORLD_EVENT_BATTERY_EMPTY,    // The vehicle's battery became empty.
    WORLD_EVENT_FAILSAFE,         // The participant whose seat is `vehicle` entered failsafe.
    WORLD_EVENT_ENERGY_TOTALS,    // `energy`: published once per vehicle when the run ends.
    WORLD_EVENT_PACKET_TOTALS,    // `packets`: published once when the run ends; no vehicle.
    WORLD_EVENT_KIND_COUNT
} world_event_kind_t;

// The event and everything it points to are valid only while the handler runs.
typedef struct {
    world_event_kind_t kind;
    size_t vehicle; // The address of the vehicle concerned.
    union {
        struct {
            const sector_t *sector;
            double period_s;
        } ping;
        bool is_leader_in_view;
        vec_t position_error; // The estimate minus the true position, in metres.
        Shoal__Milestone milestone;
        const Shoal__Posting *posting;
        const reception_t *reception;
        struct {
            size_t other_index; // The other vehicle's address; at least vehicle_count otherwise.
            const char *other_name;
        } collision;
        double altitude_m;
        struct {
            double total_wh, propulsion_j, modem_j, used_fraction;
        } energy;
        struct {
            uint64_t sent_count;
            uint64_t delivered_count; // A packet counts once per receiver.
        } packets;
    };
} world_event_t;

typedef void world_event_handler_t(void *context, const world_event_t *event);

typedef struct {
    world_event_handler_t *handler;
    void *context;
} world_event_subscriber_t;

// The subscribers of each kind of event. A zeroed bus is valid and has none.
typedef struct {
    LIST_OF(world_event_subscriber_t) subscribers[WORLD_EVENT_KIND_COUNT];
} world_event_bus_t;

static inline void world_event_subscribe(arena_t *arena, world_event_bus_t *bus,
                                         world_event_kind_t kind,
                                         world_event_subscriber_t subscriber) {
    *LIST_PUSH(arena, bus->subscribers[kind]) = subscriber;
}

// Calls the handlers for the event's kind, in order of subscription.
static inline void world_event_publish(const world_event_bus_t *bus, const world_event_t *event) {
    const world_event_subscriber_t *subscribers = bus->subscribers[event->kind].items;
    size_t subscriber_count = bus->subscribers[event->kind].count;
    for (size_t i = 0; i < subscriber_count; i++)
        subscribers[i].handler(subscribers[i].context, event);
}

// Publishes an event of `event_kind`. The remaining arguments are designated initialisers.
#define WORLD_EVENT_PUBLISH(bus, event_kind, ...)                                                  \
    world_event_publish(bus, &(world_event_t){.kind = (event_kind), __VA_ARGS__})
