#include "core/config/options.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_OPTION_CODE = 256 };

static void print_help(arena_t *arena, const usage_t *usage) {
    printf("usage: shoal %s%s%s [options]\n\n%s\n\n", usage->command,
           usage->operand_name ? " " : "", usage->operand_name ? usage->operand_name : "",
           usage->description);
    for (const option_t *option = usage->options; option->name; option++) {
        const char *argument = option->argument_name ? option->argument_name : "";
        printf("  --%-22s %s\n", arena_printf(arena, "%s %s", option->name, argument),
               option->description);
    }
    printf("\nexample: %s\n", usage->example);
}

static _Noreturn void exit_with_usage_error(const usage_t *usage, const char *reason) {
    fprintf(stderr, "shoal: %s; see `shoal %s --help`\n", reason, usage->command);
    exit(EXIT_BAD_INPUT);
}

static void store_option_value(arena_t *arena, const usage_t *usage, const option_t *option,
                               const char *text) {
    if (text && !*text)
        exit_with_usage_error(usage, arena_printf(arena, "--%s needs a value", option->name));
    if (option->flag)
        *option->flag = true;
    if (option->string)
        *option->string = text;
    if (option->strings)
        *LIST_PUSH(arena, *option->strings) = text;
    double *number = option->number;
    if (!number)
        return;
    bool is_number = text_parse_number(text, number);
    if (!is_number || *number < option->min || *number > option->max ||
        (option->is_integer && *number != floor(*number)))
        exit_with_usage_error(
            usage, arena_printf(arena, "--%s: expected %s from %.16g to %.16g, found `%s`",
                                option->name, option->is_integer ? "an integer" : "a number",
                                option->min, option->max, text));
}

const char *options_parse(arena_t *arena, const usage_t *usage, int argc, char **argv) {
    int option_count = 0;
    while (usage->options[option_count].name)
        option_count++;
    struct option *long_options = ARENA_NEW(arena, struct option, (size_t)option_count + 2);
    for (int i = 0; i < option_count; i++)
        long_options[i] =
            (struct option){usage->options[i].name, usage->options[i].argument_name != NULL, NULL,
                            FIRST_OPTION_CODE + i};
    long_options[option_count] = (struct option){"help", no_argument, NULL, 'h'};

    for (int option_code;
         (option_code = getopt_long(argc, argv, ":h", long_options, NULL)) != -1;) {
        if (option_code == 'h') {
            print_help(arena, usage);
            exit(EXIT_SUCCESS);
        }
        if (option_code == '?' && optopt > 0 && optopt < FIRST_OPTION_CODE)
            exit_with_usage_error(
                usage, arena_printf(arena, "unknown option -%c; options begin with --", optopt));
        if (option_code < FIRST_OPTION_CODE)
            exit_with_usage_error(
                usage,
                arena_printf(arena, option_code == ':' ? "%s needs a value" : "unknown option %s",
                             argv[optind - 1]));
        store_option_value(arena, usage, &usage->options[option_code - FIRST_OPTION_CODE], optarg);
    }
    const char *operand = usage->operand_name && optind < argc ? argv[optind++] : NULL;
    if (usage->second_operand && optind < argc)
        *usage->second_operand = argv[optind++];
    while (usage->remaining_operands && optind < argc)
        *LIST_PUSH(arena, *usage->remaining_operands) = argv[optind++];
    if (optind < argc)
        exit_with_usage_error(usage, arena_printf(arena, "unexpected argument `%s`", argv[optind]));
    if ((usage->operand_name && !operand && !usage->is_operand_optional) ||
        (usage->second_operand && !*usage->second_operand))
        exit_with_usage_error(usage, arena_printf(arena, "missing %s", usage->operand_name));
    return operand;
}

string_list_t options_split_list(arena_t *arena, const char *text) {
    string_list_t parts = {0};
    int depth = 0;
    bool is_quoted = false;
    for (const char *start = text, *cursor = text;; cursor++) {
        is_quoted ^= *cursor == '"';
        if (!is_quoted)
            depth += (*cursor == '[' || *cursor == '{') - (*cursor == ']' || *cursor == '}');
        if (*cursor && (*cursor != ',' || depth > 0 || is_quoted))
            continue;
        *LIST_PUSH(arena, parts) = arena_printf(arena, "%.*s", (int)(cursor - start), start);
        if (!*cursor)
            return parts;
        start = cursor + 1;
    }
}
