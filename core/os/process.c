#include "core/os/process.h"

#include "core/os/files.h"

#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

// The limit per child. Beyond it, the world's response timeout expires and the vehicle enters
// failsafe.
enum { MAX_RESTARTS = 50 };

void process_watch_parent(pid_t parent_pid) {
    if (!parent_pid)
        return;
    signal(SIGINT, SIG_IGN);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != parent_pid)
        raise(SIGTERM);
}

void process_catch_stop_signals(uv_loop_t *loop, uv_signal_t handles[2], uv_signal_cb handler,
                                void *context, pid_t parent_pid) {
    static const int signal_numbers[] = {SIGTERM, SIGINT};
    for (int i = 0; i < (parent_pid ? 1 : 2); i++) {
        uv_signal_init(loop, &handles[i]);
        handles[i].data = context;
        uv_signal_start(&handles[i], handler, signal_numbers[i]);
    }
    process_watch_parent(parent_pid);
}

bool process_should_restart(const char *name, int *restart_count, bool was_killed) {
    ++*restart_count;
    if (*restart_count > MAX_RESTARTS)
        return false;
    fprintf(stderr, "%s %s; starting it again\n", name, was_killed ? "was killed" : "failed");
    return true;
}

bool process_spawn_role(arena_t *arena, uv_loop_t *loop, uv_process_t *process, const char *role,
                        const char *const *arguments, size_t argument_count, uv_exit_cb on_exit,
                        error_info_t *error) {
    const char **argv = ARENA_NEW(arena, const char *, argument_count + 3);
    argv[0] = files_get_installed_path(arena, arena_printf(arena, "libexec/shoal-%s", role));
    argv[1] = arena_printf(arena, "--parent=%d", getpid());
    memcpy(argv + 2, arguments, argument_count * sizeof *argv);
    uv_stdio_container_t streams[] = {{.flags = UV_IGNORE},
                                      {UV_INHERIT_FD, {.fd = STDOUT_FILENO}},
                                      {UV_INHERIT_FD, {.fd = STDERR_FILENO}}};
    uv_process_options_t options = {.file = argv[0],
                                    .args = (char **)argv,
                                    .exit_cb = on_exit,
                                    .stdio = streams,
                                    .stdio_count = COUNT_OF(streams)};
    int spawn_status = uv_spawn(loop, process, &options);
    if (spawn_status)
        return error_set_failure(error, "cannot start %s: %s", argv[0], uv_strerror(spawn_status));
    return true;
}
