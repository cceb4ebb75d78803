"""The accuracy table of docs/real-data.md. Run: python -m benchmarks.forecast_accuracy [FOLDER]

The polls come with river. The other sets are not ours to ship: save them in the folder as CSV,
under the names below, from the sources that the manual links to.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from river import datasets

from expert_agents import combine

# The outcome's column and the delay.
SETS = {
    "electricity.csv": ("load", 0),
    "regional.csv": ("load", 0),
    "supply.csv": ("Actual", 0),
    "inflation.csv": ("rlz", 3),
    "prices.csv": ("Real price", 0),
}


def day_ahead(path: Path) -> pd.DataFrame:
    """A day's 24 forecasts are issued together. The ensembles are means of the other columns."""
    frame = pd.read_csv(path, index_col=0, parse_dates=True)
    frame = frame.drop(columns=["DNN Ensemble", "LEAR Ensemble"])
    return frame.assign(cutoff=frame.index.normalize() - pd.Timedelta(hours=1))


def line(name: str, frame: pd.DataFrame, outcome: str, delay: int) -> str:
    result = combine(frame, outcome, delay=delay)
    combined, expert, mean, mix = result.report["rmse"]
    median = ((frame[result.weights.columns].median(axis=1) - frame[outcome]) ** 2).mean() ** 0.5
    figures = " | ".join(
        f"{rmse:#.4g}".rstrip(".") for rmse in (combined, mean, median, expert, mix)
    )
    return "| {} | {} × {} | {} |".format(name, *result.weights.shape, figures)


def lines(folder: Path) -> Iterator[str]:
    yield "| data | rows × experts | `combine` | plain mean | median | best expert | best mix |"
    yield "|---|--:|--:|--:|--:|--:|--:|"
    yield line("polls", pd.read_csv(datasets.TrumpApproval().path), "five_thirty_eight", 0)
    for name, (outcome, delay) in SETS.items():
        if (folder / name).exists():
            read = day_ahead if name == "prices.csv" else pd.read_csv
            yield line(name, read(folder / name), outcome, delay)


if __name__ == "__main__":
    print(*lines(Path(*sys.argv[1:2])), sep="\n")
