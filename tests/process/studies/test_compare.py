"""`shoal compare`, checked against published confidence intervals."""

import json

import pytest


def write_batch(shoal, name, rows, keys=()):
    """Writes a batch directory. Each row is (seed, *values of `keys`, outcome, metric value)."""
    directory = shoal.directory / name
    directory.mkdir()
    (directory / "batch.json").write_text(json.dumps({"signature": name, "runs": len(rows)}))
    lines = [
        [
            "seed",
            *keys,
            "outcome,sim_time_s,collisions,digest,sleep_h,reason,goal_met,reason_category",
        ]
    ]
    for *fields, outcome, value in rows:
        verdict = ["true", ""] if outcome == "success" else ["false", "target_not_captured"]
        lines.append([*fields, outcome, 1, 0, name, value, "", *verdict])
    (directory / "runs.csv").write_text("".join(",".join(map(str, line)) + "\n" for line in lines))


def compare_batches(shoal, metric):
    shoal("compare", "a", "b", "--out=both")
    rows = shoal.read_csv(shoal.directory / "both/compare.csv")
    return {
        row["settings"]: [float(row[name]) for name in ("pairs", "difference", "low", "high")]
        for row in rows
        if row["metric"] == metric
    }


def test_mean_difference_uses_student_paired_interval(shoal):
    """Uses Student's sleep data (Biometrika 6, 1908). The expected interval is from R's t.test."""
    first = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0, 50, ""]
    second = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4, "", 50, 50]
    write_batch(shoal, "a", [(seed, "success", value) for seed, value in enumerate(first)])
    write_batch(shoal, "b", [(seed, "success", value) for seed, value in enumerate(second)][::-1])
    assert compare_batches(shoal, "sleep_h")[""] == pytest.approx(
        [10, 1.58, 0.70011, 2.45989], abs=1e-4
    )


@pytest.mark.parametrize(
    ("counts", "low", "high"),
    [
        ((36, 12, 2, 0), 5.69, 34.04),
        ((20, 12, 2, 16), 5.62, 32.92),
        ((35, 14, 0, 1), 14.61, 41.75),
        ((54, 0, 0, 0), -6.64, 6.64),
        ((30, 0, 0, 24), -3.58, 3.58),
    ],
)
def test_success_difference_uses_newcombe_paired_interval(shoal, counts, low, high):
    """Uses method 10 in Table III of Newcombe, Statistics in Medicine 17, 2635, 1998."""
    outcome_pairs = [(a, b) for b in ("success", "timeout") for a in ("success", "timeout")]
    pairs = [
        outcome_pair
        for outcome_pair, count in zip(outcome_pairs, counts, strict=True)
        for _ in range(count)
    ]
    for index, name in enumerate("ab"):
        write_batch(shoal, name, [(seed, pair[index], "") for seed, pair in enumerate(pairs)])
    assert compare_batches(shoal, "success_pct")[""][2:] == pytest.approx([low, high], abs=0.006)


def test_conditions_are_matched_by_common_swept_keys(shoal):
    seeds = 1, 2
    first = [(seed, loss, "success", loss) for loss in (0, 0.5) for seed in seeds]
    second = [
        (seed, fleet, loss, "success", fleet)
        for fleet in (3, 4)
        for loss in ("0.50", "0.9")
        for seed in seeds
    ]
    write_batch(shoal, "a", first, ["loss"])
    write_batch(shoal, "b", second, ["fleet", "loss"])
    assert compare_batches(shoal, "sleep_h") == {
        "loss=0.5 fleet=3": [2, 2.5, 2.5, 2.5],
        "loss=0.5 fleet=4": [2, 3.5, 3.5, 3.5],
    }


def test_comparison_of_real_batches_detects_a_changed_setting(shoal):
    for name, loss in ("a", 0), ("b", 0.4):
        shoal("batch", "follow", "--seeds=1-4", f"--set=channel.loss={loss}", "--out", name)
    self_comparison = shoal("compare", "a", "a").stdout
    assert "4 pairs, 4 with the same digest" in self_comparison and " *\n" not in self_comparison
    lines = shoal("compare", "a", "b").stdout.splitlines()
    delivery = next(line.split() for line in lines if "packet_delivery" in line)
    assert float(delivery[3]) == pytest.approx(-0.4, abs=0.05) and delivery[-1] == "*"


def test_batches_without_common_seeds_are_rejected(shoal):
    write_batch(shoal, "a", [(1, "success", 0)])
    write_batch(shoal, "b", [(2, "success", 0)])
    assert "no runs to pair" in shoal("compare", "a", "b", status=2).stderr
    assert "not a batch" in shoal("compare", "a", ".", status=2).stderr
