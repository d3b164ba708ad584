"""Bounded, repeatable samples of rows."""

import numpy as np

from covey.engine.chunks import Chunks


def as_chunks(X: np.ndarray | Chunks[np.ndarray]) -> Chunks[np.ndarray]:
    return X if isinstance(X, Chunks) else Chunks([X])


def uniform_sample(X: np.ndarray | Chunks[np.ndarray], size: int, seed: int = 0) -> np.ndarray:
    """Return about `size` rows drawn at random, in their order; all rows if there are no more."""
    pieces = as_chunks(X)
    share = size / max(sum(pieces.map(len)), 1)
    return np.concatenate(pieces.map(_draw, share, seed))


def _draw(piece: np.ndarray, share: float, seed: int) -> np.ndarray:
    if share >= 1:
        return piece
    rng = np.random.default_rng(seed)
    return piece[np.sort(rng.choice(len(piece), round(share * len(piece)), replace=False))]


def stratified_sample(
    labels: np.ndarray, size: int, seed: int = 0, weights: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Return about `size` ascending row numbers, and how many rows each one stands for.

    `labels` count from 0. A quarter of the sample is shared equally among the clusters, so that
    small ones are kept whole, and each keeps at least two rows. Rows that already have `weights`
    are drawn in proportion to them.

    >>> rows, weights = stratified_sample(np.repeat([0, 1], [20_000, 5]), 100)
    >>> rows[-5:].tolist(), round(weights.sum())
    ([20000, 20001, 20002, 20003, 20004], 20005)
    """
    if len(labels) <= size:
        return np.arange(len(labels)), np.ones(len(labels)) if weights is None else weights
    counts = np.bincount(labels)
    quotas = np.minimum(counts, max(2, size // (4 * np.count_nonzero(counts))))
    rest = counts - quotas
    quotas += rest * max(size - quotas.sum(), 0) // max(rest.sum(), 1)

    # Labels of one or two bytes sort by radix, in linear time.
    by_cluster = np.argsort(labels.astype(np.min_scalar_type(len(counts))), kind="stable")
    rng = np.random.default_rng(seed)
    drawn = []
    for members, quota in zip(np.split(by_cluster, np.cumsum(counts)[:-1]), quotas, strict=True):
        if weights is None:
            drawn.append(rng.choice(members, quota, replace=False))
        else:
            waits = rng.exponential(size=len(members)) / weights[members]
            drawn.append(members[np.argsort(waits)[:quota]])
    rows = np.sort(np.concatenate(drawn))
    return rows, np.bincount(labels, weights)[labels[rows]] / quotas[labels[rows]]
