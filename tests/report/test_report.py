import os
import shutil
import subprocess
from html.parser import HTMLParser

import pytest

import skbearing as skb
from skbearing.report import _html, render_html, write_html

MARKUP = '</td><script>document.title="ran"</script><img src=x> {{ 7 * 7 }} $\\bad{$'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.addresses, self.text = [], [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def diagnoses():
    data = skb.datasets.make_bearing_recordings(1, 1, faults=["outer", "normal"], random_state=0)
    outer, normal = data.recordings
    named = outer.replace(source=MARKUP, channels=[MARKUP], unit=MARKUP)
    return [skb.diagnose(named), skb.diagnose(normal)]


def test_the_report_has_verdict_evidence_plots_and_settings(diagnoses):
    outer = diagnoses[0]
    page = Page(outer._repr_html_())
    for expected in ["Outer-race fault", outer.summary, f"{outer.scores['outer']:.2f}", "12000 Hz"]:
        assert expected in page.text
    assert f"{outer.lines[0].frequency:.2f}" in page.text
    assert sum(address.startswith("data:image/png") for address in page.addresses) == 2


def test_names_stay_text_and_nothing_is_loaded(diagnoses):
    page = Page(render_html(diagnoses, failures={MARKUP: MARKUP}))
    assert "script" not in page.tags
    assert all(address.startswith(("data:", "#")) for address in page.addresses)
    assert page.text.count(MARKUP) == 6
    assert "No fault found" in page.text and "Recording 2" in page.text


def test_a_failed_write_leaves_the_old_report(diagnoses, tmp_path, monkeypatch):
    (path := tmp_path / "report.html").write_text("old")
    monkeypatch.setattr(_html, "signal_png", lambda figure: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        write_html(diagnoses, path)
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


def test_a_report_never_overwrites_its_recording(diagnoses, tmp_path):
    (path := tmp_path / "pump.log").write_text("samples")
    diagnosis = skb.diagnose(diagnoses[1].recording.replace(source=path))
    with pytest.raises(ValueError, match="Will not overwrite"):
        diagnosis.to_html(path)
    assert path.read_text() == "samples"


def test_the_report_opens_in_chromium(diagnoses, tmp_path):
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if not browser:
        pytest.skip("Chromium is not installed")
    write_html(diagnoses, path := tmp_path / "report.html")
    # Only the browser knows whether the pictures decode and the page fits its window.
    probe = """<script>onload = () => document.body.dataset.seen = [
        document.title, ...[...document.images].map(image => image.naturalWidth > 0),
        document.documentElement.scrollWidth <= innerWidth]</script>"""
    path.write_text(path.read_text("utf-8") + probe, "utf-8")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync window-size=800,600 dump-dom"
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags += " no-sandbox"  # Chromium refuses to start as root without it.
    command = [
        browser,
        *(f"--{flag}" for flag in flags.split()),
        f"--user-data-dir={tmp_path}/user",
    ]
    shown = subprocess.check_output([*command, path.as_uri()], encoding="utf-8", timeout=120)
    assert 'data-seen="Bearing diagnosis,true,true,true,true,true"' in shown
    assert MARKUP in Page(shown).text
