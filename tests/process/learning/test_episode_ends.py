"""Terminations, final observations, resets and copies, in every environment class."""

import copy
import importlib
import sys
import types

import numpy as np
import pytest
from controllers import IS_SANITIZED, compute_pursuit_actions
from gymnasium import make, make_vec
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import DictInfoToList, RecordEpisodeStatistics

if IS_SANITIZED:
    pytest.skip("Python cannot load a library that is built with ASan", allow_module_level=True)
package = __import__("shoal")

CAPTURE_ID = "shoal.envs:shoal/Capture-v0"
KILL_STEP = 20
KILL = {"duration_s": 100, "faults": [{"kind": "kill", "at_s": 50, "vehicles": ["auv-1"]}]}
FULL_AHEAD = [0, 1, 0]


def run_to_end(env, action, seed=1):
    """Returns each step's result, up to the first that ends an episode of the first learner."""
    env.reset(seed=seed)
    steps = [env.step(action)]
    while not (np.ravel(steps[-1][2])[0] or np.ravel(steps[-1][3])[0]):
        steps.append(env.step(action))
    return steps


def test_empty_battery_terminates_env_at_the_state_of_the_loss(shoal):
    scenario = {"duration_s": 600, "vehicles": [{"id": "a", "battery": {"capacity_wh": 1}}]}
    path = shoal.directory / shoal.write_scenario(scenario)
    env = package.Env(path, reward=lambda truth, me, _: truth[me]["time_s"])
    steps = run_to_end(env, FULL_AHEAD)
    observation, time_s, terminated, truncated, info = steps[-1]
    assert terminated and not truncated and "summary" in info
    assert len(steps) - 1 < time_s <= len(steps) < 40
    assert observation[0] > steps[-2][0][0]


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_lost_learner_of_a_vector_ends_once_and_then_idles(mode):
    env = package.VectorEnv(
        "capture", settings=KILL, autoreset_mode=mode, reward=lambda *_: np.ones(1)
    )
    actions = np.zeros((4, 2))
    steps = run_to_end(env, actions)
    assert abs(len(steps) - KILL_STEP) <= 1
    observations, rewards, terminated, truncated, info = steps[-1]
    assert list(terminated) == [True, False, False, False] and not truncated.any() and rewards[0]
    assert info.get("final_obs", observations)[0].any()
    while not truncated.any():
        observations, rewards, terminated, truncated, info = env.step(actions)
        assert not terminated.any() and not rewards[0]
        assert truncated.any() or not (observations[0].any() or info["due"][0])
    assert list(truncated) == [False, True, True, True]
    assert any(env.step(actions)[4]["due"][0] for _ in range(10))


@pytest.mark.parametrize("radius_m, is_goal_met", [(20000, True), (1, False)])
def test_termination_follows_the_goal_when_a_requirement_is_violated(radius_m, is_goal_met):
    settings = {
        "duration_s": 200,
        "goal.radius_m": radius_m,
        "require.energy_wh": {"min": 1e9},
    }
    env = package.Env("capture", settings=settings)
    _, _, terminated, truncated, info = run_to_end(env, np.zeros(env.action_space.shape))[-1]
    assert (info["summary"]["outcome"], info["summary"]["goal_met"]) == ("failed", is_goal_met)
    assert (terminated, truncated) == (is_goal_met, not is_goal_met)


def test_learner_lost_before_its_first_decision_is_terminated():
    settings = KILL | {"faults.0.at_s": 0}
    (step,) = run_to_end(package.Env("capture", settings=settings), [0, 0])
    assert step[2] and not step[3]


@pytest.mark.parametrize(
    ("scenario", "action", "duration_s"),
    [("capture", [0.2, 0], 60), ("follow", [0, 0.01], 2), ("patrol", FULL_AHEAD, 20)],
)
def test_observation_at_truncation_is_that_of_the_final_state(scenario, action, duration_s):
    steps = run_to_end(package.Env(scenario, settings={"duration_s": duration_s}), action)
    longer_steps = run_to_end(
        package.Env(scenario, settings={"duration_s": duration_s + 9}), action
    )
    assert steps[-1][3] and not steps[-1][2]
    assert not np.array_equal(steps[-1][0], steps[-2][0])
    assert np.array_equal(steps[-1][0], longer_steps[len(steps) - 1][0])


def test_collision_does_not_turn_a_timeout_into_a_termination():
    settings = {"duration_s": 20, "goal.collision_m": 150, "vehicles.0.spacing_m": 100}
    *_, terminated, truncated, info = run_to_end(package.Env("capture", settings=settings), [0, 0])[
        -1
    ]
    assert info["summary"]["collisions"] and truncated and not terminated


def test_render_mode_none_is_accepted_and_others_are_rejected():
    envs = make(CAPTURE_ID, render_mode=None), make_vec(CAPTURE_ID, 2, render_mode=None)
    for env in *envs, package.ParallelEnv("capture", render_mode=None):
        assert env.render_mode is None and env.unwrapped.render() is None
    with pytest.raises(ValueError, match="render_mode must be None"):
        package.Env("capture", render_mode="human")


