"""A trained adversary: a small network that plays inside the compiled loop."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from expert_agents import checks
from expert_agents.compiled import Floats, inline, kernel
from expert_agents.vectors import copy

from ..constraints.constraint import Constraint
from .adversary import Turn
from .features import clip, look
from .game_record import GameRecord
from .ranks import FEATHER, ranked_experts, ranks_in, sizes, steer
from .report import Report
from .storage import ReadArray, StoredAdversary

# A plan is these numbers, the ranked experts, and then each layer's width, biases and matrix.
RANKED, ENDGAME, SQUASH, EXTRA, HEADER = range(5)
MAX_LAYERS = 16
# Beyond this a network's sums could overflow.
MAX_PARAMETER = 1e9


@inline
def dense(inputs: Floats, layer: Floats, outputs: Floats) -> None:
    """outputs = bias + inputs · matrix, where `layer` is the bias and then the matrix's rows."""
    width = len(outputs)
    copy(layer[:width], outputs)
    for j in range(len(inputs)):
        value, row = inputs[j], layer[(j + 1) * width : (j + 2) * width]
        if value != 0.0:
            for i in range(width):
                outputs[i] += value * row[i]


@kernel
def forward(layers: Floats, observation: Floats, scratch: Floats, action: Floats) -> None:
    """Run the network, with ReLU between its layers."""
    values = observation
    while len(layers):
        width = int(layers[0])
        dense(values, layers[1:], scratch[:width])
        layers = layers[1 + (len(values) + 1) * width :]
        values, scratch = scratch[:width], scratch[width:]
        if len(layers):
            for i in range(width):
                values[i] = max(values[i], 0.0)
    copy(values, action)


@kernel
def network(turn: Turn, plan: Floats, memory: Floats) -> None:
    ranked = int(plan[RANKED])
    ranks = ranks_in(memory, ranked, len(turn.weights))
    clock = (turn.round, turn.horizon, plan[ENDGAME])
    look(ranks, plan[HEADER : HEADER + ranked], turn.weights, turn.gaps, turn.shape.table, clock)
    forward(plan[HEADER + ranked :], ranks.observation, ranks.rest, ranks.action)
    for i in range(len(ranks.action)):
        value = ranks.action[i]
        ranks.action[i] = math.tanh(value) if plan[SQUASH] else clip(value, 1.0)
    steer(turn, ranks, plan[EXTRA])


def endgame_at(horizon: int, endgame: float, trained_at: int) -> float:
    """A runaway takes about √T log T rounds."""
    here, there = (math.sqrt(t) * math.log(8 * t) for t in (trained_at, horizon))
    return endgame * there / here


@dataclass(frozen=True, repr=False, eq=False)
class TrainedAdversary(StoredAdversary):
    """What `train_adversary` returns. Pass it as `adversary=`.

    It plays its own constraint, against any learner and at any horizon.

    Attributes:
        layers: Each layer's biases, as a row above its matrix of shape (inputs, outputs).
        squash: Whether the outputs pass through tanh; otherwise they are clipped.
        endgame: The network's unit of time near the end, in rounds.
        feather: See `steer`.
    """

    kind = "ranked network"
    move = network

    layers: Sequence[Floats]
    squash: bool
    endgame: float
    feather: float = FEATHER

    def plan(self, constraint: Constraint, horizon: int) -> Floats:
        self.record.check(constraint)
        checks.count("the adversary's layers", len(self.layers), MAX_LAYERS)
        seen, pushes, _ = sizes(constraint)
        experts = ranked_experts(constraint)
        endgame = endgame_at(horizon, self.endgame, self.record.horizon)
        header = [len(experts), endgame, self.squash, self.feather]
        parts = [np.array(header), experts]
        for k, layer in enumerate(self.layers, 1):
            shape = (seen + 1, pushes if k == len(self.layers) else None)
            seen = checks.array(f"the adversary's layer {k}", layer, shape).shape[1]
            parts += [np.array([seen]), np.ravel(layer)]
        return np.concatenate(parts)

    def memory_size(self, constraint: Constraint) -> int:
        return sizes(constraint)[2] + sum(layer.shape[1] for layer in self.layers)

    def stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        settings = {name: getattr(self, name) for name in ("squash", "endgame", "feather")}
        arrays = {f"layer_{k}": layer for k, layer in enumerate(self.layers)}
        return settings | {"layers": len(arrays)}, arrays

    @classmethod
    def restore(
        cls, settings: dict[str, Any], read: ReadArray, record: GameRecord, report: Report
    ) -> Self:
        return cls(
            read_layers(settings["layers"], read),
            checks.flag("squash", settings["squash"]),
            checks.number("endgame", settings["endgame"], 1e-6, 2 * checks.MAX_ROUNDS),
            checks.positive("feather", settings.get("feather", FEATHER), MAX_PARAMETER),
            record=record,
            report=report,
        )

    def __repr__(self) -> str:
        return f"TrainedAdversary({self.record.description}, horizon={self.record.horizon})"


def read_layers(count: int, read: ReadArray) -> list[Floats]:
    """A file's layers, each checked against the one before."""
    layers, rows = [], None
    for k in range(checks.count("layers", count, MAX_LAYERS)):
        name = f"layer_{k}"
        layers.append(checks.array(name, read(name), (rows, None), -MAX_PARAMETER, MAX_PARAMETER))
        rows = layers[-1].shape[1] + 1
    return layers
