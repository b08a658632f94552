import numpy as np
import pytest

from recognizer.formats import read_clip, read_clips
from recognizer.formats.options import ReadOptions
from recognizer.skeleton import V2_NAMES, Joint
from tests.recognizer.formats.clips import make_joints, raises_file_error

JOINTS = make_joints(4)
HEADER = ",".join(["time", *(f"{name}_{axis}" for name in V2_NAMES for axis in "xyz")])


def make_rows(player=0):
    return [",".join(map(str, [index / 25, *frame.ravel()])) for index, frame in enumerate(JOINTS[:, player])]


LINES = [HEADER, *make_rows()]
TEXT = "\n".join(LINES)


def write_table(directory, text, name="take.csv", encoding="utf-8"):
    (directory / name).write_bytes(text.encode(encoding))
    return directory / name


@pytest.mark.parametrize(
    ("text", "name", "encoding"),
    [
        pytest.param(TEXT, "take.csv", "utf-8", id="plain"),
        pytest.param(TEXT.replace("\n", f"\ns{',m' * 75}\n", 1), "take.csv", "utf-8", id="units row"),
        pytest.param(TEXT.replace("\n", "\r\n") + "\r\n,,\r\n", "take.CSV", "utf-8-sig", id="Excel"),
        pytest.param(TEXT.replace(",", "\t"), "take.tsv", "utf-16", id="Excel Unicode text"),
        pytest.param("Séance 1\n\n" + TEXT.replace(",", ";").replace(".", ","), "a.csv", "cp1252", id="decimal comma"),
        pytest.param(
            "\n".join(f"{index or ''},{line}" for index, line in enumerate(LINES)), "a.csv", "utf-8", id="index"
        ),
        pytest.param(TEXT.replace("time", "Time (s)").replace("HandLeft_", "left hand."), "a.csv", "utf-8", id="names"),
        pytest.param(TEXT.replace("\n0.", "\n2026-03-01 10:00:00."), "a.csv", "utf-8", id="dates"),
    ],
)
def test_table_is_read_as_pandas_and_spreadsheets_save_it(tmp_path, caplog, text, name, encoding):
    write_table(tmp_path, text, name, encoding)
    (clip,) = read_clips(tmp_path)
    np.testing.assert_array_equal(clip.joints, JOINTS[:, :1])
    np.testing.assert_allclose(clip.time_s, np.arange(4) / 25)
    assert not caplog.messages


def test_player_column_gives_two_players_and_unknown_columns_are_reported(tmp_path, caplog):
    rows = [f"{row},{player},Inferred,ok" for player in (0, 1) for row in make_rows(player)]
    clip = read_clip(write_table(tmp_path, "\n".join([f"{HEADER},player,Head_state,note", *rows])))
    np.testing.assert_array_equal(clip.joints, JOINTS)
    assert clip.states[0, 0, [Joint.Head, Joint.Neck]].tolist() == [1, 2]
    assert "ignored the columns 'note'" in caplog.text


@pytest.mark.parametrize("cell", ["", "NaN", "#N/A"])
def test_missing_cell_is_untracked(tmp_path, cell):
    clip = read_clip(write_table(tmp_path, f"{TEXT.rpartition(',')[0]},{cell}"))
    assert np.argwhere(np.isnan(clip.joints)).tolist() == [[3, 0, Joint.ThumbRight, 2]]


def test_table_without_times_requires_a_rate(tmp_path):
    path = write_table(tmp_path, "\n".join(line.partition(",")[2] for line in LINES))
    with raises_file_error(path, "--rate HZ"):
        read_clip(path)
    np.testing.assert_allclose(read_clip(path, ReadOptions(rate_hz=50)).time_s, np.arange(4) / 50)


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        (HEADER, "has no frames"),
        (TEXT[:-40], "line 5 has .* values, but the header has 76"),
        (TEXT.replace("\n0.04,", "\nsoon,"), "line 3, column 'time': 'soon' is not a number"),
        (TEXT.replace("\n0.04,", '\n"1,040",'), "'1,040' is not a number"),
        (TEXT.replace("\n0.04,", "\n,"), "line 3 has no 'time'"),
        (TEXT.replace("Head_z", "depth"), "has no column Head_z"),
        (TEXT.replace("Neck_x", "Head_x"), "2 columns named 'Head_x'"),
    ],
    ids=lambda value: value[-20:],
)
def test_invalid_table_is_rejected(tmp_path, text, pattern):
    with raises_file_error(tmp_path / "take.csv", pattern):
        read_clip(write_table(tmp_path, text))
