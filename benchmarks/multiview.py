"""How well curves' known classes are found: mean adjusted Rand index, with the true k given."""

import os

import numpy as np

import covey
from benchmarks import curve_sets
from covey.metrics import adjusted_rand_score

KINDS = [covey.FunctionalKMeans, covey.FunctionalFuzzyCMeans, covey.MultiViewCurveClustering]


def _score(
    kind: type, curves: curve_sets.CurveSet, share: float, rng: np.random.Generator
) -> float:
    rows = np.sort(rng.permutation(len(curves.values))[: round(share * len(curves.values))])
    model = kind(len(set(curves.classes)), grid=curves.grid, random_state=int(rng.integers(1000)))
    return adjusted_rand_score(curves.classes[rows], model.fit_predict(curves.values[rows]))


def main(seed: int) -> None:
    if "COVEY_DATA" not in os.environ:
        print("Skipped: COVEY_DATA does not name the folder of public data sets.")
        return
    rng = np.random.default_rng(seed)
    print("| Sets | k-means | Fuzzy | Multi-view | Multi-view on 80% samples |")
    for sets in (list(curve_sets.well_known()), list(curve_sets.further())):
        trials = [*((kind, 1) for kind in KINDS), (KINDS[-1], 0.8)]
        means = [np.mean([_score(kind, x, share, rng) for x in sets]) for kind, share in trials]
        print(f"| {len(sets)} |", " | ".join(f"{mean:.3f}" for mean in means), "|")
