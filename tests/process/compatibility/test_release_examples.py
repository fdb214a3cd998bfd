"""The example controllers of release 0.1.0 run unchanged, and control their vehicles as before."""

import pytest
from controllers import compile_c, make_python_command
from harness import ROOT

EXAMPLES = ROOT / "tests/fixtures/releases/0.1.0/examples"
AGENT_DIGEST = "53e46554717449edec46bb1f25e3a213"
FOLLOWER_DIGEST = "580edcf825fecd558894d597858f8337"
MISSION_DIGEST = "b1a112c13a507d3ef39248648ef49810"


def get_digest(shoal, scenario, settings):
    return shoal.run(scenario, "--allow-code", "--in-process", settings=settings).digest


@pytest.mark.parametrize("form", ["python", "executable", "plugin"])
def test_the_agent_example(shoal, form):
    settings = {"duration_s": 60, "vehicles.0.count": 2}
    if form == "python":
        settings["vehicles.0.command"] = make_python_command(EXAMPLES / "agent.py")
    elif form == "executable":
        settings["vehicles.0.command"] = [compile_c(EXAMPLES / "agent.c", shoal.directory / "auv")]
    else:
        settings["vehicles.0.plugin"] = compile_c(EXAMPLES / "agent.c", shoal.directory / "auv.so")
    assert get_digest(shoal, "patrol", settings) == AGENT_DIGEST


@pytest.mark.parametrize("form", ["python", "plugin"])
def test_the_follower_example(shoal, form):
    settings = {"duration_s": 60}
    if form == "python":
        settings["vehicles.1.command"] = make_python_command(EXAMPLES / "follower.py")
    else:
        plugin_path = shoal.directory / "follower.so"
        settings["vehicles.1.plugin"] = compile_c(EXAMPLES / "follower.c", plugin_path)
    assert get_digest(shoal, "follow", settings) == FOLLOWER_DIGEST


def test_the_mission_example(shoal):
    settings = {
        "duration_s": 200,
        "vehicles.0.command": make_python_command(EXAMPLES / "mission.py"),
    }
    assert get_digest(shoal, "mission", settings) == MISSION_DIGEST
