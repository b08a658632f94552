"""A short boxing match between scripted skeletons, which are not marked as puppets unless a test asks."""

from dataclasses import replace
from functools import cache

import numpy as np

from game import testing
from game.loop import MatchLoop
from game.match_setup import MatchSetup, Player
from game.recording.encoding import encode_chunk, encode_play_chunk
from game.recording.recorder import start_recording
from game.sources.replay import ReplaySource, make_clip_sequence
from game.sports import create_match, get_sport
from recognizer.formats.recording.reader import read_recording
from recognizer.formats.recording.schema import END_CHUNK, EventBatch
from recognizer.skeleton import TrackingState
from trained_models import shipped_model

DURATION_S = 6
SENSOR_START_S = 1234.5


@cache
def make_bout_clip():
    """Player 0 jabs three times, and player 1 guards against the second jab."""
    attack_script = [(1.0, "jab_left"), (3.0, "jab_right"), (5.0, "jab_left")]
    defense_script = [(2.0, "guard"), (3.8, "stance")]
    attacker, defender = (testing.puppet("boxing", script, DURATION_S) for script in (attack_script, defense_script))
    clip = testing.side_by_side(attacker, defender)
    states = np.full(clip.joints.shape[:3], TrackingState.TRACKED, np.uint8)
    states[::7, :, -1] = TrackingState.INFERRED
    floor = np.tile(np.float32([0, 1, 0, 0.9]), (len(states), 1))
    return replace(clip, time_s=clip.time_s + SENSOR_START_S, states=states, floor=floor)


def make_bout_frames():
    clip = make_bout_clip()
    return list(map(make_clip_sequence(clip).get_frame, range(len(clip.time_s))))


def create_bout_loop(names=("Ann", "Bo"), puppets=(), models=None, frame_count=None, tuning=None):
    models = models or [shipped_model("boxing")] * 2
    players = tuple(Player(name, models[index], puppet=index in puppets) for index, name in enumerate(names))
    tuning = tuning or get_sport("boxing").default_tuning
    setup = MatchSetup("boxing", players, tuning, seed=7, countdown=False, timing_offset_s=0.04)
    return MatchLoop(create_match(setup), ReplaySource(make_bout_clip().select_frames(slice(frame_count))))


def change_recorded_result(path, **changes):
    """Change the summary stored in `path`, as if a version with other rules had recorded it."""
    recording = read_recording(path)
    play_chunk = encode_play_chunk(b"", EventBatch([], [], [], summary=recording.summary | changes))
    end_chunk = encode_chunk(END_CHUNK)
    path.write_bytes(path.read_bytes().removesuffix(end_chunk) + play_chunk + end_chunk)


def record_bout(path, image_source=None, **loop_options):
    """Record the bout to a new file, and return the match."""
    loop = create_bout_loop(**loop_options)
    start_recording(loop, path, image_source)
    return loop.run_to_end()
