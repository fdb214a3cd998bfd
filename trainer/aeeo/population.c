#include "trainer/aeeo/population.h"

#include <string.h>

#define TOURNAMENT_SIZE 4
#define CROSSOVER_RATE 0.7
#define MUTATION_RATE 0.1
#define MEAN_MASK_FLIPS 1.0 // per child
#define MIN_MUTATION_SD 0.005
#define MAX_MUTATION_SD 0.3

void population_randomise(gene_t *genomes, size_t genome_length, rng_t *rng) {
    for (gene_t *gene = genomes; gene < genomes + POPULATION_SIZE * genome_length; gene++) {
        gene->value = (float)rng_uniform_symmetric(rng, 1);
        gene->is_enabled = rng_bernoulli(rng, 0.5);
    }
}

static size_t draw_index(rng_t *rng, size_t count) {
    return (size_t)(rng_uniform(rng) * (double)count);
}

static const gene_t *select_by_tournament(const gene_t *parents, size_t genome_length, rng_t *rng) {
    size_t best_index = POPULATION_SIZE;
    for (int i = 0; i < TOURNAMENT_SIZE; i++) {
        size_t drawn_index = draw_index(rng, POPULATION_SIZE);
        best_index = drawn_index < best_index ? drawn_index : best_index;
    }
    return parents + best_index * genome_length;
}

// Draws a log-uniform mutation step for each child, so that some explore and others refine.
static void mutate_genome(gene_t *child, size_t genome_length, rng_t *rng) {
    double sd = MIN_MUTATION_SD *
                maths_exp(rng_uniform(rng) * maths_log(MAX_MUTATION_SD / MIN_MUTATION_SD));
    for (gene_t *gene = child; gene < child + genome_length; gene++) {
        if (rng_bernoulli(rng, MUTATION_RATE))
            gene->value = (float)clamp(gene->value + sd * rng_normal_pair(rng).north, -1, 1);
        if (rng_bernoulli(rng, MEAN_MASK_FLIPS / (double)genome_length))
            gene->is_enabled = !gene->is_enabled;
    }
}

void population_breed(gene_t *children, const gene_t *parents, size_t genome_length, rng_t *rng) {
    memcpy(children, parents, genome_length * sizeof *children);
    for (gene_t *child = children + genome_length;
         child < children + POPULATION_SIZE * genome_length; child += genome_length) {
        memcpy(child, select_by_tournament(parents, genome_length, rng),
               genome_length * sizeof *child);
        if (rng_bernoulli(rng, CROSSOVER_RATE)) {
            size_t crossover_index = draw_index(rng, genome_length);
            memcpy(child + crossover_index,
                   select_by_tournament(parents, genome_length, rng) + crossover_index,
                   (genome_length - crossover_index) * sizeof *child);
        }
        mutate_genome(child, genome_length, rng);
    }
}
