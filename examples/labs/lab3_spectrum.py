# %% [markdown]
# # Lab 3: The spectrum between I.I.D. and adversarial
#
# "The data are I.I.D." is never quite true, and "the data are chosen by an enemy" is too gloomy.
# Here the adversary gets a leash, which we let out little by little.
#
# **In about an hour you will**
# - describe a departure from I.I.D. as a convex set;
# - compute the two numbers, $N_0$ and $\Delta_0$, that say how hard such a set is;
# - build a problem to order, and find the stretch of the spectrum where Hedge is not optimal.
#
# Replace each `...`, and **predict** before you run.

# %% [markdown]
# **Your name:**

# %%
import matplotlib.pyplot as plt
import numpy as np

import expert_envs as ee
from expert_envs.labs import check

# %% [markdown]
# ## 1. An adversary on a leash
#
# Fix a convex set $M \subseteq [0,1]^N$, the **constraint**. In each round the adversary, who knows
# the past and your weights, picks a vector $m \in M$ of *mean* losses. The losses are then drawn at
# random with those means. The learner is never told $M$.
#
# - If $M$ is one point, the data are I.I.D.
# - If $M$ is the whole cube, anything goes.
# - Between them lies the **$\ell_\infty$ ball** around a centre $\mu$: each mean may move by up to
#   a radius $r$, independently of the others, as long as it stays in $[0, 1]$.

# %%
centre = np.array([0.3, 0.4, 0.5, 0.6, 0.7])
low, high = ee.Ball(centre, radius=0.12).extent
plt.vlines(range(5), low, high, linewidth=12, label="within reach at radius 0.12")
plt.plot(centre, "wo", markeredgecolor="black", label="centre")
plt.gca().set(xlabel="expert", ylabel="mean loss", xticks=range(5), ylim=(0, 1))
plt.legend()
plt.show()

# %% [markdown]
# **Predict.** Which of these experts can the adversary make the best? How close to the best can
# it bring each of the others?

# %% [markdown] tags=["answer"]
# Expert 0 can be pushed up to 0.42. Experts 1 and 2 can get below that, so 0, 1 and 2 can each be
# the best. Expert 3 gets down to 0.48 and expert 4 to 0.58: they trail by at least 0.06 and 0.16.

# %% [markdown]
# The **gap** of expert $i$ is how far it trails the best, at the point of $M$ that suits it most:
#
# $$\Delta_i = \min_{m \in M} \Big( m_i - \min_j m_j \Big).$$
#
# **Exercise 1.** Return the array of gaps of the $\ell_\infty$ ball. No search is needed: think of
# what the adversary would do to help expert $i$. The means need not be sorted. Here and in
# Exercises 3 and 4, work it out yourself, without the package's constraints.


# %% tags=["exercise"]
def ball_gaps(means, radius):
    ### BEGIN SOLUTION
    return np.maximum(means - means.min() - 2 * radius, 0)
    ### END SOLUTION


# %% tags=["check"]
check("ball_gaps", ball_gaps)

# %% [markdown]
# ## 2. Two numbers
#
# An expert with $\Delta_i = 0$ is **effective**: it is the best somewhere in $M$, and a tie counts.
#
# - $N_0$ is the number of effective experts.
# - $\Delta_0$, the **effective gap**, is the least gap of any other expert, or $\infty$ if there is
#   no other.
#
# Bilodeau, Negrea and Roy showed that the least worst-case regret inside $M$ is of order
#
# $$\sqrt{T \log N_0} + \frac{\log N}{\Delta_0}.$$
#
# You fight a full adversary among $N_0$ experts, and pay once to rule out the rest. Check that both
# ends of Lab 2 are special cases.
#
# **Exercise 2.** Return the pair $(N_0, \Delta_0)$. Floats are inexact (try `0.4 - 0.3 - 0.1`), so
# count a gap below $10^{-9}$ as 0.


# %% tags=["exercise"]
def hardness(gaps):
    ### BEGIN SOLUTION
    effective = gaps < 1e-9
    return effective.sum(), gaps[~effective].min(initial=np.inf)
    ### END SOLUTION


# %% tags=["check"]
check("hardness", hardness)

# %% [markdown]
# **Predict.** Sketch $N_0$ and $1/\Delta_0$ as the radius grows from 0 to 0.25. Where are the
# jumps? A larger ball cannot be easier, so can $1/\Delta_0$ ever fall?

# %% [markdown] tags=["answer"]
# $N_0$ steps up at 0.05, 0.1, 0.15 and 0.2. Before each step $1/\Delta_0$ blows up, and at the step
# it falls back, because the closest expert has become effective and no longer counts. It is the
# pair $(N_0, 1/\Delta_0)$, in dictionary order, that never decreases.

# %%
radii = np.linspace(0, 0.25, 501)
n0, delta0 = np.array([hardness(ball_gaps(centre, radius)) for radius in radii]).T
figure, (top, bottom) = plt.subplots(2, sharex=True, layout="constrained")
top.plot(radii, n0, ".", markersize=3)
top.set(ylabel="N0", title="The staircase")
bottom.plot(radii, 1 / delta0, ".", markersize=3)
bottom.set(xlabel="radius", ylabel="1 / Δ0", ylim=(-5, 150))
plt.show()
print("The package, at radius 0.12:", ee.Ball(centre, radius=0.12).hardness())

