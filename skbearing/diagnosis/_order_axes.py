"""An analysis's lines, drawn on one axis for each part: the multiples of its fault frequency."""

from typing import NamedTuple

import numpy as np

from skbearing.core.bearing import PARTS
from skbearing.diagnosis import _tuning as tuning
from skbearing.diagnosis._analysis import Analysis
from skbearing.diagnosis._grading import Graded
from skbearing.diagnosis._signatures import OWN

AXES = (*PARTS, "foreign")
BINS_A_HARMONIC = 32
N_BINS = 144  # to half way past the fourth harmonic, which is about as far as the analysis looks
# The power over the noise at which a line gets half its depth. Noise seldom passes 7.
_HALF_SURE = 15
_MOST_SLIP = 0.25
_LOWEST_FOREIGN_ORDER = 1.3


class Axis(NamedTuple):
    """What one part shows."""

    spectra: np.ndarray  # (views, bins)
    strength: float  # of its family, where 1 is clear
    depth: float


def order_axes(analysis: Analysis, n_bands: int) -> list[Axis]:
    """One for each of AXES, in the view that shows it best; or in the whole band and in others."""
    bearing, lines = analysis.stretch.bearing, analysis.spectra.modulations
    assert bearing is not None
    unclaimed = _sure_depths(analysis, lines.amplitudes, lines.heights)
    for members in (g.family.members for g in analysis.graded):
        unclaimed[members[members >= 0]] = 0
    axes = []
    for name, graded in (analysis.parts | {"foreign": _foreign(analysis)}).items():
        order, share, depths = bearing.orders.get(name, np.inf), 0.0, unclaimed.copy()
        if graded:
            family, own = graded.family, name in PARTS
            share = graded.strength_for(name) / graded.strength if own else 1.0
            # Slip, or a speed that is a little off, would move the higher harmonics far.
            if not own or abs(family.order / order - 1) < _MOST_SLIP:
                order = family.order
            found = family.members >= 0
            sure = _sure_depths(analysis, family.amplitudes[found], family.heights[found])
            depths[family.members[found]] = share * sure
        bins = np.rint(lines.orders / order * BINS_A_HARMONIC).astype(int)
        shown = (bins > 0) & (bins < N_BINS)
        spectra = np.zeros((N_BINS, depths.shape[1]), np.float32)
        np.maximum.at(spectra, bins[shown], depths[shown])
        views = _views(analysis, spectra, graded, n_bands)
        sizes = (share * graded.strength, share * graded.depth) if graded else (0.0, 0.0)
        axes.append(Axis(spectra.T[views], *sizes))
    return axes


def _sure_depths(analysis: Analysis, amplitudes: np.ndarray, heights: np.ndarray) -> np.ndarray:
    heights = heights / max(1, analysis.spectra.envelope.turns / tuning.SURE_TURNS)
    return amplitudes * heights / (heights + _HALF_SURE)


def _foreign(analysis: Analysis) -> Graded | None:
    """The strongest family that could be another bearing's."""
    return next(
        (
            graded
            for graded in analysis.graded
            if graded.cause[0] not in (OWN, "shaft", "mains")
            and graded.family.order > _LOWEST_FOREIGN_ORDER
        ),
        None,
    )


def _views(
    analysis: Analysis, spectra: np.ndarray, graded: Graded | None, n_bands: int
) -> list[int]:
    """The best view; or its channel's whole band, then the best of each range of frequency."""
    combs = spectra[::BINS_A_HARMONIC].sum(axis=0)
    best = graded.view if graded else int(spectra.sum(axis=0).argmax())
    if not n_bands:
        return [best]
    combs[best] = np.inf
    channels, middles = analysis.spectra.channels, analysis.spectra.bands.mean(axis=1)
    views = np.flatnonzero(channels == channels[best])
    rising = views[np.argsort(middles[views], kind="stable")].repeat(n_bands)
    return [views[0], *(some[combs[some].argmax()] for some in np.split(rising, n_bands))]
