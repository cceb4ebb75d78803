"""The weights of a combination of forecasts, and how it fared."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from expert_agents.forecasting.combination import Combination

from .rounds import BESIDE, label_rounds, thinned
from .style import BLUE, DASHES, GREEN, GREY, PALETTE, VERMILION, panels, text

NAMED = 6
COLOURS = (BLUE, VERMILION, GREY, GREEN)


def plot_combination(result: Combination) -> Figure:
    """Draw the weights over time, the cumulative losses, and the lead over each benchmark.

    With several series, it shows their mean weights and their summed losses at each time.

    Args:
        result: What `combine` returned.

    Returns:
        A figure of three panels.

    Raises:
        TypeError: If `result` is something else.
        ValueError: If no row has an outcome and a forecast.

    Examples:
        >>> from expert_agents import combine
        >>> len(plot_combination(combine([[1, 5], [2, 6], [3, 7]], [2, 3, 4])).axes)
        3
    """
    if not isinstance(result, Combination):
        raise TypeError(f"result must be a result of combine, got {type(result).__name__}")
    losses, weights = _by_time(result)
    totals = losses.cumsum()
    figure, (top, middle, bottom) = panels(rows=3, size=(9, 2.6), sharex=True)
    kept = thinned(len(totals))
    rounds = label_rounds(bottom, totals.index)[kept]
    _draw_weights(top, rounds, weights.iloc[kept])
    top.set_title(f"Delay: {result.delay}. {result.timing}", fontsize="medium")
    totals = totals.iloc[kept]
    for method, colour, dash in zip(totals, COLOURS, DASHES, strict=True):
        is_named = method == "best expert" and result.series is None
        label = f"{method}: {result.best_expert}" if is_named else method
        middle.plot(rounds, totals[method], color=colour, linestyle=dash, label=text(label))
        bottom.plot(rounds, totals[method] - totals["combined"], color=colour, linestyle=dash)
    middle.set_ylabel(text(f"cumulative {result.loss.name} loss"))
    middle.legend(**BESIDE)
    bottom.set_ylabel("excess over combined")
    return figure


def _by_time(result: Combination) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The losses and the weights at each time."""
    losses, weights = result.losses, pd.DataFrame(result.weights)
    # Where the best expert slept, its distance from the combination stands still.
    combined = losses["combined"].fillna(0).to_numpy()
    losses = losses.mask(losses.isna(), np.broadcast_to(combined[:, None], losses.shape))
    timeline = result._table.timeline
    if len(timeline.bounds) == 2 and not result.has_cutoffs:
        return losses.iloc[timeline.rows], weights.iloc[timeline.rows]
    times = np.empty_like(timeline.times)
    times[timeline.rows] = timeline.times
    labels = losses.index[np.unique(times, return_index=True)[1]]
    levels = (labels.get_level_values(k) for k in range(labels.nlevels))
    dates = (x for x in levels if x.dtype.kind == "M" and x.is_unique and x.is_monotonic_increasing)
    index = next(dates, pd.RangeIndex(len(labels)))
    return losses.groupby(times).sum().set_axis(index), weights.groupby(times).mean()


def _draw_weights(ax: Axes, rounds: ArrayLike, weights: pd.DataFrame) -> None:
    order = np.argsort(-weights.sum().to_numpy(), kind="stable")
    named, rest = order[:NAMED], order[NAMED:]
    layers = [weights.iloc[:, i] for i in named]
    labels = [text(weights.columns[i]) for i in named]
    if len(rest):
        layers.append(weights.iloc[:, rest].sum(axis=1))
        labels.append(f"{len(rest)} more")
    ax.stackplot(rounds, *layers, labels=labels, colors=[*PALETTE[:NAMED], "#CCCCCC"], linewidth=0)
    ax.set(ylabel="weight", ylim=(0, 1), xmargin=0)
    ax.legend(reverse=True, **BESIDE)
