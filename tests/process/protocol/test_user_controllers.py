"""User controllers, as plugins and as subprocesses, at each control level."""

import math
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from controllers import EXAMPLES, build_plugin, compile_c, make_python_command

ALLOW_CODE = "--allow-code"
TWO_VEHICLES = {"duration_s": 25, "channel": {"model": "disc"}, "vehicles": [{"count": 2}]}


def write_python_controller(shoal, body, level="Agent"):
    """Writes a Python controller whose `decide` method is `body`; returns its command."""
    text = f"import shoal\nclass Controller(shoal.{level}):\n"
    text += "  def decide(self, observation, command):\n"
    text += "".join(f"    {line}\n" for line in body.splitlines()) + "shoal.main(Controller)\n"
    return make_python_command(shoal.directory / shoal.write_scenario(text, "controller.py"))


@pytest.fixture(scope="module")
def follower_plugin(session_shoal):
    return compile_c(EXAMPLES / "follower.c", session_shoal.directory / "follower.so")


def test_c_and_python_followers_have_the_same_digest_in_every_mode(shoal, follower_plugin):
    short_duration = {"duration_s": 40}
    plugin_settings = short_duration | {"vehicles.1.plugin": follower_plugin}
    python_settings = short_duration | {
        "vehicles.1.command": make_python_command(EXAMPLES / "follower.py")
    }
    run = shoal.run("follow", ALLOW_CODE, settings=python_settings)
    assert run.summary["metrics"]["turn_range_error_m"] < 3
    assert run.digest != shoal.run("follow", "--in-process", settings=short_duration).digest
    assert run.digest == shoal.run("follow", ALLOW_CODE, settings=plugin_settings).digest
    in_process_run = shoal.run("follow", ALLOW_CODE, "--in-process", settings=plugin_settings)
    assert run.digest == in_process_run.digest
    rows = shoal.batch("follow", "1-3", ALLOW_CODE, "--jobs=2", settings=python_settings)
    assert rows == shoal.batch("follow", "1-3", ALLOW_CODE, settings=plugin_settings)
    assert rows[0]["digest"] == run.digest


def test_agent_has_the_same_digest_as_plugin_command_and_external_process(shoal):
    scenario = shoal.write_scenario(TWO_VEHICLES)
    program = compile_c(EXAMPLES / "agent.c", shoal.directory / "agent")
    library = compile_c(EXAMPLES / "agent.c", shoal.directory / "agent.so")
    run = shoal.run(scenario, ALLOW_CODE, "--in-process", settings={"vehicles.0.plugin": library})
    assert run.summary["packets"]["delivered"] == 4
    command_run = shoal.run(scenario, ALLOW_CODE, settings={"vehicles.0.command": [program]})
    assert command_run.digest == run.digest

    endpoint = shoal.find_free_endpoint()
    job = shoal.start("run", scenario, "--out=out", "--external=auv-1,auv-2", "--listen", endpoint)
    processes = [
        subprocess.Popen(
            [*command, "--connect", endpoint, "--id", vehicle_id], stdout=subprocess.PIPE
        )
        for command, vehicle_id in [
            ([program], "auv-1"),
            (make_python_command(EXAMPLES / "agent.py"), "auv-2"),
        ]
    ]
    job.wait()
    assert [process.communicate()[0].count(b"heard") for process in processes] == [2, 2]
    assert [process.returncode for process in processes] == [0, 0]
    assert shoal.open_run("out").digest == run.digest


