#include "cli/batch/merge.h"

#include "cli/batch/batch_report.h"
#include "cli/batch/results_table.h"
#include "core/os/atomic_file.h"
#include "core/os/files.h"

typedef struct {
    const char *path; // NULL if no directory has the shard.
    size_t row_count;
} shard_file_t;

static bool count_rows(arena_t *arena, shard_file_t *shard_file, error_info_t *error) {
    csv_reader_t reader;
    csv_reader_open(&reader, arena, shard_file->path, true, error);
    while (csv_reader_read_row(&reader))
        shard_file->row_count++;
    return csv_reader_close(&reader);
}

// Returns, for each shard, the table in `directories` with the most rows. Returns NULL on failure.
static shard_file_t *find_shards(arena_t *arena, const string_list_t *directories,
                                 const manifest_t *manifest, error_info_t *error) {
    shard_file_t *shards = ARENA_NEW(arena, shard_file_t, manifest->shard_count);
    for (size_t i = 0; i < manifest->shard_count; i++)
        for (size_t j = 0; j < directories->count; j++) {
            shard_file_t shard_file = {.path =
                                           manifest_get_table_path(arena, directories->items[j],
                                                                   i + 1, manifest->shard_count)};
            if (!files_path_exists(shard_file.path))
                continue;
            if (!count_rows(arena, &shard_file, error))
                return NULL;
            size_t run_count =
                shard_get_run_count((shard_t){i + 1, manifest->shard_count}, manifest->run_count);
            if (shard_file.row_count > run_count) {
                error_set_bad_input(
                    error, "%s has more rows than its shard: expected at most %zu, found %zu",
                    shard_file.path, run_count, shard_file.row_count);
                return NULL;
            }
            if (shard_file.row_count >= shards[i].row_count)
                shards[i] = shard_file;
        }
    return shards;
}

typedef enum { SHARD_COMPLETE, SHARD_MISSING, SHARD_UNFINISHED } shard_status_t;

static shard_status_t get_shard_status(const shard_file_t *shards, size_t shard_index,
                                       const manifest_t *manifest) {
    if (shards[shard_index].row_count ==
        shard_get_run_count((shard_t){shard_index + 1, manifest->shard_count}, manifest->run_count))
        return SHARD_COMPLETE;
    return shards[shard_index].path ? SHARD_UNFINISHED : SHARD_MISSING;
}

// Lists the shards that have `status`, as in "shards 2,5-7 of 8 are missing", in the syntax of a
// Slurm job array. Returns NULL if there are none.
static const char *format_shard_list(arena_t *arena, const shard_file_t *shards,
                                     const manifest_t *manifest, shard_status_t status) {
    const char *list = "";
    size_t match_count = 0;
    for (size_t first = 0, end; first < manifest->shard_count; first = end + 1) {
        for (end = first;
             end < manifest->shard_count && get_shard_status(shards, end, manifest) == status;)
            end++;
        if (end > first)
            list = arena_printf(arena, "%s%s%zu", list, match_count ? "," : "", first + 1);
        if (end > first + 1)
            list = arena_printf(arena, "%s%c%zu", list, end > first + 2 ? '-' : ',', end);
        match_count += end - first;
    }
    return match_count ? arena_printf(arena, "shard%s %s of %zu %s %s", match_count > 1 ? "s" : "",
                                      list, manifest->shard_count, match_count > 1 ? "are" : "is",
                                      status == SHARD_MISSING ? "missing" : "unfinished")
                       : NULL;
}

static const char *format_incomplete_shards(arena_t *arena, const shard_file_t *shards,
                                            const manifest_t *manifest) {
    const char *missing = format_shard_list(arena, shards, manifest, SHARD_MISSING),
               *unfinished = format_shard_list(arena, shards, manifest, SHARD_UNFINISHED);
    if (missing && unfinished)
        return arena_printf(arena, "%s, and %s", missing, unfinished);
    return missing ? missing : unfinished;
}

