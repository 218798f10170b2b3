import json
import os
import pickle
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import wavfile

import skbearing as skb
from skbearing.cli import _fleet
from skbearing.datasets._fleet import FleetFile, fleet_files
from skbearing.datasets._listing import Entry, Listing

OPTIONS = ["--rpm", "1800", "--bearing", "6205", "--baseline", "10"]
START = datetime(2024, 2, 20, 6)


@pytest.fixture(scope="module")
def fleet():
    settings = {"faults": ["normal", "outer"], "duration": 0.5, "speed_change": 0}
    return skb.datasets.make_runs_to_failure(2, 40, **settings, random_state=0).recordings


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(recordings, folder="plant"):
    for r in recordings:
        path = Path(folder, r.asset, f"{START + timedelta(seconds=r.time):%Y%m%d_%H%M}.wav")
        path.parent.mkdir(parents=True, exist_ok=True)
        wavfile.write(path, 12_000, r.samples)


def test_tomorrow_reads_only_the_new_files(run_command, fleet, monkeypatch):
    save(fleet, "whole")
    whole = run_command("monitor", "whole", *OPTIONS, "--json")
    expected = skb.Monitor(10).update(fleet).iloc[[-1, 39]]
    assert [row["index"] for row in json.loads(whole.out)] == expected["index"].tolist()
    save(fleet[:20] + fleet[40:60])
    assert run_command("monitor", "plant", *OPTIONS).status == 0
    save(fleet[20:40] + fleet[60:])
    read, names = FleetFile.read, []
    monkeypatch.setattr(FleetFile, "read", lambda f, o: names.append(f.entry.name) or read(f, o))
    assert run_command("monitor", "plant", *OPTIONS, "--json") == whole
    assert len(names) == 40
    lines = run_command("monitor", "plant").out.splitlines()
    assert lines[1].startswith("machine 2  danger") and "outer" in lines[1]


def test_a_killed_run_goes_on_where_it_was(run_command, fleet, monkeypatch):
    save(fleet, "whole")
    save(fleet)
    update, count = skb.Monitor.update, iter(range(1000))

    def dying(monitor, recordings):
        rows = update(monitor, recordings)
        if next(count) == 50:
            raise SystemExit(137)
        return rows

    monkeypatch.setattr(_fleet, "_SECONDS_BETWEEN_SAVES", -1)
    monkeypatch.setattr(skb.Monitor, "update", dying)
    assert run_command("monitor", "plant", *OPTIONS).status == 137
    resumed = run_command("monitor", "plant", *OPTIONS, "--csv")
    assert next(count) == 81
    assert resumed == run_command("monitor", "whole", *OPTIONS, "--csv")


def test_a_manifest_a_machine_and_a_report(run_command, fleet):
    Path("plant").mkdir()
    Path("plant/pump.toml").write_text('vanes = 5\ngears = [[20, 41]]\n[bearings]\nfar = "6203"\n')
    rows = []
    for number, r in enumerate(reversed(fleet[40:])):
        wavfile.write(f"plant/{number}.wav", 12_000, r.samples)
        time = f"{START + timedelta(seconds=r.time):%d %b %Y %H:%M} +0100"
        rows.append({"file": f"{number}.wav", "asset": "=<b>$x^$", "time": time})
    pd.DataFrame(rows).assign(machine="pump.toml").to_csv("plant/manifest.csv", index=False)
    assert run_command("monitor", "plant", *OPTIONS, "--state", "kept").status == 0
    done = run_command("monitor", "plant", "--state", "kept", "--csv", "--report", "fleet.html")
    assert done.out.splitlines()[1].startswith('"\'=<b>$x^$","2024-03-30T06:00:00+01:00"')
    page = Path("fleet.html").read_text()
    assert "&lt;b&gt;" in page and "<b>$" not in page and "danger" in page
    assert page.count("data:image/png") == 2


def test_times_within_the_files(run_command, fleet):
    Path("plant/pump").mkdir(parents=True)
    for name, day in (("a", 2), ("b", 1), ("c", 3)):
        times = pd.date_range(f"2024-03-0{day}", periods=1000, freq="ms")
        frame = pd.DataFrame({"time": times, "x": fleet[day].samples[:1000]})
        frame.to_csv(f"plant/pump/{name}.csv", index=False)
    done = run_command("monitor", "plant", "--json")
    assert (done.errors, json.loads(done.out)[0]["time"]) == ([], "2024-03-03T00:00:00")


