"""A process that is stopped as in a node drain, or that fails, leaves the others able to resume."""

import os
import re
import signal

import pytest
from controllers import EXAMPLES, build_plugin, make_python_command

PATROL = "duration_s: 60\nvehicles: [{count: 2, behaviour: patrol}]"
TRAINING = "ddpg", "capture", "--updates=1000", "--set=duration_s=30"


def step_paused_run(job, run):
    """Advances a paused run to 10 s, and returns its status."""
    run.wait_for_status(job, lambda status: status["state"] == "paused")
    run.ctl("step", 100)
    return run.wait_for_status(job, lambda status: status["sim_time_s"] == 10)


def get_agent_pid(status):
    return next(entry["pid"] for entry in status["participants"] if entry["role"] == "agent")


@pytest.mark.parametrize("command", ["world", "run"])
def test_participants_wait_for_a_world_that_resumes_after_sigterm(shoal, command):
    scenario, endpoint = shoal.write_scenario(PATROL), shoal.find_free_endpoint()
    flags = ["--listen", endpoint]
    participants = [shoal.start("agent", "--count=2", "--connect", endpoint)]
    if command == "world":
        participants.append(shoal.start("coordinator", "--connect", endpoint))
    else:
        flags.append("--external=auv-1,auv-2")
    world = shoal.start(command, scenario, "--out=out", "--paused", *flags)
    run = shoal.open_run("out")
    step_paused_run(world, run)
    world.process.terminate()
    world.wait(1)
    assert run.summary["outcome"] == "aborted"
    shoal(command, "--resume=out", "--wait-s=60", *flags)
    for participant in participants:
        participant.wait()
    assert run.digest == shoal.run(scenario, "--in-process").digest


@pytest.mark.parametrize(("verb", "exit_status"), [("interrupt", 1), ("stop", 0)])
def test_participants_exit_with_the_status_of_their_world(shoal, verb, exit_status):
    endpoint = shoal.find_free_endpoint()
    flags = "--out=out", "--paused", "--listen", endpoint
    world = shoal.start("world", shoal.write_scenario(PATROL), *flags)
    participants = [
        shoal.start("coordinator", "--connect", endpoint),
        shoal.start("agent", "--connect", endpoint),
        # The prefix runs the Python agent, and the shell discards the path of `shoal` as $0.
        shoal.start(
            *make_python_command(EXAMPLES / "agent.py", "--connect", endpoint),
            prefix=["sh", "-c", 'exec "$@"'],
        ),
    ]
    run = shoal.open_run("out")
    step_paused_run(world, run)
    if verb == "stop":
        run.ctl("stop")
    else:
        world.process.send_signal(signal.SIGINT)
    for job in [world, *participants]:
        assert ("interrupted" in job.wait(exit_status).stderr) == (verb == "interrupt")


@pytest.mark.parametrize("target", ["pool", "controller host"])
def test_launcher_restarts_a_process_after_sigterm(shoal, target):
    flags = [shoal.write_scenario(PATROL), "--allow-code"]
    if target == "controller host":
        plugin = build_plugin(shoal.directory, "idle", "")
        flags += shoal.format_set_flags({"vehicles": [{"id": "a", "plugin": plugin}]})
    job = shoal.start("run", *flags, "--out=out", "--paused")
    run = shoal.open_run("out")
    pid = get_agent_pid(step_paused_run(job, run))
    if target == "pool":
        with open(f"/proc/{pid}/stat") as file:
            pid = int(file.read().rpartition(")")[2].split()[1])
    os.kill(pid, signal.SIGTERM)
    job.wait_until(lambda: "starting it again" in job.stderr)
    run.ctl("resume")
    job.wait()
    assert run.summary["failsafe"] == []
    assert run.digest == shoal.run(*flags, "--in-process").digest


def test_workers_wait_for_a_trainer_that_resumes_after_sigterm(shoal):
    endpoint = shoal.find_free_endpoint()
    command = "trainer", *TRAINING, "--out=resumed.model", "--listen", endpoint
    trainer = shoal.start(*command)
    drained_worker, worker = (shoal.start("worker", "--connect", endpoint) for _ in range(2))
    curve_path = shoal.directory / "resumed.model.csv"
    trainer.wait_until(lambda: curve_path.exists() and shoal.read_csv(curve_path))
    trainer.process.terminate()
    assert "resumes" in trainer.wait(1).stderr
    drained_worker.process.terminate()
    drained_worker.wait(1)
    shoal(*command)
    worker.wait()
    shoal("train", *TRAINING, "--workers=1", "--out=expected.model")
    resumed, expected = (shoal.directory / f"{name}.model" for name in ("resumed", "expected"))
    assert resumed.read_bytes() == expected.read_bytes()


def test_summary_has_the_controller_failure_on_any_transport(shoal):
    scenario = shoal.root / "tests/fixtures/cases/controller-failure-reason.yaml"
    shoal("run", scenario, "--allow-code", "--out=processes", status=1)
    shoal("run", scenario, "--allow-code", "--out=local", "--in-process", status=1)
    reason = shoal.open_run("processes").summary["reason"]
    assert "exited with status 1" in reason
    assert reason == shoal.open_run("local").summary["reason"]


def test_summary_names_the_signal_that_ended_a_plugin(shoal):
    plugin = build_plugin(shoal.directory, "crash", "raise(SIGUSR1);")
    scenario = shoal.write_scenario({"vehicles": [{"id": "a", "plugin": plugin}]})
    shoal("run", scenario, "--allow-code", "--out=out", status=1)
    expected = f"the controller of a crashed: {signal.strsignal(signal.SIGUSR1)}"
    assert shoal.open_run("out").summary["reason"] == expected


@pytest.mark.parametrize("update_count", [1, 1000])
def test_trainer_compares_its_result_with_the_initial_model(shoal, update_count):
    flags = "--set=goal.radius_m=1500", "--set=duration_s=150", "--workers=1"
    shoal("train", "ddpg", "capture", *flags, "--updates=1", "--out=initial.model")
    flags += "--from=initial.model", f"--updates={update_count}", "--out=final.model"
    stdout = shoal("train", "ddpg", "capture", *flags).stdout
    scores = [
        float(row["success"]) - float(row["collided"]) - float(row["mean_time_s"]) / 151
        for row in shoal.read_csv(shoal.directory / "final.model.csv")
    ]
    verb = "improved on" if max(scores) > scores[0] else "kept the weights of"
    assert re.search(f"^{verb} initial.model", stdout, re.M), stdout
