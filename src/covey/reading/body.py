"""Joining sheets into one body of rows: matching their columns, and choosing among their rows."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from covey.errors import InputError
from covey.reading.asides import Sieve
from covey.reading.cells import PADDING, as_text
from covey.reading.names import find_name, listed, same_name
from covey.reading.sheet import Piece, Sheet, key
from covey.text import Text

ROW = "row"


def named_columns(sheet: Sheet) -> tuple[dict[str, int], list[Text]]:
    """Return each column's position by a name of its own. Empty, nameless ones are left out."""
    used = [
        j
        for j, name in enumerate(sheet.names)
        if name or not sheet.is_laid_out or _holds_something(sheet.sample[key(j)])
    ]
    taken = {sheet.names[j] for j in used}
    positions: dict[str, int] = {}
    renamed = []
    for place, j in enumerate(used, 1):
        name = stem = sheet.names[j] or f"column_{place}"
        copy = 1
        while name in positions or (name != sheet.names[j] and name in taken):
            copy += 1
            name = f"{stem}_{copy}"
        positions[name] = j
        renamed += [name] * (name != sheet.names[j] and sheet.has_header)
    return positions, [Text("reading.renamed", n=len(renamed), names=listed(renamed, 8))] * bool(
        renamed
    )


def _holds_something(cells: pl.Series) -> bool:
    if cells.dtype == pl.String and cells.count():
        return bool((cells.str.strip_chars(PADDING) != "").any())
    return cells.count() > 0


def matched(names: Sequence[str], first: Sheet, sheet: Sheet) -> list[int]:
    """Return where the first sheet's columns are in another."""
    own = named_columns(sheet)[0]
    folded = {same_name(name): j for name, j in own.items()}
    positions = [own.get(name, folded.get(same_name(name), -1)) for name in names]
    absent = [name for name, j in zip(names, positions, strict=True) if j < 0]
    used = set(positions)
    if different := absent + [name for name, j in own.items() if j not in used]:
        files = {"first": first.name, "file": sheet.name}
        raise InputError(Text("reading.other_columns", columns=listed(different, 8), **files))
    return positions


def common_type(dtypes: Sequence[pl.DataType]) -> pl.DataType:
    """Return the type in which a column is handed over, whichever sheet it comes from."""
    kinds = set(dtypes) - {pl.Null()}
    if len(kinds) == 1:
        return kinds.pop()
    if kinds and all(dtype.is_numeric() for dtype in kinds):
        return pl.Int64() if all(dtype.is_integer() for dtype in kinds) else pl.Float64()
    if kinds and kinds <= {pl.Date(), pl.Datetime("us")}:
        return pl.Datetime("us")
    return pl.String()


@dataclass(frozen=True)
class Condition:
    """Rows must have one of these values in a column, or none of them."""

    position: int
    values: Sequence[str]
    wanted: bool

    def holds(self, dtype: pl.DataType) -> pl.Expr:
        cells = as_text(pl.col(key(self.position)), dtype).fill_null("").str.strip_chars(PADDING)
        values = pl.Series(self.values)
        found = _folded(cells).is_in(pl.select(_folded(pl.lit(values))).to_series().implode())
        # 2019 also finds 2019.0, but the id 7 is not 007.
        found |= cells.str.replace(r"[.,]0+$", "").is_in(values.implode())
        return found if self.wanted else ~found


def _folded(cells: pl.Expr) -> pl.Expr:
    return cells.str.normalize("NFKC").str.to_lowercase()


def conditions(where: Sequence[str], names: Sequence[str]) -> list[Condition]:
    values = defaultdict(list)
    for condition in where:
        if not (parts := re.fullmatch(r"(.+?)(!=|！=|==?|＝)(.*)", condition, re.DOTALL)):
            raise InputError(Text("reading.bad_where", condition=condition))
        position = names.index(find_name(parts[1].strip(), names, "--where"))
        values[position, parts[2][0] not in "!！"].append(parts[3].strip())
    return [Condition(position, found, wanted) for (position, wanted), found in values.items()]


@dataclass(frozen=True)
class Rows:
    """A piece of one sheet, with the columns in the table's order and types."""

    piece: Piece
    file: str
    positions: Sequence[int]
    dtypes: Sequence[pl.DataType]
    where: Sequence[Condition]
    sieve: Sieve | None

    def read(self, columns: Sequence[int]) -> pl.DataFrame:
        own = self.piece.read([self.positions[j] for j in columns])
        return aligned(own, {j: self.positions[j] for j in columns}, self.dtypes)

    def sift(self, cells: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
        """Return the wanted rows with their place in the piece, and the labels of any totals."""
        labels: list[str] = []
        rows = cells.with_row_index(ROW)
        if self.sieve:
            keep, labels = self.sieve.split(cells)
            rows = rows.filter(keep)
        return chosen(rows, self.where), labels


def aligned(
    cells: pl.DataFrame, positions: Mapping[int, int], dtypes: Sequence[pl.DataType]
) -> pl.DataFrame:
    columns = []
    for j, position in positions.items():
        column = cells[key(position)]
        if column.dtype != dtypes[j] and dtypes[j] == pl.String:
            column = column.to_frame().select(as_text(pl.first(), column.dtype)).to_series()
        elif column.dtype != dtypes[j]:
            column = column.cast(dtypes[j])
        columns.append(column.alias(key(j)))
    return pl.DataFrame(columns)


def chosen(cells: pl.DataFrame, where: Sequence[Condition]) -> pl.DataFrame:
    if not where:
        return cells
    return cells.filter(x.holds(cells.schema[key(x.position)]) for x in where)
