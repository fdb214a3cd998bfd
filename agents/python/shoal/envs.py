"""The Gymnasium environments. Additional keyword arguments are passed to `Worlds`."""

import os
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import EzPickle
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from shoal.worlds import (
    BoolArray,
    DeepCopyable,
    EpisodeEnd,
    FloatArray,
    StepBuffers,
    Worlds,
    check_reset_options,
)

Info = dict[str, Any]


class Env(gymnasium.Env[FloatArray, FloatArray], DeepCopyable, EzPickle):
    """An environment with one learner. The scenario controls the other vehicles."""

    metadata = {"render_modes": []}

    def __init__(
        self, scenario: str | os.PathLike[str], agent: str | None = None, **options: Any
    ) -> None:
        EzPickle.__init__(self, scenario, agent, **options)
        self.worlds = Worlds(scenario, 1, agents=[agent] if agent else [], **options)
        if len(self.worlds.agents) > 1:
            self.worlds = Worlds(scenario, 1, agents=self.worlds.agents[:1], **options)
        self.observation_space = self.worlds.make_observation_space()
        self.action_space = self.worlds.make_action_space()
        self._end: EpisodeEnd | None = None

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[FloatArray, Info]:
        check_reset_options(options)
        super().reset(seed=seed)
        self._end = None
        buffers = self.worlds.allocate_buffers()
        self.worlds.reset(0, seed, buffers)
        return buffers.observations[0], {}

    def step(self, action: FloatArray) -> tuple[FloatArray, float, bool, bool, Info]:
        buffers, ends = self.worlds.step(np.asarray(action)[None])
        observation, reward = buffers.observations[0], float(buffers.rewards[0])
        end = self._end = ends[0] if ends else self._end
        if end is None:
            return observation, reward, False, False, {}
        info = {"summary": end.summary} if end.summary else {}
        return observation, reward, bool(end.terminated[0]), bool(end.truncated[0]), info

    def send(self, payload: bytes, to: str | None = None) -> None:
        """Queues `payload` for the learner's next transmit slot. Broadcasts it if `to` is None."""
        self.worlds.send(0, payload, to)

    def received(self) -> list[tuple[str, bytes]]:
        """Returns the origin and payload of each message received during the last step."""
        return self.worlds.received(0)

    def render(self) -> None:
        """Returns None, since `render_mode` is None."""

    def close(self) -> None:
        self.worlds.close()


