# %% [markdown]
# # Lab 4: Write CARL, and beat Hedge
#
# When only $N_0$ of $N$ experts matter, Hedge's rate should have $\log N_0$ in it, not $\log N$.
# But nobody tells us $N_0$. The way out is not to estimate it, but to change the regulariser.
#
# **In about an hour you will**
# - derive a learner's weights from its regulariser;
# - write FTRL-CARL (Negrea, Bilodeau, Campolongo, Orabona and Roy, 2021);
# - see why it adapts, build a game in which it beats Hedge, and see one in which it does not.
#
# You need Lagrange multipliers, and $N_0$ and $\Delta_0$ from Lab 3. Replace each `...`, and
# **predict** before you run.

# %% [markdown]
# **Your name:**

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy.optimize import brentq

import expert_envs as ee
from expert_envs.labs import check

# %% [markdown]
# ## 1. Follow the regularised leader
#
# Follow the leader minimises $w \cdot L$ over probability vectors, and jumps from corner to corner.
# **FTRL** steadies it with a convex function $f$, the regulariser:
#
# $$w = \arg\min_w \; w \cdot L + \frac{1}{\eta} \sum_i f(w_i).$$
#
# Only differences matter, so use $G_i = L_i - \min_j L_j$. With a Lagrange multiplier for
# $\sum_i w_i = 1$, the minimum satisfies
#
# $$f'(w_i) = -(\eta\, G_i + c),$$
#
# for one constant $c$ that is shared by all the experts.
#
# **On paper.** Solve this for $w_i$ when $f(x) = x \log x$. Which learner is it, and what does $c$
# do?

# %% [markdown] tags=["answer"]
# $\log w_i + 1 = -(\eta G_i + c)$, so $w_i = e^{-1-c}\, e^{-\eta G_i}$. This is Hedge, and $c$ only
# sets the common factor that makes the weights sum to 1.

# %% [markdown]
# CARL's regulariser is
#
# $$f(x) = -\int_0^x \sqrt{\log(1/u)}\; du.$$
#
# The integral has no elementary form, but you only need $f'$.
#
# **Exercise 1.** Solve the condition above for $w_i$. Return the array of $w_i$ for the array
# `behind` of $G_i$ and a given $c \ge 0$. They need not sum to 1 yet.


# %% tags=["exercise"]
def raw_weights(behind, eta, c):
    ### BEGIN SOLUTION
    return np.exp(-((eta * behind + c) ** 2))
    ### END SOLUTION


# %% tags=["check"]
check("raw_weights", raw_weights)

# %% [markdown]
# This time $c$ is no common factor, so dividing by the sum would give another learner. We have to
# find the $c$ at which the weights sum to 1.
#
# **Predict.** The leader has $G = 0$. What does that tell you about the sum at $c = 0$? Which $c$
# is right if all $N$ experts are tied? Can the right $c$ ever be larger?

# %% [markdown] tags=["answer"]
# At $c = 0$ the leader alone has weight 1, so the sum is at least 1. In a tie each weight is
# $e^{-c^2} = 1/N$, so $c = \sqrt{\log N}$. Falling behind only lowers a weight, and the sum falls
# with $c$, so there is one root, and it lies in $[0, \sqrt{\log N}]$.

# %%
constants = np.linspace(0, 2, 101)
positions = {"all tied": [0] * 8, "two lead": [0] * 2 + [9] * 6, "one leads": [0] + [5] * 7}
for (name, behind), dash in zip(positions.items(), ("-", "--", "-."), strict=True):
    sums = [raw_weights(np.array(behind), 0.3, c).sum() for c in constants]
    plt.semilogy(constants, sums, dash, label=name)
plt.axhline(1, color="grey")
plt.gca().set(xlabel="c", ylabel="sum of the weights", title="Eight experts")
plt.legend()
plt.show()

# %% [markdown]
# **Exercise 2.** Return CARL's weights for the summed losses `totals`. `brentq(function, a, b)`
# finds a root between `a` and `b`, if the function's signs there differ. Your bracket must hold for
# any number of experts, and leave room for rounding at the upper end.


# %% tags=["exercise"]
def carl_weights(totals, eta):
    ### BEGIN SOLUTION
    behind = totals - totals.min()
    highest = np.sqrt(np.log(len(totals))) + 1
    c = brentq(lambda c: raw_weights(behind, eta, c).sum() - 1, 0, highest)
    return raw_weights(behind, eta, c)
    ### END SOLUTION


# %% tags=["check"]
check("carl_weights", carl_weights)

# %% [markdown]
# ## 2. A learner
#
# The package can run any object with `weights`, `update` and `reset`.
#
# **Exercise 3.** Finish the class with your own `carl_weights`. Before any round the weights are
# uniform. After $s$ rounds they are CARL's, with $\eta = \sqrt{2/s}$. Notice that this rate has no
# $N$ in it.


# %% tags=["exercise"]
class MyCARL:
    def __init__(self, n_experts):
        self.n_experts = n_experts
        self.reset()

    def reset(self):
        """Forget every round, and set `self.weights` for the first."""
        ### BEGIN SOLUTION
        self.rounds, self.totals = 0, np.zeros(self.n_experts)
        self.weights = np.full(self.n_experts, 1 / self.n_experts)
        ### END SOLUTION

    def update(self, losses):
        """Take in one round's losses, and set `self.weights` for the next."""
        ### BEGIN SOLUTION
        self.rounds += 1
        self.totals += losses
        self.weights = carl_weights(self.totals, np.sqrt(2 / self.rounds))
        ### END SOLUTION


