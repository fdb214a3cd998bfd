// `shoal merge`: merges the shards of a batch into one runs.csv.
#include "cli/batch/merge.h"
#include "cli/commands/commands.h"
#include "runner/run_directory.h"

bool merge_main(arena_t *arena, int argc, char **argv, error_info_t *error) {
    string_list_t directories = {0};
    const char *output_directory = NULL;
    bool force = false;
    const option_t options[] = {
        {"out", "DIR", "the output directory for runs.csv; required with several input directories",
         .string = &output_directory},
        FORCE_OPTION(force),
        {0}};
    const usage_t usage = {.command = "merge",
                           .operand_name = "DIR...",
                           .remaining_operands = &directories,
                           .options = options,
                           .description =
                               "Merges the shards of a batch into one runs.csv, or lists those "
                               "that are missing or unfinished.",
                           .example = "shoal merge runs/lab-1 runs/lab-2 --out runs/all"};
    *LIST_PUSH(arena, directories) = NULL; // Index 0 is reserved for the first operand.
    const char *first_directory = options_parse(arena, &usage, argc, argv);
    directories.items[0] = first_directory;
    if (!output_directory && directories.count > 1)
        return error_set_bad_input(error, "missing --out DIR; see `shoal merge --help`");

    return merge_directories(arena, &directories,
                             output_directory ? output_directory : first_directory, force, error);
}
