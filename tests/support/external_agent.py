"""An external participant that uses only the .proto files, as a user's own agent would."""

import subprocess

import zmq
from google.protobuf import descriptor_pb2, message_factory

TIMEOUT_MS = 300_000


def compile_schemas(root, directory):
    """Compiles wire.proto and returns its message classes, keyed by full name."""
    descriptor_path = directory / "wire.bin"
    subprocess.run(
        [
            "protoc",
            "--include_imports",
            f"--descriptor_set_out={descriptor_path}",
            "proto/wire.proto",
        ],
        cwd=root,
        check=True,
    )
    files = descriptor_pb2.FileDescriptorSet.FromString(descriptor_path.read_bytes()).file
    return message_factory.GetMessages(files)


class ExternalAgent:
    def __init__(self, message_classes, endpoint):
        self.message_classes, self.run_id = message_classes, 0
        self.socket = zmq.Context.instance().socket(zmq.DEALER)
        self.socket.rcvtimeo = TIMEOUT_MS
        self.socket.linger = 1000
        self.socket.connect(endpoint)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def send(self, **body):
        message = self.message_classes["shoal.ToWorld"](run_id=self.run_id, **body)
        self.socket.send(message.SerializeToString())

    def receive(self):
        """Returns the kind and body of the next frame that is not a heartbeat."""
        while True:
            frame = self.message_classes["shoal.FromWorld"].FromString(self.socket.recv())
            self.run_id = frame.run_id
            kind = frame.WhichOneof("body")
            if kind != "heartbeat":
                return kind, getattr(frame, kind)

    def expect_frame(self, expected_kind):
        kind, body = self.receive()
        assert kind == expected_kind, body
        return body

    def join(self, vehicle_id):
        self.send(hello={"protocol_version": 1, "vehicle_id": vehicle_id})
        self.briefing = self.expect_frame("briefing")
        return self.briefing

    def send_command(self, observation, **fields):
        self.send(command={"tick": observation.tick, "seat": self.briefing.seat} | fields)

    def run_until_end(self, decide):
        """Sends the command fields from `decide` for each observation; returns the outcome."""
        while True:
            kind, body = self.receive()
            if kind == "end":
                self.send(leave={})
                return body.text
            assert kind == "observation", body
            self.send_command(body, **decide(body))
