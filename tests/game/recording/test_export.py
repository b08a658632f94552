import csv
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from game.match import Command
from game.recording import writer
from game.recording.export import export_clips
from game.recording.export_journal import journal_export
from game.recording.recorder import start_recording
from game.sources.images import SensorImage
from recognizer.clip import Label
from recognizer.errors import InputError
from recognizer.formats import read_clip, read_clips
from recognizer.formats.arrays import read_arrays
from recognizer.formats.atomic import get_partial_path
from recognizer.formats.corrections import save_corrections
from recognizer.formats.npz import write_npz
from recognizer.formats.registry import FileFormat, FormatWriter, register_format, unregister_format
from tests.game.recording.matches import SENSOR_START_S, create_bout_loop, make_bout_frames, record_bout
from tests.recognizer.formats.clips import assert_clips_equal, make_full_clip, raises_file_error

UNSAFE_NAMES = ('=HYPERLINK("x")', "../Zoë, <b>")


class DelayedImageSource:
    """Delivers each image one frame late, with the index of its frame encoded in its pixels."""

    def __init__(self):
        self.is_capturing_images = False
        self._poll_count = 0

    def poll_images(self):
        assert self.is_capturing_images
        frame_index = self._poll_count - 1
        self._poll_count += 1
        time_s = SENSOR_START_S + frame_index / 30
        color = np.full((18, 32, 3), [20 * frame_index % 256, 0, 200], np.uint8)
        depth = np.full((6, 8), 2000 + frame_index, "u2")
        return [SensorImage(time_s + 0.006, "colour", color), SensorImage(time_s, "depth", depth)]


def read_csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_recording_round_trips_through_g3d_and_npz(path, recorded_match, tmp_path):
    export_clips(path, tmp_path / "g3d")
    export_clips(tmp_path / "g3d", tmp_path / "result.npz")
    assert (tmp_path / "g3d/KinectOutput1/Skeleton/Skeleton 179.xml").exists()
    assert_clips_equal(read_clip(tmp_path / "result.npz"), read_clip(path))


def test_export_applies_corrections(path, recorded_match, tmp_path):
    save_corrections(replace(read_clip(path), labels=(Label(1, "duck", 2.5),)), path)
    export_clips(path, tmp_path / "labels.csv")
    (row,) = read_csv_rows(tmp_path / "labels.csv")
    assert [row[key] for key in ("name", "action", "peak", "end", "by")] == ["Bo", "duck", "2.5", "", "user"]


def test_exported_puppet_is_still_excluded_from_training_data(path, tmp_path):
    record_bout(path, puppets=[1])
    for output_name in ("clip.npz", "g3d"):
        export_clips(path, tmp_path / output_name, include_names=False)
        assert [clip.player_count for clip in read_clips(tmp_path / output_name)] == [1]


def test_player_names_are_never_interpreted_as_formulas_paths_or_markup(path, tmp_path):
    record_bout(path, names=UNSAFE_NAMES)
    export_clips(path, tmp_path / "labels.csv")
    assert {row["name"] for row in read_csv_rows(tmp_path / "labels.csv")} == {f"'{UNSAFE_NAMES[0]}", UNSAFE_NAMES[1]}
    export_clips(path, tmp_path / "g3d")
    assert read_clip(tmp_path / "g3d").extra["names"] == list(UNSAFE_NAMES)
    assert {child.name for child in tmp_path.iterdir()} == {"bout.match", "labels.csv", "g3d", "home"}


@pytest.mark.parametrize(
    ("output_name", "format_name"), [("one.npz", None), ("one.csv", None), ("directory", "g3d"), ("directory", "npz")]
)
def test_anonymized_export_contains_no_names(tmp_path, output_name, format_name):
    write_npz(make_full_clip(), source := tmp_path / "Zoë.npz")
    export_clips(source, tmp_path / "shared" / output_name, format_name, include_names=False)
    texts = [
        f"{file.name} {read_arrays(file)[1] if file.suffix in ('.npz', '.side') else file.read_text('utf-8')}"
        for file in (tmp_path / "shared").rglob("*")
        if file.is_file()
    ]
    assert not any("Zoë" in text or "Bo" in text for text in texts)
    assert any("person-" in text for text in texts)


def export_anonymously(directory, **fields):
    write_npz(replace(make_full_clip(), **fields), directory / "in.npz")
    export_clips(directory / "in.npz", directory / "out.npz", include_names=False, overwrite=True)
    return read_clip(directory / "out.npz")


def test_anonymized_export_removes_names_from_labels_and_metadata(tmp_path):
    labels = (Label(0, "zoë_wave", 0.1, "Coach Kim", kind="Bo's hook"), Label(0, "bow", 0.2, "dataset"))
    extra = {"sensor": "Coach Kim's camera", "sport": ["Bo"], "puppets": ["Bo"]}
    clip = export_anonymously(tmp_path, labels=labels, scored=frozenset({"zoë_wave", "bow"}), extra=extra)
    assert not any(name in str(read_arrays(tmp_path / "out.npz")[1]) for name in ("zoë", "Zoë", "Bo", "Kim"))
    assert [label.by for label in clip.labels] == ["user", "dataset"]
    assert clip.scored == {clip.labels[0].action, "bow"}


