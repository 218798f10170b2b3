"""The choice between a published network's own inputs and those that carry over."""

import math
from typing import Any, ClassVar

import numpy as np
import torch

from skbearing.base.estimator import LengthRule
from skbearing.core._checks import check_choice
from skbearing.core._format import State
from skbearing.core.batch import Batch, Windows
from skbearing.core.bearing import Bearing
from skbearing.diagnosis.fault_orders import FaultOrderSpectrum
from skbearing.nn._minibatches import Examples, Minibatch, Tensors
from skbearing.nn._published import PublishedNetwork
from skbearing.nn._scaling import Arrays, learn_scaling
from skbearing.nn._window_rows import LabelledWindows, WindowRows, window_rows
from skbearing.nn.fault_orders._augmentation import varied
from skbearing.nn.fault_orders._evidence import check_rows, evidence, sound_class, strengths

_AUTO_STEPS = 400
# Of a row's own probabilities, so that their order outlasts the rounding.
_LEAST_TRUST = 1e-4


class EitherRepresentation(PublishedNetwork):
    """A published network that reads signals, or else spectra on axes of fault orders."""

    representation: str
    fs: float | None
    rpm: float | None
    bearing: Bearing | str | None
    augment: bool

    _orders_module_class: ClassVar[type[torch.nn.Module]]
    _n_bands: ClassVar[int] = 0

    @property
    def _on_orders(self) -> bool:
        """As it was fitted, whatever has been set since."""
        return getattr(self, "representation_", self.representation) == "fault_orders"

    @property
    def _takes_any_mix(self) -> bool:  # type: ignore[override]
        return self._on_orders

    def _length_rule(self) -> LengthRule:
        return "any" if self._on_orders else "fixed"

    def _fit(self, *arguments: Any) -> None:
        check_choice("representation", self.representation, ("signal", "fault_orders"))
        self.representation_ = self.representation
        super()._fit(*arguments)

    def _remember(self, batch: Batch) -> None:
        super()._remember(batch)
        if self._on_orders:
            known = {"fs": self.fs_, "rpm": self.rpm, "bearing": self.bearing}
            self.orders_ = FaultOrderSpectrum(self._n_bands).set_params(**known)

    def _read(self, X: Any, *, reset: bool = False) -> Batch:
        batch = super()._read(X, reset=reset)
        if self._on_orders:
            check_rows(self, batch)
        return batch

    def _evidence(self, rows: WindowRows, y: np.ndarray | None) -> Arrays:
        # In a prediction, the threads already share out the chunks.
        return evidence(self.orders_, rows, None if y is None else self.n_jobs)

    def _learn_inputs(self, inputs: Arrays, codes: np.ndarray) -> None:
        if not self._on_orders:
            return super()._learn_inputs(inputs, codes)
        # A depth of modulation means the same on every machine, so only a table is scaled.
        unscaled = {"offset": np.zeros(1), "gain": np.ones(1)}
        self.scaling_ = {n: learn_scaling(x) if x.ndim == 2 else unscaled for n, x in inputs.items()}
        sound = sound_class(inputs, codes)
        self.sound_class_ = None if sound is None else self.classes_.tolist()[sound]
        earlier = self.warm_start and getattr(self, "known_parts_", False)
        self.known_parts_: np.ndarray = (strengths(inputs) >= 1).any(axis=0) | earlier

    def _build(self, arguments: dict[str, Any]) -> torch.nn.Module:
        return (self._orders_module_class if self._on_orders else self._module_class)(**arguments)

    def _split(
        self, windows: LabelledWindows, groups: Any, seed: int
    ) -> tuple[LabelledWindows, LabelledWindows | None]:
        # The loss on a few bearings of the same rigs would reward learning their faint lines.
        unasked = self._on_orders and self.early_stopping == "auto"
        return super()._split(windows, None if unasked else groups, seed)

    def _train(self, module: Any, logits: Any, train: Examples, *others: Any) -> Any:
        if self._on_orders and not (self.warm_start and hasattr(self, "module_")):
            module.start_from(strengths(train.X) >= 1, train.y)
        return super()._train(module, logits, train, *others)

    def _auto_epochs(self, steps_an_epoch: int) -> int:
        if self._on_orders:
            return math.ceil(_AUTO_STEPS / steps_an_epoch)
        return super()._auto_epochs(steps_an_epoch)

    def _varied_signal(self, inputs: Tensors, generator: torch.Generator) -> Tensors:
        return inputs

    def _augmented(
        self, inputs: Tensors, codes: torch.Tensor, generator: torch.Generator
    ) -> Minibatch:
        if not self.augment:
            return inputs, codes
        if not self._on_orders:
            return self._varied_signal(inputs, generator), codes
        label = self.sound_class_
        sound = None if label is None else self.classes_.tolist().index(label)
        return varied(inputs, codes, sound, generator)

    def window_proba(self, windows: Windows, inputs: Arrays | None = None) -> np.ndarray:
        if not (self._on_orders and self.flatten_unfamiliar):
            return super().window_proba(windows, inputs)
        # Flattened here, since familiarity would take a second analysis.
        inputs = self._inputs(window_rows(windows))
        trust = np.maximum(self._familiar(inputs), _LEAST_TRUST)
        possible = ~np.isin(self.classes_, self.weightless_classes_)
        even = possible / possible.sum()
        return trust * super().window_proba(windows, inputs) + (1 - trust) * even

    def predict_proba(self, X: Any) -> np.ndarray:
        return self._row_proba(self._read(X)) if self._on_orders else super().predict_proba(X)

    def _row_familiarity(self, batch: Batch) -> np.ndarray:
        if not self._on_orders:
            return super()._row_familiarity(batch)

        def of_chunk(windows: Windows) -> np.ndarray:
            return self._familiar(self._evidence(window_rows(windows), None))

        return batch.pool(of_chunk, n_jobs=self.n_jobs)[:, 0]

    def _familiar(self, inputs: Arrays) -> np.ndarray:
        """Not a window that could show no fault, nor one of a part that training never showed."""
        parts = strengths(inputs)
        is_new = (parts.max(axis=1) >= 1) & ~self.known_parts_[parts.argmax(axis=1)]
        return np.where(is_new, 0.0, inputs["shows"].astype(float))[:, None]

    def _migrate(self, state: State, version: int) -> None:
        super()._migrate(state, version)
        state.update(representation="signal", fs=None, rpm=None, bearing=None)
        state.setdefault("augment", True)
        if "module_params_" in state:
            state["representation_"] = "signal"
