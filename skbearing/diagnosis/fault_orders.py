"""Envelope spectra on which a position means the same on every bearing and at every speed."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from skbearing.base.transformer import SignalTransformer
from skbearing.core._checks import check_count
from skbearing.core.batch import Batch, Windows
from skbearing.core.bearing import Bearing
from skbearing.diagnosis._conditions import conditions
from skbearing.diagnosis._order_axes import AXES, BINS_A_HARMONIC, N_BINS, order_axes
from skbearing.diagnosis.features import analyses
from skbearing.signal._speed import check_tolerance


class FaultOrderSpectrum(SignalTransformer):
    """Envelope spectra, each on an axis of multiples of one part's fault frequency.

    The output is (rows, channels, 144), whatever the rows' rate, speed, bearing, unit, length and
    number of sensors. Its channels are inner, outer, ball, cage and foreign. Bin 32 is the part's
    fault frequency as measured, with any slip, and bin 64 is twice that. The foreign axis follows
    the strongest family of lines that fits neither this bearing, the shaft nor the mains.

    A value is the depth to which a line modulates the envelope's power, lowered if the line is
    near the noise. The noise itself is 0, and so are lines that :func:`diagnose` puts down to
    another source. The harmonics of a clear fault add up to about 1 or more.

    Parameters
    ----------
    n_bands : int, default=0
        With 0, each part gets the band and the sensor that show it best. Otherwise it gets that
        sensor's whole band, and then so many narrower ones in rising frequency.
    fs : float, optional
        Sampling rate of plain arrays, in hertz.
    rpm : float, optional
        Nominal shaft speed of rows that have none of their own.
    bearing : Bearing or str, optional
        Geometry of rows that have none of their own.
    speed_tolerance : float, default=0.08
        How far the true speed may be from the nominal one, as a share of it.
    n_jobs : int, optional
        Threads. By default one.

    Attributes
    ----------
    multiples_ : ndarray of shape (144,)
        Each bin's frequency over the part's fault frequency.

    Notes
    -----
    A row's segments stay apart, on an axis before the bins. Rows that differ in their number of
    segments give a list.

    Examples
    --------
    >>> import skbearing as skb
    >>> simulate = skb.datasets.make_bearing_recordings
    >>> fan = simulate(1, 1, faults="outer", random_state=0)
    >>> pump = simulate(1, 1, faults="outer", fs=20_000, rpm=990, bearing="NU205", random_state=1)
    >>> transformer = skb.FaultOrderSpectrum()
    >>> spectra = transformer.fit_transform(fan.recordings + pump.recordings)
    >>> spectra.shape
    (2, 5, 144)
    >>> transformer.multiples_[spectra[:, 1].argmax(axis=1)]
    array([1., 1.])
    """

    _takes_any_mix = True

    def __init__(
        self,
        n_bands: int = 0,
        *,
        fs: float | None = None,
        rpm: float | None = None,
        bearing: Bearing | str | None = None,
        speed_tolerance: float = 0.08,
        n_jobs: int | None = None,
    ) -> None:
        self.n_bands = n_bands
        self.fs = fs
        self.rpm = rpm
        self.bearing = bearing
        self.speed_tolerance = speed_tolerance
        self.n_jobs = n_jobs

    def _fit(self, batch: Batch) -> None:
        check_count("n_bands", self.n_bands, 0)
        check_tolerance("speed_tolerance", self.speed_tolerance)
        for row in range(len(batch) if batch.recordings else 1):
            conditions(self, batch, row)
        self.multiples_ = np.arange(N_BINS) / BINS_A_HARMONIC

    def _output_names(self) -> Sequence[str]:
        bands = [f"_band{band}" for band in range(self.n_bands)]
        return [axis + view for axis in AXES for view in (["_whole", *bands] if bands else [""])]

    def _spectra(self, windows: Windows) -> np.ndarray:
        axes = (order_axes(found, self.n_bands) for found in analyses(self, windows))
        spectra = [np.concatenate([axis.spectra for axis in some]) for some in axes]
        return np.array(spectra, windows.batch.dtype)

    def _transform(self, batch: Batch) -> Any:
        rows = batch.map_signals(self._spectra, self.n_jobs)
        if len({row.shape for row in rows}) == 1:
            rows = np.asarray(rows)
        return batch.like_input(rows, metadata=False)
