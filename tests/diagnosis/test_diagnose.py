import dataclasses
import json
import pickle
import tracemalloc

import numpy as np
import pytest
from scipy.io import loadmat
from scipy.signal import lfilter

import skbearing as skb

FS, RPM = 12_000, 1797
T = np.arange(3 * FS) / FS
TURNS = T * RPM / 60
NOISE = np.random.default_rng(0).normal(size=T.size)
SHAFT = np.sin(2 * np.pi * TURNS)
RATTLE = lfilter([1], [1, 0.2, 0.87], np.random.default_rng(1).random(T.size) < 0.008)
ORDERS = skb.Bearing.from_name("6205").orders


def simulate(fault, seed=0, **settings):
    data = skb.datasets.make_bearing_recordings(1, 1, faults=fault, random_state=seed, **settings)
    return data.recordings[0]


def impacts(order, turns=TURNS):
    """Strictly periodic ringing of unit power, made without the package's simulator."""
    ringing = lfilter([1], [1, 0.2, 0.87], np.diff(np.floor(order * turns), prepend=0))
    return ringing / ringing.std()


def diagnose(samples, bearing="6205"):
    return skb.diagnose(samples, fs=FS, rpm=RPM, bearing=bearing)


@pytest.mark.parametrize("fault", ["normal", "inner", "outer", "ball", "cage"])
@pytest.mark.parametrize(
    ("rpm", "fs", "duration", "bearing", "error"),
    [
        (30, 1000, 100, "ZA2115", 1.03),
        (600, 20_000, 4, "NU205", 0.97),
        (1800, 12_000, 3, "6203", 1.03),
        (8200, 200_000, 0.4, "6205", 0.97),
    ],
)
def test_any_speed_rate_and_geometry(fault, rpm, fs, duration, bearing, error):
    recording = simulate(fault, rpm=rpm, fs=fs, duration=duration, bearing=bearing)
    diagnosis = skb.diagnose(recording, rpm=error * recording.rpm)
    assert diagnosis.fault == fault
    assert diagnosis.rpm == pytest.approx(recording.rpm, rel=0.002)


@pytest.mark.parametrize("disturbance", ["unbalance", "looseness", "hum", "knocks", "drift"])
@pytest.mark.parametrize("fault", ["normal", "inner", "outer", "ball"])
def test_other_ailments_neither_hide_nor_fake_a_fault(fault, disturbance):
    assert skb.diagnose(simulate(fault, duration=3, disturbances=disturbance)).fault == fault


@pytest.mark.parametrize("n_elements", range(7, 21))
@pytest.mark.parametrize(("seed", "error"), [(0, 0.97), (1, 1.02)])
def test_a_disturbed_healthy_machine_raises_no_alarm(seed, n_elements, error):
    bearing = skb.Bearing(n_elements, 2 / n_elements, 1.0)  # whole orders for an even count
    ailments = ["unbalance", "looseness", "hum", "knocks"]
    recording = simulate("normal", seed, bearing=bearing, disturbances=ailments)
    assert skb.diagnose(recording, rpm=error * recording.rpm).fault in ("normal", "inconclusive")


@pytest.mark.parametrize("part", ORDERS)
def test_a_fault_that_never_slips(part):
    diagnosis = diagnose(impacts(ORDERS[part]) + NOISE)
    assert diagnosis.fault == part
    assert diagnosis.lines[0].frequency == pytest.approx(ORDERS[part] * RPM / 60, rel=0.003)


def test_a_strong_fault_that_slips_onto_a_shaft_harmonic_is_not_cleared():
    shaft = sum(np.sin(2 * np.pi * k * TURNS) / k for k in (1, 2, 3))
    x = 2 * impacts(7) * (1 + 0.8 * np.cos(2 * np.pi * TURNS)) + 3 * shaft + NOISE
    assert diagnose(x, skb.Bearing.from_orders(6.88, 5.12)).fault in ("inner", "inconclusive")


