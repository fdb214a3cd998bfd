"""A run that loses a process recovers and produces the same results as an uninterrupted run."""

import os
import signal
import subprocess
import time

import pytest

CAPTURE = "capture", "--set=channel.loss=0.2"


@pytest.fixture(scope="module")
def baseline(session_shoal):
    return session_shoal.run(*CAPTURE)


def get_participant_pid(status, name):
    return next(
        participant["pid"] for participant in status["participants"] if participant["id"] == name
    )


def start_paused_run(shoal, *flags):
    """Starts a run and pauses it at 100 s. Returns the job, the run and its status."""
    job = shoal.start("run", *CAPTURE, "--out=out", "--paused", *flags)
    run = shoal.open_run("out")
    run.wait_for_status(job, lambda status: status["state"] == "paused")
    run.ctl("step", 1000)
    return job, run, run.wait_for_status(job, lambda status: status["sim_time_s"] == 100)


def assert_matches_baseline(run, baseline):
    actual, expected = run.summary, baseline.summary
    assert actual | {"wall_time_s": 0} == expected | {"wall_time_s": 0}
    for table in "tracks", "packets":
        assert run.read_table(table) == baseline.read_table(table)
    run.shoal("replay", run.directory)


@pytest.mark.parametrize("names", [["auv-1"], ["coordinator"], ["auv-2", "auv-3", "coordinator"]])
def test_killed_participant_rejoins_and_catches_up(shoal, baseline, names):
    job, run, status = start_paused_run(shoal)
    for name in names:
        os.kill(get_participant_pid(status, name), signal.SIGKILL)
    run.ctl("resume")
    job.wait()
    assert_matches_baseline(run, baseline)
    assert sorted(row["id"] for row in run.read_table("events") if row["kind"] == "rejoin") == names


def test_live_fault_survives_a_participant_restart(shoal):
    job, run, status = start_paused_run(shoal)
    run.ctl("dropout", "--for-s=50")
    run.ctl("step", 100)
    run.wait_for_status(job, lambda status: status["sim_time_s"] == 110)
    os.kill(get_participant_pid(status, "auv-4"), signal.SIGKILL)
    run.ctl("resume")
    job.wait()
    scheduled = shoal.run(*CAPTURE, settings={"faults": [{"at_s": 100, "for_s": 50}]})
    assert run.digest == scheduled.digest


@pytest.mark.parametrize("flags", [[], ["--in-process"]])
def test_killed_world_resumes(shoal, baseline, flags):
    job, run, status = start_paused_run(shoal)

    def is_flushed():
        shoal("export", "out")
        return any(row["t_s"] == "100" for row in shoal.read_csv(run.directory / "tracks.csv"))

    job.wait_until(is_flushed)
    os.kill(get_participant_pid(status, "world"), signal.SIGKILL)
    assert "--resume" in job.wait(1).stderr
    assert not job.list_processes()
    assert "--resume" in shoal("replay", "out", status=2).stderr
    shoal("run", "--resume=out", *flags)
    assert_matches_baseline(run, baseline)


def test_remote_participants_survive_a_world_restart(shoal, baseline):
    endpoint = shoal.find_free_endpoint()
    run = shoal.open_run("out")
    world = shoal.start("world", *CAPTURE, "--listen", endpoint, "--out=out", "--speed=100")
    participants = [
        shoal.start("coordinator", "--connect", endpoint),
        shoal.start("agent", "--count=4", "--connect", endpoint),
    ]
    run.wait_for_status(world, lambda status: status["sim_time_s"] > 80)
    world.kill()
    shoal("world", "--resume=out", "--listen", endpoint)
    for participant in participants:
        participant.wait()
    assert_matches_baseline(run, baseline)


def test_full_disk_preserves_flushed_data(shoal, baseline):
    empty_run = shoal.run(*CAPTURE, "--set=duration_s=0")
    sizes = [(run.directory / "run.mcap").stat().st_size for run in (empty_run, baseline)]
    script = f"""
        mkdir small && mount -t tmpfs -o size={sum(sizes) // 2} none small || exit 77
        "$0" run "$@" --out small/out --speed 200
        status=$?
        cp -r small/out out && exit $status
    """
    command = "unshare", "-rm", "sh", "-c", script, shoal.root / shoal.build / "bin/shoal", *CAPTURE
    result = subprocess.run(
        command, cwd=shoal.directory, capture_output=True, text=True, timeout=200
    )
    if result.returncode == 77 or "unshare" in result.stderr:
        pytest.skip("this user cannot mount a tmpfs")
    assert result.returncode == 1 and "No space left" in result.stderr, result.stderr
    run = shoal.open_run("out")
    assert 0 < float(run.read_table("tracks")[-1]["t_s"]) < baseline.summary["sim_time_s"]
    shoal("run", "--resume=out")
    assert_matches_baseline(run, baseline)


@pytest.mark.parametrize("name", ["auv-2", "coordinator"])
def test_hung_participant_enters_failsafe(shoal, name):
    job, run, status = start_paused_run(shoal, "--grace-s=3")
    os.kill(get_participant_pid(status, name), signal.SIGSTOP)
    run.ctl("resume")
    assert f"{name} did not answer within 3 s" in job.wait().stderr
    assert not job.list_processes()
    assert run.summary["failsafe"] == [name]
    assert run.summary["outcome"] == "failed"
    assert "failsafes is 1" in run.summary["reason"]
    final_speeds_mps = {row["id"]: float(row["speed_mps"]) for row in run.read_table("tracks")}
    assert (final_speeds_mps["auv-2"] < 0.5) == (name == "auv-2")
    shoal("replay", "out")


def test_stopped_world_does_not_put_a_responsive_participant_into_failsafe(shoal, baseline):
    job, run, status = start_paused_run(shoal, "--grace-s=3")
    world_pid, agent_pid = (get_participant_pid(status, name) for name in ("world", "auv-2"))
    os.kill(agent_pid, signal.SIGSTOP)
    run.ctl("resume")
    time.sleep(0.6)  # The barrier now awaits the agent, and its deadline has started.
    os.kill(world_pid, signal.SIGSTOP)
    os.kill(agent_pid, signal.SIGCONT)
    time.sleep(3.5)
    os.kill(world_pid, signal.SIGCONT)
    assert "failsafe" not in job.wait().stderr
    assert run.digest == baseline.digest


def test_killed_participant_aborts_an_unrecorded_run(shoal):
    job, run, status = start_paused_run(shoal, "--set=record.enabled=false")
    os.kill(get_participant_pid(status, "auv-3"), signal.SIGKILL)
    assert "auv-3 left" in job.wait(1).stderr
    assert run.summary["outcome"] == "aborted"
