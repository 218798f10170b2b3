import numpy as np
import pytest
from scipy import fft

from skbearing.signal._halved_fft import irfft, rfft


@pytest.mark.parametrize(("dtype", "error"), [(np.float64, 1e-12), (np.float32, 1e-6)])
@pytest.mark.parametrize(
    ("shape", "length"),
    [
        ((1, 12_000), 12_000),
        ((1, 9002), 9002),
        ((1, 9998), 10_000),
        ((1, 9999), 10_000),
        ((1, 10_125), 10_125),
        ((2, 9000), 9000),
        ((1, 2_000_000), 2_000_000),
    ],
)
def test_both_directions_equal_scipy(shape, length, dtype, error):
    x = np.random.default_rng(0).normal(size=shape).astype(dtype)
    spectrum = fft.rfft(x, length)
    turned = spectrum * (1 + 1j)  # the inverse must drop what no real signal has
    pairs = [(rfft(x, length), spectrum), (irfft(turned, length), fft.irfft(turned, length))]
    for found, expected in pairs:
        assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
        assert np.abs(found - expected).max() < error * np.abs(expected).max()
