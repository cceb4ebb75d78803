"""The package as a stranger gets it: an sdist, built into a wheel, run outside the checkout."""

import os
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
FOLDERS = {
    "agents": "expert_agents",
    "expert_envs": "expert_envs",
    "examples/labs": "expert_envs/labs/sources",
}
SCRIPT = """
import sys
for extra in ("torch", "stable_baselines3", "pettingzoo", "distributed", "marimo"):
    sys.modules[extra] = None
import agents, gymnasium as gym

env = gym.make("expert_envs:ExpertsBall-v0")
env.reset(seed=0)
env.step(env.action_space.sample())
assert not {"pandas", "matplotlib", "scipy.optimize"} & set(sys.modules)

import expert_agents, expert_envs.cli
print(agents.MINE, expert_agents.__file__, expert_envs.__file__)
assert expert_envs.cli.main(["demo"]) == 0
assert expert_envs.cli.main(["attack", "--train"]) == 1
"""


def test_the_wheel_is_complete_and_works_without_extras(tmp_path):
    source, site, home = (tmp_path / name for name in ("source", "site", "home"))
    litter = shutil.ignore_patterns(".*", "__*__", "build", "dist", "site", "*.egg-info")
    shutil.copytree(ROOT, source, ignore=litter)
    subprocess.run(
        [sys.executable, "-m", "build", "--no-isolation", source], check=True, capture_output=True
    )
    with tarfile.open(next(source.glob("dist/*.tar.gz"))) as sdist:
        shipped = {Path(*Path(name).parts[1:]) for name in sdist.getnames()}
    for folder in ("tests", "docs", "examples"):
        assert {file.relative_to(source) for file in (source / folder).rglob("*.*")} <= shipped
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        wheel.extractall(site)
    description = next(site.glob("*.dist-info/METADATA")).read_text("utf-8")
    assert "make demo" in description and not re.search(r"\]\((?!https:|#)", description)
    for folder, installed in FOLDERS.items():
        for file in (source / folder).rglob("*.*"):
            assert (site / installed / file.relative_to(source / folder)).is_file()

    # Not even root can make a cache folder where a file has its name.
    for package in site.rglob("__init__.py"):
        (package.parent / "__pycache__").touch()
    home.mkdir()
    (home / "agents.py").write_text("MINE = 'my own agents'")
    settings = {"PYTHONPATH": str(site), "HOME": str(home), "XDG_CACHE_HOME": str(home / "cache")}
    environment = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"} | settings
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT], cwd=home, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "my own agents" in done.stdout and done.stdout.count(str(site)) == 2
    assert "66.630" in done.stdout and (home / "demo.png").is_file()
    assert "expert-envs[rl]" in done.stderr
    assert list(home.rglob("*.nbc"))
