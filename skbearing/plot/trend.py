"""An asset over time: its index with the levels, and its spectra."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

from skbearing.monitoring import Monitor
from skbearing.plot._display import BLUE, INK, Display, unit_label

# Each is darker than the last, so that they also differ in grey.
_SHADES = {"learning": "#ececec", "alert": "#f7dc9c", "danger": "#e8977a"}
_CLOCKS = {"days": 86_400, "h": 3600, "s": 1}


@dataclass(eq=False, repr=False)
class TrendDisplay(Display):
    """An asset's health index against time, on the shades of its levels.

    Parameters
    ----------
    table : DataFrame
        One asset's ``time``, ``index`` and ``level``, as :meth:`Monitor.update` gives them.

    Examples
    --------
    >>> import skbearing as skb
    >>> monitor = skb.Monitor(baseline=10)
    >>> _ = monitor.update(skb.datasets.make_runs_to_failure(1, 30, random_state=0).recordings)
    >>> skb.plot.TrendDisplay.from_monitor(monitor, "machine 1").ax_.get_xlabel()
    'Time (days)'
    """

    table: pd.DataFrame

    @classmethod
    def from_monitor(cls, monitor: Monitor, asset: str, *, ax: Axes | None = None) -> Self:
        """Draw what a monitor remembers of an asset.

        Parameters
        ----------
        monitor : Monitor
        asset : str
        ax : matplotlib Axes, optional

        Returns
        -------
        TrendDisplay
        """
        return cls(monitor.trend(asset)).plot(ax)

    def _draw(self, ax: Axes) -> None:
        if "asset" in self.table and self.table["asset"].nunique() > 1:
            raise ValueError("The table holds several assets. Select the rows of one.")
        table = self.table.sort_values("time")
        times = _time_axis(ax, table["time"])
        for level, shade in _SHADES.items():
            if (at := (table["level"] == level).to_numpy()).any():
                # A level lasts from halfway before its snapshot to halfway after.
                ax.fill_between(
                    times, at, step="mid", color=shade, linewidth=0, label=level,
                    transform=ax.get_xaxis_transform(),
                )  # fmt: skip
        ax.plot(times, table["index"], ".-", color=BLUE, linewidth=0.8, markersize=2)
        ax.axhline(1, color=INK, linestyle="--", linewidth=0.8, label="limit of health")
        ax.set(ylabel="Health index", ylim=(0, 1.05 * np.nanmax([2, *table["index"]])))
        ax.margins(x=0)
        ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=4, frameon=False, borderpad=0)


@dataclass(eq=False, repr=False)
class WaterfallDisplay(Display):
    """One channel's spectrum against time, with the amplitude as a colour.

    Parameters
    ----------
    spectra : DataFrame
        The RMS in each band, with the times as the index and the bands' middles, in hertz, as the
        columns.
    unit : str, optional

    Examples
    --------
    >>> import skbearing as skb
    >>> monitor = skb.Monitor(baseline=10)
    >>> _ = monitor.update(skb.datasets.make_runs_to_failure(1, 30, random_state=0).recordings)
    >>> skb.plot.WaterfallDisplay.from_monitor(monitor, "machine 1").spectra.shape
    (30, 128)
    """

    spectra: pd.DataFrame
    unit: str | None = None

    @classmethod
    def from_monitor(
        cls, monitor: Monitor, asset: str, *, channel: int | None = None, ax: Axes | None = None
    ) -> Self:
        """Draw the spectra that a monitor remembers of an asset.

        Parameters
        ----------
        monitor : Monitor
        asset : str
        channel : int, optional
            By default the one nearest the source.
        ax : matplotlib Axes, optional

        Returns
        -------
        WaterfallDisplay
        """
        latest = monitor.latest(asset)
        return cls(monitor.spectra(asset, channel), latest.unit if latest else None).plot(ax)

    def _draw(self, ax: Axes) -> None:
        times, values = _time_axis(ax, self.spectra.index), self.spectra.to_numpy(float)
        ax.set_ylabel("Frequency (Hz)")
        if not (values > 0).any():
            return
        norm = LogNorm(np.quantile(values[values > 0], 0.05), np.nanmax(values))
        hertz = self.spectra.columns.to_numpy(float)
        mesh = ax.pcolormesh(times, hertz, values.T, norm=norm, cmap="cividis", shading="nearest")
        label = f"RMS in a band ({unit_label(self.unit)})"
        ax.figure.colorbar(mesh, cax=ax.inset_axes((1.02, 0, 0.025, 1)), label=label)


def _time_axis(ax: Axes, times: Any) -> np.ndarray:
    """Label the axis with dates, or with a clock that suits the span, and give the places on it."""
    times = pd.Index(times.tolist())
    if isinstance(times, pd.DatetimeIndex):
        ax.xaxis.set_major_locator(locator := AutoDateLocator())
        ax.xaxis.set_major_formatter(ConciseDateFormatter(locator))
        return times.tz_localize(None).to_numpy()
    seconds = times.to_numpy(float)
    span = np.ptp(seconds) if len(seconds) else 0
    clock = next(name for name, size in _CLOCKS.items() if span >= 3 * size or size == 1)
    ax.set_xlabel(f"Time ({clock})")
    return seconds / _CLOCKS[clock]
