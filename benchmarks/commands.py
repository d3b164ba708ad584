"""Whole commands, beside the scripts that people write instead."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.data import blobs, days, orders, write_in_parts
from benchmarks.timing import Row, process, race

PLOTTING = """
import sys, matplotlib.pyplot as plt, pandas as pd
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler
X = StandardScaler().fit_transform(pd.read_csv(sys.argv[1], index_col=0))
fits = [KMeans(k, n_init=10).fit(X) for k in range(1, 11)]
_, (left, right) = plt.subplots(1, 2)
left.plot([fit.inertia_ for fit in fits])
right.scatter(*PCA(2).fit_transform(X).T, c=fits[3].labels_)
plt.savefig(sys.argv[1] + ".png")
"""
TABLE = """
import sys, pandas as pd
from sklearn.cluster import KMeans
from sklearn.preprocessing import StandardScaler
table = pd.read_csv(sys.argv[1])
table["segment"] = KMeans(6, n_init=10).fit_predict(StandardScaler().fit_transform(table))
table.to_csv(sys.argv[1] + ".out")
"""
RFM = """
import sys, numpy as np, pandas as pd
from sklearn.cluster import KMeans
from sklearn.preprocessing import StandardScaler
log = pd.read_csv(sys.argv[1], parse_dates=["order_date"], usecols=lambda name: name != "product")
sums = dict(r=("order_date", "max"), f=("order_id", "nunique"), m=("amount", "sum"))
rfm = log.groupby("customer_id").agg(**sums)
rfm["r"] = (log["order_date"].max() - rfm["r"]).dt.days + 1
X = StandardScaler().fit_transform(np.c_[rfm["r"], np.log1p(rfm[["f", "m"]])])
rfm.assign(segment=KMeans(4, n_init=10).fit_predict(X)).to_csv(sys.argv[1] + ".out")
"""
CURVES = """
import sys, pandas as pd, skfda
from skfda.ml.clustering import FuzzyCMeans
days = pd.read_csv(sys.argv[1]).interpolate(axis=1, limit_direction="both")
fit = FuzzyCMeans(n_clusters=4).fit(skfda.FDataGrid(days.to_numpy()))
pd.DataFrame(fit.membership_degree_).to_csv(sys.argv[1] + ".out")
"""


def _compare(case: str, frame: pl.DataFrame, script: str, job: str, *flags: object) -> Row:
    with tempfile.TemporaryDirectory() as folder:
        path = write_in_parts(Path(folder, "data.csv"), [frame])
        ours = partial(process, "-m", "covey", job, path, "--out", Path(folder, "out"), *flags)
        calls = {"covey": ours, "script": partial(process, "-c", script, path)}
        ours()  # Compiles what is not cached yet.
        result = race(calls, 5 if len(frame) < 10_000 else 2)
        remark = "{covey} MB against {script} MB".format(**result.results)
        if "--no-report" in flags:
            reporting = partial(process, *(word for word in ours.args if word != "--no-report"))
            reporting()
            extra = race({"": reporting}, 1).seconds[""] - result.seconds["covey"]
            remark += f"; the report adds {extra:.1f} s"
        return Row(case, result, remark)


def small_table(seed: int) -> Iterator[Row]:
    """`covey table` with automatic k and a report, against a script that draws two charts"""
    for language, stem in (("English", "x"), ("Chinese", "指标")):
        frame = pl.DataFrame(blobs(31, 8, 4, 2, seed), [f"{stem}{j}" for j in range(8)])
        named = frame.select(pl.format("row {}", pl.int_range(31)).alias("name"), pl.all())
        yield _compare(f"31 x 8, {language}", named, PLOTTING, "table")


def large_table(seed: int) -> Iterator[Row]:
    """`covey table --no-report`, against pandas and scikit-learn"""
    frame = pl.DataFrame(blobs(1_000_000, 8, 6, 2, seed), list("abcdefgh"))
    yield _compare("1,000,000 x 8", frame, TABLE, "table", "-k", 6, "--no-report")


def large_log(seed: int) -> Iterator[Row]:
    """`covey rfm --no-report`, against a pandas group-by and `KMeans(n_init=10)`"""
    for n, customers in [(50_000, 5_000), (4_000_000, 400_000)]:
        yield _compare(f"{n:,} orders", orders(n, customers, seed), RFM, "rfm", "--no-report")


def daily_curves(seed: int) -> Iterator[Row]:
    """`covey curves --no-report`, against pandas and scikit-fda"""
    for n in (1_000, 300_000):
        frame = pl.DataFrame(days(n, seed, 0.05), [f"{hour}:00" for hour in np.arange(24)])
        yield _compare(f"{n:,} x 24", frame, CURVES, "curves", "-k", 4, "--no-report")
