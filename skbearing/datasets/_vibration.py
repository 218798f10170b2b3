"""The simulator's physics: impacts at angles of the shaft, and the housing that they ring."""

from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter

from skbearing.core._checks import check_count, check_positive
from skbearing.core.bearing import Bearing, as_bearing


@dataclass(frozen=True)
class Assembly:
    """What stays the same in all recordings of one mounted bearing."""

    resonances: np.ndarray  # (channels, modes), in cycles per sample
    damping: np.ndarray  # (channels, modes), as ratios
    shaft_harmonics: np.ndarray  # amplitudes
    teeth: int
    severity: float
    slip: float  # mean shortfall of the cage's speed


def check_settings(
    duration: float, fs: float, rpm: float, bearing: Bearing | str
) -> tuple[int, Bearing]:
    """Give the samples in a recording, and the geometry."""
    n_samples = round(check_positive("duration", duration) * check_positive("fs", fs))
    check_count("duration * fs", n_samples, 2)
    check_positive("rpm", rpm)
    if (geometry := as_bearing(bearing)) is None:
        raise ValueError("bearing must be a Bearing or a catalogue name, got None.")
    return n_samples, geometry


def draw_housing(n_channels: int, rng: np.random.Generator) -> np.ndarray:
    """Two resonances for each sensor."""
    return rng.uniform([0.15, 0.28], [0.25, 0.40], (n_channels, 2))


def mount(housing: np.ndarray, teeth: int, rng: np.random.Generator) -> Assembly:
    return Assembly(
        resonances=housing * rng.uniform(0.95, 1.05, housing.shape),
        damping=rng.uniform(0.02, 0.05, housing.shape),
        shaft_harmonics=rng.uniform(0.3, 1.0, 4) / np.arange(1, 5),
        teeth=teeth,
        severity=rng.uniform(0.8, 1.25),
        slip=rng.uniform(0, 0.006),
    )


def background(turns: np.ndarray, assembly: Assembly, rng: np.random.Generator) -> np.ndarray:
    """Unit white noise, shaft harmonics, and gear mesh that an eccentric wheel modulates."""
    samples = rng.standard_normal((len(assembly.resonances), len(turns)))
    eccentricity = 1 + 0.2 * np.cos(2 * np.pi * turns)
    for order, amplitude in enumerate(assembly.shaft_harmonics, start=1):
        samples += amplitude * tone(order * turns, rng)
    for k in (1, 2):
        samples += 0.5 / k * eccentricity * tone(assembly.teeth * k * turns, rng)
    return samples


def tone(cycles: np.ndarray, rng: np.random.Generator) -> np.ndarray | float:
    """A cosine at a random phase, unless the acquisition's anti-alias filter would remove it."""
    if max(cycles[1] - cycles[0], cycles[-1] - cycles[-2]) >= 0.45:
        return 0.0
    return np.cos(2 * np.pi * (cycles + rng.random()))


def fault_impacts(
    part: str, turns: np.ndarray, bearing: Bearing, slip: float, rng: np.random.Generator
) -> np.ndarray:
    """The force of a damaged part on the housing, at each sample."""
    orders = {name: order * (1 - slip) for name, order in bearing.orders.items()}
    # A slower cage lets the turning ring overtake the elements more often.
    orders[bearing.turning] += slip * (bearing.orders["inner"] + bearing.orders["outer"])
    count = int((turns[-1] - turns[0]) * orders[part] * 1.05) + 2
    intervals = rng.normal(1, 0.005, count) / orders[part]
    strikes = turns[0] + np.cumsum(intervals) - rng.random() / orders[part]
    strengths = rng.normal(1, 0.1, count)
    if part in (bearing.turning, "ball"):
        angle = 2 * np.pi * (strikes * (orders["cage"] if part == "ball" else 1) + rng.random())
        strengths *= 0.15 + np.maximum(0, 0.3 + 0.7 * np.cos(angle)) ** 1.5
    if part == "ball":
        strengths[::2] *= 0.7  # strikes on the inner race reach the sensor through more contacts
    return forces(turns, strikes, strengths)


def forces(turns: np.ndarray, strikes: np.ndarray, strengths: np.ndarray) -> np.ndarray:
    """Put each force on the sample at which the shaft reaches its strike."""
    inside = strikes < turns[-1]
    return np.bincount(np.searchsorted(turns, strikes[inside]), strengths[inside], len(turns))


def ring(impacts: np.ndarray, assembly: Assembly) -> np.ndarray:
    """Each channel's response through its damped resonances, at unit power."""
    ringing = np.zeros((len(assembly.resonances), len(impacts)))
    for (channel, mode), frequency in np.ndenumerate(assembly.resonances):
        angle = 2 * np.pi * frequency
        radius = np.exp(-assembly.damping[channel, mode] * angle)
        poles = [1, -2 * radius * np.cos(angle), radius**2]
        ringing[channel] += lfilter([np.sin(angle)], poles, impacts)
    return ringing / (ringing.std(axis=1, keepdims=True) + np.finfo(float).tiny)
