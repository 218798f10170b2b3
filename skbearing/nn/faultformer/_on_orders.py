"""FaultFormer on each part's envelope spectrum, fused with the size of that part's lines."""

from typing import Any

import torch
from torch import Tensor

from skbearing.diagnosis._order_axes import AXES, N_BINS
from skbearing.nn._minibatches import Tensors
from skbearing.nn.fault_orders._shared_parts import N_SCORES, SharedParts
from skbearing.nn.faultformer.module import FaultFormerNet

N_SIZES = 2


class FaultFormerOnOrders(SharedParts):
    def __init__(self, n_classes: int, n_features: int, **settings: Any) -> None:
        super().__init__(n_classes, FaultFormerNet(N_SCORES, N_BINS, 1, n_features, **settings))
        self.fuses = n_features > 0

    def part_inputs(self, spectra: Tensor, sizes: Tensor, **others: Tensor) -> Tensors:
        if "features" in others:  # the user's, which are the same for all parts
            features = others["features"][:, None].expand(-1, len(AXES), -1)
        else:
            features = 2 * torch.tanh(2 * (sizes - 1))  # steepest between faint and clear
        return {"signal": spectra} | ({"features": features} if self.fuses else {})
