from dataclasses import replace

import numpy as np
from typer.testing import CliRunner

from game.cli import app
from game.commands.training_data import read_training_data
from recognizer.formats import read_clip
from recognizer.formats.npz import write_npz
from recognizer.formats.options import ReadOptions
from tests.recognizer.formats.clips import make_full_clip


def test_negatives_join_their_directory_and_other_unlabeled_files_are_skipped(tmp_path, caplog):
    write_npz(make_full_clip(), tmp_path / "data/labeled.npz")
    for name in ("data/negative.npz", "data/raw.npz", "idle/walk.npz"):
        write_npz(replace(make_full_clip(), labels=(), scored=frozenset()), tmp_path / name)
    negative_paths = [tmp_path / "idle", tmp_path / "data/negative.npz"]
    data = read_training_data([tmp_path / "data"], None, negative_paths, None, ReadOptions())
    flags_by_dataset = {name: [clip.is_fully_labeled for clip in clips] for name, clips in data.datasets.items()}
    assert flags_by_dataset == {"data": [False, True], "idle": [True]}
    assert [message.partition(": has no label data")[0] for message in caplog.messages] == [
        str(tmp_path / "data/raw.npz")
    ]


def test_command_applies_the_reading_options(tmp_path):
    expected = make_full_clip()
    write_npz(replace(expected, joints=expected.joints * np.float32([-1000, 1000, 1000])), source := tmp_path / "a.npz")
    arguments = ["export", str(source), str(tmp_path / "b.npz"), "--axes", "-x,y,z", "--units", "mm", "--rate", "15"]
    assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
    actual = read_clip(tmp_path / "b.npz")
    np.testing.assert_allclose(actual.joints, expected.joints, atol=1e-5)
    np.testing.assert_allclose(actual.duration_s, 9 / 15)