def test_agent_command_hosts_a_behaviour_in_an_external_seat(shoal, follower_plugin):
    endpoint = shoal.find_free_endpoint()
    short_duration = "--set=duration_s=20"
    job = shoal.start(
        "run", "follow", short_duration, "--out=out", "--external=follower", "--listen", endpoint
    )
    result = subprocess.run(
        make_python_command(EXAMPLES / "follower.py", "--connect", endpoint),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1 and "shoal agent --command" in result.stderr
    shoal(
        "agent",
        "--connect",
        endpoint,
        "--command",
        " ".join(make_python_command(EXAMPLES / "follower.py")),
    )
    job.wait()
    plugin_run = shoal.run(
        "follow", short_duration, ALLOW_CODE, settings={"vehicles.1.plugin": follower_plugin}
    )
    assert shoal.open_run("out").digest == plugin_run.digest
    shoal("replay", "out")


def test_behaviour_host_relays_messages(shoal):
    """The destination is out of range, so the host of an idle controller must relay the message."""
    body = """
if observation.tick == 0 and self.briefing.seat == 0:
    command.answer.posts.add(to=2, payload=self.briefing.guest.arguments[0].encode())
for message in observation.aboard.inbox:
    command.notes.add(kind="received", detail=f"{message.payload.decode()} from {message.origin}")
command.wake_s = 1e9"""
    vehicles = {"count": 3, "layout": "line", "spacing_m": 1500, "arguments": ["test"]}
    vehicles["command"] = write_python_controller(shoal, body, "Behaviour")
    scenario = shoal.write_scenario(TWO_VEHICLES | {"duration_s": 120, "vehicles": [vehicles]})
    events = shoal.run(scenario, ALLOW_CODE, "--in-process").read_table("events")
    assert [(row["id"], row["detail"]) for row in events if row["kind"] == "received"] == [
        ("auv-3", "test from 0")
    ]


def test_behaviour_receives_transmit_slots_and_neighbour_reports(shoal):
    body = """
command.answer.wake_on_turn, command.wake_s = True, 1e9
if observation.aboard.my_turn:
    command.notes.add(kind="slot")
for message in observation.aboard.inbox:
    if message.HasField("sender"):
        state, origin = message.sender, self.briefing.ids[message.origin]
        detail = f"{origin} {state.time_s} {state.north_m} {state.east_m}"
        command.notes.add(kind="report", detail=detail)"""
    settings = {"duration_s": 30, "record.every_s": 0.5, "vehicles.0.count": 3}
    settings["vehicles.0.command"] = write_python_controller(shoal, body, "Behaviour")
    run = shoal.run("capture", ALLOW_CODE, "--in-process", settings=settings)
    truth = {(row["id"], float(row["t_s"])): row for row in run.read_table("tracks")}
    reports = [row["detail"].split() for row in run.read_table("events") if row["kind"] == "report"]
    assert len(reports) > 10
    for vehicle_id, time_s, *position in reports:
        row = truth[vehicle_id, float(time_s)]
        assert math.dist(map(float, position), (float(row["north_m"]), float(row["east_m"]))) < 15
    transmit_slots = [
        (row["id"], float(row["t_s"])) for row in run.read_table("events") if row["kind"] == "slot"
    ]
    transmissions = [(row["from"], float(row["sent_s"])) for row in run.read_table("packets")]
    assert len(transmit_slots) > 6
    for vehicle_id, time_s in transmit_slots:
        assert any(
            vehicle_id == sender and -1e-6 < at_s - time_s < 0.1 for sender, at_s in transmissions
        )


def test_user_code_requires_allow_code_flag(shoal):
    marker_file = shoal.directory / "ran"
    command = write_python_controller(
        shoal, f"open({str(marker_file)!r}, 'w').close()\ncommand.wake_s = 1e9"
    )
    scenario = shoal.write_scenario(TWO_VEHICLES | {"vehicles": [{"command": command}]})
    endpoint = shoal.find_free_endpoint()
    shoal("check", scenario)
    shoal.start("world", scenario, "--out=world", "--listen", endpoint)
    for arguments in [
        ("run", scenario),
        ("run", scenario, "--in-process"),
        ("world", scenario, "--in-process"),
        ("batch", scenario, "--seeds=1", "--out=batch"),
        ("batch", "patrol", "--seeds=1", "--out=batch", "--sweep=vehicles.0.command=[],[true]"),
        ("agent", "--connect", endpoint),
    ]:
        assert ALLOW_CODE in shoal(*arguments, status=2).stderr
    assert not marker_file.exists() and not (shoal.directory / "runs").exists()

    job = shoal.start("run", scenario, ALLOW_CODE, "--out=out", "--speed=1")
    job.wait_until(marker_file.exists)
    shoal.open_run("out").ctl("stop")
    job.process.wait()
    marker_file.unlink()
    assert ALLOW_CODE in shoal("run", "--resume=out", status=2).stderr
    shoal("replay", "out")
    assert not marker_file.exists()
    shoal("run", "--resume=out", ALLOW_CODE)
    assert marker_file.exists() and shoal.open_run("out").summary["outcome"] == "success"


def test_replay_does_not_need_the_plugin(shoal, follower_plugin):
    copy = shutil.copy(follower_plugin, shoal.directory / "removed.so")
    run = shoal.run(
        "follow", ALLOW_CODE, "--in-process", settings={"vehicles.1.plugin": "removed.so"}
    )
    os.remove(copy)
    shoal("replay", run.directory)


def test_command_runs_in_scenario_directory_and_from_saved_scenario(shoal):
    (shoal.directory / "my work").mkdir()
    shutil.copy(EXAMPLES / "agent.py", shoal.directory / "my work")
    vehicles = [{"command": make_python_command("agent.py")}]
    run = shoal.run(
        shoal.write_scenario(TWO_VEHICLES | {"vehicles": vehicles}, "my work/scenario.yaml"),
        ALLOW_CODE,
    )
    rerun = shoal.run(run.directory / "scenario.yaml", ALLOW_CODE, "--in-process")
    assert rerun.digest == run.digest


def test_summary_records_the_plugin_hash(shoal):
    def get_plugin_hash(body):
        settings = {
            "vehicles.0.plugin": build_plugin(shoal.directory, "mine", body),
            "duration_s": 1,
        }
        return shoal.run("patrol", ALLOW_CODE, settings=settings).summary["inputs"][
            "vehicles.0.plugin"
        ]

    other_hash = get_plugin_hash("step->command->wake_s = 1;")
    assert get_plugin_hash("") == get_plugin_hash("") != other_hash


def test_unloadable_plugin_is_rejected(shoal):
    for library, expected_message in [
        (build_plugin(shoal.directory, "old", "", version=1), "build it again"),
        (shoal.write_scenario("text", "text.so"), "cannot load a plugin"),
        ("absent.so", "there is no file"),
    ]:
        flags = f"--set=vehicles.0.plugin={library}", ALLOW_CODE, "--out=out"
        assert expected_message in shoal("run", "patrol", *flags, status=2).stderr
        assert expected_message in shoal("batch", "patrol", "--seeds=1", *flags, status=2).stderr


@pytest.mark.parametrize("subcommand", [["run"], ["run", "--in-process"], ["batch", "--seeds=1-9"]])
def test_controller_failure_aborts_the_run_with_its_cause(shoal, subcommand):
    oversized_transmit_c = (
        "if (step->observation->tick == 20) step->transmit(step, 0, state, 5000);"
    )
    for key, value, expected_message in [
        ("command", ["no-such-program"], "no such program"),
        (
            "command",
            write_python_controller(shoal, "1 / (20 - observation.tick)"),
            "ZeroDivisionError",
        ),
        (
            "plugin",
            build_plugin(shoal.directory, "long", oversized_transmit_c),
            "at 2 s: expected a packet of 1 to",
        ),
    ]:
        scenario = shoal.write_scenario(TWO_VEHICLES | {"vehicles": [{key: value}]})
        job = shoal(*subcommand, scenario, ALLOW_CODE, "--out=out", "--force", status=1)
        assert expected_message in job.stderr and "on vehicle auv" in job.stderr
        assert "starting it again" not in job.stderr


def test_unresponsive_command_times_out(shoal):
    scenario = shoal.write_scenario(TWO_VEHICLES | {"vehicles": [{"command": ["sleep", "100"]}]})
    job = shoal("run", scenario, ALLOW_CODE, "--in-process", "--grace-s=1", status=1)
    assert "no response within 1 s" in job.stderr


def test_command_survives_a_pause_and_exits_with_its_host(shoal):
    body = "command.notes.add()\nopen('pid', 'w').write(str(__import__('os').getpid()))"
    command = [*write_python_controller(shoal, body), "--timeout-s=1"]
    scenario = shoal.write_scenario(TWO_VEHICLES | {"vehicles": [{"command": command}]})
    job = shoal.start("run", scenario, ALLOW_CODE, "--out=out", "--paused")
    pid_file = shoal.directory / "pid"
    pid = job.wait_until(lambda: pid_file.exists() and pid_file.read_text())
    with pytest.raises(subprocess.TimeoutExpired):
        job.process.wait(1.5)
    stat_file = Path(f"/proc/{pid}/stat")
    assert stat_file.read_text().split()[2] != "Z"
    os.killpg(job.pid, signal.SIGKILL)
    shoal.wait_until(lambda: not stat_file.exists() or stat_file.read_text().split()[2] == "Z")


def test_client_reports_a_rejection_from_the_world(shoal):
    endpoint = shoal.find_free_endpoint()
    flags = "--external=auv-1", "--in-process", "--listen", endpoint
    shoal.start("run", shoal.write_scenario(TWO_VEHICLES), *flags)
    command = [*write_python_controller(shoal, "command.thrust_pct = 5"), "--connect", endpoint]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1 and "not percentages" in result.stderr
