"""The playground in headless Chromium."""

import http.client
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from expert_envs import Unconstrained, simulate
from expert_envs.parts.adversaries.network import Home, TrainedAdversary, outline
from expert_envs.parts.adversaries.ranks import sizes

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
QUIET = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]

expect.set_options(timeout=90_000)  # A cold machine has kernels to compile.


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """The process and its port. Ctrl-C must stop it cleanly, after all its visitors."""
    command = [sys.executable, "-m", "expert_envs", "play", "--port", "0", "--no-browser"]
    folder = tmp_path_factory.mktemp("playground")
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=folder) as process:
        try:
            yield process, int(re.search(r"127\.0\.0\.1:(\d+)", process.stdout.readline())[1])
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 0
        finally:
            process.kill()


@pytest.fixture(scope="module")
def page(server):
    """The page, which must ask for nothing from anywhere else."""
    address, foreign = f"http://127.0.0.1:{server[1]}/", []
    with sync_playwright() as playwright:
        if not (CHROMIUM or Path(playwright.chromium.executable_path).exists()):
            pytest.skip("no Chromium is installed")
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.route(
            re.compile(f"^(?!{re.escape(address)})"),
            lambda route: (foreign.append(route.request.url), route.abort()),
        )
        page.goto(address)
        expect(page.locator("#score")).to_be_visible()
        yield page
        browser.close()
    assert foreign == []


def test_moving_the_radius_changes_n0(page):
    radius = page.get_by_role("slider").first
    expect(page.locator("#n0")).to_have_text("N0 = 2")
    expect(page.locator(".vega-embed")).to_have_count(5)
    radius.press("Home")
    expect(page.locator("#n0")).to_have_text("N0 = 1")
    expect(page.locator("#delta0")).to_have_text("Δ0 = 0.1")
    radius.press("End")
    expect(page.locator("#n0")).to_have_text("N0 = 1000")
    expect(page.locator(".python").first).to_contain_text("radius=1")
    alone = simulate("ExpertsAdversarial-v0", "hedge", n_experts=1000, horizon=2000)
    expect(page.locator("#regret-hedge")).to_have_text(f"{alone.final[0]:.1f}")


def test_playing_a_round_in_each_seat(page):
    page.get_by_role("button", name="Play the round").click()
    expect(page.locator("#clock")).to_have_text("Round 2")
    expect(page.locator("#score")).to_have_text("0.500")
    page.get_by_role("radio", name="adversary").click()
    expect(page.locator("#coming")).to_have_text("0.50 : 0.50")
    page.get_by_role("button", name="Expert 0 loses").click()
    expect(page.locator("#coming")).to_have_text("0.09 : 0.91")
    page.get_by_role("button", name="New game").click()
    expect(page.locator("#clock")).to_have_text("Round 1")


def test_an_impossible_centre_is_refused_and_can_be_mended(page):
    centre, refusal = page.get_by_role("textbox").first, page.locator(".refusal")
    centre.fill("0.2, 7")
    centre.press("Enter")
    expect(refusal).to_contain_text("from 0 to 1")
    centre.fill("0.2, 0.7")
    centre.press("Enter")
    expect(refusal).to_have_count(0)


def test_loading_a_trained_adversary(page, tmp_path):
    box = Unconstrained(3)
    seen, pushes, _ = sizes(box)
    layer = np.random.default_rng(0).normal(size=(seen + 1, pushes))
    foe = TrainedAdversary([layer], False, Home(repr(box), 3, outline(box), 100, 10.0))
    foe.save(tmp_path / "foe.npz")
    page.locator("input[type=file]").first.set_input_files(tmp_path / "foe.npz")
    expect(page.locator("#n0")).to_have_text("N0 = 3")
    expect(page.locator(".python").first).to_contain_text("adversary='foe.npz'")
    alone = simulate("ExpertsAdversarial-v0", "carl", n_experts=3, horizon=100, adversary=foe)
    expect(page.locator("#regret-carl")).to_have_text(f"{alone.final[0]:.1f}")


def test_only_this_computer_is_served(server):
    process, port = server
    sockets = psutil.Process(process.pid).net_connections()
    assert {tuple(s.laddr) for s in sockets if s.status == "LISTEN"} == {("127.0.0.1", port)}
    for headers, status in [
        ({"Host": f"localhost:{port}"}, 200),
        ({"Host": "elsewhere.test"}, 403),
        ({"Origin": "http://elsewhere.test"}, 403),
    ]:
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        connection.request("GET", "/", headers=headers)
        assert connection.getresponse().status == status
        connection.close()
