import copy
import pickle
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import expert_envs
from expert_agents import CARL
from expert_envs.registration import IDS
from expert_envs.views.rendering import picture, viewers

TABLES = ("ExpertsReplay-v0", "ExpertsForecast-v0")
SEATS = [(i, "learner") for i in IDS] + [(i, "adversary") for i in IDS if i not in TABLES]


@pytest.fixture(autouse=True)
def no_display():
    viewers.pyplot.switch_backend("agg")


def play(env, rounds, seed=0):
    env.reset(seed=seed)
    env.action_space.seed(seed)
    return [env.step(env.action_space.sample())[-1] for _ in range(rounds)]


def table(text):
    """The rows of a text frame, as name: (effective, weight, loss, mean, behind)."""
    return {
        line[2:17].strip(): (line[0] == "*", *map(float, line[17:].replace("█", "").split()))
        for line in text.splitlines()[2:-2]
    }


@pytest.mark.parametrize(("env_id", "seat"), SEATS)
def test_every_id_and_seat_renders_in_every_mode(env_id, seat, capsys):
    frames = {}
    for mode in ("rgb_array", "ansi", "human"):
        with gym.make(env_id, seat=seat, render_mode=mode) as env:
            regret = play(env, 3)[-1]["regret"]
            frames[mode] = env.render()
    assert frames["rgb_array"].shape == (picture.HEIGHT, picture.WIDTH, 3)
    assert frames["rgb_array"].dtype == np.uint8
    assert f"regret {regret:.3f}" in frames["ansi"]
    assert frames["human"] is None
    assert capsys.readouterr().out.endswith(frames["ansi"])


def test_gymnasium_accepts_every_mode():
    check_env(gym.make("ExpertsBall-v0", render_mode="rgb_array").unwrapped)


def test_text_shows_the_round_that_was_played():
    losses = [[0.25, 1, 0.5], [0.5, 0.75, 0]]
    env = gym.make("ExpertsReplay-v0", losses=losses, render_mode="ansi")
    env.reset()
    env.step([1, 0, 0])
    env.step([0.5, 0.2, 0.3])
    assert table(env.render()) == {
        "0": (True, 0.5, 0.5, 0.5, 0.25),
        "1": (True, 0.2, 0.75, 0.75, 1.25),
        "2": (True, 0.3, 0, 0, 0),
    }
    assert "Round 2 of 2" in env.render() and "regret 0.150" in env.render()


