"""The minimax solver.

python -m benchmarks.minimax also prints the seconds for each game, and brackets for the whole box.
"""

import itertools
import time

import numpy as np
from scipy.optimize import linprog

from expert_envs import minimax

from .timing import best_times

WHOLE = "ExpertsAdversarial-v0"
GAMES = ((2, 10_000), (3, 500), (4, 100), (5, 40))
BRACKETS = ((5, 1000), (16, 200), (16, 10_000), (100, 1000), (1000, 1000), (1000, 10**8))


def matrix_game(n):
    """One position's game as `linprog` takes it: the weights and the value, a row for each move."""
    moves = np.array(list(itertools.product((0, 1), repeat=n)))
    later = np.random.default_rng(0).random(len(moves)) - moves.mean(axis=1)
    rows, bounds = np.column_stack([moves, -np.ones(len(moves))]), [(0, 1)] * n + [(None, None)]
    return lambda: linprog([0] * n + [1], rows, -later, [[1] * n + [0]], [1], bounds)


def measure(n, horizon):
    """The value, its positions, its seconds, and the seconds of one call of `linprog`."""
    minimax(WHOLE, n_experts=n, horizon=2)
    start = time.perf_counter()
    found = minimax(WHOLE, n_experts=n, horizon=horizon, progress=False)
    seconds = time.perf_counter() - start
    return found.regret, found.learner.solution.positions, seconds, *best_times(matrix_game(n))


def rows():
    for n, horizon in GAMES:
        _, positions, seconds, one_call = measure(n, horizon)
        what = f"`minimax`, {n} experts, {horizon:,} rounds: a position"
        yield what, "one call of `linprog`", one_call * positions / seconds, 200


if __name__ == "__main__":
    print("| experts | rounds | value | positions | seconds | times faster than `linprog` |")
    print("|--:" * 6 + "|")
    for n, horizon in GAMES:
        value, positions, seconds, one_call = measure(n, horizon)
        ratio = one_call * positions / seconds
        print(f"| {n} | {horizon:,} | {value:.6f} | {positions:,} | {seconds:.2f} | {ratio:,.0f} |")
    print("\n| experts | rounds | lower | upper | lower / upper |\n" + "|--:" * 5 + "|")
    for n, horizon in BRACKETS:
        found = minimax(WHOLE, n_experts=n, horizon=horizon)
        ends = f"{found.lower:,.1f} | {found.upper:,.1f} | {found.lower / found.upper:.2f}"
        print(f"| {n:,} | {horizon:,} | {ends} |")
