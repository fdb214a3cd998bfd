// The genetic algorithm that AEEO uses: one population of real-valued genes, each with a mask bit.
#pragma once

#include "core/rng.h"

enum { POPULATION_SIZE = 40 };

typedef struct {
    float value; // in [-1, 1]
    uint32_t is_enabled;
} gene_t;

static inline float gene_get_value(gene_t gene) {
    return gene.is_enabled ? gene.value : 0;
}

// Fills `genomes` with POPULATION_SIZE consecutive random genomes of `genome_length` genes.
void population_randomise(gene_t *genomes, size_t genome_length, rng_t *rng);

// Fills `children` from `parents`, which are in order of fitness, best first. The first child is
// the best parent unchanged.
void population_breed(gene_t *children, const gene_t *parents, size_t genome_length, rng_t *rng);
