import errno
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from threading import Event

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from game.match import Command
from game.recording.comparison import list_differences
from game.recording.encoding import encode_chunk, encode_play_chunk, encode_signature
from game.recording.playback import open_playback
from game.recording.recorder import DISK_FULL_MESSAGE, FRAME_LIMIT_MESSAGE, start_recording
from game.recording.storage import delete_recording, list_recordings
from recognizer.errors import InputError
from recognizer.formats import read_clip, read_clips
from recognizer.formats.corrections import save_corrections
from recognizer.formats.recording.chunks import CHUNK_HEADER, scan_chunks
from recognizer.formats.recording.reader import read_recording
from recognizer.formats.recording.schema import END_CHUNK, HEADER_CHUNK, PLAY_CHUNK, EventBatch
from tests.game.recording.matches import create_bout_loop, make_bout_clip, make_bout_frames, record_bout
from tests.recognizer.formats.clips import raises_file_error

TIMEOUT_S = 60


def wait_until(condition):
    deadline_s = time.monotonic() + TIMEOUT_S
    while not condition():
        assert time.monotonic() < deadline_s
        time.sleep(0.02)


def list_play_chunks(path):
    with path.open("rb") as file:
        return [chunk for chunk in scan_chunks(file) if chunk.kind == PLAY_CHUNK]


def assert_replay_matches_recording(path):
    playback = open_playback(path)
    assert list_differences(playback.recording, playback.run_to_end()) == []
    return playback.match


class LimitedSpaceFile:
    """A file that, like a real one, performs part of the write that fills the disk."""

    def __init__(self, file, free_bytes):
        self._file, self._free_bytes = file, free_bytes
        self.flush, self.fileno, self.close = file.flush, file.fileno, file.close

    def write(self, data):
        self._free_bytes -= self._file.write(data[: self._free_bytes])
        if not self._free_bytes:
            self._free_bytes = 10**9  # later writes would succeed, as if another file had been deleted
            raise OSError(errno.ENOSPC, "No space left on device")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


def limit_disk_space(monkeypatch, free_bytes):
    original_open = Path.open

    def open_file(path, mode="r", **options):
        file = original_open(path, mode, **options)
        return LimitedSpaceFile(file, free_bytes) if mode == "xb" else file

    monkeypatch.setattr(Path, "open", open_file)


def test_recording_stores_raw_frames_setup_and_events(path, recorded_match):
    recording = read_recording(path)
    for name in ("time_s", "joints", "states", "floor"):
        np.testing.assert_array_equal(recording.frames[name], getattr(make_bout_clip(), name))
    header, findings = recording.header, recorded_match.findings
    assert [player.name for player in header.players] == ["Ann", "Bo"]
    assert (header.seed, header.timing_offset_s) == (7, 0.04)
    assert header.tuning == json.loads(msgspec.json.encode(recorded_match.setup.tuning))
    assert list(map(repr, recording.segments)) == list(map(repr, findings.segments))
    assert list(map(repr, recording.interactions)) == list(map(repr, findings.interactions)) != []
    assert recording.summary == recorded_match.get_summary()
    assert recording.is_complete
    assert not recording.image_chunks


def test_read_clip_converts_detections_to_model_labels(path, recorded_match):
    labels, segments = read_clip(path).labels, recorded_match.findings.segments
    assert {label.by for label in labels} == {"model"}
    expected_actions = [(segment.player, segment.action) for segment in segments]
    assert [(label.player, label.action) for label in labels] == expected_actions
    np.testing.assert_allclose([label.peak_s for label in labels], [segment.peak_s for segment in segments], atol=1e-9)
    assert all((label.end_s is not None) == (label.action == "defend") for label in labels)


