"""An asset's past, thinned so that it never outgrows its room."""

import numpy as np

from skbearing.core._format import Versioned


class History(Versioned):
    """Rows of numbers in order of time. The latest are all kept, and older ones ever fewer."""

    def __init__(self, room: int, width: int, dtype: type = np.float32) -> None:
        self._seconds = np.zeros(room)
        self._rows: np.ndarray = np.zeros((room, width), dtype)
        self._count = 0

    def append(self, seconds: float, row: np.ndarray | list[float]) -> None:
        if self._count == len(self._seconds):
            # Of the older three quarters, drop the row that leaves the smallest gap.
            older = self._seconds[: 3 * self._count // 4]
            at = 1 + int(np.argmin(older[2:] - older[:-2]))
            self._seconds[at:-1], self._rows[at:-1] = self._seconds[at + 1 :], self._rows[at + 1 :]
            self._count -= 1
        self._seconds[self._count], self._rows[self._count] = seconds, row
        self._count += 1

    @property
    def seconds(self) -> np.ndarray:
        return self._seconds[: self._count]

    @property
    def rows(self) -> np.ndarray:
        return self._rows[: self._count]
