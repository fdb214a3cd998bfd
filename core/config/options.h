// Command-line parsing. One table of options defines both a command's parser and its --help.
#pragma once

#include "core/config/settings.h"

typedef struct {
    const char *name;
    const char *argument_name; // shown in the help; NULL for a boolean flag
    const char *description;
    // One of these receives the value.
    bool *flag;
    const char **string;
    string_list_t *strings; // repeatable
    double *number;
    double min, max;
    bool is_integer;
} option_t;

typedef struct {
    const char *command;
    const char *operand_name; // shown in the help; NULL if the command takes none
    bool is_operand_optional;
    const char **second_operand;       // output, for a command with two operands
    string_list_t *remaining_operands; // output, for a command with any number of operands
    const char *description, *example;
    const option_t *options; // ends with {0}
} usage_t;

// Stores the value of each option and returns the first operand, or NULL. Exits after printing the
// help or a usage error.
const char *options_parse(arena_t *arena, const usage_t *usage, int argc, char **argv);

// Splits `text` at the commas that are outside brackets, braces and double quotes.
string_list_t options_split_list(arena_t *arena, const char *text);
