"""A physical simulator of machines with healthy and faulty bearings."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.utils import Bunch, check_random_state

from skbearing.core._checks import check_choice, check_count, check_names
from skbearing.core._public import public
from skbearing.core.bearing import PARTS, Bearing
from skbearing.core.machine import Machine, as_machine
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

_SPEED_CHANGES = ("drift", "ramp")


@public("skbearing.datasets")
def make_bearing_recordings(
    n_bearings: int = 3,
    n_recordings: int = 2,
    *,
    faults: Sequence[str] = ("normal", "inner", "outer", "ball"),
    fs: float = 12_000,
    duration: float = 2.0,
    rpm: float = 1800,
    bearing: Bearing | str = "6205",
    n_channels: int = 1,
    snr_db: float = 0.0,
    disturbances: Sequence[str] = (),
    machine: Machine | None = None,
    random_state: Any = None,
) -> Bunch:
    """Simulate accelerometer recordings of healthy and faulty bearings on one machine.

    A fault strikes at its order, with slip and jitter, and rings the housing's resonances.
    A fault on the turning ring passes through the load zone once a turn, and a ball once a turn
    of the cage. Shaft harmonics, gear mesh and white noise lie underneath. Each bearing has its
    own severity and slip, and mounting it shifts the resonances.

    Parameters
    ----------
    n_bearings : int, default=3
        Bearings for each fault.
    n_recordings : int, default=2
        Recordings of each bearing, each within 2% of ``rpm``.
    faults : sequence of str, default=("normal", "inner", "outer", "ball")
        The classes. "cage" is there too, and "inner+outer" and the like are two faults at once.
    fs : float, default=12000
        Sampling rate in hertz.
    duration : float, default=2.0
        Seconds in each recording.
    rpm : float, default=1800
        Nominal shaft speed. Each recording holds its true speed.
    bearing : Bearing or str, default="6205"
        The geometry.
    n_channels : int, default=1
        Sensors, each with its own resonances.
    snr_db : float, default=0.0
        Power of a typical fault's ringing over that of the noise.
    disturbances : sequence of str, default=()
        What else shakes the machine, whatever its bearing's state:

        - "unbalance", "misalignment": a strong tone at the shaft's rate, or at twice that
        - "looseness": an impact each turn
        - "hum", "inverter": harmonics of the mains, or a drive's switching tones and buzz
        - "knocks", "rattle": a few loud impacts at random times, or several in each turn
        - "belt", "chipped_tooth": a knock in each turn of a belt, or of a driven wheel
        - "vanes", "pistons": swelling noise or sharp impacts, several times a turn
        - "second_bearing": a race fault of another bearing
        - "faint_lines": the slight swell that sound bearings have at their own fault orders
        - "drift", "ramp": the speed changes by up to 1%, or runs up by 20 to 70%
    machine : Machine, optional
        The belt, gears, vanes, mains and other bearing of those disturbances. Missing ones are
        drawn at random.
    random_state : int, RandomState or None, default=None
        Seed.

    Returns
    -------
    Bunch
        ``recordings``, ``target`` (the fault) and ``frame`` with the columns record, fault,
        bearing_id and rpm. Each recording holds its true ``machine``, and its ``speed`` in a ramp.

    Examples
    --------
    >>> from skbearing.datasets import make_bearing_recordings
    >>> data = make_bearing_recordings(random_state=0)
    >>> len(data.recordings), data.frame.bearing_id.nunique()
    (24, 12)
    """
    n_samples, geometry = check_settings(duration, fs, rpm, bearing)
    names = check_names("disturbances", disturbances or None, [*DISTURBANCES, *_SPEED_CHANGES], ())
    rng = np.random.default_rng(check_random_state(random_state).randint(2**31))
    machine = complete_machine(as_machine(machine), names, rng.spawn(1)[0])
    known: dict[str, Any] = {"unit": "g", "machine": None if machine == Machine() else machine}
    housing = draw_housing(check_count("n_channels", n_channels), rng)
    teeth = int(rng.integers(17, 40))
    recordings: list[Recording] = []
    rows: list[dict[str, Any]] = []
    for fault in [faults] if isinstance(faults, str) else faults:
        parts = [] if fault == "normal" else str(fault).split("+")
        for part in parts:
            check_choice("faults", part, ("normal", *PARTS))
        for number in range(check_count("n_bearings", n_bearings)):
            assembly = mount(housing, teeth, rng)
            for _ in range(check_count("n_recordings", n_recordings)):
                speed = rpm * rng.uniform(0.98, 1.02)
                turns = np.arange(n_samples) * speed / 60 / fs + rng.random()
                if "drift" in names:
                    turns = _accelerated(turns, rng.uniform(-0.005, 0.005))
                if "ramp" in names:
                    change = rng.uniform(0.09, 0.26)
                    turns = _accelerated(turns, -change)
                    known["speed"] = [speed * (1 - change), speed * (1 + change)]
                samples = background(turns, assembly, rng)
                scene = Scene(turns, fs, geometry, assembly, machine, rng)
                for name in names:
                    samples += DISTURBANCES[name](scene) if name in DISTURBANCES else 0
                for part in parts:
                    impacts = fault_impacts(part, turns, geometry, assembly.slip, rng)
                    samples += assembly.severity * 10 ** (snr_db / 20) * ring(impacts, assembly)
                samples = 0.1 * (samples[0] if n_channels == 1 else samples)
                recordings.append(Recording(samples, fs, speed, geometry, **known))
                bearing_id = f"{fault}_{number}"
                rows.append(
                    {"record": len(rows), "fault": fault, "bearing_id": bearing_id, "rpm": speed}
                )
    return make_bunch(recordings, rows, "fault")


def _accelerated(turns: np.ndarray, lead: float) -> np.ndarray:
    """The shaft's angle if its speed goes evenly from 1 + lead to 1 - lead times its mean."""
    progress = np.linspace(0, 1, len(turns))
    return turns + lead * (turns[-1] - turns[0]) * progress * (1 - progress)
