# %% [markdown]
# # Lab 2: Hedge at both ends
#
# Following the leader is perfect for I.I.D. data and hopeless against an adversary. One small
# change gives a learner that is as good as can be at both ends, without being told where it is.
#
# **In about an hour you will**
# - write Hedge, so that it survives a million rounds;
# - follow the proof of its worst-case bound, and test the one step that needs a lemma;
# - measure its regret: $\sqrt{T \log N}$ against a full adversary, a constant when there is a gap.
#
# As in Lab 1, $L_i$ is expert $i$'s summed loss, and the regret is the learner's summed loss less
# $\min_i L_i$. Logarithms are natural. Replace each `...`, and **predict** before you run.

# %% [markdown]
# **Your name:**

# %%
import matplotlib.pyplot as plt
import numpy as np

import expert_envs as ee
from expert_agents import Hedge
from expert_envs.labs import check

# %% [markdown]
# ## 1. A soft minimum
#
# Hedge gives every expert some weight, which shrinks exponentially with its loss:
#
# $$w_i = \frac{e^{-\eta L_i}}{\sum_j e^{-\eta L_j}}.$$
#
# The **rate** $\eta$ says how strongly to react. At $\eta = 0$ this is the even split, and as
# $\eta \to \infty$ it becomes follow the leader.
#
# **Exercise 1.** Return these weights. Your function must also work late in a long game, when
# every total is in the thousands. What happens to the weights if all totals change by one amount?


# %% tags=["exercise"]
def softmin(totals, eta):
    ### BEGIN SOLUTION
    weights = np.exp(-eta * (totals - totals.min()))
    return weights / weights.sum()
    ### END SOLUTION


# %% tags=["check"]
check("softmin", softmin)

# %%
leads = np.linspace(-10, 10, 201)
for eta, dash in ((0.1, ":"), (0.5, "--"), (5, "-")):
    plt.plot(leads, [softmin(np.array([0, x]), eta)[0] for x in leads], dash, label=f"η = {eta}")
plt.gca().set(xlabel="expert 0's lead over expert 1", ylabel="weight on expert 0")
plt.legend()
plt.show()

# %% [markdown]
# ## 2. Why it works
#
# Fix $\eta$, and define the **mix loss** of a round as
#
# $$m = -\frac{1}{\eta} \log \sum_i w_i e^{-\eta \ell_i}.$$
#
# The sum inside is the ratio of $\sum_i e^{-\eta L_i}$ after the round to its value before. So the
# mix losses telescope:
#
# $$\sum_t m(t) = -\frac{1}{\eta} \log \frac{1}{N} \sum_i e^{-\eta L_i(T)}
#   \;\le\; \min_i L_i(T) + \frac{\log N}{\eta}.$$
#
# If we paid $m$, the proof would end here. We pay $w \cdot \ell$, which is more by the
# **mixability gap** $\delta = w \cdot \ell - m$. Hence
# $R(T) \le (\log N)/\eta + \sum_t \delta(t)$.
#
# **Exercise 2.** Return $\delta$ for one round.


# %% tags=["exercise"]
def mixability_gap(weights, losses, eta):
    ### BEGIN SOLUTION
    return weights @ losses + np.log(weights @ np.exp(-eta * losses)) / eta
    ### END SOLUTION


# %% tags=["check"]
check("mixability_gap", mixability_gap)

# %% [markdown]
# **Predict.** Two experts have the losses 0 and 1. For which weights is $\delta$ largest, and for
# which is it 0? Hoeffding's lemma says that $\delta \le \eta/8$ always. Could 8 be improved?

# %% [markdown] tags=["answer"]
# It is 0 when all the weight is on one expert, and largest near an even split. For small $\eta$ it
# is about $\eta/2$ times the variance of the loss under $w$, which reaches $\eta/8$: the constant
# is tight. So a round costs only while the learner is undecided.

# %%
shares = np.linspace(0, 1, 101)
for eta, dash in ((0.1, "-"), (1, "--"), (4, ":")):
    gaps = [mixability_gap(np.array([w, 1 - w]), np.array([0.0, 1.0]), eta) for w in shares]
    plt.plot(shares, np.array(gaps) / eta, dash, label=f"η = {eta}")
plt.axhline(1 / 8, color="grey", label="Hoeffding's 1/8")
plt.gca().set(xlabel="weight on the expert that loses 0", ylabel="δ / η")
plt.legend()
plt.show()

# %% [markdown]
# Putting the two together,
#
# $$R(T) \le \frac{\log N}{\eta} + \frac{\eta T}{8}.$$
#
# The first term is the price of learning slowly. The second is the price of being jumpy.
#
# **Exercise 3.** Find on paper the $\eta$ that makes this bound least, and return it.


# %% tags=["exercise"]
def best_rate(n_experts, horizon):
    ### BEGIN SOLUTION
    return np.sqrt(8 * np.log(n_experts) / horizon)
    ### END SOLUTION


# %% tags=["check"]
check("best_rate", best_rate)

# %% [markdown]
# We rarely know $T$. So after $s$ rounds, use the rate that would be best if the game ended now.
# This *decreasing* rate costs a factor of 2 in the bound, and it is the package's `Hedge`. The two
# lines below should agree.

# %%
table = np.random.default_rng(0).random((50, 4))
learner = Hedge(4)
for losses in table:
    learner.update(losses)
