"""A table, and loading its columns as text, numbers or dates."""

import csv
import gzip
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal, TypeVar

import polars as pl

from covey.errors import InputError
from covey.reading.names import date_key, find_name, number_key, original_key, text_key
from covey.reading.options import ReadOptions, Source
from covey.text import Text

T = TypeVar("T")
Names = Sequence[str]
_DATES = ["%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%d %H:%M", "%Y-%m-%d", "%Y%m%d", "%d.%m.%Y", "%d/%m/%Y"]


@dataclass(frozen=True)
class Column:
    """What the sampled rows show of one column. Ids, 20200507 and Excel serials are numbers."""

    name: str
    kind: Literal["number", "date", "time", "text", "empty"]
    missing: float
    """Share of the rows that have no value."""
    distinct: float
    """Different values, as a share of the values."""


class Table:
    def __init__(self, frame: pl.DataFrame, paths: list[Path], header: bool, na: Names) -> None:
        self._frame, self._na = frame, ["", "NA", "NaN", *na]
        self.name = paths[0].name if paths else "data"
        self.paths, self.has_header = paths, header
        self.sheets: list[str] = []
        self.sheet: str | None = None
        self.notes: list[Text] = []
        self.columns = [self._column(name) for name in frame.columns]

    def _text(self, name: str) -> pl.Series:
        return self._frame[name].cast(pl.String).str.strip_chars().replace(self._na, None)

    def _numbers(self, name: str) -> pl.Series:
        return self._text(name).str.replace(",", ".").cast(pl.Float64, strict=False)

    def _dates(self, name: str) -> pl.Series:
        tries = (self._text(name).str.to_datetime(x, time_unit="us", strict=False) for x in _DATES)
        return min(tries, key=pl.Series.null_count)

    def _column(self, name: str) -> Column:
        text = self._text(name)
        n = text.count()
        kind: Literal["number", "date", "text", "empty"] = "number" if n else "empty"
        if self._numbers(name).count() < n:
            kind = "date" if self._dates(name).count() == n else "text"
        return Column(name, kind, 1 - n / len(text), text.drop_nulls().n_unique() / max(n, 1))

    def notes_on(self, names: Names) -> list[Text]:
        return []

    def find(self, name: str, option: str) -> str:
        return find_name(name, self._frame.columns, option)

    def sample(
        self, text: Names = (), numbers: Names = (), dates: Names = (), original: Names = ()
    ) -> pl.DataFrame:
        return pl.DataFrame(
            {text_key(name): self._text(name) for name in text}
            | {number_key(name): self._numbers(name) for name in numbers}
            | {date_key(name): self._dates(name) for name in dates}
            | {original_key(name): self._frame[name] for name in original}
        )

    def parts(
        self, text: Names = (), numbers: Names = (), dates: Names = (), original: Names = ()
    ) -> list[Callable[[], pl.DataFrame]]:
        return [partial(self.sample, text, numbers, dates, original)]


def with_table(
    sources: Source | Sequence[Source], options: ReadOptions, use: Callable[[Table], T]
) -> T:
    sources = sources if isinstance(sources, list | tuple) else [sources]
    if not isinstance(sources[0], str | Path):
        return use(Table(pl.DataFrame(sources[0]), [], True, options.na))
    paths = [Path(source) for source in sources]
    frames, headers = zip(*map(_read, paths), strict=True)
    return use(Table(pl.concat(frames), paths, headers[0], options.na))


def _read(path: Path) -> tuple[pl.DataFrame, bool]:
    import chardet
    from python_calamine import CalamineWorkbook

    if not path.is_file():
        raise InputError(Text("reading.no_file", path=str(path)))
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    if path.suffix in (".xls", ".xlsx", ".ods"):
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        cells = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
        rows = [[str(cell).removesuffix(".0") for cell in row] for row in cells]
    else:
        found = chardet.detect(data, include_encodings=["utf-8", "gb18030", "cp1252"])
        text = data.decode(found["encoding"] or "utf-8")
        mark = max(" ,;\t", key=lambda mark: text.split("\n")[0].count(mark) - 0.5 * (mark == " "))
        lines = map(str.strip, text.splitlines())
        rows = list(csv.reader(lines, delimiter=mark, skipinitialspace=True))
    rows = [row for row in rows if sum(map(bool, row)) > 1]
    header = any(character.isalpha() for character in "".join(rows[0]).replace("e", ""))
    first = rows.pop(0) if header else [""] * len(rows[0])
    names = [name or f"column_{j + 1}" for j, name in enumerate(first)]
    return pl.DataFrame(rows, schema=dict.fromkeys(names, pl.String), orient="row"), header
