"""Replay a file through the match loop, with seeking and variable speed."""

from collections import defaultdict
from functools import cached_property
from pathlib import Path
from time import perf_counter
from typing import get_args

import numpy as np

from game.interpolation import clamp_value
from game.loop import MatchLoop
from game.match import Command, CommandName, Match
from game.match_setup import MatchSetup, Player
from game.names import get_guest_name
from game.recording.comparison import list_differences
from game.recording.setup_codec import decode_setup
from game.sources.replay import FrameSequence, ReplaySource, make_clip_sequence, make_recording_sequence
from game.sports import create_match, get_sport, list_sport_names, list_sports, load_sport_model
from game.sports.model_selection import select_clip_models, validate_model_kind
from recognizer.clip import Clip
from recognizer.errors import make_file_error
from recognizer.formats import is_recording, read_clip
from recognizer.formats.options import DEFAULT_READ_OPTIONS, ReadOptions
from recognizer.formats.players import get_player_model_kinds
from recognizer.formats.recording.reader import Recording, read_recording
from recognizer.protocols import Model

SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
SEEK_TIME_BUDGET_S = 0.03  # per call of `advance_time`, so that the window stays responsive during a seek
SEEK_BATCH_FRAMES = 20


class Playback:
    """A seekable replay. State is recomputed from the first frame, so seeking backward replaces `loop` and `match`.

    Args:
        setup: The setup of the replayed match.
        sequence: The frames and their playback times.
        recording: The recording that they come from, if any, whose commands are replayed too.
        has_model_override: Whether `setup` has a model that the user chose in place of the recorded ones.

    Attributes:
        position_s: The playback time that the match has reached, or is seeking to.
        speed: One of `SPEEDS`.
        is_paused: Whether `advance_time` leaves `position_s` unchanged.

    Raises:
        InputError: If `recording` has an unknown command.
    """

    def __init__(
        self,
        setup: MatchSetup,
        sequence: FrameSequence,
        recording: Recording | None = None,
        has_model_override: bool = False,
    ) -> None:
        self.has_model_override = has_model_override
        self.setup = setup
        self.sequence = sequence
        self.recording = recording
        self.is_paused = False
        self.speed = 1.0
        self.position_s = 0.0
        self._commands = _group_commands_by_frame(recording) if recording else {}
        self._restart_match()

    @property
    def match(self) -> Match:
        """The match as replayed so far."""
        return self.loop.match

    @property
    def duration_s(self) -> float:
        """The playback time of the last frame."""
        times_s = self.sequence.playback_times_s
        return float(times_s[-1]) if len(times_s) else 0.0

    @property
    def is_seeking(self) -> bool:
        """Whether the match has yet to reach `position_s`."""
        return not self.loop.finished and self._source.played_count < self._count_due_frames()

    @cached_property
    def differences(self) -> list[str]:
        """The result of `list_differences` for the whole replay; empty with no recording. `position_s` is unchanged."""
        if self.recording is None:
            return []
        is_at_end = self.loop.finished
        match = self.match if is_at_end else Playback(self.setup, self.sequence, self.recording).run_to_end()
        return list_differences(self.recording, match)

    def advance_time(self, elapsed_s: float) -> None:
        """Advance `position_s` unless paused or seeking, then process due frames for up to `SEEK_TIME_BUDGET_S`."""
        if not self.is_paused and not self.is_seeking and not self.loop.finished:
            self.position_s = min(self.position_s + elapsed_s * self.speed, self.duration_s)
        deadline_s = perf_counter() + SEEK_TIME_BUDGET_S
        while self.is_seeking and perf_counter() < deadline_s:
            end_index = min(self._source.played_count + SEEK_BATCH_FRAMES, self._count_due_frames())
            self.loop.process_frames(self._source.take_frames(end_index))

    def seek_to(self, position_s: float) -> None:
        """Set `position_s`, clamped to the duration. Later calls of `advance_time` bring the match to it."""
        self.position_s = clamp_value(position_s, 0.0, self.duration_s)
        if self._count_due_frames() < self._source.played_count:
            self._restart_match()

    def step_frames(self, frame_offset: int) -> None:
        """Pause, and seek by `frame_offset` frames. Frames that share a playback time count as one."""
        self.is_paused = True
        times_s = np.unique(np.append(self.sequence.playback_times_s, 0.0))
        index = np.searchsorted(times_s, self.position_s, side="right") - 1 + frame_offset
        self.seek_to(float(times_s[np.clip(index, 0, len(times_s) - 1)]))

    def change_speed(self, index_offset: int) -> None:
        """Move `speed` by `index_offset` entries of `SPEEDS`, stopping at either end."""
        self.speed = SPEEDS[min(max(SPEEDS.index(self.speed) + index_offset, 0), len(SPEEDS) - 1)]

    def run_to_end(self) -> Match:
        """Process all remaining frames at once, and return the match."""
        self.position_s = self.duration_s
        self.loop.process_frames(self._source.take_frames(len(self.sequence.playback_times_s)))
        return self.match

    def _count_due_frames(self) -> int:
        return self.sequence.count_frames_until(self.position_s)

    def _restart_match(self) -> None:
        self._source = ReplaySource(self.sequence)
        self.loop = MatchLoop(create_match(self.setup), self._source, commands=self._commands)


