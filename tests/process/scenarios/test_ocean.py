"""Geodetic positions, GeoJSON export, land, and the input files that a run depends on."""

import json
import shutil
import subprocess
import sys

import netCDF4
import numpy as np
import pyproj
import pytest
import yaml
from netcdf_files import LAT, LON, write_bathymetry, write_netcdf

ORIGIN = {"lat_deg": 50, "lon_deg": -5}


def make_buoy(name, **start):
    return {"id": name, "model": "buoy", "start": start}


@pytest.mark.parametrize(("lat", "lon"), [(55.8, 12.7), (-76.5, 179.9), (0.1, 242), (88, -40)])
def test_positions_match_proj(shoal, lat, lon):
    projection = pyproj.Proj(proj="tmerc", lat_0=lat, lon_0=lon, ellps="WGS84")
    north, east = np.random.default_rng(1).uniform(-300e3, 300e3, (2, 40))
    lons, lats = projection(east, north, inverse=True)
    vehicles = [
        make_buoy(f"d{i}", lat_deg=float(lats[i]), lon_deg=float(lons[i])) for i in range(20)
    ]
    vehicles += [
        make_buoy(f"m{i}", north_m=float(north[i]), east_m=float(east[i])) for i in range(20, 40)
    ]
    ocean = {"origin": {"lat_deg": lat, "lon_deg": lon}}
    scenario_file = shoal.write_scenario({"duration_s": 0, "ocean": ocean, "vehicles": vehicles})
    rows = shoal.run(scenario_file, "--in-process").read_table("tracks")

    def get_column(name):
        return np.array([float(row[name]) for row in rows])

    assert np.hypot(get_column("north_m") - north, get_column("east_m") - east).max() < 1e-4
    error_m = pyproj.Geod(ellps="WGS84").inv(
        get_column("lon_deg"), get_column("lat_deg"), lons, lats
    )[2]
    assert error_m.max() < 2e-4


def test_current_is_relative_to_true_north_far_from_the_origin(shoal):
    axes = {"lat": ([49.0, 51], LAT), "lon": ([-6.0, -2], LON)}
    fields = {
        name: (("lat", "lon"), np.full((2, 2), mps), {}) for name, mps in (("u", 0.0), ("v", 1.0))
    }
    scenario = {
        "duration_s": 1000,
        "ocean": {
            "origin": ORIGIN,
            "current": {"file": write_netcdf(shoal.directory / "f.nc", axes, fields)},
        },
        "area": {"south_deg": 49.9, "north_deg": 50.1, "west_deg": -3.6, "east_deg": -3.4},
        "vehicles": [{"model": "drifter", "start": {"lat_deg": 50, "lon_deg": -3.5}}],
    }
    last_row = shoal.run(shoal.write_scenario(scenario), "--in-process").read_table("tracks")[-1]
    assert float(last_row["lon_deg"]) == pytest.approx(-3.5, abs=1e-6)
    assert float(last_row["lat_deg"]) == pytest.approx(50 + 1000 / 111_229, abs=1e-5)


def test_positions_accept_degrees_and_set_overrides_either_form(shoal):
    position = {"lat_deg": 50.01, "lon_deg": -5}
    scenario = {
        "ocean": {"origin": ORIGIN},
        "obstacles": {"list": [dict(position)]},
        "faults": [{"kind": "jam", **position}],
        "target": {"north_m": 7, "east_m": 7},
    }
    flags = "--set=target.lat_deg=49.99", "--set=target.lon_deg=355"
    resolved = yaml.safe_load(shoal("check", shoal.write_scenario(scenario), *flags).stdout)
    positions = [resolved["obstacles"]["list"][0], resolved["faults"][0], resolved["target"]]
    assert [entry["north_m"] for entry in positions] == pytest.approx(
        [1112.3, 1112.3, -1112.3], abs=0.1
    )


@pytest.mark.parametrize(
    ("origin", "start", "expected_message"),
    [
        ({}, {"lat_deg": 50, "lon_deg": -5}, "expected an ocean.origin"),
        ({"lat_deg": 50}, {}, "expected both lat_deg and lon_deg"),
        (ORIGIN, {"lat_deg": 50}, "lat_deg and lon_deg together"),
        (ORIGIN, {"lat_deg": 50, "lon_deg": -5, "east_m": 3}, "no metres beside"),
        (ORIGIN, {"lat_deg": -5, "lon_deg": 50}, "swapped"),
        (ORIGIN, {"lat_deg": -50, "lon_deg": 175}, "within 500 km"),
        (ORIGIN, {"lat_deg": "50 30 N", "lon_deg": -5}, "decimal degrees"),
    ],
)
def test_invalid_position_is_rejected(shoal, origin, start, expected_message):
    scenario = shoal.write_scenario({"ocean": {"origin": origin}, "vehicles": [{"start": start}]})
    stderr = shoal("check", scenario, status=2).stderr
    assert expected_message in stderr and "scenario.yaml:" in stderr


