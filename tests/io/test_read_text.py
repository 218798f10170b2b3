"""Delimited text as acquisition tools, spreadsheets and people save it."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from skbearing import read_recording

X = np.random.default_rng(0).normal(size=(2, 60)).round(4)
T = np.arange(60) / 2000


@pytest.fixture
def save(tmp_path):
    """Write a heading and columns, or lines, to a file."""

    def save(heading, *columns, separator=",", encoding="utf-8"):
        rows = [separator.join(map(str, row)) for row in zip(*columns, strict=True)]
        path = tmp_path / "pump.csv"
        path.write_text("\n".join([heading, *rows] if heading else rows) + "\n", encoding)
        return path

    return save


@settings(max_examples=300)
@given(
    separator=st.sampled_from([",", ";", "\t", "|", " ", ", "]),
    decimal=st.sampled_from(".,"),
    line_end=st.sampled_from(["\n", "\r\n", "\r", "\r\r\n"]),
    case=st.sampled_from([str, str.upper, str.lower]),
    title=st.lists(
        st.sampled_from(["Pump 3, drive end", "", "# Range: 16 g", "Date;4.3.2026", '"Open'])
    ),
    empty_row=st.none() | st.integers(0, 61),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    number=st.sampled_from(["{:.4f}", "{:g}", "{:.5E}", "{:+.6f}"]),
    quoted=st.booleans(),
    trailing=st.booleans(),
    n_channels=st.integers(1, 2),
)
def test_any_way_of_saving_a_table_gives_the_same_samples(
    tmp_path_factory,
    separator,
    decimal,
    line_end,
    case,
    title,
    empty_row,
    encoding,
    number,
    quoted,
    trailing,
    n_channels,
):
    rows = [[case(name) for name in ["Time[s]", "Axial[m/s²]", "Radial[m/s²]"][: 1 + n_channels]]]
    rows += [
        [number.format(v).replace(".", decimal) for v in r]
        for r in zip(T, *X[:n_channels], strict=True)
    ]
    quote = '"' if quoted or decimal in separator else ""
    lines = [separator.join(quote + cell + quote for cell in row) for row in rows]
    lines = [line + separator * trailing for line in lines]
    if empty_row is not None:
        lines.insert(empty_row, "")
    path = tmp_path_factory.getbasetemp() / "table.csv"
    path.write_bytes(line_end.join([*title, *lines]).encode(encoding))

    recording = read_recording(path)
    assert_allclose(recording.samples, X[:n_channels].squeeze(), rtol=1e-12)
    assert recording.fs == 2000
    assert recording.channels == (case("Axial"), case("Radial"))[:n_channels]
    assert recording.unit == case("m/s²")


@settings(max_examples=300)
@given(
    separator=st.sampled_from([",", ";", "\t", " "]),
    decimal=st.sampled_from(".,"),
    heading=st.booleans(),
    title=st.lists(st.sampled_from(["Pump 3", "", "Channels: 2", "Gain\t10"]), max_size=2),
    empty_row=st.none() | st.integers(0, 61),
    n_channels=st.integers(1, 2),
)
def test_a_table_without_time_gives_the_same_samples_or_an_error(
    tmp_path_factory, separator, decimal, heading, title, empty_row, n_channels
):
    quote = '"' if decimal == separator else ""
    lines = [separator.join(f"{quote}{v}{quote}" for v in row) for row in X[:n_channels].T]
    lines = [separator.join("xy"[:n_channels])] * heading + [s.replace(".", decimal) for s in lines]
    if empty_row is not None:
        lines.insert(empty_row, "")
    path = tmp_path_factory.getbasetemp() / "table.csv"
    path.write_text("\n".join([*title, *lines]))
    try:
        samples = read_recording(path, fs=2000).samples
    except ValueError as error:
        assert "table.csv" in str(error) and "line" in str(error)
    else:
        assert_allclose(samples, X[:n_channels].squeeze(), rtol=1e-12)


@settings(max_examples=100)
@given(st.binary(max_size=60) | st.text('0123456789,;.\t\n "-:tx', max_size=60).map(str.encode))
def test_junk_is_read_or_refused_by_name(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "junk.csv"
    path.write_bytes(content)
    try:
        assert np.isfinite(read_recording(path, fs=1000).samples).all()
    except ValueError as error:
        assert "junk.csv" in str(error)


@pytest.mark.parametrize(
    ("heading", "times"),
    [
        ("t", T - 0.01),
        ("Time (ms)", T * 1e3),
        ("time_us", (T * 1e6).round().astype(int)),
        ("timestamp", (1.7e9 + T).round(6)),
        ("timestamp_ns", 1_700_000_000 * 10**9 + (T * 1e9).round().astype(int)),
        ("when", [f"2026-03-04T10:15:{t:07.4f}+01:00" for t in T]),
        ("when", [f"04.03.2026 10:15:{t:07.4f}" for t in T]),
        (
            "when",
            [
                f"3/4/2026 9:59:{59.99 + t:07.4f}"
                if t < 0.01
                else f"3/4/2026 10:00:{t - 0.01:07.4f}"
                for t in T
            ],
        ),
        (
            "when",
            [f"23:59:{59.99 + t:07.4f}" if t < 0.01 else f"00:00:{t - 0.01:07.4f}" for t in T],
        ),
    ],
)
def test_a_time_column_gives_the_rate_and_is_no_channel(save, heading, times):
    recording = read_recording(save(f"{heading},x", times, X[0]))
    assert recording.fs == pytest.approx(2000, rel=1e-5)
    assert_array_equal(recording.samples, X[0])


@pytest.mark.parametrize("decimals", [4, 5, 6])
def test_rounded_times_give_the_true_rate(save, decimals):
    times = (np.arange(12_000) / 12_000).round(decimals)
    assert read_recording(save("time,x", times, np.sin(np.arange(12_000)))).fs == 12_000


@pytest.mark.parametrize("heading", ["", "index", "Sample", "Unnamed: 0", "counter"])
def test_an_index_is_neither_channel_nor_time(save, heading):
    path = save(f"{heading},x", range(60), X[0])
    assert_array_equal(read_recording(path, fs=500).samples, X[0])
    with pytest.raises(ValueError, match="no sampling rate"):
        read_recording(path)


def test_a_slow_wave_is_not_taken_for_a_counter(save):
    slow = np.sin(np.arange(10_000) / 800).round(6)
    path = save("x,y", np.sin(np.arange(10_000)), slow)
    assert read_recording(path, fs=48_000).channels == ("x", "y")


def test_a_file_large_enough_for_threads_is_read_whole_and_checked(tmp_path):
    samples = np.tile(X[0], 10_000)
    rows = [f"{n / 2000:.4f};{x}\r\n" for n, x in enumerate(samples.tolist())]
    (path := tmp_path / "long.csv").write_bytes("".join(["Pump\r\ntime;x\r\n", *rows]).encode())
    assert_array_equal(read_recording(path).samples, samples)
    for cell, message in [("oops", "line 500003 "), ("1;2", "line 500003 has 3 cells")]:
        rows[500_000] = f"250.0;{cell}\r\n"
        path.write_bytes("".join(["Pump\r\ntime;x\r\n", *rows]).encode())
        with pytest.raises(ValueError, match=message):
            read_recording(path)


def test_settings_above_and_beside_the_samples(save):
    path = save("Sample rate: 25.6 kHz\nUnit: g\nx,label,RPM", X[0], ["ok"] * 60, [1480] * 60)
    recording = read_recording(path)
    assert (recording.fs, recording.unit, recording.rpm) == (25_600, "g", 1480)
    assert recording.channels == ("x",)
    assert read_recording(path, rpm=900).rpm == 900


def test_a_time_with_no_unit_that_may_be_milliseconds_needs_the_rate(save):
    path = save("time,x", np.arange(60) / 20, X[0])
    with pytest.raises(ValueError, match=r"fs=20 if it holds seconds, or fs=20000"):
        read_recording(path)
    assert read_recording(path, fs=20_000).fs == 20_000


@pytest.mark.parametrize(
    ("heading", "columns", "message"),
    [
        ("time,x", [np.delete(T, 30), X[0, 1:]], r"gap after 0.0145 s.*line 32"),
        ("time,x", [np.r_[T[:30], T[:30]], X[0]], r"goes back.*line 32"),
        ("time,x", [np.r_[T[:30], T[29:59]], X[0]], r"repeats.*line 32"),
        ("n,x", [np.delete(np.arange(61), 30), X[0]], r"gap after 29"),
        ("time,x", [T, ["", *X[0, 1:]]], r"'x' is empty.*line 2 "),
        ("time,x", [T, [*X[0, :9], "#DIV/0!", *X[0, 10:]]], r"line 11 "),
        ("time,x", [T, [*X[0, :9], "1,2", *X[0, 10:]]], r"line 11 has 3 cells"),
        ("x", [[*X[0, :9], "", *X[0, 10:]]], r"line 11 is empty"),
        ("Frequency (Hz),x", [np.arange(60) * 2.5, abs(X[0])], "spectrum"),
        ("time,x", [T / 2, X[0]], r"fs=2000 contradicts.*4000 Hz"),
        ("fs: 1000\ntime (s),x", [T, X[0]], r"states 1000 Hz.*2000 Hz"),
        ("time,x", [], "no table of numbers"),
        ("", [[1, 2, 3]] * 1 + [[25, 50, 75]], "decimal comma, or two columns"),
        (
            "time\tx",
            [[f"{t}\t{n:,}" for t, n in zip(T, range(980, 1040), strict=True)]],
            "thousands",
        ),
    ],
)
def test_faults_name_the_file_and_the_place(save, heading, columns, message):
    with pytest.raises(ValueError, match=rf"pump\.csv: .*{message}"):
        read_recording(save(heading, *columns), fs=2000)


@pytest.mark.parametrize(
    ("channel", "expected"),
    [("Fan End", 1), ("fan", 1), (0, 0), (-1, 1), (["fan", "drive"], [1, 0])],
)
def test_choosing_channels(save, channel, expected):
    path = save("time,Drive End (g),Fan End (g)", T, *X)
    assert_array_equal(read_recording(path, channel=channel).samples, X[expected])


@pytest.mark.parametrize(
    ("channel", "message"),
    [("z", "channels are 'x', 'y'"), (2, "channels are 'x', 'y'"), ("time", "time axis")],
)
def test_a_wrong_channel_is_refused(save, channel, message):
    with pytest.raises(ValueError, match=message):
        read_recording(save("time,x,y", T, *X), channel=channel)


def test_sample_inputs_read_as_expected(real_data):
    folder = real_data / "inputs"
    errors = {"gap_in_time.csv": "gap after 0.099 s", "empty_cell.csv": "line 59"}
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        if "error" in expected or not expected["fs"]:
            with pytest.raises(ValueError, match=f"{name}.*{errors.get(name, 'fs=')}"):
                read_recording(folder / name)
        if "error" not in expected:
            recording = read_recording(folder / name, fs=None if expected["fs"] else 1000)
            assert (recording.fs, recording.n_channels) == (1000, expected["channels"])
            assert recording.shape[-1] == expected["samples"]
            assert recording.samples.flat[0] == pytest.approx(expected["first"], abs=1e-4)


def test_femto_files(real_data):
    paths = sorted((real_data / "femto").rglob("*.csv"))
    assert paths
    for path in paths:
        table = pd.read_csv(path, header=None, sep=";" if ";" in path.read_text() else ",")
        recording = read_recording(path, fs=25_600, channel=[4, 5])
        assert_array_equal(recording.samples, table[[4, 5]].T)
    with pytest.raises(ValueError, match="channel=NUMBER"):
        read_recording(paths[0], fs=25_600)


def test_a_lone_zero_on_top_is_a_heading_a_sample_or_an_error(tmp_path):
    path, x = tmp_path / "x.csv", np.random.default_rng(0).normal(size=50)
    pd.DataFrame(x).to_csv(path, index=False)
    assert_allclose(read_recording(path, fs=100).samples, x)
    path.write_text("0\n0.5\n1\n-0.5\n")
    assert read_recording(path, fs=100).samples.tolist() == [0, 0.5, 1, -0.5]
    path.write_text("0\n0.5\n0.25\n-0.5\n")
    with pytest.raises(ValueError, match="lone 0 at line 1"):
        read_recording(path, fs=100)


def test_a_unit_in_full_width_brackets(tmp_path):
    path = tmp_path / "pump.csv"
    path.write_text("时间\uff08ms\uff09,加速度\uff08g\uff09\n0,0.1\n0.5,-0.3\n1,0.2\n", "utf-8")
    recording = read_recording(path)
    assert (recording.fs, recording.unit) == (2000, "g")
