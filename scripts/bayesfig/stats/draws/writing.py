"""Writing a draws file. It is written with h5netcdf, since xarray takes longer to import than most models to fit."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

import h5netcdf
import h5py
import numpy as np

from bayesfig.core.arrays import Array
from bayesfig.stats.draws.layout import FORMAT_VERSION, THINNED, positions_by_variable, stored_name, stretches
from bayesfig.stats.draws.values import Draws, Parameter
from bayesfig.stats.summaries import Discrete, Exact, Gridded, Marginal

# The labels along each of a variable's dimensions, in order: a list of words, or whole numbers.
Coordinates = Mapping[str, list[str] | range | Array]


@dataclass(frozen=True)
class Variable:
    """A named array for a group that only ArviZ reads, such as `log_likelihood`."""

    name: str
    values: Array
    coordinates: Coordinates


def save(draws: Draws, destination: Path | BytesIO, groups: Mapping[str, Variable]) -> None:
    """Write draws, and then the further `groups`, each of which has one variable."""
    index = []
    for parameter in draws.parameters:
        index.append([parameter.variable, parameter.bounds, parameter.level, draws.diagnostics.get(parameter.name)])

    with h5netcdf.File(destination, "w") as file:
        file.attrs["bayesfig_format"] = FORMAT_VERSION
        file.attrs["about"] = json.dumps(draws.about)
        file.attrs["parameters"] = json.dumps(index)
        whole = draws.unthinned or draws
        _write_parameters(file.create_group("posterior"), whole.parameters, whole.values)
        if draws.unthinned:
            _write_parameters(file.create_group(THINNED), draws.parameters, draws.values, draws.numbers)
        if draws.prior is not None:
            _write_parameters(file.create_group("prior"), draws.parameters[: len(draws.prior)], draws.prior)
        if draws.known:
            _write_marginals(file.create_group("marginals"), draws.known)
        if draws.proposals is not None:
            size, length = draws.proposals.shape
            coordinates = {"coordinate": range(size), "draw": range(length)}
            _write(file.create_group("proposals"), "proposal", draws.proposals, coordinates)
        for name, variable in groups.items():
            _write(file.create_group(name), variable.name, variable.values, variable.coordinates)


def _write(group: h5netcdf.Group, name: str, values: Array, coordinates: Coordinates) -> h5netcdf.Variable:
    """Write one variable, and those of its dimensions that the group does not have yet."""
    _write_dimensions(group, coordinates)
    return group.create_variable(stored_name(name), tuple(coordinates), data=values)


def _write_dimensions(group: h5netcdf.Group, coordinates: Coordinates) -> None:
    for dimension, labels in coordinates.items():
        if dimension in group.dimensions:
            continue
        group.dimensions[dimension] = len(labels)
        if isinstance(labels, list):
            group.create_variable(dimension, (dimension,), h5py.string_dtype(), data=np.array(labels, object))
        else:
            group.create_variable(dimension, (dimension,), data=np.array(labels, np.int64))


def _write_parameters(
    group: h5netcdf.Group, parameters: list[Parameter], values: Array, numbers: Array | None = None
) -> None:
    """Write draws that are (parameter, chain, draw), with the members of each vector as one variable.

    `numbers` labels the draws, if they are not all that there are.
    """
    _, chains, length = values.shape
    sample: Coordinates = {"chain": range(chains), "draw": range(length) if numbers is None else numbers}
    for variable, positions in positions_by_variable(parameters).items():
        if parameters[positions[0]].level is None:
            _write(group, variable, values[positions[0]], sample)
            continue
        levels = [str(parameters[position].level) for position in positions]
        coordinates = {**sample, stored_name(f"{variable}_level"): levels}
        _write_dimensions(group, coordinates)
        stored = group.create_variable(stored_name(variable), tuple(coordinates), values.dtype)
        for stretch in stretches(chains, length, len(positions)):
            stored[:, stretch] = np.moveaxis(values[positions, :, stretch], 0, -1)


def _write_marginals(group: h5netcdf.Group, marginals: dict[str, Marginal]) -> None:
    for position, (parameter, marginal) in enumerate(marginals.items()):
        name = f"marginal_{position}"
        if isinstance(marginal, Exact):
            variable = _write(group, name, np.array(np.nan), {})
            variable.attrs["distribution"] = str(marginal.distribution)
        else:
            assert isinstance(marginal, Discrete | Gridded)
            variable = _write_points(group, name, marginal)
        variable.attrs["parameter"] = parameter


def _write_points(group: h5netcdf.Group, name: str, marginal: Discrete | Gridded) -> h5netcdf.Variable:
    columns = {"value": marginal.values, "mass": marginal.masses}
    if isinstance(marginal, Gridded):
        columns["density"] = marginal.densities
    points = len(marginal.values)
    # Dimensions are slow to make, so they are named by their length, and marginals of one shape share them.
    coordinates: Coordinates = {f"column_{len(columns)}": list(columns), f"point_{points}": range(points)}
    return _write(group, name, np.array(list(columns.values())), coordinates)
