"""The Python package's reinforcement learning environments and DataFrame loaders."""

import pickle

import controllers
import numpy as np
import pytest
from controllers import IS_SANITIZED, PURSUIT_C, build_plugin, compute_pursuit_actions
from gymnasium import make, make_vec
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from pettingzoo.test import parallel_api_test, parallel_seed_test

if IS_SANITIZED:
    pytest.skip("Python cannot load a library that is built with ASan", allow_module_level=True)
package = __import__("shoal")

SHORT_DURATION = {"duration_s": 150}
TASKS = ["capture", "surround", "follow"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scenario", [*TASKS, "patrol"])
def test_pettingzoo_api_conformance(scenario):
    env = package.ParallelEnv(scenario, settings=SHORT_DURATION)
    parallel_api_test(env, 200)
    parallel_seed_test(lambda: pickle.loads(pickle.dumps(env)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("task", TASKS)
def test_gymnasium_api_conformance(task):
    check_env(make(f"shoal.envs:shoal/{task.title()}-v0").unwrapped)


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_vector_env_matches_gymnasium_sync_vector_env(mode):
    name = "shoal.envs:shoal/Capture-v0"
    options = {"settings": {"duration_s": 40}}
    native_env = make_vec(name, 3, "vector_entry_point", autoreset_mode=mode, **options)
    sync_env = make_vec(name, 3, "sync", vector_kwargs={"autoreset_mode": mode}, **options)
    assert data_equivalence(native_env.reset(seed=5)[0], sync_env.reset(seed=5)[0], exact=True)
    native_env.action_space.seed(1)
    episode_count = 0
    for _ in range(60):
        actions = native_env.action_space.sample()
        (*actual, info) = native_env.step(actions)
        (*expected, expected_info) = sync_env.step(actions)
        assert all(np.array_equal(a, b) for a, b in zip(actual, expected, strict=True))
        for row in actual[3].nonzero()[0]:
            episode_count += 1
            if mode == AutoresetMode.SAME_STEP:
                assert np.array_equal(info["final_obs"][row], expected_info["final_obs"][row])
            digest = expected_info.get("final_info", expected_info)["summary"]["digest"][row]
            assert info.get("final_info", info)["summary"][row]["digest"] == digest
    assert episode_count >= 6


def run_episode(env, seed, policy=compute_pursuit_actions):
    """Runs one episode of a parallel environment; returns each `reset` and `step` result."""
    steps = [env.reset(seed)]
    while env.agents:
        steps.append(
            env.step({vehicle_id: policy(steps[-1][0][vehicle_id]) for vehicle_id in env.agents})
        )
    return steps


def get_summary(steps):
    return next(iter(steps[-1][-1].values()))["summary"]


@pytest.mark.parametrize("scenario", ["capture", "mission", "follow"])
def test_episode_digest_matches_plugin_with_the_same_policy(shoal, scenario):
    group = 1 if scenario == "follow" else 0
    settings = {
        f"vehicles.{group}.plugin": build_plugin(shoal.directory, "policy", PURSUIT_C, "POLICY")
    }
    (row,) = shoal.batch(scenario, "3", "--allow-code", settings=settings)
    env = package.ParallelEnv(scenario)
    run_episode(env, 8)
    summary = get_summary(run_episode(env, 3))
    assert (summary["digest"], summary["seed"]) == (row["digest"], 3)


def test_observations_and_rewards_match_trainer_samples(shoal):
    import zmq

    from shoal.wire import get_message_class

    endpoint = shoal.find_free_endpoint()
    flags = "--allow-code", "--in-process", "--trainer", "--listen", endpoint
    library = build_plugin(shoal.directory, "policy", PURSUIT_C, "POLICY")
    job = shoal.start("run", "capture", *flags, f"--set=vehicles.0.plugin={library}")
    samples = []
    with zmq.Context() as context, context.socket(zmq.DEALER) as socket:
        socket.rcvtimeo, socket.linger = 200_000, 0
        socket.connect(endpoint)
        hello = {"protocol_version": 1, "role": "ROLE_TRAINER"}
        socket.send(get_message_class("ToWorld")(hello=hello).SerializeToString())
        while not (frame := get_message_class("FromWorld").FromString(socket.recv())).HasField(
            "end"
        ):
            samples += [frame.sample] if frame.HasField("sample") else []
    job.kill()

    steps = run_episode(package.ParallelEnv("capture"), 1)
    for seat in range(4):
        vehicle_id = f"auv-{seat + 1}"
        seat_samples = [sample for sample in samples if sample.vehicle == seat]
        due_steps = [step for step in steps if step[-1][vehicle_id]["due"]]
        assert len(due_steps) > 100
        assert [list(step[0][vehicle_id]) for step in due_steps] == [
            sample.experience.inputs for sample in seat_samples[:-1]
        ]
        rewards = [step[1][vehicle_id] for step in steps[1:] if step[1][vehicle_id]]
        assert rewards == [sample.reward for sample in seat_samples if sample.reward]
    assert all(steps[-1][2].values()) and not any(steps[-1][3].values())


def test_custom_reward_receives_ground_truth(shoal):
    def get_northing_reward(truth, vehicle_id, _):
        return truth[vehicle_id]["north_m"]

    settings = {"duration_s": 30, "vehicles.0.count": 2}
    env = package.ParallelEnv("patrol", reward=get_northing_reward, settings=settings)
    steps = run_episode(env, 1, lambda _: [0, 1, 0])
    full_ahead_c = "step->actions[1] = 1;"
    settings["vehicles.0.plugin"] = build_plugin(shoal.directory, "policy", full_ahead_c, "POLICY")
    run = package.load(shoal.run("patrol", "--allow-code", settings=settings).directory)
    track = run.tracks.query("id == 'auv-2' and t_s > 0")["north_m"]
    assert track.iloc[-1] > 30
    assert [step[1]["auv-2"] for step in steps[1:]] == pytest.approx(list(track), abs=1e-3)
    assert all(steps[-1][3].values())


def test_messages_pass_through_the_acoustic_channel():
    def collect_received_messages(settings):
        env = package.ParallelEnv("patrol", settings={"vehicles.0.count": 3} | settings)
        env.reset(1)
        env.send("auv-1", b"to all")
        env.send("auv-2", b"\0to one", to="auv-3")
        messages = []
        for _ in range(60):
            env.step(dict.fromkeys(env.agents, [0, 0, 0]))
            messages += [
                (vehicle_id, *message)
                for vehicle_id in env.agents
                for message in env.received(vehicle_id)
            ]
        return sorted(messages)

    assert collect_received_messages({}) == [
        ("auv-2", "auv-1", b"to all"),
        ("auv-3", "auv-1", b"to all"),
        ("auv-3", "auv-2", b"\0to one"),
    ]
    assert collect_received_messages({"channel.loss": 1}) == []


def test_killed_vehicle_is_removed_from_agents():
    settings = SHORT_DURATION | {"faults": [{"kind": "kill", "at_s": 50, "vehicles": ["auv-4"]}]}
    steps = run_episode(package.ParallelEnv("capture", settings=settings), 1)
    assert "auv-4" in steps[10][0] and list(steps[-1][0]) == ["auv-1", "auv-2", "auv-3"]


def test_step_does_not_mutate_previously_returned_arrays():
    env = package.VectorEnv("capture", 2)
    first, _ = env.reset(seed=1)
    snapshot = first.copy()
    for _ in range(5):
        later = env.step(compute_pursuit_actions(first))[0]
    assert np.array_equal(first, snapshot) and not np.array_equal(later, snapshot)


def test_invalid_arguments_raise_descriptive_errors():
    command_settings = {"vehicles.0.command": controllers.make_python_command("leader.py")}
    for options, expected_message in [
        ({"settings": {"channel.los": 1}}, "loss"),
        ({"agents": ["nobody"]}, "vehicle's id"),
        ({"agents": ["leader", "follower"]}, "different behaviours"),
        ({"settings": command_settings}, "allow_code=True"),
    ]:
        with pytest.raises(ValueError, match=expected_message):
            package.VectorEnv("follow", **options)
    env = package.VectorEnv("follow")
    with pytest.raises(ValueError, match="needs a reset"):
        env.step([[0, 0]])
    env.reset(seed=1)
    for actions, expected_message in [([0, 0], "shape"), ([[0, np.nan]], "not a number")]:
        with pytest.raises(ValueError, match=expected_message):
            env.step(actions)
    with pytest.raises(ValueError, match="1 to 240 bytes"):
        env.send(0, bytes(241))
    env.close()
    with pytest.raises(package.ShoalError, match="closed"):
        env.step([[0, 0]])


def test_load_preserves_vehicle_ids_as_strings(shoal):
    names = ["007", "NA", "=sum"]
    vehicles = [
        {"id": vehicle_id, "start": {"north_m": 100 * n}, "script": [{"at_s": n, "send_bytes": 8}]}
        for n, vehicle_id in enumerate(names)
    ]
    scenario = shoal.write_scenario({"duration_s": 10, "vehicles": vehicles})
    cli_run = shoal.run(scenario, "--in-process")
    before = sorted(cli_run.directory.iterdir())
    run = package.load(cli_run.directory)
    assert sorted(cli_run.directory.iterdir()) == before
    assert run.summary == cli_run.summary
    assert list(run.tracks.query("t_s == 0")["id"]) == names == list(run.packets["from"].unique())
    assert list(run.tracks["north_m"]) == [
        float(row["north_m"]) for row in cli_run.read_table("tracks")
    ]
    assert run.events["kind"].iloc[-1] == "end"
    shoal("batch", scenario, "--seeds=1-2", "--out=batch")
    assert package.load_batch(shoal.directory / "batch")["digest"][0] == cli_run.digest
