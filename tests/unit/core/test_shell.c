// Quoting of arguments and paths for command lines.
#include "core/config/shell.h"
#include "tests/support/simulation_fixture.h"

Test(shell, quotes_only_arguments_that_need_it) {
    arena_t *arena = get_test_arena();
    cr_expect_str_eq(shell_quote_argument(arena, "channel.loss=0.5"), "channel.loss=0.5");
    cr_expect_str_eq(shell_quote_argument(arena, ""), "''");
    cr_expect_str_eq(shell_quote_argument(arena, "a b"), "'a b'");
    cr_expect_str_eq(shell_quote_argument(arena, "it's"), "'it'\\''s'");
}

Test(shell, prefixes_only_paths_that_start_with_a_dash) {
    cr_expect_str_eq(shell_path_to_operand(get_test_arena(), "-run"), "./-run");
    cr_expect_str_eq(shell_path_to_operand(get_test_arena(), "runs/-run"), "runs/-run");
}
