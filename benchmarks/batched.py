"""What a skilled user would write instead: every run in one NumPy or JAX array.

Arrays have a row for each expert and a column for each run, which is the faster way round at small
N. Each rule is a generator: it yields weights, and is sent losses. Roots get only
three Newton steps from the last one, which favours the peer.
"""

import math
from functools import partial

import numpy as np
from scipy.special import bdtr, erfcx

NEWTON_STEPS = 3


def normalised(weights):
    mass = weights.sum(axis=0)
    return np.where(mass > 0, weights / np.maximum(mass, 1e-300), 1 / len(weights))


def softmin(lags, eta):
    weights = np.exp(lags * -eta)
    mass = weights.sum(axis=0)
    weights /= mass
    return weights, mass


def add(lags, losses):
    lags += losses
    rise = lags.min(axis=0)
    lags -= rise
    return rise


def paid(weights, losses):
    return np.einsum("ij,ij->j", weights, losses)


def of_lags(weigh, weights, horizon):
    """A rule whose weights are `weigh(lags, s, horizon, root)`, which also returns its root."""
    lags, root = np.zeros_like(weights), None
    for s in range(1, horizon + 1):
        add(lags, (yield weights))
        weights, root = weigh(lags, s, horizon, root)
    yield weights


def hedge(lags, s, horizon, root):
    return softmin(lags, math.sqrt(8 * math.log(len(lags)) / s))[0], None


def tunedhedge(lags, s, horizon, root):
    return hedge(lags, horizon, horizon, root)


def ftl(lags, s, horizon, root):
    leaders = lags <= 1e-12
    return leaders / leaders.sum(axis=0), None


def carl(lags, s, horizon, c, boost=1):
    scaled, c = lags * (boost * math.sqrt(2 / s)), 1.0 if c is None else c
    for _ in range(NEWTON_STEPS):
        u = scaled + c
        weights = np.exp(-u * u)
        mass = weights.sum(axis=0)
        c = np.maximum(c + np.log(mass) * mass / (2 * paid(weights, u)), 1e-9)
    return weights / mass, c


def care(lags, s, horizon, x):
    unit, x = math.sqrt(2 / 3 / s), 1.0 if x is None else x
    for _ in range(NEWTON_STEPS):
        weights, mass = softmin(lags, unit * x)
        x = np.sqrt(np.log(mass) + unit * x * paid(weights, lags) + 1)
    return weights, x


def abnormal(lags, s, horizon, c):
    scaled, c = lags / math.sqrt(math.sqrt(2) * s), 1.2 if c is None else c
    for _ in range(NEWTON_STEPS):
        u = np.maximum(c - scaled, 0)
        terms = np.exp(u * u / 2)
        mass = terms.sum(axis=0)
        c = c + np.log(2 * len(lags) / mass) * mass / paid(terms, u)
    return (terms - 1) / (mass - len(lags)), c