def test_geojson_splits_at_the_antimeridian_and_escapes_ids(shoal):
    name = 'a "b" \\ </script> é'
    ocean = {
        "origin": {"lat_deg": -17, "lon_deg": 179.9999},
        "start_time": "2024-12-31T23:59:50Z",
        "current": {"east_mps": 1},
    }
    vehicles = [{"id": name, "model": "drifter"}, make_buoy("still", north_m=100)]
    scenario = {"duration_s": 20.5, "ocean": ocean, "vehicles": vehicles}
    run = shoal.run(shoal.write_scenario(scenario), "--in-process")
    shoal("export", run.directory, "--geojson")
    features = json.loads((run.directory / "tracks.geojson").read_text())["features"]
    tracks = {feature["properties"].get("id"): feature for feature in features}
    west, east = tracks[name]["geometry"]["coordinates"]
    assert (west[0], west[-1][0], east[0][0]) == ([179.9999, -17, -20], 180, -180)
    last = run.read_table("tracks")[-2]
    assert east[-1][:2] == pytest.approx([float(last["lon_deg"]), float(last["lat_deg"])], abs=1e-8)
    assert last["time"] == tracks[name]["properties"]["end_time"] == "2025-01-01T00:00:10.500Z"
    assert tracks["still"]["geometry"]["type"] == "LineString"


def test_geojson_requires_an_origin(shoal):
    run = shoal.run(shoal.write_scenario({"duration_s": 1}), "--in-process")
    assert "ocean.origin" in shoal("export", run.directory, "--geojson", status=2).stderr
    assert list(run.read_table("tracks")[0])[-1] == "speed_mps"


def write_coastal_scenario(shoal, elevation, vehicles, bathymetry=None, **overrides):
    bathymetry = {"file": write_bathymetry(shoal.directory / "coast.nc", elevation)} | (
        bathymetry or {}
    )
    ocean = {"origin": ORIGIN, "bathymetry": bathymetry}
    return shoal.write_scenario({"ocean": ocean, "vehicles": vehicles} | overrides)


@pytest.mark.parametrize("bathymetry", [{}, {"cell_m": 300}])
def test_single_cell_land_blocks_packets(shoal, bathymetry):
    """The land is a diagonal line of single cells that touch only at their corners."""
    elevation = np.where(np.eye(41, dtype=bool), 0.1, -50)
    sender = make_buoy("sender", north_m=-900, east_m=600) | {
        "script": [{"at_s": 0, "send_bytes": 8}]
    }
    blocked_receivers = make_buoy("beyond", north_m=1000, east_m=-700) | {
        "count": 25,
        "spacing_m": 11,
    }
    vehicles = [sender, make_buoy("beside", north_m=-1200, east_m=900), blocked_receivers]
    scenario_file = write_coastal_scenario(shoal, elevation, vehicles, bathymetry, duration_s=5)
    packets = shoal.run(scenario_file, "--in-process").summary["packets"]
    assert (packets["delivered"], packets["blocked"]) == (1, 25)


def test_shallow_bank_grounds_only_deep_vehicles(shoal):
    elevation = np.full((21, 21), -50.0)
    elevation[13] = -15
    script = [{"at_s": 0, "heading_deg": 0, "speed_mps": 2}]
    vehicles = [
        {"id": "deep", "start": {"depth_m": 20}, "script": [script[0] | {"depth_m": 20}]},
        {"id": "shallow", "start": {"depth_m": 9}, "script": [script[0] | {"depth_m": 9}]},
        {"id": "diver", "start": {"north_m": -900}, "script": [script[0] | {"depth_m": 99}]},
    ]
    scenario_file = write_coastal_scenario(
        shoal, elevation, vehicles, {"cell_m": 5}, duration_s=400
    )
    run = shoal.run(scenario_file, "--in-process", "--set=ocean.current.east_mps=0.1")
    last = {row["id"]: row for row in run.read_table("tracks")}
    grounded = [row for row in run.read_table("events") if row["kind"] == "grounded"]
    assert sorted(row["id"] for row in grounded) == ["deep", "diver"]
    assert 2.5 * 111.2 - 5.3 < float(last["deep"]["north_m"]) < 2.5 * 111.3
    assert float(last["deep"]["east_m"]) < 16 and last["deep"]["speed_mps"] == "0"
    assert float(last["diver"]["depth_m"]) == 50 and float(last["shallow"]["north_m"]) > 700
    assert run.summary["metrics"]["groundings"] == 2