# %% tags=["check"]
check("MyCARL", MyCARL)

# %% [markdown]
# ## 3. Why it adapts
#
# In Hedge, one more unit of loss lowers $\log w_i$ by $\eta$, whoever the expert is. So for any
# FTRL, call $-\,\partial \log w_i / \partial G_i$, with $c$ held fixed, expert $i$'s **implied
# rate**.
#
# **Exercise 4.** Differentiate your formula from Exercise 1, and express the result by $w_i$ and
# $\eta$ alone. Return it for an array of weights.


# %% tags=["exercise"]
def implied_rate(weights, eta):
    ### BEGIN SOLUTION
    return 2 * eta * np.sqrt(np.log(1 / weights))
    ### END SOLUTION


# %% tags=["check"]
check("implied_rate", implied_rate)

# %% [markdown]
# **Predict.** Put in $\eta = \sqrt{2/s}$, and compare with Hedge's $\sqrt{8 \log N / s}$. What is
# the implied rate when the weight is spread over all $N$ experts? When $N_0$ experts share it?

# %% [markdown] tags=["answer"]
# It is $\sqrt{8 \log(1/w_i) / s}$: Hedge's rate, with $1/w_i$ in place of $N$. At $w_i = 1/N$ it is
# Hedge's own. At $w_i = 1/N_0$ it is that of a Hedge that knows $N_0$. Experts with tiny weights
# get a higher rate still, and are dropped all the faster. The weights do the estimating.

# %%
weights, rounds = np.geomspace(1e-5, 1, 200), 1000
plt.semilogx(weights, implied_rate(weights, np.sqrt(2 / rounds)), label="CARL")
for n_experts, dash in ((1000, "--"), (2, ":")):
    rate = np.sqrt(8 * np.log(n_experts) / rounds)
    plt.axhline(rate, color="C1", linestyle=dash, label=f"Hedge for {n_experts} experts")
plt.gca().set(xlabel="the expert's weight", ylabel="rate after 1000 rounds")
plt.legend()
plt.show()

# %% [markdown]
# ## 4. Beat Hedge
#
# In `ExpertsMixture-v0` the adversary mixes fixed *sources*, each a vector of losses. With
# `adversary="alternate"` and `noise="none"`, two sources are simply played in turn.
#
# **Exercise 5.** Return two sources: an array of shape $(2, N)$, with entries in $[0, 1]$ and at
# most 1000 experts. After 1000 rounds, Hedge's regret must be at least 20, and at least **twice**
# CARL's. Decide first what $N$, $N_0$ and $\Delta_0$ you want, and how to make jumpiness costly.


# %% tags=["exercise"]
def my_sources():
    ### BEGIN SOLUTION
    sources = np.ones((2, 1000))
    sources[:, :2] = np.eye(2)
    return sources
    ### END SOLUTION


# %% tags=["check"]
check("my_sources", my_sources)

# %%
sources = my_sources()
print(ee.Mixture(sources).hardness())
game = {"sources": sources, "adversary": "alternate", "noise": "none", "horizon": 3000}
results = [ee.simulate("ExpertsMixture-v0", learner, **game) for learner in ("hedge", MyCARL)]
ee.plot_regret(results, title="Your game")

# %% [markdown]
# **Predict.** You chose that game to favour CARL. Who wins at the two ends of the spectrum, with
# 1000 experts, and does the ratio between the two keep growing?

# %% [markdown] tags=["answer"]
# Hedge wins with a gap: once one expert has nearly all the weight, CARL's rate for it is near 0,
# so CARL is slower to commit. Against the full adversary the two are close. At both ends they have
# the same order, and differ by a constant factor. Only between the ends does the ratio grow
# without limit, like $\sqrt{\log N}$.

# %%
figure, axes = plt.subplots(1, 2, figsize=(10, 3.8), layout="constrained")
ends = {"ExpertsIID-v0": {"gap": 0.1, "noise": "none"}, "ExpertsAdversarial-v0": {}}
for ax, (env_id, own) in zip(axes, ends.items(), strict=True):
    game = {"n_experts": 1000, "horizon": 3000, **own}
    ee.plot_regret([ee.simulate(env_id, learner, **game) for learner in ("hedge", MyCARL)], ax=ax)
plt.show()

# %% [markdown]
# ## What to take away
#
# - A regulariser fixes the weights through $f'$, and the rate of each expert through $f''$.
# - CARL acts like Hedge with a rate for each expert, set by that expert's own weight. Its regret
#   is of order $\sqrt{T \log N_0} + (\log N)/\Delta_0$ in every constraint, with no tuning.
# - Optimal in order everywhere does not mean better in every game.
# - Part of Hedge's handicap is only the constant $\sqrt{8}$ in its rate. At the best rate for each
#   game it comes much closer to CARL, but to choose that rate you must know the game. See "A fair
#   comparison" on the manual's theory page.
#
# **If you have time.** `expert_agents.FTRL(n_experts, f, rate)` takes any convex `f`. Try
# `lambda x: x * x` and `lambda x: -np.sqrt(x)` on your game and at both ends. Work out their
# implied rates first, and predict where each one fails.
