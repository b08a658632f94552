"""Whole puppet matches recorded by release 0.1.0 (commit 8bfe0b2). Never regenerate them.

If a change to a sport fails these tests, put it behind a new tuning key, and append a migration with the legacy value.
"""

import lzma
from pathlib import Path

import pytest

from game.recording.comparison import list_differences
from game.recording.playback import open_playback

FIXTURE_DIRECTORY = Path(__file__).parent / "release-0.1.0"


@pytest.mark.parametrize("sport", ["boxing", "table-tennis"])
def test_match_recorded_by_the_release_recomputes_identically(path, sport):
    path.write_bytes(lzma.decompress((FIXTURE_DIRECTORY / f"{sport}.match.xz").read_bytes()))
    playback = open_playback(path)
    match = playback.run_to_end()
    assert (playback.recording.header.program_version, playback.recording.header.tuning_version) == (None, 1)
    assert match.finished and len(playback.recording.interactions) > 20
    assert list_differences(playback.recording, match) == []
