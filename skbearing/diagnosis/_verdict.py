"""From graded families to a verdict, and the reasons to doubt one."""

from collections.abc import Iterator

from skbearing.core.bearing import PARTS
from skbearing.diagnosis import _tuning as tuning
from skbearing.diagnosis._analysis import Analysis
from skbearing.diagnosis._grading import Graded
from skbearing.diagnosis._signatures import OWN, UNEXPLAINED

_LOWEST_FAULT_ORDER = 2.3  # of any rolling bearing's race


def judge(analysis: Analysis, tolerance: float) -> tuple[str, list[str]]:
    """The verdict, and sentences on what limits it."""
    scores = analysis.scores
    best, second = sorted(scores, key=scores.__getitem__, reverse=True)[:2]
    notes = list(_blind_spots(analysis))
    if analysis.spectra.envelope.turns < tuning.TURNS_TO_NAME:
        fault = "inconclusive"
    elif scores[best] >= 1:
        fault = best
        notes += [f"There are weaker lines of a second part, {second}."] * (scores[second] >= 1)
    else:
        notes += _doubts(analysis)
        fault = "inconclusive" if notes else "normal"
        notes += _locked_notes(analysis)
    remarks = [*_speed_notes(analysis, tolerance), *_channel_notes(analysis).values()]
    return fault, notes + [remark for remark in remarks if remark not in notes]


def could_show_a_fault(analysis: Analysis) -> bool:
    if analysis.spectra.envelope.turns < tuning.TURNS_TO_NAME:
        return False
    return max(analysis.scores.values()) >= 1 or not any(_blind_spots(analysis))


def _blind_spots(analysis: Analysis) -> Iterator[str]:
    """Why the recording could not have shown every fault."""
    stretch, spectra = analysis.stretch, analysis.spectra
    if not stretch.rpm:
        yield "The machine stands still. Record while it runs."
        return
    if (turns := spectra.envelope.turns) < tuning.TURNS_TO_CLEAR:
        yield (
            f"The recording is too short for this speed: it covers {turns:.2g} turns of the shaft. "
            f"Record at least {tuning.TURNS_TO_CLEAR} turns, and better 50 "
            f"({50 / spectra.shaft:.4g} s)."
        )
    lowest = min(tuning.RESONANCE_HERTZ, tuning.RESONANCE_ORDERS * spectra.shaft)
    if stretch.fs / 2 < (needed := max(lowest, analysis.table.top / 2 * spectra.shaft)):
        yield (
            f"The sampling rate is too low: impacts ring resonances that {stretch.fs:g} Hz cannot "
            f"hold. Sample at {2 * needed:.0f} Hz at least, and better at {8 * needed:.0f} Hz."
        )
    troubles = _channel_notes(analysis)
    if troubles.keys() >= set(analysis.sensors.live):
        yield from troubles.values() or ["No channel holds vibration, only pulses."]


def _channel_notes(analysis: Analysis) -> dict[int, str]:
    stretch, sensors = analysis.stretch, analysis.sensors
    notes = dict.fromkeys(sensors.constant, "is constant.")
    if analysis.spectra.envelope.turns >= tuning.TURNS_TO_CLEAR:
        notes = notes | {
            channel: "is featureless noise, with no tone and no resonance of a machine. Check the "
            "sensor, its cable and its supply, and that the machine runs."
            for channel in analysis.spectra.featureless
            if channel in sensors.live
        }
    if analysis.spectra.speed is None:
        notes |= dict.fromkeys(sensors.noiseless, "is a bare tone, with no sign of a machine.")
    for channel, count in sensors.clipped.items():
        notes[channel] = (
            f"is clipped: {count:,} of its samples lie at its limits. Clipping cuts impacts off; "
            "record with a wider range."
        )
    names = stretch.channels or range(stretch.n_channels)
    return {
        channel: f"{f'Channel {names[channel]}' if len(names) > 1 else 'The signal'} {note}"
        for channel, note in notes.items()
    }


def _doubts(analysis: Analysis) -> Iterator[str]:
    """Why a bearing is not cleared, though no part can be named."""
    for graded in analysis.graded:
        order, source = graded.family.order, graded.cause[0]
        chance, part = _likeliest_part(graded)
        if graded.strength >= 1 and chance * min(graded.strength, tuning.STRONG) >= tuning.DOUBT:
            rival = max(graded.chances.keys() - {(OWN, part)}, key=graded.chances.__getitem__)[0]
            yield (
                f"Impacts repeat {order:.4g} times a turn. That is near the order of one part, "
                f"{part}, but "
                + _RIVALS.get(rival, f"it fits the {rival} too. Measure there, and compare.")
            )
            return
        if (
            source == UNEXPLAINED
            and order > _LOWEST_FAULT_ORDER
            and graded.strength >= (tuning.UNEXPLAINED_DOUBT if analysis.stretch.bearing else 1)
        ):
            yield f"Impacts repeat {order:.3g} times a turn, " + (
                "which fits no part of this bearing. Check the speed and the geometry, and other "
                "bearings."
                if analysis.stretch.bearing
                else "as a damaged bearing's would. Give the bearing to learn which part that is."
            )
            return
    if analysis.spectra.rattles:
        yield (
            "There are strong impacts with no period, as from a damaged ball, dirt, cavitation or "
            "poor lubrication. They could hide a fault. Check the lubricant, and record again."
        )


_MASKED = (
    "cannot be told from harmonics of the shaft or the mains. Record longer, or at another speed."
)
_RIVALS = {
    "shaft": _MASKED,
    "mains": _MASKED,
    OWN: "as near that of another. Check the speed and the geometry.",
    UNEXPLAINED: "too far off to be sure. Check the speed and the geometry.",
}


def _locked_notes(analysis: Analysis) -> Iterator[str]:
    """Slip can carry a fault onto a harmonic of the shaft or the mains, though it seldom does."""
    for graded in analysis.graded:
        chance, part = _likeliest_part(graded)
        if (
            graded.cause[0] in ("shaft", "mains")
            and graded.strength >= tuning.STRONG
            and chance > 3e-3
        ):
            yield (
                f"Strong impacts at {graded.family.order:.3g} times a turn were put down to the "
                f"{graded.cause[0]}, since they keep exact time with it. If nothing else strikes "
                f"at that rate, suspect the part whose order is near: {part}."
            )
            return


def _likeliest_part(graded: Graded) -> tuple[float, str]:
    return max((graded.chances.get((OWN, part), 0), part) for part in PARTS)


def _speed_notes(analysis: Analysis, tolerance: float) -> Iterator[str]:
    speed, drift = analysis.spectra.speed, analysis.drift
    if drift:
        yield f"The speed drifts by {drift:.1%}. It was followed; rpm is its mean."
    if speed and abs(speed.ratio - 1) > tolerance + 2 * speed.error:
        yield (
            f"The shaft's lines contradict the given speed of {analysis.stretch.rpm:.5g} rpm. They "
            f"show {60 * analysis.spectra.shaft:.0f} rpm, which was used."
        )
