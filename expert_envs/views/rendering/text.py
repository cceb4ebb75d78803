"""A scene as lines of text, within 80 columns."""

import numpy as np

from ...console import printable
from .scene import Row, Scene

BAR = 20
SPARKS = 50
LEVELS = "▁▂▃▄▅▆▇█"


def draw_text(scene: Scene) -> str:
    lines = [
        f"{scene.clock}   {scene.hardness}",
        f"  {'expert':<15}{scene.weight_title:<{BAR + 7}}{'loss':>6}{'mean':>7}{'behind':>12}",
        *map(_line, scene.rows),
        "* effective expert",
        f"regret {scene.regret:.3f}  {_sparkline(scene.regrets)}",
    ]
    return printable("\n".join(lines) + "\n")


def _line(row: Row) -> str:
    bar = "█" * round(BAR * row.weight)
    return (
        f"{'*' if row.effective else ' '} {row.name:<15}{row.weight:.3f}  {bar:<{BAR}}"
        f"{row.loss:6.2f}{row.mean:7.2f}{row.lag:12.2f}"
    )


def _sparkline(values: np.ndarray) -> str:
    shown = values[np.linspace(0, len(values) - 1, min(len(values), SPARKS)).round().astype(int)]
    heights = (shown - shown.min()) / (np.ptp(shown) or 1) * (len(LEVELS) - 1)
    return "".join(LEVELS[round(height)] for height in heights.tolist())
