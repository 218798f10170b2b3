"""A fleet of assets, watched as their recordings come in."""

import math
from collections.abc import Iterable
from datetime import datetime
from typing import Any, Self

import numpy as np
import pandas as pd

from skbearing.core._checks import check_count
from skbearing.core._format import Versioned
from skbearing.core._input import as_batch
from skbearing.core._page import HasPage
from skbearing.core._threads import thread_count
from skbearing.core._time import seconds_of
from skbearing.core.recording import Recording
from skbearing.monitoring._baseline import FEWEST_SNAPSHOTS
from skbearing.monitoring._indicators import SPECTRUM_POINTS, take_snapshots
from skbearing.monitoring._life import LifeModel, learn_life, remaining_life
from skbearing.monitoring._setup import Setup, agreed_setup
from skbearing.monitoring.asset import LEVELS, AssetWatch, Condition

UNNAMED = "unnamed"


class Monitor(Versioned, HasPage):
    """Watches assets over time: how bad each is, since when, which comes first, and how long left.

    Each asset is compared with its own first recordings, so no labels are needed. A result never
    depends on later recordings, and an asset takes the same memory however long it is watched.
    Pickle the monitor between days.

    Parameters
    ----------
    baseline : int, default=30
        How many of an asset's first recordings count as healthy. At least 5. They should cover
        its usual speeds and loads.
    n_jobs : int, optional
        Threads. By default one.

    Examples
    --------
    >>> import skbearing as skb
    >>> runs = skb.datasets.make_runs_to_failure(1, 100, faults="outer", random_state=0)
    >>> table = skb.Monitor().update(runs.recordings)
    >>> table.level.unique().tolist(), table.fault.iloc[-1]
    (['learning', 'ok', 'alert', 'danger'], 'outer')
    """

    def __init__(self, baseline: int = 30, *, n_jobs: int | None = None) -> None:
        self.baseline = check_count("baseline", baseline, FEWEST_SNAPSHOTS)
        thread_count(n_jobs)
        self.n_jobs = n_jobs
        self._watches: dict[str, AssetWatch] = {}
        self._life: LifeModel | None = None

    def __repr__(self) -> str:
        return f"<Monitor(baseline={self.baseline}) of {len(self._watches)} asset(s)>"

    def fit(self, recordings: Any, y: Any = None) -> Self:
        """Learn the remaining life from assets that ran to failure. Nothing else needs this.

        These assets are not watched afterwards, and those being watched keep their state.

        Parameters
        ----------
        recordings : iterable of Recording, or DataFrame
            As in :meth:`update`. Each asset failed at its last recording. Give five or more.
        y : None
            Ignored.

        Returns
        -------
        self
        """
        runs: dict[str, list[tuple[float, Any]]] = {}
        rows = _rows(recordings)[0]
        conditions = Monitor(self.baseline, n_jobs=self.n_jobs)._observe(rows)
        for row, condition in zip(rows, conditions, strict=True):
            runs.setdefault(_name(row), []).append((seconds_of(row.time), condition.wear))
        self._life = learn_life(runs.values())
        return self

    def update(self, recordings: Any) -> pd.DataFrame:
        """Take in new recordings, of any assets and in any order.

        One that is no newer than an earlier update's of its asset changes nothing, and its
        ``note`` says so. After an error, nothing has changed.

        Parameters
        ----------
        recordings : Recording, iterable of Recording, or DataFrame
            Each needs a ``time``, and in a fleet an ``asset``. With ``rpm``, a change of speed is
            allowed for. With a ``bearing`` too, faults show earlier and their part is named.

        Returns
        -------
        DataFrame
            One row for each recording, in the order given:

            - asset, time
            - index: 1 is the limit of health, and it rises with the damage
            - level: "learning", "ok", "alert" (something has begun) or "danger" (act now)
            - channel: the number of the one nearest the source
            - fault: "normal", a part, "unbalance", "misalignment", "looseness" or "inconclusive"
            - life_low, life, life_high: seconds left, with an 80% interval. NaN before an alert
              or without :meth:`fit`
            - since: when the present alarm began
            - note: why the recording, or a channel of it, was left out
        """
        rows, index = _rows(recordings)
        return self._table(list(map(_name, rows)), self._observe(rows), index)

    def _observe(self, rows: list[Recording]) -> list[Condition]:
        setups: dict[str, Setup | None] = {}
        for number, row in enumerate(rows):
            name = _name(row)
            if name not in setups:
                setups[name] = self._watches[name].setup if name in self._watches else None
            setups[name] = agreed_setup(setups[name], row, number, name)
        snapshots = take_snapshots(rows, self.n_jobs)
        conditions: dict[int, Condition] = {}
        for number in sorted(range(len(rows)), key=lambda number: seconds_of(rows[number].time)):
            row, name = rows[number], _name(rows[number])
            if name not in self._watches:
                self._watches[name] = AssetWatch(row.n_channels, self.baseline)
            self._watches[name].setup = setups[name]
            conditions[number] = self._watches[name].update(row, snapshots[number])
        return [conditions[number] for number in range(len(rows))]

    def ranking(self) -> pd.DataFrame:
        """Give each asset's latest state, the most urgent first: by level, then by index.

        Returns
        -------
        DataFrame
            The columns of :meth:`update`.
        """
        latest = {name: watch.condition for name, watch in self._watches.items()}

        def urgency(name: str) -> tuple[int, float, str]:
            index = latest[name].index
            return -LEVELS.index(latest[name].level), 0 if math.isnan(index) else -index, name

        names = sorted(latest, key=urgency)
        return self._table(names, [latest[name] for name in names], None)

    def trend(self, asset: str) -> pd.DataFrame:
        """Give an asset's past: up to 400 points, the latest all and older ones ever fewer.

        Parameters
        ----------
        asset : str

        Returns
        -------
        DataFrame
            ``time``, ``index`` and ``level``.
        """
        watch = self._watch(asset)
        index, levels = watch.trend.rows.T
        times = watch.times_of(watch.trend)
        return pd.DataFrame(
            {"time": times, "index": index, "level": np.array(LEVELS)[levels.astype(int)]}
        )

    def spectra(self, asset: str, channel: int | None = None) -> pd.DataFrame:
        """Give up to 40 of an asset's spectra, thinned like its :meth:`trend`.

        Parameters
        ----------
        asset : str
        channel : int, optional
            By default the one nearest the source.

        Returns
        -------
        DataFrame
            The RMS in 128 equal bands, with a row for each time and the bands' middles, in hertz,
            as the columns.
        """
        watch = self._watch(asset)
        count = len(watch.channels)
        channel = watch.channel if channel is None else channel
        if check_count("channel", channel, 0) >= count:
            raise ValueError(f"channel must be below {count}, got {channel}.")
        logs = watch.spectra.rows.reshape(-1, count, SPECTRUM_POINTS)[:, channel]
        width = watch.latest.fs / 2 / SPECTRUM_POINTS if watch.latest else 1
        hertz = (np.arange(SPECTRUM_POINTS) + 0.5) * width
        return pd.DataFrame(np.exp(logs, dtype=float), watch.times_of(watch.spectra), hertz)

    def latest(self, asset: str) -> Recording | None:
        """Give the last recording in which an asset ran, to :func:`diagnose` or to plot.

        Parameters
        ----------
        asset : str

        Returns
        -------
        Recording or None
            Of a long one, only the last 524,288 values, over all channels.
        """
        return self._watch(asset).latest

    def reset(self, asset: str) -> None:
        """Forget an asset, as after a repair. Its next recordings are its new baseline.

        Parameters
        ----------
        asset : str
        """
        self._watch(asset)
        del self._watches[str(asset)]

    def merge(self, other: "Monitor") -> Self:
        """Take over the assets of a monitor that watched another part of the fleet.

        Parameters
        ----------
        other : Monitor
            Do not update it afterwards: the two share those assets.

        Returns
        -------
        self
        """
        if both := sorted(self._watches.keys() & other._watches.keys()):
            raise ValueError(f"Both monitors watch {both[0]!r}. Give each asset to only one.")
        self._watches |= other._watches
        self._life = self._life or other._life
        return self

    def _watch(self, asset: str) -> AssetWatch:
        if str(asset) not in self._watches:
            some = sorted(self._watches)[:10]
            raise ValueError(f"No asset {asset!r} is being watched. Among those that are: {some}.")
        return self._watches[str(asset)]

    def _table(self, names: list[str], conditions: list[Condition], index: Any) -> pd.DataFrame:
        count = len(names)
        times = _time_column([c.time for c in conditions] + [c.since for c in conditions])
        lives = np.full((count, 3), np.nan)
        for life, condition in zip(lives, conditions, strict=True):
            if self._life and condition.wear:
                life[:] = remaining_life(self._life, condition.wear)
        columns = {
            "asset": np.array(names, object),
            "time": times[:count],
            "index": np.array([c.index for c in conditions], float),
            "level": np.array([c.level for c in conditions], object),
            "channel": np.array([c.channel for c in conditions], int),
            "fault": np.array([c.fault for c in conditions], object),
            **dict(zip(("life_low", "life", "life_high"), lives.T, strict=True)),
            "since": times[count:],
            "note": np.array([c.note for c in conditions], object),
        }
        return pd.DataFrame(columns, index)


def _name(recording: Recording) -> str:
    return UNNAMED if recording.asset is None else recording.asset


def _rows(X: Any) -> tuple[list[Recording], pd.Index | None]:
    if isinstance(X, Iterable) and not isinstance(X, pd.DataFrame | pd.Series | np.ndarray):
        X = list(X)
    if not isinstance(X, Recording) and len(X) == 0:
        return [], None
    batch = as_batch(X)
    if batch.recordings is None:
        raise ValueError(
            "A Monitor takes Recordings, or a table with the columns fs and time. Make one from an "
            "array with Recording(samples, fs, rpm, bearing, asset=..., time=...)."
        )
    batch.check_finite()
    return batch.recordings, batch.index


def _time_column(times: list[Any]) -> Any:
    if any(isinstance(time, datetime) for time in times):
        return pd.Index(times).array
    return np.array(times, float)
