"""Samples from a pipe, block by block as they arrive."""

from collections.abc import Iterator
from io import BufferedReader
from itertools import chain

import numpy as np

from skbearing.io._options import Options

_BLOCK_BYTES = 2**18
_LONGEST_LINE = 2**16


def raw_blocks(
    pipe: BufferedReader, kind: str, columns: int, options: Options
) -> Iterator[np.ndarray]:
    """Interleaved little-endian values. Integers are scaled as in a WAV file."""
    dtype = np.dtype(str(kind)).newbyteorder("<")
    chosen = _places(options, [], columns) if options.channel is not None else slice(None)
    frame, rest = columns * dtype.itemsize, b""
    while arrived := pipe.read1(_BLOCK_BYTES):
        data = rest + arrived
        rest = data[len(data) // frame * frame :]
        block = np.frombuffer(data, dtype, len(data) // frame * columns).reshape(-1, columns).T
        yield block[chosen] / -float(np.iinfo(dtype).min) if dtype.kind == "i" else block[chosen]
    if rest:
        raise ValueError("Standard input ends in the middle of a sample.")


def text_blocks(pipe: BufferedReader, options: Options) -> Iterator[np.ndarray]:
    """A line for each sample, below a line of headings or none."""
    blocks = filter(None, _lines(pipe, options))
    if not (lines := next(blocks, None)):
        return
    separator = options.separator or next((mark for mark in "\t;," if mark in lines[0]), " ")
    delimiter = None if separator == " " else separator
    cells = [cell.strip(' "') for cell in lines[0].split(delimiter)]
    try:
        headings, _ = [], list(map(float, filter(None, cells)))
    except ValueError:
        headings, lines = cells, lines[1:]
    if options.channel is None and len(cells) > 1:
        # The first line cannot show which columns are a clock, or halves of one number.
        raise ValueError(
            f"Standard input has {len(cells)} columns. Pass channel=NAME or a number from 0 for "
            "each that holds vibration, or decimal=, if that is its decimal mark."
        )
    columns = None if options.channel is None else _places(options, headings, len(cells))
    for some in filter(None, chain([lines], blocks)):
        try:
            yield np.loadtxt(some, delimiter=delimiter, usecols=columns, ndmin=2, quotechar='"').T
        except ValueError as error:
            reason = str(error).split(" at row")[0]
            raise ValueError(f"Standard input must be lines of numbers: {reason[:200]}.") from None


def _lines(pipe: BufferedReader, options: Options) -> Iterator[list[str]]:
    rest = b""
    for arrived in chain(iter(lambda: pipe.read1(_BLOCK_BYTES), b""), [b"\n"]):
        whole, _, rest = (rest + arrived).replace(b"\r", b"\n").rpartition(b"\n")
        if len(rest) > _LONGEST_LINE or b"\0" in arrived:
            raise ValueError("Standard input is not lines of text. For binary samples, pass --raw.")
        text = whole.decode(options.encoding or "utf-8-sig", "replace")
        lines = text.replace(options.decimal or ".", ".").split("\n")
        yield [line for line in lines if line.strip() and line[0] != "#"]


def _places(options: Options, headings: list[str], count: int) -> list[int]:
    numbers = {str(place): place for place in range(count)}
    places = numbers | {name: place for place, name in enumerate(headings)}
    wanted = list(map(str, np.atleast_1d(options.channel)))  # type: ignore[arg-type]
    if missing := [name for name in wanted if name not in places]:
        raise ValueError(f"Standard input has no channel {missing[0]!r}, only {list(places)[:20]}.")
    return [places[name] for name in wanted]
