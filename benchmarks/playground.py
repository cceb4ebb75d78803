"""How soon the playground answers a slider: python -m benchmarks.playground

Each time runs from a key press on the radius, in headless Chromium, to the frame after the one that
has the new regret. The first two moves, which may compile kernels, are not counted. The pauses
vary, so that some moves come while the minimax value is being worked out.
"""

import re
import shutil
import signal
import statistics
import subprocess
import sys

from playwright.sync_api import sync_playwright

PAUSES_MS = (3000, 3000, *range(400, 1600, 100))
QUIET = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
STOPWATCH = """() => {
    const regrets = () => document.querySelector("#regret-hedge")?.closest(".figures").innerText;
    const before = regrets();
    window.lap = new Promise(stop => addEventListener("keydown", event => {
        const done = () => stop(performance.now() - event.timeStamp);
        const watch = () => requestAnimationFrame(regrets() === before ? watch : done);
        watch();
    }, {once: true, capture: true}));
}"""


def seconds(address):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.goto(address)
        page.locator("#score").wait_for(timeout=120_000)
        for pause in PAUSES_MS:
            page.wait_for_timeout(pause)
            page.evaluate(STOPWATCH)
            page.get_by_role("slider").first.press("ArrowRight")
            yield page.evaluate("window.lap") / 1000
        browser.close()


def main():
    command = [sys.executable, "-m", "expert_envs", "play", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            times = list(seconds(re.search(r"http://[\d.]+:\d+", server.stdout.readline())[0]))[2:]
        finally:
            server.send_signal(signal.SIGINT)
    print(f"{len(times)} moves: median {statistics.median(times):.3f} s, most {max(times):.3f} s")


if __name__ == "__main__":
    main()
