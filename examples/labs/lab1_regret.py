# %% [markdown]
# # Lab 1: Regret, and why following the leader fails
#
# Every morning, $N$ forecasters offer you their advice. You do not know who is good, and nobody
# promises that the world will behave tomorrow as it did today. How well can you hope to do?
#
# **In about an hour you will**
# - compute regret, and see why it is a fair score when nothing is assumed about the data;
# - write the most natural learner there is, and run it in a Gymnasium environment;
# - break it, and then break every learner that commits to a single expert.
#
# You need NumPy and a little probability. Replace each `...` with your code, and run the `check`
# below it. Where you are asked to **predict**, write your guess down before you run the next cell.

# %% [markdown]
# **Your name:**

# %%
import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np

import expert_envs as ee
from expert_envs.labs import check

# %% [markdown]
# ## 1. The game
#
# There are $N$ experts, numbered from 0, and $T$ rounds. In round $t$:
#
# 1. You announce **weights** $w(t)$: $N$ numbers, none negative, that sum to 1. Think of following
#    expert $i$ with probability $w_i(t)$.
# 2. An **adversary**, who has seen your weights, sets a **loss** $\ell_i(t) \in [0, 1]$ for each
#    expert. You see them all.
# 3. You pay $w(t) \cdot \ell(t)$.
#
# Your total loss alone says little: if every expert loses 1 in every round, so do you, through no
# fault of yours. So compare yourself with the **best single expert in hindsight**. With
# $L_i(t) = \ell_i(1) + \dots + \ell_i(t)$, your **regret** after $t$ rounds is
#
# $$R(t) = \sum_{s=1}^{t} w(s) \cdot \ell(s) \;-\; \min_i L_i(t).$$
#
# A learner is said to *learn* if $R(T)/T \to 0$: per round, it does as well as the best expert.
#
# **Exercise 1.** `weights` and `losses` have shape $(T, N)$, with a row for each round. Return the
# array $R(1), \dots, R(T)$.


# %% tags=["exercise"]
def regret(weights, losses):
    ### BEGIN SOLUTION
    paid = np.cumsum((weights * losses).sum(axis=1))
    return paid - np.cumsum(losses, axis=0).min(axis=1)
    ### END SOLUTION


# %% tags=["check"]
check("regret", regret)

# %% [markdown]
# **Predict.** In the game below, expert 0 is perfect for three rounds and then useless, and expert
# 1 is the other way round. One player always splits evenly. Another guesses the change exactly.
# Work out each one's final regret on paper. Can regret be negative? Can it fall?

# %% [markdown] tags=["answer"]
# Each expert loses 3 in all. The even split also pays 3, so its regret climbs to 1.5 and falls back
# to 0. The lucky player pays nothing and ends at −3. The benchmark may not switch experts, and the
# player may.

# %%
losses = np.array([[0.0, 1.0]] * 3 + [[1.0, 0.0]] * 3)
print("even split:", regret(np.full((6, 2), 0.5), losses))
print("lucky:     ", regret(1 - losses, losses))

# %% [markdown]
# ## 2. Follow the leader
#
# The obvious plan is to trust whoever has lost least so far. This is **follow the leader** (FTL).
#
# **Exercise 2.** `totals` is the array of summed losses $L_i$. Return weights that are shared
# equally among the experts with the least total, and are 0 for everyone else.


# %% tags=["exercise"]
def leader_weights(totals):
    ### BEGIN SOLUTION
    leaders = totals == totals.min()
    return leaders / leaders.sum()
    ### END SOLUTION


# %% tags=["check"]
check("leader_weights", leader_weights)

# %% [markdown]
# Now for an opponent. In `ExpertsIID-v0` the losses are coin flips whose odds never change, and
# expert 0 is better than the others by `gap` on average. Here is one round. Run it a few times
# with other seeds and weights.

# %%
env = gym.make("ExpertsIID-v0", n_experts=4, gap=0.2, horizon=1000, render_mode="ansi")
env.reset(seed=0)
losses, reward, done, _, info = env.step([0.4, 0.3, 0.2, 0.1])
print("losses:", losses, " done:", done, " regret:", info["regret"], "\n")
print(env.render())

# %% [markdown]
# **Exercise 3.** Play one whole game. Reset `env` with `seed`, and in each round play
# `rule(totals)`, where `totals` sums the losses of the rounds *before* it. Stop when `done`.
# Return the regret after each round. The number of experts is `env.unwrapped.n_experts`.


# %% tags=["exercise"]
def play(env, rule, seed):
    ### BEGIN SOLUTION
    env.reset(seed=seed)
    totals, regrets, done = np.zeros(env.unwrapped.n_experts), [], False
    while not done:
        losses, _, done, _, info = env.step(rule(totals))
        totals = totals + losses
        regrets.append(info["regret"])
    return np.array(regrets)
    ### END SOLUTION


# %% tags=["check"]
check("play", play)

