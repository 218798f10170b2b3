"""The command that watches a folder of assets."""

import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

import pandas as pd

from skbearing.cli import _console as console
from skbearing.cli._reading_options import Reading
from skbearing.cli._state import NAME, Seen, load_state, save_state
from skbearing.core._threads import thread_map
from skbearing.core._time import seconds_of
from skbearing.datasets._fleet import FleetFile, fleet_files
from skbearing.datasets._listing import list_folder
from skbearing.io._output import check_output
from skbearing.monitoring import Monitor
from skbearing.monitoring._wording import in_words
from skbearing.monitoring.asset import LATE, REPEATED

_SECONDS_BETWEEN_SAVES = 10


def monitor_folder(
    folder: Path,
    manifest: Path | None,
    reading: Reading,
    baseline: int | None,
    state: Path | None,
    reset: list[str],
    runs: Path | None,
    form: console.Format,
    report: Path | None,
) -> int:
    listing = list_folder(folder, manifest)
    listing.warn_of_passed_over()
    files = fleet_files(listing)
    inputs = [file.entry.path for file in files] + [manifest or ""]
    state = check_output(state or listing.root / NAME, inputs)
    if report and check_output(report, inputs) == state:
        raise ValueError("The report and the state cannot be the same file.")
    monitor, seen = (
        load_state(state) if state.exists() else (Monitor(baseline) if baseline else Monitor(), {})
    )
    if not (files or seen):
        raise ValueError(f"{folder} holds no recordings.")
    if baseline not in (None, monitor.baseline):
        raise ValueError(
            f"{state} was made with --baseline {monitor.baseline}. Delete it to start anew."
        )
    for asset in reset:
        monitor.reset(asset)
    if runs:
        failed = fleet_files(list_folder(runs))
        monitor.fit(
            r for file in console.progress(failed, "Runs", "file") for r in file.read(reading)
        )
    failures: dict[str, str] = {}
    save_state(state, monitor, seen)  # A folder that cannot be written shows before the work.
    _take_new_files(
        monitor, seen, files, reading, failures, lambda: save_state(state, monitor, seen)
    )
    ranking = monitor.ranking()
    _print_ranking(ranking, form)
    if report:
        from skbearing.report import write_html

        write_html(monitor, report, failures=failures, progress=sys.stderr.isatty())
    return console.exit_status(len(ranking), len(failures))


def _take_new_files(
    monitor: Monitor,
    seen: Seen,
    files: list[FleetFile],
    reading: Reading,
    failures: dict[str, str],
    save: Callable[[], None],
) -> None:
    def attempts(
        work: Callable[[FleetFile], Any], files: list[FleetFile], doing: str
    ) -> Iterator[Any]:
        results = thread_map(console.catching(work), files, -1)
        for file, result in zip(console.progress(files, doing, "file"), results, strict=True):
            if isinstance(result, Exception):
                fail(file, result)
            else:
                yield file, result

    def fail(file: FleetFile, error: Exception) -> None:
        failures[file.entry.name] = console.report_failure(str(file.entry.path), error)

    def start(file: FleetFile) -> float:
        return seconds_of(file.read(reading)[0].time if file.time is None else file.time)

    # Marks come first: a file that changes while it is read is then read again.
    marks = {file.entry.name: mark for file, mark in attempts(lambda f: f.mark, files, "Listing")}
    new = [
        f for f in files if f.entry.name in marks and seen.get(f.entry.name) != marks[f.entry.name]
    ]
    dated = sorted(attempts(start, new, "Dating"), key=lambda pair: pair[1])
    left_out, due = Counter[str](), time.monotonic() + _SECONDS_BETWEEN_SAVES
    for file, recordings in attempts(lambda f: f.read(reading), [f for f, _ in dated], "Reading"):
        try:
            table = monitor.update(recordings)
        except ValueError as error:
            fail(file, error)
            continue
        seen[file.entry.name] = marks[file.entry.name]
        left_out.update(file.entry.name for note in table["note"] if note in (LATE, REPEATED))
        if time.monotonic() > due:
            save()
            due = time.monotonic() + _SECONDS_BETWEEN_SAVES
    if new:
        save()
    if left_out:
        console.say(
            "warning",
            f"Left out {left_out.total()} recording(s), first in {next(iter(left_out))}, as no "
            "newer than another of the same asset. Each sensor with files of its own needs a "
            "folder of its own.",
        )


def _print_ranking(ranking: pd.DataFrame, form: console.Format) -> None:
    rows = ranking.to_dict("records")
    if form == "text":
        console.print_table(list(map(in_words, rows)))
        return
    rows = [{name: _plain(cell) for name, cell in row.items()} for row in rows]
    (console.print_json if form == "json" else console.print_csv)(rows)


def _plain(cell: Any) -> Any:
    return None if pd.isna(cell) else cell.isoformat() if isinstance(cell, datetime) else cell
