"""Rows that are not data: notes below a table, and totals or repeated headers inside it."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import polars as pl

from covey.reading.cells import as_text, shortened, tidy
from covey.reading.kinds import RULE, CellKind, Row, cell_kind, filled, is_blank
from covey.reading.names import same_name
from covey.reading.numbers import UNIT, written_number
from covey.text import Text

TAIL_ROWS = 60
"""How many rows `find_footer` wants."""
COMMON_TOTALS = ["合计", "总计", "小计", "Total", "TOTAL", "Subtotal"]

_REMARK = re.compile(
    r"(?:#|\*|//|```|-{3}|={3}|©|[①-⑳])|[^\d:]{1,30}:(?!//)|(?:注|备注|说明)[\s\d.、]|(?:数据|资料)来源"
    r"|(?:notes?|sources?|quelle)\b|共\s*\d+\s*[条笔行]|\(?\d+ (?:rows?|records?)\b|sep=",
    re.IGNORECASE,
)
# Labels are matched with their spaces removed, as in 合  计.
_SURE = (
    r".{0,20}(?:合计|总计|小计|合計|總計|小計)(?:[a-z]*|金额|[:(].*)|汇总|总和|共计|本[页月年]累计"
    r"|(?:sub-?|grand)totals?|(?:zwischen|gesamt)summe|gesamtergebnis|totalgénéral|期[初末]余额"
    r"|(?:opening|closing)balance|(?:anfangs|end)saldo|(?:alter|neuer)?kontostand"
)
_SUMS = r"totals?|totale|totaal|sum|summe|gesamt|insgesamt"
_OTHERS = (
    r"average|mean|mittelwert|durchschnitt|平均[值数]?|均值|全[国省市](?:平均|[a-z]*)|nationaltotal"
)
_END = r"(?:[:(].*)?"
_LEADING = 3  # A label stands in one of the first columns.


def is_remark(row: Row) -> bool:
    """Whether a row starts like a comment, a source note or "Account: 123"."""
    first = next(filter(None, map(tidy, row)), "")
    return first != "#" and bool(_REMARK.match(first)) and cell_kind(first) != "when"


def quoted(row: Row) -> str:
    return shortened(" ".join(cell for cell in row if cell))


def find_footer(rows: Sequence[Row], values: Mapping[int, CellKind]) -> tuple[int, list[Text]]:
    """Return the index at which notes start among a table's last rows, and a note on them.

    `values` has the columns of numbers and dates.
    """

    def kinds(row: Row) -> list[bool]:
        return [cell_kind(row[j]) == x for j, x in values.items() if j < len(row) and row[j]]

    def is_data(row: Row) -> bool:
        if not values:
            return not is_blank(row) and (len(filled(row)) > 1 or not is_remark(row))
        if is_remark(row) and len(filled(row)) < len(filled(rows[0])):
            return False
        return any(kinds(row))

    end = len(rows)
    while end and not is_data(rows[end - 1]):
        end -= 1
    longest = max((len(cell) for row in rows[:end] for cell in row[:_LEADING]), default=20)

    def starts_notes(i: int) -> bool:
        cells = filled(rows[i])
        if not cells or is_blank(cells) or is_remark(cells) or (i and total_label(rows[i - 1])):
            return True
        # A name with no values is a row of the table; a sentence, or a word under numbers, is not.
        misplaced = bool(kinds(rows[i])) and cell_kind(cells[0]) == "word" and len(cells) == 1
        return misplaced or len(cells[0]) > 2 * longest + 5

    start = next(filter(starts_notes, range(end, len(rows))), len(rows))
    while start < len(rows) and _is_gap_in_table(rows, start, values):
        start += 1
    remarks = [row for row in rows[start:] if not is_blank(row)]
    notes = [Text("reading.footer", n=len(remarks), first=quoted(remarks[0]))] if remarks else []
    return start, notes


def _is_gap_in_table(rows: Sequence[Row], start: int, values: Collection[int]) -> bool:
    """Whether a row such as "Tibet, NA, NA" is still to come."""
    return any(
        not is_blank(row)
        and not is_remark(row)
        and any(j < len(row) and cell_kind(row[j]) == "missing" for j in values)
        for row in rows[start:]
    )


def total_label(row: Row) -> str | None:
    """Return the label of a row that sums up others."""
    for label in filled(row)[:_LEADING]:
        folded = same_name(label)
        if re.fullmatch(f"(?:{_SURE}){_END}", folded):
            if not all(map(tidy, row)) or "when" not in map(cell_kind, row):
                return label
        elif re.fullmatch(f"(?:{_SUMS}|{_OTHERS}){_END}", folded) and all(
            cell == label
            or cell_kind(cell) in ("number", "missing")
            or re.fullmatch(UNIT, cell, re.I)
            for cell in filled(row)
        ):
            return label
    return None


@dataclass(frozen=True)
class Sieve:
    """Takes the rows that are not data out of a table's body."""

    names: Sequence[str]
    """Folded, to know a repeated header by."""
    kept: Collection[str] = ()
    """Labels that turned out to be names, as Total is of a company."""

    def split(self, cells: pl.DataFrame) -> tuple[pl.Series, list[str]]:
        """Return which rows are data, and the label of each other row that is not empty."""
        keep = cells.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
        labels = []
        suspects = (self._suspects(cells) & keep).arg_true()
        dropped = []
        for i, row in zip(suspects, _text_rows(cells[suspects]), strict=True):
            label = None if is_blank(row) else self._label(row)
            if label or is_blank(row):
                dropped.append(i)
                labels += [label] if label else []
        return (keep.scatter(dropped, False) if dropped else keep), labels

    def _label(self, row: Row) -> str | None:
        if sum(same_name(cell) == name for cell, name in zip(row, self.names, strict=True)) > max(
            len(row) / 2, 1
        ):
            return quoted(row)
        label = total_label(row)
        return None if label in self.kept else label

    def _suspects(self, cells: pl.DataFrame) -> pl.Series:
        leading = list(cells.schema.items())[:_LEADING]
        words = [pl.col(key) for key, dtype in leading if dtype == pl.String]
        name = re.escape(self.names[len(leading) - 1])
        label = f"(?i)^\ufeff?(?:{_SURE}|{_SUMS}|{_OTHERS}|{name})(?:[:：(（].*)?$"
        labelled = [x.str.replace_all(r"[\s_]", "").str.contains(label) for x in words]
        empty = [
            pl.col(key).is_null()
            | (pl.col(key).str.contains(f"^{RULE}$") if dtype == pl.String else False)
            for key, dtype in leading
        ]
        found = pl.any_horizontal(pl.all_horizontal(empty), *labelled)
        return cells.select(found.fill_null(False)).to_series()

    def checked_against(self, cells: pl.DataFrame) -> "Sieve":
        """Return a sieve that keeps rows called Total if they are complete and sum up nothing."""
        keep, labels = self.split(cells)
        doubtful = {label for label in labels if re.fullmatch(_SUMS, same_name(label))}
        if not doubtful:
            return self
        others = _sums(_text_rows(cells.filter(keep).head(500)))
        kept = []
        for label in doubtful:
            rows = [row for row in _text_rows(cells.filter(~keep)) if label in map(tidy, row)]
            sums = zip(_sums(rows), others, strict=False)
            complete = all(all(map(tidy, row)) for row in rows)
            if complete and not any(rest and own / rest > 0.9 for own, rest in sums):
                kept.append(label)
        return replace(self, kept=kept)


def _text_rows(cells: pl.DataFrame) -> list[tuple[str, ...]]:
    if cells.is_empty():
        return []
    return cells.select(
        as_text(pl.col(key), dtype).fill_null("").alias(key) for key, dtype in cells.schema.items()
    ).rows()


def _sums(rows: Sequence[Row]) -> list[float]:
    columns = (map(written_number, map(tidy, column)) for column in zip(*rows, strict=True))
    return [sum(max(x.values.values()) for x in column if x) for column in columns]
