"""The files that each release wrote still open, and a run's directory may move.

tests/fixtures/releases has a directory for each release, whose files are never rewritten.
"""

import json
import shutil

import pytest
import yaml
import zstandard
from harness import ROOT, read_csv
from mcap.reader import make_reader
from mcap_protobuf.decoder import DecoderFactory

RELEASES = sorted((ROOT / "tests/fixtures/releases").iterdir())
STORED_RUNS = [path.parent for release in RELEASES for path in release.glob("*/run.mcap.zst")]
CHECK_OUTPUTS = [path for release in RELEASES for path in sorted(release.glob("check/*.yaml"))]

# Version 1 holds the absolute path of a built-in file, under the prefix of the installation.
INSTALLED_CONFIGS = "/opt/shoal/share/shoal/configs/"


def format_fixture_id(path):
    return str(path.relative_to(RELEASES[0].parent))


@pytest.fixture(params=RELEASES, ids=format_fixture_id)
def release(request):
    return request.param


@pytest.fixture(params=STORED_RUNS, ids=format_fixture_id)
def stored_directory(request):
    return request.param


def unpack_run(shoal, stored_directory):
    """Copies only the recording of a stored run to the test's directory."""
    run = shoal.open_run("stored")
    run.directory.mkdir()
    compressed = (stored_directory / "run.mcap.zst").read_bytes()
    (run.directory / "run.mcap").write_bytes(zstandard.decompress(compressed))
    return run


def read_messages(run, topic):
    """Decodes a topic with the official reader and the schemas that the recording holds."""
    with open(run.directory / "run.mcap", "rb") as file:
        reader = make_reader(file, decoder_factories=[DecoderFactory()])
        return [item.decoded_message for item in reader.iter_decoded_messages(topics=[topic])]


def contains(actual, expected):
    """Returns whether `actual` has every key and value of `expected`, at any depth."""
    if isinstance(expected, dict):
        return all(key in actual and contains(actual[key], item) for key, item in expected.items())
    if isinstance(expected, list):
        return len(actual) == len(expected) and all(map(contains, actual, expected))
    return actual == expected


def migrate_scenario(scenario_text):
    """Returns the values of a stored scenario in the notation of version 2."""
    scenario = yaml.safe_load(scenario_text.replace(INSTALLED_CONFIGS, "")) | {"version": 2}
    selections = [(scenario.get("mac", {}), "order")]
    selections += [(fault, "vehicles") for fault in scenario.get("faults", [])]
    selections += [(flow, "from") for flow in scenario.get("traffic", [])]
    for parent, key in selections:
        if parent.get(key) == []:
            del parent[key]
    return scenario


def assert_values_are_kept(shoal, scenario_text):
    printed = shoal("check", shoal.write_scenario(scenario_text)).stdout
    assert contains(yaml.safe_load(printed), migrate_scenario(scenario_text))


def test_a_stored_scenario_keeps_every_value(shoal, stored_directory):
    assert_values_are_kept(shoal, (stored_directory / "scenario.yaml").read_text())
    (header,) = read_messages(unpack_run(shoal, stored_directory), "/run")
    assert_values_are_kept(shoal, header.scenario_yaml)


@pytest.mark.parametrize("path", CHECK_OUTPUTS, ids=format_fixture_id)
def test_the_output_of_check_keeps_every_value_and_its_digest(shoal, path):
    text = path.read_text()
    assert_values_are_kept(shoal, text)
    settings = {"duration_s": 120}
    (stored,) = shoal.batch(shoal.write_scenario(text), "1", settings=settings)
    (builtin,) = shoal.batch(path.stem, "1", settings=settings)
    assert stored["digest"] == builtin["digest"] != ""


