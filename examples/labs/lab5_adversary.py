# %% [markdown]
# # Lab 5: Be the adversary
#
# A bound says that no data can make the regret larger. How close can data come? Today you change
# seats. Once the learner is fixed, attacking it is a Markov decision process, and the total reward
# is the regret.
#
# **In about an hour you will**
# - attack Hedge by hand, and then find the best attack exactly, by dynamic programming;
# - compute the minimax value, the least regret that any learner can promise;
# - let a search find the flaw in a learner that looks safe, and exploit it yourself.
#
# You need Hedge from Lab 2. The last section, which is optional, needs the package's `rl` extra.
# Replace each `...`, and **predict** before you run.

# %% [markdown]
# **Your name:**

# %%
from functools import cache

import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np

import expert_envs as ee
from expert_envs.labs import check

# %% [markdown]
# ## 1. By hand
#
# There are two experts and 12 rounds. Your **move** is 0 or 1: that expert loses 1, and the other
# loses nothing. In the adversary's seat you observe the learner's weights first. An action has a
# number for each expert, from −1 for its lowest loss to 1 for its highest.

# %%
ENV = "ExpertsAdversarial-v0"
GAME = {"n_experts": 2, "horizon": 12}


def attack(moves):
    env = gym.make(ENV, seat="adversary", learner="hedge", **GAME)
    observation, _ = env.reset(seed=0)
    print("weights played   loser   reward   regret")
    for loser in moves:
        w0, w1 = observation[:2]
        observation, reward, _, _, info = env.step([-1, 1] if loser else [1, -1])
        print(f"  {w0:.2f}   {w1:.2f} {loser:8} {reward:9.3f} {info['regret']:8.3f}")


# %% [markdown]
# **Predict.** Which forces more regret: always hitting expert 0, or hitting the two in turn?

# %% [markdown] tags=["answer"]
# Taking turns, by 1.52 to 0.66. If one expert always loses, Hedge soon stops paying. If they take
# turns, Hedge always leans towards the one that is about to lose.

# %%
attack([0] * 12)
attack([0, 1] * 6)

# %% [markdown]
# **Exercise 1.** Neither is best. Study the rewards above: which moves earn, and which give some
# back? Find a list of 12 moves that comes within 5% of the most that can be forced.

# %% tags=["exercise"]
my_moves = [0, 1, 0, 1, 0, 1, 0, 1, 0, 0, 0, 0]  # SOLUTION

# %% tags=["check"]
check("my_moves", my_moves)

# %%
attack(my_moves)

# %% [markdown]
# ## 2. By dynamic programming
#
# There are $2^T$ sequences of moves, but Hedge cannot tell most of them apart. Its weights depend
# only on the number of rounds `played` and on expert 0's `lead`, $L_1 - L_0$. So the lead goes down
# by 1 when expert 0 loses, and up by 1 when expert 1 loses. We describe a learner by its weight on
# expert 0:


# %%
def hedge_weight(played, lead):
    eta = np.sqrt(8 * np.log(2) / max(played, 1))
    return 1 / (1 + np.exp(-eta * lead))


# %% [markdown]
# **Exercise 2.** The learner has the weight `w` on expert 0, and expert `loser` loses. Return your
# reward, the rise in regret: what the learner pays, less the rise in $\min(L_0, L_1)$.


# %% tags=["exercise"]
def rise(w, lead, loser):
    ### BEGIN SOLUTION
    paid = 1 - w if loser else w
    was_ahead = lead < 0 if loser else lead > 0
    return paid - was_ahead
    ### END SOLUTION


# %% tags=["check"]
check("rise", rise)

# %% [markdown]
# Let $V(s, d)$ be the most regret that you can still add after $s$ rounds, at a lead of $d$. Then
# $V(T, d) = 0$, and by Bellman's equation
#
# $$V(s, d) = \max_{\text{loser}} \big[\, \text{rise} + V(s + 1, \text{the new lead}) \,\big].$$
#
# **Exercise 3.** Return $V(0, 0)$ for a learner given as `weight(played, lead)`. It must cope with
# 100 rounds, so solve each position only once: fill a table from the last round backwards, or put
# `@cache` on a recursive function.


# %% tags=["exercise"]
def best_regret(weight, horizon):
    ### BEGIN SOLUTION
    @cache
    def value(played, lead):
        if played == horizon:
            return 0.0
        w = weight(played, lead)
        return max(rise(w, lead, i) + value(played + 1, lead + 2 * i - 1) for i in (0, 1))

    return value(0, 0)
    ### END SOLUTION


