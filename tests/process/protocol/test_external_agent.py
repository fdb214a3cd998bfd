"""An external agent that implements only the wire protocol."""

import math

import pytest
import yaml
from external_agent import ExternalAgent, compile_schemas

TWO_VEHICLES = """
duration_s: 30
channel: {model: disc}
vehicles:
  - {id: a, script: [{heading_deg: 90, speed_mps: 2, depth_m: 25}, {at_s: 3, send_bytes: 8}]}
  - {id: b, model: buoy, start: {north_m: 600}, script: [{at_s: 10, send_bytes: 5}]}
"""


@pytest.fixture(scope="module")
def message_classes(session_shoal):
    return compile_schemas(session_shoal.root, session_shoal.directory)


@pytest.fixture
def start_external_run(shoal, message_classes):
    """A function that starts a run with one external seat; it returns the job and a client."""

    def start(scenario, vehicle_id, *flags):
        endpoint = shoal.find_free_endpoint()
        job = shoal.start(
            "run",
            scenario,
            "--out=out",
            "--force",
            "--external",
            vehicle_id,
            "--listen",
            endpoint,
            *flags,
        )
        job.wait_until(lambda: "listening" in job.stdout)
        return job, ExternalAgent(message_classes, endpoint)

    return start


def test_external_commands_give_the_same_digest_as_a_script(shoal, start_external_run):
    receptions = []

    def decide(observation):
        receptions.extend(observation.receptions)
        if observation.tick:
            return {"wake_s": 1e9}
        packets = [{"at_s": 3, "payload": bytes(8)}]
        return {
            "heading_deg": 90,
            "speed_mps": 2,
            "depth_m": 25,
            "transmissions": packets,
            "wake_s": 1e9,
            "wake_on_packet": True,
        }

    job, client = start_external_run(shoal.write_scenario(TWO_VEHICLES), "a")
    with client:
        client.join("a")
        assert client.run_until_end(decide) == "success"
    job.wait()
    assert [(packet.sender, len(packet.payload)) for packet in receptions] == [(1, 5)]
    assert shoal.open_run("out").digest == shoal.run("scenario.yaml", "--in-process").digest


def test_invalid_command_is_rejected_and_can_be_resent(shoal, start_external_run):
    invalid_commands = [
        ({"seat": 1}, "not this connection's"),
        ({"tick": 5}, "expected tick 0"),
        ({"heading_deg": math.nan}, "command.heading_deg must be finite"),
        ({"thrust_pct": 5}, "not percentages"),
        ({"stage": 2}, "only the coordinator"),
        ({"transmissions": [{"payload": bytes(257)}]}, "256 bytes"),
        ({"wires": [{"vehicle": 1}]}, "no wire"),
    ]
    job, client = start_external_run(shoal.write_scenario(TWO_VEHICLES), "a")
    with client:
        for hello, expected_message in [
            ({"protocol_version": 9}, "version 1"),
            ({"protocol_version": 1, "vehicle_id": "b"}, "taken"),
        ]:
            client.send(hello=hello)
            assert expected_message in client.expect_frame("refusal").text
        client.join("a")
        observation = client.expect_frame("observation")
        for fields, expected_message in invalid_commands:
            client.send_command(observation, **fields)
            assert expected_message in client.expect_frame("refusal").text
        client.socket.send(b"\xff not protobuf")
        assert "shoal.ToWorld" in client.expect_frame("refusal").text
        client.send_command(observation, wake_s=1e9)
        assert client.expect_frame("end").text == "success"
        client.send(leave={})
    job.wait()


def test_unresponsive_agent_is_reported_and_enters_failsafe(shoal, start_external_run):
    job, client = start_external_run(
        shoal.write_scenario(TWO_VEHICLES), "a", "--in-process", "--grace-s=1"
    )
    with client:
        client.join("a")
        client.expect_frame("observation")
        assert client.expect_frame("end").text == "failsafe"
    assert "a did not answer" in job.wait().stderr
    assert "went to failsafe: a" in job.stdout


def test_briefing_contains_neither_run_seed_nor_ground_truth(start_external_run):
    seed = 987654321987

    def fetch_briefing(*flags):
        job, client = start_external_run(
            "mission", "auv-2", "--in-process", "--set=duration_s=0", f"--seed={seed}", *flags
        )
        with client:
            briefing = client.join("auv-2")
            client.run_until_end(lambda _: {})
        job.wait()
        briefing.ClearField("ticket")
        return briefing

    briefing = fetch_briefing()
    assert briefing.seed != seed and str(seed) not in str(briefing)
    assert len(briefing.chart.radius_m) >= 20
    assert not {"seed", "target", "noise_sources", "faults", "vehicles"} & set(
        yaml.safe_load(briefing.settings_yaml)
    )

    # The default predictor depends on the kind of target, so the second run selects the first's.
    briefing_with_other_ground_truth = fetch_briefing(
        "--set=capture.predictor=lstm",
        "--set=target={north_m: 40000, east_m: 45000, speed_kn: 9, motion: flee}",
        "--set=noise_sources.count=2",
        "--set=faults=[{at_s: 0}]",
        "--set=channel.loss=0.4",
    )
    assert briefing_with_other_ground_truth == briefing
