"""Anti-aliased change of sampling rate."""

from fractions import Fraction
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from skbearing.core._checks import check_positive
from skbearing.core._public import public
from skbearing.signal._kernel import as_signals, kernel

MAX_RATIO = 10_000
_HALF_WIDTH = 10  # of the filter, in periods of the lower rate
_VECTOR = 32  # taps that one turn of the compiled loop takes


@lru_cache(maxsize=16)
def _ratio(source_fs: float, fs: float) -> tuple[int, int]:
    ratio = Fraction(fs / source_fs)
    if not 1 / MAX_RATIO <= ratio <= MAX_RATIO:
        raise ValueError(f"{source_fs:g} Hz and {fs:g} Hz are over {MAX_RATIO} times apart.")
    reduced = min(ratio, 1 / ratio).limit_denominator(MAX_RATIO)
    return (reduced if ratio < 1 else 1 / reduced).as_integer_ratio()


@lru_cache(maxsize=16)
def _filter_bank(up: int, down: int, dtype: np.dtype) -> np.ndarray:
    """The filter of scipy.signal.resample_poly, as reversed taps for each of ``up`` phases."""
    from scipy.signal import firwin  # slow to import

    factor = max(up, down)
    taps = up * firwin(2 * _HALF_WIDTH * factor + 1, 1 / factor, window=("kaiser", 5.0))
    padded = np.pad(taps, (0, -len(taps) % (up * _VECTOR)))
    return np.ascontiguousarray(padded.reshape(-1, up).T[:, ::-1], dtype)


@public("skbearing.signal")
def resample(x: ArrayLike, source_fs: float, fs: float) -> np.ndarray:
    """Change the sampling rate with a polyphase low-pass filter.

    The result is that of :func:`scipy.signal.resample_poly` with ``padtype="mean"``: beyond its
    ends a signal is taken to stay at its mean, so an offset leaves no edge effect.

    Parameters
    ----------
    x : array-like of shape (..., time)
        Signals.
    source_fs, fs : float
        The present and the new rate, at most 10,000 times apart.

    Returns
    -------
    ndarray of shape (..., ceil(time * fs / source_fs))

    Examples
    --------
    >>> import numpy as np
    >>> from skbearing.signal import resample
    >>> resample(np.ones(4800), 48_000, 12_000).shape
    (1200,)
    """
    up, down = _ratio(check_positive("source_fs", source_fs), check_positive("fs", fs))
    signals, leading = as_signals(x)
    if up == down:
        return signals.reshape(*leading, -1).copy()
    out = np.empty((len(signals), -(-signals.shape[1] * up // down)), signals.dtype)
    bank = _filter_bank(up, down, signals.dtype)
    padded = np.zeros(signals.shape[1] + 2 * bank.shape[1], signals.dtype)
    _filter(signals, bank, down, _HALF_WIDTH * max(up, down), padded, out)
    return out.reshape(*leading, out.shape[1])


@kernel
def _filter(
    signals: np.ndarray,
    bank: np.ndarray,
    down: int,
    delay: int,
    padded: np.ndarray,
    out: np.ndarray,
) -> None:
    up, width = bank.shape
    inner = padded[width - 1 :]
    whole, rest = divmod(down, up)
    for row in range(len(signals)):
        x, total = signals[row], 0.0
        for i in range(len(x)):
            total += x[i]
        mean = signals.dtype.type(total / len(x))
        for i in range(len(x)):
            inner[i] = x[i] - mean
        start, phase = divmod(delay, up)
        for step in range(out.shape[1]):
            taps, window = bank[phase], padded[start:]
            value = signals.dtype.type(0)
            for i in range(width):
                value += taps[i] * window[i]
            out[row, step] = value + mean
            start, phase = start + whole, phase + rest
            if phase >= up:
                start, phase = start + 1, phase - up
