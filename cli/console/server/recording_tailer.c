#include "cli/console/server/recording_tailer.h"

#include "proto/transport/control_socket.h"

#include <dirent.h>
#include <limits.h>
#include <sys/stat.h>

#define READ_TIME_SLICE_S 0.02

static double timespec_to_seconds(struct timespec time) {
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static bool stat_recording(const char *directory, struct stat *file_status) {
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/run.mcap", directory) < (int)sizeof path &&
           stat(path, file_status) == 0;
}

// Sets `tailer->directory` to the most recently modified run in `parent_directory` that is running
// or has been modified since `start_time`.
static void find_latest_run(recording_tailer_t *tailer) {
    DIR *stream = opendir(tailer->parent_directory);
    double latest_s = 0;
    for (const struct dirent *entry; stream && (entry = readdir(stream));) {
        char directory[PATH_MAX];
        struct stat file_status;
        snprintf(directory, sizeof directory, "%s/%s", tailer->parent_directory, entry->d_name);
        if (entry->d_name[0] == '.' || !stat_recording(directory, &file_status) ||
            timespec_to_seconds(file_status.st_mtim) < latest_s ||
            (timespec_to_seconds(file_status.st_mtim) < timespec_to_seconds(tailer->start_time) &&
             !control_socket_is_listening(directory)))
            continue;
        latest_s = timespec_to_seconds(file_status.st_mtim);
        tailer->directory = arena_printf(tailer->arena, "%s", directory);
    }
    if (stream)
        closedir(stream);
}

bool recording_tailer_poll(recording_tailer_t *tailer, error_info_t *error) {
    if (!tailer->directory)
        find_latest_run(tailer);
    if (!tailer->directory)
        return error_set_failure(error, "no run has begun in %s", tailer->parent_directory);

    // Liveness is checked before reading, so that everything a world wrote before it exited is read
    // below.
    tailer->is_live = control_socket_is_listening(tailer->directory);
    tailer->was_live |= tailer->is_live;
    struct stat file_status = {0};
    bool exists = stat_recording(tailer->directory, &file_status);
    if (!tailer->recording || (exists && file_status.st_ino != tailer->inode)) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/run.mcap", tailer->directory);
        recording_index_close(&tailer->recording);
        tailer->recording = recording_index_open(path, error);
        tailer->inode = file_status.st_ino;
        if (tailer->recording)
            tailer->generation++;
    }
    if (tailer->recording)
        recording_index_update(tailer->recording, READ_TIME_SLICE_S);
    return tailer->recording && tailer->recording->status == MCAP_OK;
}

bool recording_tailer_is_done(const recording_tailer_t *tailer) {
    const recording_index_t *recording = tailer->recording;
    bool is_fully_read = !recording || recording->status != MCAP_OK;
    return is_fully_read && !tailer->is_live &&
           (tailer->was_live ||
            (recording && (recording->summary || recording->status == MCAP_CORRUPT)));
}
