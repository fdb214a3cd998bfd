#include "proto/transport/endpoint.h"

#include <arpa/inet.h>
#include <net/if.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>

enum { SCHEME_LENGTH = sizeof "tcp://" - 1, MAX_PORT = 65535 };

typedef struct {
    const char *host; // without brackets; NULL for an ipc:// endpoint
    long port;
} tcp_address_t;

static bool split_endpoint(arena_t *arena, const char *text, const char *action,
                           tcp_address_t *address, error_info_t *error) {
    *address = (tcp_address_t){0};
    if (strncmp(text, "ipc://", SCHEME_LENGTH) == 0 && text[SCHEME_LENGTH])
        return true;
    const char *colon = strrchr(text, ':');
    if (strncmp(text, "tcp://", SCHEME_LENGTH) != 0 || colon <= text + SCHEME_LENGTH)
        return error_set_bad_input(error, "cannot %s `%s`: expected tcp://HOST:PORT or ipc://PATH",
                                   action, text);
    const char *port_text = colon + 1;
    address->port = strtol(port_text, NULL, 10);
    if (port_text[strspn(port_text, "0123456789")] || address->port < 1 || address->port > MAX_PORT)
        return error_set_bad_input(error,
                                   "cannot %s `%s`: expected tcp://HOST:PORT with a port from 1 to "
                                   "%d; got `%s`",
                                   action, text, MAX_PORT, port_text);
    const char *host = text + SCHEME_LENGTH;
    int bracket_count = *host == '[' && colon[-1] == ']';
    address->host =
        arena_printf(arena, "%.*s", (int)(colon - host) - 2 * bracket_count, host + bracket_count);
    if (strcasecmp(address->host, "localhost") == 0)
        address->host = "127.0.0.1";
    return true;
}

// A name such as 127.example could resolve to any host, so only a numeric address qualifies.
static bool is_loopback(const char *host) {
    struct in_addr ipv4;
    struct in6_addr ipv6;
    if (inet_pton(AF_INET, host, &ipv4) == 1)
        return ntohl(ipv4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return inet_pton(AF_INET6, host, &ipv6) == 1 && IN6_IS_ADDR_LOOPBACK(&ipv6);
}

// Replaces `*host` with its numeric address, which is IPv6 only if it has no IPv4 address. Returns
// the status of getaddrinfo.
static int resolve_host(arena_t *arena, const char **host) {
    struct addrinfo *results;
    int status = getaddrinfo(*host, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &results);
    if (status != 0)
        return status;
    const struct addrinfo *selected = results;
    for (const struct addrinfo *result = results->ai_next; result; result = result->ai_next)
        if (selected->ai_family != AF_INET && result->ai_family == AF_INET)
            selected = result;
    char numeric_host[NI_MAXHOST];
    status = getnameinfo(selected->ai_addr, selected->ai_addrlen, numeric_host, sizeof numeric_host,
                         NULL, 0, NI_NUMERICHOST);
    freeaddrinfo(results);
    if (status == 0)
        *host = arena_printf(arena, "%s", numeric_host);
    return status;
}

static bool is_ipv6_address(const char *host) {
    return strchr(host, ':') && !strchr(host, ';'); // libzmq also takes SOURCE:PORT;HOST
}

static endpoint_t format_endpoint(arena_t *arena, tcp_address_t address) {
    bool is_ipv6 = is_ipv6_address(address.host);
    return (endpoint_t){arena_printf(arena, is_ipv6 ? "tcp://[%s]:%ld" : "tcp://%s:%ld",
                                     address.host, address.port),
                        is_ipv6};
}

bool endpoint_parse_listen(arena_t *arena, const char *text, bool has_key, endpoint_t *endpoint,
                           error_info_t *error) {
    tcp_address_t address;
    *endpoint = (endpoint_t){.address = text};
    if (!split_endpoint(arena, text, "listen on", &address, error))
        return false;
    if (!address.host)
        return true;
    if (!has_key && !is_loopback(address.host))
        return error_set_bad_input(error,
                                   "listening on %s needs --key; without keys, expected ipc://PATH "
                                   "or tcp://127.0.0.1:PORT",
                                   text);
    if (strcmp(address.host, "*") == 0 || if_nametoindex(address.host))
        return true;
    int status = resolve_host(arena, &address.host);
    if (status != 0)
        return error_set_bad_input(error, "cannot listen on %s: cannot resolve `%s`: %s", text,
                                   address.host, gai_strerror(status));
    *endpoint = format_endpoint(arena, address);
    return true;
}

bool endpoint_parse_connect(arena_t *arena, const char *text, endpoint_t *endpoint,
                            error_info_t *error) {
    tcp_address_t address;
    *endpoint = (endpoint_t){.address = text};
    if (!split_endpoint(arena, text, "connect to", &address, error))
        return false;
    if (!address.host)
        return true;
    *endpoint = format_endpoint(arena, address);

    // A name that does not resolve yet is no error, since its server may start later.
    if (resolve_host(arena, &address.host) == 0)
        endpoint->is_ipv6 = is_ipv6_address(address.host);
    return true;
}
