"""Time and peak memory of inputs that are larger than the memory allowed.

It needs about 30 GB in the temporary folder, and removes what it writes there.
"""

import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from benchmarks.data import blobs, days, orders, write_in_parts
from benchmarks.timing import process

CAP = "800MB"
_STEP = 1_000_000


def _measure(case: str, frames: Iterable[pl.DataFrame], job: str, *flags: object) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = write_in_parts(Path(folder, "data.csv"), frames)
        start = time.perf_counter()
        peak = process("-m", "covey", job, path, "--out", Path(folder, "out"), *flags)
        seconds = time.perf_counter() - start
        print(
            f"| {case} | {path.stat().st_size / 1e9:.1f} GB | {seconds:.0f} s | {peak} MB |",
            flush=True,
        )


def main(seed: int) -> None:
    print("| Input, with a report | CSV | Time | Peak memory |")
    for millions in (32, 100):
        parts = (orders(_STEP, 10**6, seed, i * _STEP) for i in range(millions))
        _measure(f"{millions} million orders, a million customers", parts, "rfm")
    table = pl.DataFrame(1000 + 100 * blobs(_STEP, 16, 6, 3, seed), list("abcdefghijklmnop"))
    for millions in (5, 20):
        parts = (table + i / 100 for i in range(millions))
        _measure(
            f"{millions} million x 16, --memory {CAP}", parts, "table", "-k", 6, "--memory", CAP
        )
    curves = pl.DataFrame(100 * days(_STEP, seed, 0.05), [f"{hour}:00" for hour in range(24)])
    for millions in (4, 14):
        parts = (curves + i / 100 for i in range(millions))
        _measure(
            f"{millions} million curves, --memory {CAP}", parts, "curves", "-k", 4, "--memory", CAP
        )
