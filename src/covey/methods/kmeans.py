"""k-means: a search for the best centres, on a sample if need be, then exact passes on all rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from covey.engine.chunks import Chunks
from covey.engine.threads import thread_map
from covey.methods.distances import nearest
from covey.methods.kmeans_search import Found, Search, draw
from covey.methods.lloyd import Algorithm, Lloyd
from covey.methods.rows import (
    NO_WEIGHTS,
    Metric,
    Rows,
    as_floats,
    as_weights,
    float_type,
    frozen,
    refuse_values,
    variance,
)

__all__ = ["Clustering", "Metric", "kmeans", "kmeans_path"]


@dataclass
class Clustering:
    """Centres, each row's nearest one, and the objective that they reach."""

    centers: np.ndarray
    labels: Any  # An int32 array, or Chunks of them if the rows are not in memory.
    inertia: float
    n_iter: int
    converged: bool


def kmeans(
    X: np.ndarray | Chunks[np.ndarray],
    k: int,
    *,
    weights: np.ndarray | None = None,
    metric: Metric = "euclidean",
    init: Literal["k-means++", "random"] | np.ndarray = "k-means++",
    n_init: int | Literal["auto"] = "auto",
    max_iter: int = 300,
    tol: float = 1e-4,
    algorithm: Algorithm = "auto",
    seed: int = 0,
) -> Clustering:
    """Cluster the rows; clusters are numbered from the largest, unless centres are given."""
    X = np.concatenate(list(X)) if isinstance(X, Chunks) else X
    rows = Rows(as_floats(X, metric, float_type(X)), as_weights(weights, len(X)), metric)
    spread = variance(rows.X)
    if spread == np.inf:
        raise refuse_values(X)
    k = int(k)
    if not isinstance(init, str):
        lloyd = Lloyd(rows, k, algorithm)
        n_iter, converged = lloyd.run(
            as_floats(np.asarray(init), metric, rows.X.dtype), max_iter, tol * spread
        )
        return _result(lloyd, n_iter, converged)
    return _searched(rows, k, None, np.random.default_rng(seed), algorithm, max_iter, tol, n_init)


def _result(lloyd, n_iter, converged):
    inertia = lloyd.inertia() / (2 if lloyd.rows.metric == "cosine" else 1)
    return Clustering(lloyd.centers.copy(), lloyd.state.labels, inertia, n_iter, converged)


def _searched(rows, k, given, rng, algorithm="auto", max_iter=300, tol=1e-4, n_init="auto"):
    size = S[0] + S[1] * k
    sample = rows
    if len(rows.X) > 1.5 * size:
        rough = given
        if rough is None:
            picks = rng.integers(len(rows.X), size=size // 4)
            rough = Search(
                Rows(frozen(rows.X[picks]), NO_WEIGHTS, rows.metric), min(k, 8), rng, "lloyd", 1
            ).seed()
        costs = nearest(rows.X, rough, "euclidean" if rows.metric == "cosine" else rows.metric)[1]
        sample = Rows(*map(frozen, draw(rows.X, rows.weights, costs, size, rng)), rows.metric)
    search = Search(sample, k, rng, algorithm, max_iter)
    best = search.settle(search.seed(given))
    if n_init != 1:
        best = search.improve(best)
    lloyd = search.lloyd if sample is rows else Lloyd(rows, k, algorithm)
    tol = 0.0 if sample is rows else tol * best.inertia / search.values
    n_iter, converged = lloyd.run(best.centers, max_iter, tol)
    for _ in range(10):
        if not lloyd.renumber(np.lexsort((*lloyd.centers.T[::-1], -lloyd.sizes)), max_iter, tol):
            break
    return _result(lloyd, n_iter, converged)


S = [2000, 100]


def kmeans_path(
    X: np.ndarray,
    k_max: int,
    *,
    weights: np.ndarray | None = None,
    metric: Metric = "euclidean",
    seed: int = 0,
) -> list[Clustering]:
    """Return a clustering for each k from 1 to `k_max`."""
    rows = Rows(as_floats(X, metric, float_type(X)), as_weights(weights, len(X)), metric)
    rng, path = np.random.default_rng(seed), []
    for k in range(1, k_max + 1):
        path.append(_searched(rows, k, path[-1].centers if path else None, rng))
    return path
