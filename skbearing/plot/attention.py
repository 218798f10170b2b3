"""Where in a window a network looks."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from skbearing.core.recording import Recording
from skbearing.diagnosis.fault_orders import FaultOrderSpectrum
from skbearing.plot._display import INK, Display, draw_signal, literal, one_channel, unit_label

# Light enough at its darkest for the signal to show on it.
_SHADES = LinearSegmentedColormap.from_list("attention", ["white", "#E69F00"])


@dataclass(eq=False, repr=False)
class AttentionDisplay(Display):
    """A window, shaded by the attention that each stretch of it gets.

    Parameters
    ----------
    samples : ndarray of shape (time,)
    weights : ndarray of shape (stretches,)
        For equal stretches of the window. They sum to 1.
    fs : float, optional
        Sampling rate in hertz. Without it, time is in samples.
    unit : str, optional
    part : str, optional
        If given, ``samples`` are this part's :class:`~skbearing.FaultOrderSpectrum`, and ``fs`` is
        its bins for each harmonic.

    Examples
    --------
    >>> import numpy as np
    >>> from skbearing.plot import AttentionDisplay
    >>> display = AttentionDisplay(np.sin(np.arange(400)), np.array([0.1, 0.7, 0.2])).plot()
    >>> display.ax_.get_xlabel()
    'Time (samples)'
    """

    samples: np.ndarray
    weights: np.ndarray
    fs: float | None = None
    unit: str | None = None
    part: str | None = None

    @classmethod
    def from_estimator(
        cls, estimator: Any, window: Any, *, channel: int | str = 0, ax: Axes | None = None
    ) -> Self:
        """Draw a network's attention over one window, averaged over its heads and queries.

        For a network of fault orders, it lies over the spectrum of the part with the deepest lines.

        Parameters
        ----------
        estimator : fitted CrossAttentionClassifier
        window : Recording or array-like of shape (time,) or (channels, time)
            One row of X, such as ``X[0]``.
        channel : int or str, default=0
            The one to draw. The attention is that of all together.
        ax : matplotlib Axes, optional

        Returns
        -------
        AttentionDisplay
        """
        if getattr(estimator, "representation_", None) == "fault_orders":
            return cls._of_fault_orders(estimator, window).plot(ax)
        if isinstance(window, Recording):
            weights, fs = estimator.attention_weights([window]), window.fs
        else:
            weights, fs = estimator.attention_weights([np.asarray(window)]), estimator.fs_
            window = Recording(window, fs or 1.0, unit=estimator.unit_)
        samples, _ = one_channel(window, channel)
        return cls(samples, weights[0].mean(axis=(0, 1)), fs, window.unit).plot(ax)

    @classmethod
    def _of_fault_orders(cls, estimator: Any, window: Any) -> Self:
        row = [window if isinstance(window, Recording) else np.asarray(window)]
        weights = estimator.attention_weights(row)[0].mean(axis=(1, 2))
        known = {name: getattr(estimator, name) for name in ("rpm", "bearing", "speed_tolerance")}
        orders = FaultOrderSpectrum(fs=estimator.fs_, **known)
        spectra = orders.fit_transform(row)[0]
        axis = spectra[:, orders.multiples_ % 1 == 0].sum(axis=1).argmax()
        part = orders.get_feature_names_out()[axis]
        return cls(spectra[axis], weights[axis], 1 / orders.multiples_[1], part=part)

    def _draw(self, ax: Axes) -> None:
        draw_signal(ax, self.samples, self.fs or 1.0, 0.0, INK)
        ax.set_ylabel(f"Amplitude ({unit_label(self.unit)})")
        if self.part:
            ax.set_xlabel(f"Multiples of the {literal(self.part)} frequency")
            ax.set_ylabel("Depth of modulation")
        elif not self.fs:
            ax.set_xlabel("Time (samples)")
        extent = (*ax.get_xlim(), *ax.get_ylim())
        shares = 100 * np.asarray(self.weights)[None]
        # Shading from 0 keeps nearly even attention from looking selective.
        image = ax.imshow(
            shares, _SHADES, vmin=0, aspect="auto", interpolation="nearest", extent=extent
        )
        ax.figure.colorbar(image, ax=ax, label="Share of the attention (%)")
