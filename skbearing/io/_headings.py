"""What the names of columns and their units mean."""

import math
import re
import unicodedata
from functools import lru_cache


def _scales(names_by_scale: dict[float, str]) -> dict[str, float]:
    return {name: scale for scale, names in names_by_scale.items() for name in names.split()}


SECONDS = _scales(
    {
        86_400.0: "days",
        3600.0: "hours",
        60.0: "min minutes",
        1.0: "s sec secs second seconds sek",
        1e-3: "ms msec millis millisec millisecond milliseconds",
        1e-6: "us μs usec μsec micros microsec microsecond microseconds",
        1e-9: "ns nsec nanos nanosecond nanoseconds",
    }
)
HERTZ = _scales({1.0: "hz s/s sa/s sps samples/s", 1e3: "khz ks/s ksa/s ksps"})
RPM = _scales({1.0: "rpm 1/min /min min-1 min^-1 min\u22121 u/min r/min rev/min tr/min"})
# A speed only under a heading that says so.
RPM_OF_A_SPEED = RPM | _scales({60.0: "hz rps rev/s 1/s", 30 / math.pi: "rad/s"})

_VIBRATION_UNIT = re.compile(r"[mμu]?g|(m|mm|cm|μm|um|in)/s(ec)?(\^?2|/s)?|ips")
_OTHER_SIGNAL_UNIT = re.compile(r"[mμu]?(v|volts?|pa|a)|m|mm|μm|um|in|mils?|counts?|lsb|n")
_PROCESS_UNIT = re.compile(
    r"(°|º|o|\ufffd|deg(rees?)?\.?)[ _]?[cfk]|(deg(rees?)?[ _]?)?(celsius|fahrenheit|kelvin)|[ck]"
    r"|%\s?(rh)?|m?bar|psi|[hkm]pa|n[·.-]?m|k?w|hp|l/min|m3/h|k?hz"
)

# What a whole name, without its spaces and marks, may stand for.
_NAMES = {
    "time": r"t|time(stamps?)?|datetime|elapsed|zeit(stempel)?|temps|tiempo|tempo|时间",
    "index": r"|i|n|nr|no|id|idx|index|row|line|count(er)?|samples?(no|nr|number|index)?|points?"
    r"|seq(uence)?|unnamed\d+|indexlevel\d+",
    "frequency": r"f|freqs?|frequenc(y|ies)|frequenz|fréquence|k?hz|cpm|orders?",
    "rate": r"fs|sr|sfreq|srate|fsamp(le)?|(sample|sampling|scan)(rate|freq|frequency)|abtastrate"
    r"|samplespersecond",
    # A change in these starts another recording, whatever the clock says.
    "class": r"(fault|class)?labels?|(fault)?class|target|fault(type|name|id|code)?|condition"
    r"|asset",
    "run": r"(run|trial|test|experiment|record(ing)?|file|measurement|segment|block|session"
    r"|snapshot|machine|device|bearing)(id|no|nr|number|name)?|id|status|state|load",
    "channel": r"(axis|channel|chan|ch|sensor|variable|signal|direction|component|tag)"
    r"(id|no|nr|number|name)?|name|achse|kanal",
    "remark": r"comments?|notes?|remarks?|events?|markers?|flags?|units?"
    r"|date|datum|year|month|day|hours?|minutes?",
    "speed": r"(.*\D)?rpm|rpm\D*|.*(speed|drehzahl)\d?",
    "tachometer": r"(.*\D)?(tach|tacho|tachometer|keyphasor)(signal|pulses?)?\d?",
}
_PATTERNS = {meaning: re.compile(pattern) for meaning, pattern in _NAMES.items()}
_PROCESS_WORD = re.compile(r"(temp|tmp|temperatur[ea]?|température|humidity|battery|温度)\d*")

_BRACKETED = re.compile(r"(.*?)\s*(?:\[([^\[\]]*)\]|\(([^()]*)\))\s*")
_FULL_WIDTH = str.maketrans("\uff08\uff09\uff3b\uff3d", "()[]")
_SUFFIXED = re.compile(r"(.+?)(?:\s+in\s+|\s*/\s*|[\s_,]+)(\S+)")
# Longer text is a sentence, and no name with a unit.
_LONGEST_HEADING = 200


def fold(text: str | None) -> str:
    """One spelling for texts that differ in letter case, or as ² and 2 do."""
    return unicodedata.normalize("NFKC", text or "").casefold().strip()


def words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", fold(name))


def _camel_words(name: str) -> list[str]:
    return words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))


@lru_cache(1024)
def key(name: str) -> str:
    return "".join(words(name[:_LONGEST_HEADING]))


def means(name: str, *meanings: str) -> bool:
    return any(_PATTERNS[meaning].fullmatch(key(name)) for meaning in meanings)


def is_label_heading(heading: str) -> bool:
    return means(split_unit(heading)[0], "class", "run", "remark", "channel")


def mentions_time(name: str) -> bool:
    return any(means(word, "time") for word in _camel_words(name))


def is_frequency(name: str, unit: str | None) -> bool:
    is_in_hertz = fold(unit) in ("hz", "khz", "cpm", "order", "orders")
    return is_in_hertz or any(means(word, "frequency") for word in words(name)[:1])


def is_process_name(name: str) -> bool:
    return any(map(_PROCESS_WORD.fullmatch, _camel_words(name)))


def seconds_per(unit: str | None) -> float | None:
    return SECONDS.get(fold(unit))


def is_vibration_unit(unit: str | None) -> bool:
    return bool(_VIBRATION_UNIT.fullmatch(fold(unit)))


def is_process_unit(unit: str | None) -> bool:
    """Whether it measures something slow, such as a temperature or a load."""
    return bool(_PROCESS_UNIT.fullmatch(fold(unit)))


def is_unit(text: str) -> bool:
    unit = fold(text).strip("[]()")
    patterns = (_VIBRATION_UNIT, _OTHER_SIGNAL_UNIT, _PROCESS_UNIT)
    listed = unit in SECONDS or unit in HERTZ or unit in RPM_OF_A_SPEED
    # A lone C or K is as likely to be a name.
    return listed or (unit not in ("c", "k") and any(known.fullmatch(unit) for known in patterns))


@lru_cache(1024)
def split_unit(heading: str) -> tuple[str, str | None]:
    """Part "Ch1 (g)" or "time_ms" into a name and a unit."""
    heading = heading.strip()
    if len(heading) > _LONGEST_HEADING:
        return heading, None
    if match := _BRACKETED.fullmatch(heading.translate(_FULL_WIDTH)):
        unit = (match[2] or match[3] or "").strip()
        # Round brackets also hold remarks, as in "Accel (drive end)".
        if match[2] is not None or is_unit(unit) or means(match[1], "time"):
            return match[1] or unit, unit or None
    if seconds_per(heading):
        return heading, heading
    match = _SUFFIXED.fullmatch(heading)
    if match and mentions_time(match[1]) and seconds_per(match[2]):
        return match[1], match[2]
    if match and means(match[1], "speed") and fold(match[2]) in RPM_OF_A_SPEED:
        return match[1], match[2]
    return heading, None