@pytest.mark.parametrize("mode", list(AutoresetMode))
@pytest.mark.parametrize("options", [{"max_episode_steps": 7}, {"settings": KILL}])
def test_vector_env_matches_sync_vector_env_with_seed_lists_and_masks(mode, options):
    envs = (
        make_vec(CAPTURE_ID, 3, autoreset_mode=mode, **options),
        make_vec(CAPTURE_ID, 3, "sync", vector_kwargs={"autoreset_mode": mode}, **options),
    )

    def reset_both(seed, mask):
        actual, expected = (
            env.reset(seed=seed, options={"reset_mask": np.array(mask)})[0] for env in envs
        )
        assert np.array_equal(actual, expected)

    reset_both([4, 9, 2], [True] * 3)
    rng = np.random.default_rng(1)
    episode_count = 0
    for step_index in range(50):
        actions = rng.uniform(-1, 1, (3, 2)).astype(np.float32)
        actual, expected = (env.step(actions)[:4] for env in envs)
        assert all(np.array_equal(a, b) for a, b in zip(actual, expected, strict=True))
        ended = actual[2] | actual[3]
        episode_count += ended.sum()
        if mode == AutoresetMode.DISABLED and ended.any():
            reset_both(None, ended)
        if step_index == 3:
            reset_both([None, 5, None], [False, True, False])
    assert episode_count >= 6


def test_seed_list_may_have_one_seed_per_sub_environment():
    env = package.VectorEnv("capture", 2)
    expected = env.reset(seed=[1, 5])[0]
    assert np.array_equal(env.reset(seed=list(range(1, env.num_envs + 1)))[0], expected)
    with pytest.raises(ValueError, match="8 sub-environments"):
        env.reset(seed=[1, 2, 3])


def test_reset_mask_selects_whole_worlds_or_lost_learners():
    env = package.VectorEnv("capture", settings=KILL, autoreset_mode=AutoresetMode.DISABLED)
    observations, _, terminated, _, _ = run_to_end(env, np.zeros((4, 2)))[-1]
    assert np.array_equal(env.reset(options={"reset_mask": terminated})[0][1:], observations[1:])
    with pytest.raises(ValueError, match="all or none"):
        env.reset(options={"reset_mask": np.array([False, True, False, False])})
    while not (truncated := env.step(np.zeros((4, 2)))[3]).any():
        pass
    with pytest.raises(ValueError, match="needs a reset"):
        env.step(np.zeros((4, 2)))
    env.reset(options={"reset_mask": truncated})
    assert env.worlds.truth()["time_s"].max() < 50


@pytest.mark.parametrize("class_name", ["Env", "VectorEnv", "ParallelEnv"])
def test_unknown_reset_option_is_rejected(class_name):
    with pytest.raises(ValueError, match="no option 'duration_s'"):
        getattr(package, class_name)("capture").reset(options={"duration_s": 5})


def test_every_info_key_has_a_mask_and_wrappers_work():
    unwrapped = package.VectorEnv("capture", 2, settings=KILL)
    for info in unwrapped.reset(seed=1)[1], unwrapped.step(np.zeros((8, 2)))[4]:
        assert info["_due"].shape == (8,) and info["_due"].all()
    env = DictInfoToList(RecordEpisodeStatistics(unwrapped))
    steps = run_to_end(env, np.zeros((8, 2)))
    assert steps[-1][4][0]["episode"]["l"] == len(steps) and steps[-1][4][1]["due"]


@pytest.mark.parametrize("class_name", ["Env", "VectorEnv", "ParallelEnv"])
def test_deepcopy_continues_from_the_same_state(class_name):
    env = getattr(package, class_name)("capture", settings=KILL)
    sender = {"Env": (), "VectorEnv": (1,), "ParallelEnv": ("auv-2",)}[class_name]

    def run_steps(env, observations, step_count):
        steps = []
        for _ in range(step_count):
            if isinstance(observations, dict):
                actions = {name: compute_pursuit_actions(observations[name]) for name in env.agents}
            else:
                actions = compute_pursuit_actions(observations)
            steps.append(env.step(actions))
            observations = steps[-1][0]
        return steps

    observations = run_steps(env, env.reset(seed=3)[0], 5)[-1][0]
    env.send(*sender, b"replayed")
    observations = run_steps(env, observations, 5)[-1][0]
    env.send(*sender, b"pending")
    clone = copy.deepcopy(env)
    expected = run_steps(env, observations, 35), env.reset()
    env.close()
    assert any("digest" in repr(step[4]) for step in expected[0])
    assert repr((run_steps(clone, observations, 35), clone.reset())) == repr(expected)


def test_deepcopy_rejects_a_scenario_that_has_changed(shoal):
    env = package.Env(shoal.directory / shoal.write_scenario({"duration_s": 10}))
    assert data_equivalence(copy.deepcopy(env).reset(seed=1), env.reset(seed=1))
    shoal.write_scenario({"duration_s": 20})
    with pytest.raises(ValueError, match="has changed"):
        copy.deepcopy(env)


class MockBaseVecEnv:
    """The part of Stable-Baselines3's VecEnv that the adapter uses; the package needs PyTorch."""

    def __init__(self, num_envs, *_):
        self._seeds = [1] * num_envs
        self._options = [{}] * num_envs

    def _reset_seeds(self):
        self._seeds = [None] * len(self._seeds)


def test_sb3_adapter_terminates_a_lost_learner(monkeypatch):
    common = types.SimpleNamespace(vec_env=types.SimpleNamespace(VecEnv=MockBaseVecEnv))
    monkeypatch.setitem(sys.modules, "stable_baselines3.common", common)
    adapter = importlib.import_module("shoal.sb3")
    del sys.modules["shoal.sb3"], package.sb3
    env = adapter.VecEnv("capture", settings=KILL, render_mode=None)
    env.reset()
    env.step_async(np.zeros((4, 2)))
    ends = []
    while len(ends) < 4:
        _, _, dones, infos = env.step_wait()
        ends += [(row, infos[row]) for row in np.flatnonzero(dones)]
    assert [row for row, _ in ends] == [0, 1, 2, 3]
    assert [info["TimeLimit.truncated"] for _, info in ends] == [False, True, True, True]
    assert all(info["terminal_observation"].any() and not info["is_success"] for _, info in ends)
    env._options = [{"duration_s": 5}] * 4
    with pytest.raises(ValueError, match="no option"):
        env.reset()
