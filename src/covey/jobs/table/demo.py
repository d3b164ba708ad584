"""A generated table to try the job on. No shop in it exists."""

import numpy as np
import polars as pl

_COLUMNS = ["weekly visits", "basket value", "floor area", "online share", "staff"]
_KINDS = {
    "high street": (46, [5200, 18, 220, 12, 9]),
    "retail park": (32, [3400, 64, 1400, 16, 26]),
    "village": (27, [1100, 27, 160, 8, 4]),
    "depot": (15, [900, 52, 900, 58, 17]),
}


def demo() -> pl.DataFrame:
    rng = np.random.default_rng(0)
    kinds = rng.permutation([kind for kind, (count, _) in _KINDS.items() for _ in range(count)])
    means = np.array([_KINDS[kind][1] for kind in kinds])
    values = (means * rng.lognormal(sigma=0.16, size=means.shape)).round().astype(int)
    shops = [f"Shop {number:03}" for number in range(1, len(kinds) + 1)]
    sites = np.where(rng.random(len(kinds)) < 0.8, kinds, rng.choice(list(_KINDS), len(kinds)))
    return pl.DataFrame(
        {"shop": shops, "site": sites, **dict(zip(_COLUMNS, values.T, strict=True))}
    )
