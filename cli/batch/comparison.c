#include "cli/batch/comparison.h"

#include <stdlib.h>
#include <string.h>

// An index of one batch, for matching its conditions.
typedef struct {
    const batch_results_t *results;
    size_t *record_offsets;    // The index of each condition's first record, then the record count.
    string_list_t varied_keys; // The factors that have more than one value.
} batch_index_t;

static int compare_records(const void *first, const void *second) {
    const run_record_t *a = first, *b = second;
    if (a->condition_index != b->condition_index)
        return a->condition_index > b->condition_index ? 1 : -1;
    return strcmp(a->seed, b->seed);
}

static bool read_batch(arena_t *arena, const char *directory, batch_results_t *results,
                       batch_index_t *batch, error_info_t *error) {
    if (!results_read(arena, directory, true, results, error))
        return false;
    if (!results->row_count) {
        error_set_bad_input(error, "%s has no runs yet", directory);
        return false;
    }
    if (results->row_count < results->manifest.run_count)
        fprintf(stderr, "shoal: %s is incomplete, with %zu of its %zu runs\n", directory,
                results->row_count, results->manifest.run_count);
    qsort(results->records.items, results->row_count, sizeof(run_record_t), compare_records);
    *batch = (batch_index_t){results, .record_offsets =
                                          ARENA_NEW(arena, size_t, results->conditions.count + 1)};
    for (size_t i = 0; i < results->row_count; i++)
        batch->record_offsets[results->records.items[i].condition_index + 1] = i + 1;
    for (size_t factor_index = 0; factor_index < results->factor_count; factor_index++) {
        const condition_summary_t *first = results->conditions.items,
                                  *end = first + results->conditions.count, *condition = first;
        while (condition < end &&
               strcmp(condition->values[factor_index], first->values[factor_index]) == 0)
            condition++;
        if (condition < end)
            *LIST_PUSH(arena, batch->varied_keys) = results->columns.items[factor_index];
    }
    return true;
}

static const char *get_factor_value(const batch_index_t *batch, size_t condition_index,
                                    const char *key) {
    return batch->results->conditions.items[condition_index]
        .values[string_list_find(&batch->results->columns, key)];
}

static bool is_key_varied(const batch_index_t *batch, const char *key) {
    return string_list_find(&batch->varied_keys, key) < batch->varied_keys.count;
}

// Returns a string for each condition of `batch`, made of its values of the keys that both batches
// vary. Numbers are normalised, so that 0.5 matches 0.50.
static const char **build_match_signatures(arena_t *arena, const batch_index_t batches[2],
                                           const batch_index_t *batch) {
    const char **signatures = ARENA_NEW(arena, const char *, batch->results->conditions.count);
    for (size_t condition_index = 0; condition_index < batch->results->conditions.count;
         condition_index++) {
        const char *signature = "";
        for (size_t i = 0; i < batches[0].varied_keys.count; i++) {
            const char *key = batches[0].varied_keys.items[i];
            if (!is_key_varied(&batches[1], key))
                continue;
            const char *value = get_factor_value(batch, condition_index, key);
            double number;
            signature = text_parse_number(value, &number)
                            ? arena_printf(arena, "%s%a\n", signature, number)
                            : arena_printf(arena, "%s%s\n", signature, value);
        }
        signatures[condition_index] = signature;
    }
    return signatures;
}

static void append_match_key(arena_t *arena, condition_match_t *match, const char *key,
                             const char *value) {
    bool is_first = !*match->name;
    match->name = arena_printf(arena, "%s%s%s=%s", match->name, is_first ? "" : " ", key, value);
    match->keys = arena_printf(arena, "%s%s%s", match->keys, is_first ? "" : ", ", key);
    match->values = arena_printf(arena, "%s%s%s", match->values, is_first ? "" : ", ", value);
}

static condition_match_t build_named_match(arena_t *arena, const batch_index_t batches[2],
                                           const size_t condition_indices[2]) {
    condition_match_t match = {.name = "", .keys = "", .values = ""};
    for (int batch_index = 0; batch_index < 2; batch_index++)
        for (size_t i = 0; i < batches[batch_index].varied_keys.count; i++) {
            const char *key = batches[batch_index].varied_keys.items[i];
            if (!batch_index || !is_key_varied(&batches[0], key))
                append_match_key(
                    arena, &match, key,
                    get_factor_value(&batches[batch_index], condition_indices[batch_index], key));
        }
    return match;
}

typedef LIST_OF(const run_record_t *) record_pairs_t; // Each pair is A's record, then B's.

