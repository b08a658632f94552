"""A corrupt file is either rejected with a one-line error or usable by every command."""

import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest

from game.annotation.review import ReviewSession
from game.commands.detect import serialize_detections
from game.profiles import get_profile_path, load_profile_model
from game.recording.comparison import list_differences
from game.recording.encoding import encode_chunk, encode_signature
from game.recording.export import export_clips
from game.recording.playback import open_playback
from recognizer.formats import read_clip
from recognizer.formats.arrays import read_arrays, write_arrays
from recognizer.formats.npz import write_npz
from recognizer.formats.recording.chunks import scan_chunks
from recognizer.formats.recording.images import read_file_images
from recognizer.formats.recording.reader import read_recording_info
from recognizer.formats.recording.schema import FRAME_DTYPE, HEADER_CHUNK, IMAGE_CHUNK, PLAY_CHUNK
from recognizer.models import load_model
from recognizer.pipeline import detect
from recognizer.rules import BOXING
from tests.fuzzing import assert_handles_corruption, corrupt_bytes, corrupt_json, corrupt_npz_contents, corrupt_text
from tests.game.recording.test_version1 import FIXTURE_DIRECTORY
from tests.recognizer.formats.clips import make_full_clip
from tests.recognizer.formats.test_mocap import AMC_TEXT, make_asf_text, make_bvh_text
from tests.recognizer.formats.test_msrc12 import convert_to_tick, write_msrc12_take, write_tagstream
from trained_models import shipped_model


@pytest.fixture
def directory(tmp_path):
    """A directory with a valid file of every format."""
    directory = shutil.copytree(FIXTURE_DIRECTORY, tmp_path / "files")
    for name, text in (("07.asf", make_asf_text()), ("07_01.amc", AMC_TEXT), ("take.bvh", make_bvh_text())):
        (directory / name).write_text(text, "utf-8")
    write_msrc12_take(directory, "take")
    tags = f"{convert_to_tick(0.1)};G4  Goggles", f"{convert_to_tick(0.25)};G12 Kick"
    write_tagstream(directory / "take.tagstream", *tags)
    write_npz(make_full_clip(), directory / "take.npz")
    shutil.copytree(directory / "KinectOutput1", directory / "KinectOutput2", ignore=shutil.ignore_patterns("*.side"))
    return directory


def detect_export_and_review(path):
    clip = read_clip(path)
    json.dumps(serialize_detections(detect(clip, shipped_model("boxing"), BOXING), clip.time_s[-1]), allow_nan=False)
    shutil.rmtree(output_directory := path.parent / "out", ignore_errors=True)
    for name in ("clip.npz", "labels.csv", *(["take"] if len(clip.time_s) < 20 else [])):
        export_clips(path, output_directory / name)
    ReviewSession(path, "boxing").editor.derive_interactions()


def replay_file(path):
    playback = open_playback(path, "boxing")
    json.dumps(playback.run_to_end().get_summary(), allow_nan=False)
    if playback.recording:
        list_differences(playback.recording, playback.match)


def make_npz_corruptor(path):
    arrays, meta = read_arrays(path)

    def corrupt_file(rng):
        with path.open("wb") as file:
            write_arrays(file, *corrupt_npz_contents(arrays, meta, rng))

    return corrupt_file


def make_json_corruptor(path):
    document = json.loads(path.read_bytes())
    return lambda rng: path.write_text(json.dumps(corrupt_json(document, rng)))


def make_chunk_corruptor(path, kind):
    """Return a function that corrupts one chunk of `kind` and gives it a correct checksum."""
    with path.open("rb") as file:
        chunks = [(chunk.kind, chunk.read_payload(file)) for chunk in list(scan_chunks(file))]

    def corrupt_file(rng):
        index = rng.choice([index for index, (chunk_kind, _) in enumerate(chunks) if chunk_kind == kind])
        corrupted = [*chunks[:index], (kind, corrupt_payload(*chunks[index], rng)), *chunks[index + 1 :]]
        path.write_bytes(encode_signature() + b"".join(encode_chunk(*chunk) for chunk in corrupted))

    return corrupt_file


