"""A thousand runs and more.

`python -m benchmarks.side_by_side` draws the chart of docs/performance.md.
"""

import math
from functools import partial
from pathlib import Path

import numpy as np

import expert_envs as ee
from expert_agents import Learner, learner_names
from expert_agents.compiled import State, Vector, kernel
from expert_envs.plots import style

from . import batched
from .timing import best_times, one_core

from support import BatchedHedge, PlainHedge  # isort: skip

RUNS, SIZES = 2000, (2, 3, 10, 32, 100, 1000)


def ours(learner, constraint, horizon, runs=RUNS, **game):
    options = {"constraint": constraint, "horizon": horizon, "record": 1, "threads": 1} | game
    return lambda: ee.simulate("Experts-v0", learner, runs=runs, progress=False, **options).final


def iid(n):
    return ee.IID(np.where(np.arange(n) == 0, 0.45, 0.55))


def check_same_game(mine, theirs):
    """The draws differ, so the mean regrets need only agree to within chance."""
    first, second = mine(), theirs()
    error = math.sqrt(first.var() / len(first) + second.var() / len(second))
    assert abs(first.mean() - second.mean()) < 5 * error, (first.mean(), second.mean())


def nanoseconds():
    """For each N, the time of one game's round: Hedge and CARL here, and Hedge in NumPy and JAX."""
    for n in SIZES:
        runs, horizon = (RUNS, min(500, 4000 // n)) if n < 1000 else (1000, 30)
        point, means = iid(n), iid(n).extent[0]
        jobs = {
            "Hedge": ours("hedge", point, horizon, runs),
            "CARL": ours("carl", point, horizon, runs),
            "NumPy": partial(batched.numpy_hedge, means, runs, horizon),
            "JAX": batched.jax_hedge(means, runs, horizon),
        }
        for peer in ("NumPy", "JAX"):
            check_same_game(jobs["Hedge"], jobs[peer])
        times = np.array(best_times(*jobs.values())) * 1e9 / runs / horizon
        yield n, dict(zip(jobs, times, strict=True))


def against_hedge():
    for n, times in nanoseconds():
        peer = min(("NumPy", "JAX"), key=times.get)
        for name, target in (("Hedge", 3.5 if n >= 10 else 2.5), ("CARL", 1)):
            what, against = f"{name}, N = {n}", f"Hedge in {peer} ({times[peer]:.3g} ns)"
            yield f"{what} ({times[name]:.3g} ns)", against, times[peer] / times[name], target


def against_numpy():
    games = [
        (name, name, iid(n), None)
        for name in learner_names()
        for n in ((2,) if name == "cover" else (2, 10))
    ]
    for n in (3, 10):
        ball = ee.Ball(np.where(np.arange(n) < 2, 0.3, 0.8), 0.2)
        games += [(script, "hedge", ball, script) for script in ("lift_leader", "split_escape")]
    for what, name, constraint, script in games:
        adversary = {"split_escape": ee.SplitEscape(0)}.get(script, script)
        mine = ours(name, constraint, 200, adversary=adversary)
        peer = script and getattr(batched, script)
        theirs = partial(batched.numpy_runs, name, constraint.extent, RUNS, 200, peer)
        if script != "split_escape":  # The peer does not break ties, which only saves it time.
            check_same_game(mine, theirs)
        seconds, others = best_times(mine, theirs, repeats=3)
        shown = f"{what}, N = {constraint.n_experts} ({seconds * 1e9 / RUNS / 200:.3g} ns)"
        yield shown, "its batched NumPy form", others / seconds, 2


class Totals(State):
    totals: Vector


@kernel
def hedge_in_numpy(rounds, state: Totals, losses, weights):
    state.totals += losses
    eta = np.sqrt(8 * np.log(len(losses)) / rounds)
    scores = np.exp(-eta * (state.totals - state.totals.min()))
    weights[:] = scores / scores.sum()


class KernelHedge(Learner):
    rule = hedge_in_numpy

    def __init__(self, n_experts):
        super().__init__(n_experts, Totals())


def your_learner():
    share = 50  # The plain class plays a part of the runs.
    jobs = [ours(learner, iid(10), 200) for learner in (BatchedHedge, KernelHedge)]
    *fast, plain = best_times(*jobs, ours(PlainHedge, iid(10), 200, RUNS // share))
    for what, seconds in zip(("with `n_games`", "as a NumPy `@kernel`"), fast, strict=True):
        against = f"the same as a plain class ({plain * share * 1e9 / RUNS / 200:.0f} ns)"
        yield f"your own Hedge {what}, N = 10", against, share * plain / seconds, 20


def rows():
    with one_core():
        yield from against_hedge()
        yield from against_numpy()
        yield from your_learner()


def chart(path):
    times = dict(nanoseconds())
    figure, ax = style.panels(size=(6.4, 3.4))
    lines = {
        "NumPy": ("Hedge in NumPy, all runs in one array", style.GREY, "--"),
        "JAX": ("Hedge in JAX, likewise", style.BLACK, ":"),
        "CARL": ("simulate, FTRL-CARL", style.BLUE, "-"),
        "Hedge": ("simulate, Hedge", style.VERMILION, "-"),
    }
    for name, (label, colour, dash) in lines.items():
        ax.loglog(SIZES, [row[name] for row in times.values()], f"o{dash}", c=colour, label=label)
    ax.set_xticks(SIZES, map(str, SIZES))
    ax.set(xlabel="experts", ylabel="nanoseconds for a round of one game")
    ax.minorticks_off()
    ax.legend(frameon=False)
    style.save(figure, path)
    for n, row in times.items():
        print(n, {name: round(float(time), 1) for name, time in row.items()})


if __name__ == "__main__":
    with one_core():
        chart(Path(__file__).parents[1] / "docs" / "images" / "speed.png")
