// The worker's executable: runs jobs for the trainer at an endpoint until it receives END.
#include "core/os/process.h"
#include "core/version.h"
#include "proto/transport/message_socket.h"
#include "trainer/worker/job_executor.h"

#include <stdlib.h>
#include <string.h>

enum { TIMER_PERIOD_MS = 1000, HELLO_TIMER_TICKS = 3 };

typedef struct {
    arena_t *arena;
    const char *endpoint;
    double timeout_s;
    uv_loop_t loop;
    message_socket_t *socket;
    message_buffer_t receive_buffer;
    job_executor_t executor;
    int idle_timer_ticks;
    error_info_t error;
} worker_t;

static void send_notice(worker_t *worker, Shoal__ToTrainer__BodyCase body_case, const char *text) {
    Shoal__Notice notice = SHOAL__NOTICE__INIT;
    Shoal__ToTrainer frame = SHOAL__TO_TRAINER__INIT;
    notice.text = (char *)text;
    frame.body_case = body_case;
    frame.hello = &notice; // `hello` and `failure` share one pointer in the oneof
    message_socket_send(worker->socket, NULL, &frame);
}

static void handle_job(worker_t *worker, const Shoal__Job *job) {
    arena_t *arena = arena_new();
    error_info_t error;
    Shoal__ToTrainer frame = SHOAL__TO_TRAINER__INIT;
    frame.body_case = SHOAL__TO_TRAINER__BODY_RESULT;
    frame.result = job_executor_run(&worker->executor, arena, job, &error);
    if (frame.result)
        message_socket_send(worker->socket, NULL, &frame);
    else
        send_notice(worker, SHOAL__TO_TRAINER__BODY_FAILURE, error.message);
    arena_destroy(&arena);
}

static void on_frame(void *context, const peer_t *peer, bytes_t frame) {
    (void)peer;
    worker_t *worker = context;
    const Shoal__FromTrainer *message = message_buffer_unpack(
        &worker->receive_buffer, worker->arena, &shoal__from_trainer__descriptor, frame);
    if (!message)
        return;
    worker->idle_timer_ticks = 0;
    if (message->body_case == SHOAL__FROM_TRAINER__BODY_SETUP)
        job_executor_configure(&worker->executor, message->setup);
    if (message->body_case == SHOAL__FROM_TRAINER__BODY_JOB)
        handle_job(worker, message->job);
    if (message->body_case == SHOAL__FROM_TRAINER__BODY_REFUSAL)
        error_set_failure(&worker->error, "the trainer at %s rejected this worker: %s",
                          worker->endpoint, message->refusal->text);
    if (message->body_case == SHOAL__FROM_TRAINER__BODY_END && *message->end->text)
        error_set_failure(&worker->error, "the trainer at %s failed: %s", worker->endpoint,
                          message->end->text);
    if (message->body_case == SHOAL__FROM_TRAINER__BODY_END || worker->error.exit_status)
        uv_stop(&worker->loop);
}

// Repeats the hello while the trainer is silent, so that a restarted trainer registers this worker.
static void on_timer(uv_timer_t *timer) {
    worker_t *worker = timer->data;
    worker->idle_timer_ticks++;
    if (worker->idle_timer_ticks % HELLO_TIMER_TICKS == 0)
        send_notice(worker, SHOAL__TO_TRAINER__BODY_HELLO, SHOAL_VERSION);
    if (worker->idle_timer_ticks * TIMER_PERIOD_MS <= 1000 * worker->timeout_s)
        return;
    error_set_failure(&worker->error,
                      "no message from a trainer at %s in %g s; check the address and the key",
                      worker->endpoint, worker->timeout_s);
    uv_stop(&worker->loop);
}

// A Job or a service restarts only a worker that exits with an error.
static void on_signal(uv_signal_t *signal, int signal_number) {
    worker_t *worker = signal->data;
    error_set_failure(&worker->error, "worker stopped: %s", strsignal(signal_number));
    uv_stop(signal->loop);
}

static void run_worker(worker_t *worker, const char *key_path, pid_t parent_pid) {
    uv_timer_t watchdog = {.data = worker};
    uv_signal_t signals[2];
    uv_loop_init(&worker->loop);
    process_catch_stop_signals(&worker->loop, signals, on_signal, worker, parent_pid);
    worker->socket = message_socket_connect(
        worker->arena, &worker->loop,
        (message_socket_options_t){worker->endpoint, key_path, on_frame, worker, 0},
        &worker->error);
    if (worker->socket) {
        send_notice(worker, SHOAL__TO_TRAINER__BODY_HELLO, SHOAL_VERSION);
        uv_timer_init(&worker->loop, &watchdog);
        uv_timer_start(&watchdog, on_timer, TIMER_PERIOD_MS, TIMER_PERIOD_MS);
        uv_run(&worker->loop, UV_RUN_DEFAULT);
    }
    message_socket_close(&worker->socket);
    message_socket_shutdown_loop(&worker->loop);
    job_executor_close(&worker->executor);
}

int main(int argc, char **argv) {
    worker_t worker = {.arena = arena_new(), .timeout_s = 120};
    const char *key_path = NULL;
    double parent_pid = 0;
    const option_t options[] = {
        {"connect", "ENDPOINT", "where the trainer listens: tcp://HOST:PORT or ipc://PATH",
         .string = &worker.endpoint},
        {"key", "FILE", "the worker's key, from `shoal keys`", .string = &key_path},
        {"timeout-s", "S", "exit if the trainer is silent for this long (120)",
         .number = &worker.timeout_s, .min = 1, .max = MAX_DURATION_S},
        PARENT_OPTION(parent_pid),
        {0}};
    const usage_t usage = {
        .command = "worker",
        .options = options,
        .description =
            "Runs episodes for a trainer, on one core. It may join or leave at any time.",
        .example = "shoal worker --connect tcp://lab-1:5551 --key keys/worker/worker.key"};
    options_parse(worker.arena, &usage, argc, argv);
    if (worker.endpoint)
        run_worker(&worker, key_path, (pid_t)parent_pid);
    else
        error_set_bad_input(&worker.error, "--connect ENDPOINT is missing");
    arena_destroy(&worker.arena);
    return worker.error.exit_status ? error_report(&worker.error) : EXIT_SUCCESS;
}