# %% [markdown]
# **Predict.** Sketch the regret of FTL over 1000 rounds of these coin flips, and that of a player
# who always splits evenly. Give a number for the even split at the end.

# %% [markdown] tags=["answer"]
# The even split keeps 3/4 of its weight on experts that are worse by 0.2, so it pays 0.15 a round:
# about 150 in all. FTL makes a few early mistakes. Then, by the law of large numbers, expert 0
# leads for good, and the regret stops growing.

# %%
rules = {"follow the leader": leader_weights, "even split": lambda totals: np.full(4, 0.25)}
figure, axes = plt.subplots(1, 2, figsize=(10, 3.5), layout="constrained")
for ax, (name, rule) in zip(axes, rules.items(), strict=True):
    for seed in range(10):
        ax.plot(play(env, rule, seed), color="C0", alpha=0.5)
    ax.set(title=f"{name}, ten games", xlabel="round", ylabel="regret")
plt.show()

# %% [markdown]
# ## 3. Break it
#
# On I.I.D. data FTL is superb. It can even be shown that, on any data, its regret is at most the
# number of times that the set of leaders changes. That is a hint for an attacker.
#
# **Exercise 4.** Return a table of losses for two experts, of shape `(horizon, 2)` and with entries
# in $[0, 1]$, on which FTL has regret at least $0.45\,T$ (for any $T \ge 100$). The table is fixed
# before the game starts. Try six rounds on paper first, and keep in mind what FTL does in a tie.


# %% tags=["exercise"]
def trap(horizon):
    ### BEGIN SOLUTION
    table = np.eye(2)[np.arange(horizon) % 2]
    table[0, 0] = 0.5  # With a half step first, the experts never tie.
    return table
    ### END SOLUTION


# %% tags=["check"]
check("trap", trap)

# %% [markdown]
# `ee.simulate` runs the loop that you wrote, with the package's own learners. One of them is
# **Hedge**, the subject of Lab 2, which leans towards the leader without committing to it.
#
# **Predict.** On your trap, will Hedge do better than FTL? Will it do better than an even split?

# %% [markdown] tags=["answer"]
# Far better than FTL, which is wrong in every round. Hedge leans the wrong way too, but only a
# little, and less as time goes on. The even split does best of all here, with almost no regret, yet
# it was hopeless on the coin flips. The art is to be good on both.

# %%
ee.plot_regret(
    [ee.simulate("ExpertsReplay-v0", name, losses=trap(1000)) for name in ("ftl", "hedge")],
    title="Your trap",
)

# %% [markdown]
# ## 4. No cleverness can save a learner that commits
#
# Perhaps FTL just picks its expert naively, and a deep network would pick better? No. Any learner
# that puts all its weight on one expert can be beaten by an adversary who sees the weights.
#
# **Exercise 5.** `weights` is 1 for one expert and 0 for the rest. Return this round's losses, such
# that *every* such learner ends with regret at least $T(1 - 1/N)$. Make sure that your function
# also returns valid losses when the weights are spread out.


# %% tags=["exercise"]
def punish(weights):
    ### BEGIN SOLUTION
    return np.eye(len(weights))[np.argmax(weights)]
    ### END SOLUTION


# %% tags=["check"]
check("punish", punish)

# %% [markdown]
# **Explain** in two lines why your adversary forces $T(1 - 1/N)$. What does the learner pay, and
# what do all the experts lose together? Then **predict** what it does to Hedge.

# %% [markdown] tags=["answer"]
# The learner pays 1 in every round, $T$ in all. The experts lose $T$ between them, so the best
# loses at most $T/N$. Hedge spreads its weight, so it pays little more than $1/N$ a round, and its
# regret grows ever more slowly.

# %%
game = {"n_experts": 5, "horizon": 1000, "adversary": lambda situation: punish(situation.weights)}
env = gym.make("ExpertsAdversarial-v0", **game)
hedge = ee.simulate("ExpertsAdversarial-v0", "hedge", **game)
plt.plot(play(env, lambda totals: np.eye(5)[totals.argmin()], 0), label="always one leader")
plt.plot(play(env, leader_weights, 0), "-.", label="FTL, sharing ties")
plt.plot(hedge.mean, "--", label="Hedge")
plt.gca().set(xlabel="round", ylabel="regret", title="Against your adversary")
plt.legend()
plt.show()

# %% [markdown]
# ## What to take away
#
# - Regret compares you with the best expert on the very same data, so it needs no assumption.
# - On I.I.D. data with a gap, FTL has constant regret. On other data its regret can be linear.
# - The flaw is instability: a tiny change in the totals moves all the weight. The cure is to hedge.
#
# **If you have time.** Follow the expert with the least loss over the last 20 rounds only. Does
# your trap still work? Then shrink `gap` from 0.2 to 0.02 in the coin flips: how do FTL's final
# regret, and the time it takes to level off, change?
