import pytest

import expert_envs as ee
from expert_envs.experiments.attack import target
from expert_envs.experiments.training import model


@pytest.fixture(scope="package", autouse=True)
def small_budgets():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(target, "WORK", 1500)
        patch.setattr(model, "FITS", 150)
        yield


@pytest.fixture(scope="package")
def game():
    return {"means": [0.3, 0.4, 0.5], "radius": 0.2, "horizon": 20}


@pytest.fixture(scope="package")
def foe(small_budgets, game):
    return ee.train_adversary("ExpertsBall-v0", "hedge", steps=12_000, **game)
