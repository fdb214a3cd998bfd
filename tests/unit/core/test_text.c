// Tests the formatting of numbers.
#include "core/text.h"
#include "tests/support/expect.h"

Test(text, formats_numbers_exactly_or_with_fixed_decimals) {
    char buffer[NUMBER_BUFFER_BYTES];
    cr_expect_str_eq(text_format_exact(buffer, 0.1), "0.1");
    cr_expect_str_eq(text_format_exact(buffer, 0.1 + 0.2), "0.30000000000000004");
    cr_expect_str_eq(text_format_fixed(buffer, -0.00004, 4), "0");
    cr_expect_str_eq(text_format_fixed(buffer, -0.00012, 4), "-0.0001");
    cr_expect_str_eq(text_format_fixed(buffer, 99.99996, 4), "100");
    cr_expect_str_eq(text_format_fixed(buffer, 0.1 * 3, 9), "0.3");
    cr_expect_str_eq(text_format_fixed(buffer, 31999999.9, 9), "31999999.9");
}
