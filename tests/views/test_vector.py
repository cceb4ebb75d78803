import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from support import GAMES

ID = "ExpertsBall-v0"


def reported(infos):
    """What the masks say is there."""
    return {
        name: reported(value) if isinstance(value, dict) else (list(value[mask]), mask)
        for name, value in infos.items()
        if (mask := infos.get(f"_{name}")) is not None and mask.any()
    }


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("mode", AutoresetMode)
def test_the_native_vector_env_equals_gymnasiums(mode, game):
    native = gym.make_vec(ID, 3, autoreset_mode=mode, **game)
    sync = gym.make_vec(ID, 3, "sync", {"autoreset_mode": mode}, **game)
    assert native.metadata["autoreset_mode"] is mode
    assert native.observation_space == sync.observation_space
    np.testing.assert_equal(native.reset(seed=7), sync.reset(seed=7))
    native.action_space.seed(0)
    for t in range(12):
        actions = native.action_space.sample()
        ours, theirs = native.step(actions), sync.step(actions)
        np.testing.assert_equal((*ours[:4], reported(ours[4])), (*theirs[:4], reported(theirs[4])))
        mask = ours[2] & (mode is AutoresetMode.DISABLED) | (np.arange(3) == t)
        if mask.any():
            np.testing.assert_equal(
                *(envs.reset(options={"reset_mask": mask}) for envs in (native, sync))
            )


def test_a_vector_env_without_autoreset_refuses_a_finished_game():
    envs = gym.make_vec(ID, 2, horizon=1, autoreset_mode="disabled")
    envs.reset(seed=[4, None])
    envs.step(np.ones((2, 10)))
    with pytest.raises(gym.error.ResetNeeded):
        envs.step(np.ones((2, 10)))
