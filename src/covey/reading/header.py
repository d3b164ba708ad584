"""Finding the column names among a sheet's first rows, under titles and over units."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from covey.errors import InputError
from covey.reading.asides import is_remark, quoted
from covey.reading.cells import PADDING, tidy
from covey.reading.kinds import CellKind, Row, cell_kind, filled, is_blank
from covey.reading.names import same_name
from covey.reading.numbers import UNIT, written_number
from covey.text import Text, language_of

HEAD_ROWS = 150
"""How many rows `find_header` wants."""
_COLUMNS = 40  # No more are looked at.
_LEVELS = 4

_CORNER = re.compile(
    r"id|name|label|class|group|curve|sample|subject|station|site|city|region|country|date|day|time"
    r"|year|age|地区|省份|城市|国家|名称|姓名|编号|序号|样本|站点|指标|项目|日期|时间|年份|类别"
)
_UNIT_CELL = re.compile(
    rf"[(\[].*[)\]]|(?:in |单位:?)?[十百千万亿]*(?:{UNIT}|[tshl]|count|years?|persons?)(?:/.+)?"
    r"|units?|单位|计量单位|甲|乙|栏次|-+",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Header:
    names: list[str] | None
    """As far as the header reaches, with "" where a column has none."""
    start: int
    """Index of the first row below it."""
    values: dict[int, CellKind]
    """The columns that hold numbers or dates."""
    notes: list[Text]


def find_header(rows: Sequence[Row], given: int | None = None) -> Header:
    """Return the header of a sheet that starts with `rows`; `given` is its row from 1, or 0.

    >>> find_header([["Sales"], [], ["shop", "2019", "2020"], ["A", "5", "7"]]).names
    ['shop', '2019', '2020']
    """
    if given and (given > len(rows) or is_blank(rows[given - 1])):
        raise InputError(Text("reading.no_header_row", row=given))
    top = _Top(rows, given or 0)
    if given:
        main: int | None = given - 1
    else:
        main = None if given == 0 else top.best_header()
    if main is None:
        start = top.first_data_row()
        notes = [] if given == 0 else [Text("reading.no_header")]
        return Header(None, start, top.values, [*_title_note(rows[:start]), *notes])

    last, notes = main, []
    for below in [i for i in top.shown if i > main][:_LEVELS]:
        if top.holds_units(below, main) or (not given and top.translates(below, main)):
            notes.append(Text("reading.units_row", row=below + 1, cells=quoted(rows[below])))
        elif not given and top.continues(below, main):
            main, notes = below, []
        else:
            break
        last = below
    names, first = _names(rows, main, main if given else 0)
    if first < main:
        notes.insert(0, Text("reading.joined_header", first=first + 1, last=main + 1))
    elif not given and top.fits(main) and not top.misfits(main):
        notes.insert(0, Text("reading.numeric_header", row=main + 1))
    return Header(names, last + 1, top.values, [*_title_note(rows[:first]), *notes])


def _title_note(rows: Sequence[Row]) -> list[Text]:
    titles = [row for row in rows if not is_blank(row)]
    return [Text("reading.titles", n=len(titles), first=quoted(titles[0]))] if titles else []


class _Top:
    """A sheet's first rows, each judged by how it fits the columns of numbers and dates."""

    def __init__(self, rows: Sequence[Row], body: int) -> None:
        self.shown = [i for i, row in enumerate(rows) if not is_blank(row)]
        used = {j for i in self.shown for j, cell in enumerate(rows[i][:500]) if cell.strip()}
        self.used = sorted(used)[:_COLUMNS]
        self.cells = {
            i: {j: rows[i][j] if j < len(rows[i]) else "" for j in self.used} for i in self.shown
        }
        self.kinds = {i: {j: cell_kind(x) for j, x in row.items()} for i, row in self.cells.items()}
        self.fill = {i: sum(x != "blank" for x in row.values()) for i, row in self.kinds.items()}
        valued = [
            i for i in self.shown if i >= body and {"number", "when"} & set(self.kinds[i].values())
        ]
        fills = sorted((self.fill[i] for i in valued), reverse=True)
        self.breadth = fills[len(fills) > 3] if fills else 0  # One overlong row does not count.
        self.full = [i for i in valued if self.fill[i] >= 0.7 * self.breadth]
        self.values: dict[int, CellKind] = {}
        for j in self.used:
            counts = Counter(self.kinds[i][j] for i in reversed(self.full))
            del counts["blank"], counts["missing"]
            if counts and (kind := counts.most_common(1)[0][0]) != "word":
                self.values[j] = kind

    def fits(self, i: int) -> list[int]:
        return [j for j, kind in self.values.items() if self.kinds[i][j] == kind]

    def misfits(self, i: int) -> list[int]:
        # Columns called x, NA or ND would pass for missing values; only letters can be names.
        kinds, cells = self.kinds[i], self.cells[i]
        odd = [j for j, kind in self.values.items() if kinds[j] not in (kind, "blank", "missing")]
        return odd + [j for j in self.values if tidy(cells[j]) in ("x", "X") and not self.fits(i)]

    def row(self, i: int) -> list[str]:
        return list(self.cells[i].values())

    def best_header(self) -> int | None:
        """Return the fullest row of names that comes before the data, the first of equals."""
        if not self.values:
            return max(self.shown, key=self.fill.__getitem__, default=None)
        candidates: list[int] = []
        for i in self.shown:
            if self._could_name(i) or (self.misfits(i) and i in self.full and not candidates):
                candidates.append(i)
            elif i in self.full and not is_remark(self.row(i)):
                break
        best = max(candidates, key=self._reach, default=None)
        if best is not None and is_remark(self.row(best)) and self.fill[best] < self.breadth:
            return None
        return best

    def first_data_row(self) -> int:
        def is_data(i: int) -> bool:
            row = self.row(i)
            valued = any(self.kinds[i][j] not in ("blank", "word") for j in self.values)
            return self.fill[i] >= self.breadth or (valued and not is_remark(row))

        return next(filter(is_data, self.shown), 0)

    def _reach(self, i: int) -> tuple[int, int]:
        named = [j for j in self.used if self.kinds[i][j] != "blank"]
        # The first column often has no name.
        return sum(j in self.values for j in named), sum(j != self.used[0] for j in named)

    def _could_name(self, i: int) -> bool:
        fits, misfits = self.fits(i), self.misfits(i)
        if not misfits:
            return bool(fits) and self._is_axis(i)
        if self.fill[i] == 1 < len(self.used) and self.breadth > 1:
            return False  # A title over a first column of numbers.
        numbers = self._numbers(i, fits)
        return len(misfits) > len(fits) or _in_order(numbers) or _are_years(numbers)

    def _numbers(self, i: int, columns: Sequence[int]) -> list[float]:
        written = (written_number(tidy(self.cells[i][j])) for j in columns)
        return [next(iter(x.values.values())) for x in written if x]

    def _is_axis(self, i: int) -> bool:
        """Whether a row of numbers holds years, hours or wavelengths rather than data."""
        columns = self.fits(i)
        numbers = self._numbers(i, columns)
        body = [self._numbers(below, columns) for below in self.full if below > i][:20]
        if not body or len(numbers) < len(columns) or 2 * len(columns) < len(self.values):
            return False
        others = [x for row in body for x in row]
        corner = same_name(self.cells[i][self.used[0]])
        named = bool(_CORNER.fullmatch(corner.split("\\")[0]))
        if _are_years(numbers) and (named or len(numbers) > 1):
            return 2 * sum(1900 <= x <= 2100 for x in others) < len(others)
        if not _in_order(numbers):
            return False
        if named or not corner:
            return True
        if _evenly_spaced(numbers) and not _evenly_spaced(body[0]):
            counts = numbers[:2] == [0, 1] and not all(x.is_integer() for x in others)
            return counts or len(numbers) >= 5
        if len(numbers) < 6 or len(body) < 3 or not others:
            return False
        if corner and self.used[0] not in self.values and not any(map(_in_order, body)):
            return True
        low, high = min(others), max(others)
        return 2 * sum(not 2 * low - high <= x <= 2 * high - low for x in numbers) > len(numbers)

    def _is_complete(self, i: int) -> bool:
        names = [tidy(self.cells[i][j]) for j in self.values if j != self.used[0]]
        return all(names) and len(set(names)) == len(names)

    def holds_units(self, i: int, header: int) -> bool:
        cells = filled(self.row(i))
        if cells and cells[0] in ("甲", "栏次"):  # Official tables number their columns.
            numbers = self._numbers(i, self.fits(i))
            return numbers == list(range(1, len(numbers) + 1)) and (
                self.cells[i][self.used[0]] != "甲" or not self._has_label("乙")
            )
        if self.fits(i):
            return cells[-2:] == [f"({n})" for n in (len(cells) - 1, len(cells))] or (
                cells[:2] == ["(1)", "(2)"] or cells[1:3] == ["(1)", "(2)"]
            )
        units = [x for j in self.misfits(i) if _UNIT_CELL.fullmatch(x := tidy(self.cells[i][j]))]
        if units and 2 * len(units) >= len(self.misfits(i)):
            return True
        unlabelled = self.kinds[i][self.used[0]] == "blank"
        return bool(self.misfits(i)) and unlabelled and self._is_complete(header)

    def _has_label(self, label: str) -> bool:
        return any(row[self.used[0]] == label for row in self.cells.values())

    def translates(self, i: int, header: int) -> bool:
        """Whether a row says in other words what a complete header just above has said."""
        return (
            i == header + 1
            and self._is_wordy(i)
            and self._is_complete(header)
            and not is_remark(self.row(header))
            and (len(self.used) > 2 or language_of(self.row(header)) != language_of(self.row(i)))
        )

    def _is_wordy(self, i: int) -> bool:
        words = {self.cells[i][j] for j in self.misfits(i)}
        return not self.fits(i) and len(words) >= 2

    def continues(self, i: int, header: int) -> bool:
        """Whether a row is a lower level of the header, or the header under a wide title."""
        return self._is_wordy(i) or (not self._is_complete(header) and self._could_name(i))