def test_a_stored_recording_is_exported_and_reported_completely(shoal, stored_directory):
    run = unpack_run(shoal, stored_directory)
    tracks = run.read_table("tracks")
    north_m = [value for poses in read_messages(run, "/truth") for value in poses.north_m]
    assert [float(row["north_m"]) for row in tracks] == pytest.approx(north_m, abs=1e-4)
    assert len(run.read_table("packets")) == len(read_messages(run, "/packets")) > 0
    kinds = [event.kind for event in read_messages(run, "/events")]
    assert [row["kind"] for row in run.read_table("events")] == kinds
    assert {"fault", "stage"} & set(kinds)
    (summary,) = read_messages(run, "/summary")
    assert run.summary == json.loads(summary.json)
    shoal("report", run.directory)
    assert summary.digest in (run.directory / "report.html").read_text()


def test_a_stored_mission_exports_the_events_and_summary_of_its_release(shoal, release):
    run = unpack_run(shoal, release / "mission")
    assert contains(run.read_table("events"), read_csv(release / "mission/events.csv"))
    assert run.summary == json.loads((release / "mission/summary.json").read_text())


def test_a_stored_recording_replays_or_names_the_version_that_can(shoal, stored_directory):
    run = unpack_run(shoal, stored_directory)
    version = stored_directory.parent.name
    if version in shoal("--version").stdout.split():
        assert read_messages(run, "/summary")[0].digest in shoal("replay", run.directory).stdout
    else:
        assert f"from Shoal {version}" in shoal("replay", run.directory, status=2).stderr


def test_a_stored_batch_is_reported_and_compared(shoal, release):
    shutil.copytree(release / "batch", shoal.directory / "stored")
    stored_rows = read_csv(release / "batch/runs.csv")
    shoal("report", "stored")
    page = (shoal.directory / "stored/report.html").read_text()
    assert "target.speed_kn" in page and "time_to_capture_s" in page
    shoal("batch", "capture", "--seeds=1-3", "--sweep=target.speed_kn=6,8", "--out=current")
    current_rows = read_csv(shoal.directory / "current/runs.csv")
    assert list(current_rows[0])[: len(stored_rows[0])] == list(stored_rows[0])
    shoal("compare", "stored", "current", "--out=comparison")
    assert read_csv(shoal.directory / "comparison/compare.csv")
    assert read_csv(shoal.directory / "stored/runs.csv") == stored_rows


def test_a_stored_model_still_follows_the_leader(shoal, release):
    stored_directory = release / "follow"
    model_path = stored_directory / "follower.model"
    settings = {"follow.model": str(model_path), "duration_s": 30, "faults": []}
    run = shoal.run(stored_directory / "scenario.yaml", "--in-process", settings=settings)
    (model,) = read_messages(run, "/run")[0].models
    (stored_model,) = read_messages(unpack_run(shoal, stored_directory), "/run")[0].models
    assert list(model.networks[0].weights) == list(stored_model.networks[0].weights)
    leader, follower = (
        complex(float(row["north_m"]), float(row["east_m"]))
        for row in run.read_table("tracks")[-2:]
    )
    assert abs(leader) > 25 and 1 < abs(leader - follower) < 8


def test_a_moved_run_replays_without_its_scenario_and_model(shoal):
    shutil.copytree(RELEASES[-1] / "follow", shoal.directory / "here")
    shoal("run", "here/scenario.yaml", "--set=follow.model=here/follower.model", "--out=here/run")
    digest = shoal.open_run("here/run").digest
    shutil.move(shoal.directory / "here/run", shoal.directory / "là bas")
    shutil.rmtree(shoal.directory / "here")
    assert digest in shoal("replay", "là bas").stdout


@pytest.mark.parametrize("name", ["coastal.nc", "côte 1.nc"])
def test_a_moved_run_finds_its_ocean_file_among_the_builtin_files_or_beside_it(shoal, name):
    coast_path = shoal.root / "configs" / "coastal.nc"
    shutil.copy(coast_path, shoal.directory / name)
    files = {f"ocean.{part}.file": name for part in ("bathymetry", "current", "water")}
    run = shoal.run("coastal", "--in-process", settings=files | {"duration_s": 5})
    (shoal.directory / name).unlink()
    if name != coast_path.name:
        assert name in shoal("replay", run.directory, status=2).stderr
        shutil.copy(coast_path, run.directory / name)
    assert run.digest in shoal("replay", run.directory).stdout
