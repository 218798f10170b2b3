"""One measuring point of an asset, snapshot by snapshot."""

import numpy as np

from skbearing.core._format import Versioned
from skbearing.monitoring import _tuning as tuning
from skbearing.monitoring._baseline import BROAD, Baseline, Departure, departure, learn_baseline
from skbearing.monitoring._indicators import COMB_PARTS, COMBS, HIGH_RMS, RMS


class ChannelWatch(Versioned):
    """Learns a baseline, then keeps the few running values that the levels rest on."""

    def __init__(self) -> None:
        self.learning: list[np.ndarray] = []  # indicators, and last the rpm
        self.baseline: Baseline | None = None
        self.index = self.before = 0.0  # of the last two snapshots
        self.alerts = self.dangers = False
        self.recent: list[float] = []  # broad rises
        self.leapt = self.roared = False  # by the last snapshot alone
        self.combs = np.zeros(COMBS.stop - COMBS.start)  # running mean of their rises
        self.added_power = 0.0  # running mean, at high frequencies

    def learn(self, indicators: np.ndarray, rpm: float | None, count: int) -> None:
        self.learning.append(np.append(indicators, rpm or np.nan))
        if len(self.learning) < count:
            return
        rows = np.array(self.learning)
        # Snapshots of a stopped machine would pass for health, and its running for a fault.
        levels = rows[:, RMS] - np.nan_to_num(np.log(rows[:, -1] / np.nanmax([*rows[:, -1], 1e-9])))
        running = levels > np.sort(levels)[-2 - len(rows) // 10] - tuning.SILENCE
        self.learning = list(rows[running])
        if running.sum() >= 0.8 * count:
            rows, self.learning = rows[running], []
            self.baseline = learn_baseline(rows[:, :-1], rows[:, -1], tuning.SNAPSHOT_FALSE_ALARMS)

    def compare(self, indicators: np.ndarray, rpm: float | None) -> Departure | None:
        """None if the channel is silent."""
        assert self.baseline is not None
        found = departure(self.baseline, indicators, rpm)
        return found if found.silence < 1 else None

    def watch(self, found: Departure, indicators: np.ndarray) -> None:
        assert self.baseline is not None
        rises, spreads = found.rises, self.baseline["spreads"]
        leeway = found.limits - self.baseline["limits"]  # at a speed that the baseline lacks
        # Capped, so that one odd snapshot cannot carry the mean over its limit.
        capped = np.minimum(rises[COMBS] - leeway[COMBS], 2 * found.limits[COMBS])
        self.combs += tuning.MEMORY * (capped - self.combs)
        slow = (self.combs / np.maximum(tuning.SLOW_COMB, self.baseline["limits"][COMBS] / 3)).max()
        index = max(found.index, float(slow))
        added = np.exp(2 * indicators[HIGH_RMS]) * -np.expm1(-2 * max(rises[HIGH_RMS], 0))
        self.added_power += 2 * tuning.MEMORY * (added - self.added_power)
        broad = rises[BROAD] - leeway[BROAD]
        leap = broad - (sorted(self.recent)[len(self.recent) // 2] if self.recent else 0)
        sudden = leap > tuning.DANGER_LEAP and broad > max(tuning.DANGER_RISE, 4 * spreads[BROAD])
        roars = rises[RMS] > tuning.DANGER_RMS + found.limits[RMS] - tuning.LEVEL
        both = min(index, self.index)
        self.alerts = both > tuning.PLAIN_INDEX or min(both, self.before) > 1
        self.dangers = both > 1 and ((sudden and self.leapt) or (roars and self.roared))
        self.leapt = leap > max(tuning.DANGER_LEAP / 2, 3 * spreads[BROAD])
        self.before, self.index, self.roared = self.index, index, roars
        self.recent = [*self.recent[1 - tuning.RECENT_SNAPSHOTS :], float(broad)]

    @property
    def part_rises(self) -> dict[str, float]:
        """How far the modulation at each part's order has risen of late, at its best resonance."""
        return dict(
            zip(
                COMB_PARTS,
                self.combs.reshape(-1, len(COMB_PARTS)).max(axis=0).tolist(),
                strict=True,
            )
        )