// Writes `directory`/runs.csv by reading the shards round-robin, the order in which runs are
// assigned.
static bool interleave_shards(arena_t *arena, const shard_file_t *shards,
                              const manifest_t *manifest, const char *directory,
                              error_info_t *error) {
    csv_reader_t *readers = ARENA_NEW(arena, csv_reader_t, manifest->shard_count);
    atomic_file_t file;
    if (!atomic_file_open(&file, arena, manifest_get_table_path(arena, directory, 0, 0), error))
        return false;
    bool ok = true;
    for (size_t i = 0; ok && i < manifest->shard_count; i++) {
        ok = !shards[i].path || csv_reader_open(&readers[i], arena, shards[i].path, true, error);
        if (readers[i].row_number && ftell(file.stream) == 0)
            fputs(readers[i].raw_row, file.stream);
    }
    for (size_t run_index = 0; ok && run_index < manifest->run_count; run_index++) {
        size_t i = run_index % manifest->shard_count;
        if (run_index / manifest->shard_count < shards[i].row_count &&
            csv_reader_read_row(&readers[i]))
            fputs(readers[i].raw_row, file.stream);
    }
    for (size_t i = 0; i < manifest->shard_count; i++)
        ok &= csv_reader_close(&readers[i]);
    ok = ok && atomic_file_commit(&file, error);
    atomic_file_discard(&file);
    return ok;
}

bool merge_report_results(arena_t *arena, const char *directory, error_info_t *error) {
    batch_results_t results;
    const char *path = arena_printf(arena, "%s/report.html", directory);
    if (!results_read(arena, directory, false, &results, error))
        return false;
    results_print_summary(arena, &results);
    printf("results: %s\n", manifest_get_table_path(arena, directory, 0, 0));
    if (!batch_report_write(arena, &results, path, error))
        return false;
    return printf("report: %s\n", path) > 0;
}

// The lock is held throughout, so that the last shard to finish writes the final runs.csv.
bool merge_available_shards(arena_t *arena, const char *directory, const char **incomplete_message,
                            error_info_t *error) {
    manifest_t manifest;
    file_lock_t lock = {0};
    if (!output_directory_lock_update(&lock, arena, directory, error))
        return false;
    const shard_file_t *shards =
        manifest_read(arena, directory, &manifest, error)
            ? find_shards(arena, &(string_list_t){&directory, 1, 1}, &manifest, error)
            : NULL;
    *incomplete_message = shards ? format_incomplete_shards(arena, shards, &manifest) : NULL;
    bool ok = shards && interleave_shards(arena, shards, &manifest, directory, error);
    if (ok && !*incomplete_message)
        ok = merge_report_results(arena, directory, error);
    file_lock_release(&lock);
    return ok;
}

static bool read_matching_manifests(arena_t *arena, const string_list_t *directories,
                                    manifest_t *first_manifest, error_info_t *error) {
    for (size_t i = 0; i < directories->count; i++) {
        manifest_t manifest;
        if (!manifest_read(arena, directories->items[i], &manifest, error))
            return false;
        if (!manifest.shard_count)
            return error_set_bad_input(error, "%s is an unsharded batch, with no shards to merge",
                                       directories->items[i]);
        if (!i)
            *first_manifest = manifest;
        if (!manifest_is_equal(first_manifest, &manifest))
            return error_set_bad_input(
                error,
                "%s and %s are of different studies: their scenarios, models, "
                "seeds, settings or numbers of shards differ",
                directories->items[0], directories->items[i]);
    }
    return true;
}

static bool merge_into_directory(arena_t *arena, const shard_file_t *shards,
                                 const manifest_t *manifest, const char *output_directory,
                                 bool force, error_info_t *error) {
    file_lock_t owner_lock = {0}, update_lock = {0};
    bool ok = output_directory_lock_owner(&owner_lock, arena, output_directory, true, error) &&
              output_directory_lock_update(&update_lock, arena, output_directory, error) &&
              manifest_claim_directory(arena, output_directory, manifest, force, error) &&
              interleave_shards(arena, shards, manifest, output_directory, error) &&
              merge_report_results(arena, output_directory, error);
    file_lock_release(&update_lock);
    file_lock_release(&owner_lock);
    return ok;
}

bool merge_directories(arena_t *arena, const string_list_t *directories,
                       const char *output_directory, bool force, error_info_t *error) {
    manifest_t manifest = {0};
    if (!read_matching_manifests(arena, directories, &manifest, error))
        return false;
    const shard_file_t *shards = find_shards(arena, directories, &manifest, error);
    if (!shards)
        return false;
    const char *incomplete_message = format_incomplete_shards(arena, shards, &manifest);
    if (incomplete_message)
        return error_set_bad_input(error, "%s", incomplete_message);
    return merge_into_directory(arena, shards, &manifest, output_directory, force, error);
}
