"""Measures agent-steps per CPU second in the Python vector environment.

The baselines are the same episodes in the C runner, and simple_spread in VMAS and MPE2 with the
same number of agents.

usage: environments.py [SCENARIO...]
"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from time import process_time

import numpy as np
import torch
import vmas
from measurement import BUILD, report_benchmark
from mpe2 import simple_spread_v4

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
from controllers import PURSUIT_C, build_plugin, compute_pursuit_actions

MIN_DURATION_S = 1
SMALL_WORLD_BYTES = 24 << 10

# A step comparable to the peers': four vehicles advance by 0.1 s. A step of `capture` is 25 ticks
# of 6-DOF dynamics, the channel, an LSTM and collision avoidance.
MINIMAL_SCENARIO = """
duration_s: 30
vehicles: [{count: 4, model: usimmarine, policy_every_s: 0.1}]
"""


class EpisodeBenchmark:
    """Runs episodes in the Python environment, then repeats the completed ones in the C runner."""

    def __init__(self, scenario, group, world_count, library):
        self.scenario, self.world_count = scenario, world_count
        self.setting = f"vehicles.{group}.plugin={library}"

    def measure_python(self):
        env = __import__("shoal").VectorEnv(self.scenario, self.world_count)
        agent_count = len(env.worlds.agents)
        action_count = len(env.worlds.action_names)
        self.completed = []
        start = process_time()
        observations, info = env.reset(seed=1)
        steps = np.zeros(env.num_envs, int)
        has_ended = False
        while (
            len(self.completed) < self.world_count
            or not has_ended
            or process_time() - start < MIN_DURATION_S
        ):
            steps += info["due"]
            observations, _, _, _, info = env.step(
                compute_pursuit_actions(observations, action_count)
            )
            has_ended = "summary" in info
            if not has_ended:
                continue
            for first_row in info["_summary"].nonzero()[0][::agent_count]:
                self.completed.append(
                    (info["summary"][first_row], steps[first_row : first_row + agent_count].sum())
                )
                steps[first_row : first_row + agent_count] = 0
        return (steps.sum() + self.count_completed_steps()) / (process_time() - start)

    def count_completed_steps(self):
        return sum(steps for _, steps in self.completed)

    def measure_c(self):
        seeds = [str(summary["seed"]) for summary, _ in self.completed]
        command = BUILD / "bench/episodes", self.scenario, self.setting, *seeds
        *digests, seconds = subprocess.check_output(command, text=True).split()
        assert digests == [summary["digest"] for summary, _ in self.completed]
        return self.count_completed_steps() / float(seconds)


def measure_rate(step, agent_count):
    step()
    start = process_time()
    steps = 0
    while process_time() - start < MIN_DURATION_S:
        step()
        steps += agent_count
    return steps / (process_time() - start)


def measure_vmas(agent_count, world_count):
    env = vmas.make_env("simple_spread", num_envs=world_count, n_agents=agent_count, seed=1)
    actions = [env.get_random_action(agent) for agent in env.agents]
    with torch.no_grad():
        return measure_rate(lambda: env.step(actions), agent_count * world_count)


def measure_mpe2(agent_count):
    """MPE2 has no vector environment, so its rate does not depend on the world count."""
    env = simple_spread_v4.parallel_env(N=agent_count, continuous_actions=True, max_cycles=10**9)
    env.reset(seed=1)
    actions = {agent: env.action_space(agent).sample() for agent in env.agents}
    return measure_rate(lambda: env.step(actions), agent_count)


def measure_memory_pass_ms(world_count):
    """Returns the minimum time to stream `world_count` small worlds through the cache once."""
    memory = np.ones(world_count * SMALL_WORLD_BYTES // 8)
    return 1000 / measure_rate(lambda: np.negative(memory, out=memory), 1)


def main():
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as directory:
        library = build_plugin(directory, "pursuit", PURSUIT_C, "POLICY")
        minimal_scenario = Path(directory, "plain.yaml")
        minimal_scenario.write_text(MINIMAL_SCENARIO)
        for scenario, group, agent_count, world_counts in [
            ("capture", 0, 4, (16, 64, 256)),
            ("surround", 0, 4, (16, 64)),
            ("follow", 1, 1, (16, 64, 256)),
            (minimal_scenario, 0, 4, (16, 256, 4096)),
        ]:
            if sys.argv[1:] and Path(scenario).stem not in sys.argv[1:]:
                continue
            for world_count in world_counts:
                benchmark = EpisodeBenchmark(scenario, group, world_count, library)
                peers = {
                    "VMAS": partial(measure_vmas, agent_count, world_count),
                    "MPE2": partial(measure_mpe2, agent_count),
                }
                label = (
                    f"{Path(scenario).stem} in Python, {world_count} worlds: agent-steps per second"
                )
                report_benchmark(label, benchmark.measure_python, 3, C=benchmark.measure_c, **peers)
    report_benchmark(
        "one pass over the memory of 4096 plain worlds: ms",
        partial(measure_memory_pass_ms, 4096),
        3,
    )


if __name__ == "__main__":
    main()
