// Paired comparison of two batches. Runs with the same seed have the same obstacles, targets and
// noise, so paired differences detect an effect with fewer runs than a difference of means.
#pragma once

#include "cli/batch/results.h"

// The estimate of one measure in each batch, and of B - A, over the pairs in which both runs have
// it.
typedef struct {
    interval_estimate_t estimates[2], delta;
} paired_difference_t;

// A condition of batch A and the matching condition of batch B.
typedef struct {
    const char *name;          // For example "a=1 b=2".
    const char *keys, *values; // For example "a, b" and "1, 2".
    size_t pair_count, identical_digest_count;
    failure_group_list_t failures[2]; // Of each batch, over the pairs.
    paired_difference_t *differences; // Indexed like comparison_t.measures.
} condition_match_t;

typedef struct {
    arena_t *arena;
    batch_results_t batches[2]; // Records are sorted by condition, then seed.
    string_list_t measures;     // The measures that both batches have.
    LIST_OF(condition_match_t) matches;
} comparison_t;

// Reads and compares the batches in `directories`. Two conditions match if they agree in every key
// that both batches vary. Fails if no runs can be paired.
bool comparison_init(comparison_t *comparison, arena_t *arena, const char *const directories[2],
                     error_info_t *error);
