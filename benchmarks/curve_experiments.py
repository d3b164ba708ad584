"""The two experiments of Yang (2019): four simulated classes, and summer NO2 curves."""

import os

import numpy as np
import pandas as pd

import covey
from benchmarks.curve_sets import folder
from covey import metrics

POINTS, CLASSES, SEEDS = 12, np.arange(1, 5), 60


def simulate(n_values: int, spread: str, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The source calls class g's spread a variance, but its code takes a deviation."""
    g = CLASSES.repeat(n_values // POINTS // len(CLASSES))[:, None]
    draws = rng.normal(g, np.sqrt(g) if spread == "variance" else g, (len(g), POINTS))
    return np.round(3 * draws + 3 + 2 * g), g[:, 0]


def simulation(seed: int) -> None:
    common = {"n_clusters": 4, "grid": np.linspace(0, 12, POINTS), "random_state": seed}
    models = {
        "k-means": covey.FunctionalKMeans(**common),
        "fuzzy, m=2": covey.FunctionalFuzzyCMeans(m=2, **common),
        "fuzzy, m=2, one component": covey.FunctionalFuzzyCMeans(m=2, n_components=1, **common),
    }
    print(f"Misclassification rate / Rand index, mean of {SEEDS} draws\n")
    print(f"| Spread | Values | {' | '.join(models)} |")
    for spread in ("variance", "deviation"):
        for n_values in (600, 1200, 1800, 2400):
            rng = np.random.default_rng([seed, n_values])
            draws, cells = [simulate(n_values, spread, rng) for _ in range(SEEDS)], []
            for model in models.values():
                pairs = [(truth, model.fit_predict(X)) for X, truth in draws]
                scores = [
                    (metrics.misclassification_rate(*x), metrics.rand_score(*x)) for x in pairs
                ]
                cells.append("{:.1%} / {:.3f}".format(*np.mean(scores, axis=0)))
            print(f"| {spread} | {n_values:,} | {' | '.join(cells)} |")


def summer_days() -> np.ndarray:
    hours = pd.read_csv(next(folder().glob("PRSA*.csv")))
    table = hours.query("year == 2013").pivot(index=["month", "day"], columns="hour", values="NO2")
    return table.loc[(6, 1) : (10, 14)].dropna(thresh=18).to_numpy()


def no2(seed: int) -> None:
    z = covey.BSplineFeatures().fit_transform(summer_days())
    models = {
        "k-means": covey.KMeans(),
        "fuzzy, m=2": covey.FuzzyCMeans(m=2),
        "fuzzy, automatic m": covey.FuzzyCMeans(),
    }
    print(
        f"\nDavies-Bouldin index on {len(z)} days, mean of 10 seeds\n\n| Method | k=3 | 4 | 5 | 6 |"
    )
    for name, model in models.items():
        scores = [
            [
                metrics.davies_bouldin_score(
                    z, model.set_params(n_clusters=k, random_state=each).fit_predict(z)
                )
                for k in range(3, 7)
            ]
            for each in range(seed, seed + 10)
        ]
        print(f"| {name} |", " | ".join(f"{x:.2f}" for x in np.mean(scores, axis=0)), "|")


def main(seed: int) -> None:
    simulation(seed)
    if "COVEY_DATA" in os.environ:
        no2(seed)
