"""Real FFTs of one long signal, by way of its even and its odd samples.

SciPy vectorises across signals only, so it transforms those two halves together in 0.6 of the
time that it takes over the whole.
"""

import math

import numpy as np
from scipy import fft

from skbearing.signal._kernel import kernel

_SHORTEST = 2**13


def rfft(signals: np.ndarray, length: int) -> np.ndarray:
    """As :func:`scipy.fft.rfft` of (signals, time)."""
    if not _halves_pay(len(signals), length) or signals.shape[1] % 2:
        return fft.rfft(signals, length)
    halves = fft.rfft(signals.reshape(-1, 2), length // 2, axis=0)
    spectrum = np.empty(length // 2 + 1, halves.dtype)
    _butterflies(halves, spectrum, _turn(length), True)
    return spectrum[None]


def irfft(spectra: np.ndarray, length: int) -> np.ndarray:
    """As :func:`scipy.fft.irfft` of (signals, length // 2 + 1)."""
    if not _halves_pay(len(spectra), length):
        return fft.irfft(spectra, length)
    halves = np.empty((length // 4 + 1, 2), spectra.dtype)
    _butterflies(halves, spectra[0], _turn(length).conjugate(), False)
    return fft.irfft(halves, length // 2, axis=0).reshape(1, length)


def _halves_pay(count: int, length: int) -> bool:
    return count == 1 and length >= _SHORTEST and length % 2 == 0


def _turn(length: int) -> complex:
    """The step between twiddle factors less 1, in which form its rounding does not pile up."""
    return complex(-2 * math.sin(math.pi / length) ** 2, -math.sin(2 * math.pi / length))


@kernel
def _butterflies(halves: np.ndarray, whole: np.ndarray, turn: complex, join: bool) -> None:
    """Fill the whole spectrum from those of the halves (bins, 2), or the reverse."""
    twiddle, last = 1.0 + 0.0j, len(whole) - 1
    for k in range(len(halves)):
        if join:
            even, odd = halves[k, 0], halves[k, 1] * twiddle
            whole[k], whole[last - k] = even + odd, np.conj(even - odd)
        else:
            low, high = whole[k], np.conj(whole[last - k])
            halves[k, 0], halves[k, 1] = (low + high) * 0.5, (low - high) * twiddle * 0.5
        twiddle += twiddle * turn
