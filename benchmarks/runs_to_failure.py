"""Monitor on real and simulated runs to failure, beside simple rules; and on healthy fleets.

Name parts to run only those: femto, ims, life, simulated, healthy, conditions.
"""

import sys
from functools import cache

import numpy as np
import pandas as pd
from _common import show
from _rigs import rigs, run_to_failure
from scipy.stats import kurtosis
from sklearn.ensemble import IsolationForest

import skbearing as skb
from skbearing.datasets import make_runs_to_failure

FEMTO = [f"femto_{condition}_{run}" for condition in (1, 2, 3) for run in (1, 2)]
ALARMS = ["alert", "danger"]
run_to_failure = cache(run_to_failure)


def peer_alarms(run, baseline):
    """Each rule's alarms, by snapshot and channel: three in a row over its limit."""
    x = np.array([np.atleast_2d(recording.samples) for recording in run])
    x -= x.mean(axis=2, keepdims=True)
    rms = x.std(axis=2)
    features = np.c_[rms, kurtosis(x, axis=2), np.abs(x).max(axis=2)]
    forest = IsolationForest(random_state=0).fit(features[:baseline])
    usual = rms[:baseline].mean(axis=0)
    rules = {
        "RMS over mean + 3 sigma": rms > usual + 3 * rms[:baseline].std(axis=0),
        "RMS over 3 times": rms > 3 * usual,
        "IsolationForest": forest.predict(features)[:, None] < 0,
    }
    for name, over in rules.items():
        over[:baseline] = False
        yield name, pd.DataFrame(over).rolling(3).sum().eq(3).to_numpy()


def dangers(runs, baseline):
    rows = []
    for run in runs:
        table = skb.Monitor(baseline).update(run)
        alarms = {name: alarm.any(axis=1) for name, alarm in peer_alarms(run, baseline)}
        alarms |= {"Monitor's alert": table.level.isin(ALARMS), "Monitor": table.level == "danger"}
        for method, alarm in alarms.items():
            first = table.time[:-1][alarm[:-1]].min()
            rows.append({"method": method, "lost": 100 * (1 - first / table.time.max())})
    lost = pd.DataFrame(rows).groupby("method", sort=False).lost
    show(lost.agg(missed=lambda s: s.isna().sum(), life_lost="mean", most="max").reset_index())


def femto():
    dangers(map(run_to_failure, FEMTO), 50)


def ims():
    run = run_to_failure("ims_2")
    table = skb.Monitor(25).update(run)
    hours, rows = table.time / 3600, []
    for method, alarm in peer_alarms(run, 25):
        first = alarm.any(axis=1).argmax()
        alone = alarm[first:, 0] & (alarm[first:].sum(axis=1) == 1) & (alarm.shape[1] > 1)
        rows.append({"method": method, "first (h)": hours[first], "channel 0": alone.mean()})
    later = table[table.level.isin(ALARMS).cummax()]
    near = later.channel == 0
    shares = {"channel 0": near.mean(), "and outer": (near & (later.fault == "outer")).mean()}
    show([*rows, {"method": "Monitor", "first (h)": hours[later.index[0]]} | shares])


def lives(runs, baseline):
    """Leave one run out. The constant is the best one for all runs, picked with hindsight."""
    rows, truths = [], []
    for left in runs:
        others = [recording for run in runs if run is not left for recording in run]
        table = skb.Monitor(baseline).fit(others).update(left)
        table = table.assign(truth=table.time.max() - table.time)[:-1].dropna(subset="life")
        errors, danger = np.abs(np.log(table.life / table.truth)), table.level == "danger"
        truths.append(np.log(table.truth))
        rows.append(
            {
                "factor": np.exp(errors.median()),
                "inside": table.truth.between(table.life_low, table.life_high).mean(),
                "high over low": (table.life_high / table.life_low).median(),
                "factor in danger": np.exp(errors[danger].median()),
            }
        )
    constant = min(
        np.mean([np.exp((truth - guess).abs().median()) for truth in truths])
        for guess in np.linspace(0, 18, 400)
    )
    show([dict(pd.DataFrame(rows).mean()) | {"constant's factor": constant}])


