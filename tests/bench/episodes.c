// Runs each seed through the C runner. Prints each digest, and then the total CPU seconds.
//
// usage: episodes SCENARIO KEY=VALUE SEED...
#include "runner/runner.h"

#include <stdlib.h>
#include <time.h>

int main(int argc, char **argv) {
    arena_t *arena = arena_new();
    error_info_t error;
    scenario_source_t source = {.name = argv[1], .allow_code = true};
    runner_t runner = {0};
    if (scenario_read(arena, &source, &error))
        runner.scenario =
            scenario_load_with_overrides(&source, (const char *[]){argv[2], NULL}, &error);
    if (!runner.scenario)
        return error_report(&error);
    clock_t start = clock();
    for (int i = 3; i < argc; i++) {
        if (!runner_reset(&runner, strtoull(argv[i], NULL, 10), &error))
            return error_report(&error);
        runner_advance_to_seat(&runner, NO_SEAT);
        puts(runner_finish(&runner).digest);
    }
    printf("%g\n", (double)(clock() - start) / CLOCKS_PER_SEC);
    runner_close(&runner);
    scenario_destroy(&runner.scenario);
    arena_destroy(&arena);
    return 0;
}
