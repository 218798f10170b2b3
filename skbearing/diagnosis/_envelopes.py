"""Demodulation: the envelopes of a signal's bands, at a rate that follows the shaft's."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import fft
from scipy.ndimage import minimum_filter1d

from skbearing.core.batch import CHUNK_SAMPLES
from skbearing.diagnosis import _tuning as tuning
from skbearing.signal._demodulation import centred, demodulate, fade, sine_window
from skbearing.signal._noise_floor import noise_floor, power_of

_PIECE_SAMPLES = 2**20  # transformed at a time, which bounds the memory
_STEPS = sorted(factor * 2**k for factor in (1, 3, 5, 7) for k in range(14))  # for fast FFTs
_OVERSAMPLING = 2.5  # frames a turn, over the highest order that is wanted
_BANDS_AN_OCTAVE = 4
_FINEST_BAND = 1 / 64  # of the whole spectrum: resonances are no narrower
_OUTLINE_POINTS = 64
_COMB_ORDERS = 9  # as far apart as most inner races' harmonics


class Envelopes(NamedTuple):
    """The envelope's level in some views, each a range of bands of one channel."""

    levels: np.ndarray  # (views, frames): a shallow modulation of the power by m moves these by m
    bands: np.ndarray  # (views, 2), in cycles per sample of the signal
    channels: np.ndarray  # (views,)
    slow: np.ndarray  # (channels, frames): the low frequencies of the signal, over its range
    ranges: np.ndarray  # (channels,)
    outlines: np.ndarray  # (channels, points): the noise floor of the whole spectrum
    rms: np.ndarray  # (channels,)
    step: int  # samples of the signal in a frame


