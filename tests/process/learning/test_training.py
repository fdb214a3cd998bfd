"""The trainer, its workers and its model files."""

import os
import signal
import time

import pytest
from external_agent import ExternalAgent, compile_schemas

# Short episodes, so that a complete training run takes one or two seconds.
SHORT_TRAINING = ["ddpg", "capture", "--updates=2000", "--set=duration_s=40"]


def read_model(shoal, name):
    return (shoal.directory / name).read_bytes()


def read_learning_curve(shoal, name):
    path = shoal.directory / f"{name}.csv"
    return shoal.read_csv(path) if path.exists() else []


def list_worker_pids(job):
    return [pid for pid, argv in job.list_processes().items() if argv[0].endswith("shoal-worker")]


@pytest.fixture(scope="module")
def baseline_model(session_shoal):
    session_shoal("train", *SHORT_TRAINING, "--workers=1", "--out=brief.model")
    return read_model(session_shoal, "brief.model")


def test_model_depends_on_seed_but_not_on_worker_count(shoal, baseline_model):
    shoal("train", *SHORT_TRAINING, "--workers=3", "--out=same.model")
    shoal("train", *SHORT_TRAINING, "--seed=2", "--out=other.model")
    assert read_model(shoal, "same.model") == baseline_model
    assert read_model(shoal, "other.model")[:2000] != baseline_model[:2000]
    assert b"shoal train ddpg capture --recipe best --seed 1 --updates 2000" in baseline_model
    assert b"bearing_error" in baseline_model


# A better policy reaches this goal radius sooner, so the saved model is one of the later ones.
LONG_TRAINING = [
    "ddpg",
    "capture",
    "--updates=4000",
    "--set=goal.radius_m=1500",
    "--set=duration_s=150",
]


@pytest.fixture(scope="module")
def long_baseline(session_shoal):
    session_shoal("train", *LONG_TRAINING, "--out=longer.model")
    curve = [row | {"wall_s": 0} for row in read_learning_curve(session_shoal, "longer.model")]
    assert len({row["critic_loss"] for row in curve}) > 3
    return read_model(session_shoal, "longer.model"), curve


def read_training_result(shoal, name):
    return read_model(shoal, name), [
        row | {"wall_s": 0} for row in read_learning_curve(shoal, name)
    ]


def test_signals_during_matrix_multiplication_do_not_corrupt_training(shoal, long_baseline):
    job = shoal.start("train", *LONG_TRAINING, "--out=m.model")
    job.wait_until(lambda: read_learning_curve(shoal, "m.model"))
    for _ in range(3000):
        job.process.send_signal(signal.SIGCHLD)
        time.sleep(0.0002)
    job.wait()
    assert read_training_result(shoal, "m.model") == long_baseline


@pytest.mark.parametrize("signal_number", [signal.SIGKILL, signal.SIGSTOP])
def test_training_survives_a_killed_or_stopped_worker(shoal, long_baseline, signal_number):
    job = shoal.start("train", *LONG_TRAINING, "--workers=2", "--out=m.model")
    job.wait_until(lambda: read_learning_curve(shoal, "m.model"))
    os.kill(list_worker_pids(job)[0], signal_number)
    job.wait()
    assert read_training_result(shoal, "m.model") == long_baseline
    assert not job.list_processes()


def test_tcp_workers_require_the_worker_key(shoal, baseline_model):
    shoal("keys")
    endpoint = shoal.find_free_endpoint()
    key = "--key=keys/trainer/trainer.key"
    trainer = shoal.start("trainer", *SHORT_TRAINING, "--out=m.model", "--listen", endpoint, key)
    wrong_key_flags = "--key=keys/agent/agent.key", "--timeout-s=1"
    assert endpoint in shoal("worker", "--connect", endpoint, *wrong_key_flags, status=1).stderr
    worker = shoal.start("worker", "--connect", endpoint, "--key=keys/worker/worker.key")
    trainer.wait()
    worker.wait()
    assert read_model(shoal, "m.model") == baseline_model


@pytest.mark.parametrize("killed_later", [False, True])
def test_resumed_training_produces_the_same_model(shoal, long_baseline, killed_later):
    command = "train", *LONG_TRAINING, "--out=m.model"
    job = shoal.start(*command)
    job.wait_until(lambda: len(read_learning_curve(shoal, "m.model")) >= 2)
    os.killpg(job.pid, signal.SIGINT)
    assert "resumes" in job.wait(1).stderr
    assert not job.list_processes() and not (shoal.directory / "m.model").exists()
    assert "--force" in shoal(*command, "--seed=2", status=2).stderr
    if killed_later:
        row_count = len(read_learning_curve(shoal, "m.model"))
        job = shoal.start(*command)
        job.wait_until(lambda: len(read_learning_curve(shoal, "m.model")) > row_count)
        job.process.kill()
        shoal.wait_until(lambda: not job.list_processes())
    assert "resuming after" in shoal(*command).stdout
    assert read_training_result(shoal, "m.model") == long_baseline
    assert not (shoal.directory / "m.model.checkpoint").exists()
    assert "--force" in shoal(*command, status=2).stderr


