"""`shoal batch` and `shoal merge`: sweeps, runs.csv, resumption, shards and case files."""

import itertools
import os
import pty
import signal
import subprocess

import pytest
import yaml

SHORT_SCENARIO = """
duration_s: 20
patrol: {report_every_s: 2}
vehicles: [{count: 3, model: usimmarine, behaviour: patrol}]
"""


@pytest.fixture
def short_scenario(shoal):
    return shoal.write_scenario(SHORT_SCENARIO)


def test_rows_cover_every_seed_and_combination_in_order(shoal, short_scenario):
    flags = "--sweep=channel.loss=0,0.5", "--sweep=vehicles.0.count=2,3,4"
    rows = shoal.batch(short_scenario, "7-8,3", *flags, "--jobs=5")
    assert list(rows[0])[:7] == [
        "seed",
        "channel.loss",
        "vehicles.0.count",
        "outcome",
        "sim_time_s",
        "collisions",
        "digest",
    ]
    assert [(row["channel.loss"], row["vehicles.0.count"], row["seed"]) for row in rows] == list(
        itertools.product(["0", "0.5"], "234", "783")
    )
    assert len({row["digest"] for row in rows}) == 18
    assert rows == shoal.batch(short_scenario, "7-8,3", *flags, "--jobs=1")

    single_run = shoal.run(
        short_scenario, "--seed=3", settings={"channel.loss": 0.5, "vehicles.0.count": 4}
    )
    assert rows[-1]["digest"] == single_run.digest
    for name, value in single_run.summary["metrics"].items():
        assert float(rows[-1][name]) == pytest.approx(value, abs=1e-6)


def test_invalid_condition_produces_rows_with_a_reason(shoal, short_scenario):
    rows = shoal.batch(short_scenario, "1-2", "--sweep=mac.slot_s=0.1,5,soon")
    assert [row["outcome"] for row in rows] == ["invalid"] * 2 + ["success"] * 2 + ["invalid"] * 2
    assert "airtime of 0.512 s" in rows[1]["reason"] and "`soon`" in rows[5]["reason"]
    assert rows[0]["digest"] == rows[0]["sim_time_s"] == rows[2]["reason"] == ""
    assert "2 invalid: --set mac.slot_s=soon: mac.slot_s: expected" in shoal.jobs[-1].stdout


def test_swept_value_accepts_lists_and_maps(shoal, short_scenario):
    values = ["[]", "[{at_s: 0, vehicles: [auv-1, auv-2]}]"]
    rows = shoal.batch(short_scenario, "1", "--sweep", "faults=" + ",".join(values))
    assert [(row["faults"], row["packet_delivery"]) for row in rows] == list(
        zip(values, "10", strict=True)
    )


def test_swept_modem_applies_its_own_parameters(shoal):
    scenario = shoal.write_scenario(SHORT_SCENARIO + "channel: {range_m: 10}")
    rows = shoal.batch(scenario, "1", "--sweep=channel.modem=nm3,s2c")
    assert [row["packet_delivery"] for row in rows] == ["1", "1"]


def test_row_order_is_preserved_in_a_large_batch(shoal):
    rows = shoal.batch(
        shoal.write_scenario("{duration_s: 0, channel: {model: disc}}"), "1-4500", "--jobs=3"
    )
    assert [int(row["seed"]) for row in rows] == list(range(1, 4501))


def test_summary_prints_wilson_interval(shoal, short_scenario):
    stdout = shoal("batch", short_scenario, "--seeds=1-10", "--out=out").stdout
    assert "10 of 10 succeeded (100.0%, 95% interval 72.2 to 100.0)" in stdout


