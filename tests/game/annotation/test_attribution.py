from dataclasses import replace

import numpy as np
import pytest

from game.annotation.attribution import select_player_clips
from game.profiles import create_profile
from recognizer.errors import InputError
from tests.clip_factory import make_boxer_clip
from tests.game.recording.matches import make_bout_clip


def make_named_clip(*names, puppets=()):
    return replace(make_bout_clip(), name="+".join(names), extra={"names": list(names), "puppets": list(puppets)})


@pytest.mark.parametrize(
    ("names", "puppets", "side", "expected_index"),
    [
        (("Bob", "ANN"), [], None, 1),
        (("Bob", "Ann"), [], 1, 1),
        (("Ann", "Ann"), [], 2, 1),
        (("Bob", "Player 2"), [], 2, 1),
        (("Player 1", "Computer"), [1], None, 0),
    ],
)
def test_player_is_selected_by_name_and_then_by_side(names, puppets, side, expected_index):
    ((source, player_clip),) = select_player_clips([make_named_clip(*names, puppets=puppets)], "Ann", side)
    np.testing.assert_array_equal(player_clip.joints[:, 0], source.joints[:, expected_index])


@pytest.mark.parametrize(
    ("names", "puppets", "side", "pattern"),
    [
        (("Bob", "Computer"), [1], None, "names 'Bob', not --player 'Ann'"),
        (("Bob", "Computer"), [1], 1, "names 'Bob', not"),
        (("Bob", "Cy"), [], 2, "names 'Bob' and 'Cy', not"),
        (("Bob", "Player 2"), [], 1, "names 'Bob' at --side 1"),
        (("Bob", "Player 2"), [], None, r"Add --side 2\.$"),
        (("Ann", "Player 2"), [0], 2, "has 'Ann' as a puppet"),
    ],
)
def test_column_of_someone_else_is_rejected(names, puppets, side, pattern):
    with pytest.raises(InputError, match=pattern):
        select_player_clips([make_named_clip(*names, puppets=puppets)], "Ann", side)


def test_recordings_of_others_and_of_guests_are_skipped_with_a_warning(caplog):
    clips = [make_named_clip(name, "Computer", puppets=[1]) for name in ("Bob", "Ann", "Player 1")]
    assert [selected.source for selected in select_player_clips(clips, "Ann")] == [clips[1]]
    assert [message.split(":")[0] for message in caplog.messages] == ["Bob+Computer", "Player 1+Computer"]


def test_subject_is_a_name_only_if_a_profile_has_it():
    clips = [make_boxer_clip("bob")]
    assert len(select_player_clips(clips, "Ann")) == 1
    create_profile("Bob")
    with pytest.raises(InputError, match="names 'bob', not"):
        select_player_clips(clips, "Ann")
