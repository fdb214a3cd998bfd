#include "core/os/stop_reason.h"

#include <stdio.h>
#include <stdlib.h>

#define PATH_ENV_VAR "SHOAL_STOP_REASON_FILE"

static FILE *open_file(const char *mode) {
    const char *path = getenv(PATH_ENV_VAR);
    return path ? fopen(path, mode) : NULL;
}

void stop_reason_set_path(const char *path) {
    setenv(PATH_ENV_VAR, path, 1);
}

void stop_reason_write(const char *reason) {
    FILE *file = open_file("wxe");
    if (!file)
        return;
    fputs(reason, file);
    fclose(file);
}

bool stop_reason_read(error_info_t *reason) {
    FILE *file = open_file("re");
    if (!file)
        return false;
    size_t size = fread(reason->message, 1, sizeof reason->message - 1, file);
    fclose(file);
    reason->message[size] = '\0';
    reason->exit_status = EXIT_FAILURE;
    return size > 0;
}
