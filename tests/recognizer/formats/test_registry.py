import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from recognizer.formats import read_clip, read_clips
from recognizer.formats.npz import write_npz
from recognizer.formats.registry import (
    FileFormat,
    FormatReader,
    list_export_format_names,
    list_formats,
    register_format,
    unregister_format,
)
from recognizer.formats.text import read_limited_bytes
from tests.recognizer.formats.clips import make_full_clip, raises_file_error


def parse_count_file(path, max_bytes):
    """Read a format whose files contain only a frame count."""
    return replace(make_full_clip(int(read_limited_bytes(path, max_bytes))), name=str(path))


@pytest.fixture
def count_format():
    reader = FormatReader(
        suffixes=(".count",), parse=parse_count_file, max_bytes=4, is_clip_file=lambda path: path.stem != "index"
    )
    register_format(file_format := FileFormat("count", reader))
    yield file_format
    unregister_format("count")


def test_registered_format_is_read_by_name_and_in_a_directory_scan(tmp_path, count_format):
    (tmp_path / "a.COUNT").write_text("12")
    (tmp_path / "index.count").write_text("13")
    write_npz(make_full_clip(10), tmp_path / "b.npz")
    assert len(read_clip(tmp_path / "index.count").time_s) == 13
    assert [len(clip.time_s) for clip in read_clips(tmp_path)] == [12, 10]


def test_registered_size_limit_is_passed_to_the_parser(tmp_path, count_format):
    (path := tmp_path / "a.count").write_text("00012")
    with raises_file_error(path, "larger than the limit"):
        read_clip(path)


def test_unknown_suffix_error_lists_every_registered_suffix(tmp_path, count_format):
    (path := tmp_path / "notes.txt").touch()
    with raises_file_error(path, r"is not a skeleton file.* \.npz, \.match, \.csv, \.tsv, \.xml, .*\.count;"):
        read_clip(path)


def test_read_only_format_is_not_an_export_format(count_format):
    assert count_format in list_formats()
    assert list_export_format_names() == ("npz", "g3d", "csv")


def test_register_format_rejects_a_duplicate_name():
    with pytest.raises(ValueError, match="'npz' is already registered"):
        register_format(FileFormat("npz"))


def test_importing_the_registry_imports_no_slow_library():
    code = "import sys, recognizer.formats; assert not {'PIL', 'numba', 'scipy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[3], check=True)
