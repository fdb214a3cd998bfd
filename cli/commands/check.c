// `shoal check`: validates a scenario, or prints the key reference or the JSON Schema.
#include "cli/commands/commands.h"
#include "cli/formats/scenario_schema.h"
#include "runner/episode.h"

static void print_key_reference(arena_t *arena) {
    key_table_list_t tables = scenario_get_key_tables(arena);
    for (const key_table_t *table = tables.items; table < tables.items + tables.count; table++) {
        if (table->heading)
            printf("\n### %s\n\n| Key | Default | Values | Meaning |\n|---|---|---|---|\n",
                   table->heading);
        settings_write_reference(stdout, table->keys,
                                 table->list_key ? arena_printf(arena, "%s.N.", table->list_key)
                                                 : "");
    }
}

bool check_main(arena_t *arena, int argc, char **argv, error_info_t *error) {
    scenario_source_t source = {0};
    bool should_print_reference = false, should_print_schema = false;
    const option_t options[] = {SEED_OPTION(source),
                                SET_OPTION(source),
                                {"reference", NULL,
                                 "print every key as Markdown, instead of a scenario",
                                 .flag = &should_print_reference},
                                {"schema", NULL, "print every key as a JSON Schema, for editors",
                                 .flag = &should_print_schema},
                                {0}};
    const usage_t usage = {.command = "check",
                           .operand_name = "SCENARIO",
                           .is_operand_optional = true,
                           .options = options,
                           .description = "Validates a scenario, and prints it with every default "
                                          "filled in and every derived value as a comment.",
                           .example = "shoal check mission --set vehicles.0.count=12"};
    source.name = options_parse(arena, &usage, argc, argv);
    if (should_print_schema) {
        scenario_schema_print(arena);
        return true;
    }
    if (should_print_reference) {
        print_key_reference(arena);
        return true;
    }
    if (!source.name)
        return error_set_bad_input(error, "missing SCENARIO; see `shoal check --help`");

    const scenario_t *scenario;
    episode_t *episode = episode_open(arena, &source, &scenario, error);
    bool is_valid = episode != NULL;
    if (is_valid)
        fputs(scenario_to_editable_yaml(arena, scenario), stdout);
    episode_destroy(&episode);
    scenario_destroy(&scenario);
    return is_valid;
}
