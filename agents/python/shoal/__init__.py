"""Shoal from Python: controllers, learning environments, and results.

A controller needs only pyzmq and protobuf, and starts once per run. Names with heavier dependencies
are therefore imported on first access.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from shoal.client import Agent, Behaviour, Policy, ShoalError, fly, main

if TYPE_CHECKING:
    from shoal.envs import Env, VectorEnv
    from shoal.parallel import ParallelEnv
    from shoal.runs import Run, load, load_batch

__all__ = [
    "Agent",
    "Behaviour",
    "Env",
    "ParallelEnv",
    "Policy",
    "Run",
    "ShoalError",
    "VectorEnv",
    "fly",
    "load",
    "load_batch",
    "main",
]

_LAZY_IMPORT_MODULES = {
    "Env": "envs",
    "VectorEnv": "envs",
    "ParallelEnv": "parallel",
    "Run": "runs",
    "load": "runs",
    "load_batch": "runs",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY_IMPORT_MODULES:
        raise AttributeError(f"module 'shoal' has no attribute {name!r}")
    return getattr(import_module(f"shoal.{_LAZY_IMPORT_MODULES[name]}"), name)
