"""What checking every cell costs, against polars told everything about a clean generated file."""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.timing import best_time, duration, race
from covey.reading import ReadOptions, Table, with_table

ROWS = 5_000_000


def order_log(n_rows: int) -> pl.DataFrame:
    rng = np.random.default_rng(0)
    products = pl.Series(["Café mug", "Tea, green", "Spoon"])
    return pl.DataFrame(
        {
            "order": np.arange(n_rows) + 100_000,
            "customer": pl.Series(rng.integers(n_rows // 10, size=n_rows)).cast(str).str.zfill(6),
            "date": pl.Series(rng.integers(18_000, 19_000, n_rows, dtype=np.int32)).cast(pl.Date),
            "product": products.gather(rng.integers(3, size=n_rows)),
            "amount": rng.lognormal(5, 1.5, n_rows).round(2),
        }
    )


def read_log(path: Path) -> pl.DataFrame:
    def load(table: Table) -> pl.DataFrame:
        parts = table.parts(text=["customer"], dates=["date"], numbers=["amount"])
        return pl.concat(part() for part in parts)

    return with_table(path, ReadOptions(), load)


def read_numbers(path: Path) -> pl.DataFrame:
    def load(table: Table) -> pl.DataFrame:
        parts = table.parts(numbers=[column.name for column in table.columns])
        return pl.concat(part() for part in parts)

    return with_table(path, ReadOptions(), load)


def scan_log(path: Path) -> pl.DataFrame:
    scan = pl.scan_csv(path, schema_overrides={"customer": pl.String, "date": pl.Date})
    return scan.select("customer", pl.col("date").cast(pl.Datetime("us")), "amount").collect()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "orders.csv"
        order_log(ROWS).write_csv(path)
        times = race({"covey": lambda: read_log(path), "polars": lambda: scan_log(path)}, rounds=7)
        ours, theirs = times.results["covey"], times.results["polars"]
        assert all(
            ours.to_series(j).equals(theirs[x])
            for j, x in enumerate(["customer", "amount", "date"])
        )
        print(f"{ROWS:,} orders: {times}; {1 / times.speedup():.2f}x the cost")

        order_log(300).write_csv(path)
        print(f"300 orders: {duration(best_time(lambda: read_log(path)))}")
        pl.DataFrame(np.random.default_rng(0).normal(size=(300, 365)).round(3)).write_csv(path)
        print(f"300 curves of 365 values: {duration(best_time(lambda: read_numbers(path)))}")


if __name__ == "__main__":
    main()
