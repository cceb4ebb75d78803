"""What the page works out, without a browser."""

import json
import socket
from dataclasses import replace

import numpy as np
import pytest

from expert_envs import Ball, Gap, Unconstrained
from expert_envs.cli import main
from expert_envs.parts.adversaries.network import Home
from expert_envs.parts.bounds import BOUNDS
from expert_envs.playground import charts, panels
from expert_envs.playground.contest import Contest, read_upload
from expert_envs.playground.duel import Duel
from expert_envs.playground.setting import KINDS, Setting, setting_of


def run(code):
    names = {}
    exec(code, names)
    return names


@pytest.mark.parametrize("kind", KINDS.values())
def test_the_code_shown_reproduces_the_contest(kind, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    contest = Contest(Setting(kind, 0.27, 8, "0.3 0.45, 0.8"), "random", horizon=100)
    repeated = run(contest.code())
    for shown, again in zip(contest.play(), repeated["results"], strict=True):
        assert (shown.regret == again.regret).all() and (shown.weights == again.weights).all()


@pytest.mark.parametrize("kind", KINDS.values())
@pytest.mark.parametrize("radius", [0, 1])
def test_both_ends_of_every_family_can_be_drawn(kind, radius):
    setting = Setting(kind, radius, 2)
    assert setting.staircase()[-radius, 1] == setting.constraint().hardness().n0 == 1 + radius
    contest = Contest(setting, bounds=tuple(BOUNDS), horizon=100)
    assert f"N0 = {1 + radius}" in panels.hardness_panel(setting).text
    rows = json.loads(charts.regret_chart(contest.play(), contest.bounds)._mime_()[1])["data"]
    assert {"Hedge", "FTRL-CARL", "minimax rate"} <= {row["name"] for row in rows["values"]}


@pytest.mark.parametrize("centre", ["0.5", "0.2, 0.4, 0.35", "0.9, 0.7, 0.6, 0.75"])
def test_the_mixtures_staircase_counts_every_expert(centre):
    family = Setting("mixture", 0, 20, centre)
    for radius, n0, delta0 in family.staircase()[::20]:
        hardness = replace(family, radius=radius).constraint().hardness()
        assert (n0, delta0) == (hardness.n0, pytest.approx(hardness.delta0))


def test_the_first_screen_tells_the_story():
    def final(radius):
        return [r.final.mean() for r in Contest(Setting(radius=radius)).play()]

    (hedge_0, carl_0), (hedge, carl), (hedge_1, carl_1) = map(final, (0, Setting.radius, 1))
    assert hedge > 1.3 * carl and hedge_0 < carl_0 and hedge_1 < carl_1


@pytest.mark.parametrize(
    "duel",
    [Duel("learner", "split_escape", (0.5, 0.35, 1) * 3), Duel("adversary", "carl", (0, 1, 1, 1))],
)
def test_the_code_shown_reproduces_the_duel(duel):
    repeated = run(duel.code())
    assert repeated["info"]["regret"] == duel.replay()[0][-1].regret
    assert repeated["par"] == pytest.approx(duel.par()[1][-1])


def test_a_duel_ends_and_the_optimum_can_be_matched():
    duel = Duel("adversary", "hedge")
    for move in [0, 1] * 3 + [0] * 9:
        duel = duel.after(move)
    assert duel.over and len(duel.moves) == 10
    assert duel.replay()[0][-1].regret == pytest.approx(duel.par()[1][-1])
    assert "Game over" in panels.duel_panel(duel).text


@pytest.mark.parametrize(
    ("change", "told"),
    [
        ({"learners": ()}, "at least one learner"),
        ({"learners": ("cover",)}, "must be 2"),
        ({"setting": Setting(centre="0.2, nan")}, "from 0 to 1"),
        ({"setting": Setting(centre="print('hello')")}, "from 0 to 1"),
        ({"setting": Setting(centre="")}, "from 0 to 1"),
        ({"setting": Setting(n_experts=10**6)}, "number of experts"),
    ],
)
def test_an_impossible_setting_gets_one_line(change, told):
    panel, refusal = panels.attempt(panels.contest_panel, replace(Contest(Setting()), **change))
    assert panel is None and told in refusal.text


def test_a_bad_files_name_stays_text():
    _, refusal = panels.attempt(read_upload, "<b>foe.npz", b"not an archive")
    assert "adversary file &lt;b&gt;foe.npz" in refusal.text


@pytest.mark.parametrize(
    "constraint",
    [
        Unconstrained(7),
        Gap(5, 0.1),
        Ball(np.linspace(0.3, 0.7, 10), 0.125, "l2"),
        Ball([0.3] * 2 + [0.8] * 98, 0.2),
    ],
    ids=repr,
)
def test_the_controls_find_a_trained_adversarys_game(constraint):
    found = setting_of(Home(repr(constraint), constraint.n_experts, [], 100, 1)).constraint()
    direction = np.cos(np.arange(constraint.n_experts))
    assert found.furthest(direction) == pytest.approx(constraint.furthest(direction), abs=1e-7)


def test_a_busy_or_impossible_port_gets_one_line(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main(["play", "--port", str(port), "--no-browser"]) == 1
    assert main(["play", "--port", "70000"]) == 1
    busy, impossible = capsys.readouterr().err.splitlines()
    assert f"cannot use port {port}" in busy and "port must be" in impossible