# %% [markdown]
# ## 3. Other leashes
#
# In robust statistics, a share $r$ of the data may be corrupted. The **contamination ball** is
# $M = (1 - r)\,\mu + r\,[0,1]^N$: with probability $r$ the adversary writes the losses itself.
#
# **Exercise 3.** For each expert, return the least $r$ at which it is effective. Write down the
# lowest mean of expert $i$ and the highest mean of the best expert, and solve.


# %% tags=["exercise"]
def breakdown(means):
    ### BEGIN SOLUTION
    behind = means - means.min()
    return behind / (1 + behind)
    ### END SOLUTION


# %% tags=["check"]
check("breakdown", breakdown)

# %%
print("Your steps:", breakdown(centre).round(3))
ee.plot_staircase(centre, metric="contamination")

# %% [markdown]
# In both balls each mean moves on its own. Now let the adversary only *mix* two fixed sources:
# $m = (1 - p)\,a + p\,b$, for any $p \in [0, 1]$. All the means then move together.
#
# **Predict.** Let $a = (0.1, 0.9, 0.6)$ and $b = (0.9, 0.1, 0.6)$. Expert 2 beats expert 1 in one
# source, and expert 0 in the other. Is it effective?

# %% [markdown] tags=["answer"]
# No. It must beat both *at the same point*. The better of experts 0 and 1 never has a mean above
# 0.5, so expert 2 has a gap of 0.1. Comparing experts in pairs gives the wrong answer.

# %%
first, second = np.array([0.1, 0.9, 0.6]), np.array([0.9, 0.1, 0.6])
ee.plot_effective_experts([first, second])

# %% [markdown]
# **Exercise 4.** Return the gaps of the mixture of two sources, to within 0.001. Apply the
# definition on a fine grid of $p$.


# %% tags=["exercise"]
def mixture_gaps(first, second):
    ### BEGIN SOLUTION
    p = np.linspace(0, 1, 10_001)[:, None]
    means = (1 - p) * first + p * second
    return (means - means.min(axis=1, keepdims=True)).min(axis=0)
    ### END SOLUTION


# %% tags=["check"]
check("mixture_gaps", mixture_gaps)

# %% [markdown]
# ## 4. Where Hedge slips
#
# **Exercise 5.** Return an `ee.Ball` (in $\ell_\infty$) of radius 0.2 with `n_experts` experts, in
# which $N_0 = 2$ and $\Delta_0 = 0.3$. To make it a fair fight with room to move, give the two
# effective experts the same centre, of at least 0.2.


# %% tags=["exercise"]
def two_contenders(n_experts):
    ### BEGIN SOLUTION
    means = np.full(n_experts, 0.95)
    means[:2] = 0.25
    return ee.Ball(means, radius=0.2)
    ### END SOLUTION


# %% tags=["check"]
check("two_contenders", two_contenders)

# %% [markdown]
# We now add experts to your ball, all of them plainly bad, and measure how much the regret grows
# between rounds 2000 and 8000, long after they have been ruled out.
#
# **Predict.** By the formula of section 2, how should that growth depend on $N$? Now recall Hedge's
# rate, $\eta = \sqrt{8 \log N / t}$, and the term $\eta T/8$ in its bound. What will Hedge do?

# %% [markdown] tags=["answer"]
# It should not depend on $N$ at all, since the $\sqrt{T}$ term has only $N_0 = 2$ in it. But
# Hedge's rate is tuned for $N$ contenders. Between the two real ones it is too jumpy by a factor
# of $\sqrt{\log N / \log 2}$, and its late regret grows like $\sqrt{\log N}$.

# %%
sizes = [3, 10, 100, 1000]
for name, marker in (("hedge", "s--"), ("carl", "o-")):
    growth = []
    for n_experts in sizes:
        game = {"constraint": two_contenders(n_experts), "horizon": 8000}
        early, late = ee.simulate("Experts-v0", name, runs=30, record=[2000, 8000], **game).mean
        growth.append(late - early)
    plt.semilogx(sizes, growth, marker, label=name)
plt.gca().set(xlabel="experts N, with N0 = 2", ylabel="regret from round 2000 to 8000")
plt.ylim(bottom=0)
plt.legend()
plt.show()

# %% [markdown]
# ## What to take away
#
# - A constraint says how far the data may stray from I.I.D., and $(N_0, \Delta_0)$ sums it up.
# - Hedge is optimal at both ends of the spectrum, but between them it pays for experts that
#   stopped mattering long ago. A lower rate would cure much of that, but the best rate depends on
#   $N_0$, which the learner is not told. See "A fair comparison" on the manual's theory page.
# - The flat line above is FTRL-CARL, which was told neither $N_0$ nor $\Delta_0$. You write it in
#   Lab 4.
#
# **If you have time.** Draw the staircase for `metric="l1"` and `"l2"`. Why are the steps no longer
# evenly spaced? Then run `expert-envs play` in a terminal, and move the radius yourself.
