"""Vibration levels in physical units."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

from skbearing.core._checks import check_choice, check_positive
from skbearing.core._public import public
from skbearing.core._units import STANDARD_GRAVITY, Scale, physical_scale
from skbearing.core.batch import segment_starts
from skbearing.signal._demodulation import sine_window
from skbearing.signal._kernel import as_signals
from skbearing.signal._noise_floor import power_of

LEVELS = ("velocity_rms", "peak_acceleration", "high_frequency_rms")
VELOCITY_BAND = (10.0, 1000.0)
ZONES = "ABCD"
# ISO 20816-3: the velocities in mm/s at which the zones B, C and D begin.
_ZONE_LIMITS = {
    (1, "rigid"): (2.3, 4.5, 7.1),
    (1, "flexible"): (3.5, 7.1, 11.0),
    (2, "rigid"): (1.4, 2.8, 4.5),
    (2, "flexible"): (2.3, 4.5, 7.1),
}
_SEGMENT_SECONDS = 4
_SEGMENT_SAMPLES = (2**12, 2**19)
_SLIP = 0.02


def zone_limits(group: int, support: str) -> tuple[float, float, float]:
    check_choice("machine_group", group, (1, 2))
    check_choice("support", support, ("rigid", "flexible"))
    return _ZONE_LIMITS[group, support]


def known_scale(name: str, unit: str | None, sensitivity: float | None) -> Scale:
    if (scale := physical_scale(unit, sensitivity)) is None:
        raise ValueError(
            f"{name} has {f'the unit {unit!r}' if unit else 'no unit'}, so its levels are unknown. "
            "Give a unit such as 'g', 'm/s2', 'mm/s' or 'in/s', or for volts a sensitivity in mV/g."
        )
    return scale


@public("skbearing.signal")
def velocity_spectrum(
    x: ArrayLike, fs: float, unit: str | None = None, *, sensitivity: float | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Compute the spectrum of the vibration's velocity, from 10 to 1,000 Hz.

    Windows of up to about 4 s are averaged.

    Parameters
    ----------
    x : array-like of shape (..., time)
        Acceleration or velocity.
    fs : float
        Sampling rate in hertz.
    unit : str, optional
        Of x, such as "g", "m/s2", "mm/s" or "in/s".
    sensitivity : float, optional
        The accelerometer's, in mV/g, if x is in volts.

    Returns
    -------
    frequencies : ndarray of shape (bins,)
        In hertz.
    velocities : ndarray of shape (..., bins)
        In mm/s RMS: a tone on a bin has its own RMS there.

    Examples
    --------
    >>> import numpy as np
    >>> from skbearing.signal import velocity_spectrum
    >>> x = np.sin(2 * np.pi * 50 * np.arange(5000) / 5000)
    >>> frequencies, velocities = velocity_spectrum(x, 5000, "m/s2")
    >>> print(frequencies[velocities.argmax()], velocities.max().round(2))
    50.0 2.25
    """
    signals, axes = as_signals(x)
    hertz, tones, _ = levels(signals, check_positive("fs", fs), known_scale("x", unit, sensitivity))
    return hertz, tones.reshape(*axes, -1)


