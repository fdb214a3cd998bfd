"""`shoal ctl`, live fault injection and its replay, and role-based authorisation."""

import json
from pathlib import Path

import pytest
from external_agent import ExternalAgent, compile_schemas

BEACONS = """
duration_s: 100
channel: {model: disc}
patrol: {report_every_s: 1, decide_every_s: 1}
vehicles: [{id: n, count: 3, model: buoy, behaviour: patrol}]
"""


def make_paused_condition(time_s):
    return lambda status: status["state"] == "paused" and status["sim_time_s"] == time_s


@pytest.fixture
def paused_run(shoal):
    job = shoal.start("run", shoal.write_scenario(BEACONS), "--paused", "--out=out")
    run = shoal.open_run("out")
    run.wait_for_status(job, make_paused_condition(0))
    return job, run


def test_status_lists_every_process(paused_run):
    job, run = paused_run
    status = run.ctl("status")
    roles = {participant["id"]: participant["role"] for participant in status["participants"]}
    assert roles == {"world": "world", "coordinator": "coordinator"} | {
        f"n-{i}": "agent" for i in (1, 2, 3)
    }
    pids = {participant["pid"] for participant in status["participants"]}
    agent_pid = next(
        participant["pid"]
        for participant in status["participants"]
        if participant["role"] == "agent"
    )
    parent_pid = int(Path(f"/proc/{agent_pid}/stat").read_text().rpartition(")")[2].split()[1])
    assert len(pids) == len(roles) and pids == set(job.list_processes()) - {job.pid, parent_pid}
    remote_status = run.shoal("ctl", "--connect", status["endpoint"], "status").stdout
    assert json.loads(remote_status) == status


def test_pause_step_and_speed_do_not_change_the_digest(shoal, paused_run):
    job, run = paused_run
    run.ctl("step")
    run.wait_for_status(job, make_paused_condition(0.1))
    run.ctl("step", 49)
    run.wait_for_status(job, make_paused_condition(5))
    assert run.ctl("speed", 400)["speed"] == 400
    run.ctl("resume")
    job.wait()
    assert run.digest == shoal.run("scenario.yaml").digest
    assert "is over" in run.ctl("status", status=1)


def test_stopped_run_replays_and_resumes(shoal, paused_run):
    job, run = paused_run
    run.ctl("step", 333)
    run.wait_for_status(job, make_paused_condition(33.3))
    assert "still running" in shoal("run", "--resume=out", status=2).stderr
    run.ctl("stop")
    job.wait()
    assert (run.summary["outcome"], run.summary["sim_time_s"]) == ("aborted", 33.3)
    shoal("replay", "out")
    shoal("run", "--resume=out")
    assert run.digest == shoal.run("scenario.yaml").digest


@pytest.mark.parametrize(
    ("kind", "keys"),
    [
        ("dropout", {"vehicles": ["n-1", "n-3"]}),
        ("dropout", {}),
        ("link", {"from": "n-1", "to": "n-2"}),
        ("partition", {"vehicles": ["n-2"]}),
        ("loss", {"loss": 0.6, "burst_s": 5}),
        ("delay", {"delay_s": 0.7}),
        ("jam", {"north_m": 2100}),
    ],
)
def test_live_fault_matches_scheduled_fault_and_replays(shoal, paused_run, kind, keys):
    job, run = paused_run
    baseline = shoal.run("scenario.yaml")
    packet = next(row for row in baseline.read_table("packets") if float(row["sent_s"]) > 20)
    tick = int(float(packet["sent_s"]) * 10 + 1e-6) + 1  # During that packet's transmission.
    at_s = tick / 10
    run.ctl("step", tick)
    run.wait_for_status(job, make_paused_condition(at_s))
    flags = [
        f"--{key.replace('_', '-')}={','.join(value) if key == 'vehicles' else value}"
        for key, value in keys.items()
    ]
    (listed_fault,) = run.ctl(kind, "--for-s=60", *flags)
    assert (listed_fault["kind"], listed_fault["start_s"], listed_fault["end_s"]) == (
        kind,
        at_s,
        at_s + 60,
    )
    run.ctl("resume")
    job.wait()
    fault = {"kind": kind, "at_s": at_s, "for_s": 60} | keys
    assert run.digest == shoal.run("scenario.yaml", settings={"faults": [fault]}).digest
    assert run.digest != baseline.digest
    assert run.digest in shoal("replay", "out").stdout


def test_faults_are_listed_cleared_and_validated(shoal, paused_run):
    job, run = paused_run
    run.ctl("dropout", "--vehicles=n-1")
    run.ctl("kill", "--vehicles=n-2", "--at-s=50")
    assert "`n-9`" in run.ctl("dropout", "--vehicles=n-9", status=2)
    assert "for_s" in run.ctl("dropout", "--for-s=0,5", status=2)
    assert "no verb" in run.ctl("dropuot", status=2)
    assert [fault["kind"] for fault in run.ctl("faults")] == ["dropout", "kill"]
    run.ctl("step", 300)
    run.wait_for_status(job, make_paused_condition(30))
    assert [fault["number"] for fault in run.ctl("clear", 2)] == [1]
    assert run.ctl("clear") == []
    run.ctl("resume")
    job.wait()
    equivalent_settings = {"faults": [{"vehicles": ["n-1"], "for_s": 30}]}
    assert run.digest == shoal.run("scenario.yaml", settings=equivalent_settings).digest
    shoal("replay", "out")