def test_commands_pauses_and_a_sensor_clock_reset_are_replayed(path):
    loop, frames = create_bout_loop(), make_bout_frames()
    start_recording(loop, path)
    loop.apply_command(Command("left_hand", 1))
    loop.process_frames(frames[:20])
    loop.apply_command(Command("pause"))
    loop.process_frames(frames[20:50])
    loop.apply_command(Command("resume"))
    loop.process_frames(frames[50:70])
    loop.process_frames(frame._replace(time_s=index / 30) for index, frame in enumerate(frames[70:]))
    loop.close()

    replayed = assert_replay_matches_recording(path)
    assert (replayed.get_summary(), replayed.hands) == (loop.match.get_summary(), ["right", "left"])
    clip = read_clip(path)
    assert clip.hands == ("right", "left")
    assert (np.diff(clip.time_s) > 0).all()
    np.testing.assert_allclose(clip.ignore, [(19 / 30, 49 / 30)], atol=1e-6)
    first_jab = next(label for label in clip.labels if label.player == 0)
    assert first_jab.action == "punch_right"  # the preceding jab was thrown during the pause
    assert 90 <= np.searchsorted(clip.time_s, first_jab.peak_s) <= 102


def test_read_clips_excludes_recorded_puppets(tmp_path):
    record_bout(one_puppet_path := tmp_path / "against.match", puppets=[0])
    record_bout(two_puppets_path := tmp_path / "demo.match", puppets=[0, 1])
    (clip,) = read_clips(tmp_path)
    np.testing.assert_array_equal(clip.joints, make_bout_clip().joints[:, 1:])
    assert (clip.subject, {(label.player, label.action) for label in clip.labels}) == ("Bo", {(0, "defend")})
    with raises_file_error(two_puppets_path, "has only puppets"):
        read_clips(two_puppets_path)
    assert read_clip(one_puppet_path).extra["puppets"] == [0]


def test_start_recording_never_overwrites_a_file(path):
    path.write_text("existing")
    with raises_file_error(path, "already exists"):
        start_recording(create_bout_loop(), path)
    assert path.read_text() == "existing"


def test_recordings_default_to_the_data_directory_and_are_deleted_with_their_corrections(home):
    record_bout(None)
    record_bout(None)
    newer, older = list_recordings()
    assert newer.parent == home / "recordings"
    save_corrections(read_clip(older), older)
    delete_recording(older)
    assert list(newer.parent.iterdir()) == [newer]


def test_blocked_fsync_does_not_block_frames(path, monkeypatch):
    fsync_unblocked, completed_syncs = Event(), []
    monkeypatch.setattr(os, "fsync", lambda _: completed_syncs.append(fsync_unblocked.wait(TIMEOUT_S)))
    loop = create_bout_loop()
    recorder = start_recording(loop, path)
    loop.process_frames(make_bout_frames())
    recorder.stop_recording()
    assert completed_syncs == []
    fsync_unblocked.set()
    loop.close()
    assert len(read_recording(path).frames) == len(make_bout_frames())


def test_queued_frames_are_synced_while_the_source_is_idle(path, monkeypatch):
    synced_frame_counts = []
    monkeypatch.setattr(os, "fsync", lambda _: synced_frame_counts.append(len(read_recording(path).frames)))
    loop = create_bout_loop()
    recorder = start_recording(loop, path)
    loop.process_frames(make_bout_frames()[:7])
    wait_until(lambda: 7 in synced_frame_counts)
    assert recorder.is_active
    loop.close()


def test_killed_process_leaves_a_replayable_incomplete_recording(path):
    command = [sys.executable, "-m", "main", "demo", "--headless", "--realtime", "--record", str(path)]
    with subprocess.Popen(command, cwd=Path(__file__).parents[3]) as process:
        try:
            wait_until(lambda: path.exists() and path.stat().st_size and len(list_play_chunks(path)) > 2)
        finally:
            process.kill()
    assert not read_recording(path).is_complete
    summary = assert_replay_matches_recording(path).get_summary()
    assert summary["winner"] is None
    assert summary["seconds"] > 0


def test_torn_write_loses_only_the_affected_chunk(path, recorded_match):
    data, chunks = path.read_bytes(), list_play_chunks(path)
    preamble_end = chunks[0].offset - CHUNK_HEADER.size
    chunk_ends = [chunk.offset + chunk.length for chunk in chunks]

    @given(st.integers(chunks[0].offset, chunk_ends[-1] - 1), st.sampled_from([b"", bytes(5000), b"stale data " * 500]))
    def check_truncation(length, trailing_bytes):
        path.write_bytes(data[: max([preamble_end, *(end for end in chunk_ends if end <= length)])])
        intact_frames = read_recording(path).frames
        path.write_bytes(data[:length] + trailing_bytes)
        assert read_recording(path).frames[: len(intact_frames)].tobytes() == intact_frames.tobytes()
        assert_replay_matches_recording(path)

    check_truncation()


