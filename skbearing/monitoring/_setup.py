"""What must stay the same in all of an asset's recordings for them to be comparable."""

from datetime import datetime
from typing import Any

from skbearing.core._units import unit_key
from skbearing.core.recording import Recording, same_rate

Setup = dict[str, Any]

_FEWEST_SAMPLES = 256  # below which a band of the spectrum is empty


def agreed_setup(known: Setup | None, recording: Recording, row: int, asset: str) -> Setup:
    """What is known of the asset's setup with this recording, unless the two disagree."""
    name = f"{recording.source}: it" if recording.source else f"Recording {row}"
    time = recording.time
    if time is None or recording.fs is None:
        raise ValueError(f"{name} has no {'time' if time is None else 'fs'}, which Monitor needs.")
    if recording.samples.ndim > 2 or recording.shape[-1] < _FEWEST_SAMPLES:
        raise ValueError(
            f"{name} has the shape {recording.shape}. A Monitor takes whole recordings of at "
            f"least {_FEWEST_SAMPLES} samples."
        )
    clock = "seconds"
    if isinstance(time, datetime):
        clock = f"dates with{'' if time.tzinfo else 'out'} a time zone"
    own = {
        "sampling rate": recording.fs,
        "number of channels": recording.n_channels,
        "kind of time": clock,
        "unit": recording.unit and unit_key(recording.unit),
        # Some files name their channels after the day, so only another order is refused.
        "order of channels": recording.channels,
        "fault orders": recording.bearing and tuple(recording.bearing.orders.values()),
    }
    setup = dict(known or {})
    for what, value in own.items():
        if value and not _agree(what, setup.setdefault(what, value), value):
            raise ValueError(
                f"{name} differs from other recordings of {asset!r} in its {what}: {value} "
                f"against {setup[what]}. Convert it, give it an asset of its own, or reset "
                "the asset."
            )
    return setup


def _agree(what: str, first: Any, second: Any) -> bool:
    if first == second:
        return True
    if what == "fault orders":
        return all(map(same_rate, first, second))
    if what == "order of channels":
        return set(first) != set(second)
    return what == "sampling rate" and same_rate(first, second)
