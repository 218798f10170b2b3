import warnings

import numpy as np
import pytest
import vmdpy
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import fft, stats
from sklearn.exceptions import ConvergenceWarning

import skbearing as skb
from skbearing.signal import vmd

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

n = np.arange(1024)
x = np.cos(2 * np.pi * 0.05 * n) + 0.5 * np.cos(2 * np.pi * 0.2 * n)
noisy = x + 0.3 * np.random.default_rng(0).standard_normal(1024) + 0.2


def reference(signal, n_modes=4, tau=0, dc=False, init=1, tol=1e-7):
    """vmdpy's modes and centres in rising order, and the sweeps behind them."""
    modes, _, centres = vmdpy.VMD(signal, 2000, tau, n_modes, dc, init, tol)
    order = centres[-1].argsort()
    return modes[order], centres[-1][order], len(centres) - 1


def without_nyquist(modes):
    """vmdpy copies a neighbour into the mirrored signal's Nyquist bin."""
    alternating = (-1.0) ** np.arange(modes.shape[-1])
    return modes - np.outer(modes @ alternating, alternating) / modes.shape[-1]


@pytest.mark.parametrize(
    "options", [{}, {"tau": 0.5}, {"dc": True}, {"init": 0}, {"n_modes": 2}], ids=str
)
def test_the_same_sweeps_match_vmdpy_to_rounding(options):
    modes, centres, sweeps = reference(noisy, **options, tol=1e-3)
    found = vmd(noisy, **options, tol=0, max_iter=sweeps)
    assert_allclose(found.centres, centres, rtol=1e-9)
    assert_allclose(without_nyquist(found.modes), without_nyquist(modes), atol=1e-9)


def test_default_tolerance_is_close_to_vmdpy_on_cwru(real_data):
    data = skb.datasets.load_cwru(real_data, load=0, resample=False)
    X = np.array([r.samples[i * 512 :][:1024] for r in data.recordings for i in range(0, 233, 40)])
    found = skb.VMDTransformer(output="modes").fit_transform(X)
    errors = [np.linalg.norm(modes - reference(w)[0]) for modes, w in zip(found, X, strict=True)]
    assert np.mean(errors / np.linalg.norm(X, axis=1) < 1e-3) >= 0.9


def test_odd_lengths_are_kept():
    assert vmd(x[:101]).modes.shape == (4, 101)


def test_a_long_signal_matches_vmdpy_across_blocks():
    signal = np.random.default_rng(1).standard_normal(3000) + np.cos(np.arange(3000))
    modes, _, sweeps = reference(signal, tol=1.0)
    found = vmd(signal, tol=0, max_iter=sweeps).modes
    assert_allclose(without_nyquist(found), without_nyquist(modes), atol=1e-9)


@given(st.floats(-30, 30))
def test_modes_scale_with_the_signal(exponent):
    gain = 10**exponent
    assert_allclose(vmd(gain * x, 2).modes / gain, vmd(x, 2).modes, atol=1e-6)


def test_modes_rise_in_frequency():
    found = vmd(np.cos(2 * np.pi * 0.3 * n) + np.cos(2 * np.pi * 0.4 * n), 3)
    assert (np.diff(found.centres) >= 0).all()
    assert (np.diff(np.abs(np.fft.rfft(found.modes)).argmax(axis=1)) >= 0).all()


def test_features_of_two_tones_in_hertz():
    features = skb.VMDTransformer(2).set_output(transform="pandas")
    row = features.fit_transform([skb.Recording(x, 12_000)]).iloc[0]
    assert_allclose(row[["mode0_centre", "mode1_centre"]], [600, 2400], rtol=5e-3)
    assert_allclose(row[["mode0_share", "mode1_share"]], [0.8, 0.2], atol=0.01)
    assert_allclose(row[["mode0_kurtosis", "mode1_kurtosis"]], 1.5, atol=0.02)
    assert row["mode0_bandwidth"] < 20


def test_one_warning_counts_the_unconverged_windows():
    X = np.tile(noisy, (300, 1))
    X[:7] = 0
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        skb.VMDTransformer(max_iter=3, n_jobs=2).fit_transform(X)
    assert [w.category for w in caught] == [ConvergenceWarning]
    assert "293 of 300" in str(caught[0].message)


def test_random_starts_are_drawn_once_at_fit():
    features = skb.VMDTransformer(init="random").fit([noisy])
    assert_allclose(features.transform([x, noisy])[1], features.transform([noisy])[0])


def test_modes_of_channels_lie_side_by_side():
    modes = skb.VMDTransformer(2, output="modes").fit_transform(np.array([[x, 2 * x]]))
    assert modes.shape == (1, 4, 1024)
    assert_allclose(modes[0, 2:], 2 * modes[0, :2], atol=1e-6)


def distances(found, expected, X):
    return np.linalg.norm(found - expected, axis=(1, 2)) / np.linalg.norm(X, axis=1)