def test_pseudonyms_are_stable_across_exports_and_differ_between_people_and_users(tmp_path, monkeypatch):
    ann_id, bob_id = export_anonymously(tmp_path, subject="Ann+Bob").subject_ids
    cy_id, second_ann_id = export_anonymously(tmp_path, subject="Cy+ann").subject_ids
    assert second_ann_id == ann_id
    assert export_anonymously(tmp_path, subject=ann_id).subject == ann_id
    monkeypatch.setenv("COUNTERPUNCH_HOME", str(tmp_path / "other_home"))
    assert len({ann_id, bob_id, cy_id, export_anonymously(tmp_path, subject="Ann").subject}) == 4


@pytest.mark.parametrize("output_name", ["takes", "take.npz"])
def test_next_export_removes_the_partial_output_of_a_killed_one(tmp_path, output_name):
    write_npz(make_full_clip(), source := tmp_path / "take.npz")
    script = (
        "import os, pathlib, sys, numpy; from game.recording.export import export_clips; "
        "numpy.savez_compressed = lambda *_, **__: os._exit(9); export_clips(*map(pathlib.Path, sys.argv[1:]))"
    )
    assert subprocess.run([sys.executable, "-c", script, source, tmp_path / "killed" / output_name]).returncode == 9
    assert [path.suffix for path in (tmp_path / "killed").iterdir()] == [".partial"]
    export_clips(source, tmp_path / "elsewhere" / "labels.csv")
    assert not list((tmp_path / "killed").iterdir())


def test_export_keeps_the_partial_output_of_a_running_one(tmp_path):
    write_npz(make_full_clip(), source := tmp_path / "take.npz")
    with journal_export(tmp_path / "running"):
        (partial_path := get_partial_path(tmp_path / "running")).mkdir()
        export_clips(source, tmp_path / "labels.csv")
        assert partial_path.exists()
    assert not partial_path.exists()


def test_images_are_exported_under_the_number_of_their_skeleton_frame(path, tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "MAX_QUEUED_IMAGES", 100)
    loop, image_source = create_bout_loop(), DelayedImageSource()
    start_recording(loop, path, image_source)
    loop.process_frames(make_bout_frames()[:6])
    loop.apply_command(Command("pause"))
    loop.process_frames(make_bout_frames()[6:12])
    loop.close()
    assert not image_source.is_capturing_images

    export_clips(path, take := tmp_path / "KinectOutput300")
    assert {file.name for file in (take / "Depth").iterdir()} == {f"Depth {number}.png" for number in range(5)}
    assert (np.asarray(Image.open(take / "Depth/Depth 3.png")) >> 3 == 2003).all()
    np.testing.assert_allclose(Image.open(take / "Colour/Colour 3.png").getpixel((5, 5)), [60, 0, 200], atol=3)
    export_clips(path, tmp_path / "without_images", include_images=False)
    assert not list((tmp_path / "without_images").rglob("*.png"))


def test_export_overwrites_only_a_file_and_only_on_request(tmp_path):
    write_npz(make_full_clip(), source := tmp_path / "take.npz")
    (output := tmp_path / "out.npz").write_text("existing")
    with raises_file_error(output, "already exists"):
        export_clips(source, output)
    with raises_file_error(source, "is also an input"):
        export_clips(source, source, overwrite=True)
    with raises_file_error(tmp_path, "Name a new or empty directory"):
        export_clips(source, tmp_path, overwrite=True)
    assert output.read_text() == "existing"
    export_clips(source, output, overwrite=True)
    assert_clips_equal(read_clip(output), make_full_clip())


def test_several_clips_require_an_output_directory(tmp_path):
    for name, frame_count in (("a", 10), ("b", 11)):
        write_npz(make_full_clip(frame_count), tmp_path / "in" / f"{name}.npz")
    with raises_file_error(tmp_path / "one.npz", "can store 1 clip, got 2"):
        export_clips(tmp_path / "in", tmp_path / "one.npz")
    export_clips(tmp_path / "in", tmp_path / "g3d")
    export_clips(tmp_path / "g3d", tmp_path / "result", "npz")
    assert [len(clip.time_s) for clip in read_clips(tmp_path / "result")] == [10, 11]


def test_export_rejects_an_unknown_format(tmp_path):
    write_npz(make_full_clip(), source := tmp_path / "take.npz")
    with raises_file_error(tmp_path / "take.txt", r"must end in \.npz or \.csv, or be a directory.*--to g3d"):
        export_clips(source, tmp_path / "take.txt")
    with pytest.raises(InputError, match="--to must be one of npz, g3d, csv, got 'bvh'"):
        export_clips(source, tmp_path / "take", "bvh")


def test_export_uses_a_newly_registered_writer(tmp_path, request):
    def write_frame_counts(clips, path):
        path.write_text(" ".join(str(len(clip.time_s)) for clip in clips))

    register_format(FileFormat("counts", writer=FormatWriter(suffix=".counts", write_file=write_frame_counts)))
    request.addfinalizer(lambda: unregister_format("counts"))
    write_npz(make_full_clip(), source := tmp_path / "take.npz")
    export_clips(source, tmp_path / "take.counts")
    export_clips(source, tmp_path / "take.txt", "counts")
    assert (tmp_path / "take.counts").read_text() == (tmp_path / "take.txt").read_text() == "10"
