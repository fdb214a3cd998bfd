// Hosts a user controller that is a subprocess. On a private socket, the agent acts as a world with
// one seat. Unlike the rest of agents/, this file does I/O: each decision blocks until the
// subprocess responds.
#include "agents/controller_host/user_controller.h"
#include "core/os/descriptors.h"
#include "core/os/files.h"
#include "proto/transport/message_socket.h"
#include "proto/transport/participant.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zmq.h>

enum {
    POLL_INTERVAL_MS = 50,
    HEARTBEAT_PERIOD_NS = 500000000,
    EXIT_TIMEOUT_MS = 2000,
    EXIT_STATUS_NOT_FOUND = 127,
    RUN_ID = 1
};

typedef struct {
    user_controller_t base;
    arena_t *arena;
    double timeout_s;
    pid_t pid;
    void *zmq_context, *socket;
    uint8_t peer_id[256];
    size_t peer_id_size;
    message_buffer_t incoming, outgoing;

    // The run may be paused indefinitely, so a separate thread sends the heartbeats.
    uv_thread_t heartbeat_thread;
    uv_mutex_t socket_lock;
    uv_sem_t shutdown_signal;
} subprocess_t;

// Sends one part of a ZeroMQ message, and retries if a signal interrupts the call.
static void send_part(void *socket, const void *data, size_t size, int flags) {
    while (zmq_send(socket, data, size, flags) < 0 && errno == EINTR)
        ;
}

static void send_frame(subprocess_t *subprocess, message_buffer_t *buffer,
                       Shoal__FromWorld__BodyCase kind, const void *body) {
    Shoal__FromWorld frame = SHOAL__FROM_WORLD__INIT;
    frame.run_id = RUN_ID;
    frame.body_case = kind;
    frame.briefing = (void *)body; // every member of the oneof is one pointer
    bytes_t packed = message_buffer_pack(buffer, subprocess->arena, &frame);
    send_part(subprocess->socket, subprocess->peer_id, subprocess->peer_id_size, ZMQ_SNDMORE);
    send_part(subprocess->socket, packed.data, packed.len, 0);
}

static void run_heartbeat_loop(void *context) {
    subprocess_t *subprocess = context;
    uint8_t storage[64]; // so that this thread never touches the arena
    for (struct timespec deadline;;) {
        clock_gettime(CLOCK_MONOTONIC, &deadline);
        deadline.tv_sec += (deadline.tv_nsec + HEARTBEAT_PERIOD_NS) / 1000000000;
        deadline.tv_nsec = (deadline.tv_nsec + HEARTBEAT_PERIOD_NS) % 1000000000;
        if (sem_clockwait(&subprocess->shutdown_signal, CLOCK_MONOTONIC, &deadline) == 0)
            return;
        uv_mutex_lock(&subprocess->socket_lock);
        send_frame(subprocess, &(message_buffer_t){storage, sizeof storage, 0},
                   SHOAL__FROM_WORLD__BODY_HEARTBEAT, &(Shoal__Notice)SHOAL__NOTICE__INIT);
        uv_mutex_unlock(&subprocess->socket_lock);
    }
}

// Does not reap the subprocess, so that its pid still identifies its process group.
static bool has_exited(const subprocess_t *subprocess, siginfo_t *exit_info) {
    *exit_info = (siginfo_t){0};
    int result = waitid(P_PID, (id_t)subprocess->pid, exit_info, WEXITED | WNOHANG | WNOWAIT);
    return result != 0 || exit_info->si_pid;
}

// The timeout counts polls instead of wall-clock time, so that suspending the run does not make the
// subprocess time out.
static bool wait_for_frame(subprocess_t *subprocess) {
    siginfo_t exit_info;
    for (int poll_count = 0; poll_count * POLL_INTERVAL_MS < 1000 * subprocess->timeout_s;
         poll_count++) {
        int size = zmq_recv(subprocess->socket, subprocess->peer_id, sizeof subprocess->peer_id, 0);
        if (size > 0) {
            subprocess->peer_id_size = (size_t)size;
            return true;
        }
        if (!has_exited(subprocess, &exit_info))
            continue;
        if (exit_info.si_code != CLD_EXITED)
            return user_controller_fail(&subprocess->base, "was terminated by a signal: %s",
                                        strsignal(exit_info.si_status));
        return user_controller_fail(
            &subprocess->base, "exited with status %d%s", exit_info.si_status,
            exit_info.si_status == EXIT_STATUS_NOT_FOUND ? ": there is no such program or directory"
                                                         : "");
    }
    return user_controller_fail(&subprocess->base, "timed out: no response within %g s",
                                subprocess->timeout_s);
}

