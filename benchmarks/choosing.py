"""The exact silhouette and the choice of k, beside scikit-learn."""

import tracemalloc
from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn import metrics as peer
from sklearn.cluster import KMeans as PeerKMeans

import covey
from benchmarks.data import SEPARATED, blobs
from benchmarks.timing import Row, race


def silhouette(seed: int) -> Iterator[Row]:
    """Exact silhouette"""
    for n, d, k in [(20_000, 2, 5), (30_000, 8, 8), (20_000, 32, 50), (20_000, 128, 10)]:
        X = blobs(n, d, k, seed=seed)
        labels = covey.KMeans(k, random_state=seed).fit_predict(X)
        ours = partial(covey.metrics.silhouette_score, X, labels)
        ours()
        tracemalloc.start()
        ours()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        result = race({"covey": ours, "scikit-learn": partial(peer.silhouette_score, X, labels)}, 2)
        np.testing.assert_allclose(*result.results.values(), rtol=1e-6)
        yield Row(f"{n:,} x {d}, k={k}", result, f"{peak / 1e6:.0f} MB")


def _loop(X: np.ndarray) -> int:
    def width(k: int) -> float:
        labels = PeerKMeans(k, n_init=10, random_state=0).fit_predict(X)
        return peer.silhouette_score(X, labels, sample_size=3000, random_state=0)

    return max(range(2, 11), key=width)


def choose_k(seed: int) -> Iterator[Row]:
    """`choose_k` for k=2..10, against a loop with `n_init=10` and a sampled silhouette"""
    covey.choose_k(blobs(50, 2, 2))
    for n, d, k in [(100_000, 3, 4), (100_000, 16, 7)]:
        X = blobs(n, d, k, SEPARATED / 2, seed)
        calls = {"covey": lambda X=X: covey.choose_k(X, 10).k, "scikit-learn": partial(_loop, X)}
        result = race(calls, rounds=1)
        picks = ", ".join(f"{name} {pick}" for name, pick in result.results.items())
        yield Row(f"{n:,} x {d}, {k} clusters", result, f"k: {picks}")
