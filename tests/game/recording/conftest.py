import pytest

from tests.game.recording.matches import record_bout


@pytest.fixture
def path(tmp_path):
    return tmp_path / "bout.match"


@pytest.fixture
def recorded_match(path):
    """The match that has been recorded to `path`."""
    return record_bout(path)
