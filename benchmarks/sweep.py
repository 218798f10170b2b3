"""Every estimator, signal function and reader beside its peer, over sizes, types and forms of X.

Name sections to run only those. A ratio is the peer's time over ours, on one thread.
"""

import pickle
import runpy
import sys
import tracemalloc
import warnings
from functools import cache, partial
from pathlib import Path

import _peers as peers
import numpy as np
import pandas as pd
from _common import best_time, show
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from threadpoolctl import threadpool_limits

import skbearing as skb

FS = 12_000
# Shape, type and form of X. 1201 and 999,983 are prime.
INPUTS = {
    "1 x 256": ((1, 256), float, np.asarray),
    "1 x 1200": ((1, 1200), float, np.asarray),
    "100 x 1200": ((100, 1200), float, np.asarray),
    "100,000 x 256": ((100_000, 256), float, np.asarray),
    "2000 x 1201": ((2000, 1201), float, np.asarray),
    "100 x 16,385": ((100, 16_385), float, np.asarray),
    "2 x 1,000,000": ((2, 1_000_000), float, np.asarray),
    "2 x 999,983": ((2, 999_983), float, np.asarray),
    "250 x 8 x 1200": ((250, 8, 1200), float, np.asarray),
    "float32": ((2000, 1200), np.float32, np.asarray),
    "DataFrame": ((2000, 1200), float, pd.DataFrame),
    "Recordings": ((2000, 1200), float, lambda X: [skb.Recording(x, FS) for x in X]),
}
# The transformer, the plain function under it, and the peer.
WORK = {
    "statistics": (skb.StatFeatures(), skb.signal.statistics, peers.references.nine_statistics),
    "spectral": (
        skb.SpectralFeatures(),
        skb.signal.spectral_features,
        peers.references.three_spectral,
    ),
    "wavelet": (skb.DWTFeatures(), skb.signal.wavelet_features, peers.references.dwt_features),
    "fusion": (skb.make_fusion_features(), None, peers.references.fusion_features),
    "VMD": (skb.VMDTransformer(), skb.signal.vmd, peers.fast_vmd),
    "FFT": (skb.FFTTransformer(), skb.signal.amplitude_spectrum, peers.amplitudes),
    "resample": (
        skb.Resampler(FS / 4, FS),
        partial(skb.signal.resample, source_fs=FS, fs=FS / 4),
        peers.quarter_rate,
    ),
}


@cache
def machine():
    data = skb.datasets.make_bearing_recordings(1, 1, duration=60, random_state=7)
    return np.concatenate([row.samples for row in data.recordings])


def signals(shape, dtype=float):
    return np.resize(machine(), shape).astype(dtype)


def as_array(X):
    """What a peer has to do first."""
    return np.array([row.samples for row in X]) if isinstance(X, list) else np.asarray(X)


