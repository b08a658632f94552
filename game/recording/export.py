"""Export any readable clips to a format that has a registered writer."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from game.recording.anonymization import anonymize_clips
from game.recording.export_journal import journal_export
from recognizer.clip import Clip
from recognizer.errors import InputError, make_file_error
from recognizer.formats import read_clips
from recognizer.formats.atomic import get_partial_path
from recognizer.formats.corrections import get_corrections_path
from recognizer.formats.options import DEFAULT_READ_OPTIONS, ReadOptions
from recognizer.formats.recording.schema import RecordedImage
from recognizer.formats.registry import FormatWriter, find_reader, get_writers


def export_clips(
    source: Path,
    output: Path,
    format_name: str | None = None,
    include_names: bool = True,
    include_images: bool = True,
    overwrite: bool = False,
    read_options: ReadOptions = DEFAULT_READ_OPTIONS,
) -> list[Clip]:
    """Convert the clips in `source`, with their puppets and corrections. A failure leaves no partial output.

    If the process is killed, the next export removes its partial output.

    Args:
        source: Anything that `read_clips` reads.
        output: A file, or a new or empty directory.
        format_name: One of `list_export_format_names()`. By default, the suffix of `output` selects the format.
        include_names: False replaces people's names with pseudonyms, and file names with numbers.
        include_images: Whether to export recorded images, if the format stores them.
        overwrite: Whether `output` may be an existing file.
        read_options: The axes, units and frame rate of `source`.

    Returns:
        The clips as they were written.

    Raises:
        InputError: If the format is unknown, `source` cannot be read, or `output` cannot be written.
    """
    writer = _select_writer(output, format_name)
    originals = read_clips(source, puppets=True, options=read_options)
    clips = originals if include_names else anonymize_clips(originals)
    if writer.write_file and (output.suffix.lower() == writer.suffix or not writer.write_directory):
        _validate_output_file(output, originals, overwrite)
        with journal_export(output):
            writer.write_file(clips, output)
    elif writer.write_directory:
        images = [_read_source_images(Path(clip.name)) if include_images else () for clip in originals]
        with journal_export(output), _stage_directory(output) as staging_directory:
            writer.write_directory(clips, images, staging_directory, output)
    return clips


def _select_writer(output: Path, format_name: str | None) -> FormatWriter:
    writers = get_writers()
    if format_name:
        if format_name not in writers:
            raise InputError(f"--to must be one of {', '.join(writers)}, got {format_name!r}")
        return writers[format_name]
    for writer in writers.values():
        if writer.suffix == output.suffix.lower():
            return writer
    suffixes = " or ".join(writer.suffix for writer in writers.values() if writer.suffix)
    options = " or ".join(f"--to {name}" for name, writer in writers.items() if writer.write_directory)
    raise make_file_error(output, f"must end in {suffixes}, or be a directory. If its name has a dot, add {options}.")


def _read_source_images(source: Path) -> Iterable[RecordedImage]:
    """Yield lazily, so that a writer that stores no images never reads them."""
    if reader := find_reader(source):
        yield from reader.read_images(source)


def _validate_output_file(output: Path, originals: Sequence[Clip], overwrite: bool) -> None:
    if output.exists() and any(output.samefile(clip.name) for clip in originals):
        raise make_file_error(output, "is also an input of this export. Choose another name.")
    if output.exists() and not overwrite:
        raise make_file_error(output, "already exists. Choose another name, or add --overwrite.")
    if (corrections_path := get_corrections_path(output)).exists():
        raise make_file_error(output, f"has corrections in {corrections_path.name}. Choose another name.")


@contextmanager
def _stage_directory(output: Path) -> Iterator[Path]:
    """Yield a temporary sibling path of `output`, and move its contents into `output` if the block succeeds."""
    staging_directory = get_partial_path(output.resolve())
    try:
        if output.exists() and (not output.is_dir() or any(output.iterdir())):
            raise make_file_error(output, "already exists. Name a new or empty directory.")
        yield staging_directory
        if output.exists():  # it may be the working directory, so it is not replaced
            for path in list(staging_directory.iterdir()):
                path.rename(output / path.name)
        else:
            staging_directory.rename(output)
    except OSError as error:
        raise make_file_error(output, error) from error