# %% tags=["check"]
check("best_regret", best_regret)

# %%
for horizon in (12, 100):
    theirs = ee.worst_case(ENV, "hedge", n_experts=2, horizon=horizon).regret
    bound = ee.bounds.hedge_worst_case(ee.Unconstrained(2), horizon)
    yours = best_regret(hedge_weight, horizon)
    print(f"T = {horizon}: yours {yours:.6f}, the package's {theirs:.6f}, the bound {bound:.2f}")

# %% [markdown]
# **Predict.** Sketch the size of the lead over the best game of 100 rounds. When does its pattern
# change, and why not earlier or later?

# %% [markdown] tags=["answer"]
# It stays at 0 or 1 for most of the game: each pair of rounds earns a little, because Hedge leans
# the wrong way. Then one expert runs away, and Hedge pays until it has followed. The escape earns
# more per round, but only once and only for a while, so it is kept for the last dozen rounds or so.

# %%
game = {"n_experts": 2, "horizon": 100}
optimum = ee.worst_case(ENV, "hedge", **game).adversary
played = ee.simulate(ENV, "hedge", adversary=optimum, history=True, **game)
figure, (top, bottom) = plt.subplots(2, sharex=True, layout="constrained")
top.plot(played.rounds, np.ptp(played.losses[0].cumsum(axis=0), axis=1))
top.set(ylabel="size of the lead", title="The best attack on Hedge")
ee.plot_regret(played, title="", ax=bottom)
plt.show()

# %% [markdown]
# ## 3. The best that any learner can do
#
# Is Hedge's worst case high, or is the game just hard? To find out, let the learner choose its
# weight $w$ as cleverly as you choose your move. With $U(T, d) = 0$,
#
# $$U(s, d) = \min_{w \in [0, 1]} \; \max_{\text{loser}}
#   \big[\, \text{rise} + U(s + 1, \text{the new lead}) \,\big].$$
#
# $U(0, 0)$ is the **minimax value**. One learner never has more regret, and no learner can promise
# less.
#
# **Exercise 4.** Return $U(0, 0)$, for up to 100 rounds and without the package's solvers. You need
# no search over $w$: the bracket is a rising line in $w$ for one move and a falling line for the
# other, and the two cross between 0 and 1.


# %% tags=["exercise"]
def least_regret(horizon):
    ### BEGIN SOLUTION
    @cache
    def least(played, lead):
        if played == horizon:
            return 0.0
        # The slopes are 1 and −1, so the lines cross at their mean, which is the same for every w.
        ends = [rise(0.5, lead, i) + least(played + 1, lead + 2 * i - 1) for i in (0, 1)]
        return sum(ends) / 2

    return least(0, 0)
    ### END SOLUTION


# %% tags=["check"]
check("least_regret", least_regret)

# %% [markdown]
# **Predict.** Over 100 rounds, is Hedge's worst case within 10% of the minimax value, or twice it,
# or ten times it? What does the minimax learner know that Hedge does not?

# %% [markdown] tags=["answer"]
# About twice: 7.8 against 4.0. Both grow like $\sqrt{T}$. The minimax learner knows the horizon, so
# it can ignore a small lead early on, and follow it ever more firmly as the end comes near.

# %%
for horizon in (12, 100):
    theirs = ee.minimax(ENV, n_experts=2, horizon=horizon).regret
    yours, hedge = least_regret(horizon), best_regret(hedge_weight, horizon)
    print(f"T = {horizon}: yours {yours:.6f}, the package's {theirs:.6f}, Hedge's {hedge:.2f}")

# %% [markdown]
# ## 4. Find a flaw by search
#
# **BOA** is a learner that forecasters use. It tunes its own rate from the losses that it has seen,
# so its weights depend on the whole past, and your table of positions is no use. Against the plan
# that is best against Hedge, it even does better than Hedge.
#
# `ee.search_adversary` assumes nothing about a learner. It plays a great many games, and keeps
# changing whichever losses have hurt the most so far.

# %%
game = {"n_experts": 2, "horizon": 200}
print("The minimax value:", round(ee.minimax(ENV, **game).regret, 1))
for name in ("hedge", "boa"):
    print(f"{name} against the script:", ee.simulate(ENV, name, **game).final[0].round(1))
foe = ee.search_adversary(ENV, "boa", budget=1, **game)
played = ee.simulate(ENV, "boa", adversary=foe, history=True, **game)
print("boa against the search:", played.final[0].round(1))
ee.plot_game(played)