def test_sound_speed_uses_separate_temperature_and_salinity_files(shoal):
    axes = {"depth": ([0.0, 100], {}), "lat": ([49.0, 51], LAT), "lon": ([-6.0, -4], LON)}
    profile = np.array([0.0, 1])[:, None, None] * np.ones((2, 2, 2))
    temperature = {"water_temp": (tuple(axes), 293.15 - 20 * profile, {"units": "K"})}
    salinity = {"so": (tuple(axes), 34 + 2 * profile, {"units": "1e-3"})}
    water = {
        "file": write_netcdf(shoal.directory / "t.nc", axes, temperature),
        "salinity_file": write_netcdf(shoal.directory / "s.nc", axes, salinity),
    }
    scenario_file = shoal.write_scenario(
        {"ocean": {"origin": ORIGIN, "water": water}, "vehicles": [make_buoy("a", depth_m=50)]}
    )
    resolved = yaml.safe_load(shoal("check", scenario_file).stdout.replace("# ", ""))
    assert resolved["ocean"]["sound_speed_mps"] == pytest.approx(1490.62, abs=0.01)


def test_coastal_digest_is_the_same_in_every_mode(shoal):
    """The scenario and its NetCDF file are in a subdirectory of the working directory."""
    (shoal.directory / "site").mkdir()
    for suffix in "yaml", "nc":
        shutil.copy(shoal.root / f"configs/coastal.{suffix}", shoal.directory / "site")
    short_duration = {"duration_s": 200}
    run = shoal.run("site/coastal.yaml", settings=short_duration)
    rerun = shoal.run(run.directory / "scenario.yaml", "--in-process", env={"SHOAL_LANES": "1"})
    assert rerun.digest == run.digest and rerun.summary["inputs"] == run.summary["inputs"]
    assert {"ocean.bathymetry.file", "ocean.current.file"} < set(run.summary["inputs"])
    rows = shoal.batch(
        "site/coastal.yaml", "1-2", "--sweep=channel.loss=0,0.1", settings=short_duration
    )
    assert rows[0]["digest"] == run.digest


def test_replay_and_resume_report_a_changed_or_missing_file(shoal):
    elevation = np.full((21, 21), -50.0)
    run = shoal.run(
        write_coastal_scenario(shoal, elevation, [make_buoy("a")], duration_s=1), "--in-process"
    )
    shoal("replay", run.directory)
    elevation[3, 3] = -49
    write_bathymetry(shoal.directory / "coast.nc", elevation)
    (run.directory / "summary.json").unlink()
    for command in ("replay",), ("run", "--resume"):
        assert "coast.nc has changed" in shoal(*command, run.directory, status=2).stderr
    (shoal.directory / "coast.nc").unlink()
    assert "coast.nc cannot be read" in shoal("replay", run.directory, status=2).stderr
    shoal("export", run.directory, "--geojson")


def test_executables_do_not_link_netcdf(shoal):
    build = shoal.root / shoal.build
    for program in "bin/shoal", "libexec/shoal-world", "libexec/shoal-agent":
        libraries = subprocess.check_output(["ldd", build / program], text=True)
        assert "libzmq" in libraries and "netcdf" not in libraries and "udunits" not in libraries


def test_builtin_coastal_file_matches_its_generator(shoal):
    generated_path = shoal.directory / "made.nc"
    subprocess.run([sys.executable, shoal.root / "tools/make_coast.py", generated_path], check=True)
    with (
        netCDF4.Dataset(generated_path) as generated,
        netCDF4.Dataset(shoal.root / "configs/coastal.nc") as builtin,
    ):
        assert list(generated.variables) == list(builtin.variables)
        for name, variable in generated.variables.items():
            quantisation_step = getattr(variable, "scale_factor", 1e-9)
            assert np.abs(variable[:] - builtin[name][:]).max() < 1.01 * quantisation_step
