"""The HTML reports of batches, comparisons, training runs and experiments, in Chromium."""

import statistics
import subprocess
from xml.etree import ElementTree

import pytest
from browser import launch_chromium, open_page
from harness import IS_SAMPLE_RUN

MARKUP_NAMES = ["<img src=x onerror=alert(1)>", "</svg><script>alert(2)</script>&amp; 海", "=1+1"]


@pytest.fixture(scope="module")
def browser():
    with launch_chromium() as instance:
        yield instance


def read_table_rows(page):
    """Returns every table row on the page as a mapping from column header to cell text."""
    return page.evaluate("""() => [...document.querySelectorAll("tbody tr")].map((row) =>
        Object.fromEntries([...row.cells].map((cell, i) =>
            [row.closest("table").rows[0].cells[i].innerText, cell.innerText.trim()])))""")


def locate_figure(page, name):
    return page.locator("figure", has=page.locator(f"button[value='{name}.svg']"))


def assert_valid_layout(page):
    """Asserts no horizontal overflow, no clipped figure text, and no NaN or infinity in a path."""
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.locator("figure").count()
    assert not page.evaluate("""() => [...document.querySelectorAll("svg text")].filter((text) => {
        const a = text.getBoundingClientRect(), b = text.ownerSVGElement.getBoundingClientRect();
        return a.left < b.left - 1 || a.right > b.right + 1 || a.bottom > b.bottom + 1;
    }).map((text) => text.textContent)""")
    assert not page.locator("path[d*=nan], path[d*=inf]").count()


def test_batch_report_shows_success_rates_and_rerun_commands(shoal, browser):
    sweeps = "--sweep=target.speed_kn=6,10", "--sweep=capture.predictor=kalman,zero,psychic"
    fault = "--set=faults=[{at_s: 10, for_s: 5, vehicles: ['auv-2']}]"
    shoal("batch", "capture", "--seeds=1-6", *sweeps, fault, "--out=out")
    runs = shoal.read_csv(shoal.directory / "out/runs.csv")
    (shoal.directory / "out/report.html").unlink()
    shoal("report", "out")
    with open_page(browser, (shoal.directory / "out/report.html").as_uri()) as page:
        assert_valid_layout(page)
        for key in "target.speed_kn", "capture.predictor":
            for metric in "success_pct", "closest_approach_m", "packet_delivery":
                assert locate_figure(page, f"{metric}-by-{key}").locator("title").count() == 4
        rows = [
            row for row in read_table_rows(page) if row.get("Runs") == "6" and "Success (%)" in row
        ]
        assert len(rows) == 4
        for row in rows:
            keys = "target.speed_kn", "capture.predictor"
            condition_runs = [run for run in runs if all(run[key] == row[key] for key in keys)]
            success_fraction = statistics.mean(
                run["outcome"] == "success" for run in condition_runs
            )
            assert float(row["Success (%)"].split()[0]) == pytest.approx(
                100 * success_fraction, abs=0.5
            )
        assert "found `psychic`" in page.inner_text("main")

        locate_figure(page, "success_pct-by-target.speed_kn").hover()
        with page.expect_download() as download:
            locate_figure(page, "success_pct-by-target.speed_kn").get_by_role("button").click()
        assert "Success (%)" in ElementTree.parse(download.value.path()).getroot().itertext()
        lines = "".join(page.locator("pre").all_text_contents()[2:]).splitlines()

    failed = [run for run in runs if run["outcome"] == "timeout" or run["collisions"] > "0"]
    assert len(lines) == len(failed) > 0
    path = f"{shoal.root / shoal.build}/bin:/usr/bin"
    subprocess.run(lines[-1], shell=True, cwd=shoal.directory, env={"PATH": path}, check=True)
    assert shoal.open_run("runs/capture-1").digest == failed[-1]["digest"]


def test_case_names_are_escaped_in_batch_and_comparison_reports(shoal, browser):
    cases = [{"case": name, "channel.loss": i / 4} for i, name in enumerate(MARKUP_NAMES)]
    flags = "--seeds=1-3", "--cases", shoal.write_scenario(cases, "cases.yaml")
    shoal("batch", "follow", *flags, "--out=<b>a")
    shoal("batch", "follow", *flags, "--set=follow.policy=pid", "--out=b")
    shoal("compare", "<b>a", "b", "--out=both")
    assert shoal.read_csv(shoal.directory / "b/runs.csv")[-1]["case"] == "'=1+1"
    with open_page(browser, (shoal.directory / "b/report.html").as_uri()) as page:
        assert_valid_layout(page)
        assert [row["case"] for row in read_table_rows(page)[:3]] == MARKUP_NAMES
    with open_page(browser, (shoal.directory / "both/compare.html").as_uri()) as page:
        assert_valid_layout(page)
        assert page.inner_text("h1") == "<b>a and b"
        assert page.locator("h2").all_inner_texts() == [f"case={name}" for name in MARKUP_NAMES]
        assert {row["Pairs"] for row in read_table_rows(page)} == {"3"}


