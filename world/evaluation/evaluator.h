// The evaluator interface. An evaluator computes named metrics from the ground truth and the
// world's events, and may define the goal of a run. It is one file in evaluators/ and one entry in
// evaluator.c.
#pragma once

#include "proto/route_goal.h"
#include "world/evaluation/goal.h"
#include "world/evaluation/leader_follower.h"
#include "world/events.h"
#include "world/state.h"
#include "world/vehicle_config.h"

// What an evaluator may use. The context and everything it points to outlive the evaluator.
typedef struct {
    arena_t *arena;
    const world_state_t *state;
    const world_observer_t *observer;
    world_event_bus_t *events;
    const vehicle_list_t *vehicles;
    const goal_settings_t *goal;
    const leader_follower_settings_t *follow;
    const route_goal_t *routes; // Indexed by address; NULL if no vehicle has a route.
    double max_speed_mps;       // No vehicle or noise source moves faster over the ground.
} evaluator_context_t;

// The status of one part of the goal. The run ends before its time limit if a part is FAILED, or if
// one is MET and none is in progress.
typedef enum {
    GOAL_STATUS_NONE,       // The evaluator defines no goal in this run.
    GOAL_STATUS_UNMET,      // In progress, and a timeout if the run reaches its time limit now.
    GOAL_STATUS_MET_SO_FAR, // In progress, and met if the run reaches its time limit now.
    GOAL_STATUS_SATISFIED,  // Met, but no reason to end the run.
    GOAL_STATUS_MISSED,     // Not met and no longer in progress, but no reason to end the run.
    GOAL_STATUS_MET,
    GOAL_STATUS_FAILED,
} goal_status_t;

// Why a run is not a success.
typedef struct {
    const char *category; // A string with static storage, by which failures are grouped.
    const char *text;
} reason_t;

// The event that explains the value of a metric, such as "a collided with b".
typedef struct {
    const char *text; // NULL if there is none.
    double time_s;
} metric_cause_t;

// `create` and `write_metrics` are required; any other function may be NULL. Each function's
// `instance` parameter is the pointer that `create` returned.
typedef struct {
    const char *name;
    // Ends with NULL. Evaluators may share a metric if at most one of them sets it in a run.
    const char *const *metric_names;
    const setting_t *keys; // Bound at the top level of the scenario; NULL for none.
    size_t settings_size;
    bool has_exclusive_goal; // If it defines a goal, later evaluators in the registry do not.

    // Returns the evaluator's state for one run, or NULL if it does not apply to that run.
    void *(*create)(const evaluator_context_t *context, const void *settings);

    // The handler for each kind of event that the evaluator subscribes to.
    world_event_handler_t *on_event[WORLD_EVENT_KIND_COUNT];

    // Called in every tick, after the sensors are sampled and before any command is applied.
    void (*step)(void *instance);

    // Called after every evaluator's `step`, unless those have already ended the run.
    void (*post_step)(void *instance);

    // Each evaluator whose status after `create` is not GOAL_STATUS_NONE defines a part of the
    // goal.
    goal_status_t (*get_goal_status)(const void *instance);

    // Called at the end of a run whose status is UNMET, MISSED or FAILED, and required for those.
    reason_t (*describe_unmet_goal)(const void *instance);

    // Sets values[i] for metric_names[i]. A value that is left unset or is not finite means that
    // the metric does not apply.
    void (*write_metrics)(const void *instance, double *values);

    // As `write_metrics`, for the metrics that apply to the single vehicle at the address
    // `vehicle`.
    void (*write_vehicle_metrics)(const void *instance, size_t vehicle, double *values);

    // Sets causes[i] for each metric_names[i] whose value one event explains. The reason for a
    // violated requirement quotes it.
    void (*write_causes)(const void *instance, metric_cause_t *causes);
} evaluator_t;

extern const evaluator_t *const evaluator_registry[]; // Ends with NULL.
extern const size_t evaluator_count;
