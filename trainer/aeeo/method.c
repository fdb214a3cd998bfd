// Assembler Encoding with Evolvable Operations, as reconstructed in docs/follow.md. Each operation
// evolves in a population of its own, and is scored in a program with the best of the others. An
// update is one generation of one population.
#include "trainer/aeeo/fitness_evaluator.h"
#include "trainer/aeeo/matrix_builder.h"

#include <string.h>

enum { RECIPE_BEST, RECIPE_PAPER, RECIPE_DIRECT };

enum {
    MAX_OPERATIONS = 6,
    REPORT_INTERVAL_UPDATES = 10,
    HELD_OUT_EPISODE_COUNT = 40,
    SEEDS_PER_UPDATE = 16,
    NO_OPERATION = -1
};

#define MAX_RANDOM_RESTARTS 60
#define MAX_INITIAL_TURN_ERROR_DEG 80.0
#define DEFAULT_UPDATE_COUNT 400
#define MAX_STALLED_REPORTS 3
#define MIN_IMPROVEMENT_RATIO 1.003
#define PRUNE_FITNESS_RATIO 0.999

// The rounds of successive halving: all candidates run a few episodes, and the fittest run more.
static const struct halving_round {
    size_t candidate_count, episode_count;
} halving_rounds[] = {
    {POPULATION_SIZE, 1}, {POPULATION_SIZE / 2, 1}, {POPULATION_SIZE / 5, 3}, {3, 5}};

// The checkpointed state. Each population is sorted by fitness, and its first member is its
// representative.
typedef struct {
    size_t operation_count;       // also the number of populations
    size_t next_population_index; // the population that breeds next
    bool has_new_population;      // the last population has not been initialised yet
    int stalled_report_count;
    double fitness_threshold;
    gene_t genes[];
} evolution_state_t;

typedef struct {
    training_t *training;
    fitness_evaluator_t *evaluator;
    ndm_shape_t shape;
    bool is_direct_encoding;
    size_t genome_length; // in genes
    size_t evolution_bytes;
    evolution_state_t *committed_evolution;
    evolution_state_t *evolution; // a working copy, committed when a round succeeds
    gene_t *children;
    matrix_builder_t base_matrix, candidate_matrix;
} aeeo_t;

static gene_t *get_population(const aeeo_t *aeeo, size_t operation_index) {
    return aeeo->evolution->genes + operation_index * POPULATION_SIZE * aeeo->genome_length;
}

static void *create_aeeo(training_t *training, error_info_t *error) {
    aeeo_t *aeeo = ARENA_NEW(training->arena, aeeo_t, 1);
    aeeo->training = training;
    aeeo->evaluator =
        fitness_evaluator_new(training, training->options.recipe_index == RECIPE_PAPER, error);
    if (!aeeo->evaluator)
        return NULL;
    aeeo->shape = evolved_config_get_shape(&aeeo->evaluator->network_config);
    aeeo->is_direct_encoding = training->options.recipe_index == RECIPE_DIRECT;
    aeeo->genome_length = aeeo->is_direct_encoding ? matrix_builder_count_direct_genes(aeeo->shape)
                                                   : OPERATION_GENE_COUNT;
    size_t gene_count = POPULATION_SIZE * aeeo->genome_length;
    aeeo->evolution_bytes =
        sizeof(evolution_state_t) +
        (aeeo->is_direct_encoding ? 1 : MAX_OPERATIONS) * gene_count * sizeof(gene_t);
    aeeo->committed_evolution = training_alloc_checkpointed(training, 1, aeeo->evolution_bytes);
    aeeo->evolution = arena_alloc(training->arena, 1, aeeo->evolution_bytes);
    aeeo->children = ARENA_NEW(training->arena, gene_t, gene_count);
    aeeo->committed_evolution->operation_count = 1;
    aeeo->committed_evolution->has_new_population = true;
    if (!training->total_update_count)
        training->total_update_count = DEFAULT_UPDATE_COUNT;
    return aeeo;
}

