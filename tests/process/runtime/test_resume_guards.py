"""A resume continues the recorded run, and neither rewrites a finished one nor mixes in another."""

import os
import signal
import subprocess

import pytest
from controllers import EXAMPLES, make_python_command
from harness import BINARY, ROOT, TIMEOUT_S

SHORT = {"duration_s": 5, "vehicles": [{"id": "a"}, {"id": "b", "start": {"east_m": 100}}]}


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir() if path.is_file()}


def start_paused_run(shoal, *flags):
    job = shoal.start("run", "scenario.yaml", "--out=out", "--paused", *flags)
    run = shoal.open_run("out")
    return job, run, run.wait_for_status(job, lambda status: status["state"] == "paused")


def make_stopped_run(shoal, *flags):
    job, run, _ = start_paused_run(shoal, "--in-process", *flags)
    run.ctl("stop")
    job.wait()
    return run


def run_or_resume(shoal, *flags):
    return subprocess.run(
        ["sh", ROOT / "docker/run-or-resume", "out", "scenario.yaml", "--in-process", *flags],
        cwd=shoal.directory,
        env=os.environ | {"PATH": f"{BINARY.parent}:{os.environ['PATH']}"},
        capture_output=True,
        text=True,
        timeout=TIMEOUT_S,
    )


def test_finished_run_is_never_rewritten(shoal):
    run = shoal.run(shoal.write_scenario(SHORT), "--in-process", "--report")
    files = read_files(run.directory)
    for command in ["run"], ["world", "--listen", shoal.find_free_endpoint(), "--wait-s=1"]:
        assert "already finished" in shoal(*command, "--resume", run.directory).stdout
        assert read_files(run.directory) == files


def test_run_or_resume_rejects_another_seed_or_setting(shoal):
    shoal.write_scenario(SHORT)
    flags = "--seed=3", "--set=channel.loss=0.1"
    run = make_stopped_run(shoal, *flags)
    for _ in "stopped", "finished":
        files = read_files(run.directory)
        for flag, expected in ("--seed=4", "seed: 4"), ("--set=channel.loss=0.2", "loss: 0.2"):
            result = run_or_resume(shoal, *flags, flag)
            assert result.returncode == 2 and expected in result.stderr, result.stderr
        assert read_files(run.directory) == files
        result = run_or_resume(shoal, *flags)
        assert result.returncode == 0, result.stderr
        assert (run.summary["outcome"], run.summary["seed"]) == ("success", 3)


@pytest.mark.parametrize("name", ["mission", "coastal", "follow", "survey"])
def test_builtin_scenario_matches_its_own_recording(shoal, name):
    run = shoal.run(name, "--in-process", "--set=duration_s=1")
    shoal("world", name, "--set=duration_s=1", "--in-process", "--resume", run.directory)


def write_controller_scenario(shoal, arguments):
    """Returns the path of the controller that `arguments` give to Python."""
    controller = shoal.directory / "mine.py"
    controller.write_text((EXAMPLES / "agent.py").read_text())
    shoal.write_scenario(
        {"duration_s": 1, "vehicles": [{"command": make_python_command(*arguments)}]}
    )
    return controller


def test_resume_rejects_an_edited_controller(shoal):
    controller = write_controller_scenario(shoal, ["mine.py"])
    source = controller.read_text()
    run = make_stopped_run(shoal, "--allow-code")
    files = read_files(run.directory)
    controller.write_text(source + "# edited\n")
    assert "mine.py has changed" in shoal("run", "--resume=out", "--allow-code", status=2).stderr
    assert read_files(run.directory) == files
    shoal("replay", "out")
    controller.write_text(source)
    shoal("run", "--resume=out", "--allow-code")
    assert "vehicles.0.command.1" in run.summary["inputs"]


@pytest.mark.parametrize(
    "arguments", [["mine.py"], ["-m", "mine"], ["-c", "exec(open('mine.py').read())"]]
)
def test_shards_reject_an_edited_controller(shoal, arguments):
    controller = write_controller_scenario(shoal, arguments)
    batch = "batch", "scenario.yaml", "--seeds=1-2", "--allow-code", "--out=out"
    shoal(*batch, "--shard=1/2")
    controller.write_text(controller.read_text() + "# edited\n")
    assert "another study" in shoal(*batch, "--shard=2/2", status=2).stderr


@pytest.mark.parametrize("command", ["run", "world"])
def test_resume_restores_a_failsafe_and_does_not_wait_for_its_seat(shoal, command):
    shoal.write_scenario({"duration_s": 100, "vehicles": [{"count": 2, "behaviour": "patrol"}]})
    job, run, status = start_paused_run(shoal, "--grace-s=3")
    (pid,) = [entry["pid"] for entry in status["participants"] if entry["id"] == "auv-2"]
    os.kill(pid, signal.SIGSTOP)
    run.ctl("step", 500)
    run.wait_for_status(job, lambda status: status["sim_time_s"] == 50)
    run.ctl("stop")
    job.wait()
    assert run.summary["failsafe"] == ["auv-2"]
    if command == "run":
        job = shoal("run", "--resume=out")
    else:
        endpoint = shoal.find_free_endpoint()
        job = shoal.start("world", "--resume=out", "--listen", endpoint)
        shoal.start("coordinator", "--connect", endpoint)
        shoal("agent", "--connect", endpoint)
        job.wait()
    assert "auv-2" not in job.stderr and "again" not in job.stderr
    assert (run.summary["sim_time_s"], run.summary["failsafe"]) == (100, ["auv-2"])
    assert [row["kind"] for row in run.read_table("events")].count("failsafe") == 1
    shoal("replay", "out")