def test_a_speed_that_changes_by_a_fifth_is_followed():
    turns = TURNS * (0.9 + 0.1 * T / T[-1])
    diagnosis = diagnose(impacts(ORDERS["outer"], turns) + np.sin(2 * np.pi * turns) + NOISE)
    assert diagnosis.fault == "outer"
    assert diagnosis.rpm == pytest.approx(RPM, rel=0.003)
    assert "drifts" in diagnosis.notes[0]


@pytest.mark.parametrize(
    ("samples", "bearing", "reason"),
    [
        (impacts(4.2) + NOISE, "6205", "4.2 times a turn"),
        (NOISE, "6205", "featureless noise"),
        (1e-4 * NOISE + np.sin(2 * np.pi * 50 * T), "6205", "Check the sensor"),
        (1 + np.sin(900 * T), "6205", "bare tone"),
        (np.clip(SHAFT + NOISE, -2, 2), "6205", "clipped"),
        (SHAFT + NOISE + 2 * RATTLE / RATTLE.std(), "6205", "no period"),
        (impacts(4.2) + NOISE, None, "Give the bearing"),
        ((impacts(ORDERS["outer"]) + NOISE)[:1000], "6205", "too short"),
        (NOISE[:3000], "6205", "too short"),
        (NOISE[:1], "6205", "too short"),
        (np.ones(T.size), "6205", "constant"),
    ],
)
def test_it_says_why_it_cannot_decide(samples, bearing, reason):
    diagnosis = diagnose(samples, bearing)
    assert diagnosis.fault == "inconclusive"
    assert reason in str(diagnosis)


def test_a_rate_too_low_for_the_fault_frequencies_clears_nothing():
    diagnosis = skb.diagnose(NOISE[:2000], fs=400, rpm=RPM, bearing="6205")
    assert diagnosis.fault == "inconclusive"
    assert "sampling rate is too low" in diagnosis.notes[0]


def test_a_noiseless_tone_of_the_shaft_is_normal():
    assert diagnose(np.sin(2 * np.pi * TURNS)).fault == "normal"


def test_a_second_fault_is_noted():
    diagnosis = diagnose(1.5 * impacts(ORDERS["outer"]) + impacts(ORDERS["inner"]) + NOISE)
    assert diagnosis.fault == "outer"
    assert "second part, inner" in diagnosis.notes[0]


def test_clipping_is_noted_only_where_there_is_some():
    x = impacts(ORDERS["outer"]) + NOISE
    assert diagnose(x).notes == diagnose(np.rint(3 * x)).notes == ()
    for clipped in (np.clip(x, -3, 3), np.minimum(x, 4)):
        diagnosis = diagnose(clipped)
        assert diagnosis.fault == "outer"
        assert "clipped" in diagnosis.notes[0]


def test_all_channels_are_searched_but_a_tachometer_is_no_fault():
    tacho = (TURNS % 1 < 0.5) + 0.01 * NOISE[::-1]
    assert diagnose([tacho, SHAFT + NOISE]).fault == "normal"
    diagnosis = diagnose([0 * T, 1e3 * NOISE[::-1], impacts(ORDERS["outer"]) + NOISE])
    assert (diagnosis.fault, diagnosis.channel) == ("outer", 2)
    assert diagnosis.band[0] < 3200 < diagnosis.band[1]
    assert diagnosis.notes[0] == "Channel 0 is constant."


@pytest.mark.parametrize(("gain", "offset"), [(1e-30, 0), (1e30, 0), (-9.81, 1e4)])
def test_gain_and_offset_change_nothing(gain, offset):
    recording = simulate("inner")
    scaled = recording.replace(samples=gain * recording.samples + offset)
    assert skb.diagnose(scaled).scores == pytest.approx(skb.diagnose(recording).scores, abs=0.01)


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({"fs": FS, "bearing": "6205"}, ValueError, "no shaft speed .*rpm"),
        ({"fs": FS, "rpm": RPM, "support": "soft"}, ValueError, "support"),
        ({"rpm": RPM, "bearing": "6205"}, TypeError, "sampling rate"),
        ({"fs": FS, "speed_tolerance": 3}, ValueError, "speed_tolerance"),
    ],
)
def test_what_is_missing_is_named(arguments, error, cause):
    with pytest.raises(error, match=cause):
        skb.diagnose(NOISE, **arguments)


