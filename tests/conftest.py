import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
os.environ.setdefault("SDL_AUDIODRIVER", "dummy")

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")

SHARED_DIRECTORY = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The data directory next to the checkout. If it is missing, tests are skipped locally and fail in CI."""
    if not (SHARED_DIRECTORY / "corpus").is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("requires the corpus in ../shared/corpus")
    return SHARED_DIRECTORY


@pytest.fixture(scope="session")
def corpus(shared):
    return shared / "corpus"


@pytest.fixture(scope="session")
def pose_model_directory():
    """Where `counterpunch fetch-models` put the models. Without them, tests are skipped locally and fail in CI."""
    from game.sources.camera.model_store import get_model_directory, has_pose_models, has_pose_runtime

    if not (has_pose_runtime() and has_pose_models()):
        reason = "requires LiteRT and the pose models; run `counterpunch fetch-models`"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return get_model_directory()


@pytest.fixture
def pose_models(pose_model_directory, monkeypatch):
    """Makes the pose models available to the game and its subprocesses, despite the temporary home."""
    monkeypatch.setenv("COUNTERPUNCH_POSE_MODELS", str(pose_model_directory))
    return pose_model_directory


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A temporary `COUNTERPUNCH_HOME`, which isolates tests from the user's settings, profiles and recordings."""
    monkeypatch.setenv("COUNTERPUNCH_HOME", str(tmp_path / "home"))
    return tmp_path / "home"
