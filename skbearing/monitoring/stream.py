"""A model on a live signal, window by window."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from skbearing.classifiers import SegmentClassifier
from skbearing.classifiers._composite import parts_of, starts_with_ours
from skbearing.core._checks import check_count, check_positive
from skbearing.core._format import Versioned
from skbearing.core.recording import Recording, float_dtype, same_rate
from skbearing.monitoring.monitor import Monitor
from skbearing.preprocessing import Segmenter

_TURNS = 60  # of the shaft, which is ample for a diagnosis
_LONGEST_WINDOW = 2**27
_MANY_CHANNELS = 64  # a first block with more of them than samples is transposed


class Stream(Versioned):
    """Cuts blocks of any size into windows, and gives a model's result for each as it completes.

    The results are those for the same windows of the whole recording, however it is split into
    blocks. Less than one window is kept between calls.

    Parameters
    ----------
    model : fitted estimator, Monitor or function
        A function, such as :func:`diagnose`, gets each window as a :class:`Recording`.
    fs : float
        Sampling rate in hertz.
    length : int, optional
        Samples in a window. By default as long as the estimator's own windows, and otherwise
        the whole seconds in which the shaft turns 60 times.
    hop : int, optional
        Samples from one window's start to the next. By default the estimator's, or ``length``.
    method : str, default="predict"
        The estimator's method, such as "predict_proba" or "transform".
    **metadata
        As in :class:`Recording`: ``rpm``, ``bearing``, ``unit``, ``asset`` and so on. ``time`` is
        that of the first sample, by default 0 seconds.

    Examples
    --------
    >>> import numpy as np
    >>> import skbearing as skb
    >>> data = skb.datasets.make_bearing_recordings(1, 1, faults="outer", random_state=0)
    >>> stream = skb.Stream(skb.diagnose, 12_000, length=12_000, rpm=1800, bearing="6205")
    >>> for block in np.array_split(data.recordings[0].samples, 100):
    ...     for diagnosis in stream.push(block):
    ...         print(diagnosis.recording.time, diagnosis.fault)
    0.0 outer
    1.0 outer
    """

    def __init__(
        self,
        model: Any,
        fs: float,
        *,
        length: int | None = None,
        hop: int | None = None,
        method: str = "predict",
        **metadata: Any,
    ) -> None:
        if not (isinstance(model, Monitor) or callable(model) or hasattr(model, method)):
            raise TypeError(
                f"model must be a Monitor, a function, or an estimator with a method {method}; "
                f"got {type(model).__name__}."
            )
        if metadata.get("speed") is not None:
            raise ValueError("speed spans a whole recording, and a stream has no end. Pass rpm.")
        metadata.setdefault("time", 0.0)
        count = 1 if isinstance(names := metadata.get("channels") or "", str) else len(names)
        self._source = Recording(np.zeros((count, count)), fs, **metadata)
        self.model, self.method, self.fs = model, method, check_positive("fs", fs)
        own_length, own_hop = _own_window(model, self.fs, self._source.rpm)
        self.length = check_count("length", own_length if length is None else length)
        default_hop = own_hop if length is None else self.length
        self.hop = check_count("hop", default_hop if hop is None else hop)
        if self.length > _LONGEST_WINDOW:
            raise ValueError(f"length must be at most {_LONGEST_WINDOW:,}, got {self.length:,}.")
        self._channels = count if names else None
        self._blocks: list[np.ndarray] = []  # the samples from the next window's start on
        self._received = self._next = 0

    def push(self, samples: ArrayLike) -> list[Any]:
        """Take the next block. After an error, the stream is as it was before.

        Parameters
        ----------
        samples : array-like of shape (time,) or (channels, time)
            It may be written to again once this returns.

        Returns
        -------
        list
            One result for each window that the block completes: a row of what the estimator
            gives, a row of :meth:`Monitor.update` as a dict, or what the function returns. The
            stream's window k starts ``k * hop / fs`` seconds in.
        """
        block = self._checked(samples)
        received = self._received + block.shape[1]
        fresh = block[:, max(0, self._next - self._received) :]
        starts = range(0, received - self._next - self.length + 1, self.hop)
        results = []
        if starts:
            signal = np.concatenate([*self._blocks, fresh], axis=1)
            results = self._results(signal[0] if len(signal) == 1 else signal, starts)
            self._blocks, fresh = [], signal[:, len(starts) * self.hop :]
            self._next += len(starts) * self.hop
        if fresh.size:
            self._blocks.append(fresh.copy())
        self._received, self._channels = received, len(block) if received else self._channels
        return results

    def _checked(self, samples: ArrayLike) -> np.ndarray:
        if np.ma.is_masked(samples):
            raise ValueError("The block holds masked values.")
        if isinstance(samples, Recording) and not same_rate(samples.fs, self.fs):
            raise ValueError(f"The block is at {samples.fs:g} Hz, and the stream {self.fs:g} Hz.")
        block = np.atleast_2d(samples)
        if block.size == 0:
            return np.empty((self._channels or 1, 0), np.float32)
        count = self._channels or min(len(block), max(_MANY_CHANNELS, block.shape[1]))
        if block.ndim > 2 or len(block) != count:
            raise ValueError(
                f"The block has the shape {block.shape}. It must be (time,) or (channels, time)"
                + (f", with {self._channels} channel(s) as before." if self._channels else ".")
            )
        block = block.astype(float_dtype(block.dtype), copy=False)
        if not np.isfinite(block).all():
            raise ValueError("The block holds NaN or infinity.")
        return block

    def _results(self, signal: np.ndarray, starts: range) -> list[Any]:
        windows = [
            self._source._part(signal[..., at : at + self.length], (self._next + at) / self.fs)
            for at in starts
        ]
        if isinstance(self.model, Monitor):
            return self.model.update(windows).to_dict("records")
        if not hasattr(self.model, self.method):
            return list(map(self.model, windows))
        X = (
            windows
            if starts_with_ours(self.model)
            else np.array([window.samples for window in windows])
        )
        return list(np.asarray(getattr(self.model, self.method)(X)))


def _own_window(model: Any, fs: float, rpm: float | None) -> tuple[int, int]:
    """The length and the hop that a model was fitted for, as samples at this rate."""
    parts = list(parts_of(getattr(model, "best_estimator_", model)))
    cutters = [part for part in parts if isinstance(part, SegmentClassifier | Segmenter)]
    windows = [(part, part.length, part.hop or part.length) for part in cutters]
    windows += [(p, p.length_, p.length_) for p in parts if getattr(p, "length_", None)]
    if windows:
        part, length, hop = windows[0]
        rate = getattr(part, "fs_", None) or fs
        ratio = 1 if same_rate(rate, fs) else fs / rate
        return math.ceil(length * ratio), max(1, round(hop * ratio))
    length = getattr(model, "n_features_in_", round(math.ceil(_TURNS * 60 / (rpm or 3600)) * fs))
    return length, length
