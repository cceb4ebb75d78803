"""From a user's seed to the 64-bit keys of kernels, and from a key to NumPy's generators."""

import numpy as np

from expert_agents import checks
from expert_agents.jit.layout import Integers

MAX_SEED = 2**128
# A game has a generator for each use.
SHUFFLE, ADVERSARY, LEARNER, NOISE = range(4)


def checked_seed(seed: int) -> int:
    return checks.count("seed", seed, MAX_SEED, least=0)


def consecutive_seeds(seed: int, count: int) -> Integers:
    """seed, seed + 1, … as the signed 64-bit integers that kernels take."""
    high, low = divmod(checked_seed(seed), 2**64)
    seeds = np.arange(count, dtype=np.uint64) + np.uint64(low)
    if high or low + count > 2**64:  # The bits beyond 64 are hashed in, so that they count too.
        seeds += np.where(seeds < np.uint64(low), _hashed(high + 1), _hashed(high))
    return seeds.view(np.int64)


def wrap_seed(seed: int) -> int:
    """The same for one seed."""
    return int(consecutive_seeds(seed, 1)[0])


def _hashed(high: int) -> np.uint64:
    return np.random.SeedSequence(high).generate_state(1, np.uint64)[0] if high else np.uint64(0)


def generator(key: int, use: int) -> np.random.Generator:
    return np.random.default_rng([int(key) % 2**64, use])
