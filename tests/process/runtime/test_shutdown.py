"""Every form of termination leaves readable results and no orphaned process."""

import os
import shutil
import signal
from pathlib import Path

import pytest
from mcap.reader import make_reader

LONG_SCENARIO = "duration_s: 30000000\nvehicles: [{count: 3, behaviour: patrol}]"


@pytest.fixture
def job(shoal):
    """A long run that has already flushed part of its recording."""
    recording = shoal.directory / "out" / "run.mcap"
    started = shoal.start("run", shoal.write_scenario(LONG_SCENARIO), "--out=out", "--speed=200")

    def has_tracks():
        if not recording.exists() or shoal.start("export", "out").process.wait():
            return False
        return len(shoal.read_csv(recording.with_name("tracks.csv"))) > 3

    started.wait_until(has_tracks)
    recording.with_name("tracks.csv").unlink()
    # The launcher, the world, the coordinator, the agents' parent process and three agents.
    assert len(started.list_processes()) == 1 + 1 + 1 + 1 + 3
    return started


def find_pid_by_argument(job, text):
    (pid,) = (pid for pid, arguments in job.list_processes().items() if text in " ".join(arguments))
    return pid


def assert_aborted_run_is_saved(shoal, job):
    shoal.wait_until(lambda: not job.list_processes())
    run = shoal.open_run("out")
    assert run.summary["outcome"] == "aborted"
    assert float(run.read_table("tracks")[-1]["t_s"]) == run.summary["sim_time_s"] > 0
    with open(run.directory / "run.mcap", "rb") as file:
        assert make_reader(file).get_summary().statistics.message_count > 0
    return run.summary


def find_private_directory(job):
    arguments = job.list_processes()[find_pid_by_argument(job, "shoal-world")]
    return next(
        Path(argument.removeprefix("--text=")).parent
        for argument in arguments
        if argument.startswith("--text=")
    )


@pytest.mark.parametrize(
    ("send_signal", "signal_number"),
    [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)],
    ids=["ctrl-c", "term"],
)
def test_interrupted_run_is_saved(shoal, job, send_signal, signal_number):
    private_directory = find_private_directory(job)
    assert private_directory.stat().st_mode & 0o077 == 0
    send_signal(job.pid, signal_number)
    assert not job.wait(1).list_processes()
    assert_aborted_run_is_saved(shoal, job)
    assert not private_directory.exists()


def test_killing_the_launcher_terminates_its_children(shoal, job):
    private_directory = find_private_directory(job)
    os.kill(job.pid, signal.SIGKILL)
    job.wait(-signal.SIGKILL)
    assert_aborted_run_is_saved(shoal, job)
    shutil.rmtree(private_directory, ignore_errors=True)


def test_killed_world_leaves_flushed_recording_readable(shoal, job):
    os.kill(find_pid_by_argument(job, "shoal-world"), signal.SIGKILL)
    assert "the world died" in job.wait(1).stderr
    assert not job.list_processes()
    assert "unfinished" in shoal("export", "out").stderr
    assert float(shoal.open_run("out").read_table("tracks")[-1]["t_s"]) > 0


def test_stopped_agent_process_is_terminated_with_the_run(shoal, job):
    participants = shoal.open_run("out").ctl("status")["participants"]
    os.kill(
        next(participant["pid"] for participant in participants if participant["role"] == "agent"),
        signal.SIGSTOP,
    )
    os.kill(job.pid, signal.SIGTERM)
    assert not job.wait(1).list_processes()
    assert_aborted_run_is_saved(shoal, job)


def test_goal_timeout_exits_with_status_zero(shoal):
    assert shoal.run("mission", settings={"duration_s": 10}).summary["outcome"] == "timeout"


@pytest.mark.parametrize(
    ("command", "result_file"), [(["run"], "summary.json"), (["batch", "--seeds=1"], "runs.csv")]
)
def test_overwriting_results_requires_force(shoal, command, result_file):
    arguments = *command, shoal.write_scenario("duration_s: 1"), "--out=out"
    shoal(*arguments)
    before = {path: path.read_bytes() for path in (shoal.directory / "out").iterdir()}
    assert "--force" in shoal(*arguments, "--set=duration_s=2", status=2).stderr
    shoal(*arguments, "--force", "--set=duration_s=-1", status=2)
    assert {path: path.read_bytes() for path in (shoal.directory / "out").iterdir()} == before
    shoal(*arguments, "--force", "--set=duration_s=2")
    assert (shoal.directory / "out" / result_file).read_bytes() != before[
        shoal.directory / "out" / result_file
    ]


def test_concurrent_runs_get_distinct_default_directories(shoal):
    scenario = shoal.write_scenario("duration_s: 1", "dive.yaml")
    for job in [shoal.start("run", scenario) for _ in range(3)]:
        job.wait()
    assert sorted(path.parent.name for path in shoal.directory.glob("runs/*/summary.json")) == [
        "dive-1",
        "dive-2",
        "dive-3",
    ]
