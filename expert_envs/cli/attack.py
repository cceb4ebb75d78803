"""`expert-envs attack`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from .options import EnvId, game_options, parse_value, split_setting
from .output import check_destination, check_paths, save_plot

PLOTTED_ROUNDS, PLOTTED_CELLS = 2000, 10**7


@game_options
def command(
    env_id: EnvId = "ExpertsBall-v0",
    learner: Annotated[str, Option("--learner", "-l", help="A name or module:Class.")] = "hedge",
    seed: Annotated[int, Option(help="Fixes the whole training.")] = 0,
    steps: Annotated[int | None, Option(help="Rounds of reinforcement learning.")] = None,
    algorithm: Annotated[str, Option(help="ppo, a2c or sac.")] = "ppo",
    tune: Annotated[
        list[str] | None, Option(help="A setting of the algorithm, as NAME=VALUE.")
    ] = None,
    save: Annotated[
        Path | None, Option("--save", "--output", "-o", help="Save the adversary: .npz.")
    ] = None,
    plot: Annotated[Path | None, Option(help="Save a figure of one game.")] = None,
    curve: Annotated[Path | None, Option(help="Save a figure of the learning curve.")] = None,
    **env_kwargs: Any,
) -> None:
    """Train an adversary against a learner. Ctrl-C keeps the best so far."""
    from ..experiments.simulate import simulate
    from ..experiments.training.train import train_adversary

    _check_outputs(save, plot, curve)
    pairs = [split_setting("--tune", setting) for setting in tune or ()]
    settings = {name: parse_value(name, value) for name, value in pairs}
    if len(settings) < len(pairs):
        raise ValueError("--tune repeats a setting")
    recipe: dict[str, Any] = {"steps": steps, "algorithm": algorithm, "algorithm_kwargs": settings}
    foe = train_adversary(env_id, learner, seed=seed, **recipe, **env_kwargs)
    print(foe.report)
    if save:
        foe.save(save)
        print(f"Saved {save}")
    if plot or curve:
        from ..plots.attack import plot_game, plot_training
    if curve:
        save_plot(plot_training(foe), curve)
    if plot:
        record = max(10, min(PLOTTED_ROUNDS, PLOTTED_CELLS // foe.record.n_experts))
        options: dict[str, Any] = {
            "adversary": foe,
            "seed": seed,
            "record": record,
            "history": True,
        }
        save_plot(plot_game(simulate(env_id, learner, **options, **env_kwargs)), plot)


def _check_outputs(save: Path | None, plot: Path | None, curve: Path | None) -> None:
    check_paths(plot)
    check_paths(curve)
    if plot and curve and plot.resolve() == curve.resolve():
        raise ValueError(f"--plot and --curve cannot both be {plot}")
    if save and save.suffix.lower() != ".npz":
        raise ValueError(f"--save must end in .npz, got {save}")
    if save:
        check_destination(save)
