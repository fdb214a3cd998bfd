"""The leader-follower formation and its neuroevolution, through the command line."""

import signal

import pytest

ERROR_METRICS = ["straight_range_error_m", "straight_bearing_error_deg"]
ERROR_METRICS += ["turn_range_error_m", "turn_bearing_error_deg"]


@pytest.mark.parametrize(
    ("scenario", "limits"), [("follow", (0.5, 8, 2.5, 25)), ("follow-improved", (0.3, 4, 1, 12))]
)
def test_builtin_models_keep_station(shoal, scenario, limits):
    rows = shoal.batch(scenario, "1-30")
    for metric, limit in zip(ERROR_METRICS, limits, strict=True):
        assert 0 < sum(float(row[metric]) for row in rows) / len(rows) <= limit, metric


def test_six_followers_match_across_processes_and_in_process(shoal):
    settings = {"duration_s": 60, "channel.loss": 0.2}
    multi_process_run = shoal.run("follow-six", settings=settings)
    in_process_run = shoal.run("follow-six", "--in-process", settings=settings)
    assert multi_process_run.digest == in_process_run.digest
    assert multi_process_run.summary["collisions"] == 0
    assert len({row["from"] for row in multi_process_run.read_table("packets")}) == 7


def test_follower_without_link_or_camera_loses_the_leader(shoal):
    (row,) = shoal.batch("follow", "1", settings={"channel.loss": 1, "vehicles.1.cameras": []})
    assert float(row["turn_range_error_m"]) > 30


def make_train_arguments(model_name, *flags):
    return ("train", "aeeo", "follow", "--out", model_name, "--updates", 4, *flags)


def test_evolved_model_is_independent_of_worker_count_and_interruption(shoal):
    shoal(*make_train_arguments("one", "--workers", 1))
    job = shoal.start(*make_train_arguments("three", "--workers", 3))
    curve_csv = shoal.directory / "three.csv"
    job.wait_until(lambda: curve_csv.exists() and len(curve_csv.read_text().splitlines()) > 1)
    job.process.send_signal(signal.SIGINT)
    if job.process.wait():
        assert "resuming" in shoal(*make_train_arguments("three", "--workers", 2)).stdout
    assert (shoal.directory / "one").read_bytes() == (shoal.directory / "three").read_bytes()
    assert shoal.batch("follow", "1", settings={"follow.model": "one"})[0]["goal_met"] == "true"


@pytest.mark.parametrize("recipe", ["best", "paper", "direct"])
def test_evolution_does_not_use_the_scenario_route(shoal, recipe):
    other_route_flag = "--set=follow.route=[{north_m: -50, east_m: 0}]"
    for model_name, flags in (("own", []), ("other", [other_route_flag])):
        shoal(*make_train_arguments(model_name, "--recipe", recipe, "--updates", 1, *flags))
    default_route_row, other_route_row = (
        shoal.read_csv(shoal.directory / f"{model_name}.csv")[0] for model_name in ("own", "other")
    )
    assert default_route_row["fitness"] == other_route_row["fitness"]


def test_invalid_training_and_model_settings_are_rejected(shoal):
    assert "behaviour: follow" in shoal("train", "aeeo", "patrol", "--out=m", status=2).stderr
    oversized_network_flags = ["--set=follow.network={inputs: extended, hidden: 44}"]
    job = shoal(*make_train_arguments("m", *oversized_network_flags), status=2)
    assert "at most 38" in job.stderr
    job = shoal("check", "follow", "--set=follow.model=capture.model", status=2)
    assert "expected a follower" in job.stderr
