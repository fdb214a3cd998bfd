"""How `shoal world` matches its seats to the agents that connect, as it does under Compose."""

import subprocess

from controllers import EXAMPLES, make_python_command
from harness import TIMEOUT_S

PATROL = "duration_s: 20\nvehicles: [{count: 3, behaviour: patrol}]"


def start_swarm(shoal, name, agent_count, *arguments):
    """Starts a world that writes to the directory `name`. Returns it, and its participants."""
    endpoint = f"ipc://{name}.sock"
    return (
        shoal.start("world", *arguments, "--out", name, "--listen", endpoint),
        shoal.start("coordinator", "--connect", endpoint),
        shoal.start("agent", f"--count={agent_count}", "--connect", endpoint),
    )


def test_default_agent_count_runs_the_scenario_as_written(shoal):
    scenario = shoal.write_scenario(PATROL)

    # The swarms run concurrently, since each world waits 5 s for further agents.
    swarms = {
        name: start_swarm(shoal, name, count, scenario, "--elastic=2", f"--default-agents={count}")
        for name, count in [("fewer", 2), ("more", 5)]
    }
    expected_digest = shoal.run(scenario, "--in-process").digest
    for name, jobs in swarms.items():
        for job in jobs:
            job.wait()
        assert shoal.open_run(name).digest == expected_digest


def test_fleet_that_cannot_be_resized_reports_the_agent_count(shoal):
    world, *participants = start_swarm(shoal, "out", 3, "follow", "--elastic=3")
    assert "start 2 for the scenario as written" in world.wait(2).stderr
    assert "start 2 for the scenario as written" in participants[1].wait(1).stderr


def test_built_in_agent_does_not_take_a_reserved_seat(shoal):
    jobs = start_swarm(shoal, "out", 2, shoal.write_scenario(PATROL), "--external=auv-1")

    def list_free_seats(status):
        return [entry["id"] for entry in status["participants"] if not entry["connected"]]

    status = shoal.open_run("out").wait_for_status(
        jobs[0], lambda status: len(list_free_seats(status)) == 1
    )
    assert list_free_seats(status) == ["auv-1"]
    assert "reserved" in shoal("agent", "--connect=ipc://out.sock", status=1).stderr
    command = make_python_command(EXAMPLES / "agent.py", "--connect=ipc://out.sock")
    subprocess.run(command, cwd=shoal.directory, check=True, timeout=TIMEOUT_S)
    for job in jobs:
        job.wait()


def test_clients_exit_when_the_world_releases_its_lock(shoal):
    env = {"SHOAL_WORLD_LOCK": "world.lock"}
    flags = "--connect=ipc://world.sock", "--timeout-s=1000"
    (shoal.directory / "runs").mkdir()
    agent = shoal.start("agent", *flags, env=env)
    console = shoal.start("view", "runs", "--next", "--wait-s=1000", env=env)
    shoal("world", "--no-such-option", env=env, status=2)
    agent.wait()
    assert "no run has begun" in console.wait(1).stderr
