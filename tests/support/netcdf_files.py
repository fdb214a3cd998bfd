"""Writes small NetCDF test files with the netCDF4 package."""

import netCDF4
import numpy as np

LAT = {"units": "degrees_north"}
LON = {"units": "degrees_east"}
EAST = {"standard_name": "eastward_sea_water_velocity", "units": "m s-1"}
NORTH = {"standard_name": "northward_sea_water_velocity", "units": "m s-1"}


def write_netcdf(path, axes, fields, file_format="NETCDF4"):
    """Writes a NetCDF file and returns its name.

    `axes` maps a name to (values, attributes), and `fields` maps a name to (axis names, values,
    attributes). Values are stored unmodified, regardless of any packing attributes.
    """
    with netCDF4.Dataset(path, "w", format=file_format) as file:
        for name, (values, _) in axes.items():
            file.createDimension(name, len(values))
        coordinate_variables = {name: ((name,), *axis) for name, axis in axes.items()}
        for name, (dimensions, values, attributes) in (coordinate_variables | fields).items():
            values = np.asarray(values)
            attributes = dict(attributes)
            fill_value = attributes.pop("_FillValue", None)
            variable = file.createVariable(name, values.dtype, dimensions, fill_value=fill_value)
            variable.set_auto_maskandscale(False)
            variable.setncatts(attributes)
            variable[...] = values
    return path.name


def write_bathymetry(path, elevation, lat=50.0, lon=-5.0):
    """Writes the grid `elevation`, with cells of 0.001 degrees, centred on (`lat`, `lon`)."""
    row_count, column_count = elevation.shape
    axes = {
        "lat": (lat + (np.arange(row_count) - (row_count - 1) / 2) / 1000, LAT),
        "lon": (lon + (np.arange(column_count) - (column_count - 1) / 2) / 1000, LON),
    }
    return write_netcdf(path, axes, {"elevation": (("lat", "lon"), elevation, {"units": "m"})})
