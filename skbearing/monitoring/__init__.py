"""Watching machines over time: how bad, since when, which first, and how long left."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
