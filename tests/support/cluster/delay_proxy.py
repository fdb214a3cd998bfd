"""A TCP proxy from a loopback port to ADDRESS:PORT that adds latency, for kernels without netem.

usage: delay_proxy.py ADDRESS PORT ROUND_TRIP_MS [LOCAL_PORT]
"""

import contextlib
import queue
import socket
import sys
import threading
import time


def forward_with_delay(source, sink, delay_s):
    in_flight = queue.SimpleQueue()

    def send_when_due():
        with contextlib.suppress(OSError):
            for due_s, data in iter(in_flight.get, None):
                time.sleep(max(due_s - time.monotonic(), 0))
                sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)

    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    threading.Thread(target=send_when_due).start()
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 16):
            in_flight.put((time.monotonic() + delay_s, data))
    in_flight.put(None)


def main(address, port, round_trip_ms, local_port=None):
    server = socket.create_server(("127.0.0.1", int(local_port or port)))
    while True:
        client, _ = server.accept()
        try:
            upstream = socket.create_connection((address, int(port)))
        except OSError:
            client.close()
            continue
        for sockets in (client, upstream), (upstream, client):
            threading.Thread(
                target=forward_with_delay, args=(*sockets, float(round_trip_ms) / 2000)
            ).start()


main(*sys.argv[1:])
