"""What each column holds, judged from the sample."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import polars as pl

from covey.reading.cells import NO_TEXT, is_missing, tidy
from covey.reading.dates import DateStyle, looks_like_date, read_time
from covey.reading.numbers import missing_numbers, written_number
from covey.reading.options import ReadOptions
from covey.reading.sheet import Findings, key

Kind = Literal["number", "date", "time", "text", "empty"]

_EXAMPLES = 24
_FRACTION = re.compile(r"[.,]\d*[1-9]")


@dataclass(frozen=True)
class Column:
    """What the sampled rows show of one column. Ids, 20200507 and Excel serials are numbers."""

    name: str
    kind: Kind
    missing: float
    """Share of the rows that have no value."""
    distinct: float
    """Different values, as a share of the values."""
    numeric: float = 0.0
    """Share of the values that are numbers."""
    is_whole: bool = False
    """Whether its numbers are whole, as far as some examples show."""
    is_code: bool = False
    """Whether its digits are written like labels: 007, or as long as a phone number."""
    could_be_date: bool = False
    """Whether it holds dates, or numbers that can all be read as dates."""


@dataclass(frozen=True)
class Profile:
    """A column, and the cells from which its style is decided."""

    column: Column
    cells: list[str]
    """Tidy examples of its values, with the odd ones well represented."""
    gaps: list[str]
    """The spellings of "missing" that it uses."""
    is_rough: bool = False
    """Whether its text may be guarded, or have accents that can be spelled in two ways."""


def profiles(
    sample: pl.DataFrame, names: Sequence[str], options: ReadOptions, findings: Findings
) -> list[Profile]:
    """Return the profile of each column. Only cells that are not plain numbers cost much."""
    na = missing_numbers(options.na)
    numbers = pl.all().cast(pl.Float64, strict=False)
    countable = sample.select(pl.col(pl.String), pl.selectors.numeric())
    is_plain = countable.select((numbers.is_finite() & ~numbers.is_in(na)).fill_null(False))
    n_plain = _first_row(is_plain.sum())
    n_filled = _first_row(sample.count())
    n_distinct = _first_row(sample.select(pl.exclude(pl.Object).drop_nulls().n_unique()))
    spread = sample.gather_every(max(len(sample) // _EXAMPLES, 1))
    found = []
    for j, name in enumerate(names):
        cells, filled = sample[key(j)], n_filled[key(j)]
        distinct = n_distinct.get(key(j), filled)
        if key(j) not in n_plain:
            kind = _typed_kind(cells.dtype) if filled else "empty"
            shares = 1 - filled / len(sample), distinct / max(filled, 1)
            found.append(Profile(Column(name, kind, *shares, could_be_date=kind == "date"), [], []))
            continue
        plain = n_plain[key(j)]
        odd = _odd_cells(cells.filter(~is_plain[key(j)])) if plain < filled else {}
        examples = [x for x in spread[key(j)].to_list() if x is not None and x == x]
        if plain and len(examples) < 5:
            examples += cells.filter(is_plain[key(j)]).head(5).to_list()
        written = [x if isinstance(x, str) else str(x).removesuffix(".0") for x in examples]
        written = [*findings.get(("cells", name), []), *written]
        found.append(_profile(name, len(sample), plain, distinct, odd, written, options))
    return found


def _first_row(frame: pl.DataFrame) -> dict[str, int]:
    return frame.row(0, named=True) if frame.width else {}


def _typed_kind(dtype: pl.DataType) -> Kind:
    if dtype in (pl.Date, pl.Datetime):
        return "date"
    return "time" if dtype == pl.Time else "number" if dtype == pl.Duration else "text"


def _odd_cells(cells: pl.Series) -> dict[str, float]:
    """Return the commonest, the shortest and a spread of cells, with the rows each stands for."""
    counts = cells.drop_nulls().cast(pl.String).alias("cell").to_frame()
    counts = counts.group_by("cell", maintain_order=True).len()
    if len(counts) <= 4 * _EXAMPLES:
        return dict(counts.iter_rows())
    common = counts.sort("len", descending=True, maintain_order=True).head(_EXAMPLES // 2)
    short = counts.sort(pl.col("cell").str.len_bytes(), maintain_order=True).head(_EXAMPLES // 2)
    exact = dict(common.iter_rows()) | dict(short.iter_rows())
    spread = counts["cell"].gather_every(len(counts) // (2 * _EXAMPLES)).to_list()
    rest = [cell for cell in spread if cell not in exact]
    return dict.fromkeys(rest, (int(counts["len"].sum()) - sum(exact.values())) / len(rest)) | exact


def _profile(
    name: str,
    height: int,
    n_plain: int,
    n_distinct: int,
    odd: dict[str, float],
    examples: list[str],
    options: ReadOptions,
) -> Profile:
    na = Missing(options.na)
    sorts = {cell: _sort(tidy(cell), na, options.date_format) for cell in odd}
    rows: Counter[str] = Counter(number=n_plain)
    for cell, sort in sorts.items():
        rows[sort] += odd[cell]  # type: ignore[assignment]
    kind = _kind(rows)
    gaps = [cell for cell, sort in sorts.items() if sort == "missing"]
    if kind == "text":
        blanks = no_text(list(odd), options.na)
        gaps = [cell for cell in gaps if cell.strip() in blanks]
    n_values = n_plain + sum(odd.values()) - sum(odd[cell] for cell in gaps)
    cells = [x for x in dict.fromkeys(map(tidy, [*examples, *odd])) if x not in na]
    column = Column(
        name,
        kind,
        missing=max(1 - n_values / height, 0.0),
        distinct=min(round((n_distinct - len(gaps)) / max(n_values, 1), 9), 1.0),
        numeric=min(rows["number"] / max(n_values, 1), 1.0),
        is_whole=kind == "number" and not any(map(_FRACTION.search, cells)),
        is_code=kind == "number" and _are_codes(cells),
        could_be_date=kind == "date" or (kind == "number" and _are_dates(cells)),
    )
    is_rough = any(re.search("^[=`]|[\xc0-\u1fff]", cell) for cell in odd)
    return Profile(column, cells, list(dict.fromkeys(filter(None, map(tidy, gaps)))), is_rough)


class Missing:
    """The tidy cells that stand for no number or date: the usual ones, and the user's."""

    def __init__(self, na: Sequence[str]) -> None:
        self.words, self.numbers = set(map(tidy, na)), missing_numbers(na)

    def __contains__(self, cell: str) -> bool:
        if cell in self.words or is_missing(cell):
            return True
        written = written_number(cell) if self.numbers else None
        return bool(
            written and not written.is_open and max(written.values.values()) in self.numbers
        )