def _in_order(numbers: Sequence[float]) -> bool:
    steps = [b - a for a, b in pairwise(numbers)]
    return bool(steps) and (min(steps) > 0 or max(steps) < 0)


def _evenly_spaced(numbers: Sequence[float]) -> bool:
    steps = [abs(b - a) for a, b in pairwise(numbers)]
    return len(steps) > 1 and max(steps) <= 1.02 * min(steps)


def _are_years(numbers: Sequence[float]) -> bool:
    years = sorted(set(numbers))
    return (
        len(years) >= min(2, max(len(numbers), 1))
        and all(x.is_integer() and 1900 <= x <= 2100 for x in years)
        and all(b - a <= 10 for a, b in pairwise(years))
    )


def _names(rows: Sequence[Row], main: int, highest: int) -> tuple[list[str], int]:
    """Return the names, completed from the rows above as needed, and the first row used."""
    names, first = [_name(cell) for cell in rows[main]], main
    for i in range(main - 1, max(main - _LEVELS, highest) - 1, -1):
        upper = [_name(cell) for cell in rows[i]]
        if is_blank(upper) or is_remark(upper):
            break
        width = max(len(names), len(upper))
        names, upper = (row + [""] * (width - len(row)) for row in (names, upper))
        given = list(filter(None, names))
        repeats = len(set(given)) < len(given)
        if len(filled(upper)) == 1 and upper[0] and (names[0] or len(upper[0]) > 8):
            break  # A title.
        joined, group = [], ""
        for name, above in zip(names, upper, strict=True):
            group = above or (group if name else "")  # A merged cell's text is in its first column.
            joined.append(f"{group} {name}".strip() if repeats and group != name else name or above)
            group = group if name else ""
        if joined != names:
            names, first = joined, i
    return (names if first < main else names[: len(rows[main])]), first


def _name(cell: str) -> str:
    # A name that wraps in its cell continues without a space in Chinese.
    name = re.sub(r"(?<=[\u4e00-\u9fff])\s+(?=[\u4e00-\u9fff(（])", "", cell.strip(PADDING))
    return " ".join(name.split())
