// The training loop and the services that all methods share: scenarios, workers, progress, the
// learning curve, checkpoints and the best model. Each method has one entry in the table in main.c.
#pragma once

#include "runner/scenario/scenario.h"
#include "trainer/checkpoint.h"
#include "trainer/job_pool.h"
#include "trainer/learning_curve.h"

// The first seed of the held-out episodes. Training seeds start at 1e9.
#define HELD_OUT_SEED 2000000

typedef struct training training_t;

typedef struct {
    const char *name;
    const char *const *recipe_names; // the first is the default; ends with NULL
    const char *const *column_names; // of the learning curve; ends with NULL
    // Returns the untrained state, or NULL on error. It allocates everything that training changes
    // with training_alloc_checkpointed, which a checkpoint may then overwrite, and sets
    // `total_update_count` if that is 0.
    void *(*create)(training_t *training, error_info_t *error);
    // Runs one round, which takes well under a second, and increases `update_count`. The first and
    // last rounds report a score. After an error or interruption, checkpointed memory must be
    // unchanged.
    bool (*step)(void *state, error_info_t *error);
    void (*destroy)(void *state); // may be NULL
    bool accepts_experience;      // whether --connect, --experience and --from apply
} training_method_t;

typedef struct {
    const training_method_t *method;
    scenario_source_t source;
    int recipe_index;
    uint64_t seed, total_update_count; // a count of 0 selects the method's default
    double time_limit_minutes;         // 0 for no limit
    const char *output_path;
    bool force;
    int worker_count; // on this machine; -1 for the method's default
    const char *listen_endpoint, *key_path;
    const char *world_endpoint;     // a running world to collect experience from; may be NULL
    const char *experience_path;    // a file of stored experience; may be NULL
    const char *initial_model_path; // the initial weights; may be NULL
} training_options_t;

struct training {
    arena_t *arena;
    training_options_t options;
    uv_loop_t loop;
    bool interrupted;
    uint64_t update_count, total_update_count;
    bool finished; // set by a method that ends before `total_update_count`

    // The remaining members are private to training.c.
    const char *command_line;
    checkpoint_t checkpoint;
    LIST_OF(const scenario_t *) scenarios;
    job_pool_t *pool;
    struct training_record *record;
    learning_curve_t curve;
    double start_time_s;
};

// Trains a model, resuming from its checkpoint if there is one. Returns the exit status.
int training_run(arena_t *arena, training_options_t options);

// Returns zeroed memory that checkpoints save and restore. It must not contain pointers.
void *training_alloc_checkpointed(training_t *training, size_t count, size_t size);
#define TRAINING_NEW_CHECKPOINTED(training, type, count)                                           \
    ((type *)training_alloc_checkpointed(training, count, sizeof(type)))

// Loads the training's scenario with the NULL-terminated `overrides`, and with `model` replacing
// the file of its purpose. Jobs refer to scenarios by index, in the order of these calls.
const scenario_t *training_add_scenario(training_t *training, model_t *model,
                                        const char *const *overrides, error_info_t *error);

// Starts the job pool; call it after the last training_add_scenario. The default worker count
// leaves `reserved_core_count` cores for the trainer.
job_pool_t *training_create_job_pool(training_t *training, int reserved_core_count,
                                     error_info_t *error);

// Receives results and dispatches jobs. Call it every few milliseconds of a long computation.
void training_poll_events(training_t *training);

// Returns the seed of a training episode. Different --seed values give disjoint ranges.
uint64_t training_get_episode_seed(const training_t *training, uint64_t episode_index);

// Returns whether the round from `updates_before` to `updates_after` should report a score, so that
// the training reports about `report_count` times.
bool training_is_report_due(const training_t *training, uint64_t updates_before,
                            uint64_t updates_after, uint64_t report_count);

// Appends `values`, one for each of the method's columns, to the learning curve. The `model` with
// the highest `score` is saved when training ends.
void training_report_score(training_t *training, const model_t *model, double score,
                           const double *values);
