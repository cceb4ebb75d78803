import pytest

from expert_envs import search_adversary

# No game here is a default of the page's controls.
GAMES = {
    "ExpertsIID-v0": {"n_experts": 4, "noise": "beta"},
    "ExpertsBall-v0": {"means": [0.3, 0.35, 0.5, 0.9], "radius": 0.125, "metric": "l2"},
    "ExpertsAdversarial-v0": {"n_experts": 3},
    "ExpertsMixture-v0": {"noise": "none"},
    "ExpertsGap-v0": {"n_experts": 6, "gap": 0.15},
    "Experts-v0": {"n0": 2, "delta0": 0.2},
}


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """A file from each id that has an adversary's seat, and the game that it was made for."""
    folder, files = tmp_path_factory.mktemp("adversaries"), {}
    for horizon, (env_id, own) in enumerate(GAMES.items(), 31):
        path, game = folder / f"{env_id}.npz", {"env_id": env_id, "horizon": horizon, **own}
        search_adversary(learner="hedge", budget=0.02, **game).save(path)
        files[path] = game
    return files


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run code that the page shows, and return its names."""
    monkeypatch.chdir(tmp_path)

    def run(code):
        exec(code, names := {})
        return names

    return run