// Returns the next message, which must be of `expected_kind`, or NULL on failure. Skips a hello
// that the subprocess repeats after a delay.
static const Shoal__ToWorld *receive_message(subprocess_t *subprocess,
                                             Shoal__ToWorld__BodyCase expected_kind) {
    while (wait_for_frame(subprocess)) {
        zmq_msg_t frame;
        zmq_msg_init(&frame);
        zmq_msg_recv(&frame, subprocess->socket, 0);
        const Shoal__ToWorld *message = message_buffer_unpack(
            &subprocess->incoming, subprocess->arena, &shoal__to_world__descriptor,
            (bytes_t){zmq_msg_more(&frame) ? 0 : zmq_msg_size(&frame), zmq_msg_data(&frame)});
        zmq_msg_close(&frame);
        Shoal__ToWorld__BodyCase received_kind = message ? message->body_case : 0;
        if (received_kind == expected_kind)
            return message;
        if (received_kind == SHOAL__TO_WORLD__BODY_HELLO)
            continue;
        if (received_kind == SHOAL__TO_WORLD__BODY_LEAVE)
            user_controller_fail(&subprocess->base, "disconnected: %s", message->leave->text);
        else
            user_controller_fail(
                &subprocess->base, "sent an unexpected message: expected one frame with a %s",
                expected_kind == SHOAL__TO_WORLD__BODY_HELLO ? "hello" : "command");
        break;
    }
    return NULL;
}

static const command_t *request_command(user_controller_t *controller,
                                        const observation_t *observation) {
    subprocess_t *subprocess = (subprocess_t *)controller;
    uv_mutex_lock(&subprocess->socket_lock);
    send_frame(subprocess, &subprocess->outgoing, SHOAL__FROM_WORLD__BODY_OBSERVATION, observation);
    const Shoal__ToWorld *message = receive_message(subprocess, SHOAL__TO_WORLD__BODY_COMMAND);
    uv_mutex_unlock(&subprocess->socket_lock);
    return message ? message->command : NULL;
}

static void terminate_subprocess(subprocess_t *subprocess, const char *outcome) {
    Shoal__Notice notice = SHOAL__NOTICE__INIT;
    notice.text = (char *)outcome;
    if (subprocess->peer_id_size)
        send_frame(subprocess, &subprocess->outgoing, SHOAL__FROM_WORLD__BODY_END, &notice);
    siginfo_t exit_info;
    for (int elapsed_ms = 0; subprocess->peer_id_size && elapsed_ms < EXIT_TIMEOUT_MS &&
                             !has_exited(subprocess, &exit_info);
         elapsed_ms++)
        uv_sleep(1);
    if (subprocess->pid > 0) {
        kill(-subprocess->pid, SIGKILL);
        waitpid(subprocess->pid, NULL, 0);
    }
    zmq_close(subprocess->socket);
    while (zmq_ctx_term(subprocess->zmq_context) != 0 && errno == EINTR)
        ;
}

static void shutdown_subprocess(user_controller_t *controller, const char *outcome) {
    subprocess_t *subprocess = (subprocess_t *)controller;
    uv_sem_post(&subprocess->shutdown_signal);
    uv_thread_join(&subprocess->heartbeat_thread);
    terminate_subprocess(subprocess, outcome);
}

static char **build_environment(arena_t *arena, const char *endpoint) {
    LIST_OF(char *) variables = {0};
    *LIST_PUSH(arena, variables) = arena_printf(arena, ENDPOINT_ENV_VAR "=%s", endpoint);
    for (char **variable = environ; *variable; variable++)
        if (strncmp(*variable, ENDPOINT_ENV_VAR "=", sizeof ENDPOINT_ENV_VAR) != 0)
            *LIST_PUSH(arena, variables) = *variable;
    *LIST_PUSH(arena, variables) = NULL;
    return variables.items;
}

// Uses fork, since uv_spawn cannot make a child exit with its parent. The child gets its own
// process group, which shields it from Ctrl-C and lets its descendants be killed with it.
static bool spawn_subprocess(subprocess_t *subprocess, const Shoal__Guest *spec,
                             const char *endpoint) {
    char **variables = build_environment(subprocess->arena, endpoint);
    char **arguments = ARENA_NEW(subprocess->arena, char *, spec->n_command + 1);
    memcpy(arguments, spec->command, spec->n_command * sizeof *arguments);
    subprocess->pid = fork();
    if (subprocess->pid < 0)
        return user_controller_fail(&subprocess->base, "cannot start: %s", strerror(errno));
    setpgid(subprocess->pid, 0); // in parent and child, since either may run first
    if (subprocess->pid)
        return true;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGINT, SIG_DFL);
    signal(SIGPIPE, SIG_DFL);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    if (!*spec->directory || chdir(spec->directory) == 0)
        execvpe(arguments[0], arguments, variables);
    _exit(errno == ENOENT ? EXIT_STATUS_NOT_FOUND : EXIT_STATUS_NOT_FOUND - 1);
}