def test_training_report_shows_learning_curves(shoal, browser):
    for seed in 1, 2:
        shoal("train", "lstm", "capture", "--updates=20", f"--seed={seed}", f"--out=new/{seed}")
    shoal("train", "aeeo", "follow", "--updates=2", "--out=new/follower")
    shoal("report", "new")
    shoal("report", "new/2")
    with open_page(browser, (shoal.directory / "new/report.html").as_uri()) as page:
        assert_valid_layout(page)
        assert [row["Model"] for row in read_table_rows(page)] == ["1", "2", "follower"]
        assert locate_figure(page, "fitness").count() == 1
    with open_page(browser, (shoal.directory / "new/2.html").as_uri()) as page:
        plotted_values = locate_figure(page, "error_60s_m").locator("title").all_text_contents()
        curve = [float(row["error_60s_m"]) for row in shoal.read_csv(shoal.directory / "new/2.csv")]
        assert [float(value) for value in plotted_values] == pytest.approx(curve, rel=0.005)
        assert "--seed 2" in read_table_rows(page)[0]["Command"]


class TestReproduce:
    SEED_COUNT = 2 if IS_SAMPLE_RUN else 20

    @pytest.fixture(scope="class")
    @classmethod
    def reproduce_directory(cls, session_shoal):
        session_shoal("reproduce", "--seeds", cls.SEED_COUNT)
        return session_shoal.directory / "runs/reproduce-1"

    @staticmethod
    def read_results(shoal, directory):
        return {row["measure"]: row for row in shoal.read_csv(directory / "results.csv")}

    def test_report_lists_every_experiment_in_three_columns(
        self, shoal, browser, reproduce_directory
    ):
        with open_page(browser, (reproduce_directory / "report.html").as_uri()) as page:
            assert_valid_layout(page)
            assert page.locator("h2").count() == page.locator("h3 + ul").count() == 8
            rows = {row["Measure"]: row for row in read_table_rows(page)}
            names = [
                button.get_attribute("value") for button in page.locator("figure button").all()
            ]
        results = self.read_results(shoal, reproduce_directory)
        assert rows.keys() == results.keys()
        for measure, result in results.items():
            assert rows[measure]["The paper's figure"] == (result["published"] or "–")
            for column, variant in ("Its method, as we built it", "method"), ("Our best", "best"):
                displayed = rows[measure][column].split()[0].replace(",", "").replace("−", "-")
                last_digit_unit = 10 ** -len(displayed.partition(".")[2])
                assert float(displayed) == pytest.approx(
                    float(result[variant]), abs=0.51 * last_digit_unit
                )
        assert sorted(names) == sorted(
            path.name for path in reproduce_directory.glob("figures/*.svg")
        )
        for name in names:
            ElementTree.parse(reproduce_directory / "figures" / name)
            assert shoal.read_csv((reproduce_directory / "figures" / name).with_suffix(".csv"))

    def test_results_match_equivalent_batches(self, shoal, reproduce_directory):
        results = self.read_results(shoal, reproduce_directory)
        for variant, scenario in ("method", "follow-paper"), ("best", "follow-improved"):
            runs = shoal.batch(scenario, f"1-{self.SEED_COUNT}")
            actual = results["Testing route: worst range error in turns (m)"][variant]
            mean = statistics.mean(float(run["turn_range_error_m"]) for run in runs)
            assert float(actual) == pytest.approx(mean, abs=1e-5)
        hardest_settings = {
            "target.speed_kn": 10,
            "target.turn_deg": 45,
            "capture.predictor": "zero",
        }
        runs = shoal.batch("capture", f"1-{self.SEED_COUNT}", settings=hardest_settings)
        table = shoal.read_csv(reproduce_directory / "batches/table2-best/runs.csv")
        assert [run["digest"] for run in table[-self.SEED_COUNT :]] == [
            run["digest"] for run in runs
        ]
        actual = results["Goal met at 10 kn, 45°, with zeros for lost fixes (%)"]
        assert actual["published"] == "23"
        goal_fraction = statistics.mean(run["goal_met"] == "true" for run in runs)
        assert float(actual["best"]) == pytest.approx(100 * goal_fraction)

    def test_single_experiment_reruns_with_retrained_models(self, shoal, reproduce_directory):
        flags = "--seeds", self.SEED_COUNT, "--retrain", "--minutes=0.005", "--out=new"
        shoal("reproduce", "prediction", *flags)
        builtin = self.read_results(shoal, reproduce_directory)
        trained = self.read_results(shoal, shoal.directory / "new")
        assert len(trained) == 8
        assert all(float(row["best"]) > float(builtin[key]["best"]) for key, row in trained.items())

    @pytest.mark.skipif(IS_SAMPLE_RUN, reason="starts four training runs")
    def test_policies_are_retrained_with_the_retrained_predictors(
        self, shoal, browser, reproduce_directory
    ):
        flags = "--seeds", self.SEED_COUNT, "--retrain", "--minutes=0.005", "--out=a: b #1"
        shoal("reproduce", "mission", *flags)
        new_directory = shoal.directory / "a: b #1"
        assert {row["experiment"] for row in self.read_results(shoal, new_directory).values()} == {
            "mission"
        }
        for variant in "method", "best":
            builtin, trained = (
                shoal.read_csv(directory / f"batches/mission-{variant}/runs.csv")
                for directory in (reproduce_directory, new_directory)
            )
            assert builtin[0]["digest"] != trained[0]["digest"]
        with open_page(browser, (new_directory / "report.html").as_uri()) as page:
            assert_valid_layout(page)
            commands = [row["Command"] for row in read_table_rows(page) if "Command" in row]
        assert len(commands) == 4 and "#1/models/lstm.model" in commands[-1]
        assert "--force" in shoal("reproduce", "mission", *flags, status=2).stderr