static void apply_genome(const aeeo_t *aeeo, matrix_builder_t *builder, const gene_t *genome) {
    if (aeeo->is_direct_encoding)
        matrix_builder_copy_genes(builder, genome);
    else
        matrix_builder_apply_operation(builder, genome);
}

// Builds the matrix from the representatives of all populations except `excluded_index`.
static const float *build_base_matrix(aeeo_t *aeeo, int excluded_index) {
    matrix_builder_reset(&aeeo->base_matrix, aeeo->shape);
    for (int i = 0; i < (int)aeeo->evolution->operation_count; i++)
        if (i != excluded_index)
            apply_genome(aeeo, &aeeo->base_matrix, get_population(aeeo, (size_t)i));
    return aeeo->base_matrix.cells;
}

typedef struct {
    const gene_t *genome;
    fitness_result_t result;
} candidate_t;

// Sorts by descending fitness. The sort is stable, so a child must exceed its parent to displace
// it.
static void sort_by_fitness(candidate_t *candidates, size_t count) {
    for (size_t i = 1; i < count; i++) {
        candidate_t inserted = candidates[i];
        size_t index = i;
        for (; index && candidates[index - 1].result.fitness < inserted.result.fitness; index--)
            candidates[index] = candidates[index - 1];
        candidates[index] = inserted;
    }
}

// Ranks `candidates`. All candidates of a round run the same seeds.
static bool run_successive_halving(aeeo_t *aeeo, candidate_t candidates[POPULATION_SIZE],
                                   error_info_t *error) {
    uint64_t seed =
        training_get_episode_seed(aeeo->training, aeeo->training->update_count * SEEDS_PER_UPDATE);
    for (const struct halving_round *round = halving_rounds;
         round < halving_rounds + COUNT_OF(halving_rounds); round++) {
        for (size_t i = 0; i < round->candidate_count; i++) {
            aeeo->candidate_matrix = aeeo->base_matrix;
            apply_genome(aeeo, &aeeo->candidate_matrix, candidates[i].genome);
            fitness_evaluator_submit(aeeo->evaluator, aeeo->candidate_matrix.cells, seed,
                                     round->episode_count);
        }
        for (size_t i = 0; i < round->candidate_count; i++)
            if (!fitness_evaluator_collect(aeeo->evaluator, &candidates[i].result, error))
                return false;
        sort_by_fitness(candidates, round->candidate_count);
        seed += round->episode_count;
    }
    return true;
}

static bool evolve_next_population(aeeo_t *aeeo, error_info_t *error) {
    evolution_state_t *evolution = aeeo->evolution;
    size_t population_index = evolution->has_new_population ? evolution->operation_count - 1
                                                            : evolution->next_population_index;
    gene_t *genomes = get_population(aeeo, population_index);
    rng_t rng = rng_fork(rng_create_stream(aeeo->training->options.seed, "aeeo", ""),
                         aeeo->training->update_count);
    if (evolution->has_new_population)
        population_randomise(aeeo->children, aeeo->genome_length, &rng);
    else
        population_breed(aeeo->children, genomes, aeeo->genome_length, &rng);

    candidate_t candidates[POPULATION_SIZE];
    for (size_t i = 0; i < POPULATION_SIZE; i++)
        candidates[i] = (candidate_t){.genome = aeeo->children + i * aeeo->genome_length};
    build_base_matrix(aeeo, (int)population_index);
    if (!run_successive_halving(aeeo, candidates, error))
        return false;
    for (size_t i = 0; i < POPULATION_SIZE; i++)
        memcpy(genomes + i * aeeo->genome_length, candidates[i].genome,
               aeeo->genome_length * sizeof *genomes);

    // Among networks that lose the leader, the fitness favours one that does nothing, which is a
    // local optimum. The first population is therefore redrawn until its best member keeps the
    // leader.
    evolution->has_new_population =
        aeeo->training->update_count < MAX_RANDOM_RESTARTS && evolution->has_new_population &&
        evolution->operation_count == 1 &&
        candidates[0].result.turn_error_deg > MAX_INITIAL_TURN_ERROR_DEG;
    evolution->next_population_index = (population_index + 1) % evolution->operation_count;
    return true;
}

