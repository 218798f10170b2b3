"""What `skbearing monitor` keeps between runs."""

import pickle
from pathlib import Path
from typing import Any

from skbearing.core._format import LaterFormatError
from skbearing.io._output import replacing
from skbearing.monitoring import Monitor

NAME = ".skbearing-monitor"

Seen = dict[str, tuple[float, ...]]  # the mark of each file that has been read

# The state is found in a folder that may come from anyone, so it may name nothing else.
_ALLOWED = {
    "skbearing": {
        *("Monitor", "AssetWatch", "ChannelWatch", "History"),
        *("Recording", "Bearing", "Machine"),
    },
    "numpy": {"dtype", "ndarray", "_reconstruct", "_frombuffer", "scalar"},
    "datetime": {"datetime", "timedelta", "timezone"},
}


class _StateReader(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if name not in _ALLOWED.get(module.split(".")[0], ()) or "__main__" in module:
            raise pickle.UnpicklingError(f"it names {module}.{name}")
        return super().find_class(module, name)


def load_state(path: Path) -> tuple[Monitor, Seen]:
    with path.open("rb") as file:
        try:
            state = _StateReader(file).load()
            return state["monitor"], state["seen"]
        except LaterFormatError:
            raise
        except Exception as error:  # Unpickling other bytes can raise anything.
            raise ValueError(
                f"{path} is no state of skbearing monitor, or is damaged ({error}). "
                "Move it away to read all files anew."
            ) from error


def save_state(path: Path, monitor: Monitor, seen: Seen) -> None:
    with replacing(path) as file:
        pickle.dump({"monitor": monitor, "seen": seen}, file, protocol=5)