@pytest.mark.parametrize(
    ("flags", "expected_message"),
    [
        (["--seeds=5-1"], "rising ranges"),
        (["--seeds=1-"], "rising ranges"),
        (["--seeds=1.5"], "rising ranges"),
        (["--seeds=1-99999999999"], "at most"),
        (["--seeds=1-3,2"], "seed 2 is given twice"),
        ([], "--seeds"),
        (["--seeds=1", "--jobs=0"], "--jobs"),
        (["--seeds=1", "--sweep=channel.loss"], "KEY=A,B"),
        (["--seeds=1", "--sweep=channel.los=0,1"], "`loss`"),
        (["--seeds=1", "--sweep=seed=1,2"], "--seeds"),
        (["--seeds=1", "--sweep=channel.loss=0,1,0"], "given twice"),
        (["--seeds=1", "--cases=absent.csv"], "cannot read absent.csv"),
        *((["--seeds=1", f"--shard={shard}"], "I/N") for shard in ["0/2", "3/2", "1", "1.5/2"]),
    ],
)
def test_invalid_arguments_are_rejected_before_any_output(
    shoal, short_scenario, flags, expected_message
):
    assert expected_message in shoal("batch", short_scenario, "--out=out", *flags, status=2).stderr
    assert not (shoal.directory / "out").exists()


def test_sigint_preserves_completed_rows(shoal, short_scenario):
    runs_csv = shoal.directory / "out" / "runs.csv"
    job = shoal.start("batch", short_scenario, "--seeds=1-1000000", "--out=out", "--jobs=2")
    job.wait_until(lambda: runs_csv.exists() and runs_csv.read_text().count("\n") > 3)
    os.killpg(job.pid, signal.SIGINT)
    job.wait(1)
    rows = shoal.read_csv(runs_csv)
    assert [(int(row["seed"]), row["reason"]) for row in rows] == [
        (n + 1, "") for n in range(len(rows))
    ]


def test_progress_bar_is_shown_on_a_terminal(shoal, short_scenario):
    master_fd, slave_fd = pty.openpty()
    command = [shoal.root / shoal.build / "bin/shoal", "batch", short_scenario, "--seeds=1-1000000"]
    with subprocess.Popen([*command, "--out=out"], cwd=shoal.directory, stderr=slave_fd) as process:
        os.close(slave_fd)
        output = os.read(master_fd, 200).decode()
        process.kill()
    os.close(master_fd)
    assert "[#..." in output and "of 1000000 runs" in output and " left" in output


class TestResuming:
    flags = "--seeds=1-6", "--sweep=channel.loss=0.5,soon,0.2"

    @pytest.fixture
    def runs_csv(self, shoal, short_scenario):
        shoal("batch", short_scenario, *self.flags, "--out=out")
        return shoal.directory / "out/runs.csv"

    def test_resume_after_sigkill_neither_duplicates_nor_drops_rows(self, shoal, short_scenario):
        command = "batch", short_scenario, "--seeds=1-1500", "--set=duration_s=60", "--jobs=3"
        runs_csv, size = shoal.directory / "out/runs.csv", 1000
        for _ in range(3):
            job = shoal.start(*command, "--out=out")
            job.wait_until(
                lambda min_size=size: runs_csv.exists() and runs_csv.stat().st_size > min_size
            )
            job.kill()
            size = runs_csv.stat().st_size
        assert "resuming after" in shoal(*command, "--out=out").stdout
        shoal(*command, "--out=baseline")
        assert runs_csv.read_bytes() == (shoal.directory / "baseline/runs.csv").read_bytes()

    def test_resume_accepts_csv_truncated_at_any_offset(self, shoal, short_scenario, runs_csv):
        original = runs_csv.read_bytes()
        for length in [
            0,
            7,
            original.index(b"\n") + 1,
            original.index(b"`soon`"),
            len(original) - 1,
        ]:
            runs_csv.write_bytes(original[:length])
            shoal("batch", short_scenario, *self.flags, "--out=out")
            assert runs_csv.read_bytes() == original

    def test_overwriting_a_finished_batch_requires_force(self, shoal, short_scenario, runs_csv):
        original = runs_csv.read_bytes()
        job = shoal("batch", short_scenario, *self.flags, "--out=out", status=2)
        assert "--force" in job.stderr
        assert runs_csv.read_bytes() == original
        shoal("batch", short_scenario, "--seeds=9", "--out=out", "--force")
        assert [row["seed"] for row in shoal.read_csv(runs_csv)] == ["9"]

    @pytest.mark.parametrize("change", ["flag", "file", "digest", "order"])
    def test_resume_rejects_rows_from_a_different_batch(
        self, shoal, short_scenario, runs_csv, change
    ):
        lines = runs_csv.read_text().splitlines(keepends=True)[:4]
        if change == "file":
            shoal.write_scenario(SHORT_SCENARIO + "step_s: 0.05")
        if change == "digest":
            # Simulates a controller edited after the batch started.
            lines[-1] = lines[-1].replace(shoal.read_csv(runs_csv)[2]["digest"], "0" * 16)
        if change == "order":
            del lines[2]
        runs_csv.write_text("".join(lines))
        extra_flags = ["--set=duration_s=21"] if change == "flag" else []
        job = shoal("batch", short_scenario, *self.flags, *extra_flags, "--out=out", status=2)
        assert "--force" in job.stderr
        assert runs_csv.read_text() == "".join(lines)

    @pytest.mark.parametrize("extra_flags", [[], ["--force"], ["--force", "--set=duration_s=5"]])
    def test_running_batch_locks_its_output_directory(self, shoal, short_scenario, extra_flags):
        command = "batch", short_scenario, "--seeds=1-1000000", "--out=out", "--jobs=1"
        job = shoal.start(*command)
        runs_csv = shoal.directory / "out/runs.csv"
        job.wait_until(lambda: runs_csv.exists() and runs_csv.stat().st_size)
        assert "still writing" in shoal(*command, *extra_flags, status=2).stderr


