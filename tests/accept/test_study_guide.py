"""Runs the commands of docs/studies.md and of the Kubernetes Indexed Job verbatim.

With SHOAL_SAMPLE=1 the worked study runs only seed 1, which must succeed in every condition that
the guide documents as 100% successful.
"""

import re
import shlex
import subprocess
from pathlib import Path
from statistics import mean

import pytest
import yaml
from harness import IS_SAMPLE_RUN

ROOT = Path(__file__).resolve().parents[2]
GUIDE = (ROOT / "docs/studies.md").read_text().replace("\\\n", "")


def start_command(shoal, command, **variables):
    path = f"{shoal.root / shoal.build}/bin:/usr/bin"
    return subprocess.Popen(command, cwd=shoal.directory, env={"PATH": path} | variables)


def replace_seeds(text, seeds):
    return re.sub(r"(--seeds[ =])[\d-]+", rf"\g<1>{seeds}", text)


def assert_shards_complete(shoal, tasks):
    assert [task.wait(200) for task in tasks] == [0] * len(tasks)
    shoal("merge", "runs/loss")
    rows = shoal.read_csv(shoal.directory / "runs/loss/runs.csv")
    assert len({row["digest"] for row in rows}) == len(rows) >= len(tasks)


def test_indexed_job_covers_its_batch(shoal):
    _, job = yaml.safe_load_all((ROOT / "docker/kubernetes/batch.yaml").read_text())
    (container,) = job["spec"]["template"]["spec"]["containers"]
    command = [
        replace_seeds(argument, "1-2") for argument in container["command"] + container["args"]
    ]
    indices = range(job["spec"]["completions"])
    assert_shards_complete(
        shoal, [start_command(shoal, command, JOB_COMPLETION_INDEX=str(i)) for i in indices]
    )


def test_slurm_array_covers_its_batch(shoal):
    match = re.search(r"^sbatch --array=(\d+)-(\d+) .*--wrap\s+(.*)$", GUIDE, re.MULTILINE)
    command = ["sh", "-c", replace_seeds(*shlex.split(match[3]), "1-2")]
    indices = range(int(match[1]), int(match[2]) + 1)
    assert_shards_complete(
        shoal, [start_command(shoal, command, SLURM_ARRAY_TASK_ID=str(i)) for i in indices]
    )


@pytest.mark.parametrize("name", ["loss", "blackout"])
def test_worked_study_matches_the_documented_table(shoal, name):
    study = GUIDE[GUIDE.index("## A worked study") :]
    match = re.search(rf"^shoal batch .* --out runs/{name}$", study, re.MULTILINE)
    command = replace_seeds(match[0], 1) if IS_SAMPLE_RUN else match[0]
    assert start_command(shoal, ["sh", "-c", command]).wait() == 0
    rows_by_condition = {}
    for row in shoal.read_csv(shoal.directory / "runs" / name / "runs.csv"):
        assert row["outcome"] != "invalid", row["reason"]
        condition = tuple(value for key, value in row.items() if "." in key)
        rows_by_condition.setdefault(condition, []).append(row)
    rates = [
        100 * mean(row["outcome"] == "success" for row in rows)
        for rows in rows_by_condition.values()
    ]
    table_text = study[match.end() :].split("\n### ")[0]
    table_text = " | ".join(re.findall(r"^\| Success[^|]*\| (.*) \|$", table_text, re.MULTILINE))
    documented_rates = [float(text) for text in table_text.split(" | ")]
    assert len(documented_rates) == len(rates)
    if IS_SAMPLE_RUN:
        # Seed 1 is among the documented seeds, so a documented rate of 100% fixes its outcome.
        expected_successes = {
            condition
            for condition, rate in zip(rows_by_condition, documented_rates, strict=True)
            if rate == 100
        }
        successes = {
            condition
            for condition, rate in zip(rows_by_condition, rates, strict=True)
            if rate == 100
        }
        assert expected_successes
        assert expected_successes <= successes
    else:
        # Any change to the mission resamples the runs, so the tolerance covers sampling error.
        assert documented_rates == pytest.approx(rates, abs=12)
