from ._warm_up import warm_up

__all__ = ["warm_up"]
