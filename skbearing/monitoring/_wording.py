"""A row of the ranking as people read it."""

from datetime import datetime
from typing import Any

import pandas as pd

_UNITS = {"days": 86_400, "h": 3600, "min": 60, "s": 1}


def in_words(row: dict[str, Any]) -> dict[str, str]:
    alarmed = row["level"] in ("alert", "danger")
    life = ""
    if pd.notna(row["life"]):
        life = f"{_duration(row['life_low'])} to {_duration(row['life_high'])}"
    return {
        "asset": row["asset"],
        "level": row["level"],
        "index": f"{row['index']:.2f}" if pd.notna(row["index"]) else "",
        "since": _moment(row["since"]),
        "fault": row["fault"] if alarmed else "",
        "channel": str(row["channel"]) if alarmed else "",
        "life": life,
        "time": _moment(row["time"]),
        "note": row["note"],
    }


def _moment(time: Any) -> str:
    if pd.isna(time):
        return ""
    return f"{time:%Y-%m-%d %H:%M}" if isinstance(time, datetime) else f"{time:.10g} s"


def _duration(seconds: float) -> str:
    unit = next(name for name, size in _UNITS.items() if seconds >= 2 * size or size == 1)
    return f"{seconds / _UNITS[unit]:.0f} {unit}"
