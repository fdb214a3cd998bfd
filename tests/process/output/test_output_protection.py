"""No command mixes its results with another's, replaces them unasked, or replaces its input."""

import shutil

import pytest
from harness import ROOT

SHORT = {"duration_s": 2, "vehicles": [{"count": 2}]}
BATCH = "batch", "scenario.yaml", "--seeds=1-2"
RUN = "run", "scenario.yaml", "--in-process"
REPRODUCE = "reproduce", "follower", "--seeds=1"
TRAIN = "train", "ddpg", "capture", "--workers=1"


@pytest.fixture(autouse=True)
def write_short_scenario(shoal):
    shoal.write_scenario(SHORT)


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir() if path.is_file()}


@pytest.mark.parametrize("flags", [[], ["--force"]])
def test_simultaneous_runs_leave_one_consistent_result(shoal, flags):
    jobs = [shoal.start(*RUN, f"--seed={n}", "--out=out", "--paused", *flags) for n in range(6)]
    shoal.wait_until(lambda: sum(job.process.poll() is None for job in jobs) <= 1)
    (seed,) = [n for n, job in enumerate(jobs) if job.process.poll() is None]
    run = shoal.open_run("out")
    run.wait_for_status(jobs[seed], lambda status: status["state"] == "paused")
    run.ctl("resume")
    for n, job in enumerate(jobs):
        job.wait(0 if n == seed else 2)
    assert run.summary["seed"] == seed
    assert f"seed: {seed}\n" in (run.directory / "scenario.yaml").read_text()
    assert run.digest in shoal("replay", "out").stdout


def test_running_world_excludes_every_other_writer(shoal):
    shoal(*BATCH, "--shard=1/1", "--out=shards")
    job = shoal.start(*RUN, "--out=out", "--paused")
    run = shoal.open_run("out")
    run.wait_for_status(job, lambda status: status["state"] == "paused")
    (run.directory / "control.sock").unlink()  # as on a file system without sockets
    for command in RUN, BATCH, REPRODUCE, ("merge", "shards"):
        assert "still running" in shoal(*command, "--out=out", "--force", status=2).stderr
    assert "still running" in shoal("run", "--resume=out", status=2).stderr


def test_running_batch_excludes_a_run(shoal):
    job = shoal.start("batch", "mission", "--seeds=1-100000", "--jobs=1", "--out=out")
    job.wait_until((shoal.directory / "out/runs.csv").exists)
    assert "still running" in shoal(*RUN, "--out=out", "--force", status=2).stderr


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ((*RUN, "--report"), BATCH),
        (RUN, (*BATCH, "--shard=1/2")),
        ((*RUN, "--report"), ("merge", "shards")),
        ((*BATCH, "--shard=1/2"), RUN),
        (("compare", "shards", "shards"), ("compare", "shards", "shards")),
    ],
)
def test_other_results_are_replaced_only_with_force(shoal, first, second):
    shoal(*BATCH, "--shard=1/1", "--out=shards")
    shoal(*first, "--out=out")
    files = read_files(shoal.directory / "out")
    assert "--force" in shoal(*second, "--out=out", status=2).stderr
    assert read_files(shoal.directory / "out") == files
    shoal(*second, "--out=out", "--force")


def test_reproduce_rejects_the_directory_of_a_run(shoal):
    shoal(*RUN, "--out=out")
    assert "--force" in shoal(*REPRODUCE, "--out=out", status=2).stderr


def test_report_replaces_only_its_own_kind_of_page(shoal):
    shoal(*RUN, "--out=out", "--report")
    shoal("report", "out")
    page = shoal.directory / "out/report.html"
    page.write_text("my notes")
    assert "--force" in shoal("report", "out", status=2).stderr
    assert page.read_text() == "my notes"
    shoal("report", "out", "--force")


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("scenario.yaml", [*RUN, "--out=."]),
        ("scenario.yaml", ["run", "link/scenario.yaml", "--out=."]),
        ("summary.json", ["run", "summary.json", "--out=."]),
        ("runs.csv", [*BATCH, "--cases=runs.csv", "--out=."]),
        ("batch.json", ["batch", "batch.json", "--seeds=1", "--out=."]),
        ("my.model", [*TRAIN, "--updates=1", "--from=my.model", "--out=my.model"]),
    ],
)
def test_input_is_never_replaced(shoal, name, command):
    (shoal.directory / "link").symlink_to(".")
    (shoal.directory / "runs.csv").write_text("channel.loss\n0.5\n")
    shutil.copy(ROOT / "configs/capture.model", shoal.directory / "my.model")
    shoal.write_scenario(SHORT, "summary.json")
    shoal.write_scenario(SHORT, "batch.json")
    content = (shoal.directory / name).read_bytes()
    assert "is an input" in shoal(*command, "--force", status=2).stderr
    assert (shoal.directory / name).read_bytes() == content


def test_run_repeats_in_place_from_its_own_scenario(shoal):
    run = shoal.run("scenario.yaml", "--in-process")
    digest = run.digest
    shoal("run", run.directory / "scenario.yaml", "--out", run.directory, "--force")
    assert run.digest == digest


def test_second_training_of_one_model_is_rejected(shoal):
    job = shoal.start(*TRAIN, "--out=my.model")
    job.wait_until((shoal.directory / "my.model.csv").exists)
    second_job = shoal(*TRAIN, "--updates=1", "--out=my.model", "--force", status=2)
    assert "still writing" in second_job.stderr


def test_training_keeps_a_table_that_is_not_its_learning_curve(shoal):
    (shoal.directory / "trial.csv").write_text("my,data\n")
    assert "--force" in shoal(*TRAIN, "--updates=1", "--out=trial", status=2).stderr
    assert (shoal.directory / "trial.csv").read_text() == "my,data\n"


def test_export_says_why_packets_are_missing(shoal):
    for vehicle_count in 64, 65:
        run = shoal.run(*RUN[1:], settings={"vehicles.0.count": vehicle_count})
        assert ("record.packets=all" in shoal("export", run.directory).stderr) == (
            vehicle_count > 64
        )


@pytest.mark.parametrize(
    "rows",
    [
        "Total,",
        "TOTAL:,0.6",
        "Grand Total,0.6",
        ",Total",
        "# checked in May,",
        ",\nby Ann,",
        "case,channel.loss",
    ],
)
def test_stray_row_in_a_cases_file_is_rejected(shoal, rows):
    (shoal.directory / "cases.csv").write_text(f"case,channel.loss\nlow,0.1\nhigh,0.5\n{rows}\n")
    assert "cases.csv" in shoal(*BATCH, "--cases=cases.csv", "--out=out", status=2).stderr
    assert not (shoal.directory / "out").exists()


def test_unusual_cases_are_run(shoal):
    content = "case,channel.loss\nbaseline,\n,\ntotal loss,1\n#3,0.3\nred\x1b[31m,0.2\n"
    (shoal.directory / "cases.csv").write_text(content)
    rows = shoal.batch("scenario.yaml", "1", "--cases=cases.csv")
    assert [row["case"] for row in rows] == ["baseline", "total loss", "#3", "red?[31m"]
