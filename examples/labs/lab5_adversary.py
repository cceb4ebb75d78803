# %% [markdown]
# # Lab 5: Be the adversary
#
# A bound says that no data can make the regret larger. How close can data come? Today you change
# seats. Once the learner is fixed, attacking it is a Markov decision process, and the total reward
# is the regret.
#
# **In about an hour you will**
# - attack Hedge by hand;
# - find the best attack exactly, by dynamic programming;
# - train a network to attack with PPO, and mark it against the exact answer.
#
# You need Hedge from Lab 2, and the package's `rl` extra for the last part. Replace each `...`, and
# **predict** before you run.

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
    return solve(weight, horizon)(0, 0)[0]


def solve(weight, horizon):
    @cache
    def value_and_move(played, lead):
        if played == horizon:
            return 0.0, None
        w = weight(played, lead)
        return max(
            (rise(w, lead, loser) + value_and_move(played + 1, lead + 2 * loser - 1)[0], loser)
            for loser in (0, 1)
        )

    return value_and_move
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
# **Exercise 4.** Return the list of moves that reaches this value. Start at $(0, 0)$, and always
# take a move that attains the maximum in Bellman's equation.


# %% tags=["exercise"]
def best_moves(weight, horizon):
    ### BEGIN SOLUTION
    value_and_move, lead, moves = solve(weight, horizon), 0, []
    for played in range(horizon):
        moves.append(value_and_move(played, lead)[1])
        lead += 2 * moves[-1] - 1
    return moves
    ### END SOLUTION


# %% tags=["check"]
check("best_moves", best_moves)

# %% [markdown]
# **Predict.** Sketch the size of the lead over the best game of 100 rounds. When does its pattern
# change, and why not earlier or later?

# %% [markdown] tags=["answer"]
# It stays at 0 or 1 for most of the game: each pair of rounds earns a little, because Hedge leans
# the wrong way. Then one expert runs away, and Hedge pays until it has followed. The escape earns
# more per round, but only once and only for a while, so it is kept for the last dozen rounds or so.

# %%
moves = np.array(best_moves(hedge_weight, 100))
figure, (top, bottom) = plt.subplots(2, sharex=True, layout="constrained")
top.plot(np.arange(1, 101), np.abs(np.cumsum(2 * moves - 1)))
top.set(ylabel="size of the lead", title="The best attack on Hedge")
ee.plot_regret(
    ee.simulate("ExpertsReplay-v0", "hedge", losses=np.eye(2)[moves]), title="", ax=bottom
)
plt.show()

# %% [markdown]
# ## 3. By reinforcement learning
#
# With $N$ experts there are about $T^N$ positions, and tables give out. A network can still learn
# to attack. We try it first on the game of 12 rounds, where we know the answer.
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
# **Exercise 5.** Call `train` with settings of your own, to get a model that forces at least 85% of
# the optimum. A few whole games in each cycle are enough, and so small a network can bear ten times
# the default learning rate. With batches of some hundreds and a few epochs, a run takes seconds.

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
# `ee.train_adversary` has a tuned recipe for any learner and any constraint. It first teaches the
# network to imitate a script much like your plan, called split and escape, and goes on from there
# with PPO. Here it meets a game that is far too large for a table: ten experts in a ball, with
# noise. The report comes from fresh games.

# %%
ball = {"means": np.linspace(0.3, 0.7, 10), "radius": 0.1, "horizon": 100}
foe = ee.train_adversary("ExpertsBall-v0", "hedge", steps=50_000, **ball)
print(foe.report)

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
# - Exact answers to small games are how to tell whether reinforcement learning has worked.
# - Attacks bound the worst case from below, and theorems bound it from above.
#
# **If you have time.** Write follow the leader as a `weight(played, lead)`, and solve for its worst
# case. Then save your last adversary with `foe.save("foe.npz")`, and load it in `expert-envs play`.
