"""Lloyd passes from the same centres, beside scikit-learn, scikit-learn-intelex and faiss."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product

import numpy as np
from sklearn.cluster import KMeans as PeerKMeans

from benchmarks.data import OVERLAPPING, SEPARATED, blobs, some_rows
from benchmarks.timing import Row, race
from covey import KMeans

NARROW = [
    (1_000_000, 2, 8),
    (100_000, 2, 100),
    (600_000, 5, 12),
    (300_000, 11, 16),
    (100_000, 32, 64),
]
SHAPES = [
    *NARROW,
    (400_000, 16, 4),
    (60_000, 3, 256),
    (50_000, 100, 10),
    (30_000, 128, 256),
    (20_000, 256, 32),
]


def rivals(X: np.ndarray, start: np.ndarray, passes: int) -> dict[str, Callable[[], float]]:
    """Return calls that each run Lloyd's algorithm and give the inertia."""
    settings = {"n_clusters": len(start), "init": start, "n_init": 1, "max_iter": passes, "tol": 0}
    models = {
        "covey": KMeans(**settings),
        "scikit-learn": PeerKMeans(**settings),
        "its Elkan": PeerKMeans(algorithm="elkan", **settings),
    }
    with suppress(ImportError):  # It is built for x86 only.
        from sklearnex.cluster import KMeans as IntelKMeans

        models["intelex"] = IntelKMeans(**settings)
    calls = {name: lambda model=model: model.fit(X).inertia_ for name, model in models.items()}
    if X.dtype == np.float32:
        needed = models["covey"].fit(X).n_iter_  # faiss does not stop by itself.
        calls["faiss"] = lambda: _faiss(X, start, needed)
    return calls


def _faiss(X: np.ndarray, start: np.ndarray, passes: int) -> float:
    import faiss

    model = faiss.Kmeans(
        X.shape[1],
        len(start),
        niter=passes,
        max_points_per_centroid=len(X),
        min_points_per_centroid=1,
    )
    model.train(X, init_centroids=start)
    return float(model.assign(X)[0].sum(dtype=float))


def _compare(shapes: list, aparts: list[float], passes: int, seed: int) -> Iterator[Row]:
    for (n, d, k), apart, dtype in product(shapes, aparts, (np.float64, np.float32)):
        X = blobs(n, d, k, apart, seed, dtype)
        result = race(rivals(X, some_rows(X, k, seed), passes), rounds=2)
        ours, theirs = result.results["covey"], result.results["scikit-learn"]
        # In float32, scikit-learn's rounding sends some rows the other way.
        np.testing.assert_allclose(ours, theirs, rtol=1e-8 if dtype is np.float64 else 2e-2)
        kind = "overlapping" if apart == OVERLAPPING else "separated"
        yield Row(f"{n:,} x {d}, k={k}, {dtype.__name__}, {kind}", result)


def twenty_passes(seed: int) -> Iterator[Row]:
    """20 Lloyd passes, 2 to 32 columns"""
    return _compare(NARROW, [OVERLAPPING], 20, seed)


def to_convergence(seed: int) -> Iterator[Row]:
    """Lloyd to convergence, 2 to 256 columns"""
    return _compare(SHAPES, [OVERLAPPING, SEPARATED], 300, seed)