def test_bars_are_as_long_as_the_weights():
    env = gym.make("ExpertsIID-v0", n_experts=2, render_mode="rgb_array")
    env.reset(seed=0)
    env.step([0.75, 0.25])
    left, right = picture.WEIGHTS
    bars = env.render()[picture.TOP + picture.ROW_HEIGHT * np.array([1, 3]) // 2, left:right]
    assert (bars[0] == (0x00, 0x72, 0xB2)).all(axis=1).mean() == 0.75
    assert (bars[1] == (0xB0, 0xB0, 0xB0)).all(axis=1).mean() == 0.25


@pytest.mark.parametrize("radius", [0.1, 0.5])
def test_a_crowd_is_summed_up(radius):
    env = gym.make("ExpertsBall-v0", n_experts=1000, radius=radius, render_mode="ansi")
    env.reset(seed=0)
    env.step(np.where(np.arange(1000) == 777, 999.0, 1.0))
    rows = table(env.render())
    assert len(rows) == 11 and {"0", "1", "777"} <= rows.keys()
    assert rows["777"][:2] == (radius == 0.5, 0.5)
    assert rows["990 more"][1] == pytest.approx(990 / 1998, abs=5e-4)
    assert max(map(len, env.render().splitlines())) <= 80


def test_shuffled_experts_appear_as_the_learner_sees_them():
    settings = {"n_experts": 8, "gap": 0.5, "shuffle_experts": True, "render_mode": "ansi"}
    env = gym.make("ExpertsIID-v0", **settings)
    weights = np.arange(1, 9) / 36
    for seed in range(4):
        env.reset(seed=seed)
        info = env.step(weights)[-1]
        effective, shown, losses, means, _ = np.array(list(table(env.render()).values())).T
        assert shown == pytest.approx(weights, abs=5e-4)
        assert (losses == info["losses"]).all() and (means == info["means"]).all()
        assert (effective == (info["means"] == 0.25)).all()


@pytest.mark.parametrize("horizon", [1, 7, 1000])
def test_the_curve_holds_true_regrets_of_this_episode_only(horizon):
    env = gym.make("ExpertsBall-v0", horizon=horizon, render_mode="ansi")
    play(env, horizon, seed=1)
    regrets = np.array([0] + [info["regret"] for info in play(env, 2 * horizon // 3 + 1)])
    scene = env.unwrapped._screen._scene(0)
    assert scene.rounds[0] == 0 and scene.rounds[-1] == len(regrets) - 1
    assert scene.regrets == pytest.approx(regrets[scene.rounds], rel=1e-6)


def test_each_game_of_a_batch_has_the_frame_of_its_own_env():
    settings = {"horizon": 20, "render_mode": "rgb_array"}
    batch, single = (
        gym.make_vec("ExpertsBall-v0", 3, **settings),
        gym.make("ExpertsBall-v0", **settings),
    )
    batch.reset(seed=5)
    single.reset(seed=7)
    for action in np.random.default_rng(0).random((9, 3, 10)):
        batch.step(action)
        single.step(action[2])
    assert (batch.render()[2] == single.render()).all()
    assert (batch.render()[0] != single.render()).any()


def test_both_seats_open():
    env = expert_envs.parallel_env(n_experts=2, render_mode="ansi")
    env.reset(seed=0)
    env.step({"learner_0": [0.25, 0.75], "adversary_0": [1, -1]})
    assert [row[1::2] for row in table(env.render()).values()] == [(0.25, 0.5), (0.75, 0.1)]


@pytest.mark.parametrize("mode", ["rgb_array", "ansi", "human"])
def test_a_rendering_env_can_be_copied_in_mid_game(mode):
    env = gym.make("ExpertsMixture-v0", horizon=20, render_mode=mode)
    play(env, 5)
    env.render()
    twins = [copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    for each in (env, *twins):
        each.step(np.ones(5))
    assert all(np.array_equal(twin.render(), env.render()) for twin in twins)


def test_an_unused_screen_is_light():
    program = (
        "import pickle, sys, gymnasium as gym;"
        "env = gym.make('expert_envs:ExpertsBall-v0', horizon=10**9, render_mode='rgb_array');"
        "env.reset(); env.step(env.action_space.sample());"
        "print(len(pickle.dumps(env)) < 20_000, {'matplotlib', 'PIL'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "True set()\n"


def test_a_window_shows_the_picture_until_it_is_closed(monkeypatch):
    monkeypatch.setattr(viewers, "open_viewer", lambda: window)
    window = viewers.Window()
    human, recorded = (gym.make("ExpertsBall-v0", render_mode=m) for m in ("human", "rgb_array"))
    play(human, 2)
    play(recorded, 2)
    assert (window.image.get_array() == recorded.render()).all()
    human.close()
    assert not viewers.pyplot.fignum_exists(window.figure.number)


def test_a_terminal_is_redrawn_in_place(monkeypatch, capsys):
    monkeypatch.setattr(viewers, "open_viewer", viewers.Terminal)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    play(gym.make("ExpertsBall-v0", render_mode="human"), 1)
    first, second = capsys.readouterr().out.split("\x1b[J")[1:]
    assert first.count("\x1b[F") == first.count("\n") and second.startswith("Round 1")


def test_a_notebook_keeps_one_picture():
    from nbclient import execute
    from nbformat.v4 import new_code_cell, new_notebook

    program = (
        "import gymnasium as gym;"
        "env = gym.make('expert_envs:ExpertsBall-v0', render_mode='human');"
        "env.reset(); env.step(env.action_space.sample()); env.close()"
    )
    (output,) = execute(new_notebook(cells=[new_code_cell(program)]), timeout=300).cells[0].outputs
    assert "image/png" in output.data


def test_record_video(tmp_path):
    from moviepy import VideoFileClip

    env = gym.make("ExpertsBall-v0", horizon=14, render_mode="rgb_array")
    with gym.wrappers.RecordVideo(env, str(tmp_path / "video")) as env:
        learner = CARL(10)
        env.reset(seed=0)
        for _ in range(14):
            learner.update(env.step(learner.weights)[0])
    with VideoFileClip(next(tmp_path.glob("video/*.mp4"))) as clip:
        assert clip.size == [picture.WIDTH, picture.HEIGHT]
        assert clip.duration == pytest.approx(1, abs=0.1)


def test_the_manual_shows_the_frame_that_its_code_prints(capsys):
    manual = (Path(__file__).parents[3] / "docs" / "rendering.md").read_text("utf-8")
    exec(manual.split("```python\n")[1].split("```")[0], {})
    assert capsys.readouterr().out.strip() in manual
