"""Read clips from skeleton files in any registered format. docs/formats.md describes each format."""

import logging
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

import numpy as np

from recognizer.clip import Clip
from recognizer.errors import make_file_error
from recognizer.formats.conversion import convert_parsed_clip
from recognizer.formats.corrections import apply_corrections
from recognizer.formats.options import DEFAULT_READ_OPTIONS, ReadOptions
from recognizer.formats.players import remove_puppets
from recognizer.formats.recording.schema import RECORDING_SUFFIX
from recognizer.formats.registry import FormatReader, find_reader, list_readers
from recognizer.formats.validation import NoSkeletonError

logger = logging.getLogger(__name__)

CORRECTIONS_PATTERN = "*.labels.json"
MAX_LISTED_NAMES = 5


class _ClipSource(NamedTuple):
    """A file or directory that stores one clip, and its reader."""

    path: Path
    reader: FormatReader


def read_clip(path: Path | str, options: ReadOptions = DEFAULT_READ_OPTIONS) -> Clip:
    """Read one clip, including any puppets, and apply the label corrections saved for it.

    Args:
        path: A skeleton file, a G3D take, or a directory that contains exactly one of these.
        options: The file's axes, units and frame rate.

    Raises:
        InputError: If `path` is unreadable, invalid, or contains any other number of clips.
    """
    return _read_source(_find_single_source(Path(path)), options)


def read_clips(
    path: Path | str,
    puppets: bool = False,
    options: ReadOptions = DEFAULT_READ_OPTIONS,
    cache: dict[Path, Clip] | None = None,
) -> list[Clip]:
    """Read one file, or every clip in a directory, and apply saved label corrections.

    In a directory of several clips, a clip without a person is skipped with a logged warning. Other warnings list
    the subdirectories and files that were not read.

    Args:
        path: A skeleton file, a G3D take, or a directory of these.
        puppets: Keep puppet columns. They are removed by default, because they must not become training data.
        options: The files' axes, units and frame rate.
        cache: Clips by resolved path. Calls with equal `options` can share it, so that no video is tracked twice.

    Raises:
        InputError: If a file is unreadable or invalid, or if no clip contains a person.
    """
    sources = _find_sources(Path(path))
    clips, cache = [], {} if cache is None else cache
    for source in sources:
        try:
            if (key := source.path.resolve()) not in cache:
                cache[key] = _read_source(source, options)
            clip = cache[key]
            clips.append(clip if puppets else remove_puppets(clip))
        except NoSkeletonError as error:
            if len(sources) == 1:
                raise
            logger.warning("%s. Skipped.", error)
    if not clips:
        raise make_file_error(path, "contains no clip with a person")
    return clips


def resolve_single_source(path: Path) -> Path:
    """Return the file or directory that `read_clip(path)` reads.

    Raises:
        InputError: If `path` has no registered format or does not contain exactly one clip.
    """
    return _find_single_source(path).path


def is_recording(path: Path) -> bool:
    """Return whether `path` has the suffix of a match recording."""
    return path.suffix.lower() == RECORDING_SUFFIX


def _read_source(source: _ClipSource, options: ReadOptions) -> Clip:
    # Out-of-range values become untracked joints or fail validation, so NumPy need not warn about them.
    with np.errstate(all="ignore"):
        clip = convert_parsed_clip(source.reader.read_clip(source.path), source.reader, options)
        return apply_corrections(clip, source.path)


def _find_single_source(path: Path) -> _ClipSource:
    sources = _find_sources(path)
    if len(sources) > 1:
        raise make_file_error(path, f"contains {len(sources)} clips. Name one, such as {sources[0].path}.")
    return sources[0]


def _find_sources(path: Path) -> list[_ClipSource]:
    try:
        sources = _scan_directory(path) if path.is_dir() else [_detect_file(path)]
    except OSError as error:
        raise make_file_error(error.filename or path, error) from error
    if not sources:
        raise make_file_error(path, "contains no clips")
    return sources


def _detect_file(path: Path) -> _ClipSource:
    if reader := find_reader(path):
        return _ClipSource(path, reader)
    if not path.exists():
        raise make_file_error(path, "no such file or directory")
    suffixes = ", ".join(dict.fromkeys(suffix for reader in list_readers() for suffix in reader.suffixes))
    raise make_file_error(path, f"is not a skeleton file. The supported suffixes are {suffixes}; see docs/formats.md.")


def _scan_directory(directory: Path) -> list[_ClipSource]:
    """Return `directory` itself if it is one clip, or else its clip files followed by its clip directories."""
    for reader in list_readers():
        if clip_directory := reader.resolve_directory(directory):
            return [_ClipSource(clip_directory, reader)]
    sources = []
    for path in sorted(directory.iterdir()):
        file_reader = find_reader(path) if path.is_file() and not path.name.startswith(".") else None
        if file_reader and file_reader.is_clip_file(path):
            sources.append(_ClipSource(path, file_reader))
    for reader in list_readers():
        sources += [_ClipSource(path, reader) for path in reader.find_directories(directory)]
    _warn_about_skipped_entries(directory, sources)
    return sources


def _warn_about_skipped_entries(directory: Path, sources: list[_ClipSource]) -> None:
    patterns = [".*", CORRECTIONS_PATTERN, *(item for reader in list_readers() for item in reader.companion_patterns)]
    used_names = {source.path.relative_to(directory).parts[0] for source in sources}
    skipped_paths = [
        path
        for path in sorted(directory.iterdir())
        if path.name not in used_names and not any(fnmatch(path.name.lower(), pattern) for pattern in patterns)
    ]
    for is_directory, description in (
        (True, "subdirectories, which are read only when named"),
        (False, "files in no readable skeleton format"),
    ):
        if names := [path.name for path in skipped_paths if path.is_dir() == is_directory]:
            remainder = f" and {len(names) - MAX_LISTED_NAMES} more" if len(names) > MAX_LISTED_NAMES else ""
            logger.warning(
                "%s: skipped %s: %s%s", directory, description, ", ".join(names[:MAX_LISTED_NAMES]), remainder
            )
