"""The parts of the page, each from plain values."""

import html
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import marimo as mo

from expert_agents import learner_names

from ..parts.adversaries.registry import ADVERSARIES
from ..parts.bounds import BOUNDS
from ..plots.style import NAMES
from . import charts
from .contest import HORIZONS, Contest, Upload
from .duel import HORIZON, Duel, Round
from .setting import KINDS, SIZES, Setting, setting_of

FROM_FILE = "trained (from the file)"


def attempt(job: Callable[..., Any], *arguments: Any) -> tuple[Any, Any]:
    """The job's result and no complaint; or no result and, in one line, why it was refused."""
    try:
        return job(*arguments), None
    except (ValueError, TypeError) as error:
        return None, mo.Html(f'<p role="alert" class="refusal">{html.escape(str(error))}</p>')


def make_controls(upload: Upload | None) -> list[Any]:
    """With a trained adversary, they start at the game that it was trained for."""
    start, adversaries = Contest(Setting()), list(ADVERSARIES)
    if upload:
        home = upload.adversary.record
        horizon = min(HORIZONS, key=lambda t: abs(t - home.horizon))
        start = replace(start, setting=setting_of(home), adversary=FROM_FILE, horizon=horizon)
        adversaries.append(FROM_FILE)
    setting, wide = start.setting, {"full_width": True}
    slider = {"show_value": True, **wide}
    kind = next(label for label, kind in KINDS.items() if kind == setting.kind)
    sizes = sorted({*SIZES, setting.n_experts})
    bounds = {label: name for name, (_, label) in BOUNDS.items()}
    shown_bounds = [BOUNDS[name][1] for name in start.bounds]
    ui = mo.ui
    return [
        ui.dropdown(KINDS, kind, allow_select_none=False, label="Constraint", **wide),
        ui.slider(0, 1, 0.01, setting.radius, label="Radius", **slider),
        ui.slider(steps=sizes, value=setting.n_experts, label="Experts", **slider),
        ui.text(setting.centre, label="Centre (the last mean repeats)", **wide),
        ui.slider(steps=list(HORIZONS), value=start.horizon, label="Rounds", **slider),
        ui.dropdown(adversaries, start.adversary, label="Adversary", **wide),
        ui.multiselect(learner_names(), list(start.learners), label="Learners", **wide),
        ui.multiselect(bounds, shown_bounds, label="Bounds", **wide),
    ]


def read_controls(upload: Upload | None, *controls: Any) -> Contest:
    *setting, horizon, adversary, learners, bounds = (control.value for control in controls)
    adversary = upload if upload and adversary == FROM_FILE else adversary
    return Contest(Setting(*setting), adversary, tuple(learners), tuple(bounds), horizon)


def hardness_panel(setting: Setting) -> Any:
    constraint = setting.constraint()
    hardness = constraint.hardness()
    delta0 = "∞" if hardness.delta0 == math.inf else f"{hardness.delta0:.3g}"
    where = "semi-adversarial"
    if hardness.n0 == setting.n_experts:
        where = "adversarial"
    elif hardness.n0 == 1:
        where = "as easy as I.I.D."
    figures = _figures(
        ("n0", f"N0 = {hardness.n0}", f"effective experts of {setting.n_experts}"),
        ("delta0", f"Δ0 = {delta0}", "gap to the others"),
        ("where", where, ""),
    )
    drawn = _side_by_side(charts.reach_chart(constraint), charts.staircase_chart(setting))
    return mo.vstack([figures, drawn])


def contest_panel(contest: Contest) -> Any:
    results = contest.play()
    scores = [
        (
            f"regret-{r.learner}",
            f"{r.final.mean():.1f}",
            f"regret of {NAMES.get(r.learner, r.learner)}",
        )
        for r in results
    ]
    drawn = charts.regret_chart(results, contest.bounds), charts.weight_chart(results)
    return mo.vstack([_figures(*scores), _side_by_side(*drawn), _code(contest.code())])


def duel_panel(duel: Duel) -> Any:
    rounds, coming = duel.replay()
    rival, par = duel.par()
    regrets = [played.regret for played in rounds]
    behind = sum(played.losses[0] - played.losses[1] for played in rounds)
    figures = [
        ("clock", "Game over" if duel.over else f"Round {len(rounds) + 1}", ""),
        ("lead", f"Expert {int(behind > 0)} leads by {abs(behind):.2g}" if behind else "A tie", ""),
        ("score", f"{regrets[-1] if regrets else 0:.3f}", "regret so far"),
        ("par", f"{par[-1]:.3f}", f"{rival}, at the end"),
    ]
    if coming is not None and not duel.over:
        figures.insert(2, ("coming", f"{coming:.2f} : {1 - coming:.2f}", "weights"))
    drawn = _side_by_side(_record(rounds), charts.duel_chart(regrets, rival, par))
    return mo.vstack([_figures(*figures), drawn, _code(duel.code())])


def _record(rounds: list[Round]) -> Any:
    columns = {
        "round": [str(t + 1) for t in range(HORIZON)],
        "weight on expert 0": [f"{played.weight:.2f}" for played in rounds],
        "loss of expert 0": [f"{played.losses[0]:.2g}" for played in rounds],
        "loss of expert 1": [f"{played.losses[1]:.2g}" for played in rounds],
        "regret": [f"{played.regret:.2f}" for played in rounds],
    }
    lines = (
        f"<tr><th>{name}</th>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"
        for name, cells in columns.items()
    )
    return mo.Html(f'<table class="record">{"".join(lines)}</table>')


def _figures(*figures: tuple[str, str, str]) -> Any:
    cells = (f'<div><b id="{key}">{value}</b> {caption}</div>' for key, value, caption in figures)
    return mo.Html(f'<div class="figures">{"".join(cells)}</div>')


def _side_by_side(*parts: Any) -> Any:
    cells = "".join(f"<div>{mo.as_html(part).text}</div>" for part in parts)
    return mo.Html(f'<div class="pair">{cells}</div>')


def _code(code: str) -> Any:
    return mo.Html(
        '<p class="caption">The same in Python</p>'
        f'<pre class="python">{html.escape(code).replace(chr(10), "&#10;")}</pre>'
    )
