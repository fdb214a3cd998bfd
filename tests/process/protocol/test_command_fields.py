"""At every control level, each field of a command either reaches the world or is rejected."""

import json

import pytest
from controllers import make_python_command
from external_agent import ExternalAgent, compile_schemas
from google.protobuf.json_format import MessageToDict
from mcap.reader import make_reader
from mcap_protobuf.decoder import DecoderFactory

CONTROLLER = """
import json, sys
import shoal
from google.protobuf.json_format import ParseDict

class Controller(getattr(shoal, sys.argv[1])):
    def decide(self, observation, command):
        command.answer.actions.extend([0] * observation.aboard.action_count)
        if observation.tick == 0:
            ParseDict(json.load(open("fields.json")), command)

shoal.main(Controller, [])
"""

# A valid value for each field, in protobuf's JSON form. One member represents each oneof.
FIELD_VALUES = {
    "heading_deg": 12.0,
    "depth_m": 13.0,
    "speed_mps": 1.25,
    "sonar_on": False,
    "wake_s": 0.25,
    "wake_on_packet": True,
    "wake_on_contact": True,
    "transmissions": [{"at_s": 0.5, "payload": "AQID"}],
    "wires": [{"payload": "AQID"}],
    "stage": "STAGE_SEARCH",
    "milestone": "MILESTONE_WAYPOINT",
    "postings": [{"serial": 5, "to": 1}],
    "notes": [{"kind": "mine", "detail": "text"}],
    "target": {"north_m": 14.0},
    "experience": {"ring_m": 15.0},
    "belief": {"north_m": 16.0},
    "plan": {"route": {"north_m": [1.0], "east_m": [2.0]}},
    "correction": {"north_m": 17.0},
    "answer.actions": [0.5],
    "answer.posts": [{"payload": "AQID"}],
    "answer.wake_on_turn": True,
}
ANSWER_FIELDS = {name for name in FIELD_VALUES if name.startswith("answer.")}
POLICY_FIELDS = {"transmissions", "notes", "answer.actions", "answer.posts"}
REJECTED_FIELDS = {
    "Agent": {"stage"} | ANSWER_FIELDS,
    "Behaviour": {"stage", "wires", "postings", "answer.actions"},
    "Policy": set(FIELD_VALUES) - POLICY_FIELDS,
}
SCENARIO = {"duration_s": 1, "vehicles": [{"id": "a"}, {"id": "b", "start": {"north_m": 100}}]}


def build_fields(names):
    fields = {}
    for name in names:
        parent = fields.setdefault("answer", {}) if name in ANSWER_FIELDS else fields
        parent[name.removeprefix("answer.")] = FIELD_VALUES[name]
    return fields


def run_controller(shoal, level, fields, scenario=None, status=0):
    """Runs a controller on the first vehicle entry that sets `fields` at tick 0."""
    script = shoal.directory / shoal.write_scenario(CONTROLLER, "controller.py")
    (script.parent / "fields.json").write_text(json.dumps(fields))
    settings = {"vehicles.0.command": make_python_command(script, level), "duration_s": 6}
    flags = "--allow-code", "--in-process", "--out=out", *shoal.format_set_flags(settings)
    return shoal("run", scenario or shoal.write_scenario(SCENARIO), *flags, status=status)


def read_first_vehicle_commands(shoal):
    with open(shoal.directory / "out/run.mcap", "rb") as file:
        reader = make_reader(file, decoder_factories=[DecoderFactory()])
        return [
            MessageToDict(item.decoded_message, preserving_proto_field_name=True)
            for item in reader.iter_decoded_messages(topics=["/commands"])
            if item.decoded_message.seat == 0
        ]


@pytest.fixture(scope="module")
def message_classes(session_shoal):
    return compile_schemas(session_shoal.root, session_shoal.directory)


def test_every_field_of_the_schema_has_a_case(message_classes):
    descriptor = message_classes["shoal.Command"].DESCRIPTOR
    names = {
        (field.containing_oneof.fields[0] if field.containing_oneof else field).name
        for field in descriptor.fields
    }
    names |= {f"answer.{field.name}" for field in message_classes["shoal.Answer"].DESCRIPTOR.fields}
    assert names - {"tick", "seat", "answer"} == set(FIELD_VALUES)


@pytest.mark.parametrize(
    ("level", "name"),
    [(level, name) for level, names in REJECTED_FIELDS.items() for name in sorted(names)],
)
def test_a_field_that_a_level_lacks_is_rejected_by_name(shoal, level, name):
    stderr = run_controller(shoal, level, build_fields([name]), status=1).stderr
    assert "gave an invalid command" in stderr and name in stderr


@pytest.mark.parametrize("level", REJECTED_FIELDS)
def test_every_other_field_reaches_the_world(shoal, level):
    expected = build_fields(set(FIELD_VALUES) - REJECTED_FIELDS[level] - ANSWER_FIELDS)
    run_controller(shoal, level, expected)
    command = read_first_vehicle_commands(shoal)[0]
    assert {name: command.get(name) for name in expected} == expected


@pytest.mark.parametrize("sonar_on", [False, True])
def test_a_behaviours_fields_replace_those_of_the_mission(shoal, sonar_on):
    expected = build_fields(["target", "belief", "plan"]) | {"sonar_on": sonar_on}
    expected["plan"] = {"route": {"north_m": [3.0], "east_m": [4.0]}}
    scenario = {
        "target": {"speed_kn": 1},
        "vehicles": [
            {"id": "a", "behaviour": "mission"},
            {"count": 3, "behaviour": "mission", "start": {"east_m": 300}},
        ],
    }
    run_controller(shoal, "Behaviour", expected, shoal.write_scenario(scenario))
    commands = read_first_vehicle_commands(shoal)
    assert {name: commands[0].get(name) for name in expected} == expected
    assert len(commands) > 1 and {command["sonar_on"] for command in commands} == {sonar_on}


def test_a_negative_depth_is_rejected(shoal):
    stderr = run_controller(shoal, "Behaviour", {"depth_m": -5}, status=1).stderr
    assert "command.depth_m must be at least 0, which is the surface; got -5" in stderr


def test_the_world_rejects_an_answer_or_a_negative_depth(shoal, message_classes):
    endpoint = shoal.find_free_endpoint()
    scenario = shoal.write_scenario(SCENARIO)
    job = shoal.start("run", scenario, "--out=out", "--external=a", "--listen", endpoint)
    with ExternalAgent(message_classes, endpoint) as agent:
        agent.join("a")
        observation = agent.expect_frame("observation")
        for name, fields in {
            "answer.posts": {"answer": {"posts": [{"payload": b"1"}]}},
            "answer.actions": {"answer": {"actions": [1]}},
            "answer.wake_on_turn": {"answer": {"wake_on_turn": True}},
            "depth_m": {"depth_m": -1},
        }.items():
            agent.send_command(observation, **fields)
            assert name in agent.expect_frame("refusal").text
        agent.send_command(observation, depth_m=0, answer={}, wake_s=1e9)
        agent.run_until_end(lambda _: {})
    job.wait()
