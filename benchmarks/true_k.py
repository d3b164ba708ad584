"""How often each rule finds the true number of clusters, on freshly generated cases."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import pdist

import covey

NOISES = {
    "uniform": lambda rng, shape: rng.random(shape),
    "Gaussian": lambda rng, shape: rng.normal(size=shape),
    "correlated": lambda rng, shape: _correlated(rng, shape),
    "lognormal": lambda rng, shape: rng.lognormal(0, rng.uniform(0.5, 1.2), shape),
    "exponential": lambda rng, shape: rng.exponential(size=shape),
    "correlated lognormal": lambda rng, shape: np.exp(0.8 * _standard(_correlated(rng, shape))),
    "heavy tails": lambda rng, shape: rng.standard_t(4, shape),
    "counts": lambda rng, shape: rng.poisson(rng.uniform(3, 20, shape[1]), shape).astype(float),
}


def _standard(X: np.ndarray) -> np.ndarray:
    return (X - X.mean(axis=0)) / X.std(axis=0)


def _correlated(rng: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    return rng.normal(size=shape) + rng.uniform(0.5, 2) * rng.normal(size=(shape[0], 1))


def clustered(rng: np.random.Generator, n: int, d: int, k: int) -> np.ndarray:
    """Return clusters of unequal size and shape; the closest are 5 to 9 deviations apart."""
    centers = max((rng.uniform(size=(k, d)) for _ in range(30)), key=lambda c: pdist(c).min())
    centers *= rng.uniform(5, 9) / pdist(centers).min()
    shares = rng.uniform(1, rng.choice([1.1, 4]), k)
    sizes = 3 + rng.multinomial(n - 3 * k, shares / shares.sum())
    is_skewed, stretch = rng.random() < 0.25, rng.choice([0, 0.4])
    parts = []
    for center, size in zip(centers, sizes, strict=True):
        noise = (rng.gamma(4, size=(size, d)) - 4) / 2 if is_skewed else rng.normal(size=(size, d))
        turn = np.linalg.qr(rng.normal(size=(d, d)))[0]
        parts.append(center + noise * rng.uniform(1 - stretch, 1 + stretch, d) @ turn)
    return rng.permutation(np.concatenate(parts))


def cases(seed: int, count: int = 240) -> Iterator[tuple[str, np.ndarray, int]]:
    """Yield the kind, the rows and the true k. A third have no clusters, and 40% are small."""
    rng = np.random.default_rng(seed)
    for number in range(count):
        is_small = number % 5 < 2
        n = int(rng.integers(14, 80) if is_small else 10 ** rng.uniform(2, 3.8))
        d, size = int(rng.choice([2, 2, 3, 4, 6, 8, 12, 20])), "small" if is_small else "larger"
        if number % 3:
            k = int(rng.integers(2, 1 + min(n // 6, 6 if is_small else 12)))
            yield f"clusters, {size}", clustered(rng, n, d, k), k
        else:
            noise = list(NOISES)[number // 3 % len(NOISES)]
            shape = "symmetric" if noise in list(NOISES)[:3] else "skewed or heavy-tailed"
            yield f"{shape} noise, {size}", _standard(NOISES[noise](rng, (n, d))), 1


def main(seed: int) -> None:
    rules, right = ["covey", "elbow", "silhouette"], Counter[tuple[str, str]]()
    for kind, X, k in cases(seed):
        found = covey.choose_k(X)
        for rule, pick in {"cases": k, "covey": found.k, **found.choice.picks}.items():
            right.update([(kind, rule), ("all", rule)] * (pick == k))
    print(f"| Kind | Cases | {' | '.join(rules)} |")
    for kind in sorted({kind for kind, _ in right}, reverse=True):
        shares = (f"{right[kind, rule] / right[kind, 'cases']:.0%}" for rule in rules)
        print(f"| {kind} | {right[kind, 'cases']} | {' | '.join(shares)} |")
