"""User-written agents, and the Python package as installed by pip."""

import os
import shlex
import subprocess
import sys
from statistics import mean

import numpy as np
import pytest
from controllers import BUILD, EXAMPLES, ROOT, compile_c, make_python_command
from harness import IS_SAMPLE_RUN
from virtual_network import VirtualNetwork

ALLOW_CODE = "--allow-code"


def test_python_and_plugin_followers_match_over_many_seeds(shoal):
    seed_count = 10 if IS_SAMPLE_RUN else 500
    library = compile_c(EXAMPLES / "follower.c", shoal.directory / "follower.so")
    rows = shoal.batch(
        "follow", f"1-{seed_count}", ALLOW_CODE, settings={"vehicles.1.plugin": library}
    )
    assert len(rows) == seed_count and {row["collisions"] for row in rows} == {"0"}
    assert mean(float(row["straight_range_error_m"]) for row in rows) < 0.5
    command = shoal.format_set_flags(
        {"vehicles.1.command": make_python_command(EXAMPLES / "follower.py")}
    )
    job = shoal.start(
        "batch", "follow", f"--seeds=1-{seed_count}", ALLOW_CODE, "--out=python", *command
    )
    assert job.process.wait(10 * seed_count + 200) == 0, job.stderr
    assert shoal.read_csv(shoal.directory / "python/runs.csv") == rows


@pytest.mark.parametrize("level", ["agent", "behaviour"])
def test_python_agent_on_another_host_joins_the_mission(shoal, level):
    """The example agent only circles. At behaviour level, the capture needs an external vehicle."""
    ids = ["auv-4"] if level == "agent" else ["auv-3", "auv-4"]
    shoal("keys")
    with VirtualNetwork(shoal) as network:
        world_host = network.add_host()
        agent_host = network.add_host()
        endpoint = f"tcp://{world_host.address}:5550"
        flags = "--external", ",".join(ids), "--listen", endpoint, "--key=keys/world/world.key"
        job = world_host.start("run", "mission", "--out=out", *flags)
        client_flags = "--connect", endpoint, "--key", str(shoal.directory / "keys/agent/agent.key")
        if level == "agent":
            command = [
                *agent_host.prefix,
                *make_python_command(EXAMPLES / "agent.py", *client_flags),
            ]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        else:
            command_line = shlex.join(make_python_command(EXAMPLES / "mission.py"))
            agent_host.start("agent", *client_flags, "--count=2", "--command", command_line).wait()
        job.wait()
    run = shoal.open_run("out")
    assert (run.summary["outcome"], run.summary["failsafe"]) == ("success", [])
    assert run.digest in shoal("replay", "out").stdout


class Venv:
    """A new virtual environment with no reference to the checkout."""

    def __init__(self, directory):
        self.directory = directory
        self.python = directory / "venv/bin/python"
        self.env = {
            name: value
            for name, value in os.environ.items()
            if name not in ("PYTHONPATH", "SHOAL_BUILD")
        }
        subprocess.run([sys.executable, "-m", "venv", directory / "venv"], check=True)

    def __call__(self, *arguments, **env):
        command = self.python, *arguments
        return subprocess.check_output(command, cwd=self.directory, env=self.env | env, text=True)


SMOKE_TEST_SCRIPT = """
import pathlib, sys, shoal
assert pathlib.Path(shoal.__file__).is_relative_to(sys.prefix)
shoal.ParallelEnv("follow").reset()
env = shoal.VectorEnv("capture", 2)
env.reset(seed=1)
assert env.step(env.action_space.sample())[0].shape == (8, 14)
assert f"{sys.prefix}/lib" in next(l for l in open("/proc/self/maps") if "libshoal" in l)
print(shoal.load("out").tracks["id"].nunique())
"""


