"""Distances from rows to centres, and the centres of given clusters."""

from typing import Literal

import numpy as np

Metric = Literal["euclidean", "manhattan", "chebyshev", "cosine"]


def distances(X: np.ndarray, centers: np.ndarray, metric: Metric = "euclidean") -> np.ndarray:
    """Return the distance, not squared, from each row to each centre, with shape (n, k)."""
    if metric == "cosine":
        return distances(_unit(X), _unit(centers)) ** 2 / 2
    order = {"euclidean": 2, "manhattan": 1, "chebyshev": np.inf}[metric]
    return np.stack([np.linalg.norm(X - center, order, axis=1) for center in centers], axis=1)


def nearest(
    X: np.ndarray, centers: np.ndarray, metric: Metric = "euclidean"
) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's nearest centre, and its term of the objective (squared if Euclidean)."""
    table = distances(X, centers, metric)
    power = 2 if metric == "euclidean" else 1
    return table.argmin(axis=1).astype(np.int32), table.min(axis=1) ** power


def centers_of(
    X: np.ndarray,
    labels: np.ndarray,
    k: int,
    metric: Metric = "euclidean",
    weights: np.ndarray | None = None,
) -> np.ndarray:
    """Return the centre of each cluster; that of an empty one is NaN."""
    weights = np.ones(len(X)) if weights is None else weights
    X = _unit(X) if metric == "cosine" else X
    centers = np.full((k, X.shape[1]), np.nan, X.dtype)
    for cluster in np.unique(labels):
        rows, share = X[labels == cluster], weights[labels == cluster]
        if metric == "manhattan":
            centers[cluster] = np.quantile(rows, 0.5, axis=0, weights=share, method="inverted_cdf")
        else:
            centers[cluster] = np.average(rows, axis=0, weights=share)
    return _unit(centers) if metric == "cosine" else centers


def _unit(X: np.ndarray) -> np.ndarray:
    norms = np.linalg.norm(X, axis=1, keepdims=True)
    return X / np.where(norms > 0, norms, 1)
