"""The few numbers of a snapshot that rise as a bearing wears."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from scipy import fft

from skbearing.core._threads import thread_map
from skbearing.core._units import physical_scale
from skbearing.core.batch import chunk_capacity, expect_temporaries, segment_starts
from skbearing.core.recording import Recording
from skbearing.diagnosis._envelopes import band_envelopes
from skbearing.diagnosis._signatures import signatures
from skbearing.signal._demodulation import sine_window
from skbearing.signal._kernel import kernel
from skbearing.signal._noise_floor import power_of
from skbearing.signal._severity import VELOCITY_BAND, without_mean

# As shares of half the sampling rate. Resonances lie high up, so the bands are finer there.
_EDGES = np.array(
    [1 / 128, 1 / 32, 1 / 16, 1 / 8, 3 / 16, 1 / 4, 3 / 8, 1 / 2, 5 / 8, 3 / 4, 7 / 8]
)
_RESONANCES = np.array([0.03, 0.08, 0.17, 0.27, 0.4, 0.6, 0.85])  # where envelopes are taken
_LONGEST_SEGMENT = 2**15
_SEGMENT_TURNS = 13  # longer ones would resolve more than a nominal speed can place
_SLIPS = np.linspace(0.97, 1.03, 13)
_HARMONICS = 4
_SPEED_RUNG = 1.12
_LONE_LINE = 3  # the most that a harmonic counts for, in times the power of the next strongest
_LEAST_DEPTH = 0.15  # of a comb: below it lie the lines of sound bearings
# A cage turns too slowly for a snapshot to measure its comb, and its knocks raise the kurtosis.
COMB_PARTS = ("inner", "outer", "ball")
SPECTRUM_POINTS = 128

# Columns. All are logarithms of amplitudes or of ratios, so a change is a factor.
BANDS = slice(0, len(_EDGES))
RMS, HIGH_RMS, VELOCITY, KURTOSIS = range(len(_EDGES), len(_EDGES) + 4)
COMBS = slice(KURTOSIS + 1, KURTOSIS + 1 + len(_RESONANCES) * len(COMB_PARTS))
N_INDICATORS = COMBS.stop


class Snapshot(NamedTuple):
    """What is kept of a recording."""

    indicators: np.ndarray  # (channels, indicators); NaN if constant, or for combs unknown
    spectrum: np.ndarray  # (channels, points): the amplitude in equal bands, as a logarithm
    rpm: float | None


class _Kind(NamedTuple):
    """Recordings of one kind are measured together."""

    shape: tuple[int, ...]
    dtype: np.dtype
    fs: float
    is_velocity: bool
    shaft: float  # in cycles per sample, rounded up to a rung; 0 without a speed or a bearing
    top_order: float


def take_snapshots(recordings: Sequence[Recording], n_jobs: int | None = None) -> list[Snapshot]:
    """A snapshot does not depend on the other recordings."""
    rows: dict[_Kind, list[int]] = {}
    for row, recording in enumerate(recordings):
        rows.setdefault(_kind(recording), []).append(row)
    chunks = []
    for kind, some in rows.items():
        count = chunk_capacity(math.prod(kind.shape), for_fft=False)
        chunks += [(kind, some[at : at + count]) for at in range(0, len(some), count)]

    def measure(chunk: tuple[_Kind, list[int]]) -> Iterator[tuple[int, Snapshot]]:
        kind, some = chunk
        return zip(some, _snapshots(kind, [recordings[row] for row in some]), strict=True)

    found = dict(chain.from_iterable(thread_map(measure, chunks, n_jobs)))
    return [found[row] for row in range(len(recordings))]


def _kind(recording: Recording) -> _Kind:
    scale, shaft, top = physical_scale(recording.unit), 0.0, 0.0
    if recording.rpm and recording.bearing:
        shaft = _SPEED_RUNG ** math.ceil(math.log(recording.rpm / 60 / recording.fs, _SPEED_RUNG))
        top = signatures(recording.bearing, None).top
    is_velocity = scale is not None and scale.quantity == "velocity"
    return _Kind(recording.shape, recording.samples.dtype, recording.fs, is_velocity, shaft, top)


def _snapshots(kind: _Kind, recordings: list[Recording]) -> list[Snapshot]:
    rows = [np.atleast_2d(recording.samples) for recording in recordings]
    signals = rows[0] if len(rows) == 1 else np.concatenate(rows)
    expect_temporaries(signals)
    power, size, variance, fourth = _spectra_and_moments(signals)
    hertz = fft.rfftfreq(size, 1 / kind.fs)
    band = slice(*hertz.searchsorted(VELOCITY_BAND))
    table = np.full((len(signals), N_INDICATORS), np.nan)
    if kind.shaft:
        orders: Any = [[r.bearing.orders[part] for part in COMB_PARTS] for r in recordings]  # type: ignore[union-attr]
        rates = orders * np.array([[r.rpm] for r in recordings]) / 60 / kind.fs
        table[:, COMBS] = _LEAST_DEPTH**2 + _combs(signals, rates.repeat(len(rows[0]), 0), kind)
    with np.errstate(divide="ignore", invalid="ignore"):
        # Fourth roots follow the noise between the tones, which move with the speed.
        table[:, BANDS] = _band_means(np.sqrt(np.sqrt(power)), _EDGES) ** 4 * size
        table[:, RMS], table[:, KURTOSIS] = variance, (fourth / variance**2) ** 2
        table[:, HIGH_RMS] = power[:, power.shape[1] // 8 :].sum(axis=1)
        table[:, VELOCITY] = (power[:, band] / (1 if kind.is_velocity else hertz[band] ** 2)).sum(1)
        least = 1e-24 * variance[:, None]
        table[:, :KURTOSIS] += least
        table = np.where(variance[:, None] > 0, np.log(table) / 2, np.nan)
        means = _band_means(power, np.arange(SPECTRUM_POINTS) / SPECTRUM_POINTS)
        spectra = np.log(means * (size / 2 / SPECTRUM_POINTS) + least) / 2
    by_row = (values.reshape(len(rows), -1, values.shape[1]) for values in (table, spectra))
    return list(map(Snapshot, *by_row, [recording.rpm for recording in recordings]))


def _spectra_and_moments(signals: np.ndarray) -> tuple[np.ndarray, int, np.ndarray, np.ndarray]:
    """Each bin's mean square, the FFT's length, and the second and fourth moments."""
    length = min(signals.shape[1], _LONGEST_SEGMENT)
    size, window = fft.next_fast_len(length, real=True), sine_window(length) ** 2
    starts = segment_starts(signals.shape[1], length, 2)
    power, count = np.zeros((len(signals), size // 2 + 1)), len(starts)
    second, fourth = np.zeros((2, len(signals)))
    for start in starts:
        segment = without_mean(signals[:, start : start + length])
        power += power_of(fft.rfft(segment * window, size))
        segment *= segment
        second += segment.mean(axis=1)
        fourth += np.square(segment, out=segment).mean(axis=1)
    power *= 2 / (count * size * float(window @ window))
    return power, size, second / count, fourth / count


def _band_means(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    starts = (edges * values.shape[1]).astype(int)
    widths = np.diff(starts, append=values.shape[1])
    return np.add.reduceat(values, starts, axis=1) / np.maximum(widths, 1)


def _combs(signals: np.ndarray, rates: np.ndarray, kind: _Kind) -> np.ndarray:
    """Each part's squared depth of modulation, less that between its lines, in each band.

    The parts' rates (signals, parts) are in cycles per sample.
    """
    count = len(signals)
    envelopes = band_envelopes(signals, list(range(count)), kind.shaft, kind.top_order)
    frames = envelopes.levels.shape[1]
    length = int(min(frames, max(8, _SEGMENT_TURNS / envelopes.step / kind.shaft)))
    size, window = fft.next_fast_len(3 * length, real=True), sine_window(length)
    starts = segment_starts(frames, length, 1)
    # The views depend on the speed, so take the narrowest about each of some fixed frequencies.
    bands = 2 * envelopes.bands[: len(envelopes.bands) // count]
    nearest = np.abs(bands - _RESONANCES[:, None, None]).max(axis=2).argmin(axis=1)
    views, places = np.unique(nearest, return_inverse=True)
    levels = envelopes.levels.reshape(count, len(bands), -1)[:, views]
    pieces = levels.take(starts[:, None] + np.arange(length), axis=2)
    pieces -= pieces.mean(axis=3, keepdims=True)
    power = power_of(fft.rfft(pieces * (2 * window / window.sum()), size)).mean(axis=2)
    excess = np.empty((count, len(views), len(COMB_PARTS)))
    _comb_excess(power, rates * (envelopes.step * size), _SLIPS, excess)
    return excess[:, places].reshape(count, -1)


@kernel
def _comb_excess(power: np.ndarray, rates: np.ndarray, slips: np.ndarray, out: np.ndarray) -> None:
    last = power.shape[2] - 1
    for signal in range(out.shape[0]):
        for view in range(out.shape[1]):
            for part in range(out.shape[2]):
                best = between = 0.0
                for slip in slips:
                    total = first = second = 0.0
                    for half in range(2, 2 * _HARMONICS + 2):
                        place = int(rates[signal, part] * slip * half / 2 + 0.5)
                        line = power[signal, view, place if place < last else last]
                        if half % 2:
                            between += line / len(slips)
                        else:
                            total += line
                            second = first if line > first else line if line > second else second
                            first = line if line > first else first
                    # Two tones that beat make one line, and impacts make several.
                    if first > _LONE_LINE * second:
                        total -= first - _LONE_LINE * second
                    best = total if total > best else best
                out[signal, view, part] = best - between if best > between else 0.0
