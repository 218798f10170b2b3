"""Small jobs that between them run every kernel. A test fails if one is left out."""

from functools import partial

import numpy as np

from skbearing import signal
from skbearing.classifiers import SpectrumClassifier
from skbearing.core._public import public
from skbearing.core.recording import Recording
from skbearing.datasets import make_bearing_recordings
from skbearing.diagnosis import diagnose
from skbearing.monitoring import Monitor
from skbearing.signal._spectrum import DESCRIPTORS
from skbearing.signal._statistics import STATISTICS

_FS, _RPM = 12_000, 1800


@public("skbearing")
def warm_up() -> None:
    """Compile every kernel now, and store it for later processes.

    Call this when building an image, so that no container compiles on its first request. It
    covers float64 and float32 samples, and with them every other type. Kernels go to
    ``NUMBA_CACHE_DIR`` if that is set, and otherwise beside the installed package. Whoever runs
    the image needs only to read them.

    They fit one model of processor. If the image is built on another, set ``NUMBA_CPU_NAME`` in it
    to one that both support, such as ``x86-64-v3``, and ``NUMBA_CPU_FEATURES`` to an empty string.

    Examples
    --------
    >>> from skbearing import warm_up
    >>> warm_up()
    """
    simulate = partial(make_bearing_recordings, 1, 1, fs=_FS, duration=4, rpm=_RPM, random_state=0)
    for disturbances in [], ["drift"]:
        (recording,) = simulate(faults=["inner"], disturbances=disturbances).recordings
        for dtype in np.float64, np.float32:
            for job in _JOBS:
                job(recording.replace(samples=recording.samples.astype(dtype)))


def _features(recording: Recording) -> None:
    window = recording.samples[:1024]
    signal.statistics(window, STATISTICS)
    signal.amplitude_spectrum(window)
    signal.spectral_features(window, features=DESCRIPTORS)
    signal.wavelet_features(window)
    signal.resample(window, _FS, _FS / 4)
    signal.vmd(window)
    signal.vmd(window, tol=1e-14)  # in float64, as under a large offset


def _physics(recording: Recording) -> None:
    x = recording.samples
    signal.envelope_spectrum(signal.prewhiten(x), _FS)
    signal.envelope_spectrum(x, _FS, (2000, 4000))
    signal.kurtogram(x, _FS)
    signal.spectral_kurtosis(x, _FS)
    signal.estimate_rpm(x, _FS, _RPM)
    signal.order_track(x, _FS, tacho=np.sin(np.arange(len(x)) * (2 * np.pi * _RPM / 60 / _FS)))


def _classifier(recording: Recording) -> None:
    halves = recording.samples.reshape(2, -1)
    SpectrumClassifier(64).fit(halves, [0, 1]).predict(halves)


def _monitor(recording: Recording) -> None:
    Monitor().update(recording.replace(time=0))


# Each takes a steady recording and a drifting one, in both float types.
_JOBS = (_features, _physics, _classifier, diagnose, _monitor)
