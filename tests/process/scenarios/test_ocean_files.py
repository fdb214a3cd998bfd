"""Equivalent NetCDF encodings of one current field give a drifter the same velocity."""

import cftime
import netCDF4
import numpy as np
import pytest
from netcdf_files import EAST, LAT, LON, NORTH, write_bathymetry, write_netcdf

AXIS_ORDER = ("time", "depth", "lat", "lon")
START = "2024-03-01T06:00:00Z"


def compute_current_mps(hours, depth, lat, lon):
    """Returns a current in m/s that is linear on every axis, so that interpolation is exact."""
    return 0.1 + 0.01 * hours - 0.004 * depth + 0.2 * (lat - 33) + 0.3 * (lon + 118)


# The current at START (hour 6), at 15 m depth, at the origin.
EXPECTED_MPS = compute_current_mps(6, 15, 33.1, -117.9)


class CurrentFile:
    """A baseline NetCDF current file that a test modifies before writing it."""

    def __init__(self):
        self.axes = {
            "time": (np.array([0.0, 12, 24]), {"units": "hours since 2024-03-01"}),
            "depth": (np.array([0.0, 10, 40]), {"units": "m", "positive": "down"}),
            "lat": (np.linspace(32, 34, 9), LAT),
            "lon": (np.linspace(-119, -117, 9), LON),
        }
        self.values = compute_current_mps(
            *np.meshgrid(*(self.axes[name][0] for name in AXIS_ORDER), indexing="ij")
        )
        self.axis_order, self.format = AXIS_ORDER, "NETCDF4"
        self.names, self.attributes = ("uo", "vo"), [EAST, NORTH]

    def set_axis(self, name, values, attributes=None):
        self.axes[name] = (np.asarray(values), attributes or self.axes[name][1])

    def set_field(self, values, **attributes):
        self.values = values
        self.attributes = [existing | attributes for existing in self.attributes]

    def write(self, directory):
        axes = {name: self.axes[name] for name in self.axis_order}
        pairs = zip(self.names, self.attributes, strict=False)
        fields = {name: (self.axis_order, self.values, attributes) for name, attributes in pairs}
        return write_netcdf(directory / "current.nc", axes, fields, self.format)


def leave_unchanged(current_file):
    pass


def encode_as_hycom(current_file):
    current_file.names = ("water_u", "water_v")
    current_file.format = "NETCDF3_CLASSIC"
    current_file.set_axis("lon", current_file.axes["lon"][0] + 360)
    hours_since_2000 = (np.datetime64("2024-03-01T00") - np.datetime64("2000-01-01T00")).astype(
        float
    )
    current_file.set_axis(
        "time", hours_since_2000 + np.array([0, 12, 24]), {"units": "hours since 2000-01-01 0:0"}
    )
    packed = np.round((current_file.values - 1) * 1000).astype("i2")
    packed[:, :, 0] = -30000
    current_file.set_field(packed, scale_factor=0.001, add_offset=1.0, _FillValue=-30000)


def reverse_axes(current_file):
    for name in AXIS_ORDER:
        current_file.set_axis(name, current_file.axes[name][0][::-1])
    current_file.values = np.flip(current_file.values)


def transpose_axes(current_file):
    current_file.axis_order = ("lon", "time", "lat", "depth")
    current_file.values = current_file.values.transpose(3, 0, 2, 1)


def convert_units(current_file):
    current_file.set_axis(
        "depth", current_file.axes["depth"][0] / -0.3048, {"units": "feet", "positive": "up"}
    )
    current_file.set_field(current_file.values * 100, units="cm/s")


def remove_attributes(current_file):
    current_file.attributes = [{}, {}]
    for name in ("lat", "lon", "depth"):
        current_file.axes[name] = (current_file.axes[name][0], {})


def remove_time_and_depth(current_file):
    current_file.axis_order = ("lat", "lon")
    current_file.values = compute_current_mps(
        6, 15, current_file.axes["lat"][0][:, None], current_file.axes["lon"][0]
    )


def add_stale_valid_range(current_file):
    current_file.axes["time"][1]["valid_max"] = 0.0
    current_file.set_field(current_file.values.astype("f4"), valid_min=5.0, _FillValue=np.nan)


def pack_as_unsigned(current_file):
    packed = np.round((current_file.values + 2) * 20_000).clip(0, 65535).astype("u2").view("i2")
    current_file.set_field(packed, scale_factor=5e-5, add_offset=-2.0, _Unsigned="true")


def write_drifter_scenario(shoal, current_file, ocean=None, **overrides):
    origin = {"lat_deg": 33.1, "lon_deg": -117.9}
    current = {"file": current_file.write(shoal.directory)}
    return shoal.write_scenario(
        {
            "duration_s": 1,
            "ocean": {"origin": origin, "start_time": START, "current": current} | (ocean or {}),
            "vehicles": [{"model": "drifter", "start": {"depth_m": 15}}],
        }
        | overrides
    )


