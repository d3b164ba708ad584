"""How close the main kernel is to the machine's limits, and how its time grows."""

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.data import blobs, some_rows
from benchmarks.timing import best_time
from covey import KMeans
from covey.engine.threads import limit_threads
from covey.methods.distances import nearest_labels


def _passes(n: int, d: int, k: int, seed: int, algorithm: str = "auto", threads: int = 2) -> float:
    X = blobs(n, d, k, seed=seed)
    model = KMeans(k, init=some_rows(X, k, seed), max_iter=30, tol=0, algorithm=algorithm)
    with limit_threads(threads):
        return best_time(lambda: model.fit(X)) / model.n_iter_


def main(seed: int) -> None:
    square, wide, tall = blobs(1500, 1500, 2), blobs(20_000, 128, 256), blobs(4_000_000, 16, 4)
    with threadpool_limits(1), limit_threads(1):
        peak = len(square) ** 3 / best_time(lambda: square @ square)
        ours = wide.size * 256 / best_time(lambda: nearest_labels(wide, wide[:256]))
        flat = tall.ravel()
        bandwidth = tall.nbytes / best_time(lambda: np.dot(flat, flat))
        streamed = tall.nbytes / best_time(lambda: nearest_labels(tall, tall[:4]))
    print(f"One core, wide rows: {ours / 1e9:.1f} G multiply-adds a second; BLAS {peak / 1e9:.1f}")
    print(f"One core, narrow rows: {streamed / 1e9:.1f} GB/s; BLAS {bandwidth / 1e9:.1f}")

    base = (200_000, 8, 16)
    print(f"Second thread: {_passes(*base, seed, threads=1) / _passes(*base, seed):.2f}x")
    for axis, name in enumerate(("rows", "columns", "clusters")):
        grown = [size * (10 if axis == i else 1) for i, size in enumerate(base)]
        print(f"Ten times the {name}: {_passes(*grown, seed) / _passes(*base, seed):.1f}x the time")

    algorithms = ("auto", "lloyd", "hamerly", "elkan")
    print(f"\n| ms a pass | {' | '.join(algorithms)} |")
    for shape in [
        (400_000, 3, 8),
        (100_000, 4, 128),
        (100_000, 32, 8),
        (50_000, 32, 128),
        (20_000, 200, 128),
    ]:
        print(
            f"| {shape} |",
            " | ".join(f"{1e3 * _passes(*shape, seed, x):.2f}" for x in algorithms),
            "|",
        )
