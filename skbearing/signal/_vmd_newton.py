"""The fixed point of the VMD iteration without dual ascent, by Newton's method on the centres.

With the centres c given, the modes have a closed form. At the position x, let t = 1 / (x - c) for
each mode. A mode is the spectrum f times the gain g = t² / (1 + Σ t²), and VMD minimises the sum
over the bins of f² / (1 + Σ t²). Half its gradient is minus the moments Σ (f g)² (x - c), and half
its Hessian is 4 Σ (f g)² (x - c) g' t', with a prime for the second mode, less 3 Σ (f g)² on the
diagonal.
"""

import math

import numpy as np

from skbearing.signal._kernel import kernel
from skbearing.signal._vmd_sweeps import Fit, Lines

# In filter widths. A longer step may leap into another minimum than the sweeps would reach.
_LONGEST_STEP = 0.1
# By the size of a float. It keeps the powers of t in range where a centre lies on a bin.
_LEAST_OFFSETS = {4: 1e-9, 8: 1e-60}
_LEAST_CURVATURE = 1e-4  # over the mode's power


def descend(lines: Lines, centres: np.ndarray, limits: np.ndarray, dc: bool, max_iter: int) -> Fit:
    """Move the centres (rows, modes) in place, down to the nearest minimum.

    A row stops when a step would gain no more than its limit. A sweep gains at least the squared
    change of the modes, so this rule is stricter than theirs.
    """
    (n_rows, n_modes), n_bins = centres.shape, lines.amplitudes.shape[1]
    modes = np.empty((n_rows, n_modes, n_bins), lines.amplitudes.dtype)
    scratch = np.empty((n_modes + 2, n_bins), modes.dtype)
    sums, converged = np.empty((n_rows, n_modes, 2)), np.zeros(n_rows, bool)
    system = np.zeros((n_modes + 1, n_modes + 1))
    state = *lines, centres, modes, sums, converged, scratch, system
    _descend(*state, limits, int(dc), max_iter, _LEAST_OFFSETS[modes.itemsize])
    return Fit(modes, sums, converged)


@kernel
def _descend(
    amplitudes: np.ndarray,
    positions: np.ndarray,
    centres: np.ndarray,
    modes: np.ndarray,
    sums: np.ndarray,
    converged: np.ndarray,
    scratch: np.ndarray,
    system: np.ndarray,
    limits: np.ndarray,
    n_held: int,
    max_iter: int,
    least_offset: float,
) -> None:
    real = modes.dtype.type
    n_rows, n_modes, n_bins = modes.shape
    one, least = real(1.0), real(least_offset)
    # The system's last column is its right side, and its last row the solution.
    total, pull, steps = scratch[n_modes], scratch[n_modes + 1], system[n_modes]
    for row in range(n_rows):
        amplitude, position, limit = amplitudes[row], positions[row % len(positions)], limits[row]
        reach, taken, gain = _LONGEST_STEP, 0.0, 0.0
        for _ in range(max_iter):
            for k in range(n_modes):
                steps[k] = step = steps[k] if taken else 0.0  # not the last row's
                centres[row, k] = moved = centres[row, k] + taken * step
                inverse, centre = scratch[k], real(moved)
                for i in range(n_bins):
                    offset = position[i] - centre
                    inverse[i] = t = one / (offset + math.copysign(least, offset))
                    total[i] = t * t + (total[i] if k else one)
            onward = 0.0
            for k in range(n_modes):
                inverse, mode = scratch[k], modes[row, k]
                power = moment = spread = real(0.0)
                for i in range(n_bins):
                    t = inverse[i]
                    part = t / total[i]
                    arm = amplitude[i] * part  # the mode times its offset
                    mode[i] = value = arm * t
                    pull[i] = value * arm
                    inverse[i] = part * t * t
                    power += value * value
                    moment += value * arm
                    spread += arm * arm
                for j in range(k + 1):
                    other, product = scratch[j], real(0.0)
                    for i in range(n_bins):
                        product += pull[i] * other[i]
                    system[j, k] = system[k, j] = 4.0 * product - 3.0 * power * (j == k)
                system[k, n_modes], sums[row, k, 0], sums[row, k, 1] = moment, power, spread
                onward += steps[k] * moment
            # A step that ended well up the other side was too long for the quadratic model.
            if onward < -0.5 * gain:
                reach *= 0.25
            elif reach < _LONGEST_STEP:
                reach *= 2.0
            # Gauss-Jordan elimination. Pivots are made positive, so that the step leads downhill.
            gain = 0.0
            for k in range(n_held, n_modes):
                equation = system[k]
                equation[k] = pivot = abs(equation[k]) + _LEAST_CURVATURE * sums[row, k, 0] + limit
                gain += equation[n_modes] * equation[n_modes] / pivot
                for j in range(n_modes):
                    factor = system[j, k] / pivot * (j != k)
                    for column in range(k + 1, n_modes + 1):
                        system[j, column] -= factor * equation[column]
            if gain <= limit:
                converged[row] = True
                break
            taken = 1.0
            for k in range(n_held, n_modes):
                steps[k] = step = system[k, n_modes] / system[k, k]
                if taken * abs(step) > reach:
                    taken = reach / abs(step)
