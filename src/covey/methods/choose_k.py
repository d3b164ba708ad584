"""How many clusters the data has, if any."""

from dataclasses import dataclass

import numpy as np

from covey.engine.chunks import Chunks
from covey.methods.distances import Metric
from covey.methods.indices import calinski_harabasz, davies_bouldin, sampled_silhouette
from covey.methods.kmeans import kmeans_path
from covey.methods.sampling import uniform_sample
from covey.text import Text


@dataclass(frozen=True)
class Choice:
    """A recommended number of clusters, and the evidence.

    Attributes
    ----------
    k
        The recommendation; 1 means that there are no natural clusters.
    runner_up
        The next best k, or None if no other could be tried.
    best_slices
        The k to segment with: `k` itself, or a modest number of slices if `k` is 1.
    table
        One entry for each k from 1 up: k, inertia, silhouette, davies_bouldin,
        calinski_harabasz, gap, gap_error and log_drop. NaN where an index is undefined.
    picks
        The k that each rule would choose alone: elbow, silhouette, davies_bouldin,
        calinski_harabasz, gap and log_drop.
    """

    k: int
    runner_up: int | None
    reason: Text
    best_slices: int
    table: dict[str, np.ndarray]
    picks: dict[str, int]


def choose_k(
    X: np.ndarray | Chunks[np.ndarray],
    *,
    k_max: int | None = None,
    metric: Metric = "euclidean",
    seed: int = 0,
) -> Choice:
    X = uniform_sample(X, 2000, seed)
    top = min(k_max or 10, max(len(np.unique(X, axis=0)) // 3, 2))
    ks = np.arange(1, top + 1)
    path = kmeans_path(X, top + 1, metric=metric, seed=seed)
    logs = np.log([fit.inertia + 1e-300 for fit in path])
    drops = -np.diff(logs)
    axes = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)[2]
    spans, rng = np.ptp(X @ axes.T, axis=0), np.random.default_rng(seed)
    noise = (
        kmeans_path(
            (rng.random((len(X), len(spans))) - 0.5) * spans @ axes + X.mean(axis=0),
            top,
            metric=metric,
        )
        for _ in range(4)
    )
    reference = np.log([[fit.inertia for fit in fits] for fits in noise])
    table = {"k": ks, "inertia": np.exp(logs[:-1])}
    for name, index in {
        "silhouette": lambda X, labels: sampled_silhouette(X, labels, metric),
        "davies_bouldin": davies_bouldin,
        "calinski_harabasz": calinski_harabasz,
    }.items():
        table[name] = np.array([np.nan] + [index(X, fit.labels) for fit in path[1:top]])
    gap, error = reference.mean(axis=0) - logs[:-1], reference.std(axis=0, ddof=1)
    table |= {"gap": gap, "gap_error": error, "log_drop": np.r_[np.nan, drops[:-1] / drops[1:]]}
    picks = {
        name: int(np.nanargmax(table[name])) + 1
        for name in ("silhouette", "calinski_harabasz", "gap", "log_drop")
    }
    picks["davies_bouldin"] = int(np.nanargmin(table["davies_bouldin"])) + 1
    picks["elbow"] = (
        int(np.argmax(np.linspace(*table["inertia"][[0, -1]], top) - table["inertia"])) + 1
    )
    order = (np.argsort(-table["log_drop"][1:]) + 2).tolist()
    k = order[0]
    if not np.any(gap - gap[0] > 2 * (error + error[0])):
        return Choice(1, k, Text("choice.none", k_max=top), min(3, top), table, picks)
    gain, next_gain = 1 - np.exp(-drops[k - 2 : k])
    reason = Text("choice.clear", k=k, before=k - 1, gain=gain, next_gain=next_gain)
    return Choice(k, order[1] if top > 2 else None, reason, k, table, picks)
