"""The package's machine code always matches its source."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import expert_agents

PROGRAM = """
from expert_agents.special import erfcx
from expert_agents.vectors import least
import numpy as np
print(least(np.array([1.0, 2.0])), sum(least.stats.cache_hits.values()))
"""


@pytest.fixture
def package(tmp_path):
    source, skipped = Path(expert_agents.__file__).parent, shutil.ignore_patterns("__pycache__")
    return Path(shutil.copytree(source, tmp_path / "expert_agents", ignore=skipped))


def run(package, program=PROGRAM, **variables):
    environment = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"} | variables
    command = [sys.executable, "-c", program]
    done = subprocess.run(command, cwd=package.parent, env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode().split()


def test_an_edited_helper_a_damaged_file_and_a_failed_write(package):
    assert run(package) == ["1.0", "0"]
    assert run(package) == ["1.0", "1"]
    helper = package / "jit" / "primitives.py"
    helper.write_text(helper.read_text("utf-8").replace('"minnum"', '"maxnum"'), "utf-8")
    assert run(package) == ["inf", "0"]
    (stored,) = package.rglob("*.nbc")
    stored.write_bytes(stored.read_bytes()[:500])
    assert run(package) == ["inf", "0"]
    stored.unlink()
    stored.mkdir()
    assert run(package) == ["inf", "0"]
    assert not list(package.rglob("*.draft"))


def test_kernels_run_as_python_when_numba_is_off(tmp_path):
    program = """
import gymnasium as gym
from expert_agents import learner_names
from expert_envs import simulate
for name in learner_names():
    print(simulate("ExpertsBall-v0", name, n_experts=2, horizon=9, runs=8, noise="beta").mean[-1])
print(simulate("ExpertsMixture-v0", "carl", horizon=9, adversary="split_escape").mean[-1])
env = gym.make("ExpertsGap-v0", seat="adversary")
env.reset(seed=1)
print(env.step([0.5] * 10)[1])
"""
    printed = []
    exec(program, {"print": printed.append})
    interpreted = run(tmp_path / "nothing", program, NUMBA_DISABLE_JIT="1")
    assert list(map(float, interpreted)) == pytest.approx(printed, abs=1e-9)