def band_envelopes(
    samples: np.ndarray, channels: list[int], shaft: float, top_order: float
) -> Envelopes:
    """Demodulate some channels. The shaft's frequency is in cycles per sample."""
    most = min(1 / (_OVERSAMPLING * top_order * shaft), samples.shape[1] / 32)
    step = max(n for n in _STEPS if n <= max(most, 1))
    edges = _band_edges(step)
    spans = _spans(len(edges) - 2)
    pools = np.zeros((len(spans), len(edges) - 2), np.float32)
    for pool, (start, stop) in zip(pools, spans, strict=True):
        pool[start:stop] = 1
    count = max(1, CHUNK_SAMPLES // samples.shape[1])
    groups = (channels[first : first + count] for first in range(0, len(channels), count))
    parts = (_demodulate_channels(samples, group, shaft, step, edges) for group in groups)
    powers, slow, outlines, rms = map(np.concatenate, zip(*parts, strict=True))
    levels = (pools @ powers).reshape(-1, powers.shape[2])
    # On a log scale, stray knocks and interference cannot drown a steady modulation.
    some = levels[:, :: levels.shape[1] // 300 | 1]
    typical = np.partition(some, some.shape[1] // 2, axis=1)[:, some.shape[1] // 2, None]
    levels *= 1 / (typical + 1e-3 * some.mean(axis=1, keepdims=True) + np.float32(1e-30))
    levels += 1
    np.log(levels, out=levels)
    levels *= 2
    middles = (edges[1:] + edges[:-1]) / 2 / step
    bands = np.minimum(middles[np.array(spans)], 0.5)
    slow, ranges, _ = centred(slow)
    return Envelopes(
        levels,
        np.tile(bands, (len(channels), 1)),
        np.repeat(channels, len(spans)),
        slow.astype(np.float32),
        ranges[:, 0],
        outlines,
        rms,
        step,
    )


def _band_edges(step: int) -> np.ndarray:
    """Band i spans edges i to i + 2, in cycles per frame. Like resonances, high ones are wider."""
    width = 0.5 / _OVERSAMPLING
    while width < _FINEST_BAND * step / 2:
        width *= 2
    edges = [0.0]
    while len(edges) < 3 or edges[-2] < step / 2 - width / 2:
        edges.append(edges[-1] + width)
        if edges[-1] > (2 * _BANDS_AN_OCTAVE - 0.5) * width:
            width *= 2
    return np.array(edges)


def _spans(n_bands: int) -> list[tuple[int, int]]:
    """All bands, then runs of each width that overlap by half."""
    spans = {(0, n_bands): None}
    for width in [1] * (n_bands < tuning.FEW_BANDS) + [tuning.VIEW_BANDS, 2 * tuning.VIEW_BANDS]:
        for stop in range(width, n_bands + (width + 1) // 2, (width + 1) // 2):
            spans[max(0, min(stop, n_bands) - width), min(stop, n_bands)] = None
    return list(spans)


def _demodulate_channels(
    samples: np.ndarray, channels: list[int], shaft: float, step: int, edges: np.ndarray
) -> tuple[np.ndarray, ...]:
    length = math.ceil(samples.shape[1] / step)
    cuts = np.linspace(0, length, math.ceil(samples.shape[1] / _PIECE_SAMPLES) + 1).astype(int)
    margin = max(1, cuts[1] // 64)
    power = np.empty((len(channels), len(edges) - 2, length), np.float32)
    slow = np.empty((len(channels), length))
    rows = channels if len(channels) > 1 else slice(channels[0], channels[0] + 1)  # no copy
    for start, stop in pairwise(cuts):
        first = max(0, start - margin)
        piece = samples[rows, first * step : (stop + margin) * step]
        bands, low, outline, rms = _demodulate_piece(piece, shaft, step, edges, margin * step)
        kept = slice(start - first, stop - first)
        power[..., start:stop], slow[:, start:stop] = bands[..., kept], low[:, kept]
    return power, slow, outline, rms


def _demodulate_piece(
    piece: np.ndarray, shaft: float, step: int, edges: np.ndarray, margin: int
) -> tuple[np.ndarray, ...]:
    """Each band's power and the low frequencies, frame by frame; the outline; and the RMS."""
    (count, length), (signals, scales, _) = piece.shape, centred(piece)
    signals, scales = signals.astype(np.float32, copy=False), scales.astype(np.float64)
    rms = scales[:, 0] * np.sqrt(np.einsum("ct,ct->c", signals, signals) / length)
    fade(signals, min(margin, length // 2))
    frames = 2 * fft.next_fast_len(math.ceil(length / step / 2), real=True)
    spectra = fft.rfft(signals, frames * step)
    slow = fft.irfft(spectra[:, : frames // 2], frames) * (scales / step)
    flat = np.zeros((count, math.ceil(edges[-1] * frames) + spectra.shape[1]), np.complex64)
    outline = _flatten(spectra, frames * step * shaft, flat[:, : spectra.shape[1]])
    power = np.empty((count, len(edges) - 2, frames), np.float32)
    widths = np.round(np.diff(edges[:-1]), 6)
    for width in np.unique(widths):
        group, hop = np.flatnonzero(widths == width), max(1, int(width * frames))
        start, times = int(edges[group[0]] * frames), max(1, round(width * _OVERSAMPLING))
        covered = flat[:, start : start + (len(group) + 1) * hop]
        fast = power_of(demodulate(covered, sine_window(2 * hop), hop, times * frames))
        power[:, group] = _decimated(fast, times) * np.float32(1 / frames)
    return power, slow, outline, rms


def _decimated(power: np.ndarray, times: int) -> np.ndarray:
    """One value in so many, under a Hann window that keeps sharp impacts from aliasing."""
    if times == 1:
        return power
    taps = sine_window(3 * times) ** 2
    parts = power.reshape(len(power), -1, times) @ (taps / taps.sum()).reshape(3, times).T
    parts = parts.reshape(*power.shape[:2], -1, 3)
    slow = parts[..., 1].copy()
    slow[..., 1:] += parts[..., :-1, 0]
    slow[..., :-1] += parts[..., 1:, 2]
    return slow


def _flatten(spectra: np.ndarray, turns: float, out: np.ndarray) -> np.ndarray:
    """Level the noise of spectra, and trim their tones. Give the noise's outlines."""
    power, bins = power_of(spectra), spectra.shape[1]
    least = 1e-10 * power.mean(axis=1)  # float32's rounding lies below this
    floor = noise_floor(power, max(64, round(4 * turns)), 0.0, least)
    outline = floor[:, np.linspace(0, bins - 1, _OUTLINE_POINTS).astype(int)]
    heights = np.divide(power, floor, out=power)
    # Lone tones would beat with each other. A fault that never slips is a comb of them, so a tone
    # may stay as high as those that come every few orders to both sides of it.
    block = max(8, round(_COMB_ORDERS * turns))
    highest = np.maximum.reduceat(heights, np.arange(0, bins, block), axis=1)
    limits = np.maximum(minimum_filter1d(highest, 3) * tuning.COMB_GAIN, tuning.TONE_LIMIT)
    heights /= limits.repeat(min(block, bins), axis=1)[:, :bins]
    floor *= np.maximum(heights, 1, out=heights)
    np.multiply(spectra, np.reciprocal(np.sqrt(floor, out=floor), out=floor), out=out)
    return outline
