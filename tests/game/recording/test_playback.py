import json
from dataclasses import replace

import msgspec
import pytest
from typer.testing import CliRunner

from game import __version__
from game.cli import app
from game.recording.comparison import list_differences
from game.recording.encoding import encode_play_chunk, encode_preamble
from game.recording.playback import open_playback
from game.sports import get_sport
from recognizer.formats.npz import write_npz
from recognizer.formats.players import select_player
from recognizer.formats.recording.reader import read_recording
from recognizer.formats.recording.schema import EventBatch
from tests.game.recording.matches import make_bout_clip, record_bout
from tests.recognizer.formats.clips import raises_file_error
from trained_models import shipped_model


def invoke_cli(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def finish_seek(playback):
    playback.advance_time(0.0)
    while playback.is_seeking:
        playback.advance_time(0.0)
    return playback.match


def get_match_state(match):
    return match.time_s, match.get_summary(), list(map(repr, match.findings.segments))


def replace_recorded_tuning(path, tuning):
    recording = read_recording(path)
    body = path.read_bytes().removeprefix(encode_preamble(recording.header, recording.models))
    path.write_bytes(encode_preamble(msgspec.structs.replace(recording.header, tuning=tuning), recording.models) + body)


@pytest.mark.parametrize("sport", ["boxing", "table-tennis"])
def test_recorded_demo_replays_to_the_same_summary(path, sport):
    demo = invoke_cli("demo", "--sport", sport, "--headless", "--seed", 3, "--record", path)
    replay = invoke_cli("replay", path, "--headless")
    assert (replay.exit_code, replay.stderr) == (0, "")
    assert replay.stdout == demo.stdout
    assert json.loads(replay.stdout)["counts"]


def test_each_player_is_replayed_with_their_recorded_model(path):
    match = record_bout(path, models=[shipped_model("boxing"), shipped_model("table-tennis")])
    assert "block" not in match.get_summary()["counts"]
    assert get_match_state(open_playback(path).run_to_end()) == get_match_state(match)


def test_replay_with_another_model_reports_the_differences(path, tmp_path):
    record_bout(path, models=[shipped_model("boxing"), shipped_model("table-tennis")])
    shipped_model("boxing").save(tmp_path / "model.npz")
    result = invoke_cli("replay", path, "--headless", "--model", tmp_path / "model.npz")
    assert result.exit_code == 0
    assert json.loads(result.stdout)["counts"]["block"] == 1
    assert "player 0's block, only as replayed" in result.stderr
    assert "player 0's attack, only as recorded" in result.stderr


def test_replay_uses_the_recorded_tuning(path):
    tuning = get_sport("boxing").decode_tuning({"rounds": {"length_s": 2.0}})
    record_bout(path, tuning=tuning)
    playback = open_playback(path)
    assert list_differences(playback.recording, playback.run_to_end()) == []
    assert playback.setup.tuning == tuning != get_sport("boxing").default_tuning


def test_invalid_recorded_tuning_is_rejected_with_its_field(path, recorded_match):
    tuning = read_recording(path).header.tuning
    replace_recorded_tuning(path, tuning | {"rounds": tuning["rounds"] | {"length_s": "long"}})
    with raises_file_error(path, r"invalid `tuning`: .*rounds\.length_s"):
        open_playback(path)


def test_replay_prints_the_result_as_played_and_fails_if_recomputation_differs(path, recorded_match):
    recording = read_recording(path)
    false_events = EventBatch([], [], [], summary=recorded_match.get_summary() | {"score": [99, 0]})
    preamble = encode_preamble(recording.header, recording.models)
    path.write_bytes(preamble + encode_play_chunk(recording.frames.tobytes(), false_events))
    result = invoke_cli("replay", path, "--headless")
    assert (result.exit_code, json.loads(result.stdout)) == (1, false_events.summary)
    assert f"Recorded by version {__version__}," in result.stderr
    assert "score: [99, 0] as recorded" in result.stderr
    assert "punch_left" in result.stderr


def test_two_player_clip_replays_without_a_countdown(tmp_path):
    write_npz(make_bout_clip(), path := tmp_path / "bout.npz")
    summary = json.loads(invoke_cli("replay", path, "--sport", "boxing", "--headless").stdout)
    assert (summary["seconds"], summary["counts"]) == (6.0, {"attack": 2, "block": 1})


def test_open_playback_rejects_a_wrong_sport_a_missing_sport_and_one_player(path, recorded_match, tmp_path):
    with raises_file_error(path, "is a match of boxing, not table-tennis"):
        open_playback(path, "table-tennis")
    write_npz(make_bout_clip(), clip_path := tmp_path / "bout.npz")
    with raises_file_error(clip_path, "Add --sport boxing or"):
        open_playback(clip_path)
    write_npz(replace(select_player(make_bout_clip(), 0), extra={"sport": "boxing"}), clip_path)
    with raises_file_error(clip_path, "has 1 player"):
        open_playback(clip_path)


def test_seeking_in_either_direction_reproduces_the_match_state(path, recorded_match):
    sequential, seeking = open_playback(path), open_playback(path)
    sequential.advance_time(0.0)
    sequential.advance_time(3.5)
    for position_s in (5.5, 1.0, 3.5):
        seeking.seek_to(position_s)
        finish_seek(seeking)
    assert get_match_state(seeking.match) == get_match_state(finish_seek(sequential))
    assert get_match_state(seeking.run_to_end()) == get_match_state(recorded_match)


def test_step_frames_moves_by_whole_frames_and_pauses(path, recorded_match):
    playback = open_playback(path)
    playback.seek_to(1.01)
    for frame_offset, expected_index in ((1, 31), (1, 32), (-1, 31), (-100, 0)):
        playback.step_frames(frame_offset)
        playback.advance_time(1.0)
        assert finish_seek(playback).frame.time_s == make_bout_clip().time_s[expected_index]


def test_speed_scales_elapsed_time(path, recorded_match):
    playback = open_playback(path)
    finish_seek(playback)
    playback.change_speed(-1)
    playback.advance_time(1.0)
    assert playback.position_s == 0.5
