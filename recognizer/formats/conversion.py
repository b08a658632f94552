"""Apply the reading options to a parsed clip, and reject a result that the recognizer would misread."""

import logging
from collections.abc import Iterator
from itertools import compress

import numpy as np

from recognizer.clip import Clip
from recognizer.errors import InputError, make_file_error
from recognizer.formats.options import DEFAULT_READ_OPTIONS, ReadOptions
from recognizer.formats.players import get_puppet_indices
from recognizer.formats.registry import FormatReader
from recognizer.formats.validation import NoSkeletonError, find_missing_joint, validate_label_times
from recognizer.preprocessing import conventions
from recognizer.preprocessing.conventions import ConventionProblem
from recognizer.skeleton import FloatArray, IntArray, Joint

logger = logging.getLogger(__name__)

MAX_CHECKED_FRAMES = 1000  # evenly spaced, so that the geometric checks take constant time
MIN_RELIABLE_RATE_HZ = 9.5


def convert_parsed_clip(parsed_clip: Clip, reader: FormatReader, options: ReadOptions) -> Clip:
    """Return the clip that `reader` parsed, converted by `options`.

    Raises:
        NoSkeletonError: If no player has the joints that recognition requires.
        InputError: If the result has wrong units, axes or frame rate, or a label outside its frames. The message
            names the file and the options that read it.
    """
    if reader.is_native:
        return parsed_clip
    clip = options.convert_clip(parsed_clip, reader.time_unit)
    _validate_tracking(clip)
    checks_axes = not (reader.has_known_axes or options.accepts_any_orientation)
    if problems := _list_problems(clip, reader.time_unit, checks_axes):
        parsed_problems = _list_problems(parsed_clip, reader.time_unit, checks_axes)
        raise make_file_error(clip.name, _describe_problems(problems, parsed_problems, options))
    try:
        validate_label_times(clip)
        _validate_label_unit(parsed_clip, clip)
    except InputError as error:
        raise make_file_error(clip.name, error) from error
    if len(clip.time_s) > 2 and (rate_hz := 1 / np.median(np.diff(clip.time_s))) < MIN_RELIABLE_RATE_HZ:
        logger.warning("%s: has only %.2g frames a second, so fast actions will be missed.", clip.name, rate_hz)
    for joints, states in _sample_measured_players(clip) if checks_axes and not options.axes else ():
        if problem := conventions.find_side_on_problem(joints, states):
            logger.warning("%s: %s. If it should face the sensor, add %s.", clip.name, problem.cause, problem.option)
    return clip


def _validate_tracking(clip: Clip) -> None:
    tracked_mask = conventions.find_tracked_joints(clip.joints, clip.states).max(axis=0)
    if not tracked_mask.any():
        raise NoSkeletonError(clip.name, "has no tracked frame: every joint is NaN, zero or in state 0")
    missing_names = [find_missing_joint(list(compress(Joint, mask))) for mask in tracked_mask if mask.any()]
    if all(missing_names):
        raise NoSkeletonError(clip.name, f"never tracks {missing_names[0]}, which recognition requires")


def _validate_label_unit(parsed_clip: Clip, clip: Clip) -> None:
    """Reject labels that were in seconds while the frames were not, which conversion would squeeze into one frame."""
    was_compressed = parsed_clip.duration_s > 100 * clip.duration_s
    if was_compressed and clip.labels and all(0 < label.peak_s <= clip.duration_s / 1000 for label in clip.labels):
        raise InputError("every label falls on the first frame. Labels must be in the same unit as `time`.")


def _sample_measured_players(clip: Clip) -> Iterator[tuple[FloatArray, IntArray | None]]:
    """Yield the joints and states of each person whose depth was measured, and not estimated from an image."""
    if clip.model_kind != "skeleton":
        return
    sample = clip.select_frames(slice(None, None, 1 + len(clip.time_s) // MAX_CHECKED_FRAMES))
    for player in range(clip.player_count):
        if player not in get_puppet_indices(clip):
            yield sample.joints[:, player], None if sample.states is None else sample.states[:, player]


def _list_problems(clip: Clip, stored_time_unit: str, checks_axes: bool) -> list[ConventionProblem]:
    """Return the first problem of each kind, so that one message gives every option that the file requires."""
    players = list(_sample_measured_players(clip))
    problems_by_kind = (
        [conventions.find_timing_problem(clip.time_s, stored_time_unit)],
        [conventions.find_length_problem(*player) for player in players],
        [conventions.find_axes_problem(*player) for player in players if checks_axes],
    )
    return [next(filter(None, problems)) for problems in problems_by_kind if any(problems)]


def _describe_problems(
    problems: list[ConventionProblem], parsed_problems: list[ConventionProblem], options: ReadOptions
) -> str:
    """Give the causes in the converted clip, and the options that suit the clip as it was parsed."""
    causes = "; ".join(problem.cause for problem in problems)
    if options != DEFAULT_READ_OPTIONS:
        causes = f"with the given reading options, {causes}"
    fixes = [problem.conversion for problem in parsed_problems if not problem.option]
    if flags := " ".join(problem.option for problem in parsed_problems if problem.option):
        fixes.append(f"Read it with {flags}")
    return ". ".join([causes, *(fixes or ["Read it without them"])]) + "."
