"""`expert-envs combine`."""

import math
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from .options import OutputPath, PlotPath
from .output import print_table, save_plot, save_table
from .table_options import (
    By,
    Decimal,
    Exclude,
    Experts,
    File,
    LossName,
    Quantile,
    RowOrder,
    note,
    parse_loss,
    read_input,
)

if TYPE_CHECKING:
    import pandas as pd

    from expert_agents import Combination

    from ..tables.reading import Reading

SHOWN = 10
# The errors of two-step forecasts of a random walk have 0.5.
STRONG_AUTOCORRELATION = 0.4


def command(
    file: File,
    outcome: Annotated[
        str | None, Option(help="The column that the others forecast. Default: outcome, or y.")
    ] = None,
    delay: Annotated[
        int | None,
        Option(help="Further time steps before an outcome is known: h - 1 for h-step forecasts."),
    ] = None,
    by: By = None,
    experts: Experts = None,
    exclude: Exclude = None,
    learner: Annotated[
        str | None, Option(help="A name or module:Class. Default: regret matching.")
    ] = None,
    loss: LossName = "square",
    quantile: Quantile = None,
    gradient: Annotated[bool, Option(help="Compete with the best fixed mix.")] = True,
    robust: Annotated[bool, Option(help="Learn nothing from a row with a likely typo.")] = True,
    order: RowOrder = None,
    decimal: Decimal = None,
    plot: PlotPath = None,
    output: OutputPath = None,
) -> None:
    """Combine a table of forecasts, learning only from the outcomes known when each was made."""
    from expert_agents import combine

    from ..tables.reading import Choices

    first = [outcome] if outcome else ["outcome", "y"]
    choices = Choices(first, experts or (), exclude or (), by or (), order, decimal)
    reading = read_input(file, plot, output, choices)
    forecasts, outcomes = reading.table.iloc[:, 1:], reading.table.iloc[:, 0]
    settings: dict[str, Any] = {"learner": learner, "quantile": quantile, "gradient": gradient}
    settings |= {"robust": robust, "delay": delay or 0, "by": reading.by or None}
    result = combine(
        forecasts,
        outcomes,
        experts=list(forecasts),
        order="oldest-first" if order else None,
        loss=parse_loss(loss),
        **settings,
    )
    series = "" if result.series is None else f" Series: {len(result.series)}."
    steps = len(set(reading.timeline.times.tolist()))
    shared = f" Time steps: {steps}." if steps < len(forecasts) else ""
    print(f"Rows: {len(forecasts)}.{series}{shared} Experts: {forecasts.shape[1]}.", end=" ")
    print(f"Missing: {forecasts.isna().sum().sum()} forecasts, {outcomes.isna().sum()} outcomes.")
    print(f"Delay: {result.delay}. {result.timing}")
    if scored := (outcomes.notna() & result.predictions.notna()).sum():
        _print_report(result)
        _note_doubts(result, reading)
        if delay is None and not result.has_cutoffs:
            _ask_about_delay(result, scored)
    if outcomes.isna().iloc[-1] and result.series is None:
        print(f"\nPrediction for the last row: {result.predictions.iloc[-1]:.6g}")
    if output:
        frame = result.weights.add_prefix("weight_")
        frame.insert(0, "prediction", result.predictions.to_numpy())
        frame.insert(0, outcomes.name, outcomes.to_numpy(), allow_duplicates=True)
        if output.suffix.lower() == ".csv":  # The other formats have a place for the settings.
            frame.insert(frame.shape[1], "delay", result.delay, allow_duplicates=True)
        about = {"file": file.name, "outcome": outcomes.name, "loss": loss, **settings}
        save_table(frame, output, about | {"timing": result.timing})
    if plot:
        from ..plots.combination import plot_combination

        save_plot(plot_combination(result), plot)


def _print_report(result: "Combination") -> None:
    import pandas as pd

    rows, weights, mix = result.losses.count(), result.weights, result.best_mix
    if isinstance(mix, pd.DataFrame):
        names = {method: f"{method} of each series" for method in ("best expert", "best fixed mix")}
        columns = {"mean": weights.mean(), "mean best fixed mix": mix.mean()}
    else:
        part = rows["best expert"] < rows["combined"]
        own = f", on its {rows['best expert']} of {rows['combined']} rows" if part else ""
        names = {"best expert": f"best expert ({result.best_expert}{own})"}
        columns = {"mean": weights.mean(), "last row": weights.iloc[-1], "best fixed mix": mix}
    report = result.report.rename(names)
    print_table(
        f"\nBy the {result.loss.name} loss",
        ("method", *report.columns),
        [(name, *(f"{value:.6g}" for value in row)) for name, row in report.iterrows()],
    )
    largest = columns["mean"].nlargest(SHOWN).index
    every = len(largest) == weights.shape[1]
    print_table(
        "\nWeights" if every else f"\nThe {SHOWN} largest weights; --output saves all",
        ("expert", *columns),
        [(expert, *(f"{w[expert]:.3f}" for w in columns.values())) for expert in largest],
    )


def _note_doubts(result: "Combination", reading: "Reading") -> None:
    outliers = result.outliers
    for row, column, value in outliers.head(SHOWN).itertuples(index=False):
        note(
            f"Not learnt from: row {reading.rows[row]}, column {column!r}: {value:.10g} is far out "
            "of line. Is it a typo?"
        )
    if len(outliers) > SHOWN:
        note(f"Not learnt from: {len(outliers) - SHOWN} more rows. --no-robust learns from all.")
    for name in _far_off(reading.table):
        note(f"Column {name!r} is nowhere near the outcome. If it is no forecast, --exclude it.")
    for name in _copies(reading.table):
        note(f"Column {name!r} always equals the outcome. If it is no forecast, --exclude it.")


def _copies(table: "pd.DataFrame") -> list[str]:
    """The experts that are exactly right too often to be forecasts."""
    errors = table.iloc[:, 1:].sub(table.iloc[:, 0].to_numpy(), axis=0).abs()
    return list(errors.columns[(errors.max() == 0) & (errors.count() >= 10)])[:SHOWN]


def _far_off(table: "pd.DataFrame") -> list[str]:
    """The experts whose usual error is far beyond both the outcome's spread and the best one's."""
    outcomes = table.iloc[:, 0]
    errors = table.iloc[:, 1:].sub(outcomes.to_numpy(), axis=0).abs().dropna(axis=1, how="all")
    usual, spread = errors.median(), outcomes.quantile(0.9) - outcomes.quantile(0.1)
    return list(usual.index[usual > max(5 * spread, 20 * usual.min() or math.inf)])[:SHOWN]


def _ask_about_delay(result: "Combination", rows: int) -> None:
    from expert_agents.forecasting.labels import HORIZON

    if named := [name for name in result.weights.index.names if HORIZON.fullmatch(str(name))]:
        sign = f"There is a column {named[0]!r}"
    elif (found := result.autocorrelation) > max(STRONG_AUTOCORRELATION, 3 / math.sqrt(rows)):
        sign = f"The errors are strongly autocorrelated ({found:.2f})"
    else:
        return
    note(
        f"{sign}. Are these multi-step forecasts? If so, this report looks ahead: for forecasts "
        "made h steps ahead, give --delay h-1, or add a cutoff column. If not, --delay 0 says so."
    )
