"""The ctypes binding to libshoal's shoal_env_* functions, on which the environments are built."""

import copy
import ctypes
import json
import os
import weakref
from collections.abc import Callable, Mapping, Sequence
from ctypes import c_bool, c_char_p, c_int, c_int64, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any, NamedTuple, Self

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import ArrayLike, NDArray

from shoal.client import ShoalError
from shoal.native import find_native_file

# Automatic seeds are drawn from this range, which excludes the seeds of published results.
FIRST_TRAINING_SEED = 10**9
LAST_SEED = 2**53 - 1

_TRUTH_COLUMNS = "time_s", "north_m", "east_m", "depth_m", "heading_deg", "speed_mps", "lost"
TRUTH_DTYPE = np.dtype([(name, np.float64) for name in _TRUTH_COLUMNS])

# The values of shoal_status_t.
_RUNNING, _TERMINATED, _TRUNCATED = range(3)

FloatArray = NDArray[np.float32]
BoolArray = NDArray[np.bool_]
# A reward function takes the ground truth by body id, a learner's id and the built-in reward. Each
# array has one item per world.
RewardFunction = Callable[[Mapping[str, NDArray[np.void]], str, FloatArray], ArrayLike]

_library = ctypes.CDLL(str(find_native_file("lib/libshoal.so")))


def _bind_function(name: str, result_type: Any, *argument_types: Any) -> Any:
    return ctypes.CFUNCTYPE(result_type, *argument_types)((f"shoal_env_{name}", _library))


_env_new = _bind_function("new", c_void_p, c_char_p, c_void_p, c_void_p, c_size_t, c_bool)
_env_free = _bind_function("free", None, c_void_p)
_env_error = _bind_function("error", c_char_p, c_void_p, c_void_p)
_env_describe = _bind_function("describe", c_char_p, c_void_p)
_env_reset = _bind_function("reset", c_bool, c_void_p, c_size_t, c_uint64, *[c_void_p] * 3)
_env_step = _bind_function("step", c_int, *[c_void_p] * 6)
_env_observe = _bind_function("observe", c_bool, c_void_p, c_size_t, *[c_void_p] * 3)
_env_get_status = _bind_function("get_status", c_int, c_void_p, c_size_t, c_void_p)
_env_finish = _bind_function("finish", c_bool, c_void_p, c_size_t)
_env_copy_worlds = _bind_function("copy_worlds", c_bool, c_void_p, c_void_p)
_env_summary = _bind_function("summary", c_char_p, c_void_p, c_size_t)
_env_truth = _bind_function("truth", None, c_void_p, c_void_p)
_env_send = _bind_function("send", c_bool, c_void_p, c_size_t, c_int64, c_char_p, c_size_t)
_env_received = _bind_function(
    "received", c_void_p, c_void_p, c_size_t, c_size_t, c_void_p, c_void_p
)


_char_from_buffer: Any = ctypes.c_char.from_buffer


def _make_c_string_array(strings: Sequence[str]) -> Any:
    return (c_char_p * (len(strings) + 1))(*map(os.fsencode, strings), None)


