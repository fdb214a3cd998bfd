#include "cli/console/server/http.h"

#include <errno.h>
#include <math.h>
#include <microhttpd.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

enum { TOKEN_BYTES = 16, MAX_CONNECTIONS = 128, IDLE_TIMEOUT_S = 30, JSON_DIGITS = 15 };

// The page may only run its inline scripts and send requests to this server.
#define CONTENT_SECURITY_POLICY                                                                    \
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; "   \
    "connect-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'"

struct http_server {
    http_options_t options;
    struct MHD_Daemon *daemon;
    uv_poll_t poll;
    uv_timer_t timer;
    char token[2 * TOKEN_BYTES + 1];
    const char *url;
};

struct http_request {
    http_server_t *server;
    struct MHD_Connection *connection;
    struct MHD_Response *response;
    unsigned status;
    bool suspended;
};

static void on_timer(uv_timer_t *timer) {
    http_server_t *server = timer->data;
    MHD_UNSIGNED_LONG_LONG timeout_ms;
    MHD_run(server->daemon);
    if (MHD_get_timeout(server->daemon, &timeout_ms) == MHD_YES)
        uv_timer_start(timer, on_timer, timeout_ms ? timeout_ms : 1, 0);
}

static void on_readable(uv_poll_t *poll, int status, int events) {
    (void)status;
    (void)events;
    on_timer(&((http_server_t *)poll->data)->timer);
}

static void set_response(http_request_t *request, unsigned status, const char *content_type,
                         const char *body, enum MHD_ResponseMemoryMode memory_mode) {
    const char *const headers[][2] = {{"Content-Type", content_type},
                                      {"Content-Security-Policy", CONTENT_SECURITY_POLICY},
                                      {"Cache-Control", "no-store"},
                                      {"Referrer-Policy", "same-origin"},
                                      {"X-Content-Type-Options", "nosniff"}};
    request->status = status;
    request->response = MHD_create_response_from_buffer(strlen(body), (void *)body, memory_mode);
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        MHD_add_response_header(request->response, headers[i][0], headers[i][1]);
    if (request->suspended) {
        MHD_resume_connection(request->connection);
        uv_timer_start(&request->server->timer, on_timer, 0, 0);
    }
}

void http_respond_json(http_request_t *request, json_t *json) {
    char *text =
        json_dumps(json, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(JSON_DIGITS));
    assert(text);
    set_response(request, MHD_HTTP_OK, "application/json", text, MHD_RESPMEM_MUST_FREE);
    json_decref(json);
}

void http_respond_html(http_request_t *request, const char *html) {
    set_response(request, MHD_HTTP_OK, "text/html; charset=utf-8", html, MHD_RESPMEM_PERSISTENT);
}

void http_respond_error(http_request_t *request, unsigned status, const char *reason) {
    set_response(request, status, "text/plain; charset=utf-8", reason, MHD_RESPMEM_MUST_COPY);
}

typedef struct {
    arena_t *arena;
    const char *key;
    string_list_t values;
} query_search_t;

static enum MHD_Result collect_query_value(void *context, enum MHD_ValueKind kind, const char *key,
                                           const char *value) {
    (void)kind;
    query_search_t *search = context;
    if (value && strcmp(key, search->key) == 0)
        *LIST_PUSH(search->arena, search->values) = value;
    return MHD_YES;
}

string_list_t http_get_query_values(http_request_t *request, arena_t *arena, const char *key) {
    query_search_t search = {arena, key, {0}};
    MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, collect_query_value,
                              &search);
    return search.values;
}

double http_get_query_number(http_request_t *request, const char *key) {
    const char *text = MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, key);
    double value;
    return text && text_parse_number(text, &value) && value >= 0 ? fmin(value, 1e15) : 0;
}

// Returns whether the Host header names loopback. Any port is accepted, because a tunnel or a
// container may map it.
static bool is_loopback_host(const char *host) {
    static const char *const names[] = {"127.0.0.1", "localhost", "[::1]"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strncmp(host, names[i], strlen(names[i])) != 0)
            continue;
        const char *port = host + strlen(names[i]);
        return !*port || (*port == ':' && !port[1 + strspn(port + 1, "0123456789")]);
    }
    return false;
}