def test_full_disk_stops_the_recording_but_not_the_match(path, recorded_match, monkeypatch):
    limit_disk_space(monkeypatch, free_bytes=path.stat().st_size - 40_000)
    loop = create_bout_loop()
    recorder = start_recording(loop, truncated_path := path.with_stem("truncated"))
    loop.process_frames(make_bout_frames()[:170])
    wait_until(lambda: not recorder.is_active)
    loop.process_frames(make_bout_frames()[170:])
    loop.close()
    assert recorder.problem == DISK_FULL_MESSAGE
    assert loop.match.get_summary() == recorded_match.get_summary()
    assert 90 < len(read_recording(truncated_path).frames) < 170
    assert_replay_matches_recording(truncated_path)


def test_full_disk_at_the_start_leaves_no_file(path, monkeypatch):
    limit_disk_space(monkeypatch, free_bytes=100)
    with raises_file_error(path, "no space left"):
        start_recording(create_bout_loop(), path)
    assert not path.exists()


def test_recording_stops_at_the_frame_limit(path, monkeypatch):
    monkeypatch.setattr("game.recording.recorder.MAX_FRAME_COUNT", 40)
    loop = create_bout_loop()
    recorder = start_recording(loop, path)
    loop.run_to_end()
    assert (len(read_recording(path).frames), recorder.problem) == (40, FRAME_LIMIT_MESSAGE)


def test_any_corrupt_byte_in_a_complete_recording_is_rejected(path, recorded_match):
    data = path.read_bytes()
    any_offset = st.integers(0, len(data) - len(encode_chunk(END_CHUNK)) - 1)
    header_offsets = [
        offset for chunk in list_play_chunks(path) for offset in range(chunk.offset - CHUNK_HEADER.size, chunk.offset)
    ]

    @given(any_offset | st.sampled_from(header_offsets), st.integers(1, 255))
    def check_corruption(offset, xor_mask):
        path.write_bytes(data[:offset] + bytes([data[offset] ^ xor_mask]) + data[offset + 1 :])
        with pytest.raises(InputError):
            read_recording(path)

    check_corruption()


@pytest.mark.parametrize(
    ("corrupt_data", "pattern"),
    [
        (lambda data: b"PK" + data, "is not a Counterpunch recording"),
        (lambda data: data[:8] + b"\2\0\0\0" + data[12:], "version 2. Upgrade Counterpunch"),
        (lambda data: data[:30], "is truncated before the first frame"),
        (lambda data: encode_signature() + encode_chunk(HEADER_CHUNK, b"[]"), "invalid HEAD chunk: Expected `object`"),
        (lambda data: encode_signature() + encode_chunk(HEADER_CHUNK, b"{}"), "missing required field `sport`"),
        (lambda data: encode_signature() + encode_chunk(HEADER_CHUNK, b'{"seed": "x"}'), r"`\$\.seed`"),
    ],
)
def test_unplayable_recording_is_rejected(path, recorded_match, corrupt_data, pattern):
    path.write_bytes(corrupt_data(path.read_bytes()))
    with raises_file_error(path, pattern):
        open_playback(path)


@pytest.mark.parametrize(
    ("events", "pattern"),
    [
        (EventBatch([[0, "pause", 2]], [], [], None), r"invalid PLAY chunk: .*commands\[0\]\[2\]"),
        (EventBatch([], [[9, 0, "duck"]], [], None), r"invalid PLAY chunk: .*segments\[0\]"),
        (EventBatch([], [], [["attack", 1.0, 99, None]], None), "`interactions` refers to segment 99"),
    ],
)
def test_invalid_event_batch_is_rejected_with_its_field(path, recorded_match, events, pattern):
    path.write_bytes(path.read_bytes().removesuffix(encode_chunk(END_CHUNK)) + encode_play_chunk(b"", events))
    with raises_file_error(path, pattern):
        read_recording(path)


def test_unknown_chunk_kind_is_skipped(path, recorded_match):
    end_chunk = encode_chunk(END_CHUNK)
    path.write_bytes(path.read_bytes().removesuffix(end_chunk) + encode_chunk(b"SONG", b"payload") + end_chunk)
    assert assert_replay_matches_recording(path).get_summary() == recorded_match.get_summary()
