"""A generated order log to try the job on. No customer in it exists."""

import numpy as np
import polars as pl

_CUSTOMERS, _DAYS = 1500, 730


def demo() -> pl.DataFrame:
    rng = np.random.default_rng(0)
    joined = rng.uniform(0, _DAYS, _CUSTOMERS)
    stay = np.minimum(rng.exponential(500, _CUSTOMERS), _DAYS - joined)
    counts = 1 + rng.poisson(rng.gamma(0.7, 1 / 45, _CUSTOMERS) * stay)
    who = np.repeat(np.arange(_CUSTOMERS), counts)
    days = np.sort(joined[who] + stay[who] * rng.random(len(who)) + 1e4 * who) - 1e4 * who
    amounts = rng.lognormal(3.8, 0.6, _CUSTOMERS)[who] * rng.lognormal(0, 0.4, len(who))
    order = np.argsort(days)
    return pl.DataFrame(
        {
            "order id": np.arange(len(who)) + 100_001,
            "order date": np.datetime64("2024-01-01") + days[order].astype(int),
            "customer id": [f"C{number + 1:04}" for number in who[order]],
            "amount": amounts[order].round(2),
            "status": rng.choice(["paid", "refunded"], len(who), p=[0.98, 0.02]),
        }
    )
