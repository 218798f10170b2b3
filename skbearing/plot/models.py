"""How a model trained, what it sees, and what its score is worth."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from textwrap import fill
from typing import Any, Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_consistent_length
from sklearn.utils.validation import check_is_fitted

from skbearing.classifiers._composite import Threshold, passed_through, steps_of
from skbearing.classifiers.segment import SegmentClassifier
from skbearing.plot._display import BLUE, GREEN, INK, VERMILION, Display, literal, styles


def _unwrapped(estimator: Any) -> Any:
    """The fitted model at the heart of a search, a pipeline, a threshold or a SegmentClassifier."""
    check_is_fitted(model := steps_of(estimator)[1])
    wraps = isinstance(model, SegmentClassifier | Threshold)
    return _unwrapped(model.estimator_) if wraps else model


def _features(estimator: Any, X: Any) -> Any:
    """What a model makes of each row before it decides, averaged over any windows."""
    transformers, model = steps_of(estimator)
    X = passed_through(transformers, X)
    if isinstance(model, SegmentClassifier):
        return model._mean(partial(_features, model.estimator_), model._read(X))
    if isinstance(model, Threshold):
        return _features(model.estimator_, X)
    return np.asarray(model.transform(X) if hasattr(model, "transform") or not transformers else X)


@dataclass(eq=False, repr=False)
class TrainingCurveDisplay(Display):
    """A network's loss after each epoch, with its loss and accuracy in validation if any.

    For scores against the amount of data, see scikit-learn's ``LearningCurveDisplay``.

    Parameters
    ----------
    history : sequence of dict
        With epoch, train_loss and perhaps valid_loss and valid_acc.

    Examples
    --------
    >>> from skbearing.plot import TrainingCurveDisplay
    >>> history = [{"epoch": 1, "train_loss": 1.2}, {"epoch": 2, "train_loss": 0.4}]
    >>> TrainingCurveDisplay(history).plot().ax_.get_xlabel()
    'Epoch'
    """

    history: Sequence[Mapping[str, float]]

    _size = (6, 3.6)

    @classmethod
    def from_estimator(cls, estimator: Any, *, ax: Axes | None = None) -> Self:
        """Draw the history of a fitted network.

        Parameters
        ----------
        estimator : fitted estimator
            One with ``history_``, or a pipeline, search or SegmentClassifier that ends in one.
        ax : matplotlib Axes, optional

        Returns
        -------
        TrainingCurveDisplay
        """
        model = _unwrapped(estimator)
        if not hasattr(model, "history_"):
            raise TypeError(f"{type(model).__name__} has no history_: it is not a network.")
        return cls(model.history_).plot(ax)

    def _draw(self, ax: Axes) -> None:
        table = pd.DataFrame(list(self.history)).set_index("epoch")
        curves = ax.plot(table.train_loss, ".-", color=BLUE, label="training loss")
        if "valid_loss" in table:
            curves += ax.plot(table.valid_loss, ".--", color=VERMILION, label="validation loss")
        ax.set(xlabel="Epoch", ylabel="Cross-entropy (nats)", ylim=(0, None))
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        if "valid_acc" in table:
            ax = ax.twinx()
            curves += ax.plot(100 * table.valid_acc, ".:", color=GREEN, label="validation accuracy")
            ax.set(ylabel="Accuracy (%)", ylim=(0, 103))
        ax.legend(handles=curves, loc="center right")


@dataclass(eq=False, repr=False)
class FeatureSpaceDisplay(Display):
    """Rows as points in a plane, with a colour and a marker for each class.

    Parameters
    ----------
    points : ndarray of shape (rows, 2)
    y : array-like of shape (rows,)
    axis_labels : (str, str), optional

    Examples
    --------
    >>> from skbearing import StatFeatures
    >>> from skbearing.datasets import make_bearing_recordings
    >>> from skbearing.plot import FeatureSpaceDisplay
    >>> data = make_bearing_recordings(random_state=0)
    >>> features = StatFeatures().fit(data.recordings)
    >>> FeatureSpaceDisplay.from_estimator(features, data.recordings, data.target).points.shape
    (24, 2)
    """

    points: np.ndarray
    y: Any
    axis_labels: Sequence[str] = ("Component 1", "Component 2")

    _size = (6.4, 4.4)

    @classmethod
    def from_estimator(
        cls, estimator: Any, X: Any, y: Any, *, reducer: Any = None, ax: Axes | None = None
    ) -> Self:
        """Draw the standardised features that a fitted estimator makes of X.

        Parameters
        ----------
        estimator : fitted estimator
            A transformer, a network, or a pipeline, whose final classifier may have no
            ``transform``; or a search or SegmentClassifier around one of those.
        X : array-like or list
            Signals, in any form of the data model.
        y : array-like of shape (rows,)
        reducer : estimator, optional
            Its ``fit_transform`` gives the plane, as ``TSNE()`` does. By default PCA.
        ax : matplotlib Axes, optional

        Returns
        -------
        FeatureSpaceDisplay
        """
        features = StandardScaler().fit_transform(_features(estimator, X))
        check_consistent_length(features, y)
        reducer = PCA(2, random_state=0) if reducer is None else clone(reducer)
        points = np.asarray(reducer.fit_transform(features))[:, :2]
        if not hasattr(reducer, "explained_variance_ratio_"):
            return cls(points, y).plot(ax)
        shares = enumerate(reducer.explained_variance_ratio_[:2], start=1)
        labels = [f"Component {number} ({share:.0%} of the variance)" for number, share in shares]
        return cls(points, y, labels).plot(ax)

    def _draw(self, ax: Axes) -> None:
        classes, codes = np.unique(self.y, return_inverse=True)
        across, up = self.points.T
        clouds = [
            ax.scatter(
                across[codes == code], up[codes == code], 16, colour, marker=marker, alpha=0.7
            )
            for code, (colour, marker) in zip(range(len(classes)), styles(), strict=False)
        ]
        ax.legend(clouds, [*map(literal, classes)], loc="upper left", bbox_to_anchor=(1, 1))
        ax.set(xlabel=self.axis_labels[0], ylabel=self.axis_labels[1])


@dataclass(eq=False, repr=False)
class LeakageDisplay(Display):
    """One model's score under each split, beside what that split measures.

    Parameters
    ----------
    report : DataFrame
        From :func:`skbearing.model_selection.leakage_report`.

    Examples
    --------
    >>> import pandas as pd
    >>> from skbearing.plot import LeakageDisplay
    >>> columns = {"mean": [0.99, 0.6], "std": [0.01, 0.2], "measures": ["recall", "new bearings"]}
    >>> report = pd.DataFrame(columns, index=["shuffled windows", "held-out bearings"])
    >>> len(LeakageDisplay.from_report(report).ax_.patches)
    2
    """

    report: pd.DataFrame

    _size = (8, 3.6)

    @classmethod
    def from_report(cls, report: pd.DataFrame, *, ax: Axes | None = None) -> Self:
        """Draw a leakage report.

        Parameters
        ----------
        report : DataFrame
            From :func:`skbearing.model_selection.leakage_report`.
        ax : matplotlib Axes, optional

        Returns
        -------
        LeakageDisplay
        """
        return cls(report).plot(ax)

    def _draw(self, ax: Axes) -> None:
        means, spreads = self.report["mean"], self.report["std"].fillna(0)
        rows = np.arange(len(means))
        bars = ax.barh(rows, means.fillna(0), 0.6, xerr=spreads, color=BLUE, ecolor=INK, capsize=3)
        ax.bar_label(bars, ["" if np.isnan(mean) else f"{mean:.3f}" for mean in means], padding=4)
        ax.set_yticks(rows, [_describe_split(*split) for split in self.report.iterrows()])
        ax.set(xlabel="Score (mean and standard deviation over folds)", ylim=(rows[-1] + 0.5, -0.5))
        ax.margins(x=0.15)


def _describe_split(name: str, row: pd.Series) -> str:
    untested = f"; not tested: {row['untested']}" if row.get("untested") else ""
    return literal(f"{name}\n({fill(row['measures'] + untested, 46, max_lines=2)})")
