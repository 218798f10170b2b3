"""The spectra of a stretch of signal, and their lines in orders of the measured speed."""

import math
from typing import NamedTuple

import numpy as np

from skbearing.diagnosis import _tuning as tuning
from skbearing.diagnosis._envelopes import Envelopes
from skbearing.diagnosis._signatures import Table
from skbearing.signal._lines import NOISE_BANDWIDTH, Lines, OrderSpectra, find_lines, order_spectra
from skbearing.signal._speed import TACHOMETER_ERROR, Speed, is_mains, shaft_speeds

_ROUGH_ORDERS = 5
_WIDEST_REACH = (0.6, 1.45)  # any further, and a harmonic or a half would pass for the shaft


class Spectra(NamedTuple):
    """What a stretch shows. Orders refer to ``shaft``."""

    envelope: OrderSpectra  # of each view
    modulations: Lines  # of the views; amplitudes are depths of modulation
    tones: Lines  # of the channels themselves; amplitudes are in the recording's unit
    bands: np.ndarray  # (views, 2), in hertz
    channels: np.ndarray  # (views,)
    peaks: np.ndarray  # (channels,): the amplitude of a tone as strong as the whole signal
    featureless: list[int]  # the channels with no sign of a machine
    roughness: float  # modulation with no period, as power for each order
    rattles: bool  # whether that outweighs the lines
    impulsiveness: float  # the logarithm of the envelopes' variance over that of steady noise
    shaft: float  # in hertz
    speed: Speed | None  # over the nominal one, if the shaft's lines show it

    @property
    def top(self) -> float:
        """The highest order."""
        return self.envelope.step * self.envelope.power.shape[1]


def take_spectra(
    envelopes: Envelopes, fs: float, nominal: float, tolerance: float, table: Table, known: bool
) -> Spectra:
    """Find the lines, and the shaft's speed near a nominal one in hertz that may be known well."""
    turns = envelopes.levels.shape[1] * envelopes.step / fs * nominal
    envelope = order_spectra(envelopes.levels, turns, top=1.1 * table.top)
    modulations = find_lines(envelope)
    tones = find_lines(order_spectra(envelopes.slow, turns, tones=True))
    tones = tones._replace(amplitudes=tones.amplitudes * envelopes.ranges)
    speeds = shaft_speeds(
        tones, modulations, nominal, _WIDEST_REACH, table.expected.tolist(), table.mains
    )
    speed = _choose(speeds, tolerance, table.expected[table.expected < 1]) or (
        Speed(1.0, TACHOMETER_ERROR, 0, 0, False) if known else None
    )
    ratio = speed.ratio if speed else 1.0
    envelope = envelope._replace(step=envelope.step / ratio, turns=turns * ratio)
    bands, shaft = envelopes.bands * fs, nominal * ratio
    modulations, tones = modulations.scaled(ratio), tones.scaled(ratio)
    return Spectra(
        envelope,
        modulations,
        tones,
        bands,
        envelopes.channels,
        np.sqrt(2) * envelopes.rms + 1e-300,
        _featureless(envelopes, tones, modulations, shaft),
        *_irregularity(envelope, modulations, (bands[:, 1] - bands[:, 0]) / shaft),
        shaft,
        speed,
    )


def _choose(speeds: list[Speed], tolerance: float, cages: np.ndarray) -> Speed | None:
    """The best speed within the tolerance, unless it has no tone and one beyond is far better."""
    near = [speed for speed in speeds if abs(speed.ratio - 1) < tolerance + 2 * speed.error]
    speed = near[0] if near else None
    if speed and speed.tone > tuning.PLAIN_TONE_VOTES:
        return speed
    least = max(tuning.CONTRADICTION_VOTES, 1.7 * speed.votes if speed else 0)

    def is_a_cages(other: Speed) -> bool:
        multiples = other.ratio / speed.ratio / cages if speed else cages[:0]
        return bool((np.abs(multiples - np.rint(multiples)) < 0.005 * multiples).any())

    rivals = (s for s in speeds if s.corroborated and s.votes > least and not is_a_cages(s))
    return next(rivals, speed)


def _featureless(envelopes: Envelopes, tones: Lines, modulations: Lines, shaft: float) -> list[int]:
    """A dead sensor gives the amplifier's noise, which never rises with frequency, and hum."""
    outlines = envelopes.outlines[:, 1:]
    smooth = outlines[:, 2:] + outlines[:, 1:-1] + outlines[:, :-2]
    resonant = (smooth > tuning.LEAST_RESONANCE * np.minimum.accumulate(smooth, axis=1)).any(axis=1)
    if resonant.all():
        return []
    channels = np.unique(envelopes.channels)
    for lines in tones, modulations:
        own = (lines.orders > 0.2) & ~is_mains(lines.orders * shaft, 3 * lines.errors * shaft)
        highest = lines.heights[own].max(axis=0, initial=0).reshape(len(channels), -1).max(axis=1)
        resonant |= highest > tuning.SURE_HEIGHT
    return channels[~resonant].tolist()


def _irregularity(
    envelope: OrderSpectra, lines: Lines, widths: np.ndarray
) -> tuple[float, bool, float]:
    """Compare the envelopes with those of steady noise in bands so many orders wide."""
    floors = envelope.floor[:, int(1 / envelope.step) : int(_ROUGH_ORDERS / envelope.step) + 2]
    # The power of the modulation in each order, of which steady noise has about 1 over the width.
    random = floors.sum(axis=1) / max(floors.shape[1], 1) * envelope.turns / (4 * NOISE_BANDWIDTH)
    steady = 1.2 / np.maximum(widths, 1e-3)
    periodic = (lines.amplitudes**2).sum(axis=0) / 4 / _ROUGH_ORDERS
    top = max(envelope.step * envelope.power.shape[1], _ROUGH_ORDERS)
    wide = widths >= 0.4 * widths.max()
    excess = ((random + periodic) / steady - 1)[wide].max() * _ROUGH_ORDERS / top
    return (
        float((random - steady)[wide].max()),
        bool((random - 2 * steady - periodic / 2).max() > tuning.RATTLE),
        math.log(max(0.7 * (1 + excess), 0.1)),
    )
