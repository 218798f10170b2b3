"""The units of vibration that people write, and what each is in SI."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal, NamedTuple

from skbearing.core._checks import check_positive

STANDARD_GRAVITY = 9.80665

_METRES = {"m": 1.0, "cm": 1e-2, "mm": 1e-3, "um": 1e-6, "in": 0.0254, "inch": 0.0254, "ft": 0.3048}
_PREFIXES = {"": 1.0, "m": 1e-3, "u": 1e-6}
_ALIASES = {
    "ips": "in/s",
    "gs": "g",
    "g's": "g",
    "gn": "g",
    "gal": "cm/s2",
    "volt": "v",
    "volts": "v",
}
_PER_SECOND = re.compile(rf"({'|'.join(_METRES)})(?:/s(?:ec)?(2|/s(?:ec)?)?|s-(?:1|(2)))")


class Scale(NamedTuple):
    """What samples measure, and their factor to m/s² or m/s."""

    quantity: Literal["acceleration", "velocity"]
    factor: float


@lru_cache
def unit_key(unit: str) -> str:
    """One spelling for m/s², m/s^2 and m/s2."""
    folded = unicodedata.normalize("NFKC", unit).casefold().replace("μ", "u").replace("\u2212", "-")
    return "".join(c for c in folded if c not in "^*·.[]() ")


def physical_scale(unit: str | None, sensitivity: float | None = None) -> Scale | None:
    """None for an unknown unit. Volts need the accelerometer's sensitivity, in mV/g."""
    key = _ALIASES.get(unit_key(unit or ""), unit_key(unit or ""))
    if match := _PER_SECOND.fullmatch(key):
        return Scale("acceleration" if match[2] or match[3] else "velocity", _METRES[match[1]])
    if key[-1:] == "g" and key[:-1] in _PREFIXES:
        return Scale("acceleration", _PREFIXES[key[:-1]] * STANDARD_GRAVITY)
    if sensitivity is None:
        return None
    key = key or "v"
    if key[-1] != "v" or key[:-1] not in _PREFIXES:
        raise ValueError(f"sensitivity is for samples in volts, but their unit is {unit!r}.")
    millivolts = 1e3 * _PREFIXES[key[:-1]]
    return Scale(
        "acceleration", millivolts / check_positive("sensitivity", sensitivity) * STANDARD_GRAVITY
    )
