"""The filling of the pages' templates."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import jinja2
from tqdm.auto import tqdm

from skbearing import __version__
from skbearing.core._public import public
from skbearing.diagnosis import Diagnosis, diagnose
from skbearing.io._output import replacing
from skbearing.monitoring import Monitor
from skbearing.monitoring._wording import in_words
from skbearing.report._figures import CLOSE_TURNS, envelope_png, history_png, signal_png

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("skbearing.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


@public("skbearing.report")
def render_html(
    diagnoses: Diagnosis | Sequence[Diagnosis] | Monitor,
    *,
    failures: Mapping[str, str] | None = None,
    progress: bool = False,
) -> str:
    """Give each diagnosis's verdict, evidence, plots and settings as one page.

    The page has no scripts and loads nothing. Its styles reach only its own content, so it can
    be shown inside a notebook.

    Parameters
    ----------
    diagnoses : Diagnosis or sequence of Diagnosis, or Monitor
        Several get an overview first. A monitor gives its ranking, and each asset's trend,
        waterfall and latest diagnosis.
    failures : mapping of str to str, optional
        Files that could not be used, each with the reason, for the overview.
    progress : bool, default=False
        Show a progress bar.

    Returns
    -------
    str

    Examples
    --------
    >>> from skbearing import diagnose
    >>> from skbearing.datasets import make_bearing_recordings
    >>> from skbearing.report import render_html
    >>> recording = make_bearing_recordings(1, 1, faults="outer", random_state=0).recordings[0]
    >>> "outer race" in render_html([diagnose(recording)])
    True
    """
    each = partial(tqdm, desc="Plotting", leave=False, disable=not progress)
    if isinstance(diagnoses, Monitor):
        page, assets = "fleet", diagnoses.ranking().to_dict("records")
        sections = [_asset_section(diagnoses, asset) for asset in each(assets)]
    else:
        page, diagnoses = (
            "diagnoses",
            [diagnoses] if isinstance(diagnoses, Diagnosis) else diagnoses,
        )
        sections = [(d, envelope_png(d), signal_png(d)) for d in each(diagnoses)]
    return _TEMPLATES.get_template(f"{page}.html.jinja").render(
        sections=sections, failures=failures or {}, close_turns=CLOSE_TURNS, version=__version__
    )


def _asset_section(monitor: Monitor, row: dict[str, Any]) -> tuple[Any, Any, Any]:
    latest = monitor.latest(row["asset"])
    words = in_words(row) | {"shown": row["channel"]}
    if latest is None:
        return words, None, None
    if latest.channels:
        words["shown"] = latest.channels[row["channel"]]
        words["channel"] = words["channel"] and words["shown"]
    diagnosis = diagnose(latest) if latest.rpm else None
    pngs = history_png(monitor, row["asset"]), diagnosis and envelope_png(diagnosis)
    return words, diagnosis, pngs


@public("skbearing.report")
def write_html(
    diagnoses: Diagnosis | Sequence[Diagnosis] | Monitor,
    path: str | os.PathLike[str],
    *,
    failures: Mapping[str, str] | None = None,
    progress: bool = False,
) -> None:
    """Write the page of :func:`render_html`, whole or not at all, and never over a recording.

    Parameters
    ----------
    diagnoses : Diagnosis or sequence of Diagnosis, or Monitor
    path : path
    failures, progress : optional
        As in :func:`render_html`.

    Examples
    --------
    >>> from skbearing import diagnose, read_recording
    >>> from skbearing.report import write_html
    >>> pump = read_recording("pump.wav", rpm=1480, bearing="6205")  # doctest: +SKIP
    >>> write_html([diagnose(pump)], "pump.html")  # doctest: +SKIP
    """
    diagnoses = [diagnoses] if isinstance(diagnoses, Diagnosis) else diagnoses
    if isinstance(diagnoses, Monitor):
        recordings = [diagnoses.latest(asset) for asset in diagnoses.ranking().asset]
    else:
        recordings = [diagnosis.recording for diagnosis in diagnoses]
    sources = [recording.source for recording in recordings if recording and recording.source]
    with replacing(path, sources) as file:
        page = render_html(diagnoses, failures=failures, progress=progress)
        file.write(page.encode(errors="backslashreplace"))  # File names need not be Unicode.
