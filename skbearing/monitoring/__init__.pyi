from .health import HealthIndex
from .monitor import Monitor
from .stream import Stream

__all__ = ["HealthIndex", "Monitor", "Stream"]
