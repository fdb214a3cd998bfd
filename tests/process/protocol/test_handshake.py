"""Random sequences of hello, command and leave frames corrupt neither a world nor its recording."""

import contextlib
import random

import pytest
from external_agent import ExternalAgent, compile_schemas

SCENARIO = "duration_s: 600\nvehicles: [{count: 2, behaviour: patrol}]"
FRAME_COUNT = 1500


class RandomProtocolClient:
    """A connection that sends mostly valid frames, mixed with invalid ones."""

    def __init__(self, connection, rng):
        self.connection, self.rng = connection, rng
        self.seat = self.ticket = self.tick = 0
        self.received_kinds = set()

    def drain_frames(self):
        while self.connection.socket.poll(0):
            frame = self.connection.message_classes["shoal.FromWorld"].FromString(
                self.connection.socket.recv()
            )
            self.connection.run_id = frame.run_id
            self.received_kinds.add(frame.WhichOneof("body"))
            if frame.HasField("briefing"):
                self.seat = frame.briefing.seat
                self.ticket = frame.briefing.ticket
            elif frame.HasField("observation"):
                self.tick = frame.observation.tick

    def choose_value(self, valid_value, *other_values):
        """Returns `valid_value` with probability 0.85, otherwise one of `other_values`."""
        return valid_value if self.rng.random() < 0.85 else self.rng.choice(other_values)

    def make_hello(self, clients):
        return {
            "protocol_version": self.choose_value(1, 0, 2**32 - 1),
            "role": self.choose_value(0, 1, 2, 3, -1),
            "vehicle_id": self.choose_value("", "auv-1", "auv-2", "coordinator", "%n" * 900),
            "ticket": self.rng.choice(clients).ticket,
            "wall_clock": self.choose_value(False, True),
            "level": self.choose_value(0, 1, 99),
        }

    def make_command(self):
        return {
            "seat": self.choose_value(self.seat, 0, 1, 2, 3, 2**32 - 1),
            "tick": self.choose_value(self.tick, 0, self.tick + 1, 2**64 - 1),
            "heading_deg": self.rng.uniform(0, 360),
        }

    def send_random_frame(self, clients):
        self.drain_frames()
        sample = self.rng.random()
        if sample < 0.2:
            self.connection.send(hello=self.make_hello(clients))
        elif sample < 0.23:
            self.connection.send(leave={})
        elif sample < 0.28:
            self.connection.socket.send(self.rng.randbytes(self.rng.randrange(12)))
        else:
            self.connection.send(command=self.make_command())
        self.connection.socket.poll(1)


def count_connected_agents(status):
    return sum(
        participant["connected"]
        for participant in status["participants"]
        if participant["role"] == "agent"
    )


@pytest.mark.parametrize("seed", range(1, 5))
def test_run_completes_and_replays_after_random_client_frames(shoal, seed):
    message_classes = compile_schemas(shoal.root, shoal.directory)
    rng = random.Random(seed)
    endpoint = shoal.find_free_endpoint()
    flags = "--out=out", "--in-process", "--external=auv-1,auv-2", "--listen", endpoint
    world = shoal.start("world", shoal.write_scenario(SCENARIO), *flags)
    world.wait_until(lambda: "listening" in world.stdout)
    with contextlib.ExitStack() as stack:
        clients = [
            RandomProtocolClient(stack.enter_context(ExternalAgent(message_classes, endpoint)), rng)
            for _ in range(3)
        ]
        for _ in range(FRAME_COUNT):
            rng.choice(clients).send_random_frame(clients)
    assert {"briefing", "observation", "refusal"} <= set().union(
        *(client.received_kinds for client in clients)
    )

    run = shoal.open_run("out")
    run.ctl("pause")
    run.wait_for_status(world, lambda status: count_connected_agents(status) == 0)
    agents = shoal.start("agent", "--count=2", "--connect", endpoint)
    run.wait_for_status(world, lambda status: count_connected_agents(status) == 2)
    run.ctl("speed", 0)
    run.ctl("resume")
    agents.wait()
    world.wait()
    assert (run.summary["outcome"], run.summary["failsafe"]) == ("success", [])
    shoal("replay", "out")
