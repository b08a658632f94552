"""The registry of file formats: one `FileFormat` entry each, which `read_clips` and export iterate over."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from recognizer.clip import Clip
from recognizer.formats import arrays, joint_table, labels_csv, msrc12, npz
from recognizer.formats.g3d import documents as g3d_documents
from recognizer.formats.g3d import layout as g3d_layout
from recognizer.formats.g3d.reader import read_g3d
from recognizer.formats.recording.conversion import read_recording_clip
from recognizer.formats.recording.schema import MAX_PLAY_BYTES, RECORDING_SUFFIX, RecordedImage
from recognizer.formats.text import MAX_MOCAP_BYTES


@dataclass(frozen=True, kw_only=True)
class FormatReader:
    """How to detect and read a format.

    Attributes:
        suffixes: The lowercase suffixes of its files, each with its dot.
        parse: Called with a path and `max_bytes`. Returns the clip, or raises an `InputError` that names the file.
        max_bytes: The size limit, which `parse` enforces.
        is_clip_file: Whether a directory scan includes a file that has one of `suffixes`.
        resolve_directory: For a clip stored as a directory: the root of the clip that a directory belongs to, if any.
        find_directories: For a clip stored as a directory: the clip roots below a directory, in reading order.
        read_images: The images stored with the clip at a path.
        companion_patterns: Lowercase glob patterns of the files that accompany its clips. A scan does not report them.
        time_unit: The unit in which `parse` takes times to be stored, and which `--time-units` replaces.
        has_known_axes: Whether the format or `parse` fixes the axes, so that a lying or turning body is not an error.
        is_native: Whether only the game writes it, so that reading options and convention checks do not apply.
    """

    suffixes: tuple[str, ...]
    parse: Callable[[Path, int], Clip]
    max_bytes: int
    is_clip_file: Callable[[Path], bool] = lambda path: True
    resolve_directory: Callable[[Path], Path | None] = lambda directory: None
    find_directories: Callable[[Path], Iterable[Path]] = lambda directory: ()
    read_images: Callable[[Path], Iterable[RecordedImage]] = lambda path: ()
    companion_patterns: tuple[str, ...] = ()
    time_unit: str = "s"
    has_known_axes: bool = False
    is_native: bool = False

    def read_clip(self, path: Path) -> Clip:
        """Parse `path` under the size limit."""
        return self.parse(path, self.max_bytes)


@dataclass(frozen=True, kw_only=True)
class FormatWriter:
    """How to export to a format, as one file, as a directory, or as either.

    Attributes:
        suffix: The lowercase output suffix that selects this format; empty for a path without a suffix.
        write_file: Called with the clips and the output path. Writes the file atomically.
        write_directory: Called with the clips, a lazy iterable of images for each clip, a staging directory to create
            and fill, and the output directory to which the caller then moves its contents.
    """

    suffix: str
    write_file: Callable[[Sequence[Clip], Path], None] | None = None
    write_directory: Callable[[Sequence[Clip], Sequence[Iterable[RecordedImage]], Path, Path], None] | None = None


@dataclass(frozen=True)
class FileFormat:
    """A file format.

    Attributes:
        name: A unique name, which `export --to` takes if the format has a writer.
        reader: Its detection, parser and size limit, or None if it is write-only.
        writer: Its exporter, or None if it is read-only.
    """

    name: str
    reader: FormatReader | None = None
    writer: FormatWriter | None = None


_formats: dict[str, FileFormat] = {}


def register_format(file_format: FileFormat) -> None:
    """Add a format. `find_reader` chooses between readers that share a suffix.

    Raises:
        ValueError: If its name is already registered.
    """
    if file_format.name in _formats:
        raise ValueError(f"a file format named {file_format.name!r} is already registered")
    _formats[file_format.name] = file_format


def unregister_format(name: str) -> None:
    """Remove the format called `name`."""
    del _formats[name]


def list_formats() -> tuple[FileFormat, ...]:
    """Return every format in registration order."""
    return tuple(_formats.values())


def list_readers() -> tuple[FormatReader, ...]:
    """Return the reader of every readable format, in registration order."""
    return tuple(file_format.reader for file_format in list_formats() if file_format.reader)


def find_reader(path: Path) -> FormatReader | None:
    """Return the first reader of the suffix of `path` whose `is_clip_file` accepts it, or else the last, if any."""
    if not (readers := [reader for reader in list_readers() if path.suffix.lower() in reader.suffixes]):
        return None
    return next((reader for reader in readers[:-1] if reader.is_clip_file(path)), readers[-1])


def get_writers() -> dict[str, FormatWriter]:
    """Return the writer of every writable format, by format name."""
    return {file_format.name: file_format.writer for file_format in list_formats() if file_format.writer}


def list_export_format_names() -> tuple[str, ...]:
    """Return the names that `export --to` accepts."""
    return tuple(get_writers())


def _import_lazily(reference: str) -> Callable[..., Any]:
    """Defer importing `module:function` until it is called, so that the game starts without SciPy and Pillow."""
    return lambda *args: resolve_name(reference)(*args)


_BUILT_IN_FORMATS = (
    FileFormat(
        "npz",
        FormatReader(suffixes=(".npz",), parse=npz.read_npz, max_bytes=arrays.MAX_UNPACKED_BYTES),
        FormatWriter(suffix=".npz", write_file=npz.export_npz_file, write_directory=npz.export_npz_directory),
    ),
    FileFormat(
        "recording",
        FormatReader(
            suffixes=(RECORDING_SUFFIX,),
            parse=read_recording_clip,
            max_bytes=MAX_PLAY_BYTES,
            read_images=_import_lazily("recognizer.formats.recording.images:read_file_images"),
            is_native=True,
        ),
    ),
    FileFormat(
        "joint-table",
        FormatReader(
            suffixes=(".csv", ".tsv"),
            parse=joint_table.read_joint_table,
            max_bytes=joint_table.MAX_FILE_BYTES,
            is_clip_file=joint_table.has_joint_header,
        ),
    ),
    FileFormat(
        "msrc12",
        FormatReader(
            suffixes=(".csv",),
            parse=msrc12.read_msrc12,
            max_bytes=msrc12.MAX_FILE_BYTES,
            is_clip_file=msrc12.is_take,
            companion_patterns=("*.tagstream",),
            time_unit="us",
        ),
    ),
    FileFormat(
        "g3d",
        FormatReader(
            suffixes=(".xml",),
            parse=read_g3d,
            max_bytes=g3d_documents.MAX_FILE_BYTES,
            is_clip_file=lambda path: False,  # an XML file outside a take is rarely a frame, so it must be named
            resolve_directory=g3d_layout.resolve_take,
            find_directories=g3d_layout.find_takes,
            companion_patterns=("actionpoints*",),
            has_known_axes=True,
        ),
        FormatWriter(suffix="", write_directory=_import_lazily("recognizer.formats.g3d.writer:export_takes")),
    ),
    FileFormat(
        "amc",
        FormatReader(
            suffixes=(".amc",),
            parse=_import_lazily("recognizer.formats.amc:read_amc"),
            max_bytes=MAX_MOCAP_BYTES,
            companion_patterns=("*.asf",),
            has_known_axes=True,
        ),
    ),
    FileFormat(
        "bvh",
        FormatReader(
            suffixes=(".bvh",),
            parse=_import_lazily("recognizer.formats.bvh:read_bvh"),
            max_bytes=MAX_MOCAP_BYTES,
            has_known_axes=True,
        ),
    ),
    FileFormat("csv", writer=FormatWriter(suffix=".csv", write_file=labels_csv.write_labels_csv)),
)
_formats.update((file_format.name, file_format) for file_format in _BUILT_IN_FORMATS)
