"""A wall-clock agent, which runs outside the barrier as hardware in the loop does."""

import pytest
from external_agent import ExternalAgent, compile_schemas

TWO_VEHICLES = """
duration_s: 20
vehicles:
  - {id: rig, model: usimmarine}
  - {id: other, model: usimmarine, start: {east_m: 500}, behaviour: patrol}
"""


@pytest.fixture(scope="module")
def message_classes(session_shoal):
    return compile_schemas(session_shoal.root, session_shoal.directory)


@pytest.fixture
def wall_clock_run(shoal, message_classes):
    """Two functions: one starts a paused run, and one joins it as a wall-clock agent."""
    endpoint = f"ipc://{shoal.directory}/world"

    def start_run(*flags):
        scenario = shoal.write_scenario(TWO_VEHICLES)
        external_flags = "--external=rig", "--listen", endpoint
        return shoal.start("run", scenario, "--out=out", "--paused", *external_flags, *flags)

    def join_run():
        client = ExternalAgent(message_classes, endpoint)
        client.send(hello={"protocol_version": 1, "vehicle_id": "rig", "wall_clock": True})
        client.briefing = client.expect_frame("briefing")
        return client

    return start_run, join_run


def step_run(shoal, job, tick_count):
    run = shoal.open_run("out")
    run.wait_for_status(job, lambda status: status["state"] == "paused")
    run.ctl("step", tick_count)
    return run.wait_for_status(job, lambda status: status["state"] == "paused")


def finish_run(shoal, job, client):
    run = shoal.open_run("out")
    run.ctl("speed", 0)
    run.ctl("resume")
    client.run_until_end(lambda _: {"wake_s": 1e9})
    job.wait()
    shoal("replay", "out")
    return run


def send_command_and_confirm(client, observation, **fields):
    """Sends a command twice. Rejection of the duplicate proves that the world read the first."""
    client.send_command(observation, **fields)
    client.send_command(observation, **fields)
    assert "no such observation" in client.expect_frame("refusal").text


def test_late_command_takes_effect_on_arrival(shoal, wall_clock_run):
    start_run, join_run = wall_clock_run
    job = start_run()
    with join_run() as client:
        observation = client.expect_frame("observation")
        status = step_run(shoal, job, 50)
        assert (status["sim_time_s"], status["speed"]) == (5, 1)
        send_command_and_confirm(client, observation, heading_deg=90, speed_mps=2, wake_s=1e9)
        run = finish_run(shoal, job, client)
    script = [{"at_s": 5, "heading_deg": 90, "speed_mps": 2}]
    assert run.digest == shoal.run("scenario.yaml", settings={"vehicles.0.script": script}).digest


def test_reconnected_agent_receives_the_current_tick_without_replay(shoal, wall_clock_run):
    start_run, join_run = wall_clock_run
    job = start_run()
    with join_run() as first:
        first.expect_frame("observation")
        step_run(shoal, job, 30)
        first.send(leave={})
        job.wait_until(lambda: "rig left" in job.stderr)
    with join_run() as second:
        step_run(shoal, job, 1)
        assert second.expect_frame("observation").tick == 31
        finish_run(shoal, job, second)


def test_unresponsive_agent_enters_failsafe(shoal, wall_clock_run):
    start_run, join_run = wall_clock_run
    job = start_run("--grace-s=2", "--in-process")
    with join_run() as client:
        client.expect_frame("observation")
        assert client.expect_frame("end").text == "failsafe"
    shoal.open_run("out").ctl("stop")
    assert "rig did not answer" in job.wait().stderr
