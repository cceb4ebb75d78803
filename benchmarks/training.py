"""How strong `train_adversary` is: python -m benchmarks.training [--all] [--seeds K] [NAME ...]

By default two games are trained on one seed. A NAME selects the games that contain it. The games
and their figures are those of `benchmarks.search`.

Each result is kept in build/training as it arrives, so a rerun resumes. Delete that folder after a
change.
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np

from expert_agents.files import replacing
from expert_envs import TrainedAdversary, simulate, train_adversary, worst_case

from .search import NOISY_RUNS, games

RESULTS = Path(__file__).parents[1] / "build" / "training"
SAMPLE = ["boa-2", "hedge-gap"]


def attack(name, env_id, learner, seed, steps=None, **game):
    """One training, and its regret on seeds that it has not seen."""
    path = RESULTS / f"{name}-{seed}-{steps}.json"
    if not path.exists():
        start = time.process_time()
        foe = train_adversary(env_id, learner, seed=seed, steps=steps, **game)
        seconds, scores = time.process_time() - start, foe.report.scores
        runs = NOISY_RUNS if scores["trained"].margin > 1e-9 else 1
        played = simulate(env_id, learner, adversary=foe, runs=runs, record=1, **game)
        before, after = foe.report.stages.values()
        result = {
            # A script that was returned in place of a network does not count.
            "regret": played.final.mean() if isinstance(foe, TrainedAdversary) else after,
            "script": max(
                s.regret for n, s in scores.items() if not n.startswith(("train", "sea"))
            ),
            "learned": after - before,
            "seconds": seconds,
        }
        RESULTS.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            draft.write_text(json.dumps(result))
    return json.loads(path.read_text())


def row(name, env_id, learner, game, figure, seeds, steps):
    results = [attack(name, env_id, learner, seed, steps, **game) for seed in range(seeds)]
    regrets, scripts, learned, seconds = np.array([list(one.values()) for one in results]).T
    if figure == "solver":
        figure = worst_case(env_id, learner, **game).regret
    figure = scripts.max() if figure == "script" else figure
    shares = ", ".join(f"{100 * regret / figure:.1f}" for regret in regrets)
    gain = 100 * learned.mean() / figure
    return f"| {name} | {figure:.2f} | {shares} | {gain:+.1f} | {seconds.max():.0f} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("names", nargs="*")
    parser.add_argument("--all", action="store_true")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--steps", type=int, help="0 measures the imitation alone")
    options = parser.parse_args()
    print("| game | figure | % of it, by seed | from reinforcement | most CPU s |")
    print("|---|--:|---|--:|--:|")
    for name, *game in games():
        named = any(part in name for part in options.names) if options.names else name in SAMPLE
        if named or options.all:
            print(row(name, *game, options.seeds, options.steps), flush=True)
