"""The speed and the bearing of each window: its own, or else the estimator's."""

import warnings
from collections.abc import Sequence
from typing import Any

from skbearing.core._checks import check_positive
from skbearing.core.batch import Batch, Windows
from skbearing.core.bearing import as_bearing
from skbearing.diagnosis._tuning import TURNS_TO_NAME

_NAMES = {"rpm": "shaft speed (such as rpm=1480)", "bearing": "geometry (such as bearing='6205')"}


def require(name: str, known: dict[str, Any], needs: Sequence[str]) -> None:
    if missing := [_NAMES[need] for need in needs if known[need] is None]:
        raise ValueError(
            f"{name} has no {' and no '.join(missing)}, so its fault frequencies are unknown."
        )


def conditions(
    estimator: Any, batch: Batch, row: int, needs: Sequence[str] = tuple(_NAMES)
) -> dict[str, Any]:
    """A row's ``fs``, ``rpm`` and ``bearing``."""
    own = vars(batch.recordings[row]) if batch.recordings else {}
    rpm = None if estimator.rpm is None else check_positive("rpm", estimator.rpm)
    known = {"fs": batch.fs, "rpm": rpm, "bearing": as_bearing(estimator.bearing)}
    known |= {name: own[name] for name in known if own.get(name) is not None}
    if known["fs"] is None:
        raise ValueError(f"X has no sampling rate. Give {type(estimator).__name__} one as fs.")
    require(batch.name_row(row), known, needs)
    return known


def check_rows(estimator: Any, batch: Batch) -> None:
    """Refuse a row with no rate, speed or bearing, and warn of one that is too short."""
    known = (conditions(estimator, batch, row) for row in range(len(batch)))
    turns = [x.shape[-1] / k["fs"] * k["rpm"] / 60 for x, k in zip(batch.rows, known, strict=True)]
    if (fewest := min(turns)) < TURNS_TO_NAME:
        warnings.warn(
            f"{batch.name_row(turns.index(fewest))} covers only {fewest:.2g} turns of the shaft, "
            "too short to show a fault frequency. Use longer rows or segments.",
            stacklevel=4,
        )


def with_defaults(
    estimator: Any, windows: Windows, needs: Sequence[str] = tuple(_NAMES)
) -> list[Any]:
    """Each window as a Recording that has what is needed."""
    rows = {
        row: conditions(estimator, windows.batch, row, needs)
        for row in range(windows.rows.start, windows.rows.stop)
    }
    return [
        r._derive(
            r.samples,
            **{name: value for name, value in rows[row].items() if getattr(r, name) is None},
        )
        for r, row in zip(windows.recordings(), windows.owners, strict=True)
    ]
