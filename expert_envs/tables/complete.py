"""The games and `diagnose` need a value in every cell of a table."""

from typing import TYPE_CHECKING

import numpy as np

from expert_agents.compiled import Floats
from expert_agents.forecasting.inputs import cell_name

if TYPE_CHECKING:
    import pandas as pd


def check_complete(name: str, values: Floats, *labels: "pd.Index | None") -> None:
    """Refuse a missing value. `labels` are a frame's index and columns, if it had any."""
    if np.isnan(values).any():
        where = cell_name(np.argwhere(np.isnan(values))[0], [a for a in labels if a is not None])
        raise ValueError(f"{name} has no value in {where}; drop the incomplete rows")
