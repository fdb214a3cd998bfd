// The interface of an experiment of `shoal reproduce`, and helpers that run its batches and collect
// its results and figures. An experiment is one file in experiments/, and one entry in EXPERIMENTS
// in cli/commands/reproduce.c.
#pragma once

#include "cli/batch/results.h"
#include "cli/report/plot.h"

// Each experiment compares Shoal's implementation of the paper's method with Shoal's best method.
typedef enum { VARIANT_PAPER, VARIANT_BEST, VARIANT_COUNT } variant_t;

extern const char *const variant_names[VARIANT_COUNT], *const variant_titles[VARIANT_COUNT];

#define PUBLISHED_COLOUR "#1f2a33"

typedef struct {
    const char *measure;
    const char *published; // The published value, or NULL if the paper gives none.
    interval_estimate_t estimates[VARIANT_COUNT];
    bool is_key_result;
} experiment_result_t;

typedef struct {
    const char *name, *caption;
    const plot_t *plot;
} figure_t;

typedef struct experiment_context experiment_context_t;

typedef struct {
    const char *name, *title;
    const char *description;        // Cites the paper's section, and describes each variant.
    const char *const *assumptions; // NULL-terminated.
    bool (*run)(experiment_context_t *context);
} experiment_t;

typedef struct {
    const experiment_t *experiment;
    LIST_OF(experiment_result_t) results;
    LIST_OF(figure_t) figures;
} report_section_t;

struct experiment_context {
    arena_t *arena;
    const char *output_directory;
    size_t seed_count, job_count;
    bool force, retrain;
    double training_limit_min;         // The time limit of each training, or 0 for none.
    string_list_t trained_model_paths; // The models that --retrain has produced.
    report_section_t *section;         // The section of the running experiment.
    error_info_t *error;
};

// A NULL-terminated array of strings.
#define STRING_ARRAY(...) ((const char *const[]){__VA_ARGS__, NULL})

// A scenario name, and the KEY=VALUE overrides to apply to it.
typedef struct {
    const char *scenario;
    string_list_t overrides;
} experiment_setup_t;

experiment_setup_t experiment_create_setup(experiment_context_t *context, const char *scenario,
                                           const char *const *overrides);

// Adds the override `key`=`path` to `setup`, with the path quoted as a YAML string. Returns the
// override.
const char *experiment_add_path_override(experiment_context_t *context, experiment_setup_t *setup,
                                         const char *key, const char *path);

// Runs `setup` for seeds 1 to `context->seed_count` into batches/NAME-VARIANT, and reads every
// record into `results`. `sweeps` is a NULL-terminated array of "KEY=A,B" strings, or NULL.
bool experiment_run_batch(experiment_context_t *context, const char *name, variant_t variant,
                          const experiment_setup_t *setup, const char *const *sweeps,
                          batch_results_t *results);

// Adds a result to the current section. The returned pointer is valid until the next result is
// added.
experiment_result_t *experiment_add_result(experiment_context_t *context, const char *measure,
                                           const char *published,
                                           interval_estimate_t paper_estimate,
                                           interval_estimate_t best_estimate);

// Adds a result from the same condition and `measure` of each variant's batch.
experiment_result_t *experiment_add_batch_result(experiment_context_t *context, const char *label,
                                                 const char *published,
                                                 const batch_results_t results[VARIANT_COUNT],
                                                 size_t condition_index, const char *measure);

// Adds a copy of `plot` to the current section, and returns it for the caller to fill. The report
// saves it as figures/NAME.svg and figures/NAME.csv.
plot_t *experiment_add_figure(experiment_context_t *context, const char *name, const char *caption,
                              plot_t plot);

// Adds a series for `variant`, which has the same colour in every figure.
plot_series_t *experiment_add_series(plot_t *plot, variant_t variant, int style);
