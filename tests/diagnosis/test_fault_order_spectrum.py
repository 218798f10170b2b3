import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.pipeline import make_pipeline

import skbearing as skb

simulate = skb.datasets.make_bearing_recordings
AXES = ["inner", "outer", "ball", "cage", "foreign"]


def modulated(order, depth, fs=12_000, rpm=1500, bearing="6205"):
    """Noise whose power swells at an order, over the shaft's tones."""
    turns = np.arange(6 * fs) / fs * rpm / 60
    power = 1 + depth * np.cos(2 * np.pi * order * turns)
    noise = np.random.default_rng(0).normal(size=len(turns)) * np.sqrt(power)
    tones = sum(np.cos(2 * np.pi * k * turns) for k in (1, 2, 3))
    return skb.Recording(noise + tones, fs, rpm, bearing)


@pytest.mark.parametrize("fault", ["inner", "outer", "ball"])
def test_a_position_means_the_same_on_every_machine(fault):
    machines = [("6205", 12_000, 1800, 1), ("NU205", 20_000, 990, 3), ("ZA2115", 48_000, 2900, 2)]
    X = [
        simulate(1, 1, faults=fault, bearing=b, fs=fs, rpm=rpm, n_channels=n, random_state=n)
        for b, fs, rpm, n in machines
    ]
    X = [data.recordings[0].replace(rpm=1.03 * data.recordings[0].rpm) for data in X]
    transformer = skb.FaultOrderSpectrum()
    spectra = transformer.fit_transform(X)
    assert list(transformer.get_feature_names_out()) == AXES
    own = spectra[:, AXES.index(fault)]
    assert_array_equal(transformer.multiples_[own.argmax(axis=1)], 1)
    assert own[:, 64].min() > 0.1
    assert np.delete(spectra[:, :4, 32], AXES.index(fault), axis=1).max() < 0.1


@pytest.mark.parametrize("depth", [0.3, 0.6])
def test_a_value_is_a_depth_of_modulation_at_any_gain(depth):
    row = modulated(3.5848, depth)
    spectra = skb.FaultOrderSpectrum().fit_transform([row, row.replace(samples=row.samples / 1e4)])
    assert spectra[0, 1, 32] == pytest.approx(depth, rel=0.25)
    assert_allclose(spectra[1], spectra[0], atol=1e-3)


def test_lines_of_other_sources_leave_the_bearings_axes():
    # A 6203's outer race is at 3.05 orders, within a bin of three vanes.
    rows = [modulated(3, 0.6, bearing="6203"), modulated(6.37, 0.6, bearing="6203")]
    vanes, foreign = spectra = skb.FaultOrderSpectrum().fit_transform(rows)
    assert spectra[:, :4].max() < 0.1
    assert foreign[4, 32] > 0.4 > 0.1 > vanes[4].max()


def test_bands_follow_the_whole_band_and_include_the_best():
    X = simulate(1, 1, faults="outer", random_state=0).recordings
    transformer = skb.FaultOrderSpectrum(3)
    outer = transformer.fit_transform(X)[0, 4:8]
    assert list(transformer.get_feature_names_out()[4:6]) == ["outer_whole", "outer_band0"]
    assert (outer[1:] == skb.FaultOrderSpectrum().fit_transform(X)[0, 1]).all(axis=1).any()
    assert outer[1, 32] < outer[2:, 32].max()  # the simulator's resonances lie high


def test_arrays_segments_and_silence():
    row = modulated(3.5848, 0.5)
    transformer = skb.FaultOrderSpectrum(fs=row.fs, rpm=row.rpm, bearing="6205")
    spectra = transformer.fit_transform(np.array([row.samples, 0 * row.samples]))
    assert_array_equal(spectra[0], skb.FaultOrderSpectrum().fit_transform([row])[0])
    assert not spectra[1].any()
    cut = make_pipeline(skb.Segmenter(24_000), skb.FaultOrderSpectrum())
    assert [x.shape for x in cut.fit_transform([row, row.between(0, 4)])] == [
        (5, 3, 144),
        (5, 2, 144),
    ]
    with pytest.raises(ValueError, match="X row 1 has no shaft speed"):
        skb.FaultOrderSpectrum().fit([row, row.replace(rpm=None)])
