"""An endpoint, a key directory or a descriptor limit works, or the error names the cause."""

import socket
import subprocess

import pytest
import zmq
from controllers import EXAMPLES, make_python_command
from harness import TIMEOUT_S

import shoal as shoal_package

PATROL = "duration_s: 5\nvehicles: [{count: 2, behaviour: patrol}]"


def find_free_port(shoal):
    return shoal.find_free_endpoint().rpartition(":")[2]


def run_python_agent(*flags):
    command = make_python_command(EXAMPLES / "agent.py", *flags)
    return subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_S)


def require_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6 loopback address")


@pytest.mark.parametrize("has_keys", [False, True])
@pytest.mark.parametrize("host", ["localhost", "[::1]"])
def test_c_and_python_agents_join_by_name_and_by_ipv6(shoal, host, has_keys):
    if host == "[::1]":
        require_ipv6()
    endpoint = f"tcp://{host}:{find_free_port(shoal)}"
    shoal("keys")
    world_flags, agent_flags = (
        [f"--key={shoal.directory}/keys/{role}/{role}.key"] * has_keys
        for role in ("world", "agent")
    )
    world_flags += "--in-process", "--external=auv-1,auv-2", "--listen", endpoint
    world = shoal.start("world", shoal.write_scenario(PATROL), *world_flags)
    world.wait_until(lambda: "listening" in world.stdout)
    agent = shoal.start("agent", "--connect", endpoint, *agent_flags)
    result = run_python_agent("--connect", endpoint, *agent_flags)
    assert result.returncode == 0, result.stderr
    agent.wait()
    world.wait()


@pytest.mark.parametrize("port", ["75550", "65536", "0", "-1", "55x", ""])
def test_invalid_port_is_rejected(shoal, port):
    endpoint = f"tcp://127.0.0.1:{port}"
    for arguments in [
        ("world", "follow", "--listen", endpoint),
        ("agent", "--connect", endpoint),
        ("worker", "--connect", endpoint),
        ("ctl", "status", "--connect", endpoint),
    ]:
        assert "port from 1 to 65535" in shoal(*arguments, status=2).stderr
    with pytest.raises(shoal_package.ShoalError, match="port from 1 to 65535"):
        shoal_package.fly(shoal_package.Agent, endpoint)


def test_python_client_sets_the_reconnection_options_before_connecting(shoal, monkeypatch):
    options = []

    def record_options(client_socket, _):
        options.extend([client_socket.tcp_maxrt, client_socket.connect_timeout])

    monkeypatch.setattr(zmq.Socket, "connect", record_options)
    with pytest.raises(shoal_package.ShoalError, match="no response"):
        shoal_package.fly(shoal_package.Agent, shoal.find_free_endpoint(), timeout_s=0)
    assert options == [10000, 2000]


def test_only_key_files_are_read(shoal):
    shoal("keys")
    directory = shoal.directory / "keys/world"
    large_file_bytes = 600 << 20
    for name in "recording.bin", "trainer.pub":
        with open(directory / name, "wb") as file:
            file.truncate(large_file_bytes)
    endpoint = shoal.find_free_endpoint()
    flags = "--in-process", "--external=auv-1", "--listen", endpoint, "--key=keys/world/world.key"
    world = shoal.start("world", shoal.write_scenario(PATROL), "--out=out", "--paused", *flags)
    agent = shoal.start("agent", "--connect", endpoint, "--key=keys/agent/agent.key")
    run = shoal.open_run("out")
    run.wait_for_status(world, lambda status: status["state"] == "paused")
    with open(f"/proc/{world.pid}/io") as file:
        assert int(file.readline().removeprefix("rchar:")) < large_file_bytes
    run.ctl("resume")
    agent.wait()
    world.wait()


@pytest.mark.parametrize("limit", [8, 12, 20, 32, 48, 64, 100])
def test_low_descriptor_limit_works_or_is_reported(shoal, limit):
    arguments = "run", shoal.write_scenario(PATROL), "--set=vehicles.0.count=40"
    job = shoal.start(*arguments, prefix=["prlimit", f"--nofile={limit}"])
    if limit == 100:
        job.wait()
    else:
        assert "too few file descriptors" in job.wait(1).stderr


def test_low_soft_descriptor_limit_is_raised(shoal):
    arguments = "run", shoal.write_scenario(PATROL), "--set=vehicles.0.count=40"
    shoal.start(*arguments, prefix=["prlimit", "--nofile=8:"]).wait()
