"""Labelled public sets of curves, from the folder that COVEY_DATA names."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

LABEL_COLUMNS = {
    "berkeley_growth": "sex",
    "canadian_temperature": "region",
    "poblenou_nox": "working_day",
    "tecator": "fat_over_20",
    "phoneme": "phoneme",
}
SPLIT_SETS = ["ECG200", "Trace", "ItalyPowerDemand", "Plane"]
JOINED_SETS = ["GunPoint", "Coffee", "ArrowHead"]


class CurveSet(NamedTuple):
    name: str
    values: np.ndarray
    grid: np.ndarray
    classes: np.ndarray


def folder() -> Path:
    return Path(os.environ["COVEY_DATA"], "curves")


def well_known() -> Iterator[CurveSet]:
    """Yield five classics of functional data analysis, and seven sets of the UCR archive."""
    for name, label in LABEL_COLUMNS.items():
        table = pd.read_csv(folder() / f"{name}.csv")
        curves = table.filter(regex=r"^[\d.]+$")
        classes = pd.factorize(table[label])[0]
        yield CurveSet(name, curves.to_numpy(float), curves.columns.to_numpy(float), classes)
    for name in SPLIT_SETS:
        yield ucr(name, *(folder() / "ucr" / f"{name}_{part}.tsv" for part in ("TRAIN", "TEST")))
    for name in JOINED_SETS:
        yield ucr(name, folder() / "ucr_tuning" / f"{name}.tsv.gz")


def further() -> Iterator[CurveSet]:
    """Yield 25 more sets of the UCR archive."""
    for path in sorted((folder() / "ucr_tuning").glob("*.tsv.gz")):
        if (name := path.name.split(".")[0]) not in JOINED_SETS:
            yield ucr(name, path)


def ucr(name: str, *paths: Path) -> CurveSet:
    rows = np.concatenate([np.loadtxt(path) for path in paths])
    return CurveSet(name, rows[:, 1:], np.arange(rows.shape[1] - 1.0), pd.factorize(rows[:, 0])[0])