# %% [markdown]
# **Explain** the picture. When does the regret start to climb, and where is BOA's weight then? What
# would Hedge have done at that moment?

# %% [markdown] tags=["answer"]
# One expert leads early, and BOA gives it nearly all the weight. The regret climbs from the round
# in which the other takes the lead, because BOA stays with the old leader for dozens of rounds.
# Hedge looks only at the totals, so it is back at an even split as soon as they are level.

# %% [markdown]
# **Exercise 5.** A search's answer is cluttered. Keep only its idea: return a simple table of
# losses, of shape `(horizon, 2)`, on which BOA's regret is at least **seven times** the minimax
# value, for horizons from 100 to 500. Try a table with
# `ee.simulate("ExpertsReplay-v0", "boa", losses=table)`.


# %% tags=["exercise"]
def my_attack(horizon):
    ### BEGIN SOLUTION
    losers = np.arange(horizon) >= horizon // 3
    return np.eye(2)[losers.astype(int)]
    ### END SOLUTION


# %% tags=["check"]
check("my_attack", my_attack)

# %%
table = my_attack(200)
results = [ee.simulate("ExpertsReplay-v0", name, losses=table) for name in ("hedge", "boa")]
ee.plot_regret(results, title="Your attack")

# %% [markdown]
# ## 5. Optional: by reinforcement learning
#
# When the losses are noisy, no fixed table will do: an attack has to react. A network can learn to.
# We try it on the game of 12 rounds, where we know the answer.
#
# PPO plays `n_steps` rounds in each of its games, makes `n_epochs` passes over them in batches of
# `batch_size`, and then plays again with the better policy. Rewards $k$ rounds ahead are discounted
# by `gamma` to the power $k$. The defaults of Stable-Baselines3 are `n_steps=2048`, `n_epochs=10`,
# `batch_size=64`, `gamma=0.99` and `learning_rate=3e-4`.
#
# **Predict.** `train` below runs 16 games at once, for 96,000 rounds in all. With the defaults, how
# many times is the policy improved? Which `gamma` makes the return equal to the regret?

# %% [markdown] tags=["answer"]
# One cycle takes 16 × 2048 = 32,768 rounds, so only three times, and each moves the policy only a
# little. The regret is the plain sum of the rewards, so `gamma` should be 1.


# %%
def train(seed=0, **settings):
    from stable_baselines3 import PPO

    games = ee.ExpertsVecEnv(ENV, 16, seat="adversary", learner="hedge", **GAME)
    return PPO("MlpPolicy", games, seed=seed, device="cpu", **settings).learn(96_000)


# %% [markdown]
# **Exercise, for no mark.** Call `train` with settings of your own, to get a model that forces at
# least 85% of the optimum. A few whole games in each cycle are enough, and so small a network can
# bear ten times the default learning rate. With batches of some hundreds and a few epochs, a run
# takes seconds.

# %% tags=["exercise"]
model = train(n_steps=48, batch_size=256, n_epochs=4, gamma=1, learning_rate=3e-3)  # SOLUTION

# %% tags=["check"]
check("model", model)

# %% [markdown]
# A trained model is an adversary like any other. Did it find the same plan as you? Where it plays
# perfectly, its line hides the optimum's.

# %%
optimum = ee.worst_case(ENV, "hedge", **GAME).adversary
rivals = {"taking turns": "alternate", "the optimum": optimum, "your network": model}
games = {name: ee.simulate(ENV, "hedge", adversary=foe, **GAME) for name, foe in rivals.items()}
ee.plot_regret(games, title="Three attacks on Hedge")

# %% [markdown]
# **Explain.** Suppose that a network fails to force much regret on a learner of yours. What has
# been proved about that learner? And if the network succeeds?

# %% [markdown] tags=["answer"]
# A failure proves nothing: the training may just have been poor. A success is a true lower bound on
# the worst case, up to sampling error. Only a theorem or an exact solution gives an upper bound.

# %% [markdown]
# ## What to take away
#
# - The best attack is not greedy. It keeps the race close, and spends its one escape at the end.
# - The minimax value is the yardstick: it tells a weak learner from a hard game.
# - An attack that is best against one learner says little about another. Search for each one's own.
# - Attacks bound the worst case from below, and theorems bound it from above.
#
# **If you have time.** Search for the flaws of `"squint"` and `"mlpol"`. Are they the same as
# BOA's? Then save an adversary with `foe.save("foe.npz")`, and load it in `expert-envs play`.