class VectorEnv(gymnasium.vector.VectorEnv[FloatArray, FloatArray, NDArray[Any]]):
    """One sub-environment per learner per world, ordered by world.

    The sub-environments of one world start their episodes together. One whose vehicle is lost is
    terminated at once, and is idle until its world is reset.
    """

    def __init__(
        self,
        scenario: str | os.PathLike[str],
        worlds: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **options: Any,
    ) -> None:
        self.metadata = {"autoreset_mode": AutoresetMode(autoreset_mode), "render_modes": []}
        self.worlds = Worlds(scenario, worlds, **options)
        self.num_envs = self.worlds.row_count
        self.single_observation_space = self.worlds.make_observation_space()
        self.single_action_space = self.worlds.make_action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._done_worlds: set[int] = set()  # The indices of the worlds that await a reset.
        self._full_mask = np.ones(self.num_envs, np.bool_)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[FloatArray, Info]:
        """Resets every world, or those that `options["reset_mask"]` selects.

        World i gets `seed + i`. A sequence has a seed for each world or for each sub-environment;
        in the second case a world gets the first of its seeds that is not None.
        """
        check_reset_options(options, "reset_mask")
        seeds = self._get_world_seeds(seed)
        selected_worlds = self._select_worlds((options or {}).get("reset_mask", self._full_mask))
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
        buffers = self.worlds.allocate_buffers()
        for world in np.flatnonzero(~selected_worlds).tolist():
            self.worlds.observe(world, buffers)
        for world in np.flatnonzero(selected_worlds).tolist():
            self.worlds.reset(world, seeds[world], buffers)
            self._done_worlds.discard(world)
        return buffers.observations, {"due": buffers.due, "_due": self._full_mask.copy()}

    def _get_world_seeds(self, seed: int | Sequence[int | None] | None) -> Sequence[int | None]:
        count = self.worlds.world_count
        if seed is None:
            return [None] * count
        if isinstance(seed, int | np.integer):
            return range(seed, seed + count)
        if len(seed) == count:
            return seed
        if len(seed) != self.num_envs:
            raise ValueError(
                f"a list of seeds must have one for each of the {self.num_envs} sub-environments "
                f"or of the {count} worlds; got {len(seed)}"
            )
        seeds_by_world = (seed[self.worlds.get_row_slice(world)] for world in range(count))
        return [next((s for s in seeds if s is not None), None) for seeds in seeds_by_world]

    def _select_worlds(self, reset_mask: Any) -> BoolArray:
        """Returns the mask of the worlds in which `reset_mask` selects every running learner."""
        if not isinstance(reset_mask, np.ndarray) or reset_mask.dtype != np.bool_:
            raise TypeError(f"reset_mask must be a NumPy array of dtype bool; got {reset_mask!r}")
        if reset_mask.shape != (self.num_envs,) or not reset_mask.any():
            raise ValueError(
                f"reset_mask must have shape {(self.num_envs,)} and a true item; got {reset_mask!r}"
            )
        selected = reset_mask.reshape(self.worlds.world_count, -1)
        running = np.ones_like(selected)
        for world, ended in self.worlds.ended_learners.items():
            running[world] = ~ended
        omits_running = (running & ~selected).any(axis=1)
        if split_worlds := np.flatnonzero(
            omits_running & (running & selected).any(axis=1)
        ).tolist():
            raise ValueError(
                "reset_mask must select all or none of a world's running sub-environments; "
                f"for world {split_worlds[0]} it has {selected[split_worlds[0]]}"
            )
        return np.asarray(selected.any(axis=1) & ~omits_running)

    def step(
        self, actions: FloatArray
    ) -> tuple[FloatArray, FloatArray, BoolArray, BoolArray, Info]:
        autoreset_mode = self.metadata["autoreset_mode"]
        if self._done_worlds and autoreset_mode == AutoresetMode.DISABLED:
            raise ValueError(f"world {min(self._done_worlds)} needs a reset")
        buffers, ends = self.worlds.step(actions)
        terminated = np.zeros(self.num_envs, bool)
        truncated = np.zeros(self.num_envs, bool)
        info: Info = {"due": buffers.due, "_due": self._full_mask.copy()}
        while self._done_worlds:
            self.worlds.reset(self._done_worlds.pop(), None, buffers)
        for end in ends:
            row_slice = self.worlds.get_row_slice(end.world)
            terminated[row_slice], truncated[row_slice] = end.terminated, end.truncated
            if autoreset_mode == AutoresetMode.SAME_STEP:
                self._reset_in_same_step(end, buffers, info)
                continue
            if end.is_world_done:
                self._done_worlds.add(end.world)
            if end.summary:
                for row in range(row_slice.start, row_slice.stop):
                    self._set_info(info, "summary", row, end.summary)
        return buffers.observations, buffers.rewards, terminated, truncated, info

    def _reset_in_same_step(self, end: EpisodeEnd, buffers: StepBuffers, info: Info) -> None:
        """Moves the final observations to `info`, and replaces them in `buffers`."""
        first_row = self.worlds.get_row_slice(end.world).start
        final_info = info.setdefault("final_info", {})
        for row in first_row + np.flatnonzero(end.terminated | end.truncated):
            self._set_info(info, "final_obs", row, buffers.observations[row].copy())
            if end.summary:
                self._set_info(final_info, "summary", row, end.summary)
        info["_final_info"] = info["_final_obs"].copy()
        if end.is_world_done:
            reset_buffers = buffers._replace(rewards=np.empty_like(buffers.rewards))
            self.worlds.reset(end.world, None, reset_buffers)
        else:
            self.worlds.clear_ended_rows(end.world, buffers.observations)

    def _set_info(self, info: Info, key: str, row: int, value: Any) -> None:
        """Stores `value` at `row` of `info[key]`, and sets Gymnasium's mask for it."""
        if key not in info:
            info[key] = np.full(self.num_envs, None)
            info[f"_{key}"] = np.zeros(self.num_envs, bool)
        info[key][row] = value
        info[f"_{key}"][row] = True

    def send(self, row: int, payload: bytes, to: str | None = None) -> None:
        """Queues a message as `Env.send` does, from the sub-environment `row`."""
        self.worlds.send(row, payload, to)

    def received(self, row: int) -> list[tuple[str, bytes]]:
        return self.worlds.received(row)

    def render(self) -> None:
        """Returns None, since `render_mode` is None."""

    def close_extras(self, **_: Any) -> None:
        self.worlds.close()


def _make_vector_env(num_envs: int, agent: str, **options: Any) -> VectorEnv:
    return VectorEnv(worlds=num_envs, agents=[agent], **options)


for _task, _agent in ("capture", "auv-1"), ("surround", "auv-1"), ("follow", "follower"):
    gymnasium.register(
        f"shoal/{_task.title()}-v0",
        "shoal.envs:Env",
        vector_entry_point="shoal.envs:_make_vector_env",
        kwargs={"scenario": _task, "agent": _agent},
    )
