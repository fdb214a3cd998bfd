#include "world/dynamics/energy.h"

#define UPDATE_PERIOD_S 1.0
#define JOULES_PER_WH 3600.0

typedef struct {
    const battery_settings_t *battery;
    double propulsion_j, modem_j, other_j;
    double counted_airtime_s; // the airtime already included in modem_j
    // The sonar's on-time not yet included in other_j, minus the current time while it is on.
    double pending_sonar_s;
    bool is_sonar_on;
} vehicle_energy_t;

struct energy {
    const channel_settings_t *modem;
    world_state_t *state;
    dynamics_batch_t *dynamics;
    const channel_t *channel;
    const world_observer_t *observer;
    const world_event_bus_t *events;
    vehicle_energy_t *vehicles;
    double last_update_s;
    int64_t period_ticks;
};

energy_t *energy_new(arena_t *arena, const vehicle_list_t *vehicles,
                     const channel_settings_t *modem, world_state_t *state,
                     dynamics_batch_t *dynamics, const channel_t *channel,
                     const world_observer_t *observer, const world_event_bus_t *events) {
    energy_t *energy = ARENA_NEW(arena, energy_t, 1);
    *energy = (energy_t){.modem = modem,
                         .state = state,
                         .dynamics = dynamics,
                         .channel = channel,
                         .observer = observer,
                         .events = events,
                         .vehicles = ARENA_NEW(arena, vehicle_energy_t, state->vehicle_count),
                         .period_ticks = time_to_tick_ceil(UPDATE_PERIOD_S, state->step_s)};
    for (size_t i = 0; i < state->vehicle_count; i++)
        energy->vehicles[i].battery = &vehicles->items[i].group->battery;
    return energy;
}

void energy_set_sonar_on(energy_t *energy, size_t vehicle, bool is_on) {
    vehicle_energy_t *usage = &energy->vehicles[vehicle];
    usage->pending_sonar_s += (usage->is_sonar_on - is_on) * energy->state->time_s;
    usage->is_sonar_on = is_on;
}

static double get_consumed_wh(const vehicle_energy_t *usage) {
    return (usage->propulsion_j + usage->modem_j + usage->other_j) * (1 / JOULES_PER_WH);
}

double energy_get_used_fraction(const energy_t *energy, size_t vehicle) {
    const vehicle_energy_t *usage = &energy->vehicles[vehicle];
    double capacity_wh = usage->battery->capacity_wh;
    return capacity_wh > 0 ? min_double(get_consumed_wh(usage) / capacity_wh, 1) : 0;
}

static void integrate_consumption(const energy_t *energy, size_t vehicle, double elapsed_s) {
    vehicle_energy_t *usage = &energy->vehicles[vehicle];
    const battery_settings_t *battery = usage->battery;
    double throttle = dynamics_get_throttle(energy->dynamics, vehicle);
    double transmit_s = channel_get_airtime_s(energy->channel, vehicle) - usage->counted_airtime_s;
    double sonar_offset_s = usage->is_sonar_on ? energy->state->time_s : 0;
    usage->propulsion_j += battery->propulsion_w * throttle * throttle * throttle * elapsed_s;
    usage->modem_j +=
        energy->modem->send_w * transmit_s + energy->modem->listen_w * (elapsed_s - transmit_s);
    usage->other_j +=
        battery->hotel_w * elapsed_s + battery->sonar_w * (usage->pending_sonar_s + sonar_offset_s);
    usage->counted_airtime_s += transmit_s;
    usage->pending_sonar_s = -sonar_offset_s;
}

int64_t energy_step(energy_t *energy) {
    const world_state_t *state = energy->state;
    for (size_t i = 0; i < state->vehicle_count; i++) {
        body_t *body = &state->bodies[i];
        const vehicle_energy_t *usage = &energy->vehicles[i];
        if (body->is_lost)
            continue;
        integrate_consumption(energy, i, state->time_s - energy->last_update_s);
        if (usage->battery->capacity_wh > 0 &&
            get_consumed_wh(usage) >= usage->battery->capacity_wh) {
            dynamics_disable_vehicle(energy->dynamics, body, i);
            world_observer_emit_event(energy->observer, "battery_empty", body->id, "");
            WORLD_EVENT_PUBLISH(energy->events, WORLD_EVENT_BATTERY_EMPTY, .vehicle = i);
        }
    }
    energy->last_update_s = state->time_s;
    return state->tick + energy->period_ticks;
}

void energy_finish(energy_t *energy) {
    if (energy->state->tick > 0)
        energy_step(energy);
    for (size_t i = 0; i < energy->state->vehicle_count; i++) {
        const vehicle_energy_t *usage = &energy->vehicles[i];
        WORLD_EVENT_PUBLISH(energy->events, WORLD_EVENT_ENERGY_TOTALS, .vehicle = i,
                            .energy = {.total_wh = get_consumed_wh(usage),
                                       .propulsion_j = usage->propulsion_j,
                                       .modem_j = usage->modem_j,
                                       .used_fraction = energy_get_used_fraction(energy, i)});
    }
}
