#include "core/os/output_directory.h"

#include "core/os/files.h"

#include <sys/file.h>
#include <sys/stat.h>

bool output_directory_lock_owner(file_lock_t *lock, arena_t *arena, const char *directory,
                                 bool is_shared, error_info_t *error) {
    const char *busy_message = arena_printf(
        arena, "another command is still running in %s; wait for it, or choose another --out",
        directory);
    return files_make_directories(directory, error) &&
           file_lock_acquire(lock, arena_printf(arena, "%s/.owner.lock", directory),
                             (is_shared ? LOCK_SH : LOCK_EX) | LOCK_NB, busy_message, error);
}

bool output_directory_lock_update(file_lock_t *lock, arena_t *arena, const char *directory,
                                  error_info_t *error) {
    return files_make_directories(directory, error) &&
           file_lock_acquire(lock, arena_printf(arena, "%s/.update.lock", directory), LOCK_EX, "",
                             error);
}

bool output_check_absent(const char *path, bool force, error_info_t *error) {
    if (force || !files_path_exists(path))
        return true;
    return error_set_bad_input(
        error, "%s exists; choose another --out, or add --force to replace it", path);
}

bool output_directory_check_unused(arena_t *arena, const char *directory, bool force,
                                   error_info_t *error) {
    static const char *const result_names[] = {"run.mcap", "summary.json", "report.html",
                                               "batch.json"};
    for (size_t i = 0; i < COUNT_OF(result_names); i++)
        if (!output_check_absent(arena_printf(arena, "%s/%s", directory, result_names[i]), force,
                                 error))
            return false;
    return true;
}

bool output_check_not_input(const char *path, const string_list_t *input_paths,
                            error_info_t *error) {
    struct stat output, input;
    if (stat(path, &output) != 0)
        return true;
    for (size_t i = 0; i < input_paths->count; i++)
        if (input_paths->items[i] && stat(input_paths->items[i], &input) == 0 &&
            input.st_dev == output.st_dev && input.st_ino == output.st_ino)
            return error_set_bad_input(
                error,
                "%s is an input of this command, and is never replaced; choose another --out",
                path);
    return true;
}
