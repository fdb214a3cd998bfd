// `shoal formation`: optimises or scores a search formation, and prints it as JSON.
#include "cli/commands/commands.h"
#include "coordinator/planning/formation_optimiser.h"
#include "runner/scenario/scenario.h"

#include <jansson.h>
#include <string.h>

static json_t *numbers_to_json(const double *values, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_real(values[i]));
    return array;
}

static void print_score(const char *method, const formation_score_t *score) {
    json_t *followers = json_array();
    for (size_t i = 0; i < COUNT_OF(score->follower_offsets); i++)
        json_array_append_new(followers,
                              json_pack("{sf sf}", "ahead_m", score->follower_offsets[i].north,
                                        "starboard_m", score->follower_offsets[i].east));
    bool is_feasible = score->violation == 0;
    json_t *result = json_pack("{ss sb so? so? so so so}", "method", method, "feasible",
                               is_feasible, "objective", json_real(score->objective), "area_km2",
                               is_feasible ? json_real(score->area_m2 / 1e6) : NULL, "variables",
                               numbers_to_json(score->variables, FORMATION_VARIABLE_COUNT),
                               "links_m", numbers_to_json(score->links_m, COUNT_OF(score->links_m)),
                               "followers", followers);
    json_dumpf(result, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(12));
    putchar('\n');
    json_decref(result);
}

// Parses the comma-separated variables in `text`, and prints the score of that formation.
static bool evaluate_variables(arena_t *arena, const formation_problem_t *formation,
                               const char *text, error_info_t *error) {
    string_list_t parts = options_split_list(arena, text);
    double variables[FORMATION_VARIABLE_COUNT];
    for (size_t i = 0; i < FORMATION_VARIABLE_COUNT; i++)
        if (parts.count != FORMATION_VARIABLE_COUNT ||
            !text_parse_number(parts.items[i], &variables[i]) ||
            fabs(variables[i]) > MAX_DISTANCE_M)
            return error_set_bad_input(
                error,
                "--evaluate: expected six numbers, an angle in radians and a "
                "length in metres three times, found `%s`",
                text);
    formation_score_t score = formation_evaluate(formation, variables);
    print_score("given", &score);
    return true;
}

bool formation_main(arena_t *arena, int argc, char **argv, error_info_t *error) {
    formation_problem_t formation = {
        .sonar_range_m = 1320, .sonar_sector_deg = 120, .max_link_m = 2000};
    formation_optimiser_options_t optimiser = formation_get_default_options(1);
    const char *method = "pso", *variables_text = NULL;
    double seed = 1, evaluation_count = (double)optimiser.evaluation_count;
    const option_t options[] = {
        {"method", "pso|ga", "the optimiser (pso)", .string = &method},
        {"seed", "N", "the optimiser's random seed (1)", .number = &seed, .max = MAX_SEED,
         .is_integer = true},
        {"evaluations", "N", "the number of evaluations of the objective (10000)",
         .number = &evaluation_count, .min = 100, .max = 1e8, .is_integer = true},
        {"inertia", "W", "the inertia weight of PSO (0.7)", .number = &optimiser.inertia,
         .max = 10},
        {"sonar-range-m", "M", "the range of each vehicle's sonar (1320)",
         .number = &formation.sonar_range_m, .min = 1, .max = MAX_DISTANCE_M},
        {"sonar-sector-deg", "DEG", "the width of each sonar's sector (120)",
         .number = &formation.sonar_sector_deg, .min = 1, .max = 360},
        {"max-link-m", "M", "the maximum length of a link in the ring (2000)",
         .number = &formation.max_link_m, .min = 100, .max = MAX_DISTANCE_M},
        {"evaluate", "X1,...,X6", "score these variables, as the paper's Table 1 lists them",
         .string = &variables_text},
        {0}};
    const usage_t usage = {.command = "formation",
                           .options = options,
                           .description = "Optimises a search formation of four vehicles for sonar "
                                          "coverage and even links, and prints it as JSON.",
                           .example = "shoal formation --method ga"};
    options_parse(arena, &usage, argc, argv);
    if (variables_text)
        return evaluate_variables(arena, &formation, variables_text, error);
    bool is_pso = strcmp(method, "pso") == 0;
    if (!is_pso && strcmp(method, "ga") != 0)
        return error_set_bad_input(error, "--method: expected pso or ga, found `%s`", method);
    optimiser.seed = (uint64_t)seed;
    optimiser.evaluation_count = (size_t)evaluation_count;
    formation_score_t best = is_pso ? formation_optimise_pso(&formation, optimiser)
                                    : formation_optimise_ga(&formation, optimiser);
    print_score(method, &best);
    return true;
}