class TestShards:
    @pytest.fixture
    def command(self, shoal, short_scenario):
        command = (
            "batch",
            short_scenario,
            "--seeds=1-5",
            "--sweep=faults=[],[{at_s: 3, for_s: 5}],soon",
        )
        shoal(*command, "--out=unsharded")
        return command

    @staticmethod
    def read_runs_csv(shoal, directory):
        return (shoal.directory / directory / "runs.csv").read_bytes()

    @pytest.mark.parametrize("shard_count", [1, 4, 17])
    def test_shards_in_one_directory_merge_automatically(self, shoal, command, shard_count):
        jobs = [
            shoal.start(*command, f"--shard={i + 1}/{shard_count}", "--out=out")
            for i in range(shard_count)
        ]
        assert any("report:" in job.wait().stdout for job in jobs)
        assert self.read_runs_csv(shoal, "out") == self.read_runs_csv(shoal, "unsharded")
        shoal(*command, f"--shard=1/{shard_count}", "--out=out")
        shoal("merge", "out")
        assert self.read_runs_csv(shoal, "out") == self.read_runs_csv(shoal, "unsharded")

    def test_shards_in_separate_directories_merge(self, shoal, command):
        for shard, directory in enumerate("aba"):
            shoal(*command, f"--shard={shard + 1}/3", "--out", directory)
        expected_rows = shoal.read_csv(shoal.directory / "unsharded/runs.csv")
        assert shoal.read_csv(shoal.directory / "b/runs.csv") == expected_rows[1::3]
        assert "runs missing" in self.generate_report(shoal, "b")
        shoal("merge", "b", "a", "--out=all")
        assert self.read_runs_csv(shoal, "all") == self.read_runs_csv(shoal, "unsharded")
        assert "runs missing" not in self.generate_report(shoal, "all")
        assert "--force" in shoal("merge", "a", "b", "--out=unsharded", status=2).stderr

    @staticmethod
    def generate_report(shoal, directory):
        shoal("report", directory)
        return (shoal.directory / directory / "report.html").read_text()

    def test_merge_reports_missing_and_unfinished_shards(self, shoal, command):
        for shard in 1, 3, 7:
            output = shoal(*command, f"--shard={shard}/7", "--out=out").stdout
        assert "shards 2,4-6 of 7 are missing" in output
        truncated_shard = shoal.directory / "out/shard-3-of-7.csv"
        truncated_shard.write_bytes(truncated_shard.read_bytes()[:-9])
        output = shoal("merge", "out", "--out=all", status=2).stderr
        assert "shards 2,4-6 of 7 are missing, and shard 3 of 7 is unfinished" in output
        assert not (shoal.directory / "all").exists()

    @pytest.mark.parametrize("other", [["--shard=2/3"], ["--shard=2/2", "--set=channel.loss=0.1"]])
    def test_shards_of_different_batches_are_rejected(self, shoal, command, other):
        shoal(*command, "--shard=1/2", "--out=a")
        assert "--force" in shoal(*command, *other, "--out=a", status=2).stderr
        shoal(*command, *other, "--out=b")
        assert "different studies" in shoal("merge", "a", "b", "--out=all", status=2).stderr


