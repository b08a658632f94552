"""Convert a `MatchSetup` to and from a recording's header and model files."""

from datetime import datetime
from functools import cache
from io import BytesIO

import msgspec

from game import __version__
from game.match_setup import MatchSetup, Player
from game.sports import get_sport, list_sport_names
from recognizer.errors import make_file_error
from recognizer.formats.recording.reader import Recording
from recognizer.formats.recording.schema import RecordedPlayer, RecordingHeader
from recognizer.formats.structs import encode_struct
from recognizer.models import load_model
from recognizer.protocols import Model
from recognizer.skeleton import Hand


def encode_setup(setup: MatchSetup, started: datetime) -> tuple[RecordingHeader, list[bytes]]:
    """Return the header of a recording and the bytes of its model files. A shared model is stored once."""
    first_model, second_model = (player.model for player in setup.players)
    models = [first_model] if first_model is second_model else [first_model, second_model]
    first, second = (
        RecordedPlayer(player.name, player.hand, player.puppet, min(index, len(models) - 1), player.model_kind)
        for index, player in enumerate(setup.players)
    )
    header = RecordingHeader(
        sport=setup.sport,
        players=(first, second),
        actions=tuple(action for action in first_model.actions if action in second_model.actions),
        tuning=encode_struct(setup.tuning),
        seed=setup.seed,
        countdown=setup.countdown,
        timing_offset_s=setup.timing_offset_s,
        started=started.astimezone().replace(microsecond=0),
        program_version=__version__,
        tuning_version=get_sport(setup.sport).tuning_version,
    )
    return header, list(map(_serialize_model, models))


def decode_setup(recording: Recording, model: Model | None = None) -> MatchSetup:
    """Return the recorded setup. If `model` is given, it replaces the recorded model of each player it suits.

    Raises:
        InputError: If the sport is not registered, or a recorded model or the tuning is invalid.
    """
    header = recording.header
    if header.sport not in list_sport_names():
        cause = f"is a match of the unknown sport {header.sport!r}. Upgrade Counterpunch to play it."
        raise make_file_error(recording.path, cause)
    definition = get_sport(header.sport)

    @cache  # players who shared a model still do
    def load_recorded_model(model_index: int) -> Model:
        return load_model(f"{recording.path} (its model)", BytesIO(recording.models[model_index]))

    def decode_player(player: RecordedPlayer) -> Player:
        override = model if model and definition.accepts_model(model, player.model_kind) else None
        player_model = override or load_recorded_model(player.model_index)
        hand: Hand = "left" if player.hand == "left" else "right"
        return Player(player.name, player_model, hand, player.is_puppet, player.model_kind)

    first, second = map(decode_player, header.players)
    try:
        tuning = definition.decode_recorded_tuning(header.tuning, header.tuning_version)
    except msgspec.ValidationError as error:
        raise make_file_error(recording.path, f"invalid `tuning`: {error}") from error
    return MatchSetup(header.sport, (first, second), tuning, header.seed, header.countdown, header.timing_offset_s)


def _serialize_model(model: Model) -> bytes:
    buffer = BytesIO()
    model.write_to(buffer)
    return buffer.getvalue()
