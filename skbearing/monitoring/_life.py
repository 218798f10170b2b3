"""Remaining life, from how runs to failure went on after their alert."""

from collections.abc import Iterable, Sequence
from typing import Any, TypedDict

import numpy as np

# Seconds that an asset has been watched, the share of those since its alert, whether it is in
# danger, and the broad rise of its spectrum.
Wear = tuple[float, float, float, float]
Run = tuple[np.ndarray, np.ndarray]  # (snapshots, terms), and the log of life left over age

_QUANTILES = [0.1, 0.5, 0.9]
_RIDGE = 0.05
_DOUBT = np.log(5)  # the least half-width of the interval from one run; it shrinks with more


class LifeModel(TypedDict):
    """Life left is a multiple of the age, so that runs of hours can speak for runs of months."""

    weights: np.ndarray
    offsets: np.ndarray  # of the interval's start, middle and end


def learn_life(runs: Iterable[Sequence[tuple[float, Any]]]) -> LifeModel:
    """Fit each run's (seconds, wear or None). The interval is that of runs left out."""
    usable: list[Run] = []
    for run in runs:
        end = max(seconds for seconds, _ in run)
        rows = np.array([(end - seconds, *wear) for seconds, wear in run if wear and seconds < end])
        if len(rows):
            usable.append((_terms(rows[:, 1:]), np.log(rows[:, 0] / rows[:, 1])))
    if not usable:
        raise ValueError(
            "No asset raised an alert before its last recording, so there is no remaining life to "
            "learn. fit takes runs to failure, longer than the baseline. To watch assets, call "
            "update, which needs no fit."
        )
    errors = [
        ratios - terms @ _weights(usable[:at] + usable[at + 1 :] or usable)
        for at, (terms, ratios) in enumerate(usable)
    ]
    pooled = np.concatenate(errors)
    order = pooled.argsort()
    shares = np.concatenate([np.full(len(run), 1 / len(run)) for run in errors]) / len(errors)
    low, middle, high = np.interp(_QUANTILES, shares[order].cumsum(), pooled[order])
    least = _DOUBT / len(usable)
    offsets = np.array([min(low, middle - least), middle, max(high, middle + least)])
    return LifeModel(weights=_weights(usable), offsets=offsets)


def remaining_life(model: LifeModel, wear: Wear) -> np.ndarray:
    return wear[0] * np.exp(_terms(np.array([wear])) @ model["weights"] + model["offsets"])


def _terms(wears: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(wears)), wears[:, 1:].clip(0, 2)])


def _weights(runs: list[Run]) -> np.ndarray:
    """Ridge regression in which every run counts alike, however long."""
    gram = sum(terms.T @ terms / len(terms) for terms, _ in runs)
    moments = sum(terms.T @ ratios / len(terms) for terms, ratios in runs)
    return np.linalg.solve(gram + _RIDGE * np.diag([0.0, 1, 1, 1]), moments)
