"""Opening frames, arrays and Parquet files, whose rows are all data."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from covey.errors import InputError
from covey.reading.cells import cell_text, typed_series
from covey.reading.limits import MAX_COLUMNS
from covey.reading.sheet import (
    PIECE_CELLS,
    Sheet,
    cut_frame,
    key,
    run_starts,
    sample_frame,
    sample_rows,
)
from covey.text import Text

FRAME_NAME = "data"


def open_frame(source: Any, share: float) -> Sheet:
    names, columns = _columns(source)
    cells = pl.DataFrame({key(j): column for j, column in enumerate(columns)})
    sample = sample_frame(cells, share) if names else cells
    return Sheet(
        name=FRAME_NAME,
        names=names,
        has_header=any(names),
        pieces=cut_frame(cells, 1) if names else [],
        sample=sample,
        is_sampled=len(sample) < len(cells),
        is_laid_out=False,
    )


def _columns(source: Any) -> tuple[list[str], Sequence[pl.Series]]:
    if isinstance(source, pl.LazyFrame):
        source = source.collect()
    shape: Any = getattr(source, "shape", ())
    if len(shape) == 2:
        _check_width(shape[1], FRAME_NAME)
    if isinstance(source, pl.DataFrame):
        return source.columns, source.get_columns()
    if hasattr(source, "iloc") and len(shape) == 2:
        return _pandas_columns(source)
    if hasattr(source, "column_names"):  # Arrow, which allows a name twice.
        return source.column_names, [pl.Series(column) for column in source.columns]
    if hasattr(source, "__array__") and hasattr(source, "dtype") and len(shape) == 2:
        plain = source.dtype.kind in "biuf" and not hasattr(source, "mask")
        columns = [pl.Series(x) if plain else typed_series(x.tolist()) for x in source.T]
        return [""] * shape[1], columns
    raise InputError(Text("reading.bad_source", kind=type(source).__name__))


def _pandas_columns(frame: Any) -> tuple[list[str], list[pl.Series]]:
    labels, columns = list(frame.columns), [column for _, column in frame.items()]
    index = frame.index
    if any(index.names) or index.dtype.kind not in "iu":  # Else it only counts the rows.
        levels = [j for j, name in enumerate(index.names) if name not in labels]
        labels = [index.names[j] for j in levels] + labels
        columns = [index.get_level_values(j).to_series() for j in levels] + columns
    parts = (label if isinstance(label, tuple) else [label] for label in labels)
    names = [" ".join(str(x) for x in part if x not in (None, "")) for part in parts]
    return names, [_from_pandas(column) for column in columns]


def _from_pandas(column: Any) -> pl.Series:
    if column.dtype != object:
        try:
            series: Any = pl.from_pandas(column.rename(""))
        except (ImportError, TypeError, ValueError, pl.exceptions.PolarsError):
            pass  # pyarrow is absent, or knows no such type.
        else:
            if series.dtype != pl.Extension and not series.dtype.is_nested():
                return series
    cells = [None if gap else x for x, gap in zip(column.tolist(), column.isna(), strict=True)]
    return typed_series([cell_text(x) if isinstance(x, bytes) else x for x in cells])


def _check_width(width: int, name: str) -> None:
    if width > MAX_COLUMNS:
        raise InputError(Text("reading.too_wide", file=name, most=MAX_COLUMNS))


@dataclass(frozen=True)
class ParquetPiece:
    path: Path
    name: str
    start: int
    length: int

    def read(self, positions: Sequence[int]) -> pl.DataFrame:
        rows = _scan(self.path).slice(self.start, self.length)
        return _collect(rows.select(pl.nth(j).alias(key(j)) for j in positions), self.name)

    def first_row(self) -> int:
        return self.start + 1


def open_parquet(path: Path, name: str, share: float) -> Sheet:
    names = _collect(_scan(path).head(0), name).columns
    _check_width(len(names), name)
    height = _collect(_scan(path).select(pl.len()), name).item()
    step, most = PIECE_CELLS // max(len(names), 1), sample_rows(max(len(names), 1), share)
    # Few runs, as each unpacks a whole row group.
    runs = (
        [(x, most // 8) for x in run_starts(height, most // 8, 8)] if height > most else [(0, most)]
    )
    return Sheet(
        name=name,
        names=names,
        has_header=True,
        pieces=[ParquetPiece(path, name, start, step) for start in range(0, height, step)],
        sample=pl.concat(ParquetPiece(path, name, *run).read(range(len(names))) for run in runs),
        is_sampled=height > most,
        is_laid_out=False,
    )


def _scan(path: Path) -> pl.LazyFrame:
    return pl.scan_parquet(path, glob=False, hive_partitioning=False)


def _collect(query: pl.LazyFrame, name: str) -> pl.DataFrame:
    try:
        return query.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise InputError(Text("reading.damaged", file=name)) from None
