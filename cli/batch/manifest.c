#include "cli/batch/manifest.h"

#include "core/config/shell.h"
#include "core/os/atomic_file.h"
#include "core/os/files.h"
#include "core/version.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <jansson.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

manifest_t manifest_from_plan(arena_t *arena, const sweep_plan_t *plan, size_t shard_count) {
    const char *command =
        arena_printf(arena, "shoal batch %s%s", shell_quote_argument(arena, plan->source.name),
                     plan->source.allow_code ? " --allow-code" : "");
    if (plan->seeds_argument)
        command = arena_printf(arena, "%s --seeds %s", command,
                               shell_quote_argument(arena, plan->seeds_argument));
    if (plan->cases_path)
        command = arena_printf(arena, "%s --cases %s", command,
                               shell_quote_argument(arena, plan->cases_path));
    command = shell_append_options(arena, command, "--set", &plan->source.overrides);
    return (manifest_t){.signature = arena_printf(arena, "%016" PRIx64, plan->signature),
                        .run_count = plan->run_count,
                        .shard_count = shard_count,
                        .scenario = plan->source.name,
                        .scenario_text = plan->source.text,
                        .command =
                            shell_append_options(arena, command, "--sweep", &plan->sweep_arguments),
                        .overrides = plan->source.overrides,
                        .allow_code = plan->source.allow_code};
}

static const char *get_manifest_path(arena_t *arena, const char *directory) {
    return arena_printf(arena, "%s/batch.json", directory);
}

// Writes batch.json. A string that is not valid UTF-8 is omitted, because JSON cannot represent it.
static bool manifest_write(arena_t *arena, const char *directory, const manifest_t *manifest,
                           error_info_t *error) {
    atomic_file_t file;
    if (!atomic_file_open(&file, arena, get_manifest_path(arena, directory), error))
        return false;
    json_t *overrides = json_array();
    for (size_t i = 0; i < manifest->overrides.count; i++)
        json_array_append_new(overrides, json_string(manifest->overrides.items[i]));
    json_t *root =
        json_pack("{ss ss sI sI so* so* so sb so*}", "version", SHOAL_VERSION, "signature",
                  manifest->signature, "runs", (json_int_t)manifest->run_count, "shards",
                  (json_int_t)manifest->shard_count, "command", json_string(manifest->command),
                  "scenario", json_string(manifest->scenario), "set", overrides, "allow_code",
                  manifest->allow_code, "scenario_text", json_string(manifest->scenario_text));
    json_dumpf(root, file.stream, JSON_INDENT(2));
    fputc('\n', file.stream);
    json_decref(root);
    return atomic_file_commit(&file, error);
}

static const char *copy_json_string(arena_t *arena, const json_t *value) {
    return arena_printf(arena, "%s", json_is_string(value) ? json_string_value(value) : "");
}

bool manifest_read(arena_t *arena, const char *directory, manifest_t *manifest,
                   error_info_t *error) {
    const char *path = get_manifest_path(arena, directory);
    if (!files_path_exists(path))
        return error_set_bad_input(error, "%s is not a batch: it has no batch.json", directory);
    json_t *root = json_load_file(path, 0, NULL), *overrides = json_object_get(root, "set");
    *manifest = (manifest_t){
        .signature = copy_json_string(arena, json_object_get(root, "signature")),
        .run_count = (size_t)json_integer_value(json_object_get(root, "runs")),
        .shard_count = (size_t)json_integer_value(json_object_get(root, "shards")),
        .scenario = copy_json_string(arena, json_object_get(root, "scenario")),
        .scenario_text = copy_json_string(arena, json_object_get(root, "scenario_text")),
        .command = copy_json_string(arena, json_object_get(root, "command")),
        .allow_code = json_is_true(json_object_get(root, "allow_code"))};
    for (size_t i = 0; i < json_array_size(overrides); i++)
        *LIST_PUSH(arena, manifest->overrides) =
            copy_json_string(arena, json_array_get(overrides, i));
    json_decref(root);
    if (!*manifest->signature || !manifest->run_count || manifest->shard_count > MAX_SHARDS)
        return error_set_bad_input(error, "%s is damaged", path);
    return true;
}

