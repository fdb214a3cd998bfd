// `shoal batch`: runs a scenario for many seeds and settings.
#include "cli/batch/batch.h"
#include "cli/batch/merge.h"
#include "cli/commands/commands.h"
#include "runner/run_directory.h"

#include <string.h>
#include <uv.h>

// Parses the value of --shard, "I/N", into `batch`.
static bool parse_shard(arena_t *arena, const char *text, batch_t *batch, error_info_t *error) {
    char *count_text = arena_printf(arena, "%s", text);
    const char *number_text = strsep(&count_text, "/");
    double shard_number, shard_count;
    if (!count_text || !text_parse_number(number_text, &shard_number) ||
        !text_parse_number(count_text, &shard_count) || shard_number < 1 ||
        shard_number > shard_count || shard_count > MAX_SHARDS ||
        shard_number != floor(shard_number) || shard_count != floor(shard_count))
        return error_set_bad_input(
            error, "--shard: expected I/N, with I from 1 to N and N at most %d; found `%s`",
            MAX_SHARDS, text);
    batch->shard_number = (size_t)shard_number;
    batch->shard_count = (size_t)shard_count;

    // A cluster scheduler may restart a shard that has already finished.
    batch->allow_complete = true;
    return true;
}

static bool report_results(arena_t *arena, const batch_t *batch, error_info_t *error) {
    if (!batch->shard_count)
        return merge_report_results(arena, batch->output_directory, error);
    const char *incomplete_message;
    if (!merge_available_shards(arena, batch->output_directory, &incomplete_message, error))
        return false;
    if (incomplete_message)
        printf("shard %zu is done; in %s, %s\n", batch->shard_number, batch->output_directory,
               incomplete_message);
    return true;
}

bool batch_main(arena_t *arena, int argc, char **argv, error_info_t *error) {
    batch_t batch = {0};
    sweep_plan_t *plan = &batch.plan;
    const char *shard_text = NULL;
    bool is_strict = false;
    double job_count = uv_available_parallelism();
    const option_t options[] = {
        {"seeds", "A-B,...", "the seeds to run", .string = &plan->seeds_argument},
        {"sweep", "KEY=A,B", "run each value of a key; repeat for every combination",
         .strings = &plan->sweep_arguments},
        {"cases", "FILE",
         "run each row of a CSV file whose header is keys, or each map of a YAML list",
         .string = &plan->cases_path},
        SET_OPTION(plan->source),
        ALLOW_CODE_OPTION(plan->source.allow_code),
        JOBS_OPTION(job_count),
        {"shard", "I/N", "run only the Ith of N shards, counted from 1", .string = &shard_text},
        {"out", "DIR", "the output directory for runs.csv and report.html",
         .string = &batch.output_directory},
        FORCE_OPTION(batch.force),
        {"strict", NULL, "exit with 3 unless every run is a success", .flag = &is_strict},
        {0}};
    const usage_t usage = {
        .command = "batch",
        .operand_name = "SCENARIO",
        .options = options,
        .description =
            "Runs a scenario for many seeds and settings, and writes a row for each run to "
            "DIR/runs.csv.\nAfter Ctrl-C or a kill, the same command resumes.",
        .example =
            "shoal batch mission --seeds 1-100 --sweep channel.loss=0,0.25,0.5 --out runs/loss"};
    plan->source.name = options_parse(arena, &usage, argc, argv);
    batch.job_count = (size_t)job_count;
    if (!batch.output_directory)
        return error_set_bad_input(error, "missing --out DIR; see `shoal batch --help`");
    if (shard_text && !parse_shard(arena, shard_text, &batch, error))
        return false;

    batch_install_signal_handlers(batch.output_directory);
    if (!batch_run(arena, &batch, error) || !report_results(arena, &batch, error))
        return false;
    if (!is_strict || !batch.unsuccessful_count)
        return true;
    fflush(stdout);
    error_set_failure(error, "--strict: %zu run%s not succeed", batch.unsuccessful_count,
                      batch.unsuccessful_count > 1 ? "s did" : " did");
    error->exit_status = EXIT_UNSUCCESSFUL_RUN;
    return false;
}
