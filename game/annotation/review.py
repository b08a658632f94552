"""A review session: a file's clip, its editable labels and model scores, and the saving of corrections."""

from dataclasses import replace
from itertools import count
from pathlib import Path

from game.annotation.editing import LabelEditor
from game.annotation.merging import merge_labels
from game.annotation.uncertainty import compute_score_curves
from game.paths import get_data_directory
from game.recording.playback import infer_sport
from game.recording.setup_codec import decode_setup
from game.sports import get_sport
from game.sports.model_selection import select_clip_models, validate_model_kind
from recognizer.clip import Clip, Label
from recognizer.errors import InputError, make_file_error
from recognizer.evaluation.ground_truth import find_rule_set
from recognizer.events import Action, Outcome
from recognizer.formats import is_recording, read_clip, resolve_single_source
from recognizer.formats.corrections import apply_corrections, get_corrections_path, save_corrections
from recognizer.formats.locking import lock_file
from recognizer.formats.npz import write_npz
from recognizer.formats.options import DEFAULT_READ_OPTIONS, ReadOptions
from recognizer.formats.recording.conversion import make_detection_label
from recognizer.formats.recording.reader import read_recording
from recognizer.models import load_model
from recognizer.pipeline import detect
from recognizer.protocols import Model

# Offered when neither a model nor the file names any action.
DEFAULT_ACTIONS = (Action.PUNCH_LEFT, Action.PUNCH_RIGHT, Action.DEFEND, Action.FOREHAND, Action.BACKHAND, Action.SERVE)


class ReviewSession:
    """A skeleton file opened for the correction of its labels.

    A file with no label data starts with the model's detections.

    Args:
        path: A skeleton file, or a directory that contains exactly one.
        sport: The sport whose shipped model scores the clip; inferred from the clip by default.
            A recording is scored by its own models.
        model_path: A model file that overrides both.
        read_options: The axes, units and frame rate of a file that is not a recording.

    Attributes:
        path: The file that was opened.
        clip: Its contents, with the initial labels.
        scores: The models' score curves; empty if there is no model.
        editor: Holds the current labels.
        actions: The actions that the user can label.
        saved_path: The file that `save_labels` last wrote, if any.
        copy_reason: Why `saved_path` is a copy of the clip in the data directory, if it is one.

    Raises:
        InputError: If the file or the model cannot be read, or the model is of the wrong kind.
    """

    def __init__(
        self,
        path: Path,
        sport: str | None = None,
        model_path: Path | None = None,
        read_options: ReadOptions = DEFAULT_READ_OPTIONS,
    ) -> None:
        self.path = resolve_single_source(path)
        clip = read_clip(self.path, read_options)
        models = _load_player_models(self.path, clip, sport, model_path)
        self.clip = _label_with_models(clip, models) if models and not clip.has_label_data else clip
        self.scores = compute_score_curves(self.clip, models)
        model_actions = [action for model in models for action in model.actions]
        self.editor = LabelEditor(self.clip, find_rule_set({*model_actions, *(label.action for label in clip.labels)}))
        actions = [*model_actions, *(label.action for label in self.editor.labels), *sorted(clip.scored - set(Outcome))]
        self.actions: tuple[str, ...] = tuple(dict.fromkeys(actions)) or DEFAULT_ACTIONS
        self.saved_path: Path | None = None
        self.copy_reason: str | None = None
        self._saved_labels = self.editor.labels
        self._has_unsaved_detections = not clip.labels and bool(self.clip.labels)

    @property
    def is_saved_as_copy(self) -> bool:
        """Whether `saved_path` is a copy of the clip in the data directory."""
        return self.copy_reason is not None

    @property
    def has_unsaved_changes(self) -> bool:
        """Whether the labels differ from those that were last loaded or saved."""
        return self.editor.labels != self._saved_labels

    def save_labels(self) -> None:
        """Write the corrections beside `path`, merged with any that another review has saved.

        If they conflict or cannot be written, this and every later save goes to a corrected clip in the data directory.

        Raises:
            InputError: If neither can be written.
        """
        if self.is_saved_as_copy and self.saved_path:
            write_npz(self.editor.make_corrected_clip(), self.saved_path)
        else:
            try:
                self._merge_corrections()
            except InputError as error:
                self._save_copy(reason=str(error))
        self._saved_labels, self._has_unsaved_detections = self.editor.labels, False

    def _merge_corrections(self) -> None:
        corrections_path = get_corrections_path(self.path)
        with lock_file(corrections_path):
            labels: tuple[Label, ...] | None = self.editor.labels
            if corrections_path.exists():
                stored = self.editor.get_editable_labels(apply_corrections(self.clip, self.path))
                # The other review may have started from another model's detections, or from none.
                is_unrelated = self._has_unsaved_detections and stored and set(stored).isdisjoint(self._saved_labels)
                labels = None if is_unrelated else merge_labels(self._saved_labels, self.editor.labels, stored)
            if labels is None:
                raise make_file_error(corrections_path.name, "another review has changed the same labels")
            save_corrections(self.editor.make_corrected_clip(labels), self.path)
        self.saved_path = corrections_path

    def _save_copy(self, reason: str) -> None:
        directory = get_data_directory() / "reviewed"
        with lock_file(directory):
            copy_path = _find_unused_path(directory, self.path.resolve().stem)
            write_npz(self.editor.make_corrected_clip(), copy_path)
        self.saved_path, self.copy_reason = copy_path, reason.rstrip(".")


def _load_player_models(path: Path, clip: Clip, sport: str | None, model_path: Path | None) -> list[Model]:
    """Return a model for each player, or an empty list if the sport is unknown."""
    model = load_model(model_path) if model_path else None
    if is_recording(path) and not model:
        return [player.model for player in decode_setup(read_recording(path)).players]
    if sport := sport or infer_sport(clip):
        return select_clip_models(get_sport(sport), clip, model, model_path)
    if not model:
        return []
    validate_model_kind(None, model, clip.model_kind, path, model_path)
    return [model] * clip.player_count


def _label_with_models(clip: Clip, models: list[Model]) -> Clip:
    labels = (make_detection_label(segment, clip.time_s, clip.time_s) for segment in detect(clip, models).segments)
    scored = frozenset.intersection(*(frozenset(model.actions) for model in models))
    return replace(clip, labels=tuple(labels), scored=scored)


def _find_unused_path(directory: Path, stem: str) -> Path:
    paths = (directory / (f"{stem}-{number}.npz" if number > 1 else f"{stem}.npz") for number in count(1))
    return next(path for path in paths if not path.exists())