def test_key_authorises_only_its_own_role(shoal):
    shoal("keys")
    shoal("keys", "others")
    endpoint = shoal.find_free_endpoint()
    scenario = shoal.write_scenario(BEACONS)
    world = shoal.start(
        "world", scenario, "--out=out", "--listen", endpoint, format_key_flag("world")
    )
    run = shoal.open_run("out")
    run.wait_for_status(world, lambda status: status["state"] == "waiting")

    def run_with_key(command, role, *extra_flags, status, key_directory="keys"):
        flags = "--connect", endpoint, format_key_flag(role, key_directory), "--timeout-s=2"
        return shoal(command, *flags, *extra_flags, status=status).stderr

    assert "only an operator" in run_with_key("ctl", "agent", "dropout", status=2)
    assert "not the coordinator's" in run_with_key("coordinator", "agent", status=1)
    assert "not the agent's" in run_with_key("agent", "operator", status=1)
    assert "check the address and the key" in run_with_key(
        "agent", "agent", status=1, key_directory="others"
    )
    job = shoal("ctl", "--connect", endpoint, format_key_flag("operator"), "faults")
    assert job.stdout.strip() == "[]"
    shoal.start("coordinator", "--connect", endpoint, format_key_flag("coordinator"))
    shoal("agent", "--count=3", "--connect", endpoint, format_key_flag("agent"))
    world.wait()
    assert run.digest == shoal.run(scenario).digest


def format_key_flag(role, directory="keys"):
    return f"--key={directory}/{role}/{role}.key"


def test_invalid_agent_frames_are_rejected_without_affecting_the_run(shoal):
    scenario = shoal.write_scenario(BEACONS)
    message_classes = compile_schemas(shoal.root, shoal.directory)

    def run_and_get_digest(output_directory, before_first_command):
        endpoint = f"ipc://{shoal.directory}/{output_directory}.sock"
        job = shoal.start(
            "run", scenario, "--external=n-2", "--listen", endpoint, "--out", output_directory
        )
        with ExternalAgent(message_classes, endpoint) as client:
            client.join("n-2")
            observation = client.expect_frame("observation")
            before_first_command(client, observation)
            client.send_command(observation, transmissions=[{"payload": b"\0" * 9}])
            client.run_until_end(lambda _: {})
        job.wait()
        shoal("replay", output_directory)
        return shoal.open_run(output_directory).digest

    def send_invalid_frames(client, observation):
        for send_invalid_frame, expected_message in [
            (lambda: client.send(control={"verb": "fault"}), "only an operator"),
            (lambda: client.send(hello={"protocol_version": 1, "role": 9}), "truth"),
            (lambda: client.send_command(observation, seat=0), "not this connection's"),
            (lambda: client.send_command(observation, tick=7), "expected tick 0"),
            (lambda: client.send_command(observation, wake_s=float("nan")), "must not be NaN"),
            (lambda: client.socket.send(b"\xff" * 50), "shoal.ToWorld"),
            (lambda: client.socket.send(bytes(2 << 20)), "at most 1048576 bytes"),
        ]:
            send_invalid_frame()
            assert expected_message in client.expect_frame("refusal").text
        for _ in range(3000):
            client.send_command(observation, tick=7)
        assert all("tick" in client.expect_frame("refusal").text for _ in range(3000))

    assert run_and_get_digest("invalid", send_invalid_frames) == run_and_get_digest(
        "valid", lambda *_: None
    )


def test_elastic_world_sizes_the_fleet_to_the_agent_count(shoal):
    endpoint = shoal.find_free_endpoint()
    scenario = shoal.write_scenario(BEACONS)
    world = shoal.start("world", scenario, "--elastic=2", "--listen", endpoint, "--out=out")
    coordinator = shoal.start("coordinator", "--connect", endpoint)
    shoal("agent", "--count=5", "--connect", endpoint)
    world.wait()
    coordinator.wait()
    fixed_size_run = shoal.run(scenario, settings={"vehicles.0.count": 5})
    assert shoal.open_run("out").digest == fixed_size_run.digest


def test_elastic_world_reports_too_few_agents(shoal):
    endpoint = shoal.find_free_endpoint()
    world = shoal.start("world", "mission", "--elastic=3", "--wait-s=4", "--listen", endpoint)
    shoal("agent", "--count=2", "--connect", endpoint, status=1)
    assert "2 agents have joined, and the run needs at least 3" in world.wait(2).stderr
