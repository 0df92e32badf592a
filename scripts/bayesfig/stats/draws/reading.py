"""Reading a draws file, of this format or an earlier one. The groups that are there only for ArviZ are not read."""

import json
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np

from bayesfig.core.errors import UserError
from bayesfig.stats import distributions
from bayesfig.stats.draws.layout import FORMAT_VERSION, THINNED, positions_by_variable, stored_name, stretches
from bayesfig.stats.draws.values import Draws, Parameter
from bayesfig.stats.summaries import Discrete, Exact, Gridded, Marginal


def load(path: Path) -> Draws:
    """Return the draws in a file, with their prior draws, known marginals and diagnostics."""
    with h5py.File(path) as file:
        if file.attrs["bayesfig_format"] > FORMAT_VERSION:
            raise UserError(f"{path} was written by a newer bayesfig")
        parameters, diagnostics = _read_index(file)
        draws = _read_group(file["posterior"], parameters)
        if THINNED in file:
            numbers = file[THINNED]["draw"][()]
            draws = replace(_read_group(file[THINNED], parameters), unthinned=draws, numbers=numbers)
        draws.diagnostics = diagnostics
        draws.about = json.loads(file.attrs["about"])
        if "prior" in file:
            draws.prior = _read_group(file["prior"], parameters).values
        if "proposals" in file:
            draws.proposals = file["proposals"]["proposal"][()]
        if "marginals" in file:
            draws.known = _read_marginals(file["marginals"], parameters)
    return draws


def _read_index(file: h5py.File) -> tuple[list[Parameter], dict[str, dict[str, float]]]:
    """Return the parameters in their order, and the diagnostics of those that have any."""
    parameters = []
    diagnostics = {}
    for variable, bounds, level, diagnosed in json.loads(file.attrs["parameters"]):
        parameter = Parameter(variable, tuple(bounds), level)
        parameters.append(parameter)
        if diagnosed:
            diagnostics[parameter.name] = diagnosed
    return parameters, diagnostics


def _read_group(group: h5py.Group, parameters: list[Parameter]) -> Draws:
    """Return the draws of those parameters that a group holds."""
    stored = {}
    for variable in positions_by_variable(parameters):
        if stored_name(variable) in group:
            stored[variable] = group[stored_name(variable)]
    held = [parameter for parameter in parameters if parameter.variable in stored]
    chains, length = next(iter(stored.values())).shape[:2]
    values = np.empty((len(held), chains, length), np.result_type(*{each.dtype for each in stored.values()}))
    for variable, positions in positions_by_variable(held).items():
        for stretch in stretches(chains, length, len(positions)):
            values[positions, :, stretch] = np.moveaxis(np.atleast_3d(stored[variable][:, stretch]), -1, 0)
    return Draws(held, values)


def _read_marginals(group: h5py.Group, parameters: list[Parameter]) -> dict[str, Marginal]:
    bounds = {parameter.name: parameter.bounds for parameter in parameters}
    marginals = {}
    for variable in group.values():
        if "parameter" in variable.attrs:  # The others are coordinates.
            name = variable.attrs["parameter"]
            marginals[name] = _read_marginal(variable, bounds[name])
    return marginals


def _read_marginal(variable: h5py.Dataset, bounds: tuple[float, float]) -> Marginal:
    if "distribution" in variable.attrs:
        return Exact(distributions.parse(str(variable.attrs["distribution"])))
    if len(variable) == 2:
        values, masses = variable[()]
        return Discrete(values, masses)
    values, masses, densities = variable[()]
    return Gridded(values, densities, masses, bounds)