// Returns why `request` is forbidden, or NULL if it is allowed. The Host check prevents DNS
// rebinding, and the Origin check prevents cross-site requests.
static const char *get_rejection_reason(const http_request_t *request) {
    static const char scheme[] = "http://";
    struct MHD_Connection *connection = request->connection;
    const char *host = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Host"),
               *origin = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Origin"),
               *token = MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "token"),
               *expected_token = request->server->token;
    if (!host || !is_loopback_host(host))
        return "The Host header must be 127.0.0.1 or localhost.\n";
    if (origin && (strncmp(origin, scheme, strlen(scheme)) != 0 ||
                   strcmp(origin + strlen(scheme), host) != 0))
        return "The Origin header must be that of the console's own page.\n";
    if (!token || strlen(token) != strlen(expected_token) ||
        sodium_memcmp(token, expected_token, strlen(expected_token)) != 0)
        return "Open the full URL that the console printed, with its token.\n";
    return NULL;
}

// libmicrohttpd calls this for the headers, for each part of the body, at the end of the request,
// and again after a suspended request is resumed.
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *body, size_t *body_size, void **state) {
    (void)version;
    (void)body;
    http_server_t *server = context;
    http_request_t *request = *state;
    if (!request) {
        request = malloc(sizeof *request);
        if (!request)
            return MHD_NO;
        *request = (http_request_t){.server = server, .connection = connection};
        *state = request;
        return MHD_YES;
    }
    if (*body_size)
        return MHD_NO; // The page never sends a body.
    const char *reason = get_rejection_reason(request);
    if (reason)
        http_respond_error(request, MHD_HTTP_FORBIDDEN, reason);
    else if (!request->response)
        server->options.handler(server->options.context, request, strcmp(method, "POST") == 0,
                                path);
    if (request->response)
        return MHD_queue_response(connection, request->status, request->response);
    request->suspended = true;
    MHD_suspend_connection(connection);
    return MHD_YES;
}

static void on_request_completed(void *context, struct MHD_Connection *connection, void **state,
                                 enum MHD_RequestTerminationCode code) {
    (void)context;
    (void)connection;
    (void)code;
    http_request_t *request = *state;
    if (request && request->response)
        MHD_destroy_response(request->response);
    free(request);
}

http_server_t *http_server_open(arena_t *arena, uv_loop_t *loop, http_options_t options,
                                error_info_t *error) {
    http_server_t *server = ARENA_NEW(arena, http_server_t, 1);
    server->options = options;
    struct sockaddr_in address;
    uv_ip4_addr(options.is_published ? "0.0.0.0" : "127.0.0.1", options.port, &address);
    server->daemon = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, (uint16_t)options.port, NULL, NULL, on_request,
        server, MHD_OPTION_SOCK_ADDR, &address, MHD_OPTION_NOTIFY_COMPLETED, on_request_completed,
        NULL, MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT,
        (unsigned)IDLE_TIMEOUT_S, MHD_OPTION_END);
    if (!server->daemon) {
        error_set_failure(error, "cannot listen on port %d: %s", options.port, strerror(errno));
        return NULL;
    }
    uint8_t secret[TOKEN_BYTES];
    randombytes_buf(secret, sizeof secret);
    sodium_bin2hex(server->token, sizeof server->token, secret, sizeof secret);
    server->url = arena_printf(arena, "http://127.0.0.1:%u/?token=%s",
                               MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_BIND_PORT)->port,
                               server->token);

    server->poll.data = server->timer.data = server;
    uv_timer_init(loop, &server->timer);
    uv_poll_init(loop, &server->poll,
                 MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd);
    uv_poll_start(&server->poll, UV_READABLE, on_readable);
    return server;
}

void http_server_close(http_server_t **server) {
    if (!*server)
        return;
    uv_close((uv_handle_t *)&(*server)->poll, NULL);
    uv_timer_stop(&(*server)->timer);
    MHD_run((*server)->daemon); // Completes the resumed requests.
    MHD_stop_daemon((*server)->daemon);
    *server = NULL;
}

const char *http_server_get_url(const http_server_t *server) {
    return server->url;
}
