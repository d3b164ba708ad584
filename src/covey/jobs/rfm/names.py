"""The familiar names of tiers, true to where each stands and all different."""

import numpy as np

from covey.jobs.batch import Floats
from covey.jobs.naming import told_apart
from covey.jobs.rfm.scoring import type_name
from covey.text import Text

COLUMNS = [Text("rfm.recency"), Text("rfm.frequency"), Text("rfm.monetary")]
_HIGH = 0.05
"""Standard deviations above the mean from which a tier is high, rather than just not low."""


def tier_kinds(standings: Floats) -> list[str]:
    """Return each tier's type, from its mean R, F and M in standard deviations of the log scale."""
    merits = np.nan_to_num(standings) * [-1, 1, 1]
    kinds = ["".join("h" if merit > _HIGH else "l" for merit in row) for row in merits]
    # The two types that most often come twice have a second familiar name.
    for kind, other, merit in (
        ("hhh", "loyal", merits[:, 1:].sum(axis=1)),
        ("lll", "lost", merits[:, 0]),
    ):
        alike = sorted((i for i, own in enumerate(kinds) if own == kind), key=merit.__getitem__)
        for i in alike[: len(alike) // 2]:
            kinds[i] = other
    return kinds


def tier_names(standings: Floats, means: Floats) -> list[Text]:
    names = [type_name(kind) for kind in tier_kinds(standings)]
    return told_apart(names, np.nan_to_num(standings), np.nan_to_num(means), COLUMNS)
