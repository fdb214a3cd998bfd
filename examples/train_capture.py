"""Trains a capture policy with Stable-Baselines3, which all four vehicles share.

usage: train_capture.py OUT.zip
"""

import sys

import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecMonitor

from shoal.sb3 import VecEnv

torch.set_num_threads(1)  # The networks are too small to benefit from more threads.
env = VecMonitor(VecEnv("capture", worlds=16))
model = PPO(
    "MlpPolicy",
    env,
    n_steps=64,
    batch_size=512,
    n_epochs=5,
    learning_rate=1e-3,
    gamma=0.9,
    seed=1_000_001,
    device="cpu",
    verbose=1,
)
model.learn(300_000, log_interval=10).save(sys.argv[1])
