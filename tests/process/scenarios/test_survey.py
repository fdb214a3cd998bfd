"""Survey runs, verified from their exported files with independent libraries."""

import itertools
import re

import netCDF4
import numpy as np
import pytest
import shapely
import yaml
from harness import ROOT

ORESUND = ROOT.parent / "shared/reference/ocean/gebco_2020_n56.3_s55.2_w12.2_e13.1.nc"

# Narrow lanes, a cross-current and packet loss keep coverage and delivery below 100%.
SMALL_SURVEY = {
    "survey.polygon": [
        {"north_m": north, "east_m": east}
        for north, east in [(0, 1200), (0, 2100), (700, 2000), (300, 1600), (600, 1300)]
    ],
    "survey.overlap": 0,
    "survey.swath_m": 60,
    "ocean.current.east_mps": 0.7,
    "channel.loss": 0.3,
    "mac.retries": 1,
    "vehicles.0.count": 3,
}


@pytest.fixture(scope="module")
def small_survey(session_shoal):
    return session_shoal.run("survey", settings=SMALL_SURVEY)


def read_tracks(run, *columns):
    rows = sorted(run.read_table("tracks"), key=lambda row: row["id"])
    return {
        name: np.array([[float(row[column]) for column in columns] for row in group])
        for name, group in itertools.groupby(rows, key=lambda row: row["id"])
    }


def read_events(run, kind):
    return [row for row in run.read_table("events") if row["kind"] == kind]


def test_survey_matches_in_process_in_batch_and_on_replay(shoal, small_survey):
    in_process_run = shoal.run(small_survey.directory / "scenario.yaml", "--in-process")
    assert (in_process_run.digest, in_process_run.summary["metrics"]) == (
        small_survey.digest,
        small_survey.summary["metrics"],
    )
    (row,) = shoal.batch("survey", "1", settings=SMALL_SURVEY)
    assert row["digest"] == small_survey.digest
    assert float(row["data_age_s"]) == pytest.approx(small_survey.summary["metrics"]["data_age_s"])
    shoal("replay", small_survey.directory)


def test_coverage_matches_shapely(small_survey):
    polygon = shapely.Polygon(
        [(vertex["north_m"], vertex["east_m"]) for vertex in SMALL_SURVEY["survey.polygon"]]
    )
    route_end_times_s = {
        row["id"]: float(row["t_s"]) for row in read_events(small_survey, "route_end")
    }
    swaths = []
    for name, track in read_tracks(small_survey, "t_s", "north_m", "east_m", "heading_deg").items():
        track = track[track[:, 0] <= route_end_times_s.get(name, np.inf)]
        heading = np.radians(track[:, 3])
        half_swath = (
            SMALL_SURVEY["survey.swath_m"] / 2 * np.stack([-np.sin(heading), np.cos(heading)], 1)
        )
        port = track[:, 1:3] - half_swath
        starboard = track[:, 1:3] + half_swath
        quads = np.stack([port[:-1], starboard[:-1], starboard[1:], port[1:]], 1)
        swaths += list(shapely.make_valid(shapely.polygons(quads)))
    swept_area_m2 = shapely.union_all(swaths).intersection(polygon).area
    metrics = small_survey.summary["metrics"]
    assert 0.85 < swept_area_m2 / polygon.area < 0.97
    assert metrics["coverage"] == pytest.approx(swept_area_m2 / polygon.area, abs=0.003)
    assert metrics["area_covered_km2"] == pytest.approx(swept_area_m2 / 1e6, rel=0.005)


def test_latency_matches_recorded_deliveries(small_survey):
    latencies = [
        float(re.search(r"after (\S+) s", row["detail"])[1])
        for row in read_events(small_survey, "delivery")
    ]
    metrics = small_survey.summary["metrics"]
    quantile = np.quantile(latencies, 0.95, method="inverted_cdf")
    assert metrics["latency_p95_s"] == pytest.approx(quantile, rel=0.006)
    generated_count = 2 * small_survey.summary["sim_time_s"] / 60
    assert metrics["message_delivery"] == pytest.approx(len(latencies) / generated_count, abs=0.05)
    assert 0.7 < metrics["message_delivery"] < 1


def test_traffic_generator_runs_alongside_another_behaviour(shoal):
    settings = {"traffic": [{"every_s": 30}], "vehicles.0.count": 4, "duration_s": 900}
    run = shoal.run("patrol", "--in-process", settings=settings)
    assert run.summary["metrics"]["message_delivery"] == 1


@pytest.mark.skipif(not ORESUND.exists(), reason="GEBCO's Øresund file is not in ../shared")
def test_survey_around_ven_island_with_gebco_bathymetry(shoal):
    page = (shoal.root / "docs/survey.md").read_text()
    text = next(block for block in re.findall(r"```yaml\n(.*?)```", page, re.S) if "gebco" in block)
    scenario = yaml.safe_load(text)
    scenario["ocean"]["bathymetry"]["file"] = str(ORESUND)
    job = shoal("run", shoal.write_scenario(scenario), "--in-process", "--out=ven")
    run = shoal.open_run("ven")
    metrics = run.summary["metrics"]
    assert (run.summary["outcome"], run.summary["collisions"], metrics["groundings"]) == (
        "success",
        0,
        0,
    )
    assert f"coverage: {100 * metrics['coverage']:.1f}%" in job.stdout
    assert f"energy: {metrics['energy_wh']:.1f} Wh" in job.stdout
    assert 0.9 < metrics["coverage"] < 0.99
    assert 0 < metrics["modem_energy_wh"] < metrics["propulsion_energy_wh"] < metrics["energy_wh"]

    with netCDF4.Dataset(ORESUND) as file:
        lat, lon, elevation = (np.asarray(file[name][:]) for name in ("lat", "lon", "elevation"))
    corners = np.array(
        [[vertex["lat_deg"], vertex["lon_deg"]] for vertex in scenario["survey"]["polygon"]]
    )
    (south, west) = corners.min(0)
    (north, east) = corners.max(0)
    inside = elevation[np.ix_((south < lat) & (lat < north), (west < lon) & (lon < east))]
    assert 0.15 < (inside >= 0).mean() < 0.3
    for track in read_tracks(run, "lat_deg", "lon_deg", "depth_m").values():
        rows = np.abs(track[:, :1] - lat).argmin(1)
        columns = np.abs(track[:, 1:2] - lon).argmin(1)
        assert (-elevation[rows, columns] > track[:, 2]).all()

    small_area_flag = "--set=area={south_m: -2000, north_m: 2000, west_m: 0, east_m: 3000}"
    assert "within `area`" in shoal("run", "scenario.yaml", small_area_flag, status=2).stderr


def test_documented_examples_run(shoal):
    page = (shoal.root / "docs/survey.md").read_text()
    route, _, traffic = re.findall(r"```yaml\n(.*?)```", page, re.S)
    assert len(read_events(shoal.run(shoal.write_scenario(route), "--in-process"), "waypoint")) == 6
    run = shoal.run(shoal.write_scenario(traffic), "--in-process")
    assert {row["id"] for row in read_events(run, "delivery")} == {"auv-1", "auv-4"}
