"""A scene as an image: the experts on the left, the regret on the right.

Pillow draws it, since a video needs thousands of frames and a plotting library is slow at each.
"""

from functools import cache, lru_cache
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.ticker import MaxNLocator
from PIL import Image, ImageDraw, ImageFont

from .scene import Row, Scene

# Video codecs want multiples of 16.
WIDTH, HEIGHT = 800, 416
INK, FAINT, TRACK = "#222222", "#666666", "#EEEEEE"
EFFECTIVE, OTHER, CURVE = "#0072B2", "#B0B0B0", "#D55E00"

MARGIN, HEADINGS, TOP, BOTTOM, FOOT = 18, 64, 78, 366, 398
NAMES, WEIGHTS, LOSSES, LAGS = 100, (112, 232), (292, 372), 446
CHART = (514, 780)
ROW_HEIGHT = 56
SMOOTHING = 2


def draw_picture(scene: Scene) -> np.ndarray:
    """An array of shape (HEIGHT, WIDTH, 3), in uint8."""
    canvas = _Canvas()
    canvas.write(MARGIN, 26, scene.clock, size=20)
    canvas.write(CHART[1], 26, scene.hardness, "rm", size=17)
    _draw_headings(canvas, scene)
    height = min(ROW_HEIGHT, (BOTTOM - TOP) // len(scene.rows))
    for k, row in enumerate(scene.rows):
        _draw_row(canvas, row, TOP + k * height + height // 2, height // 3)
    _draw_regret(canvas, scene)
    return np.array(canvas.image)


class _Canvas:
    def __init__(self) -> None:
        self.image = Image.new("RGB", (WIDTH, HEIGHT), "white")

    def fill(self, colour: str, *box: float) -> None:
        left, top, right, bottom = map(round, box)
        self.image.paste(colour, (left, top, right, bottom))

    def write(
        self, x: int, y: int, words: str, anchor: str = "lm", colour: str = INK, size: int = 14
    ) -> None:
        mask, left, top = _lettering(words, anchor, size)
        self.image.paste(colour, (x + left, y + top), mask)


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), size)


@lru_cache(maxsize=4096)
def _lettering(words: str, anchor: str, size: int) -> tuple[Image.Image, int, int]:
    left, top, right, bottom = map(int, _font(size).getbbox(words, anchor=anchor))
    mask = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(mask).text((-left, -top), words, 255, _font(size), anchor)
    return mask, left, top


def _draw_headings(canvas: _Canvas, scene: Scene) -> None:
    canvas.write(NAMES, HEADINGS, "expert", "rm", FAINT)
    canvas.write(WEIGHTS[0], HEADINGS, scene.weight_title, "lm", FAINT)
    canvas.write(LOSSES[0], HEADINGS, "loss", "lm", FAINT)
    canvas.write(LAGS, HEADINGS, "behind", "rm", FAINT)
    for x, width, colour, words in (
        (MARGIN, 12, EFFECTIVE, "effective expert"),
        (166, 12, OTHER, "other expert"),
        (296, 2, INK, "mean loss chosen"),
    ):
        canvas.fill(colour, x, FOOT - 6, x + width, FOOT + 6)
        canvas.write(x + width + 6, FOOT, words, "lm", FAINT)


def _draw_row(canvas: _Canvas, row: Row, y: int, half: int) -> None:
    colour = EFFECTIVE if row.effective else OTHER
    size = 14 if len(row.name) < 11 else 12
    canvas.write(NAMES, y, row.name, "rm", EFFECTIVE if row.effective else FAINT, size)
    canvas.fill(colour, WEIGHTS[0] - 6, y - half, WEIGHTS[0] - 3, y + half)
    for (left, right), share in ((WEIGHTS, row.weight), (LOSSES, row.loss)):
        canvas.fill(TRACK, left, y - half, right, y + half)
        canvas.fill(colour, left, y - half, left + share * (right - left), y + half)
    mark = LOSSES[0] + row.mean * (LOSSES[1] - LOSSES[0])
    canvas.fill(INK, mark - 1, y - half - 2, mark + 1, y + half + 2)
    canvas.write(WEIGHTS[1] + 6, y, f"{row.weight:.3f}")
    canvas.write(LAGS, y, f"{row.lag:.1f}" if row.lag < 1e4 else f"{row.lag:.0f}", "rm")


def _draw_regret(canvas: _Canvas, scene: Scene) -> None:
    left, right = CHART
    top = TOP + 8
    canvas.write(left, HEADINGS, f"regret {scene.regret:.2f}", "lm", CURVE, 17)
    span = float(scene.regrets.min()), max(float(scene.regrets.max()), 1)
    ticks = np.array(MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(*span))
    for tick, y in zip(ticks, np.linspace(BOTTOM, top, len(ticks)).round(), strict=True):
        canvas.fill(TRACK if tick else OTHER, left, y, right, y + 1)
        canvas.write(left - 6, int(y), f"{tick:g}", "rm", FAINT, 13)
    canvas.write(left, BOTTOM + 14, "0", "lm", FAINT, 13)
    canvas.write(right, BOTTOM + 14, f"{scene.horizon:,}", "rm", FAINT, 13)
    canvas.write((left + right) // 2, BOTTOM + 14, "round", "mm", FAINT)
    xs = scene.rounds / scene.horizon * (right - left)
    ys = (ticks[-1] - scene.regrets) / np.ptp(ticks) * (BOTTOM - top)
    _draw_curve(canvas, left, top, np.column_stack([xs, ys]))


def _draw_curve(canvas: _Canvas, left: int, top: int, points: np.ndarray) -> None:
    """Pillow's lines are jagged, so this one is drawn large and then shrunk."""
    pad = 5
    large = (points + pad) * SMOOTHING
    width, height = (large.max(axis=0).astype(int) + pad * SMOOTHING).tolist()
    mask = Image.new("L", (width, height))
    pen = ImageDraw.Draw(mask)
    pen.line(large.ravel().tolist(), 255, 2 * SMOOTHING)
    pen.circle(large[-1].tolist(), 4 * SMOOTHING, 255)
    canvas.image.paste(CURVE, (left - pad, top - pad), mask.reduce(SMOOTHING))