def corrupt_payload(kind, payload, rng):
    if kind == HEADER_CHUNK:
        return json.dumps(corrupt_json(json.loads(payload), rng)).encode()
    if kind != PLAY_CHUNK:
        return corrupt_bytes(payload, rng)
    frames_offset = 4 + int.from_bytes(payload[:4], "little")
    events = json.loads(payload[4:frames_offset])
    frames = np.frombuffer(payload[frames_offset:], FRAME_DTYPE).copy()
    if rng.random() < 0.7 or not len(frames):
        events = corrupt_json(events, rng)
    else:
        field = rng.choice(FRAME_DTYPE.names)
        with np.errstate(all="ignore"):
            frames[field][rng.randrange(len(frames)) :] = np.float64(rng.choice([0, -1, 7, 1e300, np.nan]))
    event_data = json.dumps(events).encode()
    return len(event_data).to_bytes(4, "little") + event_data + frames.tobytes()


@pytest.mark.parametrize(
    ("corrupted_name", "opened_name"),
    [
        ("take.bvh", "take.bvh"),
        ("07.asf", "07_01.amc"),
        ("07_01.amc", "07_01.amc"),
        ("take.csv", "take.csv"),
        ("take.tagstream", "take.csv"),
        ("KinectOutput1/ActionPoints1.xml", "KinectOutput1"),
        ("KinectOutput1/Skeleton/Skeleton 1.xml", "KinectOutput1"),
        ("KinectOutput2/Skeleton/Skeleton 1.xml", "KinectOutput2"),
    ],
)
def test_corrupt_text_is_handled(directory, corrupted_name, opened_name):
    text = (path := directory / corrupted_name).read_text("utf-8")
    assert_handles_corruption(
        lambda rng: path.write_text(corrupt_text(text, rng), "utf-8"),
        lambda: detect_export_and_review(directory / opened_name),
    )


@pytest.mark.parametrize("name", ["take.npz", "bout.match", "take.bvh", "07_01.amc", "take.csv"])
def test_corrupt_bytes_are_handled(directory, name):
    data = (path := directory / name).read_bytes()
    assert_handles_corruption(lambda rng: path.write_bytes(corrupt_bytes(data, rng)), lambda: read_clip(path))


@pytest.mark.parametrize("use_file", [detect_export_and_review, replay_file])
def test_corrupt_clip_contents_are_handled(directory, use_file):
    path = directory / "take.npz"
    assert_handles_corruption(make_npz_corruptor(path), lambda: use_file(path))


def test_corrupt_sidecar_is_handled(directory):
    take = directory / "KinectOutput1"
    assert_handles_corruption(make_npz_corruptor(take / "counterpunch.side"), lambda: detect_export_and_review(take))


def test_corrupt_corrections_are_handled(directory):
    corrupt_file = make_json_corruptor(directory / "bout.match.labels.json")
    assert_handles_corruption(corrupt_file, lambda: detect_export_and_review(directory / "bout.match"))


@pytest.mark.parametrize("method", ["htl", "cstm", "forest", "exemplar"])
def test_corrupt_model_is_handled(directory, method):
    path, clip = directory / "models" / f"{method}.npz", read_clip(directory / "bout.match")

    def use_model():
        model = load_model(path)
        json.dumps([model.get_part_weights(), serialize_detections(detect(clip, model, BOXING), 0.0)], allow_nan=False)

    assert_handles_corruption(make_npz_corruptor(path), use_model)


def test_corrupt_profile_is_handled(directory, monkeypatch):
    monkeypatch.setenv("COUNTERPUNCH_HOME", str(directory / "home"))
    # Use the stored digest and skip adaptation, because each refit takes seconds.
    monkeypatch.setattr("game.profiles._compute_model_digest", lambda *_: "0" * 64)
    monkeypatch.setattr("game.profiles.adapt_model", lambda model, _: SimpleNamespace(model=model))
    corrupt_file = make_npz_corruptor(get_profile_path("Ann", "boxing"))
    assert_handles_corruption(corrupt_file, lambda: load_profile_model("Ann", "boxing").stream())


@pytest.mark.parametrize("use_file", [detect_export_and_review, replay_file, read_recording_info])
@pytest.mark.parametrize("kind", [HEADER_CHUNK, PLAY_CHUNK])
def test_corrupt_chunk_with_correct_checksum_is_handled(directory, kind, use_file):
    (directory / "bout.match.labels.json").unlink()
    path = directory / "bout.match"
    assert_handles_corruption(make_chunk_corruptor(path, kind), lambda: use_file(path))


def test_corrupt_recorded_image_is_handled(directory):
    path = directory / "bout.match"
    assert_handles_corruption(make_chunk_corruptor(path, IMAGE_CHUNK), lambda: list(read_file_images(path)))
