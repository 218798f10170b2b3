"""What loggers write among their numbers: padding, comments, labels and a serial monitor's stamps.

Each line keeps its number, so that an error can name it.
"""

import re

from skbearing.io.formats.text._cells import PLAIN_NUMBER

# Space that a logger reserved and never filled, and the end of a DOS file.
_PADDING = "\x00\x1a\xff\ufffd"
# Not a spreadsheet's "#N/A" or "#DIV/0!".
COMMENT = re.compile(r"(?m)^(?:[#%;]|//)(?!N/A|[A-Z/0]+[!?]) *[^\W\d].*")
_ARROW = re.compile(r"(?m)^(\d\d:\d\d:\d\d\.\d+) -> ")
_LABEL = r"(?<![\w.:])({}) ?[:=] *(?=[-+.\d])"
_LAST_NUMBER = re.compile(r"[-+]?\d*(?:[.,](\d*))?([eE][-+]?\d*)?")


def is_clean(head: list[str], tail: str) -> bool:
    """Whether a file's first lines and its end show nothing for ``clean`` to do."""
    last_lines = tail.split("\n")[1:]
    return not (
        tail != tail.rstrip(_PADDING)
        or _ARROW.search(tail)
        or _labels(last_lines)
        or COMMENT.search("\n".join([*head[len(head) // 2 :], *last_lines]))
    )


def clean(text: str) -> tuple[str, list[str]]:
    """The text without padding, arrows and labels; and the labels, which name the columns."""
    # pandas would end a cell at a zero byte, and so hide that the rest of it is lost.
    text = text.lstrip("\ufeff").rstrip(_PADDING).replace("\x00", "\ufffd")
    last_lines = text[-4000:].split("\n")[-9:]
    if labels := _labels(last_lines[1:]):
        text = re.sub(_LABEL.format("|".join(labels)), "", text)
    if stamped := [line for line in last_lines if _ARROW.match(line)]:
        separator = next((mark for mark in "\t;," if mark in stamped[0]), " ")
        # A line of text was no sample, so its stamp goes.
        text = re.sub(_ARROW.pattern + r"(?=[^\W\d])", "", text)
        text = _ARROW.sub(rf"\1{separator}", text)
    return text, labels


def _labels(lines: list[str]) -> list[str]:
    """The names in lines such as "X:0.07 Y:0.54", if all have the same."""
    whole = [line for line in lines[:-1] if line.strip()][-6:]
    found = {tuple(re.findall(_LABEL.format(r"[^\W\d]\w{0,30}"), line)) for line in whole}
    return list(found.pop()) if len(found) == 1 and len(whole) > 1 else []


def without_comments(rows: str, separator: str) -> str:
    if not any(mark in rows for mark in ("#", "%", "//", "\n;")):
        return rows
    return COMMENT.sub(lambda line: line[0] if line[0][0] == separator else "", rows)


def ends_mid_number(text: str) -> bool:
    """Whether the last line has no end, and lacks cells or digits that all above have."""
    if not text[-1:].strip():
        return False
    lines = [line for line in text[-16_000:].split("\n")[1:] if line.strip()][-200:]
    marks = "\t;| " if any(re.search(r"[\t;|]", line) for line in lines[-2:]) else ", "
    *rows, cells = [re.split(f"[{marks}]+", line.strip(marks)) for line in lines] or [[""]]
    rows, last = rows[len(rows) // 2 :], cells[-1]
    if len(rows) >= 8 and len(cells) < min(map(len, rows)):
        return True
    above = [row[-1] for row in rows if PLAIN_NUMBER.fullmatch(row[-1])]
    if len(above) < 8 or not _LAST_NUMBER.fullmatch(last):
        return False
    forms, (decimals, exponent) = set(map(_form, above)), _form(last)
    if all(form[1] for form in forms):
        return exponent < min(form[1] for form in forms)
    # Only a fixed number of decimals ends in zeros.
    if len(forms) == 1 and any(cell.endswith("0") for cell in above):
        return decimals < forms.pop()[0]
    # Floats in full differ in length, but only a zero is that short.
    if (fewest := min(forms)[0]) >= 6 and decimals <= fewest / 2 and last != "0.0":
        return True
    sizes = [abs(float(cell.replace(",", ".").replace("\u2212", "-"))) for cell in above]
    lost_exponent = any(form[1] for form in forms) and PLAIN_NUMBER.fullmatch(last)
    return bool(lost_exponent and abs(float(last.replace(",", "."))) > 10 * max(sizes))


def _form(number: str) -> tuple[int, int]:
    """The lengths of its decimals and of its exponent."""
    match = _LAST_NUMBER.fullmatch(number.replace("\u2212", "-"))
    return (len(match[1] or ""), len(match[2] or "")) if match else (0, 0)
