"""Runs a controller over the wire protocol, in pure Python."""

import argparse
import os
import re
import socket as sockets
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import zmq

from shoal import wire

_ToWorld = wire.get_message_class("ToWorld")
_FromWorld = wire.get_message_class("FromWorld")
_HELLO_INTERVAL_S = 2
_MAX_PORT = 65535

# Without these, a reconnection after a network partition waits for TCP's exponential back-off.
_RETRANSMIT_TIMEOUT_MS = 10000
_CONNECT_TIMEOUT_MS = 2000


class ShoalError(RuntimeError):
    """The world rejected a message or timed out, or a component of Shoal failed."""


class Agent:
    """Replaces all of a vehicle's on-board software. Each briefing creates a new instance."""

    level = "LEVEL_AGENT"

    def __init__(self, briefing: wire.Briefing) -> None:
        self.briefing = briefing

    def decide(self, observation: wire.Observation, command: wire.Command) -> None:
        """Fills in `command`, which by default sets no controls and wakes at the next tick."""
        raise NotImplementedError


class Behaviour(Agent):
    """Replaces steering only. Navigation and decoded messages are in `observation.aboard`."""

    level = "LEVEL_BEHAVIOUR"


class Policy(Agent):
    """Replaces the behaviour's network. Inputs and actions match the learning environments."""

    level = "LEVEL_POLICY"

    def act(self, inputs: Sequence[float]) -> Iterable[float]:
        """Returns the actions for `inputs`, each in [-1, 1]."""
        raise NotImplementedError

    def decide(self, observation: wire.Observation, command: wire.Command) -> None:
        command.answer.actions.extend(self.act(list(observation.aboard.inputs)))


def _configure_curve(socket: zmq.Socket[bytes], path: str) -> None:
    """Configures CURVE encryption on `socket` from the key file at `path`."""
    try:
        with open(path, "rb") as file:
            keys = dict(re.findall(rb'^\s*([\w-]+) = "(.{40})"\s*$', file.read(), re.MULTILINE))
        socket.curve_publickey = keys[b"public-key"]
        socket.curve_secretkey = keys[b"secret-key"]
        socket.curve_serverkey = keys[b"server"]
    except (OSError, KeyError, zmq.ZMQError):
        raise ShoalError(
            f"cannot read a participant's secret key from {path}; `shoal keys` makes them"
        ) from None


def _is_ipv6_only(host: str) -> bool:
    """Returns False for a name that does not resolve yet, since its server may start later."""
    try:
        families = {result[0] for result in sockets.getaddrinfo(host, None)}
    except (OSError, UnicodeError):
        return False
    return sockets.AF_INET not in families


def _connect_socket(socket: zmq.Socket[bytes], endpoint: str) -> None:
    """Validates `endpoint`, since ZeroMQ takes a port modulo 65536, and connects to it."""
    prefix = f"cannot connect to `{endpoint}`"
    if match := re.fullmatch(r"tcp://(.+):(.*)", endpoint):
        host, port = match.groups()
        if not re.fullmatch(r"[0-9]+", port) or not 1 <= int(port) <= _MAX_PORT:
            raise ShoalError(
                f"{prefix}: expected tcp://HOST:PORT with a port from 1 to {_MAX_PORT}; "
                f"got `{port}`"
            )
        socket.ipv6 = _is_ipv6_only(host.strip("[]"))
    elif not re.fullmatch(r"ipc://.+", endpoint):
        raise ShoalError(f"{prefix}: expected tcp://HOST:PORT or ipc://PATH")
    socket.tcp_maxrt = _RETRANSMIT_TIMEOUT_MS
    socket.connect_timeout = _CONNECT_TIMEOUT_MS
    try:
        socket.connect(endpoint)
    except zmq.ZMQError as error:
        raise ShoalError(f"{prefix}: {error.strerror}") from None


