"""The manual and installed schemas suffice to write an agent, and the client libraries conform."""

import math
import os
import subprocess

import pytest
from controllers import BUILD, EXAMPLES, ROOT, compile_c, make_python_command

STANDALONE_FOLLOWER = make_python_command(ROOT / "tests/support/standalone_follower.py")
SLOT_ORDER = {"mac.order": ["leader", "follower"]}


def test_agent_without_client_library_follows_and_is_acknowledged(shoal):
    schemas = [f"proto/{name}.proto" for name in ("wire", "guest", "model")]
    protoc_command = ["protoc", f"--python_out={shoal.directory}", *schemas]
    subprocess.run(protoc_command, cwd=BUILD / "include/shoal", check=True)
    env = {"PYTHONPATH": str(shoal.directory), "SHOAL_CONNECT": shoal.find_free_endpoint()}
    flags = (
        "--external=follower",
        "--listen",
        env["SHOAL_CONNECT"],
        *shoal.format_set_flags(SLOT_ORDER),
    )
    job = shoal.start("run", "follow", "--out=out", *flags)
    subprocess.run(STANDALONE_FOLLOWER, env=os.environ | env, check=True)
    job.wait()

    run = shoal.open_run("out")
    events = [(row["kind"], row["detail"]) for row in run.read_table("events")]
    assert ("acknowledged", "77") in events
    truth = {
        float(row["t_s"]): (float(row["north_m"]), float(row["east_m"]))
        for row in run.read_table("tracks")
        if row["id"] == "leader"
    }
    beacons = [[*map(float, detail.split())] for kind, detail in events if kind == "beacon"]
    assert len(beacons) > 150
    assert max(math.dist(truth[time_s], position) for time_s, *position in beacons) < 1.5
    assert run.summary["metrics"]["straight_range_error_m"] < 10

    command_settings = SLOT_ORDER | {"vehicles.1.command": STANDALONE_FOLLOWER}
    subprocess_run = shoal.run("follow", "--allow-code", settings=command_settings, env=env)
    assert subprocess_run.digest == run.digest


@pytest.mark.parametrize("language", ["c", "py"])
def test_client_library_supports_key_and_wall_clock_flags(shoal, language):
    source = EXAMPLES / f"agent.{language}"
    client = (
        make_python_command(source)
        if language == "py"
        else [compile_c(source, shoal.directory / "agent")]
    )
    endpoint = shoal.find_free_endpoint()
    shoal("keys")
    flags = "--external=auv", "--listen", endpoint, "--key=keys/world/world.key", "--paused"
    job = shoal.start("run", shoal.write_scenario({"duration_s": 5}), "--out=out", *flags)
    client_flags = (
        "--connect",
        endpoint,
        "--key",
        shoal.directory / "keys/agent/agent.key",
        "--wall-clock",
    )
    with subprocess.Popen([*client, *client_flags]) as agent:
        run = shoal.open_run("out")
        run.wait_for_status(
            job, lambda status: status["state"] == "paused" and status["speed"] == 1
        )
        run.ctl("speed", 20)
        run.ctl("resume")
        job.wait()
    assert agent.returncode == 0
    shoal("replay", "out")
