"""k-means: the best of several starts."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from covey.engine.chunks import Chunks
from covey.methods.distances import Metric, centers_of, nearest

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
    algorithm: str = "auto",
    seed: int = 0,
) -> Clustering:
    """Cluster the rows; clusters are numbered from the largest, unless centres are given."""
    rows = np.concatenate(list(X)) if isinstance(X, Chunks) else X
    share = np.ones(len(rows)) if weights is None else weights
    if not isinstance(init, str):
        return _lloyd(rows, share, init, metric, max_iter)
    rng = np.random.default_rng(seed)
    count = n_init if n_init != "auto" else 30 if len(rows) < 200 else 2
    starts = (_seed(rows, share, k, metric, rng) for _ in range(count))
    best = min((_lloyd(rows, share, c, metric, max_iter) for c in starts), key=lambda r: r.inertia)
    sizes = np.bincount(best.labels, share, k)
    best.centers = best.centers[np.lexsort((*best.centers.T[::-1], -sizes))]
    best.labels = nearest(rows, best.centers, metric)[0]
    return best


def kmeans_path(
    X: np.ndarray,
    k_max: int,
    *,
    weights: np.ndarray | None = None,
    metric: Metric = "euclidean",
    seed: int = 0,
) -> list[Clustering]:
    """Return a clustering for each k from 1 to `k_max`."""
    return [kmeans(X, k, weights=weights, metric=metric, seed=seed) for k in range(1, k_max + 1)]


def _seed(
    X: np.ndarray, weights: np.ndarray, k: int, metric: Metric, rng: np.random.Generator
) -> np.ndarray:
    centers = X[rng.choice(len(X), 1)]
    while len(centers) < k:
        odds = nearest(X, centers, metric)[1] * weights + 1e-300
        centers = np.vstack([centers, X[rng.choice(len(X), p=odds / odds.sum())]])
    return centers


def _lloyd(
    X: np.ndarray, weights: np.ndarray, centers: np.ndarray, metric: Metric, max_iter: int
) -> Clustering:
    labels, costs = nearest(X, centers, metric)
    for n_iter in range(1, max_iter + 1):
        moved = centers_of(X, labels, len(centers), metric, weights)
        centers, before = np.where(np.isnan(moved), centers, moved), labels
        labels, costs = nearest(X, centers, metric)
        if np.array_equal(labels, before):
            return Clustering(centers, labels, float(costs @ weights), n_iter, True)
    return Clustering(centers, labels, float(costs @ weights), max_iter, False)