static record_pairs_t pair_records_by_seed(arena_t *arena, const batch_index_t batches[2],
                                           const size_t condition_indices[2]) {
    record_pairs_t pairs = {0};
    const batch_index_t *first = &batches[0], *second = &batches[1];
    size_t i = first->record_offsets[condition_indices[0]],
           j = second->record_offsets[condition_indices[1]];
    while (i < first->record_offsets[condition_indices[0] + 1] &&
           j < second->record_offsets[condition_indices[1] + 1]) {
        const run_record_t *a = &first->results->records.items[i],
                           *b = &second->results->records.items[j];
        int order = strcmp(a->seed, b->seed);
        if (order == 0 && a->is_valid && b->is_valid) {
            *LIST_PUSH(arena, pairs) = a;
            *LIST_PUSH(arena, pairs) = b;
        }
        i += order <= 0;
        j += order >= 0;
    }
    return pairs;
}

static paired_difference_t compute_proportion_difference(const record_pairs_t *pairs,
                                                         const char *measure) {
    size_t counts[2][2] = {{0}};
    for (size_t i = 0; i < pairs->count; i += 2) {
        const run_record_t *a = pairs->items[i], *b = pairs->items[i + 1];
        counts[results_counts_towards_rate(a, measure)][results_counts_towards_rate(b, measure)]++;
    }
    return (paired_difference_t){
        {estimate_proportion(counts[1][0] + counts[1][1], pairs->count / 2),
         estimate_proportion(counts[0][1] + counts[1][1], pairs->count / 2)},
        estimate_proportion_difference(counts)};
}

static paired_difference_t compute_difference(const comparison_t *comparison,
                                              const record_pairs_t *pairs, const char *measure) {
    if (results_is_rate(measure))
        return compute_proportion_difference(pairs, measure);
    size_t index_a = string_list_find(&comparison->batches[0].measures, measure),
           index_b = string_list_find(&comparison->batches[1].measures, measure);
    sample_stats_t stats_a = {0}, stats_b = {0}, delta_stats = {0};
    for (size_t i = 0; i < pairs->count; i += 2) {
        double a = pairs->items[i]->measures[index_a], b = pairs->items[i + 1]->measures[index_b];
        if (isnan(a + b))
            continue;
        sample_stats_add(&stats_a, a);
        sample_stats_add(&stats_b, b);
        sample_stats_add(&delta_stats, b - a);
    }
    return (paired_difference_t){{estimate_mean(&stats_a), estimate_mean(&stats_b)},
                                 estimate_mean(&delta_stats)};
}

static void compare_conditions(comparison_t *comparison, const batch_index_t batches[2],
                               const size_t condition_indices[2]) {
    record_pairs_t pairs = pair_records_by_seed(comparison->arena, batches, condition_indices);
    if (!pairs.count)
        return;
    condition_match_t match = build_named_match(comparison->arena, batches, condition_indices);
    match.pair_count = pairs.count / 2;
    match.differences =
        ARENA_NEW(comparison->arena, paired_difference_t, comparison->measures.count);
    for (size_t i = 0; i < pairs.count; i += 2)
        match.identical_digest_count +=
            strcmp(pairs.items[i]->digest, pairs.items[i + 1]->digest) == 0;
    for (size_t i = 0; i < pairs.count; i++)
        results_count_failure(comparison->arena, &match.failures[i % 2], pairs.items[i]);
    for (size_t i = 0; i < comparison->measures.count; i++)
        match.differences[i] =
            compute_difference(comparison, &pairs, comparison->measures.items[i]);
    *LIST_PUSH(comparison->arena, comparison->matches) = match;
}

// Adds each measure that `first` lists and `second` has, unless it is already there.
static void add_common_measures(comparison_t *comparison, const batch_results_t *first,
                                const batch_results_t *second) {
    string_list_t names = results_list_measures(comparison->arena, first);
    for (size_t i = 0; i < names.count; i++)
        if (results_has_measure(second, names.items[i]) &&
            string_list_find(&comparison->measures, names.items[i]) == comparison->measures.count)
            *LIST_PUSH(comparison->arena, comparison->measures) = names.items[i];
}

bool comparison_init(comparison_t *comparison, arena_t *arena, const char *const directories[2],
                     error_info_t *error) {
    *comparison = (comparison_t){.arena = arena};
    batch_results_t *a = &comparison->batches[0], *b = &comparison->batches[1];
    batch_index_t batches[2];
    if (!read_batch(arena, directories[0], a, &batches[0], error) ||
        !read_batch(arena, directories[1], b, &batches[1], error))
        return false;
    add_common_measures(comparison, a, b);
    add_common_measures(comparison, b, a);
    const char **signatures[] = {build_match_signatures(arena, batches, &batches[0]),
                                 build_match_signatures(arena, batches, &batches[1])};
    for (size_t i = 0; i < a->conditions.count; i++)
        for (size_t j = 0; j < b->conditions.count; j++)
            if (strcmp(signatures[0][i], signatures[1][j]) == 0)
                compare_conditions(comparison, batches, (size_t[]){i, j});
    if (comparison->matches.count)
        return true;
    return error_set_bad_input(
        error,
        "%s and %s have no runs to pair: a pair has the same seed, and the same "
        "value of each key that both sweep",
        a->directory, b->directory);
}
