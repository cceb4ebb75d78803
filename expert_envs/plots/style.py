"""What every figure shares."""

from io import BytesIO
from itertools import cycle, product
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from expert_agents import checks
from expert_agents.files import PathLike, replacing

# Okabe and Ito's palette for colour-blind readers, without its faint yellow.
BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, BLACK = PALETTE = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#CC79A7",
    "#E69F00",
    "#56B4E9",
    "#000000",
)
GREY = "#8C8C8C"
DASHES = ("-", "--", "-.", ":")
NAMES = {"carl": "FTRL-CARL", "hedge": "Hedge", "ftl": "Follow the leader"}


class Plot(Figure):
    """A figure that a notebook shows by itself, though pyplot knows nothing of it."""

    def _repr_png_(self) -> bytes:
        self.savefig(buffer := BytesIO(), format="png")
        return buffer.getvalue()


def panels(
    columns: int = 1, rows: int = 1, size: tuple[float, float] = (5.6, 3.8), **options: Any
) -> Any:
    """A new figure and its axes, as `plt.subplots` gives them. `size` is one panel's, in inches."""
    figure = Plot(figsize=(size[0] * columns, size[1] * rows), layout="constrained")
    axes = figure.subplots(rows, columns, **options)
    for ax in figure.axes:
        ax.spines[["top", "right"]].set_visible(False)
        ax.grid(color="#E6E6E6", linewidth=0.6)
        ax.set_axisbelow(True)
        ax.set_prop_cycle(color=PALETTE)
    return figure, axes


def figure_of(ax: Axes) -> Figure:
    """The whole figure that these axes are part of."""
    figure = ax.get_figure(root=True)
    assert figure is not None
    return figure


def text(words: object) -> str:
    """Users' words as Matplotlib will print them: no maths, and not hidden from a legend."""
    escaped = str(words).replace("$", r"\$")
    return f" {escaped}" if escaped.startswith("_") else escaped


def learner_styles(labels: list[str]) -> list[dict[str, Any]]:
    """A label, colour and dash for each learner. CARL is always blue, and Hedge vermilion."""
    fixed = {"carl": (DASHES[0], BLUE), "hedge": (DASHES[1], VERMILION)}
    spare = cycle(product(DASHES, PALETTE[2:]))
    styles = []
    for label in labels:
        dash, colour = fixed.pop(label.lower()) if label.lower() in fixed else next(spare)
        styles.append({"label": text(NAMES.get(label, label)), "color": colour, "linestyle": dash})
    return styles


def check_format(path: PathLike) -> None:
    """Refuse a file name that no figure can be saved under on this machine."""
    kinds = FigureCanvasBase.get_supported_filetypes()
    kind = checks.choice("plot format", Path(path).suffix.lower().lstrip("."), kinds)
    # Some need a program or a codec that may be missing, as pgf needs LaTeX. Only a try tells.
    trial = Figure(figsize=(1, 1))
    trial.text(0, 0, "Δ0")
    try:
        trial.savefig(BytesIO(), format=kind)
    except Exception as error:
        raise ValueError(f"cannot write {path} on this machine: {error}") from None


def save(figure: Figure, path: PathLike) -> None:
    """Write the figure in the format of its suffix. Only a whole file replaces an old one."""
    check_format(path)
    with replacing(path) as draft:
        figure.savefig(draft, dpi=130)