@pytest.mark.parametrize("source", ["wheel"] if IS_SAMPLE_RUN else ["wheel", "git"])
def test_package_works_in_a_new_virtual_environment(shoal, source):
    venv = Venv(shoal.directory)
    if source == "wheel":
        venv("-m", "pip", "wheel", "--no-deps", ROOT / "agents/python", SHOAL_BUILD=str(BUILD))
        venv("-m", "pip", "install", "--no-compile", *shoal.directory.glob("*.whl"))
    else:
        venv("-m", "pip", "install", f"git+file://{ROOT}#subdirectory=agents/python")
    command = shoal.format_set_flags(
        {"vehicles.1.command": [str(venv.python), str(EXAMPLES / "follower.py")]}
    )
    assert "success" in venv("-m", "shoal", "run", "follow", "--out=out", ALLOW_CODE, *command)
    assert venv("-c", SMOKE_TEST_SCRIPT) == "2\n"


@pytest.mark.skipif(IS_SAMPLE_RUN, reason="creates a second virtual environment")
def test_client_only_package_installs_without_numpy(shoal):
    venv = Venv(shoal.directory)
    venv("-m", "pip", "wheel", "--no-deps", ROOT / "agents/python", SHOAL_CLIENT_ONLY="1")
    venv("-m", "pip", "install", *shoal.directory.glob("*-py3-none-any.whl"))
    assert "numpy" not in venv("-m", "pip", "list")
    command = [str(venv.python), str(EXAMPLES / "follower.py")]
    run = shoal.run(
        "follow", ALLOW_CODE, settings={"vehicles.1.command": command}, env={"PYTHONPATH": ""}
    )
    assert run.summary["outcome"] == "success"


def collect_summaries(policy, seed_count):
    """Returns the summary of one `capture` episode for each seed from 1 to `seed_count`."""
    env = __import__("shoal").VectorEnv("capture", seed_count)
    summaries = {}
    observations, _ = env.reset(seed=1)
    while len(summaries) < seed_count:
        observations, *_, info = env.step(policy(observations))
        summaries |= {
            summary["seed"]: summary
            for summary in info.get("summary", [])
            if summary and summary["seed"] <= seed_count
        }
    return [summaries[seed + 1] for seed in range(seed_count)]


@pytest.mark.skipif(IS_SAMPLE_RUN, reason="Stable-Baselines3 needs several gigabytes")
def test_stable_baselines3_learns_capture_and_runs_as_an_external_agent(shoal):
    subprocess.run(
        [ROOT / "tools/install", "peers"], env=os.environ | {"VENV": sys.prefix}, check=True
    )
    from stable_baselines3 import PPO

    path = shoal.directory / "model.zip"
    subprocess.run(
        make_python_command(EXAMPLES / "train_capture.py", path),
        check=True,
        stdout=subprocess.DEVNULL,
    )
    model = PPO.load(path, device="cpu")
    rng = np.random.default_rng(1)
    learned = collect_summaries(
        lambda observation: model.predict(observation, deterministic=True)[0], 200
    )
    random_baseline = collect_summaries(
        lambda observation: rng.uniform(-1, 1, (len(observation), 2)), 200
    )
    for name, runs in ("learned", learned), ("random", random_baseline):
        times = [run["sim_time_s"] for run in runs if run["outcome"] == "success"]
        print(f"{name}: {len(times)} of {len(runs)}, in {mean(times or [np.nan]):.0f} s")
        assert len(times) >= 190 if name == "learned" else len(times) < 50

    # Floating-point results vary with the batch size, so evaluate one row at a time.
    def predict_row_by_row(observation):
        return [model.predict(row, deterministic=True)[0] for row in observation]

    endpoint = shoal.find_free_endpoint()
    flags = "--external=auv-1,auv-2,auv-3,auv-4", "--listen", endpoint, "--grace-s=200"
    job = shoal.start("run", "capture", "--out=out", *flags)
    command_line = shlex.join(make_python_command(EXAMPLES / "fly_capture.py", path))
    shoal("agent", "--connect", endpoint, "--count=4", "--timeout-s=200", "--command", command_line)
    job.wait()
    external_run = shoal.open_run("out")
    assert external_run.summary["outcome"] == "success"
    assert external_run.digest == collect_summaries(predict_row_by_row, 1)[0]["digest"]
