"""Names such as "high income, low spending", true to the segments' means and all different."""

from collections import Counter

import numpy as np

from covey.jobs.batch import Floats
from covey.methods.moments import Moments
from covey.text import Text, number

NOTABLE = 0.4
"""Standard deviations from the overall mean at which a column is called high or low."""
EXTREME = 1.5


def segment_names(moments: Moments, columns: list[str]) -> list[Text]:
    overall = moments.pooled()
    spread = np.sqrt(overall.squares / overall.size)
    scores = (moments.mean - overall.mean) / np.where(spread > 0, spread, np.inf)
    names = [_name(row, columns) for row in scores]
    for name, count in Counter(names).items():
        if count > 1:
            alike = [label for label, other in enumerate(names) if other == name]
            for label, apart in zip(
                alike, _told_apart(alike, scores, moments, columns), strict=True
            ):
                names[label] = Text("table.name_qualified", name=name, apart=apart)
    return names


def _name(scores: Floats, columns: list[str]) -> Text:
    notable = [j for j in np.argsort(-abs(scores), kind="stable") if abs(scores[j]) >= NOTABLE]
    if not notable:
        return Text("table.name_average")
    strongest = notable[0]
    opposite = [j for j in notable if scores[j] * scores[strongest] < 0]
    if not opposite and len(notable) >= max(3, 0.75 * len(columns)):
        return Text("table.name_overall", level=_level(float(np.mean(scores[notable]))))
    # A column that goes the other way says more than a second one that goes the same way.
    chosen = [strongest, *(opposite or notable[1:])[:1]]
    traits = [
        Text("table.name_trait", level=_level(scores[j]), column=columns[j])
        for j in sorted(chosen, key=lambda j: (scores[j] < 0, j))
    ]
    return Text("table.name_traits", traits=traits)


def _level(score: float) -> Text:
    return Text(f"table.{'very_' * bool(abs(score) >= EXTREME)}{'high' if score > 0 else 'low'}")


def _told_apart(
    alike: list[int], scores: Floats, moments: Moments, columns: list[str]
) -> list[Text]:
    """Describe segments of one name by the column on which the closest two differ most."""
    j = np.diff(np.sort(scores[alike], axis=0), axis=0).min(axis=0).argmax()
    means = moments.mean[alike, j]
    if len(alike) == 2:
        sides = ["higher", "lower"] if means[0] > means[1] else ["lower", "higher"]
        return [Text(f"table.name_{side}", column=columns[j]) for side in sides]
    digits = next((n for n in range(2, 17) if len({f"{x:.{n}g}" for x in means}) == len(alike)), 17)
    return [Text("table.name_about", column=columns[j], value=number(x, digits)) for x in means]
