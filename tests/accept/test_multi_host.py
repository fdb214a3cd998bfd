"""A swarm distributed over three hosts, as described in docs/clusters.md."""

import shutil
import time

import pytest
from controllers import EXAMPLES, make_python_command
from harness import IS_SAMPLE_RUN
from virtual_network import VirtualNetwork

PORT = 5550
SCENARIO = "capture", "--set=channel.loss=0.2"


@pytest.fixture
def network(shoal):
    with VirtualNetwork(shoal) as network:
        yield network


@pytest.fixture
def start_world(shoal, network):
    """A function that starts the world and coordinator on a new host, and exports agent.key."""

    def start(*arguments):
        shoal("keys")
        shutil.copy(shoal.directory / "keys/agent/agent.key", shoal.directory)
        host = network.add_host()
        listen_flags = f"--listen=tcp://0.0.0.0:{PORT}", "--key=keys/world/world.key"
        job = host.start("world", *arguments, *listen_flags, "--out=out")
        key = "--key=keys/coordinator/coordinator.key"
        host.start("coordinator", f"--connect=tcp://127.0.0.1:{PORT}", key)
        return host, job

    return start


def start_agents(host, endpoint, count=2):
    return host.start("agent", "--connect", endpoint, "--key=agent.key", f"--count={count}")


def get_endpoint(host):
    return f"tcp://{host.address}:{PORT}"


def wait_until_paused(shoal, job):
    return shoal.open_run("out").wait_for_status(job, lambda status: status["state"] == "paused")


def test_mission_runs_across_three_hosts(shoal, network, start_world):
    host, job = start_world("mission", "--elastic=4")
    agents = [start_agents(network.add_host(), get_endpoint(host)) for _ in range(2)]
    for started_job in [*agents, job]:
        started_job.wait()
    assert shoal.open_run("out").summary["outcome"] == "success"
    assert shoal.open_run("out").digest == shoal.run("mission", "--in-process").digest


# The 15 s partition exceeds the connection timeout, so the agents reconnect and catch up.
@pytest.mark.parametrize(("partition_s", "rejoin_count"), [(2, 0), (15, 2)])
def test_latency_and_temporary_partition_do_not_change_the_digest(
    shoal, network, start_world, partition_s, rejoin_count
):
    host, job = start_world(*SCENARIO, "--paused")
    run = shoal.open_run("out")
    delayed_host = network.add_host()
    partitioned_host = network.add_host()
    jobs = [
        start_agents(delayed_host, delayed_host.start_delay_proxy(host, PORT, 5)),
        start_agents(partitioned_host, get_endpoint(host)),
        job,
    ]
    wait_until_paused(shoal, job)
    run.ctl("step", 1000)
    wait_until_paused(shoal, job)
    partitioned_host.disconnect()
    run.ctl("resume")
    time.sleep(partition_s)
    assert run.ctl("status")["sim_time_s"] < 110
    partitioned_host.connect()
    for started_job in jobs:
        started_job.wait()
    assert run.digest == shoal.run(*SCENARIO, "--in-process").digest
    assert sum(row["kind"] == "rejoin" for row in run.read_table("events")) == rejoin_count


@pytest.mark.skipif(IS_SAMPLE_RUN, reason="waits through a long partition")
def test_python_agent_reconnects_before_tcp_would_retransmit(shoal, network, start_world):
    scenario = shoal.write_scenario("duration_s: 60\nvehicles: [{id: a}]")
    host, job = start_world(scenario, "--paused", "--grace-s=70")
    run = shoal.open_run("out")
    agent_host = network.add_host()
    flags = "--connect", get_endpoint(host), "--key=agent.key"

    # The shell discards the path of `shoal` as $0, and runs the Python agent instead.
    agent = shoal.start(
        *make_python_command(EXAMPLES / "agent.py", *flags),
        prefix=[*agent_host.prefix, "sh", "-c", 'exec "$@"'],
    )
    wait_until_paused(shoal, job)
    run.ctl("step", 100)
    wait_until_paused(shoal, job)
    agent_host.disconnect()
    run.ctl("resume")
    time.sleep(57)
    agent_host.connect()
    job.wait()
    agent.wait()
    assert run.summary["failsafe"] == []
    command = make_python_command(EXAMPLES / "agent.py")
    expected = shoal.run(scenario, "--allow-code", settings={"vehicles.0.command": command})
    assert run.digest == expected.digest


def test_replacement_host_takes_over_the_seats_of_a_failed_host(shoal, network, start_world):
    host, job = start_world(*SCENARIO, "--paused")
    run = shoal.open_run("out")
    failed_host = network.add_host()
    start_agents(failed_host, get_endpoint(host), 4)
    wait_until_paused(shoal, job)
    run.ctl("step", 1000)
    wait_until_paused(shoal, job)
    failed_host.disconnect()
    job.wait_until(lambda: job.stderr.count("its connection closed") == 4)
    replacement_agents = start_agents(network.add_host(), get_endpoint(host), 4)
    run.ctl("resume")
    job.wait()
    replacement_agents.wait()
    assert run.digest == shoal.run(*SCENARIO, "--in-process").digest
