"""What checking every cell costs, against polars told everything about a clean file."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from benchmarks.data import orders
from benchmarks.timing import Row, race
from covey.reading import ReadOptions, Table, with_table


def _load(table: Table) -> pl.DataFrame:
    parts = table.parts(text=["customer_id"], numbers=["amount"], dates=["order_date"])
    return pl.concat(part() for part in parts)


def _scan(path: Path) -> pl.DataFrame:
    scan = pl.scan_csv(path, schema_overrides={"order_date": pl.Date})
    return scan.select("customer_id", "amount", pl.col("order_date").cast(pl.Datetime)).collect()


def clean_csv(seed: int) -> Iterator[Row]:
    """Reading a clean CSV, against a bare polars scan of the same columns"""
    with tempfile.TemporaryDirectory() as folder:
        orders(5_000_000, 500_000, seed).write_csv(path := Path(folder, "orders.csv"))
        result = race(
            {
                "covey": lambda: with_table(path, ReadOptions(), _load),
                "polars": lambda: _scan(path),
            },
            5,
        )
        assert all(map(pl.Series.equals, *result.results.values()))
        yield Row("5,000,000 orders", result, f"{1 / result.speedup():.2f}x the cost")
