"""Simulated fleets whose bearings wear out over time."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils import Bunch, check_random_state

from skbearing.core._checks import check_choice, check_count, check_names, check_positive
from skbearing.core._public import public
from skbearing.core.bearing import PARTS, Bearing
from skbearing.core.recording import Recording
from skbearing.datasets._bunch import make_bunch
from skbearing.datasets._disturbances import DISTURBANCES, Scene, complete_machine
from skbearing.datasets._vibration import (
    background,
    check_settings,
    draw_housing,
    fault_impacts,
    mount,
    ring,
)

_NEIGHBOUR = 0.3  # the share of a fault's vibration that reaches the other sensors


@public("skbearing.datasets")
def make_runs_to_failure(
    n_assets: int = 3,
    n_snapshots: int = 150,
    *,
    faults: Sequence[str] = ("outer", "inner", "ball"),
    interval: float = 86_400,
    fs: float = 12_000,
    duration: float = 1.0,
    rpm: float = 1800,
    bearing: Bearing | str = "6205",
    n_channels: int = 1,
    speed_change: float = 0.1,
    load_change: float = 0.2,
    disturbances: Sequence[str] = (),
    random_state: Any = None,
) -> Bunch:
    """Simulate machines that are recorded at intervals until a bearing fails.

    The physics are those of :func:`make_bearing_recordings`. A fault begins after 40 to 75% of the
    run, and grows quickly at first or slowly. In the last 3 to 10% the damage spreads, and noise
    rises at all frequencies. Vibration also grows with each snapshot's speed and load.

    Parameters
    ----------
    n_assets : int, default=3
    n_snapshots : int, default=150
        Of each asset.
    faults : sequence of str, default=("outer", "inner", "ball")
        Given to the assets in turn. "cage" is there too, and a "normal" asset stays healthy.
    interval : float, default=86400
        Seconds between snapshots.
    fs, duration, rpm, bearing, n_channels, disturbances : optional
        As in :func:`make_bearing_recordings`, without "drift" and "ramp". One channel is nearest
        the fault.
    speed_change, load_change : float, default=0.1 and 0.2
        The largest share by which a snapshot's speed, and its load, differ from the nominal.
    random_state : int, RandomState or None, default=None
        Seed.

    Returns
    -------
    Bunch
        ``recordings``, ``target`` (seconds left; NaN for a healthy asset) and ``frame`` with the
        columns asset, time, seconds_left, fault ("normal" until it begins), channel and load.

    Examples
    --------
    >>> from skbearing.datasets import make_runs_to_failure
    >>> runs = make_runs_to_failure(2, 20, random_state=0)
    >>> runs.frame.groupby("asset").fault.last().tolist()
    ['outer', 'inner']
    """
    n_samples, geometry = check_settings(duration, fs, rpm, bearing)
    check_positive("interval", interval)
    for name, share in (("speed_change", speed_change), ("load_change", load_change)):
        if check_positive(name, share, allow_zero=True) >= 1:
            raise ValueError(f"{name} must be below 1, got {share}.")
    parts = [faults] if isinstance(faults, str) else list(faults)
    for part in parts or [""]:
        check_choice("faults", part, ("normal", *PARTS))
    names = check_names("disturbances", disturbances or None, DISTURBANCES, ())
    rng = np.random.default_rng(check_random_state(random_state).randint(2**31))
    recordings, rows = [], []
    for number in range(check_count("n_assets", n_assets)):
        part, asset = parts[number % len(parts)], f"machine {number + 1}"
        housing = draw_housing(check_count("n_channels", n_channels), rng)
        assembly = mount(housing, int(rng.integers(17, 40)), rng)
        machine, habits = complete_machine(None, names, rng), rng.integers(2**31)
        nearest, exponent = int(rng.integers(n_channels)), rng.uniform(0.7, 1.7)
        reach = np.where(np.arange(n_channels) == nearest, 1, _NEIGHBOUR)[:, None]
        wear = _wear(check_count("n_snapshots", n_snapshots), rng) * (part != "normal")
        for step, (strike, roar) in enumerate(wear):
            speed, load = 1 + rng.uniform(-1, 1, 2) * [speed_change, load_change]
            turns = np.arange(n_samples) * rpm * speed / 60 / fs + rng.random()
            samples = background(turns, assembly, rng)
            scene = Scene(turns, fs, geometry, assembly, machine, rng)
            for name in names:  # as strong in every snapshot
                samples += DISTURBANCES[name](replace(scene, rng=np.random.default_rng(habits)))
            if strike:
                impacts = ring(fault_impacts(part, turns, geometry, assembly.slip, rng), assembly)
                samples += reach * (strike * impacts + roar * rng.standard_normal(samples.shape))
            samples = (0.1 * load * speed**exponent * samples).astype(np.float32)
            time, signal = step * float(interval), samples[0] if n_channels == 1 else samples
            known: dict[str, Any] = {"unit": "g", "asset": asset, "time": time}
            recordings.append(Recording(signal, fs, rpm * speed, geometry, **known))
            left = np.nan if part == "normal" else (n_snapshots - 1) * interval - time
            fault = part if strike else "normal"
            row = {"asset": asset, "time": time, "seconds_left": left, "fault": fault}
            rows.append(row | {"channel": nearest, "load": load})
    return make_bunch(recordings, rows, "seconds_left")


def _wear(count: int, rng: np.random.Generator) -> np.ndarray:
    """For each snapshot, the amplitude of the impacts and of the noise that damage adds."""
    life, onset, end = np.linspace(0, 1, count), rng.uniform(0.4, 0.75), rng.uniform(0.9, 0.97)
    grown = ((life - onset) / (1 - onset)).clip(0) ** rng.uniform(0.4, 2)
    spread = ((life - end) / (1 - end)).clip(0)
    strikes = (life > onset) * (0.1 + rng.uniform(1.5, 4) * grown) * (1 + spread)
    return np.column_stack([strikes, rng.uniform(5, 12) * spread ** rng.uniform(1, 2)])
