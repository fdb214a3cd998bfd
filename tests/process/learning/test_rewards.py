"""The built-in rewards agree with the vehicles' true motion."""

import numpy as np
import pytest
from controllers import IS_SANITIZED

if IS_SANITIZED:
    pytest.skip("Python cannot load a library that is built with ASan", allow_module_level=True)
package = __import__("shoal")

LEARNER = "auv-1"
STEP_COUNT = 60


def collect_steps(settings, choose_action):
    """Returns the time, range to the target, heading and built-in reward at each decision."""
    steps = []

    def record_step(truth, agent, reward):
        own, target = truth[agent], truth["target"]
        range_m = np.hypot(own["north_m"] - target["north_m"], own["east_m"] - target["east_m"])
        steps.append([own["time_s"][0], range_m[0], own["heading_deg"][0], reward[0]])
        return reward

    env = package.ParallelEnv("capture", agents=[LEARNER], settings=settings, reward=record_step)
    observations, _ = env.reset(seed=1)
    for index in range(STEP_COUNT):
        action = np.array(choose_action(index, observations[LEARNER]), np.float32)
        observations, *_ = env.step({LEARNER: action})
    env.close()
    return np.array(steps).T


@pytest.mark.parametrize("direction", [1, -1], ids=["approaching", "retreating"])
def test_the_progress_reward_follows_the_closing_speed(direction):
    def steer(_, inputs):
        return [np.clip(2 * np.arctan2(direction * inputs[1], direction * inputs[0]), -1, 1), 1]

    time_s, range_m, _, reward = collect_steps({"target.speed_kn": 0}, steer)
    closing_mps = (range_m[-11] - range_m[-1]) / (time_s[-1] - time_s[-11])
    top_speed_mps, off_station_cost = 6.17, 0.3
    assert direction * closing_mps > 0.9 * top_speed_mps
    assert reward[-10:].mean() == pytest.approx(
        closing_mps / top_speed_mps - off_station_cost, abs=0.1
    )


def test_the_paper_reward_is_equation_8_with_its_turn_penalty():
    def turn_then_go_straight(index, _):
        return [1 if index < STEP_COUNT / 2 else 0, 1]

    time_s, range_m, heading_deg, reward = collect_steps(
        {"goal.reward": "paper"}, turn_then_go_straight
    )
    turn_dps = np.abs((np.diff(heading_deg) + 180) % 360 - 180) / np.diff(time_s)
    is_penalised = turn_dps > 2.5
    assert is_penalised.any() and not is_penalised.all()

    # Within the assigned sector the reward decays with range, and outside it is 0.
    without_penalty = reward[1:] + 0.1 * is_penalised
    in_sector = np.isclose(without_penalty, np.exp(-range_m[1:] / 1000), atol=1e-5)
    assert (in_sector | np.isclose(without_penalty, 0, atol=1e-5)).all()
    assert in_sector.any()
