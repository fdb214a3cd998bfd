"""`shoal report` and `shoal reproduce`, tested without a browser."""

import pytest


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["report", "."], "not a run, a batch"),
        (["report", "absent"], "not a run, a batch"),
        (["reproduce", "table3"], "table2"),
        (["reproduce", "--minutes=1"], "--retrain"),
    ],
)
def test_invalid_input_is_rejected_before_any_output(shoal, arguments, expected_message):
    assert expected_message in shoal(*arguments, status=2).stderr
    assert not list(shoal.directory.glob("[!.]*"))


def test_corrupted_csv_is_reported_and_previous_report_is_preserved(shoal):
    shoal("batch", "follow", "--seeds=1-2", "--out=out")
    runs_csv = shoal.directory / "out/runs.csv"
    report = shoal.directory / "out/report.html"
    original_csv = runs_csv.read_text()
    original_report = report.read_text()
    for text, expected_message in [
        (original_csv.replace("success,", "success,x"), "row 2: expected a number"),
        (original_csv + "3,success\n", "row 4: expected"),
        (original_csv.replace("digest", "hash"), "expected the columns"),
    ]:
        runs_csv.write_text(text)
        assert expected_message in shoal("report", "out", status=2).stderr
        assert report.read_text() == original_report


def test_reproduce_resumes_from_completed_runs(shoal):
    command = "reproduce", "follower", "--seeds=3", "--out=out"
    shoal(*command)
    results = shoal.directory / "out/results.csv"
    expected_results = results.read_text()
    assert "--force" in shoal(*command, status=2).stderr
    runs_csv = shoal.directory / "out/batches/follower-testing-best/runs.csv"
    runs_csv.write_bytes(runs_csv.read_bytes()[:-20])
    results.unlink()
    (shoal.directory / "out/report.html").unlink()
    assert "resuming after 2 of 3 runs" in shoal(*command).stdout
    assert results.read_text() == expected_results
