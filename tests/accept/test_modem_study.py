"""Runs the modem study of docs/survey.md verbatim and checks the documented table."""

import re
import shlex
from collections import defaultdict
from statistics import mean

import pytest

COLUMN_SCALES = {"message_delivery": 100, "latency_p95_s": 1, "data_age_s": 1, "modem_energy_wh": 1}


def test_modem_study_matches_the_documented_table(shoal):
    page = (shoal.root / "docs/survey.md").read_text()
    section = page.partition("## Which modem")[2].partition("\n## ")[0]
    (shoal.directory / "configs").symlink_to(shoal.root / "configs")
    (commands,) = re.findall(r"```sh\n(.*?)```", section, re.S)
    for line in commands.replace("\\\n", " ").splitlines():
        program, *arguments = shlex.split(line, comments=True)
        assert program == "shoal"
        shoal(*arguments)

    output_directory = shoal.directory / "runs/modem-study"
    rows_by_condition = defaultdict(list)
    for row in shoal.read_csv(output_directory / "runs.csv"):
        assert (row["outcome"], row["collisions"]) == ("success", "0")
        rows_by_condition[row["channel.modem"], row["case"]].append(row)
    report = (output_directory / "report.html").read_text()
    assert all(
        name in report for name in [*COLUMN_SCALES, *(case for _, case in rows_by_condition)]
    )

    def compute_mean(condition, column):
        return mean(float(row[column]) for row in rows_by_condition[condition])

    documented_rows = re.findall(r"^\| `(\w+)` \| ([^|]+) \|(.*)\| (yes|no) \|$", section, re.M)
    assert len(documented_rows) >= 12
    for modem, case, values, _ in documented_rows:
        for (column, scale), text in zip(COLUMN_SCALES.items(), values.split("|"), strict=True):
            documented_value = text.strip(" %")
            rounding_tolerance = 0.51 * 10 ** -len(documented_value.partition(".")[2])
            actual = scale * compute_mean((modem, case), column)
            assert actual == pytest.approx(float(documented_value), abs=rounding_tolerance), (
                modem,
                case,
                column,
            )

    passing_conditions = {
        condition
        for condition in rows_by_condition
        if compute_mean(condition, "message_delivery") >= 0.99
        and compute_mean(condition, "latency_p95_s") <= 60
    }
    assert passing_conditions == {
        (modem, case)
        for modem, case, _, meets_requirement in documented_rows
        if meets_requirement == "yes"
    }