static bool evaluate_held_out(aeeo_t *aeeo, int excluded_index, fitness_result_t *result,
                              error_info_t *error) {
    enum { EPISODES_PER_JOB = 5 };
    const float *matrix = build_base_matrix(aeeo, excluded_index);
    *result = (fitness_result_t){0};
    for (uint64_t i = 0; i < HELD_OUT_EPISODE_COUNT; i += EPISODES_PER_JOB)
        fitness_evaluator_submit(aeeo->evaluator, matrix, HELD_OUT_SEED + i, EPISODES_PER_JOB);
    while (result->episode_count < HELD_OUT_EPISODE_COUNT)
        if (!fitness_evaluator_collect(aeeo->evaluator, result, error))
            return false;
    return true;
}

// When the fitness stalls, removes the operations that do not contribute to it and adds a new one.
static bool update_operation_set(aeeo_t *aeeo, double fitness, error_info_t *error) {
    evolution_state_t *evolution = aeeo->evolution;
    if (fitness > evolution->fitness_threshold) {
        evolution->fitness_threshold = fitness * MIN_IMPROVEMENT_RATIO;
        evolution->stalled_report_count = 0;
    }
    if (aeeo->is_direct_encoding || evolution->has_new_population)
        return true;
    if (evolution->stalled_report_count < MAX_STALLED_REPORTS) {
        evolution->stalled_report_count++;
        return true;
    }
    for (size_t i = evolution->operation_count; i-- > 0 && evolution->operation_count > 1;) {
        fitness_result_t ablated_result;
        if (!evaluate_held_out(aeeo, (int)i, &ablated_result, error))
            return false;
        if (ablated_result.fitness < fitness * PRUNE_FITNESS_RATIO)
            continue;
        evolution->operation_count--;
        memmove(get_population(aeeo, i), get_population(aeeo, i + 1),
                (evolution->operation_count - i) * POPULATION_SIZE * aeeo->genome_length *
                    sizeof(gene_t));
    }
    evolution->has_new_population = evolution->operation_count < MAX_OPERATIONS;
    evolution->operation_count += evolution->has_new_population;
    evolution->next_population_index = 0;
    evolution->stalled_report_count = 1;
    return true;
}

static bool step_aeeo(void *state, error_info_t *error) {
    aeeo_t *aeeo = state;
    training_t *training = aeeo->training;
    memcpy(aeeo->evolution, aeeo->committed_evolution, aeeo->evolution_bytes);
    if (!evolve_next_population(aeeo, error))
        return false;

    bool is_report_due = training->update_count % REPORT_INTERVAL_UPDATES == 0 ||
                         training->update_count + 1 == training->total_update_count;
    double operation_count =
        aeeo->is_direct_encoding ? NAN : (double)aeeo->evolution->operation_count;
    fitness_result_t result = {0};
    if (is_report_due) {
        if (!evaluate_held_out(aeeo, NO_OPERATION, &result, error))
            return false;
        aeeo->candidate_matrix = aeeo->base_matrix;
        if (!update_operation_set(aeeo, result.fitness, error))
            return false;
    }
    memcpy(aeeo->committed_evolution, aeeo->evolution, aeeo->evolution_bytes);
    training->update_count++;
    if (is_report_due)
        training_report_score(
            training, fitness_evaluator_build_model(aeeo->evaluator, aeeo->candidate_matrix.cells),
            result.fitness,
            (double[]){result.fitness, result.paper_fitness, result.straight_error_m,
                       result.straight_error_deg, result.turn_error_m, result.turn_error_deg,
                       operation_count});
    return true;
}

const training_method_t aeeo_method = {
    .name = "aeeo",
    .recipe_names = (const char *const[]){"best", "paper", "direct", NULL},
    .column_names = (const char *const[]){"fitness", "paper_fitness", "straight_m", "straight_deg",
                                          "turn_m", "turn_deg", "operations", NULL},
    .create = create_aeeo,
    .step = step_aeeo};