print("yours:        ", softmin(table.sum(axis=0), best_rate(4, 50)))
print("the package's:", learner.weights)

# %% [markdown]
# ## 3. One end: a full adversary
#
# In `ExpertsAdversarial-v0` any losses are allowed. Its default adversary keeps the learner
# undecided for most of the game, and then lets one expert run away.
#
# If regret grows like $c\,T^a$, it is a line of slope $a$ on log–log axes.
#
# **Exercise 4.** Given arrays of sizes and of the values measured at them, return the exponent $a$
# of the least-squares line through their logarithms. `np.polyfit` will help.


# %% tags=["exercise"]
def exponent(sizes, values):
    ### BEGIN SOLUTION
    return np.polyfit(np.log(sizes), np.log(values), 1)[0]
    ### END SOLUTION


# %% tags=["check"]
check("exponent", exponent)

# %% [markdown]
# **Predict** the exponent in $T$ for Hedge and for FTL. And if the number of experts goes from 16
# to 256, by what factor should Hedge's regret grow?

# %% [markdown] tags=["answer"]
# 1/2 for Hedge, and 1 for FTL. With 16 times the experts, $\log N$ only doubles, so the regret
# grows by about $\sqrt{2}$.


# %%
def attacked(learner, n_experts, horizon):
    game = {"n_experts": n_experts, "horizon": horizon}
    return ee.simulate("ExpertsAdversarial-v0", learner, record=1, **game).final[0]


horizons = 10 ** np.arange(2, 6)
for name, marker in (("hedge", "o-"), ("ftl", "s--")):
    regrets = [attacked(name, 16, horizon) for horizon in horizons]
    plt.loglog(
        horizons, regrets, marker, label=f"{name}: exponent {exponent(horizons, regrets):.2f}"
    )
bound = ee.bounds.hedge_worst_case(ee.Unconstrained(16), horizons)
plt.loglog(horizons, bound, ":", color="grey", label="Hedge's bound")
plt.gca().set(xlabel="horizon T", ylabel="final regret")
plt.legend()
plt.show()
print("From 16 to 256 experts:", attacked("hedge", 256, 10_000) / attacked("hedge", 16, 10_000))

# %% [markdown]
# No learner can beat this order. If the losses are fair coins, every learner pays $T/2$ on average,
# while the luckiest of $N$ experts pays about $\sqrt{T \log N / 2}$ less.
#
# ## 4. The other end: I.I.D. with a gap
#
# Hedge was tuned for the worst case. Does it waste the chance when the data are easy?

# %%
easy = {"n_experts": 16, "gap": 0.1, "horizon": 3000, "runs": 200}
ee.plot_regret([ee.simulate("ExpertsIID-v0", name, **easy) for name in ("hedge", "ftl")])

# %% [markdown]
# It does not: the regret levels off. One game is noisy, so the height of the plateau has to be
# measured as an average.
#
# **Exercise 5.** Return Hedge's mean final regret in `ExpertsIID-v0`, over 200 games that are long
# enough to level off. With a gap $\Delta$, the best expert stands out after about
# $(\log N)/\Delta^2$ rounds; play ten times as many. A simulation's `.final` holds each game's last
# regret, and `record=1` saves memory by keeping nothing else.


# %% tags=["exercise"]
def plateau(n_experts, gap):
    ### BEGIN SOLUTION
    horizon = int(10 * np.log(n_experts) / gap**2)
    game = {"n_experts": n_experts, "gap": gap, "horizon": horizon}
    return ee.simulate("ExpertsIID-v0", "hedge", runs=200, record=1, **game).final.mean()
    ### END SOLUTION


# %% tags=["check"]
check("plateau", plateau)

# %% [markdown]
# **Predict.** A smaller gap makes each mistake cheaper, but the best expert harder to find. Which
# effect wins? What is the exponent of the plateau in $\Delta$?

# %% [markdown] tags=["answer"]
# About $(\log N)/\Delta^2$ rounds of doubt cost $\Delta$ each, so the plateau is of order
# $(\log N)/\Delta$: the exponent is −1.

# %%
gaps = np.array([0.05, 0.1, 0.2, 0.4])
for n_experts, marker in ((4, "o-"), (64, "s--")):
    heights = [plateau(n_experts, gap) for gap in gaps]
    label = f"N = {n_experts}: exponent {exponent(gaps, heights):.2f}"
    plt.loglog(gaps, heights, marker, label=label)
plt.gca().set(xlabel="gap Δ", ylabel="plateau")
plt.xticks(gaps, gaps)
plt.xticks([], minor=True)
plt.legend()
plt.show()

# %% [markdown]
# ## What to take away
#
# | data | the least regret possible, in order | Hedge |
# |---|---|---|
# | I.I.D. with a gap $\Delta$ | $(\log N)/\Delta$ | reaches it |
# | a full adversary | $\sqrt{T \log N}$ | reaches it |
#
# One algorithm with one rate is optimal at both ends. Real data are at neither, and Lab 3 asks what
# lies between.
#
# **If you have time.** `Hedge(16, rate=r)` uses $\eta = r \sqrt{(\log N)/s}$, and can be passed to
# `ee.simulate` in place of a name. Plot the final regret against $r$, from 0.1 to 30, at both ends.
# Which $r$ would you choose if you did not know the data?