def no_text(cells: Sequence[str], na: Sequence[str]) -> list[str]:
    """Return the spellings of "missing" in a column of text with these cells."""
    # Among codes such as EU and US, NA is North America or Namibia.
    codes = any(re.fullmatch("(?!NA)[A-Z]{2}|APAC|EMEA", cell) for cell in cells)
    return [*(x for x in NO_TEXT if x != "NA" or not codes), *map(str.strip, na)]


def _sort(cell: str, na: Missing, date_format: str | None) -> str:
    if cell in na:
        return "missing"
    if written_number(cell) or cell.lower().lstrip("+-") in ("inf", "infinity"):
        return "number"
    if not re.search(r"\d", cell):
        return "text"
    date = looks_like_date(cell) or (date_format and DateStyle(given=date_format).read(cell))
    if read_time(cell) is not None:
        return "date or time" if date else "time"  # Such as 10.03.04.
    return "date" if date else "text"


def _kind(rows: Counter[str]) -> Kind:
    if not (total := rows.total() - rows["missing"]):
        return "empty"
    either = rows["date or time"]
    dates = rows["date"] + either * (rows["time"] <= rows["date"])
    times = rows["time"] + either * (rows["time"] > rows["date"])
    counts: dict[Kind, float] = {"number": rows["number"], "date": dates, "time": times}
    kind = max(counts, key=counts.__getitem__)
    return kind if counts[kind] > total / 2 else "text"


def _are_codes(cells: list[str]) -> bool:
    digits = [cell for cell in cells if cell.isdecimal()]
    if 2 * len(digits) <= len(cells) or any("." in cell or "," in cell for cell in cells):
        return False
    lengths = set(map(len, digits))
    padded = any(len(cell) > 1 and cell.startswith("0") for cell in digits)
    return padded or (len(lengths) == 1 and min(lengths) in (11, 15, 16, 17, 18, 19, 20))


def _are_dates(cells: list[str]) -> bool:
    styles = DateStyle(), DateStyle("unix")
    return bool(cells) and len(cells[0]) > 4 and any(all(map(x.read, cells)) for x in styles)
