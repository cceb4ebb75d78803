"""A combiner's state as JSON, which is safe to load from a stranger."""

import inspect
import json
import math
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .. import checks
from ..compiled import Floats
from ..files import PathLike, replacing
from ..learner import is_compiled
from ..registry import learner_class, learner_names, make_learner
from .inputs import as_numbers
from .losses import PINBALL
from .outliers import FIRST_ROWS, LONGEST_STREAK
from .state import CombinerState

if TYPE_CHECKING:
    from .combiner import Combiner

FORMAT, FORMAT_VERSION = "expert-envs combiner", 2
MAX_BYTES = 10**9
# The fields of the state that are the rows of "errors".
ERRORS = ("counts", "largest", "second", "above", "below")


class Pending(NamedTuple):
    """A row that was predicted, and waits for its outcome."""

    forecasts: Floats
    weights: Floats
    prediction: float


def save(path: PathLike, combiner: "Combiner") -> None:
    learner, loss = combiner._learner, combiner.loss
    name = type(learner).__module__.rpartition(".")[2]
    is_built_in = name in learner_names() and learner_class(name) is type(learner)
    if not (is_built_in and is_compiled(learner)):
        raise ValueError("learner is your own, which JSON cannot hold; use pickle")
    if not all(isinstance(expert, str | int | float) for expert in combiner.names or ()):
        raise ValueError("experts has names that JSON cannot hold; use text, or pickle")
    options = list(inspect.signature(type(learner)).parameters)[1:]
    state = combiner._state
    document = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "package_version": version("expert-envs"),
        "settings": {
            "experts": combiner.names or combiner.n_experts,
            "loss": loss.name,
            "quantile": loss.quantile if loss.kind == PINBALL else None,
            "gradient": combiner.gradient,
            "robust": combiner.robust,
        },
        "learner": name,
        "options": {option: _spelt(getattr(learner, option)) for option in options},
        "rounds": int(state.rounds),
        "scale": float(state.scale),
        "weights": state.weights.tolist(),
        "scalars": [_spelt(value) for value in _learner_scalars(state).tolist()],
        "vectors": combiner._learner_vectors.tolist(),
        "screened": int(state.screened),
        "streak": int(state.streak),
        "errors": [getattr(state, field).tolist() for field in ERRORS],
        "pending": [
            {
                "key": key,
                "forecasts": [_spelt(value) for value in row.forecasts.tolist()],
                "weights": row.weights.tolist(),
                "prediction": _spelt(row.prediction),
            }
            for key, row in combiner._pending.items()
        ],
    }
    with replacing(path) as draft:
        draft.write_text(json.dumps(document) + "\n", encoding="utf-8")


def load(path: PathLike, kind: "type[Combiner]") -> "Combiner":
    if Path(path).stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes")
    try:
        return _restore(_upgraded(json.loads(Path(path).read_bytes())), kind)
    except (KeyError, TypeError, ValueError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"{path} is not a saved combiner: {cause}") from None


def _upgraded(document: dict[str, Any]) -> dict[str, Any]:
    if document["format"] != FORMAT or document["format_version"] not in (1, FORMAT_VERSION):
        raise ValueError(f"this version reads only {FORMAT!r} files up to format {FORMAT_VERSION}")
    if document["format_version"] == 1:
        # Its first rows are past, so no outlier among the next ones makes it start again.
        screened = FIRST_ROWS if document["rounds"] else 0
        errors = np.zeros((len(ERRORS), len(document["weights"])))
        return document | {"screened": screened, "streak": 0, "errors": errors, "pending": []}
    return document


def _restore(document: dict[str, Any], kind: "type[Combiner]") -> "Combiner":
    # The file's own length bounds what it can make us allocate.
    weights = checks.array("weights", document["weights"], (None,), 0, 2)
    experts = document["settings"]["experts"]
    if len(weights) != (len(experts) if isinstance(experts, list) else experts):
        raise ValueError(f"it has {len(weights)} weights for another number of experts")
    name = checks.choice("learner", document["learner"], learner_names())
    options = {key: _unspelt(value) for key, value in dict(document["options"]).items()}
    combiner = kind(learner=make_learner(name, len(weights), **options), **document["settings"])
    state = combiner._state
    state.rounds = checks.count("rounds", document["rounds"], checks.MAX_ROUNDS, 0)
    state.screened = checks.count("screened", document["screened"], checks.MAX_ROUNDS, 0)
    state.streak = checks.count("streak", document["streak"], LONGEST_STREAK, 0)
    state.scale = checks.number("scale", document["scale"], 0)
    state.weights = weights
    errors = checks.array("errors", document["errors"], (len(ERRORS), len(weights)), 0)
    for field, values in zip(ERRORS, errors, strict=True):
        setattr(state, field, values)
    own = _learner_scalars(state)
    if document["format_version"] == 1:  # Scalars that a learner has gained keep their start.
        own = own[: len(document["scalars"])]
    for key, target in (("scalars", own), ("vectors", combiner._learner_vectors)):
        stored = checks.floats(key, [_unspelt(value) for value in document[key]])
        if stored.size != target.size or (stored != stored).any():
            raise ValueError(f"its {key} do not fit the learner {name!r}")
        target[...] = stored.reshape(target.shape)
    for row in document["pending"]:
        if not isinstance(row["key"], str | int):
            raise ValueError(f"the key {row['key']!r} is neither text nor a whole number")
        combiner._pending[row["key"]] = Pending(
            checks.shaped("forecasts", as_numbers("forecasts", row["forecasts"]), weights.shape),
            checks.array("weights", row["weights"], weights.shape, 0, 2),
            as_numbers("prediction", [row["prediction"]]).item(),
        )
    return combiner


def _learner_scalars(state: CombinerState) -> Floats:
    return state.learner[: len(state.learner) // 2]


def _spelt(value: object) -> object:
    """JSON has no infinity or NaN, and other programs refuse Python's way of writing them."""
    return "inf" if value == math.inf else value if value == value else None


def _unspelt(value: object) -> object:
    return math.inf if value == "inf" else value