def test_nan_is_refused():
    with pytest.raises(ValueError, match="NaN"):
        diagnose(np.r_[NOISE, np.nan])


def test_a_diagnosis_is_immutable_and_travels():
    diagnosis = skb.diagnose(simulate("inner"))
    diagnosis.scores.clear()
    with pytest.raises(dataclasses.FrozenInstanceError):
        diagnosis.fault = "normal"
    saved = pickle.dumps(diagnosis)
    copy = pickle.loads(saved)
    assert b"skbearing.diagnosis._" not in saved
    assert not copy.spectrum.flags.writeable
    assert json.loads(json.dumps(copy.to_dict(), allow_nan=False)) == diagnosis.to_dict()
    assert "inner race" in diagnosis.summary
    assert {line.sideband for line in diagnosis.lines} >= {-1, 0, 1}
    for line in diagnosis.lines:
        expected = line.harmonic * ORDERS["inner"] + line.sideband
        assert line.order == pytest.approx(expected, rel=0.01)
        height = np.interp(line.frequency, diagnosis.frequencies, diagnosis.spectrum)
        assert 20 * np.log10(height) == pytest.approx(line.height_db, abs=1.5)


@pytest.mark.parametrize("slowdown", [1, 100], ids=["many turns", "many samples a turn"])
def test_a_long_memory_map_needs_no_more_memory(tmp_path, slowdown):
    rng, peaks = np.random.default_rng(0), []
    for minutes in (3, 12):
        turns = np.arange(minutes * 60 * FS) * (RPM / slowdown / 60 / FS)
        samples = np.memmap(tmp_path / str(minutes), np.int16, "w+", shape=turns.shape)
        samples[:] = 100 * (impacts(ORDERS["outer"], turns) + rng.normal(size=turns.size))
        tracemalloc.start()
        diagnosis = skb.diagnose(samples, fs=FS, rpm=RPM / slowdown, bearing="6205")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert diagnosis.fault == "outer"
    assert peaks[1] < 1.6 * peaks[0]


def test_cwru(real_data):
    data = skb.datasets.load_cwru(real_data, size=None, clock=None, target="fault")
    diagnoses = [skb.diagnose(recording) for recording in data.recordings]
    verdicts = np.array([diagnosis.fault for diagnosis in diagnoses])
    first = np.array([max(d.scores, key=d.scores.get) for d in diagnoses])
    faulty, right = data.target != "normal", verdicts == data.target
    assert right[~faulty].all()
    assert (first == data.target).sum() >= 45
    assert right[faulty].sum() >= 40
    assert set(verdicts[~right]) <= {"normal", "inconclusive"}
    clipped = set(data.frame.record[["clipped" in str(diagnosis) for diagnosis in diagnoses]])
    assert clipped - {200} == {236, 237}  # the known ones; 200 has 8 equal extremes


@pytest.mark.parametrize("error", [0.97, 1, 1.03])
def test_mfpt(real_data, error):
    data = skb.datasets.load_mfpt(real_data / "mfpt")
    assert [skb.diagnose(r, rpm=error * r.rpm).fault for r in data.recordings] == list(data.target)


@pytest.mark.parametrize("rpm", [800, 1000, 1200, 1400])
def test_uestc_whose_speeds_and_orders_are_both_off(real_data, rpm):
    bearing = skb.Bearing.from_orders(4.9, 3.1)
    for fault in ("normal", "inner", "outer"):
        samples = loadmat(real_data / "uestc" / f"{fault[0].upper()}_{rpm}.mat")["Data"].ravel()
        diagnosis = skb.diagnose(samples, fs=20_000, rpm=rpm, bearing=bearing)
        if fault == "outer" and rpm in (800, 1200):  # 5.6% below its order, and exactly on 3
            assert (
                diagnosis.fault in ("normal", "inconclusive")
                and "times a turn" in diagnosis.notes[0]
            )
        else:
            assert diagnosis.fault == fault
