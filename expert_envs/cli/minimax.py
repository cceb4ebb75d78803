"""`expert-envs minimax`."""

from typing import Annotated, Any

from typer import Option

from .options import EnvId, Learners, OutputPath, Seed, game_options, learner_list
from .output import check_paths, print_table, save_table

MaxWork = Annotated[float, Option(help="Solve a game that takes up to this many nanoseconds.")]


@game_options
def command(
    env_id: EnvId = "ExpertsBall-v0",
    learners: Learners = None,
    max_work: MaxWork = 1e11,
    seed: Seed = 0,
    output: OutputPath = None,
    **env_kwargs: Any,
) -> None:
    """Find the best worst case of any learner, and how far from it some learners are."""
    from ..experiments.exact.minimax import minimax
    from ..experiments.exact.worst_case import worst_case
    from ..game.ids import rules_for

    check_paths(output=output)
    names, rules = learner_list(learners), rules_for(env_id, **env_kwargs)
    value = minimax(env_id, max_work=max_work, seed=seed, **env_kwargs)
    print(f"{rules.constraint!r}, {rules.noise!r}, {rules.horizon:,} rounds\n")
    if value.exact:
        print(f"The minimax value is {value.regret:.9g}.")
    else:
        error = f" (simulated: {value.regret:.4g} ± {value.margin:.2g})" if value.margin else ""
        print(f"Not solved: the minimax value is from {value.lower:.6g} to {value.upper:.6g}.")
        print(f"Lower end: forced on every learner by {value.adversary!r}{error}.")
        print(f"Upper end: proven for {value.learner!r}.")
    rows = [("minimax", value.lower, value.upper)]
    notes = []
    for name in names:
        try:
            best = worst_case(env_id, name, max_work=max_work, **env_kwargs)
            rows.append((name, best.regret, best.regret if best.exact else float("nan")))
        except ValueError as refusal:
            notes.append(f"No worst case for {name}: {refusal}")
    if len(rows) > 1:
        print_table(
            "\nWorst cases",
            ("learner", "expected regret", "above the value by"),
            [
                (
                    name,
                    _figure(low, low == high),
                    _figure(low - value.upper, low == high and value.exact),
                )
                for name, low, high in rows[1:]
            ],
        )
    if notes:
        print("", *notes, sep="\n")
    if output:
        import pandas as pd

        frame = pd.DataFrame(rows, columns=["learner", "lower", "upper"])
        save_table(frame, output, {"env_id": env_id, "settings": env_kwargs})


def _figure(value: float, exact: bool) -> str:
    return f"{'' if exact else 'at least '}{max(value, 0):.4f}"
