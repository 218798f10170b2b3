"""The published iteration of variational mode decomposition, on real DCT coefficients.

The spectrum of a mirrored signal is its DCT-II times a fixed phase, and every update multiplies
by real numbers. So the iteration runs on N real numbers at frequencies k / 2N. A position is
such a frequency times sqrt(alpha), which gives every mode's filter a width of 1.
"""

from typing import NamedTuple

import numpy as np

from skbearing.signal._kernel import kernel

# Bins that all modes pass over before the next ones, so that long signals stay in cache.
_BLOCK = 2048


class Lines(NamedTuple):
    """Spectra, in the float type that is worked in."""

    amplitudes: np.ndarray
    """Of shape (rows, bins)."""
    positions: np.ndarray
    """Of that shape, or one row for all."""


class Fit(NamedTuple):
    """Where an iteration ended."""

    modes: np.ndarray
    """Coefficients, of shape (rows, modes, bins)."""
    sums: np.ndarray
    """Each mode's power and its second moment about the centre, of shape (rows, modes, 2)."""
    converged: np.ndarray


def sweep(
    lines: Lines, centres: np.ndarray, limits: np.ndarray, dc: bool, max_iter: int, tau: float
) -> Fit:
    """Start from empty modes, and move the centres (rows, modes) in place.

    A row stops when the squared change of its modes is within its limit, which in float32 a second
    sweep must confirm.
    """
    fit = _run(lines, centres, limits, dc, max_iter, tau, 0.0)
    arms = lines.positions[:, None] - centres.astype(fit.modes.dtype)[..., None]
    arms *= fit.modes
    fit.sums[..., 1] = np.vecdot(arms, arms)
    return fit


def settle(
    lines: Lines, centres: np.ndarray, limits: np.ndarray, dc: bool, max_iter: int, step: float
) -> None:
    """Sweep for the centres alone, and only until each moves less than ``step``."""
    _run(lines, centres, limits, dc, max_iter, 0.0, step)


def _run(
    lines: Lines,
    centres: np.ndarray,
    limits: np.ndarray,
    dc: bool,
    max_iter: int,
    tau: float,
    least_step: float,
) -> Fit:
    amplitudes, (n_rows, n_modes) = lines.amplitudes, centres.shape
    modes = np.zeros((n_rows, n_modes, amplitudes.shape[1]), amplitudes.dtype)
    duals = np.zeros(amplitudes.shape if tau else (0, 0), amplitudes.dtype)
    sums, converged = np.zeros((n_rows, n_modes, 2)), np.zeros(n_rows, bool)
    state = amplitudes.copy(), duals, lines.positions, centres, modes, sums, converged
    _sweep(*state, limits, int(dc), max_iter, tau / 2, least_step)
    return Fit(modes, sums, converged)


@kernel
def _sweep(
    residuals: np.ndarray,
    duals: np.ndarray,
    positions: np.ndarray,
    centres: np.ndarray,
    modes: np.ndarray,
    sums: np.ndarray,
    converged: np.ndarray,
    limits: np.ndarray,
    n_held: int,
    max_iter: int,
    half_tau: float,
    least_step: float,
) -> None:
    real = modes.dtype.type
    n_rows, n_modes, n_bins = modes.shape
    one = real(1.0)
    for row in range(n_rows):
        unconfirmed = modes.itemsize == 4
        for _ in range(max_iter):
            change, settled = 0.0, True
            for start in range(0, n_bins, _BLOCK):
                block = slice(start, start + _BLOCK)
                residual, position = residuals[row, block], positions[row % len(positions), block]
                for k in range(n_modes):
                    mode, centre = modes[row, k, block], real(centres[row, k])
                    power = moment = moved = real(0.0)
                    for i in range(len(mode)):
                        old, offset = mode[i], position[i] - centre
                        target = residual[i] + old
                        mode[i] = new = target / (one + offset * offset)
                        residual[i] = target - new
                        power += new * new
                        moment += new * new * offset
                        moved += (new - old) * (new - old)
                    change += moved
                    total, earlier = sums[row, k], start > 0
                    total[0] = whole = power + total[0] * earlier
                    total[1] = pull = moment + total[1] * earlier
                    if (start + _BLOCK >= n_bins) & (k >= n_held) & (whole > 0.0):
                        step = pull / whole
                        centres[row, k] = centre + step
                        settled &= abs(step) < least_step
                if half_tau:
                    dual = duals[row, block]
                    for i in range(len(dual)):
                        ascent = real(half_tau) * (residual[i] + dual[i])
                        dual[i] -= ascent
                        residual[i] += ascent
            converged[row] = small = change <= limits[row]
            if (small & ~unconfirmed) | (settled & (least_step > 0.0)):
                break
            unconfirmed &= ~small
