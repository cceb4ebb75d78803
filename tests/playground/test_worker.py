import os
import threading

import pytest

from expert_envs.playground.background import _Unwanted
from expert_envs.playground.worker import in_worker


def test_work_is_done_in_another_process_and_its_errors_come_back():
    assert in_worker(os.getpid) != os.getpid()
    with pytest.raises(ValueError, match="invalid literal"):
        in_worker(int, "x")


def test_unwanted_work_is_not_started(tmp_path, monkeypatch):
    monkeypatch.setattr(threading.current_thread(), "should_exit", True, raising=False)
    with pytest.raises(_Unwanted):
        in_worker(os.mkdir, tmp_path / "started")
    assert not list(tmp_path.iterdir())
