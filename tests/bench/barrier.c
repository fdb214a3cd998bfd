// Measures the upper bound for one process per vehicle: a bare ZeroMQ barrier, with 200-byte
// requests and 40-byte responses. Prints exchanges per second.
//
// usage: barrier ENDPOINT PEERS ROUNDS
#include "core/os/process.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zmq.h>

enum { REQUEST_BYTES = 200, RESPONSE_BYTES = 40, ID_BYTES = 5 };

static _Noreturn void run_peer(const char *endpoint) {
    char buffer[REQUEST_BYTES] = {0};
    void *socket = zmq_socket(zmq_ctx_new(), ZMQ_DEALER);
    zmq_connect(socket, endpoint);
    zmq_setsockopt(socket, ZMQ_RCVTIMEO, &(int){60000}, sizeof(int));
    do
        zmq_send(socket, buffer, RESPONSE_BYTES, 0);
    while (zmq_recv(socket, buffer, sizeof buffer, 0) > 0);
    _exit(EXIT_SUCCESS);
}

static void gather_responses(void *socket, char (*ids)[ID_BYTES], size_t peer_count) {
    char buffer[RESPONSE_BYTES];
    for (size_t i = 0; i < peer_count; i++) {
        bool received = zmq_recv(socket, ids[i], ID_BYTES, 0) == ID_BYTES &&
                        zmq_recv(socket, buffer, sizeof buffer, 0) == RESPONSE_BYTES;
        assert(received);
    }
}

static void scatter_requests(void *socket, char (*ids)[ID_BYTES], size_t peer_count, size_t size) {
    static const char buffer[REQUEST_BYTES];
    for (size_t i = 0; i < peer_count; i++) {
        zmq_send(socket, ids[i], ID_BYTES, ZMQ_SNDMORE);
        zmq_send(socket, buffer, size, 0);
    }
}

int main(int argc, char **argv) {
    assert(argc == 4);
    size_t peer_count = strtoul(argv[2], NULL, 10), round_count = strtoul(argv[3], NULL, 10);
    assert(peer_count > 0);
    for (size_t i = 0; i < peer_count; i++)
        if (fork() == 0)
            run_peer(argv[1]);
    void *socket = zmq_socket(zmq_ctx_new(), ZMQ_ROUTER);
    zmq_setsockopt(socket, ZMQ_RCVTIMEO, &(int){60000}, sizeof(int));
    zmq_bind(socket, argv[1]);
    char(*ids)[ID_BYTES] = calloc(peer_count, ID_BYTES);
    gather_responses(socket, ids, peer_count);

    double start_s = process_get_monotonic_time_s();
    for (size_t round = 0; round < round_count; round++) {
        scatter_requests(socket, ids, peer_count, REQUEST_BYTES);
        gather_responses(socket, ids, peer_count);
    }
    printf("%.0f\n",
           (double)(peer_count * round_count) / (process_get_monotonic_time_s() - start_s));
    scatter_requests(socket, ids, peer_count, 0);
    while (wait(NULL) > 0)
        ;
    free(ids);
    return EXIT_SUCCESS;
}
