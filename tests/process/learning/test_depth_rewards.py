"""The built-in pursuit rewards count the difference in depth."""

import numpy as np
import pytest
from controllers import IS_SANITIZED

if IS_SANITIZED:
    pytest.skip("Python cannot load a library that is built with ASan", allow_module_level=True)
package = __import__("shoal")

LEARNER = "auv-1"


def compute_return(reward_kind, target_depth_m):
    """Returns the sum of the rewards of an approach at a constant depth of 50 m."""
    settings = {
        "goal.reward": reward_kind,
        "ocean.depth_m": 4000,
        "target.speed_kn": 0,
        "target.depth_m": target_depth_m,
        "search.target_depth_m": 50,
    }
    env = package.ParallelEnv("capture", agents=[LEARNER], settings=settings)
    observations, _ = env.reset(seed=1)
    total_reward = 0
    for _ in range(60):
        inputs = observations[LEARNER]
        action = np.array([np.clip(2 * np.arctan2(inputs[1], inputs[0]), -1, 1), 1], np.float32)
        observations, rewards, *_ = env.step({LEARNER: action})
        total_reward += rewards[LEARNER]
    env.close()
    return total_reward


@pytest.mark.parametrize("reward_kind", ["progress", "paper"])
def test_an_approach_far_above_the_target_earns_less(reward_kind):
    assert compute_return(reward_kind, 3000) < compute_return(reward_kind, 50) - 3
