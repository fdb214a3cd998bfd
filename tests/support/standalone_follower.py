"""A follower that does not use Shoal's client library.

It is written from docs/protocol.md, docs/acoustic-messages.md and the code that protoc generates
from the schemas. It decodes the leader's beacons, sends the leader one message, and records what it
receives as notes.
"""

import math
import os

import yaml
import zmq

from proto import wire_pb2 as wire

ACKNOWLEDGEMENT, DATA, BEACON, SERIAL = 0, 5, 6, 77


def unpack_fields(data, widths):
    """Returns the leading bit fields of `data`, of the given `widths`, and the remaining bytes."""
    bits = "".join(f"{byte:08b}" for byte in data)
    fields = []
    for width in widths:
        fields.append(int(bits[:width] or "0", 2))
        bits = bits[width:]
    return fields, data[math.ceil(sum(widths) / 8) :]


def pack_fields(fields, widths):
    bits = "".join(f"{field:0{width}b}" for field, width in zip(fields, widths, strict=True))
    size = math.ceil(len(bits) / 8)
    return int(bits.ljust(8 * size, "0"), 2).to_bytes(size)


class Follower:
    def __init__(self, briefing):
        self.briefing = briefing
        vehicle_count = len(briefing.ids)
        self.header_widths = (
            4,
            4,
            8,
            12,
            3,
            (vehicle_count - 1).bit_length(),
            vehicle_count.bit_length(),
        )

    def parse_datagrams(self, packet):
        remaining = packet[1:] if packet[0] >> 6 == 1 else b""
        while remaining:
            (kind, _, size, serial, _, _, _), remaining = unpack_fields(
                remaining, self.header_widths
            )
            yield kind, serial, remaining[:size]
            remaining = remaining[size:]

    def send_test_message(self, command):
        mac = yaml.safe_load(self.briefing.settings_yaml)["mac"]
        own_seat = self.briefing.seat
        header = pack_fields(
            (DATA, 0, 2, SERIAL, 0, own_seat, self.briefing.convoy.leader), self.header_widths
        )
        slot = mac["order"].index(self.briefing.ids[own_seat])
        command.transmissions.add(at_s=slot * mac["slot_s"], payload=b"\x40" + header + b"hi")

    def steer_towards_beacon(self, beacon, navigation, command):
        (time, north, east, *_), _ = unpack_fields(beacon, (16, 32, 32, 12, 10))
        north_m, east_m = north / 100 - 2e7, east / 100 - 2e7
        command.notes.add(kind="beacon", detail=f"{time / 100} {north_m} {east_m}")
        north_m = north_m - navigation.north_m
        east_m = east_m - navigation.east_m
        command.heading_deg = math.degrees(math.atan2(east_m, north_m))
        command.speed_mps = max(0, math.hypot(north_m, east_m) - self.briefing.convoy.range_m)

    def decide(self, observation):
        command = wire.Command(tick=observation.tick, seat=self.briefing.seat)
        command.wake_s, command.wake_on_packet = 1e15, True
        if observation.tick == 0:
            self.send_test_message(command)
        for reception in observation.receptions:
            for kind, serial, payload in self.parse_datagrams(reception.payload):
                if kind == BEACON:
                    self.steer_towards_beacon(payload, observation.navigation, command)
                elif kind == ACKNOWLEDGEMENT:
                    command.notes.add(kind="acknowledged", detail=str(serial))
        return command


def main():
    socket = zmq.Context().socket(zmq.DEALER)
    socket.linger, socket.rcvtimeo = 500, 200_000
    socket.connect(os.environ["SHOAL_CONNECT"])
    socket.send(wire.ToWorld(hello=wire.Hello(protocol_version=1)).SerializeToString())
    while not (frame := wire.FromWorld.FromString(socket.recv())).HasField("end"):
        assert not frame.HasField("refusal"), frame.refusal.text
        if frame.HasField("briefing"):
            follower = Follower(frame.briefing)
        elif frame.HasField("observation"):
            reply = wire.ToWorld(run_id=frame.run_id, command=follower.decide(frame.observation))
            socket.send(reply.SerializeToString())
    socket.send(wire.ToWorld(run_id=frame.run_id, leave=wire.Notice()).SerializeToString())


if __name__ == "__main__":
    main()
