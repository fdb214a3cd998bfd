"""The PettingZoo parallel environment. Additional keyword arguments are passed to `Worlds`."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import pettingzoo
from gymnasium.spaces import Box
from gymnasium.utils import EzPickle
from numpy.typing import NDArray

from shoal.worlds import DeepCopyable, FloatArray, StepBuffers, Worlds, check_reset_options

Infos = dict[str, dict[str, Any]]


class ParallelEnv(pettingzoo.ParallelEnv[str, FloatArray, FloatArray], DeepCopyable, EzPickle):
    """One agent per learner. As in PettingZoo, a pickle holds only the constructor's arguments."""

    metadata = {"name": "shoal_v0", "render_modes": []}
    render_mode = None

    def __init__(self, scenario: str | os.PathLike[str], **options: Any) -> None:
        EzPickle.__init__(self, scenario, **options)
        self.worlds = Worlds(scenario, 1, **options)
        self.possible_agents = self.worlds.agents
        self.agents = []
        self.observation_spaces = {
            agent: self.worlds.make_observation_space() for agent in self.worlds.agents
        }
        self.action_spaces = {
            agent: self.worlds.make_action_space() for agent in self.worlds.agents
        }
        self.state_space: Any = Box(-np.inf, np.inf, self.state().shape, np.float64)
        self._row_by_agent = {agent: row for row, agent in enumerate(self.worlds.agents)}

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def _split_by_agent(self, buffers: StepBuffers) -> tuple[dict[str, FloatArray], Infos]:
        return (
            {agent: buffers.observations[self._row_by_agent[agent]] for agent in self.agents},
            {agent: {"due": bool(buffers.due[self._row_by_agent[agent]])} for agent in self.agents},
        )

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, FloatArray], Infos]:
        # PettingZoo's API tests require that the key "options" is accepted.
        check_reset_options(options, "options")
        buffers = self.worlds.allocate_buffers()
        self.worlds.reset(0, seed, buffers)
        self.agents = list(self.possible_agents)
        return self._split_by_agent(buffers)

    def step(
        self, actions: Mapping[str, FloatArray]
    ) -> tuple[dict[str, FloatArray], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """Applies `actions`, needed only for due learners. A lost learner is terminated."""
        action_array = np.full(
            (self.worlds.row_count, len(self.worlds.action_names)), np.nan, np.float32
        )
        for agent, action in actions.items():
            action_array[self._row_by_agent[agent]] = np.reshape(action, action_array.shape[1:])
        buffers, ends = self.worlds.step(action_array)
        observations, infos = self._split_by_agent(buffers)
        rewards = {
            agent: float(buffers.rewards[self._row_by_agent[agent]]) for agent in self.agents
        }
        terminations = dict.fromkeys(self.agents, False)
        truncations = dict.fromkeys(self.agents, False)
        for end in ends:
            for agent in self.agents:
                terminations[agent] = bool(end.terminated[self._row_by_agent[agent]])
                truncations[agent] = bool(end.truncated[self._row_by_agent[agent]])
                if end.summary:
                    infos[agent]["summary"] = end.summary
            self.agents = [
                agent for agent in self.agents if not (terminations[agent] or truncations[agent])
            ]
        return observations, rewards, terminations, truncations, infos

    def state(self) -> NDArray[np.float64]:
        """Returns the concatenated ground truth of all bodies, for a centralised critic."""
        return self.worlds.truth().reshape(-1).view(np.float64)

    def send(self, agent: str, payload: bytes, to: str | None = None) -> None:
        """Queues `payload` for the next transmit slot of `agent`. Broadcasts if `to` is None."""
        self.worlds.send(self._row_by_agent[agent], payload, to)

    def received(self, agent: str) -> list[tuple[str, bytes]]:
        """Returns the origin and payload of each message that `agent` received in the last step."""
        return self.worlds.received(self._row_by_agent[agent])

    def render(self) -> None:
        """Returns None, since `render_mode` is None."""

    def close(self) -> None:
        self.worlds.close()
