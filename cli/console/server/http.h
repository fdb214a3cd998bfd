// An HTTP server: libmicrohttpd on a libuv loop. It checks each request's token, Host and Origin.
#pragma once

#include "core/config/settings.h"

#include <jansson.h>
#include <uv.h>

typedef struct http_server http_server_t;
typedef struct http_request http_request_t;

// Handles a request. The handler may respond after it returns; until then the request is suspended.
typedef void http_handler_t(void *context, http_request_t *request, bool is_post, const char *path);

typedef struct {
    int port;          // 0 selects any free port.
    bool is_published; // Listen on all addresses, not only on loopback.
    http_handler_t *handler;
    void *context;
} http_options_t;

http_server_t *http_server_open(arena_t *arena, uv_loop_t *loop, http_options_t options,
                                error_info_t *error);

// Stops the server. Every request must already have a response.
void http_server_close(http_server_t **server);

// Returns the server's URL, including the access token.
const char *http_server_get_url(const http_server_t *server);

// Returns the values of query parameter `key`, in order. They are valid as long as both `arena` and
// `request` are.
string_list_t http_get_query_values(http_request_t *request, arena_t *arena, const char *key);

// Returns query parameter `key` as a number, at most 1e15, or 0 if it is absent, invalid or
// negative.
double http_get_query_number(http_request_t *request, const char *key);

// Responds with `json`, and releases the caller's reference to it.
void http_respond_json(http_request_t *request, json_t *json);

// Responds with `html`, which is not copied and must outlive the server.
void http_respond_html(http_request_t *request, const char *html);

void http_respond_error(http_request_t *request, unsigned status, const char *reason);
