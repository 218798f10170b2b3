"""The ready-made models by name. The command's help reads this, so it imports none of them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import skbearing as skb


class ReadyModel(NamedTuple):
    # Completes a sentence that starts with the model's name.
    use: str
    # Takes the window's length in samples, or None.
    build: Callable[[Any], Any]
    # The default window, for a model that needs one rate and one number of channels. A model
    # without one works on whole recordings, and needs each one's speed and bearing.
    window: int | None = None
    # The model of windows that stands in where the recordings could not show fault frequencies.
    otherwise: str | None = None


def _network(name: str, class_name: str) -> dict[str, ReadyModel]:
    def build(**settings: Any) -> Any:
        return getattr(skb, class_name)(random_state=0, **settings)

    return {
        name: ReadyModel(
            "is a network that carries over too if those are known, and else reads windows.",
            lambda _: build(representation="fault_orders"),
            otherwise=f"{name}-signal",
        ),
        f"{name}-signal": ReadyModel(
            "always reads windows.",
            lambda length: skb.SegmentClassifier(build(), length, length // 2),
            window=2048,
        ),
    }


MODELS = {
    "spectrum": ReadyModel(
        "is for the machine that the recordings come from.",
        lambda length: skb.SegmentClassifier(skb.SpectrumClassifier(length), length, length // 2),
        window=2048,
    ),
    "fault-frequency": ReadyModel(
        "carries over to other machines, and needs each file's speed and bearing.",
        lambda _: skb.FaultFrequencyClassifier(),
    ),
    **_network("faultformer", "FaultFormerClassifier"),
    **_network("cross-attention", "CrossAttentionClassifier"),
}
DEFAULT_MODEL = "spectrum"
