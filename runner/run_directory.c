#include "runner/run_directory.h"

#include "core/os/files.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const output_file_names[] = {"run.mcap",    "summary.json", "tracks.csv",
                                                "packets.csv", "events.csv",   "tracks.geojson",
                                                "report.html"};

// mkdir is atomic, so concurrent runs get different directories.
const char *run_directory_create_numbered(arena_t *arena, const char *name, error_info_t *error) {
    if (!files_make_directories("runs", error))
        return NULL;
    for (int number = 1;; number++) {
        const char *path = arena_printf(arena, "runs/%s-%d", name, number);
        if (mkdir(path, 0777) == 0)
            return path;
        if (errno != EEXIST) {
            error_set_failure(error, "cannot create the directory %s: %s", path, strerror(errno));
            return NULL;
        }
    }
}

bool run_directory_clear(arena_t *arena, const char *directory, bool include_recording,
                         error_info_t *error) {
    file_lock_t lock = {0};
    bool ok = output_directory_lock_update(&lock, arena, directory, error);
    for (size_t i = include_recording ? 0 : 1; ok && i < COUNT_OF(output_file_names); i++) {
        const char *path = arena_printf(arena, "%s/%s", directory, output_file_names[i]);
        if (unlink(path) != 0 && errno != ENOENT)
            ok = error_set_failure(error, "cannot replace %s: %s", path, strerror(errno));
    }
    file_lock_release(&lock);
    return ok;
}

static bool has_contents(arena_t *arena, const char *path, const char *text) {
    size_t size;
    const char *contents = files_read_all(arena, path, strlen(text), &size, &(error_info_t){0});
    return contents && strcmp(contents, text) == 0;
}

bool run_directory_begin_run(arena_t *arena, const char *directory, bool force,
                             const char *scenario_yaml, const string_list_t *input_paths,
                             error_info_t *error) {
    // A run may be repeated in place from its own scenario.yaml, which then needs no replacement.
    const char *scenario_path = arena_printf(arena, "%s/scenario.yaml", directory);
    bool is_scenario_current = has_contents(arena, scenario_path, scenario_yaml);
    if (!is_scenario_current && !output_check_not_input(scenario_path, input_paths, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(output_file_names); i++) {
        const char *path = arena_printf(arena, "%s/%s", directory, output_file_names[i]);
        if (!output_check_not_input(path, input_paths, error) ||
            !output_check_absent(path, force, error))
            return false;
    }
    if (!output_directory_check_unused(arena, directory, force, error) ||
        !run_directory_clear(arena, directory, true, error))
        return false;
    return is_scenario_current || (output_check_absent(scenario_path, force, error) &&
                                   files_write_text(arena, scenario_path, scenario_yaml, error));
}
