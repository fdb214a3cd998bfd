"""Text from agents and scenarios stays valid UTF-8, stays theirs, and cannot act on a terminal."""

import re

import pytest
from controllers import build_plugin
from external_agent import ExternalAgent, compile_schemas
from harness import ROOT
from mcap.reader import make_reader
from mcap_protobuf.decoder import DecoderFactory

ONE_VEHICLE = {"duration_s": 2, "vehicles": [{"id": "a"}]}
ESCAPES = "\x1b[2J\x9b2J\x07"


@pytest.fixture(scope="module")
def message_classes(tmp_path_factory):
    return compile_schemas(ROOT, tmp_path_factory.mktemp("schemas"))


def start_world(shoal, *flags):
    """Starts a run whose only vehicle is external. Returns the job and the endpoint."""
    endpoint = shoal.find_free_endpoint()
    scenario = shoal.write_scenario(ONE_VEHICLE)
    flags = "--in-process", "--external=a", "--listen", endpoint, "--out=out", *flags
    return shoal.start("run", scenario, *flags), endpoint


def decode_events(run):
    """Decodes every message with the official reader, and returns the events."""
    with open(run.directory / "run.mcap", "rb") as file:
        messages = make_reader(file, decoder_factories=[DecoderFactory()]).iter_decoded_messages()
        return [decoded for _, channel, _, decoded in messages if channel.topic == "/events"]


def list_world_event_kinds():
    sources = "".join(path.read_text() for path in (ROOT / "world").rglob("*.c"))
    return sorted(set(re.findall(r'emit_\w*event\(\s*[^,()]+,\s*"(\w+)"', sources)))


def assert_printable(job):
    assert not re.search(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ufffd]", job.stdout + job.stderr)


def test_long_note_is_cut_between_characters(shoal):
    plugin = build_plugin(shoal.directory, "notes", f'step->note(step, "x{"é" * 200}");')
    scenario = shoal.write_scenario({"duration_s": 1, "vehicles": [{"plugin": plugin}]})
    run = shoal.run(scenario, "--in-process", "--allow-code")
    assert {event.detail for event in decode_events(run) if event.kind == "note"} == {
        "x" + "é" * 127
    }


def test_invalid_utf8_from_an_external_agent_is_repaired(shoal, message_classes):
    job, endpoint = start_world(shoal)
    with ExternalAgent(message_classes, endpoint) as agent:
        agent.join("a")
        tick = agent.expect_frame("observation").tick
        command = {"tick": tick, "wake_s": 1e9, "notes": [{"kind": "KKKK", "detail": "DDDDDD"}]}
        frame = message_classes["shoal.ToWorld"](run_id=agent.run_id, command=command)
        packed = frame.SerializeToString().replace(b"KKKK", b"\xffk\xc0\x80")
        agent.socket.send(packed.replace(b"DDDDDD", b"\xed\xa0\x80d\xe2\x82"))
        agent.run_until_end(lambda _: {"wake_s": 1e9})
    job.wait()
    note = decode_events(shoal.open_run("out"))[0]
    assert (note.kind, note.detail) == ("?k??", "???d")


def test_note_cannot_pass_for_an_event_of_the_world(shoal, message_classes):
    kinds = [*list_world_event_kinds(), "Collision", "battery empty", "end\u200b"]
    assert {"collision", "end", "fault", "grounded"} <= set(kinds)
    notes = [{"kind": kind, "detail": "forged"} for kind in [*kinds, "ending"]]
    job, endpoint = start_world(shoal, "--set=ocean.origin={lat_deg: 55, lon_deg: 12}")
    with ExternalAgent(message_classes, endpoint) as agent:
        agent.join("a")
        agent.run_until_end(lambda _: {"wake_s": 1e9, "notes": notes})
    job.wait()
    shoal("export", "out", "--geojson")
    shoal("report", "out")
    run = shoal.open_run("out")
    assert [row["kind"] for row in run.read_table("events") if row["detail"] == "forged"] == [
        *(f"note:{kind}" for kind in kinds),
        "ending",
    ]
    assert "forged" not in (run.directory / "tracks.geojson").read_text()
    assert ">forged<" not in (run.directory / "report.html").read_text()


@pytest.mark.parametrize(
    "content", [{f"key{ESCAPES}": 1}, {"duration_s": ESCAPES}, {"vehicles": [{"id": ESCAPES}]}]
)
def test_scenario_error_has_no_control_character(shoal, content):
    assert_printable(shoal("check", shoal.write_scenario(content), status=2))


def test_id_with_a_c1_control_character_is_rejected(shoal):
    scenario = shoal.write_scenario({"duration_s": 1, "vehicles": [{"id": "a\x9b2J"}]})
    assert_printable(shoal("run", scenario, status=2))


def test_leave_reason_has_no_control_character(shoal, message_classes):
    job, endpoint = start_world(shoal, "--grace-s=1")
    with ExternalAgent(message_classes, endpoint) as agent:
        agent.join("a")
        agent.expect_frame("observation")
        agent.send(leave={"text": f"bye{ESCAPES}\nsuccess" + "é" * 300})
    job.wait()
    assert_printable(job)
    assert "\nsuccess" not in job.stderr
