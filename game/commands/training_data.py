"""Read the clips that the arguments of `train` and `evaluate` name."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from recognizer.clip import Clip
from recognizer.errors import InputError
from recognizer.formats import read_clips
from recognizer.formats.options import ReadOptions
from recognizer.methods import list_labeled_actions
from recognizer.training.labels import make_negative_clip, select_labeled_clips, warn_about_unscored_confusions


class TrainingData(NamedTuple):
    """The clips that have label data, and the actions to learn from them.

    Attributes:
        datasets: Target clips, including negatives, by directory name, or by directory path where names collide.
        source_clips: Clips of the source domain.
        actions: The requested actions, or else every labeled one.
    """

    datasets: dict[str, list[Clip]]
    source_clips: list[Clip]
    actions: list[str]

    @property
    def target_clips(self) -> list[Clip]:
        return [clip for clips in self.datasets.values() for clip in clips]


def read_training_data(
    data_paths: Sequence[Path],
    source_paths: Sequence[Path] | None,
    negative_paths: Sequence[Path] | None,
    actions: Sequence[str] | None,
    read_options: ReadOptions,
) -> TrainingData:
    """Read DATA, `--source` and `--negatives`. A file that is in both DATA and `--negatives` is a negative.

    Raises:
        InputError: If a file is invalid, one of `actions` has no label, or a negative has a label of one.
    """
    read_path = partial(read_clips, options=read_options, cache={})
    negatives = _read_clips_by_directory(negative_paths or (), read_path)
    negative_files = {Path(clip.name).resolve() for clips in negatives.values() for clip in clips}
    clips_by_directory = {
        directory: select_labeled_clips([clip for clip in clips if Path(clip.name).resolve() not in negative_files])
        for directory, clips in _read_clips_by_directory(data_paths, read_path).items()
    }
    labeled_clips = [clip for clips in clips_by_directory.values() for clip in clips]
    labeled_actions = list_labeled_actions(labeled_clips)
    actions = list(dict.fromkeys(actions or labeled_actions))
    if unknown_actions := set(actions).difference(labeled_actions):
        raise InputError(
            f"--action {min(unknown_actions)} has no labels in DATA. Choose from {', '.join(labeled_actions)}."
        )
    warn_about_unscored_confusions(labeled_clips, actions)
    for directory, clips in negatives.items():
        clips_by_directory.setdefault(directory, []).extend(make_negative_clip(clip, actions) for clip in clips)
    names = [directory.name for directory in clips_by_directory]
    datasets = {
        directory.name if names.count(directory.name) == 1 else str(directory): clips
        for directory, clips in clips_by_directory.items()
        if clips
    }
    source_clips = [clip for path in source_paths or () for clip in read_path(path)]
    return TrainingData(datasets, select_labeled_clips(source_clips), actions)


def _read_clips_by_directory(paths: Sequence[Path], read_path: Callable[[Path], list[Clip]]) -> dict[Path, list[Clip]]:
    clips_by_directory: dict[Path, list[Clip]] = {}
    for path in dict.fromkeys(paths):
        directory = (path if path.is_dir() else path.parent).resolve()
        clips_by_directory.setdefault(directory, []).extend(read_path(path))
    return clips_by_directory
