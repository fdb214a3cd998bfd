// Reports the fleet's energy consumption, its most depleted battery, and how many are empty.
#include "world/evaluation/incident_log.h"

#define JOULES_PER_WH 3600.0

enum { ENERGY_WH, PROPULSION_ENERGY_WH, MODEM_ENERGY_WH, BATTERY_USED, EMPTY_BATTERIES };

static const char *const metric_names[] = {
    [ENERGY_WH] = "energy_wh",
    [PROPULSION_ENERGY_WH] = "propulsion_energy_wh",
    [MODEM_ENERGY_WH] = "modem_energy_wh",
    [BATTERY_USED] = "battery_used",
    [EMPTY_BATTERIES] = "empty_batteries",
    NULL,
};

typedef struct {
    double total_wh, propulsion_j, modem_j, max_used_fraction;
} energy_totals_t;

typedef struct {
    energy_totals_t totals;
    energy_totals_t *vehicle_totals; // Indexed by address.
    incident_log_t empty_batteries;
} fleet_energy_t;

static void *create_fleet_energy(const evaluator_context_t *context, const void *settings) {
    (void)settings;
    fleet_energy_t fleet = {
        .vehicle_totals = ARENA_NEW(context->arena, energy_totals_t, context->state->vehicle_count),
        .empty_batteries = incident_log_new(context)};
    return arena_copy(context->arena, &fleet, sizeof fleet);
}

static void count_empty_battery(void *instance, const world_event_t *event) {
    fleet_energy_t *fleet = instance;
    incident_log_add(&fleet->empty_batteries, event->vehicle, "had an empty battery", NULL);
}

static void add_totals(energy_totals_t *totals, const world_event_t *event) {
    totals->total_wh += event->energy.total_wh;
    totals->propulsion_j += event->energy.propulsion_j;
    totals->modem_j += event->energy.modem_j;
    totals->max_used_fraction = max_double(totals->max_used_fraction, event->energy.used_fraction);
}

static void add_vehicle_totals(void *instance, const world_event_t *event) {
    fleet_energy_t *fleet = instance;
    add_totals(&fleet->totals, event);
    add_totals(&fleet->vehicle_totals[event->vehicle], event);
}

static void write_totals(const energy_totals_t *totals, double *values) {
    values[ENERGY_WH] = totals->total_wh;
    values[PROPULSION_ENERGY_WH] = totals->propulsion_j / JOULES_PER_WH;
    values[MODEM_ENERGY_WH] = totals->modem_j / JOULES_PER_WH;
    values[BATTERY_USED] = totals->max_used_fraction;
}

static void write_metrics(const void *instance, double *values) {
    const fleet_energy_t *fleet = instance;
    write_totals(&fleet->totals, values);
    values[EMPTY_BATTERIES] = (double)fleet->empty_batteries.total_count;
}

static void write_vehicle_metrics(const void *instance, size_t vehicle, double *values) {
    const fleet_energy_t *fleet = instance;
    write_totals(&fleet->vehicle_totals[vehicle], values);
    values[EMPTY_BATTERIES] = fleet->empty_batteries.counts[vehicle];
}

static void write_causes(const void *instance, metric_cause_t *causes) {
    const fleet_energy_t *fleet = instance;
    causes[EMPTY_BATTERIES] = fleet->empty_batteries.first;
}

const evaluator_t energy_evaluator = {
    .name = "energy",
    .metric_names = metric_names,
    .create = create_fleet_energy,
    .on_event = {[WORLD_EVENT_BATTERY_EMPTY] = count_empty_battery,
                 [WORLD_EVENT_ENERGY_TOTALS] = add_vehicle_totals},
    .write_metrics = write_metrics,
    .write_vehicle_metrics = write_vehicle_metrics,
    .write_causes = write_causes,
};
