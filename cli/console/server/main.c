// `shoal view`: serves the console for one run. It tails the recording and is not a participant, so
// the run never waits for it or for a browser.
#include "cli/console/scene.h"
#include "cli/console/server/control_client.h"
#include "cli/console/server/http.h"
#include "cli/console/server/recording_tailer.h"
#include "core/config/options.h"
#include "core/os/files.h"
#include "core/os/process.h"
#include "proto/transport/world_lock.h"

#include <stdlib.h>
#include <string.h>

enum {
    POLL_INTERVAL_MS = 50,
    FINAL_UPDATE_TIMEOUT_MS = 4000,
    FINAL_SCENE_TIMEOUT_MS = 1500,
    HTTP_NOT_FOUND = 404
};

// An open page polls at least this often.
#define CLIENT_TIMEOUT_S 3.0

// A browser may limit a background tab to one poll a minute.
#define BACKGROUND_CLIENT_TIMEOUT_S 70.0

extern const char console_page[];
__asm__(".pushsection .rodata\n"
        "console_page: .incbin \"console.html\"\n.byte 0\n"
        ".popsection");

typedef struct {
    uv_loop_t loop;
    uv_timer_t poll_timer, shutdown_timer;
    uv_idle_t read_idle;
    uv_signal_t signals[2];
    recording_tailer_t tailer;
    control_client_t control_client;
    error_info_t error;
    bool exit_at_run_end, exit_when_unwatched, has_run_ended, is_closing, failed,
        is_corruption_reported;
    double last_request_s, start_deadline_s; // Monotonic wall-clock times.
} console_t;

static void on_shutdown_timer(uv_timer_t *timer) {
    uv_stop(timer->loop);
}

// Starts the shutdown timer. An open page gets time to fetch the end of the run and the closing
// flag.
static void begin_shutdown(console_t *console) {
    bool has_client = process_get_monotonic_time_s() - console->last_request_s < CLIENT_TIMEOUT_S;
    if (!console->is_closing)
        uv_timer_start(&console->shutdown_timer, on_shutdown_timer,
                       has_client ? FINAL_UPDATE_TIMEOUT_MS : 0, 0);
    console->is_closing = true;
}

static void on_signal(uv_signal_t *signal, int signal_number) {
    (void)signal_number;
    if (((console_t *)signal->data)->is_closing)
        uv_stop(signal->loop);
    begin_shutdown(signal->data);
}

// Implements --until-end and --until-unwatched, for a run that has ended.
static void handle_run_end(console_t *console) {
    bool is_watched =
        process_get_monotonic_time_s() - console->last_request_s < BACKGROUND_CLIENT_TIMEOUT_S;
    if (console->exit_at_run_end || (console->exit_when_unwatched && !is_watched)) {
        begin_shutdown(console);
    } else if (console->exit_when_unwatched && !console->has_run_ended) {
        puts("the run is over; the console stays open until its page is closed, or Ctrl-C");
        fflush(stdout);
    }
    console->has_run_ended = true;
}

static void on_read_idle(uv_idle_t *idle) {
    console_t *console = idle->data;
    recording_tailer_t *tailer = &console->tailer;

    // This precedes the poll, so that a run that the world completed meanwhile is found.
    bool has_world_exited = !tailer->generation && world_lock_is_released();
    if (!recording_tailer_poll(tailer, &console->error))
        uv_idle_stop(idle);
    if (tailer->recording && tailer->recording->status == MCAP_CORRUPT &&
        !console->is_corruption_reported) {
        fprintf(stderr, "shoal: %s is damaged after %.10g s; the console ends there\n",
                tailer->recording->path, tailer->recording->end_s);
        console->is_corruption_reported = true;
    }
    if (!tailer->is_live)
        control_client_disconnect(&console->control_client, "the run is over");
    console->failed =
        !tailer->generation && (process_get_monotonic_time_s() > console->start_deadline_s ||
                                has_world_exited || recording_tailer_is_done(tailer));
    if (console->failed)
        begin_shutdown(console);
    else if (recording_tailer_is_done(tailer))
        handle_run_end(console);
}

static void on_poll_timer(uv_timer_t *timer) {
    uv_idle_start(&((console_t *)timer->data)->read_idle, on_read_idle);
}

// Responds with the world's reply. A rejection also has status 200, and the page displays it.
static void on_control_reply(void *request, const char *reply, const char *rejection_reason) {
    json_t *json = reply ? json_loads(reply, 0, NULL) : NULL;
    json_object_del(json, "participants");
    http_respond_json(request, json_pack("{so? so?}", "reply", json, "error",
                                         rejection_reason ? text_to_json(rejection_reason) : NULL));
}

static void handle_control_request(console_t *console, http_request_t *request) {
    arena_t *arena = arena_new();
    string_list_t verbs = http_get_query_values(request, arena, "verb"),
                  arguments = http_get_query_values(request, arena, "argument");
    Shoal__Control message = SHOAL__CONTROL__INIT;
    message.verb = (char *)(verbs.count ? verbs.items[0] : "");
    message.arguments = (char **)arguments.items;
    message.n_arguments = arguments.count;
    if (console->tailer.is_live)
        control_client_send_request(&console->control_client, console->tailer.directory, &message,
                                    request);
    else
        on_control_reply(request, NULL, "the run is over");
    arena_destroy(&arena);
}