def _to_json_value(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else np.asarray(value).tolist()


def _get_address(array: NDArray[Any]) -> int:
    """Returns the data address of the writable `array`. Faster than `array.ctypes.data`."""
    return ctypes.addressof(_char_from_buffer(array))


class StepBuffers(NamedTuple):
    """The results of a step, with one row per learner per world.

    libshoal writes directly into these arrays. Each step allocates new ones, so a caller may keep
    them.
    """

    observations: FloatArray
    rewards: FloatArray
    due: BoolArray


class EpisodeEnd(NamedTuple):
    """The learners of one world whose episodes ended in a step. The masks are by learner.

    A lost learner's episode ends while its world goes on. Its row is then idle until the world is
    reset: it is not due, and its observations and rewards are zero.
    """

    world: int
    terminated: BoolArray
    truncated: BoolArray
    is_world_done: bool
    # The run's summary. None if the world goes on, or has only reached `max_episode_steps`.
    summary: dict[str, Any] | None


class DeepCopyable:
    """Makes `copy.deepcopy` copy the attributes, where EzPickle would call the constructor."""

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        clone = object.__new__(type(self))
        memo[id(self)] = clone
        clone.__dict__.update(copy.deepcopy(self.__dict__, memo))
        return clone


def check_reset_options(options: Mapping[str, Any] | None, *known_keys: str) -> None:
    """Raises ValueError if `options` has a key that is not among `known_keys`."""
    if unknown_keys := [key for key in options or () if key not in known_keys]:
        raise ValueError(
            f"reset has no option {unknown_keys[0]!r}; "
            "to change the scenario, pass `settings` to the constructor"
        )


class Worlds:
    """A batch of `count` worlds of one scenario, which are stepped together."""

    def __init__(
        self,
        scenario: str | os.PathLike[str],
        count: int,
        *,
        agents: Sequence[str] = (),
        settings: Mapping[str, Any] | None = None,
        reward: RewardFunction | None = None,
        allow_code: bool = False,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        """`agents` are the ids of the learners. `settings` maps dotted keys as `--set` does."""
        if count < 1:
            raise ValueError(f"the world count must be at least 1; got {count}")
        if render_mode is not None:
            raise ValueError(f"render_mode must be None; got {render_mode!r}")
        if max_episode_steps == -1:  # As in `gymnasium.make`.
            max_episode_steps = None
        if max_episode_steps is not None and max_episode_steps < 1:
            raise ValueError(f"max_episode_steps must be at least 1; got {max_episode_steps}")
        overrides = [
            f"{key}={json.dumps(value, default=_to_json_value, ensure_ascii=False)}"
            for key, value in (settings or {}).items()
        ]
        learners = [agents] if isinstance(agents, str) else list(agents)
        self._native_arguments = os.fsencode(scenario), overrides, learners, count, allow_code
        self._open_handle()
        description = json.loads(_env_describe(self._env))
        self.world_count = count
        self._reward = reward
        self._max_episode_steps = max_episode_steps
        self.agents: list[str] = description["learners"]
        self.vehicles: list[str] = description["vehicles"]
        self.bodies: list[str] = description["bodies"]
        self.input_names: list[str] = description["inputs"]
        self.action_names: list[str] = description["actions"]
        self.row_count = count * len(self.agents)
        self._observation_limit = description["limit"]
        self._changed_worlds = (c_uint32 * count)()
        self._step_counts = np.zeros(count, np.int64)  # Counted only with `max_episode_steps`.
        # By world, the mask of the learners whose episodes have ended. It omits a world with none.
        self.ended_learners: dict[int, BoolArray] = {}
        self._generators = [np.random.default_rng() for _ in range(count)]
        self._seeds = [0] * count

    def __reduce__(self) -> Any:
        raise TypeError("Worlds cannot be pickled; use copy.deepcopy, or create a new instance")

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Returns independent worlds in the same state, made by replaying the episodes."""
        clone = object.__new__(type(self))
        memo[id(self)] = clone
        attributes = {
            name: value for name, value in vars(self).items() if name not in ("_env", "_finalizer")
        }
        vars(clone).update(copy.deepcopy(attributes, memo))
        clone._open_handle()
        clone._check_result(_env_copy_worlds(clone._env, self._get_handle()))
        if clone.truth().tobytes() != self.truth().tobytes():
            raise ShoalError(
                "the environment cannot be copied, since a replay of its episodes diverges: "
                "a controller is not deterministic, or an input file has changed"
            )
        return clone

    def _open_handle(self) -> None:
        scenario, overrides, learners, count, allow_code = self._native_arguments
        self._env = _env_new(
            scenario,
            _make_c_string_array(overrides),
            _make_c_string_array(learners),
            count,
            allow_code,
        )
        self._finalizer = weakref.finalize(self, _env_free, self._env)
        self._check_result(bool(_env_describe(self._env)))

    def close(self) -> None:
        self._finalizer()

    def _get_handle(self) -> int:
        """Returns the native handle. Raises ShoalError if the environment is closed."""
        if not self._finalizer.alive:
            raise ShoalError("the environment is closed")
        return int(self._env)

    def _check_result(self, ok: bool) -> None:
        """Raises libshoal's last error unless `ok`: ValueError for bad input, else ShoalError."""
        if not ok:
            bad_input = c_bool()
            message = _env_error(self._env, ctypes.byref(bad_input)).decode(errors="replace")
            message = message.replace(
                "give --allow-code", "pass allow_code=True, or give --allow-code"
            )
            if bad_input:
                raise ValueError(message)
            raise ShoalError(message)

    def make_observation_space(self) -> "Box[np.float32]":
        return Box(
            -self._observation_limit, self._observation_limit, (len(self.input_names),), np.float32
        )

    def make_action_space(self) -> "Box[np.float32]":
        return Box(-1, 1, (len(self.action_names),), np.float32)

    def allocate_buffers(self) -> StepBuffers:
        return StepBuffers(
            np.empty((self.row_count, len(self.input_names)), np.float32),
            np.empty(self.row_count, np.float32),
            np.empty(self.row_count, np.bool_),
        )

    def get_row_slice(self, world: int) -> slice:
        return slice(world * len(self.agents), (world + 1) * len(self.agents))

    def reset(self, world: int, seed: int | None, buffers: StepBuffers) -> None:
        """Starts an episode in `world`, and writes its first observations to `buffers`.

        `seed` is that of `shoal run --seed`, and also determines the world's later episodes.
        """
        if seed is None:
            seed = int(self._generators[world].integers(FIRST_TRAINING_SEED, LAST_SEED))
        elif 0 <= seed <= LAST_SEED:
            self._generators[world] = np.random.default_rng(seed)
        else:
            raise ValueError(f"seed must be within [0, {LAST_SEED}]; got {seed}")
        self._seeds[world] = int(seed)
        self._step_counts[world] = 0
        self.ended_learners.pop(world, None)
        self._check_result(
            _env_reset(self._get_handle(), world, int(seed), *map(_get_address, buffers))
        )

    def observe(self, world: int, buffers: StepBuffers) -> None:
        """Writes the current rows of `world` to `buffers`."""
        self._check_result(_env_observe(self._get_handle(), world, *map(_get_address, buffers)))
        if world in self.ended_learners and not self.is_done(world):
            self.clear_ended_rows(world, buffers.observations)

    def is_done(self, world: int) -> bool:
        """Returns whether the episode of every learner of `world` has ended."""
        return world in self.ended_learners and bool(self.ended_learners[world].all())

    def clear_ended_rows(self, world: int, array: NDArray[Any]) -> None:
        array[self.get_row_slice(world)][self.ended_learners[world]] = 0

    def step(self, actions: ArrayLike) -> tuple[StepBuffers, list[EpisodeEnd]]:
        """Applies `actions`. Returns the results, and the episodes that ended in this step."""
        action_array = np.ascontiguousarray(actions, np.float32)
        expected_shape = self.row_count, len(self.action_names)
        if action_array.shape != expected_shape:
            raise ValueError(f"actions must have shape {expected_shape}; got {action_array.shape}")
        buffers = self.allocate_buffers()
        changed_count = _env_step(
            self._get_handle(),
            action_array.ctypes.data,
            *map(_get_address, buffers),
            self._changed_worlds,
        )
        self._check_result(changed_count >= 0)
        if self._reward:
            truth = dict(zip(self.bodies, self.truth().T, strict=True))
            by_agent = buffers.rewards.reshape(self.world_count, -1).T
            for agent, rewards in zip(self.agents, by_agent, strict=True):
                rewards[:] = self._reward(truth, agent, rewards)
        for world in self.ended_learners:
            self.clear_ended_rows(world, buffers.observations)
            self.clear_ended_rows(world, buffers.rewards)
        changed_worlds = self._changed_worlds[:changed_count]
        if self._max_episode_steps:
            self._step_counts += 1
            expired_worlds = np.flatnonzero(self._step_counts >= self._max_episode_steps)
            changed_worlds = sorted({*changed_worlds, *expired_worlds.tolist()})
        if not changed_worlds:
            return buffers, []
        return buffers, [
            self._end_episodes(world) for world in changed_worlds if not self.is_done(world)
        ]

    def _end_episodes(self, world: int) -> EpisodeEnd:
        lost = np.zeros(len(self.agents), np.bool_)
        status = _env_get_status(self._env, world, _get_address(lost))
        if lost.all():
            self._check_result(_env_finish(self._env, world))
            status = _TERMINATED
        has_step_limit_expired = (
            self._max_episode_steps and self._step_counts[world] >= self._max_episode_steps
        )
        is_world_done = bool(status != _RUNNING or has_step_limit_expired)
        ended = lost | is_world_done
        newly_ended = ended & ~self.ended_learners.get(world, np.False_)
        self.ended_learners[world] = ended
        terminated = newly_ended & (lost | (status == _TERMINATED))
        summary = None if status == _RUNNING else self.get_summary(world)
        return EpisodeEnd(world, terminated, newly_ended & ~terminated, is_world_done, summary)

    def get_summary(self, world: int) -> dict[str, Any]:
        """Returns the summary of the finished episode in `world`, as in summary.json."""
        summary: dict[str, Any] = json.loads(_env_summary(self._get_handle(), world))
        del summary["wall_time_s"]
        return summary | {"seed": self._seeds[world]}

    def truth(self) -> NDArray[np.void]:
        """Returns the ground truth, indexed by world and body, for rewards and critics."""
        truth = np.zeros((self.world_count, len(self.bodies)), TRUTH_DTYPE)
        _env_truth(self._get_handle(), truth.ctypes.data)
        return truth

    def send(self, row: int, payload: bytes, to: str | None = None) -> None:
        if to is not None and to not in self.vehicles:
            raise ValueError(f"`to` must be a vehicle's id or None; got `{to}`")
        address = -1 if to is None else self.vehicles.index(to)
        data = memoryview(payload).tobytes()
        self._check_result(_env_send(self._get_handle(), row, address, data, len(data)))

    def received(self, row: int) -> list[tuple[str, bytes]]:
        origin, size = c_uint32(), c_size_t()
        output_pointers = ctypes.byref(origin), ctypes.byref(size)
        messages: list[tuple[str, bytes]] = []
        while payload := _env_received(self._get_handle(), row, len(messages), *output_pointers):
            messages.append((self.vehicles[origin.value], ctypes.string_at(payload, size.value)))
        return messages