def open_playback(
    path: Path,
    sport: str | None = None,
    model_path: Path | None = None,
    read_options: ReadOptions = DEFAULT_READ_OPTIONS,
) -> Playback:
    """Open a recording with its own setup, or any other two-player file with the sport's default tuning.

    Args:
        path: A recording, or anything else that `read_clip` reads.
        sport: The sport's name. Required only if `infer_sport` cannot determine it; for a recording, it must match.
        model_path: A model in place of the recorded models or the sport's own. A puppet uses it only if it suits.
        read_options: The axes, units and frame rate of a file that is not a recording.

    Raises:
        InputError: If a file is invalid, the model is of the wrong kind, or the sport is unknown or contradicts the
            recording.
    """
    if not is_recording(path):
        clip = read_clip(path, read_options)
        if not (sport := sport or infer_sport(clip)):
            options = " or ".join(f"--sport {name}" for name in list_sport_names())
            raise make_file_error(path, f"does not specify its sport. Add {options}.")
        return make_clip_playback(clip, sport, load_sport_model(sport, model_path) if model_path else None, model_path)
    recording = read_recording(path)
    recorded_sport = recording.header.sport
    if sport not in (None, recorded_sport):
        raise make_file_error(path, f"is a match of {recorded_sport}, not {sport}")
    # `decode_setup` reports an unknown sport with the file's name.
    is_registered = recorded_sport in list_sport_names()
    model = load_sport_model(recorded_sport, model_path) if model_path and is_registered else None
    if model:
        validate_model_kind(get_sport(recorded_sport), model, recording.header.model_kind, path, model_path)
    return Playback(decode_setup(recording, model), make_recording_sequence(recording), recording, model is not None)


def infer_sport(clip: Clip) -> str | None:
    """Return the sport in the clip's metadata, or else the only sport whose actions it has labels for, or None."""
    labeled_actions = {label.action for label in clip.labels}
    candidates = [name for name in list_sport_names() if name == clip.extra.get("sport")]
    candidates = candidates or [sport.name for sport in list_sports() if sport.rules.actions & labeled_actions]
    return candidates[0] if len(candidates) == 1 else None


def make_clip_playback(clip: Clip, sport: str, model: Model | None = None, model_path: Path | None = None) -> Playback:
    """Replay a clip with the default tuning, no countdown, and the models that `select_clip_models` returns.

    Raises:
        InputError: If `sport` is not registered, `clip` does not have two players, or `model` is of the wrong kind.
    """
    definition, sequence = get_sport(sport), make_clip_sequence(clip)
    models, kinds = select_clip_models(definition, clip, model, model_path), get_player_model_kinds(clip)
    first, second = (
        Player(get_guest_name(index), models[index], clip.hands[index], model_kind=kinds[index]) for index in (0, 1)
    )
    setup = MatchSetup(sport, (first, second), definition.default_tuning, countdown=False)
    return Playback(setup, sequence)


def _group_commands_by_frame(recording: Recording) -> dict[int, list[Command]]:
    known_names: dict[str, CommandName] = {name: name for name in get_args(CommandName)}
    commands = defaultdict(list)
    for command in recording.commands:
        if command.name not in known_names:
            cause = f"has the unknown command {command.name!r}. Upgrade Counterpunch to play it."
            raise make_file_error(recording.path, cause)
        commands[command.frame_index].append(Command(known_names[command.name], command.player))
    return commands
