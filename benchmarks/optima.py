"""How good the default fit is, on public benchmark sets, beside scikit-learn."""

import os
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans as PeerKMeans

from covey import KMeans

LABELLED = ["s1", "s2", "s3", "s4", "a1", "a2", "a3", "unbalance", "birch1", "birch2"]
FITTERS: dict[str, Callable] = {
    "covey": lambda k, seed: KMeans(k, random_state=seed),
    "scikit-learn": lambda k, seed: PeerKMeans(k, random_state=seed),
    "scikit-learn, n_init=10": lambda k, seed: PeerKMeans(k, n_init=10, random_state=seed),
}


def folder() -> Path:
    return Path(os.environ["COVEY_DATA"], "benchmarks")


def points(name: str) -> np.ndarray:
    if (table := folder() / f"{name}.csv").exists():
        return pd.read_csv(table).to_numpy(float)
    return np.loadtxt(folder() / f"{name}.data.gz")


def true_centers(name: str, X: np.ndarray) -> np.ndarray:
    labels = np.loadtxt(folder() / f"{name}.labels0.gz")
    return np.array([X[labels == label].mean(axis=0) for label in np.unique(labels)])


def finds_all(centers: np.ndarray, truth: np.ndarray) -> bool:
    """Whether each true centre is the nearest of a fitted one, and the other way round."""
    apart = cdist(centers, truth)
    return all(len(set(apart.argmin(axis=axis))) == len(truth) for axis in (0, 1))


def best_known() -> list[tuple[str, int, float]]:
    table = pd.read_csv(folder() / "best_known_sse.csv")
    return list(table[["dataset", "k", "sse"]].itertuples(index=False))


def main(seed: int) -> None:
    seeds = range(seed, seed + 5)
    if "COVEY_DATA" not in os.environ:
        print("Skipped: COVEY_DATA does not name the folder of public data sets.")
        return
    data = {name: points(name) for name in [*LABELLED, "iris", "u1060", "pcb3038"]}
    truths = {name: true_centers(name, data[name]) for name in LABELLED}
    print("| Fit | Every cluster found | Seconds a seed | Mean / worst excess | Seconds a seed |")
    for title, fitter in FITTERS.items():
        fitter(2, 0).fit(data["iris"])
        start = time.perf_counter()
        found = [
            finds_all(fitter(len(truth), seed).fit(data[name]).cluster_centers_, truth)
            for name, truth in truths.items()
            for seed in seeds
        ]
        middle = time.perf_counter()
        excess = [
            fitter(k, seed).fit(data[name]).inertia_ / known - 1
            for name, k, known in best_known()
            for seed in seeds
        ]
        seconds = np.diff([start, middle, time.perf_counter()]) / len(seeds)
        print(
            f"| {title} | {sum(found)} of {len(found)} | {seconds[0]:.2f} "
            f"| {np.mean(excess):.2%} / {max(excess):.2%} | {seconds[1]:.2f} |"
        )