def vmd_ratio(ours, X, form):
    """The peer is too slow for all of X: both get some rows, and none of a million samples."""
    X = X[:: max(1, X.size // 60_000)]
    if X.shape[-1] > 100_000:
        return np.nan
    return best_time(lambda: peers.fast_vmd(X), 1) / best_time(partial(ours(form(X)), form(X)), 3)


def transformers():
    tables = {"estimators": [], "plain functions": []}
    for label, (shape, dtype, form) in INPUTS.items():
        array = signals(shape, dtype)
        X = form(array)
        estimators, functions = {"X": label}, {"X": label}
        for name, (transformer, function, peer) in WORK.items():
            if name == "VMD":
                estimators[name] = vmd_ratio(
                    lambda X, t=transformer: clone(t).fit(X).transform, array, form
                )
                functions[name] = vmd_ratio(lambda X, f=function: f, array, np.asarray)
                continue
            theirs = best_time(lambda peer=peer, X=X: peer(as_array(X)), budget=0.5)
            estimators[name] = theirs / best_time(
                partial(clone(transformer).fit(X).transform, X), budget=0.5
            )
            if function and form is np.asarray:
                functions[name] = theirs / best_time(partial(function, X), budget=0.5)
        if form is np.asarray:
            cut = partial(skb.segment, X, None, length=128, hop=64)
            functions["segment"] = best_time(
                lambda X=X: np.ascontiguousarray(peers.windows(X))
            ) / best_time(cut)
            tables["plain functions"].append(functions)
        tables["estimators"].append(estimators)
    for title, rows in tables.items():
        print(title)
        show(rows)


@cache
def classifiers():
    """Fitted on 80 windows of 2,048; accuracy has its own benchmarks."""
    data = skb.datasets.make_bearing_recordings(2, 1, duration=1.8, random_state=0)
    X, y, _ = skb.segment(data.recordings, data.target, length=2048)
    forest = make_pipeline(skb.make_fusion_features(), RandomForestClassifier(random_state=0))
    models = {
        "fusion features + forest": forest,
        "SegmentClassifier of that": skb.SegmentClassifier(forest, 2048),
        "SpectrumClassifier": skb.SpectrumClassifier(),
        "FaultFormerClassifier": skb.FaultFormerClassifier(max_epochs=1, random_state=0),
        "CrossAttentionClassifier": skb.CrossAttentionClassifier(max_epochs=1, random_state=0),
    }
    return np.asarray(X), y, {name: clone(model).fit(X, y) for name, model in models.items()}


def prediction():
    from aeon.classification.convolution_based import MiniRocketClassifier

    X, y, models = classifiers()
    rocket = MiniRocketClassifier(random_state=0).fit(X, y)
    plain = FunctionTransformer(peers.references.fusion_features)
    plain = make_pipeline(plain, RandomForestClassifier(random_state=0)).fit(X, y)
    inputs = {"1 window": signals((1, 2048)), "2,000": signals((2000, 2048))}
    inputs |= {
        "float32": signals((2000, 2048), np.float32),
        "DataFrame": pd.DataFrame(inputs["2,000"]),
    }
    inputs["Recordings"] = [skb.Recording(x, FS) for x in inputs["2,000"]]

    @cache
    def peer_time(peer, label):
        return best_time(lambda: peer.predict(as_array(inputs[label])), budget=1)

    rows = []
    for name, model in models.items():
        loaded = pickle.loads(pickle.dumps(make_pipeline(model)))
        peer = plain if "Segment" in name or "forest" in name else rocket
        times = {
            label: best_time(partial(loaded.predict, X), budget=1) for label, X in inputs.items()
        }
        row = {
            "pickled Pipeline": name,
            "peer": "MiniRocket" if peer is rocket else "NumPy + forest",
        }
        row |= {"ms a window": 1e3 * times["1 window"]}
        rows.append(row | {label: peer_time(peer, label) / t for label, t in times.items()})
    show(rows)


def peak_bytes(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def growth():
    """Cost of ten times the rows, and of rows ten times as long, over that of the smaller input."""
    machines = skb.datasets.make_bearing_recordings(2, 1, random_state=0)

    def rows(count, length):
        return [skb.Recording(x, FS, 1800, "6205", unit="g") for x in signals((count, length))]

    steps = {type(step).__name__: step for step, function, _ in WORK.values() if function}
    steps |= {"Segmenter": skb.Segmenter(128), "EnvelopeFeatures": skb.EnvelopeFeatures()}
    steps |= {
        "SeverityFeatures": skb.SeverityFeatures(),
        "FaultOrderSpectrum": skb.FaultOrderSpectrum(),
    }
    steps["FunctionFeatures"] = skb.base.FunctionFeatures(np.std)
    calls = {
        name: lambda X, s=step: partial(clone(s).fit(X).transform, X)
        for name, step in steps.items()
    }
    physics = skb.FaultFrequencyClassifier().fit(machines.recordings, machines.target)
    calls["FaultFrequencyClassifier"] = lambda X: partial(physics.predict, X)
    detector = skb.HealthIndex().fit(rows(10, 24_576))
    calls["HealthIndex"] = lambda X: partial(detector.predict, X)
    # Only the first row is surely healthy, and an alarm would add a diagnosis to each later one.
    calls["Monitor"] = lambda X: (
        lambda: skb.Monitor(5).update(X[0].replace(time=t) for t in range(len(X)))
    )
    calls["Stream"] = lambda X: lambda: list(map(skb.Stream(np.std, FS).push, X))
    for model in list(classifiers()[2].values())[1:]:
        cut = (lambda X: X) if hasattr(model, "length") else skb.Segmenter(2048).fit_transform
        calls[type(model).__name__] = lambda X, m=model, cut=cut: partial(m.predict, cut(X))
    table = []
    for name, prepare in calls.items():
        small, *large = (prepare(rows(*s)) for s in [(8, 24_576), (80, 24_576), (8, 245_760)])
        row = {"estimator": name}
        for label, call in zip(["rows", "length"], large, strict=True):
            row[f"{label}: time"] = best_time(call, budget=1) / best_time(small, budget=1)
            row[f"{label}: memory"] = peak_bytes(call) / peak_bytes(small)
        table.append(row)
    show(table)


def script(name):
    return lambda: runpy.run_path(str(Path(__file__).with_name(name)), run_name="__main__")


SECTIONS = {
    "transformers": transformers,
    "prediction": prediction,
    "growth": growth,
    "cold_start": script("cold_start.py"),
    "fleet": script("fleet_speed.py"),
    "physics": script("physics_speed.py"),
    "readers": script("readers.py"),
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    chosen, sys.argv[1:] = sys.argv[1:] or list(SECTIONS), []
    with threadpool_limits(1):
        for section in chosen:
            print(f"== {section}", flush=True)
            SECTIONS[section]()
