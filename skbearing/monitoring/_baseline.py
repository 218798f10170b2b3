"""What a channel's indicators are like when it is healthy, and how far a snapshot is from that."""

from typing import NamedTuple, TypedDict

import numpy as np
from scipy.special import stdtrit

from skbearing.monitoring import _tuning as tuning
from skbearing.monitoring._indicators import BANDS, COMBS, HIGH_RMS, KURTOSIS, N_INDICATORS, RMS

FEWEST_SNAPSHOTS = 5
BROAD = N_INDICATORS  # one more column: the median rise of the bands

_IS_LEVEL = np.arange(N_INDICATORS) < KURTOSIS
_LEAST_RISES = np.full(N_INDICATORS + 1, tuning.LEVEL)
_LEAST_RISES[BANDS], _LEAST_RISES[KURTOSIS] = tuning.SHAPE, tuning.KURTOSIS
_LEAST_RISES[COMBS] = tuning.COMB


class Baseline(TypedDict):
    """One channel's. It is saved, so it holds only numbers."""

    means: np.ndarray  # of each indicator, at the middle speed
    slopes: np.ndarray  # against the logarithm of the speed
    speeds: np.ndarray  # the lowest, middle and highest log rpm; NaN if unknown
    spreads: np.ndarray  # the standard deviation of each rise
    limits: np.ndarray  # the rise at which each is an alarm
    silence: float  # the fall in RMS at which the channel is silent


class Departure(NamedTuple):
    """A snapshot of one channel against its baseline."""

    rises: np.ndarray  # of each indicator, and last BROAD
    limits: np.ndarray  # of those, at this speed
    index: float  # type: ignore[assignment]  # 1 is the limit of health
    silence: float  # the fall in RMS over its limit


def learn_baseline(indicators: np.ndarray, rpms: np.ndarray, false_alarm_rate: float) -> Baseline:
    """Fit (snapshots, indicators). Speeds that are unknown are NaN."""
    log_rpms = np.log(rpms)
    known = log_rpms[np.isfinite(log_rpms)]
    speeds = np.array([known.min(), known.mean(), known.max()] if len(known) else [np.nan] * 3)
    x = np.nan_to_num(log_rpms - speeds[1])[:, None]
    # Combs need a speed and a bearing. Where too few snapshots had them, they never count.
    measured = np.isfinite(indicators)
    blind = measured.sum(axis=0) < FEWEST_SNAPSHOTS
    indicators = np.where(blind, 0, indicators)
    indicators = np.where(measured, indicators, np.nanmedian(indicators, axis=0))
    usual = measured | blind
    for _ in range(2):  # the second time without odd snapshots
        means, slopes = _regression(indicators, x, usual)
        residuals = indicators - means - slopes * x
        offsets = np.abs(residuals - np.median(residuals, axis=0))
        usual = offsets <= np.maximum(6 * np.median(offsets, axis=0), _LEAST_RISES[:-1])
    rises = _rises(residuals)
    usual = np.c_[usual, usual[:, BANDS].mean(axis=1) > 0.5]
    count = np.maximum(usual.sum(axis=0), 3)
    centres = (rises * usual).sum(axis=0) / count
    spreads = np.sqrt((((rises - centres) * usual) ** 2).sum(axis=0) / (count - 2))
    # Student's prediction interval, for so many indicators that are far from independent.
    share = false_alarm_rate / len(_LEAST_RISES) * 4
    reach = -stdtrit(count - 2, share) * np.sqrt(1 + 2 / count) * spreads
    reach[KURTOSIS : COMBS.stop] *= tuning.SKEW
    limits = np.maximum(_LEAST_RISES, centres + reach)
    # Real tails are heavier than that, and a machine may have a rare but healthy state.
    excesses = np.sort((rises / limits).max(axis=1))
    allowed = max(1, int(false_alarm_rate * len(rises)))
    limits = np.where(
        rises.max(axis=0) > 0.7 * limits, limits * max(1, excesses[-1 - allowed]), limits
    )
    silence = max(tuning.SILENCE, reach[RMS])
    return Baseline(
        means=np.where(blind, np.nan, means),
        slopes=slopes,
        speeds=speeds,
        spreads=spreads,
        limits=limits,
        silence=silence,
    )


def _regression(
    indicators: np.ndarray, x: np.ndarray, used: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Lines through the used points. Where the speeds hardly vary, physics gives the slope."""
    count = used.sum(axis=0)
    x_means, means = (x * used).sum(axis=0) / count, (indicators * used).sum(axis=0) / count
    dx, dy = (x - x_means) * used, (indicators - means) * used
    prior_weight = 0.02
    slopes = ((dx * dy).sum(axis=0) + prior_weight * _IS_LEVEL) / (
        (dx * dx).sum(axis=0) + prior_weight
    )
    return means - slopes * x_means, slopes


def _rises(residuals: np.ndarray) -> np.ndarray:
    """A band counts only as far as it has outgrown the others, which load lifts alike."""
    bands = residuals[..., BANDS]
    broad = np.sort(bands, axis=-1)[..., bands.shape[-1] // 2, None]
    return np.concatenate(
        [bands - np.maximum(broad, 0), residuals[..., BANDS.stop :], broad], axis=-1
    )


def departure(baseline: Baseline, indicators: np.ndarray, rpm: float | None) -> Departure:
    lowest, middle, highest = baseline["speeds"].tolist()
    speed = np.log(rpm) if rpm and middle == middle else None
    x, beyond = (
        (0, 0) if speed is None else (speed - middle, max(0, lowest - speed, speed - highest))
    )
    rises = _rises(indicators - baseline["means"] - baseline["slopes"] * x)
    rises[COMBS][np.isnan(rises[COMBS])] = 0
    limits = baseline["limits"] + tuning.EXTRAPOLATION * beyond
    index = max((rises / limits).max(), 0)
    if index > 1:
        # Shape and modulation saturate as damage spreads, and the level takes over.
        level = max(rises[HIGH_RMS], 0) + max(rises[BROAD], 0)
        index = 1 + np.log(index) + min(index - 1, 1) * level / tuning.LEVEL
    silence = -rises[RMS] / (baseline["silence"] + tuning.EXTRAPOLATION * beyond)
    return Departure(rises, limits, float(index), float(silence))