static bool perform_handshake(subprocess_t *subprocess) {
    const Shoal__ToWorld *message = receive_message(subprocess, SHOAL__TO_WORLD__BODY_HELLO);
    if (!message)
        return false;
    const Shoal__Hello *hello = message->hello;
    if (hello->protocol_version != PROTOCOL_VERSION)
        return user_controller_fail(&subprocess->base,
                                    "speaks protocol version %u, where %d is expected",
                                    hello->protocol_version, PROTOCOL_VERSION);
    if (hello->role != SHOAL__ROLE__ROLE_AGENT || (unsigned)hello->level > LEVEL(POLICY))
        return user_controller_fail(&subprocess->base,
                                    "sent an invalid hello: expected role %d (agent) and a level "
                                    "from 0 to %d, found role %d and level %d",
                                    SHOAL__ROLE__ROLE_AGENT, LEVEL(POLICY), (int)hello->role,
                                    (int)hello->level);
    if (hello->wall_clock)
        return user_controller_fail(
            &subprocess->base,
            "set hello.wall_clock, which is allowed only for a seat that --external reserves");
    subprocess->base.level = hello->level;
    send_frame(subprocess, &subprocess->outgoing, SHOAL__FROM_WORLD__BODY_BRIEFING,
               subprocess->base.briefing);
    return true;
}

static bool bind_socket(subprocess_t *subprocess, const char *endpoint) {
    subprocess->zmq_context = zmq_ctx_new();
    subprocess->socket = zmq_socket(subprocess->zmq_context, ZMQ_ROUTER);
    zmq_setsockopt(subprocess->socket, ZMQ_RCVTIMEO, &(int){POLL_INTERVAL_MS}, sizeof(int));
    zmq_setsockopt(subprocess->socket, ZMQ_LINGER, &(int){0}, sizeof(int));
    zmq_setsockopt(subprocess->socket, ZMQ_MAXMSGSIZE, &(int64_t){MAX_FRAME_BYTES},
                   sizeof(int64_t));
    if (zmq_bind(subprocess->socket, endpoint) != 0)
        return user_controller_fail(&subprocess->base, "cannot bind the socket %s: %s", endpoint,
                                    zmq_strerror(errno));
    return true;
}

static bool start_heartbeat_thread(subprocess_t *subprocess) {
    int result = uv_thread_create(&subprocess->heartbeat_thread, run_heartbeat_loop, subprocess);
    if (result != 0)
        return user_controller_fail(&subprocess->base, "cannot start the heartbeat thread: %s",
                                    uv_strerror(result));
    return true;
}

user_controller_t *subprocess_controller_start(arena_t *arena, const Shoal__Guest *spec,
                                               const briefing_t *briefing, double timeout_s,
                                               error_info_t *error) {
    if (!descriptors_require(DESCRIPTORS_PER_SOCKET, "a controller's process", error))
        return NULL;
    const char *directory = files_make_temp_directory(arena, error), *name = spec->command[0];
    if (!directory)
        return NULL;
    for (size_t i = 1; i < spec->n_command; i++)
        name = arena_printf(arena, "%s %s", name, spec->command[i]);
    subprocess_t *subprocess = ARENA_NEW(arena, subprocess_t, 1);
    *subprocess = (subprocess_t){.base = {.name = arena_printf(arena, "`%.300s`", name),
                                          .level = LEVEL(AGENT),
                                          .briefing = briefing,
                                          .error = error,
                                          .decide = request_command,
                                          .shutdown = shutdown_subprocess},
                                 .arena = arena,
                                 .timeout_s = timeout_s};
    const char *endpoint = arena_printf(arena, "ipc://%s/agent", directory);
    bool is_connected = bind_socket(subprocess, endpoint) &&
                        spawn_subprocess(subprocess, spec, endpoint) &&
                        perform_handshake(subprocess);
    files_remove_temp_directory(directory);
    uv_mutex_init(&subprocess->socket_lock);
    uv_sem_init(&subprocess->shutdown_signal, 0);
    if (is_connected && start_heartbeat_thread(subprocess))
        return &subprocess->base;
    terminate_subprocess(subprocess, "aborted");
    return NULL;
}
