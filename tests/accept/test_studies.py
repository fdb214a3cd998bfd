"""Fixed experiments on seeds starting at 1. With SHOAL_SAMPLE=1 each runs a tenth of its seeds."""

import os
import random
import signal
import time
from statistics import mean

import pytest
from harness import IS_SAMPLE_RUN


def format_seed_range(seed_count):
    return f"1-{seed_count // 10 if IS_SAMPLE_RUN else seed_count}"


def compute_success_rate(rows):
    return mean(row["outcome"] == "success" for row in rows)


def compute_mean_success_time_s(rows):
    return mean(float(row["sim_time_s"]) for row in rows if row["outcome"] == "success")


def list_collision_seeds(rows):
    return [row["seed"] for row in rows if row["collisions"] != "0"]


@pytest.mark.parametrize("policy", ["ddpg", "guidance"])
def test_mission_succeeds_without_collision(shoal, policy):
    rows = shoal.batch("mission", format_seed_range(200), settings={"capture.policy": policy})
    assert compute_success_rate(rows) >= 0.98
    assert list_collision_seeds(rows) == []


@pytest.mark.parametrize("vehicle_count", [3, 12, 64])
def test_mission_succeeds_with_other_fleet_sizes(shoal, vehicle_count):
    rows = shoal.batch(
        "mission", format_seed_range(50), settings={"vehicles.0.count": vehicle_count}
    )
    assert compute_success_rate(rows) >= 0.9
    assert list_collision_seeds(rows) == []


LEADER_LOST = {"kind": "kill", "stage": "search", "at_s": 300, "vehicles": ["auv-1"]}


@pytest.mark.parametrize(
    ("settings", "min_success_rate"),
    [({"channel.loss": 0.5}, 0.9), ({"faults": [LEADER_LOST]}, 0.85)],
)
def test_mission_tolerates_packet_loss_and_leader_loss(shoal, settings, min_success_rate):
    rows = shoal.batch("mission", format_seed_range(200), settings=settings)
    assert compute_success_rate(rows) >= min_success_rate
    assert list_collision_seeds(rows) == []


def test_mission_tolerates_a_blackout_at_any_time(shoal):
    rows = []
    for baseline in shoal.batch("mission", format_seed_range(200)):
        at_s = random.Random(int(baseline["seed"])).uniform(0, float(baseline["sim_time_s"]))
        blackout = {"faults": [{"at_s": round(at_s), "for_s": 600}]}
        rows += shoal.batch("mission", baseline["seed"], settings=blackout)
    assert compute_success_rate(rows) >= 0.95
    assert list_collision_seeds(rows) == []


def test_formation_change_during_a_blackout_has_no_collision(shoal):
    settings = {"faults": [{"at_s": 8000, "for_s": 600}], "duration_s": 9000}
    rows = shoal.batch("mission", format_seed_range(200), settings=settings)
    assert list_collision_seeds(rows) == []


def test_kills_at_random_times_do_not_change_the_digest(shoal):
    scenario = "capture", "--set=channel.loss=0.2"
    baseline = shoal.run(*scenario)
    tick_count = int(10 * baseline.summary["sim_time_s"])
    rejoin_count = 0
    for seed in range(20 if IS_SAMPLE_RUN else 200):
        rng = random.Random(seed)
        output_directory = f"killed-{seed}"
        job = shoal.start("run", *scenario, "--out", output_directory, "--paused")
        run = shoal.open_run(output_directory)
        status = run.wait_for_status(job, lambda status: status["state"] == "paused")
        killed_process = rng.choice(status["participants"])
        run.ctl("step", rng.randrange(1, tick_count - 10))
        time.sleep(rng.uniform(0, 0.02))
        os.kill(killed_process["pid"], signal.SIGKILL)
        if killed_process["id"] == "world":
            job.wait(1)
            shoal("run", "--resume", output_directory)
        else:
            run.ctl("resume")
            job.wait()
            rejoin_count += "rejoin" in {row["kind"] for row in run.read_table("events")}
        assert run.digest == baseline.digest, (seed, killed_process)
    assert rejoin_count


def assert_capture_performance(shoal, model, speed_kn, turn_deg, seed_count):
    settings = {"target.speed_kn": speed_kn, "target.turn_deg": turn_deg, "capture.model": model}
    learned = shoal.batch("capture", format_seed_range(seed_count), settings=settings)
    guided = shoal.batch(
        "capture", format_seed_range(seed_count), settings=settings | {"capture.policy": "guidance"}
    )
    assert compute_success_rate(learned) >= 0.99
    assert compute_mean_success_time_s(learned) <= 1.05 * compute_mean_success_time_s(guided)


def assert_surround_performance(shoal, model, loss, seed_count):
    settings = {"channel.loss": loss, "capture.model": model}
    learned = shoal.batch("surround", format_seed_range(seed_count), settings=settings)
    guided = shoal.batch(
        "surround",
        format_seed_range(seed_count),
        settings=settings | {"capture.policy": "guidance"},
    )
    assert compute_success_rate(guided) >= 0.98
    assert compute_success_rate(learned) >= 0.95
    assert compute_mean_success_time_s(learned) <= 1.1 * compute_mean_success_time_s(guided)


@pytest.mark.parametrize("turn_deg", [90, 60, 45])
@pytest.mark.parametrize("speed_kn", [6, 8, 10])
def test_capture_policy_meets_its_targets(shoal, speed_kn, turn_deg):
    assert_capture_performance(shoal, "capture.model", speed_kn, turn_deg, 1000)


@pytest.mark.parametrize("loss", [0, 0.3])
def test_surround_policy_meets_its_targets(shoal, loss):
    assert_surround_performance(shoal, "surround.model", loss, 1000)


def test_lstm_error_is_40_percent_below_a_tuned_kalman_filter(shoal):
    shoal("reproduce", "prediction", "--out=out")
    for horizon in "5s", "60s":
        rows = shoal.read_csv(shoal.directory / f"out/figures/prediction-{horizon}.csv")
        errors = {(row["series"], row["x"]): float(row["y"]) for row in rows}
        for turn_deg in "15", "30", "60", "90":
            assert errors["Our best", turn_deg] <= 0.6 * errors["Kalman filter", turn_deg]


@pytest.mark.skipif(IS_SAMPLE_RUN, reason="a full training run takes a minute")
@pytest.mark.parametrize("seed", [1, 2, 3])
class TestTrainingFromScratch:
    def test_capture_policy_meets_its_targets(self, shoal, seed):
        shoal("train", "ddpg", "capture", "--seed", seed, "--out=new.model")
        for speed_kn in 6, 8, 10:
            for turn_deg in 90, 60, 45:
                assert_capture_performance(shoal, "new.model", speed_kn, turn_deg, 300)

    def test_surround_policy_meets_its_targets(self, shoal, seed):
        shoal("train", "ddpg", "surround", "--seed", seed, "--out=new.model")
        for loss in 0, 0.3:
            assert_surround_performance(shoal, "new.model", loss, 300)
