// Runs the unit tests. Criterion's own summary counts a test that calls cr_skip_test as passed, so
// this program prints the totals from the status of each test.
#include <criterion/criterion.h>
#include <criterion/options.h>
#include <stdio.h>

static void print_totals(struct criterion_global_stats *statistics) {
    size_t counts[CR_STATUS_SKIPPED + 1] = {0};
    for (struct criterion_suite_stats *suite = statistics->suites; suite; suite = suite->next)
        for (struct criterion_test_stats *test = suite->tests; test; test = test->next) {
            counts[test->crashed || test->timed_out ? CR_STATUS_FAILED : test->test_status]++;
            if (test->test_status == CR_STATUS_SKIPPED && test->message)
                printf("skipped %s/%s: %s\n", suite->suite->name, test->test->name, test->message);
        }
    printf("unit: %zu passed, %zu failed, %zu skipped\n", counts[CR_STATUS_PASSED],
           counts[CR_STATUS_FAILED], counts[CR_STATUS_SKIPPED]);
}

int main(int argc, char **argv) {
    struct criterion_test_set *tests = criterion_initialize();
    bool passed = true;
    if (criterion_handle_args(argc, argv, true)) {
        static struct criterion_logger logger;
        logger = *criterion_options.logger;
        logger.log_post_all = print_totals;
        criterion_options.logger = &logger;
        passed = criterion_run_all_tests(tests);
    }
    criterion_finalize(tests);
    return !passed;
}
