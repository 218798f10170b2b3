"""One network for every part's axis, under a layer that learns which part goes with which label."""

from typing import Any

import torch
from torch import Tensor, nn

from skbearing.diagnosis._order_axes import AXES
from skbearing.nn._minibatches import Tensors

# The numbers that the network gives for each axis. Few leave it little room to learn a rig.
N_SCORES = 4


class SharedParts(nn.Module):
    """Gives logits. A fault looks alike on every part's axis, so each example teaches them all."""

    def __init__(self, n_classes: int, part_net: Any) -> None:
        super().__init__()
        self.part_net = part_net
        self.output = nn.Linear(len(AXES) * N_SCORES, n_classes)
        self.n_deep_features = len(AXES) * part_net.n_deep_features

    @torch.no_grad()
    def start_from(self, clear: Tensor, codes: Tensor) -> None:
        """Tie each part's first score to the classes of the rows where it is clear.

        From random weights, the parts pull the shared network opposite ways, and some seeds stall.
        """
        members = nn.functional.one_hot(codes, self.output.out_features).float()
        shares = members.T @ clear.float() / (clear.sum(0) + 1)
        weights = self.output.weight.mul_(0.2).view(len(shares), len(AXES), N_SCORES)
        weights[:, : clear.shape[1], 0] += 2 * (shares - shares.mean(0)).to(weights.device)

    def part_inputs(self, spectra: Tensor, sizes: Tensor, **others: Tensor) -> Tensors:
        """The shared network's inputs, each of shape (batch, axes, ...)."""
        raise NotImplementedError

    def each_part(self, method: Any, inputs: Tensors) -> Tensor:
        """Call a method of the shared network, and give (batch, axes, ...)."""
        folded = {name: x.flatten(0, 1) for name, x in self.part_inputs(**inputs).items()}
        return method(**folded).unflatten(0, (-1, len(AXES)))

    def embed(self, **inputs: Tensor) -> Tensor:
        return self.each_part(self.part_net.embed, inputs).flatten(1)

    def forward(self, **inputs: Tensor) -> Tensor:
        return self.output(self.each_part(self.part_net, inputs).flatten(1))