static json_t *build_history_response(console_t *console, http_request_t *request) {
    recording_tailer_t *tailer = &console->tailer;
    history_cursor_t cursor = {(size_t)http_get_query_number(request, "stride"),
                               (size_t)http_get_query_number(request, "frames"),
                               (size_t)http_get_query_number(request, "events")};
    if (http_get_query_number(request, "watching") > 0)
        console->last_request_s = process_get_monotonic_time_s();

    // A page stops polling once it receives "closing", so that is sent only after the whole
    // recording has been read.
    bool is_closing = console->is_closing && !recording_tailer_poll(tailer, &(error_info_t){0});
    if (is_closing)
        uv_timer_start(&console->shutdown_timer, on_shutdown_timer, FINAL_SCENE_TIMEOUT_MS, 0);
    return json_pack("{si sb sb so?}", "generation", tailer->generation, "live", tailer->is_live,
                     "closing", is_closing, "history",
                     tailer->recording ? recording_index_history_to_json(tailer->recording, cursor)
                                       : NULL);
}

static void on_request(void *context, http_request_t *request, bool is_post, const char *path) {
    console_t *console = context;
    recording_index_t *recording = console->tailer.recording;
    if (is_post && strcmp(path, "/control") == 0)
        handle_control_request(console, request);
    else if (strcmp(path, "/") == 0)
        http_respond_html(request, console_page);
    else if (strcmp(path, "/history") == 0)
        http_respond_json(request, build_history_response(console, request));
    else if (strcmp(path, "/run") == 0)
        http_respond_json(
            request, recording ? recording_index_run_to_json(recording, console->tailer.directory)
                               : json_null());
    else if (strcmp(path, "/scene") == 0)
        http_respond_json(
            request, recording ? scene_build_json(recording, http_get_query_number(request, "at_s"),
                                                  http_get_query_number(request, "span_s"))
                               : json_null());
    else
        http_respond_error(request, HTTP_NOT_FOUND, "The console has no such page.\n");
}

static bool serve_console(console_t *console, arena_t *arena, http_options_t options,
                          pid_t parent_pid) {
    uv_loop_init(&console->loop);
    console->poll_timer.data = console->read_idle.data = console;
    uv_timer_init(&console->loop, &console->poll_timer);
    uv_timer_init(&console->loop, &console->shutdown_timer);
    uv_idle_init(&console->loop, &console->read_idle);
    control_client_init(&console->control_client, arena, &console->loop, on_control_reply);
    process_catch_stop_signals(&console->loop, console->signals, on_signal, console, parent_pid);
    http_server_t *server = http_server_open(arena, &console->loop, options, &console->error);
    bool is_open = server;
    if (server) {
        printf("console: %s\n", http_server_get_url(server));
        fflush(stdout);
        uv_timer_start(&console->poll_timer, on_poll_timer, 0, POLL_INTERVAL_MS);
        uv_run(&console->loop, UV_RUN_DEFAULT);
    }
    control_client_disconnect(&console->control_client, "the console is closing");
    http_server_close(&server);
    message_socket_shutdown_loop(&console->loop);
    return is_open && !console->failed;
}

int main(int argc, char **argv) {
    arena_t *arena = arena_new();
    console_t console = {.tailer.arena = arena, .last_request_s = -INFINITY};
    http_options_t http_options = {.handler = on_request, .context = &console};
    double port = 0, parent_pid = 0, wait_s = 300;
    bool wait_for_next_run = false;
    const option_t options[] = {
        {"port", "PORT", "the port to listen on at 127.0.0.1 (any free port)", .number = &port,
         .min = 1, .max = 65535, .is_integer = true},
        {"published", NULL,
         "in a container: listen on all its addresses, for a port that is published on the host's "
         "loopback",
         .flag = &http_options.is_published},
        {"next", NULL,
         "RUN is a directory of runs: show the one that is running, or the next to begin",
         .flag = &wait_for_next_run},
        {"wait-s", "S", "with --next, the timeout for a run to begin (300)", .number = &wait_s,
         .min = 1, .max = MAX_DURATION_S},
        {"until-end", NULL, "exit when the run ends, instead of at Ctrl-C",
         .flag = &console.exit_at_run_end},
        {"until-unwatched", NULL, "exit once the run has ended and no page shows it",
         .flag = &console.exit_when_unwatched},
        PARENT_OPTION(parent_pid),
        {0}};
    const usage_t usage = {
        .command = "view",
        .operand_name = "RUN",
        .options = options,
        .description = "Serves the console for a finished or running run, and prints its address.",
        .example = "shoal view runs/mission-1"};
    const char *directory = options_parse(arena, &usage, argc, argv);
    if (wait_for_next_run)
        console.tailer.parent_directory = directory;
    else
        console.tailer.directory = directory;

    // File modification times come from the coarse clock.
    clock_gettime(CLOCK_REALTIME_COARSE, &console.tailer.start_time);
    console.start_deadline_s = parent_pid ? INFINITY : process_get_monotonic_time_s() + wait_s;
    http_options.port = (int)port;
    signal(SIGPIPE, SIG_IGN);

    // Under `shoal run`, which sets `parent_pid`, the recording does not exist yet.
    recording_tailer_poll(&console.tailer, &console.error);
    bool ok = console.tailer.recording || parent_pid;
    if (!ok && wait_for_next_run) {
        ok = files_is_directory(directory);
        if (!ok)
            error_set_bad_input(&console.error, "%s is not a directory", directory);
    }
    if (ok)
        ok = serve_console(&console, arena, http_options, (pid_t)parent_pid);
    recording_index_close(&console.tailer.recording);
    arena_destroy(&arena);
    if (ok && console.is_corruption_reported)
        return EXIT_BAD_INPUT;
    return ok ? EXIT_SUCCESS : error_report(&console.error);
}
