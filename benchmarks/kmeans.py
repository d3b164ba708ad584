"""The default fit, prediction, the other distances and awkward inputs."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans as PeerKMeans

from benchmarks.data import OVERLAPPING, SEPARATED, blobs, some_rows
from benchmarks.timing import Row, race
from covey import KMeans

SMALL = [
    (40, 4, 3),
    (150, 4, 5),
    (600, 10, 6),
    (3_000, 2, 30),
    (5_000, 8, 8),
    (20_000, 40, 12),
    (100_000, 6, 20),
]
LARGE = [(1_000_000, 3, 6), (1_000_000, 10, 16)]


def _fits(shapes: list, seed: int, rounds: int) -> Iterator[Row]:
    for n, d, k in shapes:
        for apart, kind in (
            (0, "no clusters"),
            (OVERLAPPING, "overlapping"),
            (SEPARATED, "separated"),
        ):
            X = blobs(n, d, k, apart, seed)
            models = {
                "covey": KMeans(k, random_state=seed),
                "scikit-learn": PeerKMeans(k, n_init=10, random_state=seed),
            }
            result = race({name: partial(model.fit, X) for name, model in models.items()}, rounds)
            excess = models["covey"].inertia_ / models["scikit-learn"].inertia_ - 1
            yield Row(f"{n:,} x {d}, k={k}, {kind}", result, f"inertia {excess:+z.3%}")


def default_fit(seed: int) -> Iterator[Row]:
    """Default fit, 40 to 100,000 rows, against `n_init=10`"""
    return _fits(SMALL, seed, rounds=3)


def default_fit_large(seed: int) -> Iterator[Row]:
    """Default fit, a million rows, against `n_init=10`"""
    return _fits(LARGE, seed, rounds=1)


def predicting(seed: int) -> Iterator[Row]:
    """`predict` and `transform`, 1 to 10 million rows"""
    for n, d, k in [(1, 8, 8), (1000, 8, 8), (50_000, 64, 32), (10**6, 12, 20), (10**7, 4, 6)]:
        X = blobs(max(n, 1000), d, k, seed=seed)
        settings = {"init": some_rows(X, k, seed), "n_init": 1, "max_iter": 1}
        models = {"covey": KMeans(k, **settings), "scikit-learn": PeerKMeans(k, **settings)}
        for model in models.values():
            model.fit(X[:1000]).cluster_centers_[:] = settings["init"]
        for method in ("predict", "transform"):
            result = race({name: partial(getattr(m, method), X[:n]) for name, m in models.items()})
            np.testing.assert_allclose(*result.results.values(), atol=1e-5)
            yield Row(f"{method}, {n:,} x {d}, k={k}", result)


def _passes(model: KMeans, X: object, weights: np.ndarray | None = None) -> int:
    return model.fit(X, sample_weight=weights).n_iter_


def other_distances(seed: int) -> Iterator[Row]:
    """Other distances and weights, per pass, against our own Euclidean pass"""
    for n, d, k in [(500_000, 4, 8), (200_000, 16, 16), (50_000, 64, 64)]:
        X = blobs(n, d, k, seed=seed)
        model = partial(KMeans, k, init=some_rows(X, k, seed), max_iter=10, tol=0)
        weights = np.random.default_rng(seed).uniform(1, 2, n)
        calls = {
            name: partial(_passes, model(metric=name), X)
            for name in ("manhattan", "chebyshev", "cosine")
        }
        for name, call in (calls | {"weighted": partial(_passes, model(), X, weights)}).items():
            result = race({"covey": call, "Euclidean": partial(_passes, model(), X)})
            result.seconds = {key: s / result.results[key] for key, s in result.seconds.items()}
            yield Row(f"{name}, {n:,} x {d}, k={k}", result)


def awkward_inputs(seed: int) -> Iterator[Row]:
    """Other forms of input, 20 passes, against our own C-ordered floats"""
    X = (blobs(500_000, 8, 12, seed=seed) * 100).round()
    model, read_only = KMeans(12, init=some_rows(X, 12, seed), max_iter=20, tol=0), X.copy()
    read_only.setflags(write=False)
    forms = {"Fortran order": np.asfortranarray(X), "integers": X.astype(int)}
    for name, form in (forms | {"read-only": read_only, "data frame": pd.DataFrame(X)}).items():
        calls = {"covey": partial(_passes, model, form), "C order": partial(_passes, model, X)}
        yield Row(name, race(calls))