def cover(lags, s, horizon, root):
    # The losses are whole numbers here, so a table of the distribution function serves all runs.
    steps, lead = max(horizon - s - 1, 0), (lags[1] - lags[0]).astype(int)
    heads = (np.arange(lead.min(), lead.max() + 1) + steps - 1) / 2
    ends = [
        np.where(k < 0, 0, bdtr(k.clip(0, steps), steps, 0.5)) for k in (heads // 1, -(-heads // 1))
    ]
    first = ((ends[0] + ends[1]) / 2)[lead - lead.min()]
    return np.array([first, 1 - first]), None


def adahedge(weights, horizon, boost=1.0, flipflop=False):
    n, runs = weights.shape
    lags, gap_sums, hedging = np.zeros((n, runs)), np.zeros((2, runs)), np.full(runs, not flipflop)
    eta, mass = 1e30, n
    while True:
        losses = yield weights
        own, rise = paid(weights, losses), add(lags, losses)
        gap = np.maximum(own - rise + np.log(np.exp(lags * -eta).sum(axis=0) / mass) / eta, 0)
        gap_sums[1] += gap * hedging
        if flipflop:
            gap_sums[0] += gap * ~hedging
            flip, flop = gap_sums
            hedging = np.where(hedging, flop <= 1.243 * flip, flip > 2.37 / 1.243 * flop)
        eta = boost * math.log(n) / np.maximum(gap_sums[1] * hedging, 1e-30)
        weights, mass = softmin(lags, eta)


def metacare(weights, horizon):
    inner = [of_lags(rule, weights, horizon) for rule in (hedge, care)]
    (first, second), excess = map(next, inner), 0
    for s in range(1, horizon + 2):
        losses = yield weights
        excess += paid(first - second, losses)
        first, second = (one.send(losses) for one in inner)
        weights = second + (first - second) / (1 + np.exp(math.sqrt(8 * math.log(2) / s) * excess))


def adacarl(weights, horizon):
    inner, lags, c = adahedge(weights, horizon, boost=1.7), np.zeros_like(weights), None
    bold, steady, excess, squares = next(inner), weights, 0, 1e-12
    for s in range(1, horizon + 2):
        losses = yield weights
        difference = s * paid(bold - steady, losses)
        excess, squares = excess + difference, squares + difference**2
        trust = 1 / (1 + np.exp(1 + 1.25 * excess / np.sqrt(squares)))
        add(lags, losses)
        bold, (steady, c) = inner.send(losses), carl(lags, s, horizon, c, 1 + trust / 2)
        weights = steady + trust * (bold - steady)


def fixedshare(weights, horizon):
    n, old = len(weights), 1.0
    for s in range(1, horizon + 2):
        eta = math.sqrt(math.log(n * max(s, 3)) / max(s, 3))
        kept = np.exp(eta / old * np.log(weights) - eta * (yield weights))
        weights, old = 1 / s / n + (1 - 1 / s) / kept.sum(axis=0) * kept, eta


def of_regrets(weigh, weights, horizon):
    """A rule whose weights go as `weigh(r, R, V, s, memory)`, for the round's regrets r."""
    regrets, squares, memory = np.zeros_like(weights), np.zeros_like(weights), {}
    for s in range(1, horizon + 2):
        losses = yield weights
        r = paid(weights, losses) - losses
        regrets += r
        if weigh not in (normalhedge, coinbetting):
            squares += r * r
        weights = normalised(weigh(r, regrets, squares, s, memory))


def mlpol(r, regrets, squares, s, memory):
    memory["widest"] = np.maximum(memory.get("widest", 1e-300), (r * r).max(axis=0))
    return np.maximum(regrets, 0) / (memory["widest"] + squares)


def squint(r, regrets, squares, s, memory):
    scale = np.sqrt(squares + 1e-12)
    a = -regrets / (2 * scale)
    return (erfcx(a) - np.exp(regrets / 2 - squares / 4) * erfcx(a + scale / 2)) / scale


def normalhedge(r, regrets, squares, s, memory):
    positive, x = np.maximum(regrets, 0), memory.get("x", 1.0)
    scaled = (positive / np.maximum(positive.max(axis=0), 1e-300)) ** 2
    for _ in range(NEWTON_STEPS):
        terms = np.exp(x * scaled)
        mass = terms.sum(axis=0)
        step = (1 - np.log(mass / len(r))) * mass / np.maximum(paid(terms, scaled), 1e-300)
        x = memory["x"] = np.minimum(x + step, 1 + math.log(len(r)))
    return positive * terms


def coinbetting(r, regrets, squares, s, memory):
    bets = memory.get("bets", 0.0)
    reward = np.where(bets > 0, r, np.maximum(r, 0))
    memory["rewards"] = memory.get("rewards", 0) + reward
    memory["wealth"] = memory.get("wealth", 1) + reward * bets
    memory["bets"] = memory["rewards"] * memory["wealth"] / s
    return np.maximum(memory["bets"], 0)


def boa(r, regrets, squares, s, memory):
    ranges = memory["ranges"] = np.maximum(memory.get("ranges", 1e-100), np.abs(r))
    width = np.maximum(ranges, ranges.max(axis=0) / 2**20)
    eta = 1 / np.maximum(width, np.sqrt(squares / math.log(len(r))))
    memory["sum"] = memory.get("sum", 0) + (r - eta * r * r + width * (eta * r > 0.5)) / 2
    scores = eta * memory["sum"]
    return eta * np.exp(scores - scores.max(axis=0))


RULES = {
    **{
        f.__name__: partial(of_lags, f)
        for f in (hedge, tunedhedge, ftl, carl, care, abnormal, cover)
    },
    **{f.__name__: partial(of_regrets, f) for f in (mlpol, squint, normalhedge, coinbetting, boa)},
    **{f.__name__: f for f in (adahedge, metacare, adacarl, fixedshare)},
    "flipflop": partial(adahedge, flipflop=True),
}


def lift_leader(weights, low, high):
    """On the default ball, where the first two experts contend."""
    means = np.broadcast_to(high, weights.shape).copy()
    lighter = weights[0] <= weights[1]
    means[0], means[1] = np.where(lighter, low[0], high[0]), np.where(lighter, high[1], low[1])
    return means


def split_escape(weights, low, high):
    """The split alone, which is all but the last few rounds."""
    ranked = -np.sort(-weights, axis=0)
    lightest = np.where(ranked.cumsum(axis=0) - ranked < 0.5, ranked, 1).min(axis=0)
    return np.where(weights >= lightest, high, low)


def numpy_runs(name, extent, runs, horizon, adversary=None):
    """Each run's final regret under Bernoulli noise. With no adversary the means are fixed."""
    (low, high), rng = extent[:, :, None], np.random.default_rng(0)
    rule = RULES[name](np.full((len(low), runs), 1 / len(low)), horizon)
    weights, own = next(rule), np.zeros(runs)
    totals, losses = np.zeros((2, len(low), runs))
    for _ in range(horizon):
        np.less(rng.random(out=losses), adversary(weights, low, high) if adversary else low, losses)
        own += paid(weights, losses)
        totals += losses
        weights = rule.send(losses)
    return own - totals.min(axis=0)


def numpy_hedge(means, runs, horizon):
    """Hedge by itself, with no array made twice and the sums kept once."""
    rng, scale = np.random.default_rng(0), math.sqrt(8 * math.log(len(means)))
    totals, losses, weights = np.zeros((3, len(means), runs))
    own = np.zeros(runs)
    for s in range(horizon):
        np.subtract(totals.min(axis=0), totals, out=weights)
        weights *= scale / math.sqrt(max(s, 1))
        np.exp(weights, out=weights)
        np.less(rng.random(out=losses), means[:, None], out=losses)
        own += paid(weights, losses) / weights.sum(axis=0)
        totals += losses
    return own - totals.min(axis=0)


def jax_hedge(means, runs, horizon):
    """The same as a compiled `lax.scan`, in float64. Returns the job."""
    import jax

    jax.config.update("jax_enable_x64", True)
    scale, shape = math.sqrt(8 * math.log(len(means))), (len(means), runs)

    def step(carry, given):
        (totals, own), (s, key) = carry, given
        weights = jax.nn.softmax(-scale / jax.numpy.sqrt(jax.numpy.maximum(s, 1)) * totals, axis=0)
        losses = (jax.random.uniform(key, shape) < means[:, None]) * 1.0
        return (totals + losses, own + (weights * losses).sum(axis=0)), None

    @jax.jit
    def play(key):
        rounds = np.arange(horizon * 1.0), jax.random.split(key, horizon)
        (totals, own), _ = jax.lax.scan(step, (np.zeros(shape), np.zeros(runs)), rounds)
        return own - totals.min(axis=0)

    return lambda: np.asarray(play(jax.random.key(0)))
