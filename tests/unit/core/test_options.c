// Tests the parsing of command-line values.
#include "core/config/options.h"
#include "tests/support/simulation_fixture.h"

Test(options, list_splits_at_commas_outside_brackets_and_quotes) {
    string_list_t parts = options_split_list(get_test_arena(), "1,[a,b],{c: 1, d: 2},\"e,f\"");
    cr_assert_eq(parts.count, 4);
    cr_expect_str_eq(parts.items[2], "{c: 1, d: 2}");
    cr_expect_str_eq(parts.items[3], "\"e,f\"");
}