bool manifest_is_equal(const manifest_t *a, const manifest_t *b) {
    return strcmp(a->signature, b->signature) == 0 && a->shard_count == b->shard_count;
}

const char *manifest_get_table_path(arena_t *arena, const char *directory, size_t shard_number,
                                    size_t shard_count) {
    return shard_count ? arena_printf(arena, "%s/shard-%zu-of-%zu.csv", directory, shard_number,
                                      shard_count)
                       : arena_printf(arena, "%s/runs.csv", directory);
}

bool manifest_lock_table(int descriptor, const char *path, error_info_t *error) {
    error_info_t busy_error;
    error_set_bad_input(&busy_error, "a batch is still writing %s", path);
    return file_lock_apply(descriptor, LOCK_EX | LOCK_NB, path, busy_error.message, error);
}

static string_list_t list_table_paths(arena_t *arena, const char *directory) {
    string_list_t paths = {0};
    DIR *stream = opendir(directory);
    for (const struct dirent *entry; stream && (entry = readdir(stream));)
        if (fnmatch("@(runs|shard-+([0-9])-of-+([0-9])).csv", entry->d_name, FNM_EXTMATCH) == 0)
            *LIST_PUSH(arena, paths) = arena_printf(arena, "%s/%s", directory, entry->d_name);
    if (stream)
        closedir(stream);
    return paths;
}

// Removes the tables at `paths`, or none of them if a running batch has locked one.
static bool remove_tables(const string_list_t *paths, error_info_t *error) {
    bool are_unlocked = true;
    for (size_t i = 0; are_unlocked && i < paths->count; i++) {
        int table_fd = open(paths->items[i], O_RDWR | O_CLOEXEC);
        if (table_fd < 0)
            return error_set_failure(error, "cannot replace %s: %s", paths->items[i],
                                     strerror(errno));
        are_unlocked = manifest_lock_table(table_fd, paths->items[i], error);
        close(table_fd);
    }
    for (size_t i = 0; are_unlocked && i < paths->count; i++)
        if (unlink(paths->items[i]) != 0)
            return error_set_failure(error, "cannot replace %s: %s", paths->items[i],
                                     strerror(errno));
    return are_unlocked;
}

bool manifest_check_inputs(arena_t *arena, const char *directory, const string_list_t *input_paths,
                           error_info_t *error) {
    string_list_t paths = list_table_paths(arena, directory);
    *LIST_PUSH(arena, paths) = get_manifest_path(arena, directory);
    *LIST_PUSH(arena, paths) = arena_printf(arena, "%s/report.html", directory);
    for (size_t i = 0; i < paths.count; i++)
        if (!output_check_not_input(paths.items[i], input_paths, error))
            return false;
    return true;
}

bool manifest_claim_directory(arena_t *arena, const char *directory, const manifest_t *manifest,
                              bool force, error_info_t *error) {
    manifest_t existing = {.signature = ""};
    if (manifest_read(arena, directory, &existing, &(error_info_t){0}) &&
        manifest_is_equal(&existing, manifest))
        return true;
    string_list_t table_paths = list_table_paths(arena, directory);
    if (table_paths.count && !force)
        return error_set_bad_input(
            error, "%s exists, and is %s; choose another --out, or add --force to replace it",
            table_paths.items[0],
            strcmp(existing.signature, manifest->signature) == 0
                ? "split into a different number of shards"
                : "of another study: its scenario, models, seeds or settings differ");

    // A manifest without a table is that of a batch that produced nothing.
    if (!*existing.signature && !output_directory_check_unused(arena, directory, force, error))
        return false;
    if (!remove_tables(&table_paths, error))
        return false;
    if (table_paths.count)
        unlink(arena_printf(arena, "%s/report.html", directory));
    return manifest_write(arena, directory, manifest, error);
}