class TestCases:
    CASES_CSV = 'case,channel.loss,faults\nnaïve,0.5,\ncut,,"[{at_s: 3, vehicles: [auv-1]}]"\n'

    @staticmethod
    def write_cases(shoal, content, name="cases.csv"):
        (shoal.directory / name).write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return f"--cases={name}"

    def test_each_case_runs_with_its_own_settings(self, shoal, short_scenario):
        sweep = "--sweep=vehicles.0.count=2,3"
        rows = shoal.batch(short_scenario, "1-2", self.write_cases(shoal, self.CASES_CSV), sweep)
        assert [(row["vehicles.0.count"], row["case"], row["seed"]) for row in rows] == list(
            itertools.product("23", ["naïve", "cut"], "12")
        )
        lossy = {"channel.loss": 0.5}
        dropout = {"faults": [{"at_s": 3, "vehicles": ["auv-1"]}]}
        assert rows[5]["digest"] == shoal.batch(short_scenario, "2", settings=lossy)[0]["digest"]
        assert rows[7]["digest"] == shoal.batch(short_scenario, "2", settings=dropout)[0]["digest"]

    def test_case_file_formats_give_identical_runs(self, shoal, short_scenario):
        fault = "[{at_s: 3, vehicles: [auv-1]}]"
        case_list = [
            {"case": "naïve", "channel.loss": 0.5},
            {"case": "cut", "faults": yaml.safe_load(fault)},
        ]
        expected_rows = shoal.batch(short_scenario, "1", self.write_cases(shoal, self.CASES_CSV))
        for content, name in [
            ("\ufeff" + self.CASES_CSV.replace("\n", "\r\n").rstrip(), "excel.csv"),
            (self.CASES_CSV.replace("\n", "\r"), "mac.csv"),
            (f"case;channel.loss;faults;\n\nnaïve; 0.5;;\ncut;;{fault};\n;;;\n", "region.csv"),
            (f"case\tchannel.loss\tfaults\nnaïve\t0.5\t\ncut\t\t{fault}\n", "tabs.tsv"),
            (yaml.safe_dump(case_list), "cases.yaml"),
        ]:
            rows = shoal.batch(short_scenario, "1", self.write_cases(shoal, content, name))
            assert rows == expected_rows, name

    def test_case_can_specify_its_seed(self, shoal, short_scenario):
        cases = self.write_cases(shoal, "seed,channel.loss\n7,0.1\n3,0.6\n")
        assert "2 of 2 succeeded" in shoal("batch", short_scenario, cases, "--out=out").stdout
        rows = shoal.read_csv(shoal.directory / "out/runs.csv")
        assert [(row["seed"], row["channel.loss"]) for row in rows] == [("7", "0.1"), ("3", "0.6")]
        expected_rows = shoal.batch(short_scenario, "3", "--set=channel.loss=0.6")
        assert rows[1]["digest"] == expected_rows[0]["digest"]

    @pytest.mark.parametrize(
        ("content", "expected_message"),
        [
            ("", "empty"),
            ("channel.loss\n", "at least one case"),
            ("channel.loss\n0,5\n", "row 2: expected 1 cells"),
            ('faults\n"[]\n', "misplaced quote"),
            ("channel.los\n0\n", "`loss`"),
            ("channel.loss,channel.loss\n0,1\n", "two columns"),
            ("channel.loss\n0.1\n0.1\n", "given twice"),
            ("channel.loss,\n0,1\n", "no key"),
            ("seed,channel.loss\n1,0\n", "leave out --seeds"),
            (CASES_CSV.encode("utf-16"), "UTF-8"),
            (CASES_CSV.encode("latin-1"), "UTF-8"),
        ],
    )
    def test_invalid_case_file_is_rejected(self, shoal, short_scenario, content, expected_message):
        job = shoal(
            "batch",
            short_scenario,
            "--seeds=1",
            self.write_cases(shoal, content),
            "--out=out",
            status=2,
        )
        assert expected_message in job.stderr
        assert not (shoal.directory / "out").exists()