class _Session:
    """One connection to the world, and the controller created from its latest briefing."""

    def __init__(
        self, socket: zmq.Socket[bytes], agent_class: type[Agent], hello: dict[str, Any]
    ) -> None:
        self.socket = socket
        self.agent_class = agent_class
        self.hello = hello
        self.agent: Agent | None = None
        self.run_id = 0
        self.seat = 0
        self.rejection = ""
        self.world_error = ""

    def send_message(self, **body: Any) -> None:
        """Sends a ToWorld with `body`. Drops it if the queue is full: a timeout then follows."""
        if self.socket.poll(0, zmq.POLLOUT):
            self.socket.send(_ToWorld(run_id=self.run_id, **body).SerializeToString())

    def handle_briefing(self, frame: Any) -> None:
        briefing = frame.briefing
        self.run_id = frame.run_id
        self.seat = briefing.seat
        self.rejection = self.world_error = ""
        self.hello |= {"vehicle_id": briefing.ids[briefing.seat], "ticket": briefing.ticket}
        self.agent = self.agent_class(briefing)

    def handle_observation(self, agent: Agent, observation: wire.Observation) -> None:
        reply = _ToWorld(run_id=self.run_id)
        command = reply.command
        command.tick = observation.tick
        command.seat = self.seat
        agent.decide(observation, command)
        self.socket.send(reply.SerializeToString())

    def handle_frame(self, frame: Any) -> None:
        body = frame.WhichOneof("body")
        is_current_run = frame.run_id == self.run_id
        if body == "observation" and self.agent and is_current_run:
            self.handle_observation(self.agent, frame.observation)
        elif body == "briefing":
            self.handle_briefing(frame)
        elif body == "refusal" and not self.rejection:
            # The rejected frame may belong to a closed connection, in which case a hello gets a new
            # briefing. If a heartbeat arrives instead, the session is intact and the error is real.
            self.rejection = f"the world rejected this agent: {frame.refusal.text}"
            if not self.agent:
                raise ShoalError(self.rejection)
            self.send_message(hello=self.hello)
        elif body == "heartbeat" and frame.heartbeat.text:
            self.world_error = frame.heartbeat.text
        elif body == "heartbeat" and self.rejection and is_current_run:
            raise ShoalError(self.rejection)

    def run_until_end(self, endpoint: str, timeout_s: float) -> str:
        """Handles frames until the run ends, and returns its outcome.

        Raises ShoalError if `endpoint` sends nothing but rejections for `timeout_s`.
        """
        self.send_message(hello=self.hello)
        idle_s = 0
        while idle_s < timeout_s:
            try:
                frame = _FromWorld.FromString(self.socket.recv())
            except zmq.Again:
                idle_s += 1
                if idle_s % _HELLO_INTERVAL_S == 0:
                    self.send_message(hello=self.hello)
                continue
            if frame.HasField("end"):
                return str(frame.end.text)
            if not frame.HasField("refusal"):
                idle_s = 0
            self.handle_frame(frame)
        if self.agent:
            raise ShoalError(
                f"timed out: no message from the world at {endpoint} for {timeout_s:g} s"
            )
        raise ShoalError(
            f"no response from a world at {endpoint} in {timeout_s:g} s; "
            "check the address and the key"
        )


def _run_session(
    kind: type[Agent],
    connect: str | None,
    key: str | None,
    vehicle_id: str,
    wall_clock: bool,
    timeout_s: float,
) -> tuple[str, str]:
    """Returns the outcome of the run, and the world's error, which is empty unless it failed."""
    endpoint = connect or os.environ.get("SHOAL_CONNECT")
    if not endpoint:
        raise ShoalError("no world endpoint: pass --connect, or start this from a scenario")
    hello = {
        "protocol_version": wire.PROTOCOL_VERSION,
        "vehicle_id": vehicle_id,
        "pid": os.getpid(),
        "wall_clock": wall_clock,
        "level": kind.level,
    }
    with zmq.Context() as context, context.socket(zmq.DEALER) as socket:
        socket.linger = 500
        socket.rcvtimeo = 1000  # `run_until_end` counts each receive timeout as one second.
        if key:
            _configure_curve(socket, key)
        _connect_socket(socket, endpoint)
        session = _Session(socket, kind, hello)
        reason = ""
        try:
            return session.run_until_end(endpoint, timeout_s), session.world_error
        except BaseException as error:
            reason = f"{type(error).__name__}: {error}"[:500]
            raise
        finally:
            if session.run_id:
                session.send_message(leave={"text": reason})


def fly(
    kind: type[Agent],
    connect: str | None = None,
    *,
    key: str | None = None,
    vehicle_id: str = "",
    wall_clock: bool = False,
    timeout_s: float = 90,
) -> str:
    """Runs a controller of class `kind` for one vehicle until the run ends. Returns the outcome.

    `connect` is the world's endpoint, and is optional in a program that Shoal starts. With
    `wall_clock` the world does not wait for this agent, and applies each command on arrival.
    """
    outcome, _ = _run_session(kind, connect, key, vehicle_id, wall_clock, timeout_s)
    return outcome


def main(kind: type[Agent], arguments: Sequence[str] | None = None) -> None:
    """Does as `fly` with the flags of `shoal agent`, parsed from `arguments` or else `sys.argv`.

    Exits with status 1 if the world failed, so that a supervisor restarts this agent with it.
    """
    parser = argparse.ArgumentParser(description="Controls one vehicle of a running world.")
    parser.add_argument("--connect", metavar="ENDPOINT", help="tcp://HOST:PORT or ipc://PATH")
    parser.add_argument("--key", metavar="FILE", help="the agent's key, from `shoal keys`")
    parser.add_argument("--id", dest="vehicle_id", default="", help="the vehicle to control")
    parser.add_argument("--wall-clock", action="store_true", help="do not make the world wait")
    parser.add_argument("--timeout-s", type=float, default=90, help="the receive timeout")
    try:
        _, world_error = _run_session(kind, **vars(parser.parse_args(arguments)))
    except ShoalError as error:
        sys.exit(f"shoal: {error}")
    except KeyboardInterrupt:
        sys.exit(1)
    if world_error:
        sys.exit(f"shoal: the world failed: {world_error}")
