// `shoal keys`: generates a CURVE key pair for each role.
#include "cli/commands/commands.h"
#include "core/config/options.h"
#include "proto/transport/curve_keys.h"

bool keys_main(arena_t *arena, int argc, char **argv, error_info_t *error) {
    const char *directory = "keys";
    const option_t options[] = {{"out", "DIR", "the output directory (keys)", .string = &directory},
                                {0}};
    const usage_t usage = {.command = "keys",
                           .operand_name = "[DIR]",
                           .is_operand_optional = true,
                           .options = options,
                           .description =
                               "Generates a key for each role, in a directory of its own. Give "
                               "each machine only its role's directory.\nExisting keys are kept.",
                           .example = "shoal keys"};
    const char *operand = options_parse(arena, &usage, argc, argv);
    if (operand)
        directory = operand;

    // Exceeding the file size limit is then a write error, which removes the partial files.
    signal(SIGXFSZ, SIG_IGN);
    bool created;
    if (!curve_keys_create(arena, directory, &created, error))
        return false;
    printf("%s the keys in %s\n", created ? "made" : "kept", directory);
    return true;
}
