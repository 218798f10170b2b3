"""The transformers beside their peers, on CWRU windows in float64.

Name sections to run only those.
"""

import sys
import tempfile
import tracemalloc
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import vmdpy
from _common import best_time, cross_attention_windows, data_folder, faultformer_windows, show
from _peers import each_signal, fast_vmd, references, rust_vmd
from sklearn.pipeline import make_pipeline, make_union
from threadpoolctl import threadpool_limits

import skbearing as skb


def per_window(function, X, repeats=5):
    return 1e6 * best_time(lambda: function(X), repeats) / len(X)


def compare(work, transformer, X, peers, every=1):
    """Slow peers get every so many windows. So do we, as windows differ in cost."""
    X = np.ascontiguousarray(X[::every])
    ours = per_window(transformer.fit(X).transform, X, 15)
    times = {name: per_window(peer, X) for name, peer in peers.items()}
    return [
        {"work": work, "peer": name, "peer µs": time, "ours µs": ours, "ratio": time / ours}
        for name, time in times.items()
    ]


def feature_libraries():
    """Each library's own share of the nine statistics, which is fewer than nine."""
    import tsfel
    from mne_features.feature_extraction import extract_features
    from tsfresh import extract_features as fresh

    names = ["Max", "Min", "Mean", "Standard deviation", "Root mean square", "Skewness", "Kurtosis"]
    known = tsfel.get_features_by_domain("statistical")["statistical"]
    settings = {"statistical": {name: known[name] for name in names}}
    calculators = ["maximum", "minimum", "mean", "standard_deviation", "root_mean_square"]
    calculators = dict.fromkeys([*calculators, "skewness", "kurtosis"])

    def long_table(X):
        return pd.DataFrame({"id": np.arange(len(X)).repeat(X.shape[1]), "x": X.ravel()})

    return {
        "TSFEL": lambda X: tsfel.time_series_features_extractor(
            settings, list(X), fs=1, verbose=0, n_jobs=None
        ),
        "mne-features": lambda X: extract_features(
            X[:, None], 1, ["mean", "std", "rms", "skewness", "kurtosis", "ptp_amp"]
        ),
        "tsfresh": lambda X: fresh(
            long_table(X), calculators, column_id="id", n_jobs=0, disable_progressbar=True
        ),
    }


def vmd_speed(B):
    solvers = {"fast-vmdpy": fast_vmd, "vmdrs-py": rust_vmd}
    show(
        compare("VMD modes", skb.VMDTransformer(output="modes"), B, solvers, every=11)
        + compare("VMD features", skb.VMDTransformer(), B, solvers, every=11)
    )
    one, two = (per_window(skb.VMDTransformer(n_jobs=n).fit(B).transform, B, 20) for n in (1, 2))
    print(f"VMD on all windows: {one:.1f} µs; n_jobs=2 is {one / two:.2f} times as fast.\n")


def speed(A, B):
    from pysdkit import VMD

    solvers = {
        "vmdpy": each_signal(lambda x: vmdpy.VMD(x, 2000, 0, 4, 0, 1, 1e-7)),
        "PySDKit": each_signal(VMD(alpha=2000, K=4, tau=0, tol=1e-7).fit_transform),
    }
    plain = "NumPy, SciPy, PyWavelets"
    show(
        compare("VMD modes", skb.VMDTransformer(output="modes"), B, solvers, every=11)
        + compare("statistics", skb.StatFeatures(), A, {plain: references.nine_statistics})
        + compare("statistics", skb.StatFeatures(), A, feature_libraries(), every=10)
        + compare("fusion", skb.make_fusion_features(), A, {plain: references.fusion_features})
    )


def convergence(A, B):
    """The defaults and the published sweeps, beside where those sweeps end if they are let run.

    The solver's constants were set on the first two cases, and on simulated windows.
    """
    mfpt = skb.datasets.load_mfpt(data_folder() / "mfpt").recordings
    mfpt = np.concatenate([recording.samples[: 2**16] for recording in mfpt])
    cases = [("CWRU, 12 kHz", B, 4), ("CWRU, 48 kHz", A, 4)]
    cases += [("CWRU, 12 kHz", B[::4], n_modes) for n_modes in (2, 8)]
    cases += [("MFPT", mfpt.reshape(-1, n), k) for n, k in [(256, 3), (1024, 4), (8192, 6)]]
    rows = []
    for name, X, n_modes in cases:
        limit = skb.signal.vmd(X, n_modes, tol=1e-15, max_iter=100_000, accelerate=False).modes
        row = {"data": name, "windows": len(X), "length": X.shape[1], "modes": n_modes}
        for solver, accelerate in ("default", True), ("sweeps", False):
            found = skb.signal.vmd(X, n_modes, accelerate=accelerate)
            errors = np.linalg.norm(found.modes - limit, axis=(1, 2)) / np.linalg.norm(X, axis=1)
            row[f"{solver}: unconverged"] = np.sum(~found.converged)
            row[f"{solver}: within 1e-3"] = np.mean(errors < 1e-3)
        rows.append(row)
    show(rows)


def agreement(B):
    errors = []
    for window, modes in zip(B, skb.VMDTransformer(output="modes").fit_transform(B), strict=True):
        expected, _, centres = vmdpy.VMD(window, 2000, 0, 4, 0, 1, 1e-7)
        error = np.linalg.norm(modes - expected[centres[-1].argsort()])
        errors.append(error / np.linalg.norm(window))
    print(
        f"VMD within 1e-3 of vmdpy on {np.mean(np.less(errors, 1e-3)):.1%} of {len(B)} windows.\n"
    )


def memory(A):
    """Peak of what Python and NumPy allocate, on a mapping of 2 GB."""
    with tempfile.TemporaryDirectory() as folder:
        X = np.lib.format.open_memmap(Path(folder, "x.npy"), "w+", float, (111, A.size))
        X[:] = A.ravel()
        fusion = skb.make_fusion_features()
        cases = {
            "windows": (make_union(fusion, skb.VMDTransformer()), X.reshape(-1, 1200)),
            "one row, 90% overlap": (
                make_pipeline(skb.Segmenter(1200, 120), fusion),
                X.ravel()[None],
            ),
        }
        rows = []
        for name, (steps, mapped) in cases.items():
            tracemalloc.start()
            output = steps.fit_transform(mapped).nbytes
            extra = tracemalloc.get_traced_memory()[1] - output
            tracemalloc.stop()
            rows.append({"input": name, "GB": X.nbytes / 1e9, "MB beyond the output": extra / 1e6})
        show(rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    A, B = faultformer_windows()[0], cross_attention_windows()[0]
    sections = {
        "vmd": lambda: vmd_speed(B),
        "speed": lambda: speed(A, B),
        "agreement": lambda: agreement(B),
        "convergence": lambda: convergence(A, B),
        "memory": lambda: memory(A),
    }
    with threadpool_limits(1):
        for section in sys.argv[1:] or sections:
            sections[section]()
