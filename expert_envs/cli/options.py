"""The options that several commands share."""

import functools
import inspect
import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

EnvId = Annotated[str, Argument(help="A registered id.")]
Learners = Annotated[
    list[str] | None,
    Option(
        "--learner",
        "-l",
        metavar="NAME",
        help="A name or module:Class. Repeat it, or separate with commas.",
    ),
]
Runs = Annotated[int, Option(help="How many seeded games.")]
Seed = Annotated[int, Option(help="The first game's seed.")]
PlotPath = Annotated[Path | None, Option(help="Save a figure: .png, .pdf or .svg.")]
OutputPath = Annotated[
    Path | None, Option("--output", "-o", help="Save a table: .csv, .json or .xlsx.")
]

GAME_OPTIONS: dict[str, tuple[type, str]] = {
    "n_experts": (int, "The number of experts."),
    "means": (str, "Mean losses, such as 0.3,0.4,0.5."),
    "radius": (float, "A ball's radius."),
    "metric": (str, "linf, l2, l1 or contamination."),
    "gap": (float, "The best expert's lead."),
    "sources": (str, "A mixture's sources, such as [[0,1],[1,0]]."),
    "n0": (int, "For Experts-v0: the number of effective experts."),
    "delta0": (float, "For Experts-v0: the effective gap."),
    "constraint": (str, "For Experts-v0: your own set, as module:object."),
    "losses": (Path, "For ExpertsReplay-v0: a CSV or xlsx file of losses."),
    "horizon": (int, "The number of rounds."),
    "noise": (str, "bernoulli, none, beta, correlated, adversarial, or module:function."),
    "adversary": (str, "A script such as lift_leader or split_escape, a file, or module:object."),
}


def game_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the arguments of `gym.make` as options. It takes them as `**env_kwargs`."""

    @functools.wraps(command)
    def parsed(**options: Any) -> None:
        given = {name: options.pop(name) for name in GAME_OPTIONS}
        pairs = [split_setting("--set", setting) for setting in options.pop("settings") or ()]
        pairs += [(name, value) for name, value in given.items() if value is not None]
        env_kwargs = {name: parse_value(name, value) for name, value in pairs}
        if len(env_kwargs) < len(pairs) or env_kwargs.keys() & options.keys():
            raise ValueError("--set repeats an argument that is already given")
        command(**options, **env_kwargs)

    own = [p for p in inspect.signature(command).parameters.values() if p.kind != p.VAR_KEYWORD]
    added = {
        name: Annotated[kind | None, Option(help=words)]
        for name, (kind, words) in GAME_OPTIONS.items()
    }
    added["settings"] = Annotated[
        list[str] | None, Option("--set", help="Any other argument of the id, as NAME=VALUE.")
    ]
    keyword = functools.partial(
        inspect.Parameter, kind=inspect.Parameter.KEYWORD_ONLY, default=None
    )
    parameters = own + [keyword(name, annotation=kind) for name, kind in added.items()]
    parsed.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    parsed.__annotations__ = {p.name: p.annotation for p in parameters}
    return parsed


def split_setting(option: str, setting: str) -> tuple[str, str]:
    name, equals, value = setting.partition("=")
    if not equals:
        raise ValueError(f"{option} takes NAME=VALUE, got {setting!r}")
    return name.strip().replace("-", "_"), value


def parse_value(name: str, value: object) -> Any:
    """Text from the shell as JSON, as a list of numbers, as `module:object`, or as itself."""
    if not isinstance(value, str):
        return value
    if name in ("constraint", "adversary") and ":" in value and not Path(value).exists():
        from expert_agents import checks

        found = checks.imported(name, value)
        return found() if inspect.isclass(found) else found
    if name == "means":
        return _numbers(name, value)
    try:
        return json.loads(value)
    except json.JSONDecodeError:
        return value


def _numbers(name: str, text: str) -> list[float]:
    try:
        return [float(word) for word in text.strip("[] ").replace(",", " ").split()]
    except ValueError:
        raise ValueError(f"{name} must be numbers separated by commas, got {text!r}") from None


def split_names(options: Iterable[str]) -> list[str]:
    """The names in an option that may be repeated, or hold several between commas."""
    return [name.strip() for given in options for name in given.split(",")]


def learner_list(
    learners: list[str] | None, default: tuple[str, ...] = ("hedge", "carl")
) -> list[str]:
    """The learners asked for, each once. An unknown one is refused before any is played."""
    from expert_agents.registry import learner_class

    names = split_names(learners or default)
    for name in names:
        learner_class(name)
    return list(dict.fromkeys(names))