@pytest.mark.parametrize("recipe", ["best", "paper"])
def test_lstm_training_is_deterministic_and_its_model_runs(shoal, recipe):
    updates = {"best": 20, "paper": 2}[recipe]
    for name in "a.model", "b.model":
        shoal("train", "lstm", "capture", "--recipe", recipe, "--updates", updates, "--out", name)
    assert read_model(shoal, "a.model") == read_model(shoal, "b.model")
    losses = [float(row["loss"]) for row in read_learning_curve(shoal, "a.model")]
    assert recipe == "paper" or losses[-1] < losses[0]
    variants = [{"capture.predictor_model": "a.model"}, {}]
    digests = {
        shoal.run("capture", "--in-process", settings=settings).digest for settings in variants
    }
    assert len(digests) == 2


def test_trained_policy_outperforms_untrained_policy(shoal):
    short_flags = "--updates=1", "--set=duration_s=5"
    shoal("train", "ddpg", "capture", *short_flags, "--out=untrained.model")
    rows = shoal.batch("capture", "1-10", "--sweep=capture.model=untrained.model,capture.model")
    successes = [row["capture.model"] for row in rows if row["outcome"] == "success"]
    assert successes.count("capture.model") == 10
    assert successes.count("untrained.model") < 5


@pytest.mark.parametrize("recipe", ["paper", "paper-each"])
def test_paper_recipe_controls_the_rudder(shoal, recipe):
    shoal("train", *SHORT_TRAINING, "--updates=8", "--recipe", recipe, "--out=m.model")
    assert b"rudder" in read_model(shoal, "m.model")
    assert (len(read_model(shoal, "m.model")) > 80_000) == (recipe == "paper-each")
    shoal.run("capture", settings={"capture.model": "m.model", "duration_s": 60})


def test_live_run_sends_experience_without_changing_its_digest(shoal):
    endpoint = f"ipc://{shoal.directory}/w"
    world = shoal.start("run", "capture", "--out=live", "--listen", endpoint, "--trainer")
    training_arguments = "ddpg", "capture", "--updates=50", "--from=capture.model"
    output = shoal("trainer", *training_arguments, "--connect", endpoint, "--out=live.model").stdout
    world.wait()
    assert shoal.open_run("live").digest == shoal.run("capture", "--in-process").digest
    assert int(output.split("learning from ")[1].split()[0]) > 400

    shoal("trainer", *training_arguments, "--experience=live.model.experience", "--out=again.model")
    weights = slice(1000, 20_000)
    builtin = (shoal.root / "configs/capture.model").read_bytes()
    assert read_model(shoal, "again.model")[weights] == read_model(shoal, "live.model")[weights]
    assert read_model(shoal, "live.model")[weights] != builtin[weights]


def test_trainer_collects_experience_from_an_external_agent(shoal):
    endpoint = f"ipc://{shoal.directory}/w"
    flags = "--external=auv-2", "--listen", endpoint, "--trainer", "--set=capture.policy=guidance"
    world = shoal.start("run", "capture", "--set=duration_s=100", *flags)
    trainer = shoal.start("trainer", *SHORT_TRAINING, "--connect", endpoint, "--out=m.model")
    experience = {"inputs": [0.5] * 14, "actions": [0, 1], "ring_m": 120}
    with ExternalAgent(compile_schemas(shoal.root, shoal.directory), endpoint) as client:
        client.join("auv-2")
        client.run_until_end(
            lambda observation: {"wake_s": observation.time_s + 2.5, "experience": experience}
        )
    world.wait()
    assert "stored 40 samples" in trainer.wait().stdout
    assert "learning from 37 " in trainer.stdout


@pytest.mark.parametrize(
    ("corrupt", "expected_message"),
    [
        (lambda data: data[:-9], "truncated"),
        (lambda data: data[:5], "truncated"),
        (lambda data: data[:900] + bytes([data[900] ^ 1]) + data[901:], "checksum"),
        (lambda data: b"weights: [1, 2, 3]\n" * 9, "not a Shoal model"),
    ],
)
def test_corrupted_model_is_rejected(shoal, corrupt, expected_message):
    builtin = (shoal.root / "configs/capture.model").read_bytes()
    (shoal.directory / "bad.model").write_bytes(corrupt(builtin))
    output = shoal("run", "capture", "--set=capture.model=bad.model", status=2).stderr
    assert "capture.model" in output and "bad.model" in output and expected_message in output


@pytest.mark.parametrize(
    ("setting", "expected_message"),
    [
        ("capture.model=lstm.model", "expected a policy"),
        ("capture.predictor_model=capture.model", "expected a predictor"),
        ("capture.model=nowhere.model", "neither a file nor a built-in model"),
        ("vehicles.0.sonar.ping_s=2", "every 5 s"),
    ],
)
def test_mismatched_model_is_rejected(shoal, setting, expected_message):
    flags = "--set=capture.predictor=lstm", f"--set={setting}"
    assert expected_message in shoal("check", "capture", *flags, status=2).stderr


def test_model_path_is_relative_to_the_scenario(shoal):
    (shoal.directory / "work").mkdir()
    (shoal.directory / "work/my é.model").write_bytes(
        (shoal.root / "configs/surround.model").read_bytes()
    )
    text = (shoal.root / "configs/capture.yaml").read_text()
    name = shoal.write_scenario(text + "capture: {model: my é.model}\n", "work/own.yaml")
    run = shoal.run(name)
    builtin = shoal.run("capture", "--set=capture.model=surround.model")
    assert run.digest == builtin.digest == shoal.run(run.directory / "scenario.yaml").digest
    assert run.summary["inputs"]["policy"] == builtin.summary["inputs"]["policy"]
