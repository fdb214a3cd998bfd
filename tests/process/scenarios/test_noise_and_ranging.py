"""Land blocks noise as it blocks packets, and a modem gives a range only if the device does."""

import math

import numpy as np
import pytest
import yaml
from harness import ROOT
from netcdf_files import write_bathymetry

JAMMER_CASE = ROOT / "tests/fixtures/cases/jammer-behind-island.yaml"


def list_outcomes(shoal, scenario, settings=None):
    run = shoal.run(scenario, "--in-process", settings=settings)
    return {row["outcome"] for row in run.read_table("packets")}


@pytest.mark.parametrize("settings", [{}, {"channel.model": "disc"}], ids=["physical", "disc"])
def test_an_obstacle_blocks_a_jammer(shoal, settings):
    scenario = yaml.safe_load(JAMMER_CASE.read_text())
    if settings:
        del scenario["faults"][0]["level_db"]
    assert list_outcomes(shoal, shoal.write_scenario(scenario), settings) == {"delivered"}
    del scenario["obstacles"]
    assert "jammed" in list_outcomes(shoal, shoal.write_scenario(scenario), settings)


@pytest.mark.parametrize(
    ("jammer_north_m", "expected_outcome"),
    [(900, "delivered"), (2500, "delivered"), (-900, "jammed"), (-2500, "jammed")],
)
def test_land_blocks_a_jammer_on_or_off_the_chart(shoal, jammer_north_m, expected_outcome):
    elevation = np.full((21, 31), -50.0)
    elevation[14] = 5
    bathymetry = {"file": write_bathymetry(shoal.directory / "spit.nc", elevation)}
    scenario = yaml.safe_load(JAMMER_CASE.read_text())
    del scenario["obstacles"]
    scenario["ocean"] = {"origin": {"lat_deg": 50, "lon_deg": -5}, "bathymetry": bathymetry}
    scenario["faults"][0] |= {"north_m": jammer_north_m, "level_db": 60}
    assert list_outcomes(shoal, shoal.write_scenario(scenario)) == {expected_outcome}


def measure_snr_db(shoal, **overrides):
    """Returns the SNR of one packet at a buoy 1000 m south of a small search area."""
    sender = {"id": "a", "model": "buoy", "start": {"east_m": 200}, "script": [{"send_bytes": 8}]}
    scenario = {
        "duration_s": 2,
        "ocean": {"depth_m": 3000},
        "channel": {"fading": False},
        "vehicles": [sender, {"id": "b", "model": "buoy"}],
    }
    if "noise_sources" in overrides:
        scenario["search_area"] = {"south_m": 1000, "north_m": 1001, "west_m": 0, "east_m": 1}
    run = shoal.run(shoal.write_scenario(scenario | overrides), "--in-process")
    (packet,) = run.read_table("packets")
    return float(packet["snr_db"])


def test_a_noise_source_acts_by_slant_range_unless_it_is_occluded(shoal):
    source = {"count": 1, "speed_kn": 0, "radius_m": 10, "reach_m": 3000}
    island = {"list": [{"north_m": 500, "radius_m": 50}]}
    quiet_db = measure_snr_db(shoal)
    level_db = measure_snr_db(shoal, noise_sources=source)
    deep_db = measure_snr_db(shoal, noise_sources=source | {"depth_m": 2030})
    assert quiet_db - level_db == pytest.approx(10 * math.log10(1 + 9), abs=0.03)
    assert quiet_db - deep_db == pytest.approx(10 * math.log10(1 + 9 / 5), abs=0.03)
    assert measure_snr_db(shoal, noise_sources=source, obstacles=island) == quiet_db


@pytest.mark.parametrize(
    ("modem", "has_ranging"), [("nm3", True), ("seatrac", False), ("m64", False)]
)
def test_a_broadcast_corrects_navigation_only_if_the_modem_ranges(shoal, modem, has_ranging):
    beacon = {"id": "beacon", "model": "buoy", "navigation": {"fix_every_s": 10}}
    script = [
        {"at_s": 100 * leg, "heading_deg": 90 * leg % 360, "speed_mps": 1} for leg in range(9)
    ]
    vehicle = {
        "start": {"north_m": -50, "east_m": -80, "speed_mps": 1},
        "navigation": {"grade": "compass"},
        "script": script,
    }
    scenario = {
        "version": 1,
        "duration_s": 900,
        "ocean": {"current": {"east_mps": 0.05}},
        "channel": {"modem": modem},
        "vehicles": [beacon, vehicle],
    }
    (aided,) = shoal.batch(shoal.write_scenario(scenario), "1")
    del beacon["navigation"]
    (unaided,) = shoal.batch(shoal.write_scenario(scenario), "1")
    error_ratio = float(aided["navigation_error_m"]) / float(unaided["navigation_error_m"])
    assert (error_ratio < 0.7) == has_ranging


def test_a_listening_m16_draws_less_than_its_lowest_transmit_power(shoal):
    scenario = {"duration_s": 3600, "channel": {"modem": "m16"}, "vehicles": [{"model": "buoy"}]}
    (row,) = shoal.batch(shoal.write_scenario(scenario), "1")
    assert float(row["modem_energy_wh"]) == pytest.approx(0.1)
