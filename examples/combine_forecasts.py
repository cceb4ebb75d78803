"""Combine three forecasts of daily demand, carry on from a saved state, and diagnose the data."""

import numpy as np
import pandas as pd

from expert_agents import Combiner, combine
from expert_envs import diagnose, plot_combination, plot_diagnosis

rng = np.random.default_rng(0)
days = pd.date_range("2024-01-01", periods=730, name="date")
winter = np.cos(2 * np.pi * days.day_of_year.to_numpy() / 365)
demand = pd.Series(500 + 80 * winter + rng.normal(0, 10, len(days)), days)
forecasts = pd.DataFrame(
    {
        "winter model": demand + 15 * (1 - winter) + rng.normal(0, 8, len(days)),
        "summer model": demand - 15 * (1 + winter) + rng.normal(0, 8, len(days)),
        "last month": demand.shift(30),  # Missing at first, so it sleeps.
    }
)

result = combine(forecasts, demand)
print(result.report.round(1))
plot_combination(result).savefig("combination.png")

combiner = Combiner(forecasts.columns)
combiner.run(forecasts, demand)
combiner.save("combiner.json")
tomorrow = {"winter model": 583.0, "summer model": 551.0, "last month": 566.0}
combiner = Combiner.load("combiner.json")
print(f"Tomorrow: {combiner.predict(tomorrow, key='2025-12-31'):.1f}")
combiner.observe("2025-12-31", outcome=579.0)  # Once it is known.

found = diagnose(forecasts.sub(demand, axis=0).abs().dropna())
print(found, found.table.round(1), sep="\n")
plot_diagnosis(found).savefig("diagnosis.png")
