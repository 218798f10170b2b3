"""A network's inputs from one analysis of each window, and what training learns about them."""

from typing import Any

import numpy as np
import pandas as pd

from skbearing.core._input import as_batch
from skbearing.core.batch import Windows
from skbearing.core.bearing import PARTS
from skbearing.diagnosis._order_axes import order_axes
from skbearing.diagnosis._verdict import could_show_a_fault
from skbearing.diagnosis.features import analyses
from skbearing.nn._scaling import Arrays
from skbearing.nn._window_rows import WindowRows

NO_FAULT = len(PARTS)
# In mean strength. Sound bearings of one rig differ by about this much.
_TIE = 0.1


def evidence(estimator: Any, rows: WindowRows, n_bands: int, n_jobs: int | None) -> Arrays:
    """Analyse each window with an estimator's settings, and give:

    - spectra (axes, views, bins), as FaultOrderSpectrum gives them
    - sizes (axes, 2): the strength and the depth of each axis's family
    - shows: whether it could have shown a fault
    """
    batch = as_batch(rows)
    batch.fs = estimator.fs_

    def of_chunk(windows: Windows) -> list[tuple[Any, ...]]:
        found = (
            (order_axes(a, n_bands), could_show_a_fault(a)) for a in analyses(estimator, windows)
        )
        return [([a.spectra for a in axes], [a[1:] for a in axes], shows) for axes, shows in found]

    columns = zip(*(row for chunk in batch.map(of_chunk, n_jobs) for row in chunk), strict=True)
    names = "spectra", "sizes", "shows"
    return {name: np.array(x, np.float32) for name, x in zip(names, columns, strict=True)}


def strengths(inputs: Any) -> Any:
    """Of the bearing's own parts, as (windows, parts), from arrays or tensors. 1 is clear."""
    return inputs["sizes"][:, : len(PARTS), 0]


def states(inputs: Arrays) -> np.ndarray:
    """For each window, the number of the part that is clearest, or NO_FAULT."""
    parts = strengths(inputs)
    return np.where(parts.max(axis=1) >= 1, parts.argmax(axis=1), NO_FAULT)


def quiet_shares(inputs: Arrays, codes: np.ndarray, n_classes: int) -> np.ndarray:
    """The classes that show least, each with its share of their windows. Others get 0.

    Labels may have any names, so this is how the class of sound bearings is known. Several may
    show equally little, and none counts unless most of it has no clear fault.
    """
    by_class = pd.Series(np.minimum(strengths(inputs).max(axis=1), 1)).groupby(codes)
    means = by_class.mean()[by_class.median() < 1]
    counts = np.bincount(codes, np.isin(codes, means.index[means <= means.min() + _TIE]), n_classes)
    return counts / max(counts.sum(), 1)
