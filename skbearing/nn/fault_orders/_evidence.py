"""A network's inputs from one analysis of each window, and what training learns about them."""

import warnings
from typing import Any

import numpy as np

from skbearing.core._input import as_batch
from skbearing.core.batch import Batch, Windows
from skbearing.core.bearing import PARTS
from skbearing.diagnosis._analysis import Analysis
from skbearing.diagnosis._conditions import conditions
from skbearing.diagnosis._order_axes import order_axes
from skbearing.diagnosis._tuning import TURNS_TO_NAME
from skbearing.diagnosis._verdict import blind_spots
from skbearing.diagnosis.fault_orders import FaultOrderSpectrum
from skbearing.diagnosis.features import analyses
from skbearing.nn._scaling import Arrays
from skbearing.nn._window_rows import WindowRows


def check_rows(spectrum: FaultOrderSpectrum, batch: Batch) -> None:
    """Refuse a row with no rate, speed or bearing, and warn of one that is too short."""
    known = (conditions(spectrum, batch, row) for row in range(len(batch)))
    turns = [
        x.shape[-1] / k["fs"] * k["rpm"] / 60 for x, k in zip(batch.rows, known, strict=True)
    ]
    if (fewest := min(turns)) < TURNS_TO_NAME:
        warnings.warn(
            f"{batch.name_row(turns.index(fewest))} covers only {fewest:.2g} turns of the shaft, "
            "too short to show a fault frequency. Use longer rows or segments.",
            stacklevel=4,
        )


def evidence(spectrum: FaultOrderSpectrum, rows: WindowRows, n_jobs: int | None) -> Arrays:
    """For each window:

    - spectra (axes, views, bins), as the transformer gives them
    - sizes (axes, 2): the strength and the depth of each axis's family
    - shows: whether it could have shown a fault
    """
    batch = as_batch(rows)
    batch.fs = spectrum.fs

    def of_chunk(windows: Windows) -> list[tuple[Any, ...]]:
        found = ((order_axes(a, spectrum.n_bands), _shows(a)) for a in analyses(spectrum, windows))
        return [([a.spectra for a in axes], [a[1:] for a in axes], shows) for axes, shows in found]

    columns = zip(*(row for chunk in batch.map(of_chunk, n_jobs) for row in chunk), strict=True)
    names = "spectra", "sizes", "shows"
    return {name: np.array(x, np.float32) for name, x in zip(names, columns, strict=True)}


def _shows(analysis: Analysis) -> bool:
    if analysis.spectra.envelope.turns < TURNS_TO_NAME:
        return False
    return max(analysis.scores.values()) >= 1 or not any(blind_spots(analysis))


def strengths(inputs: Any) -> Any:
    """Of the bearing's own parts, as (windows, parts), from arrays or tensors. From 1 it is clear."""
    return inputs["sizes"][:, : len(PARTS), 0]


def sound_class(inputs: Arrays, codes: np.ndarray) -> int | None:
    """The class that shows least, if most of it shows no clear fault and something else does.

    Labels may have any names, so this is how the class of sound bearings is known.
    """
    strongest = np.minimum(strengths(inputs).max(axis=1), 1)
    code = min(np.unique(codes), key=lambda code: strongest[codes == code].mean())
    is_sound = np.median(strongest[codes == code]) < 1 and strongest[codes != code].max(initial=0)
    return int(code) if is_sound == 1 else None
