// Tests the AEEO operations that write a network matrix, and the breeding of a population.
#include "tests/support/simulation_fixture.h"
#include "trainer/aeeo/matrix_builder.h"

#include <string.h>

static float *get_cell(float *matrix, ndm_shape_t shape, size_t row, size_t column) {
    return &matrix[row * ndm_get_column_count(shape) + column];
}

// Returns an operation that outputs the same `bid`, `gate` and `value` for every cell.
static gene_t *create_constant_operation(float bid, float gate, float value) {
    gene_t *genes = ARENA_NEW(get_test_arena(), gene_t, OPERATION_GENE_COUNT);
    const float outputs[] = {bid, gate, value};
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        genes[(OPERATION_NEURON_COUNT - 3 + i) * (OPERATION_NEURON_COUNT + 2) +
              OPERATION_NEURON_COUNT] = (gene_t){outputs[i], true};
    return genes;
}

static float apply_operations(const gene_t *first, const gene_t *second) {
    static matrix_builder_t builder;
    ndm_shape_t shape = {8, 4, 2, false};
    matrix_builder_reset(&builder, shape);
    matrix_builder_apply_operation(&builder, first);
    matrix_builder_apply_operation(&builder, second);
    cr_expect_eq(*get_cell(builder.cells, shape, 5, 4), 0,
                 "a feed-forward matrix must have no backward link");
    return *get_cell(builder.cells, shape, 0, 7);
}

Test(aeeo, highest_bid_sets_a_cell_and_closed_gate_gives_zero) {
    const gene_t *low_bid = create_constant_operation(0.1F, 1, 1),
                 *high_bid = create_constant_operation(0.9F, 1, -1);
    cr_expect(apply_operations(low_bid, high_bid) < 0 && apply_operations(high_bid, low_bid) < 0);
    cr_expect_gt(apply_operations(low_bid, create_constant_operation(0.1F, 1, -1)), 0);
    cr_expect_eq(apply_operations(low_bid, create_constant_operation(0.9F, -1, 1)), 0);
}

Test(aeeo, breeding_keeps_the_elite_and_improves_fitness) {
    enum { GENOME_LENGTH = 30, GENE_COUNT = POPULATION_SIZE * GENOME_LENGTH };
    gene_t parents[GENE_COUNT], children[GENE_COUNT];
    rng_t rng = rng_create_stream(1, "test", "");
    population_randomise(parents, GENOME_LENGTH, &rng);
    double sums[POPULATION_SIZE], best_sum = 0;
    for (int generation = 0; generation < 300; generation++) {
        population_breed(children, parents, GENOME_LENGTH, &rng);
        for (size_t i = 0; i < GENOME_LENGTH; i++)
            cr_assert_eq(gene_get_value(children[i]), gene_get_value(parents[i]));
        memset(sums, 0, sizeof sums);
        for (size_t i = 0; i < GENE_COUNT; i++)
            sums[i / GENOME_LENGTH] += gene_get_value(children[i]);
        for (size_t i = 0; i < POPULATION_SIZE; i++) {
            size_t rank = 0;
            for (size_t j = 0; j < POPULATION_SIZE; j++)
                rank += sums[j] > sums[i] || (sums[j] == sums[i] && j < i);
            memcpy(parents + rank * GENOME_LENGTH, children + i * GENOME_LENGTH,
                   GENOME_LENGTH * sizeof *parents);
            best_sum = max_double(best_sum, sums[i]);
        }
    }
    expect_between(best_sum, 0.8 * GENOME_LENGTH, GENOME_LENGTH);
}
