// Faults and their schedule. A kind of fault is one file in faults/ and one entry in fault.c.
#pragma once

#include "core/config/settings.h"
#include "core/rng.h"
#include "proto/stage_list.h"
#include "world/state.h"
#include "world/vehicle_config.h"

typedef struct {
    int kind;
    int stage_index; // In the scenario's stage list; -1 if unset.
    double at_s, for_s;
    string_list_t vehicles;

    settings_scope_t *scope;
    void *settings;    // The values of the kind's own keys.
    bool *is_affected; // Indexed by vehicle address.
} fault_t;

// One packet in transit to one receiver.
typedef struct {
    size_t sender, receiver;
    double sent_s;         // When transmission began.
    double start_s, end_s; // The interval of arrival at the receiver.
    vec_t receiver_position;
    rng_t link_rng; // The same stream for every packet of this sender and receiver.
} link_transit_t;

// The combined effect of the active faults on one link_transit_t.
typedef struct {
    bool is_link_down;
    double delivery_probability;
    double delay_s;
    double jamming_power; // In the units of get_received_power.
    // Returns the power that the receiver of `transit` gets from a modem at `source_position`, as a
    // multiple of the ambient noise.
    double (*get_received_power)(const void *context, const link_transit_t *transit,
                                 vec_t source_position);
    const void *power_context;
} impairment_t;

// A kind of fault. Any function may be NULL.
typedef struct {
    const char *name; // The value of `faults.N.kind`.
    const setting_t *keys;
    size_t settings_size;
    bool is_permanent;   // The fault accepts no `for_s`, and cannot be cleared once active.
    bool disables_modem; // The affected vehicles neither transmit nor receive.
    // The fault impairs the packets that are sent while it is active, not those that arrive.
    bool applies_at_transmission;
    bool (*check)(const fault_t *fault, const vehicle_list_t *vehicles);
    void (*on_start)(body_t *body); // Called for each affected vehicle when the fault begins.
    void (*impair_link)(const fault_t *fault, const link_transit_t *transit,
                        impairment_t *impairment);
    bool (*disables_sensor)(const fault_t *fault, size_t sensor_index);
} fault_kind_t;

extern const setting_t fault_keys[];
extern const fault_kind_t *const fault_kinds[]; // Ends with NULL.

// Binds the keys of the fault's kind to `scope`.
bool fault_bind(fault_t *fault, settings_scope_t *scope);

// Resolves the `stage` key of a bound fault into `stage_index`. Returns false if it names no stage.
bool fault_resolve_stage(fault_t *fault, const stage_list_t *stages);

// Validates a bound fault, and resolves its vehicle ids into `is_affected`.
bool fault_check(arena_t *arena, fault_t *fault, const vehicle_list_t *vehicles);

// Returns the address of the vehicle that the bound setting `*id` names. If there is none, reports
// an error at that key and returns -1.
int64_t fault_resolve_address(const fault_t *fault, const char *const *id,
                              const vehicle_list_t *vehicles);

// A negligible duration that still exceeds the rounding error of a simulation time.
#define TIME_EPSILON_S 1e-6

// The state of one fault in one run.
typedef struct {
    const fault_t *fault;
    double start_s, end_s; // Infinite until the fault's stage starts.
    enum { FAULT_PENDING, FAULT_ACTIVE, FAULT_ENDED } phase;
} fault_instance_t;

typedef LIST_OF(fault_instance_t) fault_schedule_t;

// Schedules `fault`. Its `at_s` is measured from `now_s`, or from the start of its stage.
void fault_schedule_add(arena_t *arena, fault_schedule_t *faults, const fault_t *fault,
                        double now_s);

// Ends an active fault at `now_s`, or cancels a pending one. An active permanent fault remains.
void fault_instance_clear(fault_instance_t *instance, double now_s);

// Schedules the faults that wait for the stage at `stage_index`, which starts at `time_s`.
void fault_schedule_start_stage(fault_schedule_t *faults, uint32_t stage_index, double time_s);

// Begins and ends the faults that are due. Returns whether any fault changed phase.
bool fault_schedule_step(fault_schedule_t *faults, world_state_t *state,
                         const world_observer_t *observer);

// Returns whether the modem of `vehicle` is disabled at any time from `from_s` to `to_s`.
bool fault_schedule_is_modem_disabled(const fault_schedule_t *faults, size_t vehicle, double from_s,
                                      double to_s);

// Adds to `impairment` the effect of each fault that overlaps `transit`.
void fault_schedule_impair_link(const fault_schedule_t *faults, const link_transit_t *transit,
                                impairment_t *impairment);

// Returns whether an active fault disables sensor_registry[sensor_index] on `vehicle`.
bool fault_schedule_is_sensor_disabled(const fault_schedule_t *faults, size_t vehicle,
                                       size_t sensor_index);
