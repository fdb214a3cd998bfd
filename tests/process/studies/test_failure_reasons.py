"""`--strict`, and the failures by reason in batches, reports and comparisons."""

import shutil

import pytest
from harness import ROOT, read_csv

HEAD_ON = ROOT / "tests/fixtures/cases/head-on.yaml"
RELEASE_BATCH = ROOT / "tests/fixtures/releases/0.1.0/batch"
ALLOW_COLLISIONS = "--set=require.collisions=null"


@pytest.mark.parametrize("command", [["run"], ["batch", "--seeds=1-2"]])
def test_strict_exits_with_3_unless_every_run_succeeds(shoal, command):
    shoal(*command, HEAD_ON, "--out=lenient")
    shoal(*command, HEAD_ON, "--out=failed", "--strict", status=3)
    shoal(*command, HEAD_ON, "--out=failed", "--strict", status=2)
    shoal(*command, HEAD_ON, "--out=success", "--strict", ALLOW_COLLISIONS)


def test_strict_run_writes_its_report(shoal):
    shoal("run", HEAD_ON, "--in-process", "--strict", "--report", status=3)
    report = (shoal.directory / "runs/head-on-1/report.html").read_text()
    assert "Reason: a collided with b" in report and "Goal met" in report


def test_batch_groups_failures_by_reason(shoal):
    job = shoal("batch", HEAD_ON, "--seeds=1-3", "--sweep=duration_s=20,600", "--out=a")
    assert job.stdout.count("0 of 3 succeeded") == 2
    assert "0 met the goal\n  3 unfinished_route, as with seed 1: a had not" in job.stdout
    assert "3 met the goal\n  3 collisions, as with seed 1: a collided with b" in job.stdout
    rows = read_csv(shoal.directory / "a/runs.csv")
    assert [(row["outcome"], row["goal_met"], row["reason_category"]) for row in rows[::3]] == [
        ("timeout", "false", "unfinished_route"),
        ("failed", "true", "collisions"),
    ]
    report = (shoal.directory / "a/report.html").read_text()
    assert "Failures by reason" in report and rows[3]["reason"] in report


def test_new_columns_follow_those_of_the_release(shoal):
    release_columns = list(read_csv(RELEASE_BATCH / "runs.csv")[0])
    release_columns = release_columns[release_columns.index("outcome") :]
    columns = list(shoal.batch(HEAD_ON, "1")[0])[1:]
    assert columns[: len(release_columns)] == release_columns


def test_compare_shows_goal_met_and_reasons(shoal):
    shoal("batch", HEAD_ON, "--seeds=1-3", "--out=a")
    shoal("batch", HEAD_ON, "--seeds=1-3", "--out=b", ALLOW_COLLISIONS)
    output = shoal("compare", "a", "b", "--out=both").stdout
    assert "failures of A by reason: collisions 3\n  failures of B by reason: none" in output
    rows = {row["metric"]: row for row in read_csv(shoal.directory / "both/compare.csv")}
    assert (rows["success_pct"]["a"], rows["success_pct"]["b"]) == ("0", "100")
    assert (rows["goal_met_pct"]["a"], rows["goal_met_pct"]["b"]) == ("100", "100")


def test_release_success_is_read_as_goal_met(shoal):
    shutil.copytree(RELEASE_BATCH, shoal.directory / "old")
    shoal("batch", "capture", "--seeds=1-2", "--out=new")
    notice = "`success` is read as `goal_met`"
    output = shoal("compare", "old", "new").stdout
    assert notice in output and "goal_met_pct" in output and "success_pct" not in output
    assert notice in shoal("report", "old").stdout
    assert notice in (shoal.directory / "old/report.html").read_text()