def life():
    lives(list(map(run_to_failure, FEMTO)), 50)


def simulated():
    """Twelve runs of unlike lengths for each duration of a snapshot."""
    for duration in (1.0, 0.1):
        print(f"Snapshots of {duration} s")
        fleet = [
            make_runs_to_failure(
                1, 100 + 15 * seed, faults=part, duration=duration, n_channels=2, random_state=seed
            )
            for seed, part in enumerate(["outer", "inner", "ball"] * 4)
        ]
        runs = [[r.replace(asset=n) for r in data.recordings] for n, data in enumerate(fleet)]
        truth = pd.concat([data.frame for data in fleet], ignore_index=True)
        table = pd.concat([skb.Monitor().update(run) for run in runs], ignore_index=True)
        alarmed, faulty = table.level.isin(ALARMS), truth.fault != "normal"
        named = table.fault != "inconclusive"
        shares = {
            "alarms before the fault": (alarmed & ~faulty).sum(),
            "alarmed after it": alarmed[faulty].mean(),
            "right channel": (table.channel == truth.channel)[alarmed].mean(),
            "right part": (table.fault == truth.fault)[alarmed].mean(),
            "wrong part": (named & (table.fault != truth.fault))[alarmed].mean(),
        }
        show([shares])
        dangers(runs, 30)
        lives(runs, 30)


def healthy():
    """False alerts of Monitor, and outliers of HealthIndex at its default of 10 in 1,000."""
    fleets = {
        "steady": {"speed_change": 0.01, "load_change": 0.02},
        "speed 10%, load 20%": {},
        "speed 40%, load 50%": {"speed_change": 0.4, "load_change": 0.5},
        "0.1 s, two channels": {"duration": 0.1, "n_channels": 2},
        "hum, vanes, inverter": {"disturbances": ["hum", "vanes", "inverter"], "speed_change": 0.3},
        "belt, faint lines": {"disturbances": ["belt", "faint_lines"], "speed_change": 0.3},
        "speed 30%, not stated": {"speed_change": 0.3},
    }
    rows = []
    for seed, (name, settings) in enumerate(fleets.items()):
        fleet = make_runs_to_failure(30, 130, faults="normal", random_state=seed, **settings)
        recordings = [r.replace(rpm=None) if "not stated" in name else r for r in fleet.recordings]
        runs = [recordings[start : start + 130] for start in range(0, len(recordings), 130)]
        alerts = skb.Monitor().update(recordings).level.isin(ALARMS).sum()
        outliers = sum((skb.HealthIndex().fit(r[:30]).predict(r[30:]) < 0).sum() for r in runs)
        sigma = sum(next(peer_alarms(run, 30))[1].any(axis=1).sum() for run in runs)
        counts = {"Monitor": alerts, "HealthIndex": outliers, "RMS + 3 sigma": sigma}
        rows.append({"per 1,000": name} | {who: count / 3 for who, count in counts.items()})
    show(rows)


def conditions():
    """HealthIndex on real rigs: one healthy recording left out, at its own speed or load."""
    rows = []
    for (rig, _), group in rigs().groupby(["rig", "bearing_id"]):
        sound = group.recording[group.fault == "normal"].tolist()
        if len(sound) < 3 or len({recording.fs for recording in sound}) > 1:
            continue
        pieces = [
            [r.between(t, t + 0.25) for t in np.arange(int(min(r.duration, 2) * 4)) / 4]
            for r in sound
        ]
        for left in pieces:
            detector = skb.HealthIndex().fit(
                [x for other in pieces if other is not left for x in other]
            )
            rows.append({"rig": rig, "outliers": (detector.predict(left) < 0).mean()})
    show(pd.DataFrame(rows).groupby("rig").outliers.agg(["size", "mean"]).reset_index())


if __name__ == "__main__":
    for part in (femto, ims, life, simulated, healthy, conditions):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            print(f"== {part.__name__}")
            part()
