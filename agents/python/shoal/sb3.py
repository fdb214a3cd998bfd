"""Adapts `VectorEnv` to the interface of Stable-Baselines3, which differs from Gymnasium's."""

import os
from collections.abc import Iterable
from typing import Any

from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray
from stable_baselines3.common import vec_env

from shoal.envs import VectorEnv
from shoal.worlds import check_reset_options

Indices = int | Iterable[int] | None


class VecEnv(vec_env.VecEnv):
    """Takes the arguments of `VectorEnv`. All the learners share one policy."""

    def __init__(self, scenario: str | os.PathLike[str], worlds: int = 1, **options: Any) -> None:
        env = VectorEnv(scenario, worlds, autoreset_mode=AutoresetMode.SAME_STEP, **options)
        self.env = env
        super().__init__(env.num_envs, env.single_observation_space, env.single_action_space)

    def reset(self) -> NDArray[Any]:
        for options in self._options:
            check_reset_options(options)
        observations, _ = self.env.reset(seed=self._seeds[0])
        self._reset_seeds()
        return observations

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any], list[dict[str, Any]]]:
        observations, rewards, terminated, truncated, info = self.env.step(self._actions)
        dones = terminated | truncated
        infos: list[dict[str, Any]] = [{"due": is_due} for is_due in info["due"].tolist()]
        for row in dones.nonzero()[0]:
            summaries = info["final_info"].get("summary")
            summary = None if summaries is None else summaries[row]
            infos[row] |= {
                "terminal_observation": info["final_obs"][row],
                "TimeLimit.truncated": bool(truncated[row]),
                "is_success": summary is not None and summary["goal_met"],
            }
            if summary:
                infos[row]["summary"] = summary
        return observations, rewards, dones, infos

    def close(self) -> None:
        self.env.close()

    def get_attr(self, attr_name: str, indices: Indices = None) -> list[Any]:
        return [getattr(self.env, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Indices = None) -> None:
        setattr(self.env, attr_name, value)

    def env_method(
        self, method_name: str, *arguments: Any, indices: Indices = None, **keywords: Any
    ) -> list[Any]:
        """Calls `method_name`, such as `send`, for each of `indices`, passing the row first."""
        method = getattr(self.env, method_name)
        return [method(row, *arguments, **keywords) for row in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: Indices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
