"""Writes configs/coastal.nc: a synthetic coast with a tide, in the format of Copernicus files.

A headland lies between the launch point and a bay with an island. The real location is open ocean.
"""

import sys
from pathlib import Path

import netCDF4
import numpy as np
from numpy.typing import NDArray

Field = NDArray[np.float64]

LAT_DEG, LON_DEG = 47.0, -30.0
NORTH_M_PER_DEG, EAST_M_PER_DEG = 111_171.0, 76_056.0
HALF_WIDTH_M = 4_600.0
TIDE_PERIOD_H = 12.42
FILL_VALUE = -32767


def compute_gaussian(
    north: Field, east: Field, centre: tuple[float, float], widths: tuple[float, float]
) -> Field:
    return np.exp(-(((north - centre[0]) / widths[0]) ** 2) - ((east - centre[1]) / widths[1]) ** 2)


def compute_elevation(north: Field, east: Field) -> Field:
    """Returns the elevation in metres of a shelf, eastern shore, headland, island and bank."""
    shore = 3000 + 250 * np.sin(north / 700) + 90 * np.sin(north / 230)
    shelf = 55 * np.tanh((east - shore) / 1100)
    headland = 85 * compute_gaussian(north, east, (-700, 2000), (520, 2500))
    island = 75 * compute_gaussian(north, east, (2200, 900), (300, 380))
    bank = 46 * compute_gaussian(north, east, (-100, -1500), (450, 300))
    result: Field = shelf + headland + island + bank
    return result


def add_axis(
    file: netCDF4.Dataset, name: str, values: Field, standard_name: str, units: str
) -> None:
    file.createDimension(name, len(values))
    axis = file.createVariable(name, "f8", (name,))
    axis.setncatts({"standard_name": standard_name, "units": units})
    axis[:] = values


def add_horizontal_axes(
    file: netCDF4.Dataset, names: tuple[str, str], node_count: int
) -> tuple[Field, Field]:
    offsets_m = np.linspace(-HALF_WIDTH_M, HALF_WIDTH_M, node_count)
    add_axis(file, names[0], LAT_DEG + offsets_m / NORTH_M_PER_DEG, "latitude", "degrees_north")
    add_axis(file, names[1], LON_DEG + offsets_m / EAST_M_PER_DEG, "longitude", "degrees_east")
    north, east = np.meshgrid(offsets_m, offsets_m, indexing="ij")
    return north, east


def add_field(
    file: netCDF4.Dataset,
    name: str,
    axes: tuple[str, ...],
    values: Field,
    attributes: tuple[str, str, float],
) -> None:
    field = file.createVariable(name, "i2", axes, zlib=True, complevel=9, fill_value=FILL_VALUE)
    field.setncatts(dict(zip(("standard_name", "units", "scale_factor"), attributes, strict=True)))
    field[:] = np.ma.array(np.nan_to_num(values), mask=np.isnan(values))


def add_water_fields(file: netCDF4.Dataset) -> None:
    north, east = add_horizontal_axes(file, ("latitude", "longitude"), 24)
    depths, hours = np.array([0.0, 10, 25, 60]), np.arange(13.0)
    add_axis(file, "depth", depths, "depth", "m")
    add_axis(file, "time", hours, "time", "hours since 2024-06-01 00:00:00")
    depth, hour = depths[:, None, None], hours[:, None, None, None]

    # Extend the water mask inland of the charted coast, so that all charted water has a current.
    water_mask = np.where(compute_elevation(north, east) < 25, 1.0, np.nan)

    # The tide follows the contours of a stream function, which bend around the headland.
    stream_function = east + 1500 * compute_gaussian(north, east, (-700, 1500), (1300, 1900))
    north_gradient, east_gradient = np.gradient(stream_function, north[:, 0], east[0])
    tide = 0.3 * np.cos(2 * np.pi * (hour - 1) / TIDE_PERIOD_H) * (1 - depth / 150) * water_mask
    axes = ("time", "depth", "latitude", "longitude")
    add_field(
        file, "uo", axes, -north_gradient * tide, ("eastward_sea_water_velocity", "m s-1", 0.005)
    )
    add_field(
        file, "vo", axes, east_gradient * tide, ("northward_sea_water_velocity", "m s-1", 0.005)
    )

    # Add a summer thermocline, and a river plume in the bay.
    temperature = (11 + 6 * np.exp(-((depth / 18) ** 2))) * water_mask
    salinity = (
        34 - 12 * compute_gaussian(north, east, (1800, 3000), (1500, 1800)) * np.exp(-depth / 12)
    ) * water_mask
    add_field(file, "thetao", axes[1:], temperature, ("sea_water_temperature", "degrees_C", 0.01))
    add_field(file, "so", axes[1:], salinity, ("sea_water_salinity", "1e-3", 0.01))


def main(path: Path) -> None:
    with netCDF4.Dataset(path, "w") as file:
        file.setncatts({"Conventions": "CF-1.8", "title": "An invented coast; not for navigation"})
        heights = compute_elevation(*add_horizontal_axes(file, ("lat", "lon"), 185))
        attributes = ("height_above_mean_sea_level", "m", 0.5)
        add_field(file, "elevation", ("lat", "lon"), heights, attributes)
        add_water_fields(file)


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "configs/coastal.nc"))
