"""One watched machine: its level, the channel and the part to look at, and its past."""

import math
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from skbearing.core._format import Versioned
from skbearing.core._time import Time, seconds_of
from skbearing.core.bearing import PARTS
from skbearing.core.recording import Recording
from skbearing.diagnosis import diagnose
from skbearing.diagnosis._signatures import OWN
from skbearing.diagnosis._tuning import TURNS_TO_CLEAR
from skbearing.monitoring import _tuning as tuning
from skbearing.monitoring._indicators import RMS, SPECTRUM_POINTS, Snapshot
from skbearing.monitoring._life import Wear
from skbearing.monitoring._setup import Setup
from skbearing.monitoring.channel import ChannelWatch
from skbearing.monitoring.history import History

LEVELS = ("learning", "ok", "alert", "danger")
LATE, REPEATED = "late", "repeated time"
_TREND_POINTS, _SPECTRA = 400, 40
_KEPT_SAMPLES = 2**19  # of the latest recording, for the report


class Condition(NamedTuple):
    """What is known of an asset after a recording."""

    time: Time | None
    index: float  # type: ignore[assignment]
    level: str
    channel: int
    fault: str
    since: Time | None
    note: str
    wear: Wear | None  # what the remaining life is told from, after an alert


class AssetWatch(Versioned):
    """Takes an asset's recordings in order of time."""

    def __init__(self, n_channels: int, baseline: int) -> None:
        self.channels = [ChannelWatch() for _ in range(n_channels)]
        self.baseline = baseline
        self.setup: Setup | None = None
        self.time: Time | None = None  # of the newest recording
        self.latest: Recording | None = None  # the last in which the machine ran
        self.first = math.nan  # in seconds
        self.index, self.level, self.channel, self.note = math.nan, "learning", 0, ""
        self.since: Time | None = None  # when the present alarm began
        self.calm = 0  # quiet snapshots in a row
        self.evidence: dict[str, float] = {}  # running mean of each fault's strength
        self.wear: Wear | None = None
        self.trend = History(_TREND_POINTS, 2)  # the index, and the level's number
        self.spectra = History(_SPECTRA, n_channels * SPECTRUM_POINTS, np.float16)

    def update(self, recording: Recording, snapshot: Snapshot) -> Condition:
        seconds = seconds_of(recording.time)
        if self.time is not None and seconds <= (newest := seconds_of(self.time)):
            note = REPEATED if seconds == newest else LATE
            return self.condition._replace(time=recording.time, note=note, wear=None)
        self.time = recording.time
        live = {} if recording.rpm == 0 else self._update_channels(snapshot)
        silent = [str(channel) for channel in range(len(self.channels)) if channel not in live]
        self.note = f"no signal on channel {', '.join(silent)}" if silent else ""
        if not live:
            self.note = "stopped" if recording.rpm == 0 else "stopped, or no signal"
            return self.condition
        self.first = seconds if self.latest is None else self.first
        self.latest = _light_copy(recording)
        self.spectra.append(seconds, snapshot.spectrum.ravel())
        if judged := {number: self.channels[number] for number, ready in live.items() if ready}:
            self._judge(judged, recording)
        self.trend.append(seconds, [self.index, LEVELS.index(self.level)])
        return self.condition

    def _update_channels(self, snapshot: Snapshot) -> dict[int, bool]:
        """The channels that have a signal, and whether each was compared with its baseline."""
        live = {}
        for number, (channel, indicators) in enumerate(
            zip(self.channels, snapshot.indicators, strict=True)
        ):
            if np.isnan(indicators[RMS]):
                continue
            if channel.baseline is None:
                channel.learn(indicators, snapshot.rpm, self.baseline)
                live[number] = False
            elif found := channel.compare(indicators, snapshot.rpm):
                channel.watch(found, indicators)
                live[number] = True
        return live

    def _judge(self, channels: dict[int, ChannelWatch], recording: Recording) -> None:
        self.index = max(channel.index for channel in channels.values())
        # A channel that has gone silent cannot end the alarm that it raised.
        quiet = self.index < tuning.CALM_INDEX and self.channel in channels
        self.calm = self.calm + 1 if quiet else 0
        if any(channel.dangers for channel in channels.values()):
            self.level = "danger"
        elif any(channel.alerts for channel in channels.values()) and self.level != "danger":
            self.level = "alert"
        elif self.level == "learning" or self.calm >= tuning.CALM_SNAPSHOTS:
            self.level, self.since, self.evidence, self.wear = "ok", None, {}, None
        if self.level == "ok":
            self.channel = max(channels, key=lambda number: channels[number].index)
            return
        # Neighbours may rise by as large a factor, but the source gains the most power.
        alerting = [number for number, channel in channels.items() if channel.alerts]
        if alerting and (self.since is None or self.channel in channels):
            self.channel = max(alerting, key=lambda number: channels[number].added_power)
        self.since = recording.time if self.since is None else self.since
        if self.channel in channels:
            self._weigh_faults(recording)
        broad = max(channel.recent[-1] for channel in channels.values())
        seconds = seconds_of(recording.time)
        age, alarmed = seconds - self.first, seconds - seconds_of(self.since)
        self.wear = (age, alarmed / age, float(self.level == "danger"), float(broad))

    def _weigh_faults(self, recording: Recording) -> None:
        """A part counts if its lines have grown and, where a snapshot can tell, are its own."""
        risen = self.channels[self.channel].part_rises
        if (recording.rpm or 0) / 60 * recording.duration < TURNS_TO_CLEAR:
            found = risen
        else:
            samples = np.atleast_2d(recording.samples)[self.channel]
            findings = diagnose(recording._derive(samples, channels=None)).findings
            found = {
                f.fault: f.strength
                for f in reversed(findings)
                if f.fault
                and f.source in (OWN, "shaft")
                and (f.strength >= 1 or risen.get(f.fault, 0) > tuning.SLOW_COMB / 3)
            }
        weight = 2 * tuning.MEMORY if self.evidence else 1
        for fault in sorted(self.evidence.keys() | found.keys() | {"inner"}):
            before = self.evidence.get(fault, 0.0)
            self.evidence[fault] = before + weight * (found.get(fault, 0.0) - before)

    @property
    def fault(self) -> str:
        """The part that the evidence singles out, or else the shaft's ailment."""
        if self.since is None:
            return "normal" if self.level == "ok" else "inconclusive"
        for faults in (PARTS, ("unbalance", "misalignment", "looseness")):
            (second, _), (most, fault) = sorted((self.evidence.get(f, 0.0), f) for f in faults)[-2:]
            if most > max(tuning.NAMING, tuning.LEAD * second):
                return fault
        return "inconclusive"

    @property
    def condition(self) -> Condition:
        return Condition(
            self.time,
            self.index,
            self.level,
            self.channel,
            self.fault,
            self.since,
            self.note,
            self.wear,
        )

    def times_of(self, history: History) -> Any:
        """A history's times, of the kind that the recordings had."""
        if not isinstance(self.time, datetime):
            return history.seconds.copy()
        moments = pd.to_datetime((history.seconds * 1e6).round().astype("M8[us]"), utc=True)
        return moments.tz_convert(self.time.tzinfo)


def _light_copy(recording: Recording) -> Recording:
    """A recording's end, held in memory and detached from whatever it was a view of."""
    if (most := _KEPT_SAMPLES // recording.n_channels) < recording.shape[-1]:
        recording = recording.between(recording.duration - most / recording.fs, recording.duration)
    return recording._derive(np.array(recording.samples, np.float32))
