"""Combining forecasts.

Each side gets its rows ready-made in its own form: arrays here, dicts for river. A row is predicted
and then learnt from. On a table, river makes one `learn_predict_one` call a row, its quickest way.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from river import base, ensemble

from expert_agents import Combiner, combine

from .timing import times_faster

SIZES = [(3, 1000), (3, 20_000), (32, 4000), (1000, 300)]


class Column(base.Regressor):
    """An expert whose forecast is already in the row."""

    def __init__(self, key: int) -> None:
        self.key = key

    def learn_one(self, x, y):
        pass

    def predict_one(self, x):
        return x[self.key]


def river_table(rows, outcomes) -> None:
    model = ensemble.EWARegressor([Column(key) for key in rows[0]])
    for row, outcome in zip(rows, outcomes, strict=True):
        model.learn_predict_one(row, outcome)


def river_rows(rows, outcomes) -> None:
    model = ensemble.EWARegressor([Column(key) for key in rows[0]])
    for row, outcome in zip(rows, outcomes, strict=True):
        model.predict_one(row)
        model.learn_one(row, outcome)


def our_rows(rows, outcomes) -> None:
    combiner = Combiner(len(rows[0]))
    for row, outcome in zip(rows, outcomes, strict=True):
        combiner.predict(row)
        combiner.update(row, outcome)


def long_layouts(n_experts: int = 3) -> Iterator[tuple[str, pd.DataFrame]]:
    """A million rows as one series, and then as 1000 series in three common layouts."""
    numbers = np.random.default_rng(0).normal(size=(10**6, n_experts + 1))
    frame = pd.DataFrame(numbers, columns=["y", *(f"model {i}" for i in range(n_experts))])
    yield "one series", frame.assign(ds=pd.date_range("2000", periods=10**6, freq="min"))
    # As `read_csv` gives them: the rows of a series share one string.
    frame["unique_id"] = np.array([f"shop {k}" for k in range(1000)], dtype=object).repeat(1000)
    frame["ds"] = np.tile(pd.date_range("2000", periods=1000), 1000)
    yield "sorted by series", frame
    yield "sorted by date", frame.sort_values("ds", kind="stable", ignore_index=True)
    yield "with cutoffs", frame.assign(cutoff=frame["ds"] - pd.Timedelta(days=3))


def rows() -> Iterator[tuple[str, str, float, float]]:
    """What is timed, against what, how many times faster it is, and the target."""
    generator = np.random.default_rng(0)
    for n_experts, horizon in SIZES:
        size = f"N = {n_experts}, {horizon:,} rows"
        outcomes = generator.normal(size=horizon)
        forecasts = outcomes[:, None] + generator.normal(0, 0.3, (horizon, n_experts))
        theirs = [dict(enumerate(row)) for row in forecasts.tolist()], outcomes.tolist()
        table = times_faster(partial(combine, forecasts, outcomes), partial(river_table, *theirs))
        yield f"`combine`, {size}", "river's `EWARegressor`", table, 20
        ours = partial(our_rows, list(forecasts), outcomes.tolist())
        by_row = times_faster(ours, partial(river_rows, *theirs))
        yield f"`Combiner`, row by row, {size}", "river's `EWARegressor`", by_row, 2
    (_, one), *layouts = long_layouts()
    for layout, frame in layouts:
        ratio = times_faster(partial(combine, frame, "y"), partial(combine, one, "y"), repeats=3)
        yield f"`combine`, 1000 series of 1000 rows, {layout}", "one of a million", ratio, 1 / 2
