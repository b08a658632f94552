"""The directory layout of G3D takes."""

import re
from pathlib import Path

from recognizer.errors import make_file_error

MAX_FRAME_COUNT = 3600 * 30
SIDECAR_NAME = "counterpunch.side"
FRAME_NAME_PATTERN = re.compile(r"Skeleton ?(\d{1,9})\.xml", re.IGNORECASE)
TAKE_NAME_PATTERN = re.compile(r"KinectOutput(\d+)", re.IGNORECASE)
TAKES_PER_ACTOR = 21
FIRST_TAKE_NUMBERS = (22, 43, 64, 85, 106, 127, 148, 169, 190, 214)  # of actors 1 to 10


def resolve_take(directory: Path) -> Path | None:
    """Return the take whose root or frame directory is `directory`, or None if it is neither."""
    if _find_frame_directory(directory) != directory:
        return directory
    if not any(FRAME_NAME_PATTERN.fullmatch(path.name) for path in directory.iterdir()):
        return None
    return directory.resolve().parent if directory.resolve().name.casefold() == "skeleton" else directory


def find_takes(directory: Path) -> list[Path]:
    """Return the takes up to three levels below `directory`, sorted by scenario and number. Skips hidden ones."""
    frame_directories = (path for depth in ("*/", "*/*/", "*/*/*/") for path in directory.glob(f"{depth}[Ss]keleton/"))
    takes = {
        path.parent
        for path in frame_directories
        if not any(part.startswith(".") for part in path.relative_to(directory).parts)
    }
    return sorted(takes, key=lambda take: (take.parent, parse_take_number(take) or 0, take))


def parse_take_number(take: Path) -> int | None:
    """Return `N` for a directory named `KinectOutput<N>`, or else None."""
    name_match = TAKE_NAME_PATTERN.fullmatch(take.resolve().name)
    return int(name_match[1]) if name_match else None


def infer_subject(take: Path) -> str | None:
    """Return the actor of a published take, `g3d-1` to `g3d-10`, or None if its number is not a published one."""
    take_number = parse_take_number(take) or 0
    for actor_number, first_number in enumerate(FIRST_TAKE_NUMBERS, 1):
        if first_number <= take_number < first_number + TAKES_PER_ACTOR:
            return f"g3d-{actor_number}"
    return None


def find_frame_files(take: Path) -> dict[int, Path]:
    """Return the frame files of `take` by frame number, in ascending order.

    Raises:
        InputError: If there are none, more than `MAX_FRAME_COUNT`, or two with the same number.
    """
    paths: dict[int, Path] = {}
    for path in _find_frame_directory(take).iterdir():
        if name_match := FRAME_NAME_PATTERN.fullmatch(path.name):
            frame_number = int(name_match[1])
            if frame_number in paths:
                raise make_file_error(path, f"has the same frame number as {paths[frame_number].name}. Remove one.")
            paths[frame_number] = path
    if not paths:
        raise make_file_error(take, "has no `Skeleton <frame>.xml` files")
    if len(paths) > MAX_FRAME_COUNT:
        raise make_file_error(take, f"has {len(paths)} frames, more than the limit of {MAX_FRAME_COUNT}")
    return dict(sorted(paths.items()))


def find_action_points_file(take: Path) -> Path | None:
    """Return the label file of `take`, if any.

    G3D's labels are a separate download, so the file may be in the take or up to two directories above it.
    """
    take_number = parse_take_number(take)
    if take_number is None:
        candidates = sorted(take.glob("ActionPoints*.xml"))
        return candidates[0] if len(candidates) == 1 and _find_frame_directory(take) != take else None
    for directory in (take, *take.resolve().parents[:2]):
        for path in (*directory.glob("*"), *directory.glob("[Aa]ction*/*"), *directory.glob("[Aa]ction*/*/*")):
            if path.name.casefold() == f"actionpoints{take_number}.xml":
                return path
    return None


def _find_frame_directory(take: Path) -> Path:
    return next(take.glob("[Ss]keleton/"), take)