def fixed_point(X, *arguments, **options):
    """Where the published sweeps end, however many that takes."""
    return vmd(X, *arguments, **options, tol=1e-15, max_iter=100_000, accelerate=False)


def machine_windows(length):
    data = skb.datasets.make_bearing_recordings(2, 1, snr_db=6, random_state=0)
    return np.array([r.samples[i * length :][:length] for r in data.recordings for i in range(4)])


@pytest.mark.parametrize(
    ("length", "options"),
    [
        (1024, {}),
        (1201, {"n_modes": 7}),
        (100, {"n_modes": 2}),
        (5000, {"n_modes": 3, "alpha": 300}),
        (1024, {"alpha": 1e6}),
        (1024, {"dc": True}),
        (1024, {"init": [0.4, 0.3, 0.2, 0.1]}),
    ],
    ids=str,
)
def test_newton_ends_where_the_sweeps_do(length, options):
    X = machine_windows(length)
    found, expected = vmd(X, **options), fixed_point(X, **options)
    assert found.converged.all()
    same = distances(found.modes, expected.modes, X) < 1e-3
    assert same.mean() > 0.9
    for name in "centres", "bandwidths", "shares":
        assert_allclose(getattr(found, name)[same], getattr(expected, name)[same], atol=1e-3)


@pytest.mark.parametrize(("fs", "length"), [(12_000, 1024), (48_000, 1200)])
def test_the_defaults_converge_on_cwru(real_data, fs, length):
    data = skb.datasets.load_cwru(real_data, fs=fs, load=0)
    X = np.concatenate([r.samples[: 50 * length].reshape(-1, length) for r in data.recordings])
    with warnings.catch_warnings(action="error"):
        found = skb.VMDTransformer(output="modes").fit_transform(X)
    assert np.mean(distances(found[::3], fixed_point(X[::3]).modes, X[::3]) < 1e-3) > 0.95


def test_a_tight_tolerance_is_met_in_float64():
    assert_allclose(
        vmd(noisy, tol=1e-22).modes, vmd(noisy, tol=0, max_iter=20_000).modes, atol=1e-9
    )


@pytest.mark.parametrize("accelerate", [True, False])
@pytest.mark.parametrize("offset", [0, 30, 1e4, 1e8])
def test_the_measures_are_those_of_the_modes(offset, accelerate):
    found = vmd(noisy + offset, 3, accelerate=accelerate)
    assert found.converged
    power, frequencies = fft.dct(found.modes) ** 2, n / 2048
    centres = power @ frequencies / power.sum(1)
    variances = ((frequencies - centres[:, None]) ** 2 * power).sum(1) / power.sum(1)
    energies = (found.modes**2).sum(1)
    expected = [centres, np.sqrt(variances), energies / energies.sum()]
    assert_allclose([found.centres, found.bandwidths, found.shares], expected, atol=1e-5)
    table = skb.VMDTransformer(3, accelerate=accelerate).fit_transform([noisy + offset])
    expected.append(stats.kurtosis(found.modes, axis=1, fisher=False))
    assert_allclose(table.reshape(3, 4).T, expected, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("output", ["features", "modes"])
def test_a_row_does_not_depend_on_its_neighbours(output):
    X = machine_windows(1000)
    X[3], X[10], X[20] = X[3] + 1e6, 0, X[20] * 1e-30  # the first of these needs float64
    features = skb.VMDTransformer(output=output).fit(X)
    alone = np.concatenate([features.transform(row[None]) for row in X])
    assert_allclose(features.transform(X), alone, rtol=1e-12)


@pytest.mark.parametrize("n_jobs", [None, 2])
def test_modes_of_segments_and_of_unequal_rows(n_jobs, monkeypatch):
    monkeypatch.setattr("skbearing.core.batch.CHUNK_SAMPLES", 512)
    rows = [noisy.reshape(1, 4, 256), x[:600].reshape(1, 2, 300)]
    found = skb.VMDTransformer(2, output="modes", n_jobs=n_jobs).fit_transform(rows)
    for modes, row in zip(found, rows, strict=True):
        assert_allclose(modes, vmd(row[0], 2).modes.swapaxes(0, 1), rtol=1e-12)


def test_a_model_of_format_1_keeps_the_modes_that_it_was_trained_on():
    state = skb.VMDTransformer(max_iter=10, output="modes").fit([noisy]).__getstate__()
    del state["accelerate"]
    restored = skb.VMDTransformer.__new__(skb.VMDTransformer)
    restored.__setstate__(state | {"format_version": 1})
    assert_allclose(restored.transform([noisy])[0], vmd(noisy, tol=0, max_iter=10).modes, atol=1e-5)


def test_a_loose_tolerance_stops_the_sweeps_on_their_way():
    assert_allclose(vmd(noisy, tol=1e-5).modes, vmd(noisy, tol=1e-5, accelerate=False).modes)
