"""The exact silhouette and the other scores, beside scikit-learn's."""

import tracemalloc
from functools import partial

import numpy as np
from sklearn import metrics as peer
from sklearn.datasets import make_blobs

from benchmarks.timing import race
from covey import metrics

SILHOUETTES = [  # Rows, columns, clusters and metric.
    (20_000, 2, 5, "euclidean"),
    (20_000, 8, 8, "euclidean"),
    (20_000, 32, 50, "euclidean"),
    (20_000, 128, 10, "euclidean"),
    (20_000, 8, 8, "manhattan"),
    (20_000, 8, 8, "chebyshev"),
    (20_000, 8, 8, "cosine"),
]


def compare(title: str, name: str, *arguments: np.ndarray, **options: str) -> None:
    libraries = {"covey": metrics, "scikit-learn": peer}
    calls = {
        library: partial(getattr(module, name), *arguments, **options)
        for library, module in libraries.items()
    }
    tracemalloc.start()
    calls["covey"]()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    result = race(calls, rounds=1)
    np.testing.assert_allclose(*result.results.values(), rtol=1e-6)
    print(f"{name}, {title}: {result}: {result.speedup():.1f}x, {peak / 1e6:.0f} MB", flush=True)


def main() -> None:
    metrics.silhouette_score(np.eye(3), [0, 0, 1])  # Compiles, or loads the cache.
    for n, d, k, metric in SILHOUETTES:
        X, labels = make_blobs(n, d, centers=k, cluster_std=4, random_state=0)
        compare(f"{n:,} x {d}, k={k}, {metric}", "silhouette_score", X, labels, metric=metric)
    X, labels = make_blobs(1_000_000, 8, centers=8, cluster_std=4, random_state=0)
    for name in ("davies_bouldin_score", "calinski_harabasz_score"):
        compare("1,000,000 x 8", name, X, labels)
    compare("1,000,000 rows", "adjusted_rand_score", labels, (X[:, 0] // 5).astype(int))


if __name__ == "__main__":
    main()
