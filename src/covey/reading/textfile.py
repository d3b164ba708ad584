"""Opening a text file from its two ends and a few places between, however large it is."""

import codecs
import re
import shutil
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate, islice, pairwise
from pathlib import Path
from typing import BinaryIO

import polars as pl

from covey.errors import InputError
from covey.reading.asides import TAIL_ROWS, find_footer
from covey.reading.header import HEAD_ROWS, find_header
from covey.reading.kinds import Row, cell_kind, filled, is_blank
from covey.reading.limits import MAX_COLUMNS, MAX_LINE_BYTES
from covey.reading.options import ReadOptions
from covey.reading.records import SPACES, WIDE_SPACES, BadRecord, TextPiece, refusal, split_records
from covey.reading.sheet import SAMPLE_BYTES, Sheet, run_starts
from covey.text import Text

PIECE_BYTES = 24 * 2**20
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252"]
_SEPARATORS = ["\t", ";", "|", ",", "，", SPACES, WIDE_SPACES]  # The first of equals wins.
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": SPACES}
_LINE_END = re.compile(rb"\r\n|\n|\r(?=[^\n])")


def open_text(
    path: Path,
    name: str,
    options: ReadOptions,
    share: float,
    odd_lines: Sequence[str],
    new_file: Callable[[], Path],
) -> Sheet:
    """Open a file that is `share` of the table. `odd_lines` failed to decode on an earlier try."""
    size = path.stat().st_size
    # A large file gives a quarter of what a small one may, to keep opening it cheap.
    run = max(int(share * SAMPLE_BYTES) // 128, 2**10)
    is_sampled = size > 128 * run
    with path.open("rb") as file:
        starts = run_starts(size, run) if is_sampled else [0]
        seen = b"\n".join(_whole_lines(file, x, run if is_sampled else size) for x in starts)
        seen += "\n".join(["", *odd_lines]).encode("latin-1")
        encoding = encoding_of(_read(file, 0, 2**12), seen, options.encoding, name)
        notes = [] if encoding == "utf-8" else [Text("reading.encoding", encoding=encoding.upper())]
        if "\n,".encode(encoding) != b"\n,":
            copy = _as_utf8(path, name, encoding, new_file())
            sheet = open_text(copy, name, replace(options, encoding="utf-8"), share, (), new_file)
            return replace(sheet, notes=notes + sheet.notes)

        first = 3 * (_read(file, 0, 3) == codecs.BOM_UTF8)
        lines = _lines(file, name, first, 2 * HEAD_ROWS + (options.header or 0))
        texts = [line.decode(encoding, "replace") for line in lines]
        separator = _separator(texts, options.separator)
        rows, offsets = _rows(lines, texts, separator, first, size, name)
        if max(map(len, rows), default=0) > MAX_COLUMNS:
            raise InputError(Text("reading.too_wide", file=name, most=MAX_COLUMNS))
        header = find_header(rows[: HEAD_ROWS + (options.header or 0)], options.header)
        start = offsets[header.start]
        body = rows[header.start :]

        def boundary(offset: int) -> int:
            return _record_start(file, name, offset, separator, len(header.values))

        tail_start = max(start, size - TAIL_ROWS * max(map(len, lines), default=0) - 2**13)
        tail_start = start if tail_start == start else boundary(tail_start)
        tail_lines = _read(file, tail_start, size).splitlines(keepends=True)
        tail_texts = [line.decode(encoding, "replace") for line in tail_lines]
        tail, ends = _rows(tail_lines, tail_texts, separator, tail_start, size, None)
        skipped = max(len(_without_blank_end(tail)) - TAIL_ROWS, 0)
        footer, footer_notes = find_footer(tail[skipped:], header.values)
        stop = ends[skipped + footer] if ends[-1] == size else size

        body = [
            row for row, offset in zip(body, offsets[header.start :], strict=False) if offset < stop
        ]
        names = _names(header.names, body, separator)
        head = "".join(texts)
        whole = TextPiece(
            path,
            [(start, stop)],
            name,
            encoding,
            separator,
            len(names),
            is_regular=separator.isascii()
            and separator not in (SPACES, WIDE_SPACES)
            and not re.search(
                rf'\r[^\n]|{re.escape(separator)} +"[^"{re.escape(separator)}]', head
            ),
            known_bytes=bool(options.encoding or odd_lines) or not is_sampled,
        )
        step = PIECE_BYTES if whole.is_regular else PIECE_BYTES // 8
        cuts = sorted(
            {start, stop, *(min(boundary(x), stop) for x in range(start + step, stop, step))}
        )
        pieces = [replace(whole, ranges=[pair]) for pair in pairwise(cuts)]
        if is_sampled := is_sampled and stop - start > 64 * run:
            runs = [start + x for x in run_starts(stop - start, run)]
            edges = [start, *(min(boundary(x), stop) for x in runs[1:])]
            stops = [*(min(boundary(x + run), stop) for x in edges[:-1]), stop]
            whole = replace(whole, ranges=sorted(set(zip(edges, stops, strict=True))))

    if separator != "," and len(names) > 1 and not options.separator:
        shown = {"\t": "tabs", SPACES: "spaces", WIDE_SPACES: "spaces"}.get(separator, "mark")
        notes.append(Text(f"reading.separated_by_{shown}", mark=separator))
    return Sheet(
        name=name,
        names=names,
        has_header=header.names is not None,
        pieces=pieces,
        sample=_sample(whole, pieces) if pieces and names else pl.DataFrame(),
        is_sampled=is_sampled,
        separator=separator,
        notes=[*notes, *header.notes, *footer_notes],
    )


def _read(file: BinaryIO, start: int, length: int) -> bytes:
    file.seek(start)
    return file.read(length)


def _whole_lines(file: BinaryIO, start: int, length: int) -> bytes:
    """Return a block without its cut lines, whose broken characters would mislead."""
    block = _read(file, start, length + 1)
    lines = block.splitlines()
    return b"\n".join(lines[start > 0 : len(lines) - (len(block) > length)])


def encoding_of(head: bytes, seen: bytes, given: str | None, name: str) -> str:
    if not given:
        lines = islice((line for line in seen.split(b"\n") if not line.isascii()), 2000)
        # UTF-16 shows in its zero bytes, and must not be cut into lines.
        sample = head if head.count(0) > len(head) / 8 else b"\n".join(lines).replace(b"\0", b"")
        given = detect_encoding(sample) if sample else "utf-8"
        if given is None:
            raise InputError(Text("reading.not_a_table", file=name))
    try:
        "".encode(given)
    except LookupError:
        raise InputError(Text("reading.bad_encoding", encoding=given)) from None
    return codecs.lookup(given).name.removesuffix("-sig")


def detect_encoding(sample: bytes) -> str | None:
    import chardet

    return chardet.detect(
        sample, include_encodings=_ENCODINGS, max_bytes=len(sample), compat_names=False
    )["encoding"]


def _as_utf8(path: Path, name: str, encoding: str, copy: Path) -> Path:
    try:
        with path.open(encoding=encoding) as source, copy.open("w", encoding="utf-8") as target:
            shutil.copyfileobj(source, target)
    except UnicodeError:
        raise InputError(Text("reading.not_in_encoding", file=name, encoding=encoding)) from None
    return copy


def _lines(file: BinaryIO, name: str, start: int, count: int) -> list[bytes]:
    """Return about `count` whole lines, or fewer if they are very long."""
    length = 2**16
    while True:
        block = _read(file, start, length)
        lines = block.splitlines(keepends=True)
        if len(block) < length:
            return lines[:count]
        if len(lines) > count or (length >= MAX_LINE_BYTES and len(lines) > 1):
            return lines[:-1][:count]
        if length >= MAX_LINE_BYTES:
            raise InputError(Text("reading.long_line", file=name, most=MAX_LINE_BYTES // 2**20))
        length *= 2


def _rows(
    lines: list[bytes], texts: list[str], separator: str, start: int, size: int, name: str | None
) -> tuple[list[list[str]], list[int]]:
    """Return the whole records, and the offsets of their starts and of the last one's end."""
    line_starts = list(accumulate(map(len, lines), initial=start))
    rows, offsets = [], [start]
    try:
        for cells, used in split_records(texts, separator):
            rows.append(cells)
            offsets.append(line_starts[used])
    except BadRecord as bad:
        # Further down, the lines may just end inside a cell; reading the pieces will tell.
        if name and (line_starts[-1] == size or len(rows) < 3):
            raise refusal(bad, name, 1) from None
    return rows, offsets


def _without_blank_end(rows: list[list[str]]) -> list[list[str]]:
    end = len(rows)
    while end and is_blank(rows[end - 1]):
        end -= 1
    return rows[:end]


def _record_start(file: BinaryIO, name: str, offset: int, separator: str, n_values: int) -> int:
    """Return where a record starts after `offset`.

    Lines inside a quoted cell are told by their lack of separators or their odd quote. If one
    passes even so, the piece before it ends in an open quote and is refused, never misread.
    """
    length = 2**12
    while True:
        block = _read(file, offset, length)
        ends = [found.end() for found in islice(_LINE_END.finditer(block), 200)]
        for start, stop in pairwise(ends):
            line = block[start:stop]
            marks = line.count(separator.encode()[:1])
            if line.count(b'"') % 2 == 0 and marks >= max(n_values - 1, 1):
                return offset + start
        if len(ends) == 200 or len(block) < length or length > 2 * MAX_LINE_BYTES:
            if ends or len(block) < length:
                return offset + (ends[0] if ends else len(block))
            raise InputError(Text("reading.long_line", file=name, most=MAX_LINE_BYTES // 2**20))
        length *= 4


def _separator(lines: list[str], given: str | None) -> str:
    if given is not None:
        given = _SEPARATOR_NAMES.get(given.lower(), given)
        if len(given) != 1 or given in '"\r\n':
            raise InputError(Text("reading.bad_separator", separator=given))
        return given
    if lines and (declared := re.fullmatch(r'"?sep=([^"\r\n])"?\s*', lines[0])):
        return declared[1]
    lines = [line for line in lines if line.strip() and not line.startswith("# ")][:60]
    text = "".join(lines)
    scores = {mark: _score(lines, mark) for mark in _SEPARATORS if mark in text}
    return max(scores, key=scores.__getitem__) if any(scores.values()) else ","


def _score(lines: list[str], separator: str) -> float:
    """Return how well a separator gives rows of one width whose cells are clean values."""
    rows = []
    with suppress(BadRecord):
        for cells, _ in split_records(lines, separator):
            rows.append(cells)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0
    width = max(widths, key=lambda width: (widths[width], width))
    cells = [cell for row in [row for row in rows if len(row) == width][-5:] for cell in row[:20]]
    kinds = Counter(map(cell_kind, cells))
    values = kinds["number"] + kinds["when"]
    if separator in (SPACES, WIDE_SPACES, "，") and (not values or 2 * widths[width] < len(rows)):
        return 0  # These also occur in sentences.
    joined = sum(
        bool(re.search(r"[;\t|]|\d,\S*,", cell)) and cell_kind(cell) == "word" for cell in cells
    )
    clean = (values + kinds["blank"] + kinds["missing"] - joined) / len(cells)
    return (widths[width] + widths.total()) * (2 + clean)


def _names(names: list[str] | None, body: Sequence[Row], separator: str) -> list[str]:
    if names is None:
        return [""] * max(map(len, body), default=0)
    rows = [row for row in body if not is_blank(row)]
    # R and pandas write no name over the row labels.
    if separator in ("\t", SPACES, WIDE_SPACES) and rows:
        labelled = all(len(row) == len(names) + 1 for row in rows)
        if (
            labelled
            and any(filled(row[-1:]) for row in rows)
            and len({x[0] for x in rows}) == len(rows)
        ):
            return ["", *names]
    return names


def _sample(runs: TextPiece, pieces: list[TextPiece]) -> pl.DataFrame:
    positions = range(runs.width)
    try:
        return runs.read(positions)
    except InputError:
        if len(runs.ranges) == 1:
            raise
    # Either a piece has the fault, and knows its row, or a run began inside a quoted cell.
    return pl.concat(piece.read(positions).head(1000) for piece in pieces)
