// Reads the runs.csv of a batch, and aggregates it by condition.
#pragma once

#include "cli/batch/manifest.h"
#include "cli/formats/csv_reader.h"
#include "cli/report/interval_estimate.h"

// The runs that share one category of reason.
typedef struct {
    const char *category;
    size_t count;
    const char *first_seed, *first_reason;
} failure_group_t;

typedef LIST_OF(failure_group_t) failure_group_list_t; // In descending order of count.

// The statistics of one condition: the runs that differ only in their seed.
typedef struct {
    const char **values; // The value of each factor.
    size_t valid_count, success_count, goal_met_count, collided_count, invalid_count;
    failure_group_list_t failures; // Of the valid runs.
    const char *invalid_reason;    // The error of the first invalid run.
    sample_stats_t *measure_stats; // Indexed like batch_results_t.measures.
} condition_summary_t;

typedef struct {
    const char *seed, *outcome, *digest;
    const char *reason, *reason_category; // Empty for a success.
    size_t condition_index;
    bool is_valid, succeeded, met_goal, collided;
    const char **settings; // The run's value in each settings column.
    double *measures;      // NaN where a measure does not apply.
} run_record_t;

// The first two measures: the simulated time of the runs that succeeded, and that met their goal.
#define MEASURE_SUCCESS_TIME "time_to_success_s"
#define MEASURE_GOAL_TIME "time_to_goal_s"

typedef struct {
    const char *directory;
    manifest_t manifest;
    string_list_t columns;  // The settings columns, as in sweep_plan_t.
    size_t factor_count;    // The leading columns that identify a condition: swept keys and case.
    string_list_t measures; // The two times, then the table's metrics.
    LIST_OF(condition_summary_t) conditions;
    LIST_OF(run_record_t) records;
    size_t row_count;
    // False for a table of release 0.1.0, whose `success` is read as `goal_met`. It has no measure
    // of success.
    bool has_requirements;
} batch_results_t;

// Reads the batch in `directory`. Unless `keep_all_records` is set, `results->records` holds only
// the valid runs that did not succeed or that had a collision.
bool results_read(arena_t *arena, const char *directory, bool keep_all_records,
                  batch_results_t *results, error_info_t *error);

// Returns the name of `condition`, such as "channel.loss=0.5 case=north", or "" if there are no
// factors.
const char *results_format_condition(arena_t *arena, const batch_results_t *results,
                                     const condition_summary_t *condition);

// Follows the name of a batch without requirements.
#define LEGACY_BATCH_NOTICE                                                                        \
    "is from Shoal 0.1.0, which had no requirements: its `success` is read as `goal_met`."

// Counts the valid run `record` in `groups`, unless it has no reason category.
void results_count_failure(arena_t *arena, failure_group_list_t *groups,
                           const run_record_t *record);

// Returns `groups` as "collisions 3, unfinished_route 1", or "none".
const char *results_format_failures(arena_t *arena, const failure_group_list_t *groups);

// The rates: the percentages of the valid runs that succeeded, met their goal, and had a collision.
#define MEASURE_SUCCESS_RATE "success_pct"
#define MEASURE_GOAL_RATE "goal_met_pct"
#define MEASURE_COLLISION_RATE "runs_with_a_collision_pct"

bool results_is_rate(const char *measure);

// Returns whether `record` counts towards the rate `measure`.
bool results_counts_towards_rate(const run_record_t *record, const char *measure);

// Returns whether at least one run has `measure`.
bool results_has_measure(const batch_results_t *results, const char *measure);

// Returns the estimate of `measure`, which may be a rate, for `condition`.
interval_estimate_t results_estimate_measure(const batch_results_t *results,
                                             const condition_summary_t *condition,
                                             const char *measure);

// Returns the rates and measures that at least one run has, without a time that repeats another.
string_list_t results_list_measures(arena_t *arena, const batch_results_t *results);

// Prints the rates and the failures of each condition on standard output.
void results_print_summary(arena_t *arena, const batch_results_t *results);
