"""Files written by the first release, which every later release must open. Never regenerate them.

They contain two puppets, and small models trained on puppets.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from game.profiles import list_profile_names, load_profile_model
from game.recording.encoding import encode_preamble
from game.recording.playback import open_playback
from game.settings import Settings, SettingsFile
from recognizer.clip import Label
from recognizer.formats import read_clip
from recognizer.formats.corrections import get_corrections_path, save_corrections
from recognizer.formats.recording.images import read_images
from recognizer.formats.recording.reader import read_recording
from recognizer.formats.recording.schema import RecordedCommand
from recognizer.models import load_model
from recognizer.pipeline import detect
from recognizer.skeleton import Joint
from trained_models import shipped_model

FIXTURE_DIRECTORY = Path(__file__).parent / "version1"
RECORDING_PATH = FIXTURE_DIRECTORY / "bout.match"
HEAD_POSITION_M = [-0.70372, 0.5748, 2.54224]  # of player 1 in frame 1


def test_recording_opens_and_replays_to_its_stored_result():
    playback = open_playback(RECORDING_PATH)
    recording = playback.recording
    assert [(player.name, player.is_puppet) for player in recording.header.players] == [("Ann", True), ("Bo", True)]
    assert recording.commands == [RecordedCommand(3, "pause", 0), RecordedCommand(6, "resume", 0)]
    np.testing.assert_allclose(recording.frames["joints"][1, 1, Joint.Head], HEAD_POSITION_M, atol=1e-5)
    expected = {"sport": "boxing", "seconds": 2.1, "score": [10, 10], "winner": None, "counts": {"block": 1}}
    assert playback.run_to_end().get_summary() == recording.summary == expected


def test_recorded_images_open():
    color, depth = read_images(read_recording(RECORDING_PATH))
    assert color.frame_index == depth.frame_index == 1
    np.testing.assert_allclose(color.pixels[0, 0], [200, 0, 0], atol=3)
    assert depth.pixels.tolist() == [[2500] * 4] * 4


def test_corrections_apply():
    labels = [(label.action, label.by) for label in read_clip(RECORDING_PATH).labels]
    assert labels == [("defend", "model"), ("punch_right", "model"), ("duck", "user")]


def test_header_and_corrections_encode_to_their_stored_bytes(tmp_path):
    recording = read_recording(RECORDING_PATH)
    assert RECORDING_PATH.read_bytes().startswith(encode_preamble(recording.header, recording.models))
    save_corrections(read_clip(RECORDING_PATH), path := tmp_path / "bout.match")
    document = json.loads(get_corrections_path(path).read_bytes())
    del document["times"]
    assert json.dumps(document, indent=1).encode() == get_corrections_path(RECORDING_PATH).read_bytes()


@pytest.mark.parametrize("name", ["clip.npz", "KinectOutput1"])
def test_exported_clip_opens(name):
    clip = read_clip(FIXTURE_DIRECTORY / name)
    np.testing.assert_allclose(clip.time_s, [0, 1 / 30])
    np.testing.assert_allclose(clip.joints[1, 1, Joint.Head], HEAD_POSITION_M, atol=1e-5)
    assert clip.labels == (Label(0, "punch_left", 0.03, "model", kind="hook"),)
    assert (clip.hands, clip.subject, clip.extra["puppets"]) == (("right", "left"), "Ann+Bo", [0, 1])


@pytest.mark.parametrize("method", ["htl", "cstm", "forest", "exemplar"])
def test_model_detects_the_same_actions(method):
    segments = detect(read_clip(RECORDING_PATH), load_model(FIXTURE_DIRECTORY / "models" / f"{method}.npz")).segments
    assert [(segment.player, segment.action) for segment in segments] == [(1, "defend"), (0, "punch_right")]


def test_settings_open(home):
    shutil.copytree(FIXTURE_DIRECTORY / "home", home)
    file = SettingsFile()
    assert (file.settings, file.load_warning) == (Settings(75, 30, tutorials_seen=("boxing",)), None)


def test_profile_opens_and_is_refitted_to_the_current_model(home):
    shutil.copytree(FIXTURE_DIRECTORY / "home", home)
    assert list_profile_names() == ["Ann"]
    model, base_model = load_profile_model("Ann", "boxing"), shipped_model("boxing")
    assert model.actions == base_model.actions
    assert len(model.bank.parts) > len(base_model.bank.parts)
