"""A table of forecasts, combined in one call."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..protocols import LearnerLike
from ..registry import fresh_learner
from .combination import Combination, Play
from .combiner import Combiner
from .inputs import ColumnLike, TableLike, as_table
from .losses import Loss, LossLike

if TYPE_CHECKING:
    from .order import Order


def combine(
    forecasts: TableLike,
    outcomes: ColumnLike,
    *,
    delay: int = 0,
    by: Hashable | list[Hashable] | None = None,
    experts: Sequence[Hashable] | None = None,
    order: "Order | None" = None,
    learner: LearnerLike | None = None,
    loss: LossLike = "square",
    quantile: float | None = None,
    gradient: bool = True,
    robust: bool = True,
) -> Combination:
    """Predict each row by a weighted mean of its forecasts, learnt from the outcomes known by then.

    A frame's dates, ids and words label its rows, whether they are columns or its index. Rows
    with one timestamp share their weights, and a frame that runs newest first is put in order.
    A `cutoff` column says when each row was forecast: it learns only from outcomes dated up to
    then. So the result of statsforecast's `cross_validation` works as it is.

    Args:
        forecasts: A row for each round and a column for each expert. An expert whose forecast is
            NaN sleeps for that round. The unit does not matter.
        outcomes: A value for each row, or the name of a column of the frame. A row whose outcome
            is NaN gets a prediction and teaches nothing.
        delay: An outcome first bears on the prediction `delay + 1` time steps later. Forecasts
            made h steps ahead have a delay of h − 1.
        by: The column, or a list of columns, that names each series; by default `unique_id`, if
            there is one. Each series is combined by itself.
        experts: The columns to use; by default all that hold numbers and are not labels or the
            ends of intervals.
        order: "oldest-first" or "newest-first", for a frame whose labels cannot be read as times.
            The labels are then not checked.
        learner: A name, a class or an object. The default is regret matching, `MLpol(n, math.inf)`.
        loss: "square", "absolute", "pinball", "percentage", or `function(forecast, outcome)`.
        quantile: The quantile of the pinball loss; by default 0.5.
        gradient: Whether to charge expert i loss′(prediction) · xᵢ in place of its own loss. The
            learner then competes with the best fixed mix, and not only with the best expert.
        robust: Whether to learn nothing from a row with an error far beyond all earlier ones,
            such as a typo. `Combination.outliers` names those cells.

    Returns:
        The predictions, their weights, and a report that compares them with three benchmarks.

    Raises:
        ValueError: If a value is not a number, the rows are out of order, a row is not later than
            its cutoff, `delay` is negative, or a named column is absent.

    Examples:
        >>> combine([[1, 5], [2, 6], [3, None]], [2, 3, None]).predictions
        array([3., 2., 3.])
        >>> combine([[1, 5], [2, 6], [3, 7]], [2, 3, 4], delay=1).predictions
        array([3., 4., 3.])
    """
    scorer = Loss(loss, quantile)
    chosen = () if experts is None else [experts] if isinstance(experts, str) else list(experts)
    only = experts is not None
    table = as_table(forecasts, outcomes, scorer, by=by, order=order, experts=chosen, only=only)
    n_experts, bounds = table.forecasts.shape[1], table.timeline.bounds
    play = Play.blank(table.timeline, delay, n_experts)
    starts, stops = bounds[:-1], bounds[1:]
    # Some learners need the horizon, so series of one length go together.
    lengths = stops - starts
    for horizon in [0] if learner is None else np.unique(lengths).tolist():
        made = None if learner is None else fresh_learner(learner, n_experts, horizon)
        combiner = Combiner(
            n_experts, learner=made, loss=loss, quantile=quantile, gradient=gradient, robust=robust
        )
        alike = slice(None) if learner is None else lengths == horizon
        combiner._play(table.forecasts, table.outcomes, play, starts[alike], stops[alike])
    return Combination(table, scorer, combiner._label, play)
