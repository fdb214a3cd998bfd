"""Runs the policy from train_capture.py in its own process, on the same inputs as in training.

usage: fly_capture.py MODEL.zip
"""

import sys
from collections.abc import Iterable, Sequence

import numpy as np
import torch
from stable_baselines3 import PPO

import shoal

torch.set_num_threads(1)
model = PPO.load(sys.argv[1], device="cpu")


class TrainedPolicy(shoal.Policy):
    def act(self, inputs: Sequence[float]) -> Iterable[float]:
        actions, _ = model.predict(np.array(inputs, np.float32), deterministic=True)
        return map(float, actions)


shoal.main(TrainedPolicy, sys.argv[2:])
