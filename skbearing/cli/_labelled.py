"""The commands that work on a folder of labelled recordings."""

import sys
from collections.abc import Iterator
from pathlib import Path

import joblib
import pandas as pd
from sklearn.utils import Bunch

import skbearing as skb
from skbearing.cli import _console as console
from skbearing.cli._reading_options import Reading
from skbearing.io._output import check_output, replacing
from skbearing.model_selection._model_table import MODELS

_MOST_NAMES = 20
_ON_WINDOWS = (
    "The network reads windows of the signal, so it holds for this machine only. To carry over, "
    "it needs each file's speed and bearing, and 10 turns of the shaft or more."
)
_ON_ORDERS = (
    "The network reads fault orders, so it carries over to other machines, but tells only a "
    "bearing's parts apart. For other labels, such as sizes of a fault, use --model "
)


def train_folder(
    folder: Path,
    manifest: Path | None,
    reading: Reading,
    kind: str,
    length: int | None,
    output: Path,
) -> int:
    check_output(output, [folder / manifest, manifest] if manifest else [folder])
    data = _prepare(folder, manifest, reading, kind, length)
    model = data.model.fit(data.recordings, data.target)
    root = folder.expanduser()
    with replacing(
        output, [(root.parent if root.is_file() else root) / f for f in data.files]
    ) as file:
        joblib.dump(model, file)
    count, labels = len(data.recordings), ", ".join(model.classes_)
    console.print_line(f"Saved {output}, trained on {count} recordings of {labels}.")
    return console.exit_status(count, len(data.skipped))


def evaluate_folder(
    folder: Path,
    manifest: Path | None,
    reading: Reading,
    kind: str,
    length: int | None,
    as_json: bool,
) -> int:
    data = _prepare(folder, manifest, reading, kind, length)
    result = skb.model_selection.evaluate_held_out(
        *(data.model, data.recordings, data.target, data.frame.bearing_id),
        files=data.frame.file,
        groups_are_folders=not data.has_manifest,
        progress=sys.stderr.isatty(),
    )
    if as_json:
        if "predictions" in result:
            tested = data.frame[["record"]].join(result.predictions, how="inner")
            result.predictions = tested.to_dict("records")
        console.print_json(result | {"skipped": data.skipped})
    else:
        for line in _explain(result):
            console.print_line(line)
    return console.exit_status(len(data.recordings), len(data.skipped))


def _prepare(
    folder: Path, manifest: Path | None, reading: Reading, kind: str, length: int | None
) -> Bunch:
    """The model, and the folder's recordings that suit it."""
    data = skb.datasets.load_folder(
        folder, manifest, on_error="skip", progress=sys.stderr.isatty(), **reading
    )
    ready = skb.model_selection.prepare_model(data.recordings, data.target, kind, length=length)
    if (otherwise := MODELS[kind].otherwise) and length is None:
        console.say("note", _ON_WINDOWS if ready.name == otherwise else _ON_ORDERS + otherwise)
    for row, reason in ready.left_out.items():
        console.say("warning", f"{data.recordings[row].source}: {reason} (skipped)")
    if any(
        data.recordings[row] is not r for row, r in zip(ready.kept, ready.recordings, strict=True)
    ):
        console.say("note", f"The rates differ, so files are brought down to {ready.fs:g} Hz.")
    if len(set(ready.target)) < 2:
        raise ValueError(f"All usable recordings are {ready.target[0]}. A model needs two labels.")
    return Bunch(
        **ready,
        files=data.frame.file,
        frame=data.frame.iloc[ready.kept].reset_index(drop=True),
        skipped=sorted({*data.skipped, *data.frame.file[list(ready.left_out)]}),
        has_manifest=data.has_manifest,
    )


def _explain(result: Bunch) -> Iterator[str]:
    for groups in result.shared_copies:
        yield f"{_listed(groups)} hold copies of one recording, and so count as one."
    if result.split is None:
        yield "No score: no label has two different recordings, so none can be held out."
        if "within_recordings" in result:
            yield (
                f"On other moments of the training recordings, {result.within_recordings:.1%} "
                "of windows are right. That says nothing about a new recording."
            )
        yield "Record each condition again, if you can on another bearing."
        return
    tested = result.predictions
    yield (
        f"Balanced accuracy: {result.balanced_accuracy:.1%} on {result.split} "
        f"({len(tested)} recordings, {result.folds} folds)."
    )
    if result.groups:
        taken = "Taken for bearings" if result.split == "held-out bearings" else "Held out"
        yield f"{taken}: {_listed(result.groups)}."
    yield f"This measures the model on {result.measures}."
    if result.split != "held-out bearings":
        yield "It may be far lower on another bearing. To measure that, give each label two or more"
        yield "bearings, as LABEL/BEARING/FILE or in a manifest's group column."
    if result.untested:
        yield f"Not tested, as none could be held out: {', '.join(result.untested)}."
    yield ""
    yield from pd.crosstab(tested.label, tested.predicted).to_string().split("\n")


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else ""
    return ", ".join(names[:_MOST_NAMES]) + more