def levels(
    signals: np.ndarray, fs: float, scale: Scale, fault_hertz: ArrayLike = ()
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Measure signals (signals, time), a segment at a time.

    Gives the velocity band's frequencies, the RMS in mm/s of a tone on each, and a table of
    LEVELS and of the envelope's amplitude near some frequencies, which may be each signal's own.
    Accelerations are in g.
    """
    length = min(signals.shape[1], int(np.clip(_SEGMENT_SECONDS * fs, *_SEGMENT_SAMPLES)))
    size = fft.next_fast_len(length, real=True)
    starts = segment_starts(signals.shape[1], length, 2).tolist()
    # Half-overlapping sine windows weigh all moments evenly. A short signal needs Hann's, which
    # leaks less.
    hertz, window = fft.rfftfreq(size, 1 / fs), sine_window(length) ** (1 + (len(starts) == 1))
    # An envelope's lines are steady, so it needs no overlap.
    demodulated = starts[::2] if np.size(fault_hertz) else []
    radians = 2 * np.pi * np.maximum(hertz, VELOCITY_BAND[0] / 2)
    to_g = scale.factor / STANDARD_GRAVITY * (radians if scale.quantity == "velocity" else 1.0)
    high = int(np.searchsorted(hertz, min(VELOCITY_BAND[1], fs / 8), "right"))
    places = np.broadcast_to(
        np.multiply(fault_hertz, size / fs), (len(signals), np.shape(fault_hertz)[-1])
    )
    power, envelope = np.zeros((2, len(signals), len(hertz)))
    peak = np.zeros(len(signals))
    for start in starts:
        segment = without_mean(signals[:, start : start + length])
        spectrum = fft.rfft(segment * window, size) * to_g
        power += power_of(spectrum)
        if start in demodulated:
            envelope += _envelope_power(spectrum[:, high:], window, size) / len(demodulated)
        if scale.quantity == "velocity":
            segment = _derivative(segment) * fs
        peak = np.maximum(peak, np.abs(segment).max(axis=1, initial=0))
    to_mean_square = 2 / (size * float(window @ window))
    power *= to_mean_square / len(starts)
    band = (hertz >= VELOCITY_BAND[0]) & (hertz <= VELOCITY_BAND[1])
    velocity = power[:, band] * (1e3 * STANDARD_GRAVITY / radians[band]) ** 2
    table = [
        np.sqrt(velocity.sum(axis=1)),
        peak * scale.factor / STANDARD_GRAVITY,
        np.sqrt(power[:, hertz > VELOCITY_BAND[1]].sum(axis=1)),
        *np.sqrt(2 * to_mean_square * _line_powers(envelope, places)).T,
    ]
    noise_bandwidth = size * (window @ window) / window.sum() ** 2
    return hertz[band], np.sqrt(noise_bandwidth * velocity), np.stack(table, axis=1)


def without_mean(segment: np.ndarray) -> np.ndarray:
    """In float64. A constant gives exact zeros."""
    segment = np.subtract(segment, segment[:, :1], dtype=np.float64)
    segment -= segment.mean(axis=1, keepdims=True)
    return segment


def _derivative(x: np.ndarray) -> np.ndarray:
    return (x[:, :-4] - x[:, 4:] + 8 * (x[:, 3:-1] - x[:, 1:-3])) / 12


def _envelope_power(band: np.ndarray, window: np.ndarray, size: int) -> np.ndarray:
    """The power spectrum of a band's envelope, which already bears the window."""
    # Single precision is ample for a depth of modulation, at the scale of the highest bin.
    scale = np.abs(band.real).max(axis=1, keepdims=True, initial=1e-300)
    envelope = np.abs(fft.ifft((band * (1 / scale)).astype(np.complex64), size))[:, : len(window)]
    envelope -= envelope.sum(axis=1, keepdims=True) / window.sum() * window
    return power_of(fft.rfft(envelope, size)) * (2 * scale) ** 2


def _line_powers(power: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The most power in four adjacent bins near each place, which is a whole line's."""
    size = power.shape[1]
    places = np.minimum(places, 2 * size)[..., None]
    first, last = np.floor(places * (1 - _SLIP)) - 1, np.floor(places * (1 + _SLIP)) + 2
    bins = first.astype(int) + np.arange(int((last - first).max(initial=0)) + 4)
    inside = (bins >= 0) & (bins <= last) & (bins < size) & (places < size)
    near = power[np.arange(len(power))[:, None, None], bins * inside] * inside
    return (near[..., :-3] + near[..., 1:-2] + near[..., 2:-1] + near[..., 3:]).max(axis=2)
