"""A generated year of hourly readings to try the job on. The building does not exist."""

import numpy as np
import polars as pl


def demo() -> pl.DataFrame:
    rng, hours = np.random.default_rng(0), np.arange(24)
    days = np.arange("2025-01-01", "2026-01-01", dtype="datetime64[D]")

    def bump(at: float, width: float) -> np.ndarray:
        return np.exp(-(((hours - at) / width) ** 2))

    working = np.is_busday(days)[:, None]
    cold = (
        np.cos(2 * np.pi * (np.arange(len(days)) - 15) / 365)[:, None]
        + rng.normal(0, 0.3, working.shape)
        > 0.3
    )
    load = (
        20
        + np.where(working, 30 * bump(13, 4.5), 14 * bump(20, 2.5))
        + (working & cold) * (8 + 38 * bump(8, 2))
    )
    load = load * rng.lognormal(0, 0.07, working.shape) + rng.normal(0, 2, load.shape)
    load[rng.random(load.shape) < 0.03] = np.nan
    times = np.datetime_as_string((days[:, None] + hours.astype("timedelta64[h]")).ravel(), "m")
    frame = pl.DataFrame(
        {"time": np.char.replace(times, "T", " "), "load (kW)": load.ravel().round(1)}
    )
    return frame.fill_nan(None)