def test_remaining_life_and_a_reset(run_command, fleet):
    save(fleet[40:], "failed")
    save(fleet[40:76])
    (row,) = json.loads(run_command("monitor", "plant", *OPTIONS, "--runs", "failed", "--json").out)
    assert row["life_low"] < 4 * 86_400 < row["life_high"]
    save(fleet[76:])
    assert "learning" in run_command("monitor", "plant", "--reset", "machine 2").out


def test_bad_late_and_undated_files_are_named(run_command, fleet):
    save(fleet[1:5])
    run_command("monitor", "plant")
    save(fleet[:1])
    Path("plant/machine 1/2024-05-01.wav").write_bytes(b"RIFF")
    wavfile.write("plant/machine 1/x.wav", 12_000, fleet[0].samples)
    wavfile.write("plant/machine 1/2024-05-02.wav", 8000, fleet[0].samples)
    done = run_command("monitor", "plant")
    assert done.status == 3 and "machine 1" in done.out
    for cause in ("x.wav: it has no time", "05-01.wav", "sampling rate", "Left out 1 recording"):
        assert sum(cause in line for line in done.errors) == 1
    assert "--baseline 30" in run_command("monitor", "plant", "--baseline", "9").errors[0]


def test_a_state_runs_no_code_and_a_foreign_file_is_kept(run_command, fleet):
    class Planted:
        def __reduce__(self):
            return os.mkdir, ("ran",)

    save(fleet[:1])
    Path("plant/.skbearing-monitor").write_bytes(planted := pickle.dumps(Planted()))
    done = run_command("monitor", "plant")
    assert done.status == 1 and "is no state" in done.errors[0] and not Path("ran").exists()
    assert Path("plant/.skbearing-monitor").read_bytes() == planted


@pytest.mark.parametrize(
    ("name", "asset", "time"),
    [
        ("pump/2004.02.12.10.32.39", "pump", datetime(2004, 2, 12, 10, 32, 39)),
        ("hall/pump 3/acc_2024-03-01T14-30.csv", "hall/pump 3", datetime(2024, 3, 1, 14, 30)),
        ("pump/2024/03/01/1430.wav", "pump", datetime(2024, 3, 1, 14, 30)),
        ("pump/2024/20240301.wav", "pump", datetime(2024, 3, 1)),
        ("2024-03-01/pump.wav", "pump", datetime(2024, 3, 1)),
        ("2024-03-01/101/x.wav", "101", datetime(2024, 3, 1)),
        ("2024-03-01/12/x.wav", "12", datetime(2024, 3, 1)),
        ("pump 2024-01-01/2024-03-01.wav", "pump", datetime(2024, 3, 1)),
        ("data-20130307T015746Z.mat", "data", datetime(2013, 3, 7, 1, 57, 46, tzinfo=UTC)),
        ("fan.2_01.03.2024 14h30.wav", "fan.2", datetime(2024, 3, 1, 14, 30)),
        ("fan/2024-03-01_12kHz.wav", "fan", datetime(2024, 3, 1)),
        ("fan/2024-03-01_1450rpm.wav", "fan", datetime(2024, 3, 1)),
        ("1709303400.npy", "plant", datetime(2024, 3, 1, 14, 30, tzinfo=UTC)),
        ("fan/03-04-2024.wav", "fan", None),
        ("fan/20249999.wav", "fan", None),
    ],
)
def test_assets_and_times_in_names(name, asset, time):
    (file,) = fleet_files(Listing(Path("plant"), [Entry(Path(name), name)], {}, False))
    assert (file.asset, file.time) == (asset, time)


def test_a_fleet_that_never_ran_has_a_page():
    monitor = skb.Monitor()
    monitor.update(skb.Recording(np.zeros(500), 1000, time=0, asset="idle"))
    monitor.update(skb.Recording(np.arange(500) % 7, 1000, time=START, asset="no speed"))
    page = monitor.to_html()
    assert "not been seen running" in page and "no shaft speed" in page