def measure_drift_mps(shoal, scenario_file):
    last_row = shoal.run(scenario_file, "--in-process").read_table("tracks")[-1]
    return float(last_row["east_m"]), float(last_row["north_m"])


@pytest.mark.parametrize(
    "modify",
    [
        leave_unchanged,
        encode_as_hycom,
        reverse_axes,
        transpose_axes,
        convert_units,
        remove_attributes,
        remove_time_and_depth,
        add_stale_valid_range,
        pack_as_unsigned,
    ],
)
def test_equivalent_encodings_give_the_same_drift(shoal, modify):
    current_file = CurrentFile()
    modify(current_file)
    assert measure_drift_mps(shoal, write_drifter_scenario(shoal, current_file)) == pytest.approx(
        [EXPECTED_MPS] * 2, abs=1e-4
    )


@pytest.mark.parametrize(
    ("units", "calendar"),
    [
        ("days since 0001-01-01 00:00:00", "standard"),
        ("days since 0001-01-01 00:00:00", "proleptic_gregorian"),
        ("milliseconds since 1970-01-01T00:00:00Z", "gregorian"),
        ("minutes since 1992-10-8 15:15:42.5 -06:00", "standard"),
        ("days since 1850-1-1", "noleap"),
        ("days since 1850-1-1", "all_leap"),
        ("hours since 1900-02-30", "360_day"),
        ("days since 1800-01-01", "julian"),
    ],
)
def test_time_units_match_cftime(shoal, units, calendar):
    current_file = CurrentFile()
    dates = [cftime.datetime(2024, 3, 1 + h // 24, h % 24, calendar=calendar) for h in (0, 12, 24)]
    time_values = np.array(cftime.date2num(dates, units, calendar), float)
    current_file.set_axis("time", time_values, {"units": units, "calendar": calendar})
    assert measure_drift_mps(shoal, write_drifter_scenario(shoal, current_file))[
        0
    ] == pytest.approx(EXPECTED_MPS, abs=1e-4)


def test_digest_is_independent_of_longitude_convention_and_time_zone(shoal):
    def run_and_get_digest(lon_deg, start_time):
        ocean = {"origin": {"lat_deg": 33, "lon_deg": lon_deg}, "start_time": start_time}
        return shoal.run(write_drifter_scenario(shoal, CurrentFile(), ocean), "--in-process").digest

    assert run_and_get_digest(-118, START) == run_and_get_digest(242, "2024-02-29 22:00:00-08:00")


@pytest.mark.parametrize("longitudes", [np.arange(0.0, 360), np.r_[0.0:4, 357:360]])
def test_longitudes_from_0_to_360_wrap_at_the_prime_meridian(shoal, longitudes):
    current_file = CurrentFile()
    current_file.axis_order = ("lat", "lon")
    current_file.set_axis("lon", longitudes)
    current_file.values = np.tile(np.where(longitudes == 359, 1.0, 0), (9, 1))
    scenario_file = write_drifter_scenario(
        shoal, current_file, {"origin": {"lat_deg": 33, "lon_deg": -0.25}}
    )
    assert measure_drift_mps(shoal, scenario_file)[0] == pytest.approx(0.25, abs=1e-4)


def mask_origin_as_land(current_file):
    current_file.values[:, :, 4:6, 4:6] = np.nan


def use_undeclared_fill_value(current_file):
    current_file.values[:] = -9999


def remove_northward_component(current_file):
    current_file.names = ("uo",)


def use_projected_axis(current_file):
    current_file.set_axis("lon", np.arange(9) * 800.0, {"units": "m", "axis": "X"})


def use_rotated_grid(current_file):
    current_file.set_axis(
        "lat", current_file.axes["lat"][0], {"standard_name": "grid_latitude", "units": "degrees"}
    )


def use_sigma_levels(current_file):
    attributes = {"standard_name": "ocean_sigma_coordinate", "formula_terms": "sigma: depth"}
    current_file.set_axis("depth", [-0.1, -0.5, -0.9], attributes)


def add_ensemble_axis(current_file):
    current_file.axes["member"] = ([1, 2, 3], {})
    current_file.axis_order = ("member", *AXIS_ORDER[1:])


def use_incompatible_units(current_file):
    current_file.set_field(current_file.values, units="kg")


def remove_time_epoch(current_file):
    current_file.set_axis("time", [0.0, 1, 2], {"units": "hours"})


def use_single_unrelated_time(current_file):
    current_file.set_axis("time", [500.0])
    current_file.values = current_file.values[:1]


@pytest.mark.parametrize(
    ("modify", "flag", "expected_message"),
    [
        (leave_unchanged, "ocean.origin.lat_deg=35", "latitudes 31.8750 to 34.1250"),
        (leave_unchanged, "area={north_m: 200000}", "`area`, at"),
        (leave_unchanged, "vehicles.0.start.north_m=300000", "outside `area`"),
        (
            leave_unchanged,
            "ocean.start_time=2024-02-29",
            "covers 2024-03-01T00:00:00Z to 2024-03-02T00",
        ),
        (leave_unchanged, "duration_s=70000", "to 2024-03-02T01:26:40Z, is outside"),
        (leave_unchanged, "ocean.start_time=1 March", "expected a date"),
        (leave_unchanged, "ocean.start_time=2023-02-29", "expected a date"),
        (leave_unchanged, "vehicles.0.start.depth_m=100", "deepest level is at 40 m"),
        (leave_unchanged, "ocean.current.east_variable=u", "its fields are: uo, vo"),
        (leave_unchanged, "ocean.current.file=absent.nc", "absent.nc cannot be read: No such file"),
        (leave_unchanged, "ocean.current.file=scenario.yaml", "cannot be read as NetCDF"),
        (leave_unchanged, "ocean.water.file=current.nc", "has no temperature"),
        (leave_unchanged, "ocean={current: {file: current.nc}}", "expected an ocean.origin"),
        (mask_origin_as_land, "seed=1", "fill values"),
        (use_undeclared_fill_value, "seed=1", "fill values"),
        (remove_northward_component, "seed=1", "has no northward current"),
        (use_projected_axis, "seed=1", "lacks axes of latitude and longitude"),
        (use_rotated_grid, "seed=1", "lacks axes of latitude and longitude"),
        (use_sigma_levels, "seed=1", "terrain-following"),
        (add_ensemble_axis, "seed=1", "along `member`"),
        (use_incompatible_units, "seed=1", "`kg`, which does not convert to m/s"),
        (remove_time_epoch, "seed=1", "not in a CF unit of time"),
        (use_single_unrelated_time, "seed=1", "holds only the time 2024-03-21T20:00:00Z"),
    ],
)
def test_missing_or_unsupported_data_is_rejected(shoal, modify, flag, expected_message):
    current_file = CurrentFile()
    modify(current_file)
    job = shoal("check", write_drifter_scenario(shoal, current_file), "--set", flag, status=2)
    assert expected_message in job.stderr


@pytest.mark.parametrize(
    "file_format", ["NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA", "NETCDF4"]
)
def test_truncated_file_is_rejected(shoal, file_format):
    current_file = CurrentFile()
    current_file.format = file_format
    scenario_file = write_drifter_scenario(shoal, current_file)
    path = shoal.directory / "current.nc"
    shoal("check", scenario_file)
    path.write_bytes(path.read_bytes()[:-1])
    assert "current.nc" in shoal("check", scenario_file, status=2).stderr


def test_leaving_the_data_extent_fails_the_run(shoal):
    current_file = CurrentFile()
    current_file.values[:] = 2
    scenario_file = write_drifter_scenario(
        shoal, current_file, duration_s=3000, area={"north_m": 1000, "east_m": 1000}
    )
    job = shoal("run", scenario_file, "--in-process", "--out", "out", status=1)
    assert "auv left the known water at 75" in job.stderr
    assert shoal.open_run("out").summary["outcome"] == "failed"


def test_only_the_required_hyperslab_of_a_global_file_is_read(shoal):
    """Only the hyperslab is written. The full 7 GB variable would exceed the reader's limit."""
    with netCDF4.Dataset(shoal.directory / "global.nc", "w") as file:
        for name, span, attributes in ("lat", 90, LAT), ("lon", 180, LON):
            file.createDimension(name, 480 * span)
            file.createVariable(name, "f8", (name,)).setncatts(attributes)
            file[name][:] = (np.arange(480 * span) + 0.5) / 240 - span
        elevation = file.createVariable("elevation", "i2", ("lat", "lon"), chunksizes=(240, 240))
        elevation[21_360:21_840, 42_960:43_440] = -75
    ocean = {"origin": {"lat_deg": 0, "lon_deg": 0}, "bathymetry": {"file": "global.nc"}}
    run = shoal.run(shoal.write_scenario({"duration_s": 1, "ocean": ocean}), "--in-process")
    assert run.summary["metrics"]["min_altitude_m"] == pytest.approx(55)


def test_current_below_the_deepest_valid_level_uses_that_level(shoal):
    current_file = CurrentFile()
    current_file.values[:, 2] = np.nan
    vehicles = [{"model": "drifter", "start": {"depth_m": 45}}]
    scenario_file = write_drifter_scenario(shoal, current_file, vehicles=vehicles)
    assert "fill values" in shoal("check", scenario_file, status=2).stderr
    bathymetry = {
        "file": write_bathymetry(shoal.directory / "coast.nc", np.full((9, 9), -60.0), 33.1, -117.9)
    }
    scenario_file = write_drifter_scenario(
        shoal, current_file, {"bathymetry": bathymetry}, vehicles=vehicles
    )
    assert measure_drift_mps(shoal, scenario_file)[0] == pytest.approx(
        compute_current_mps(6, 10, 33.1, -117.9), abs=1e-4
    )
