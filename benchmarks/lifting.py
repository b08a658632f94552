"""Accuracy and speed of the pose lifter, against the true 3D of clips filmed by the virtual camera.

Usage: python benchmarks/lifting.py CORPUS_DIRECTORY
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from game.sources.room.body_metrics import detect_raised_hand, measure_body
from game.sports.boxing.definition import BOXING_DEFINITION
from game.sports.motion_history import MotionHistory, Swing
from game.ui.input.gestures import compute_pointer_position, is_pause_gesture
from recognizer.camera.virtual import film_clip
from recognizer.clip import Clip, Label
from recognizer.formats.npz import read_npz
from recognizer.preprocessing.features import FeatureSet
from recognizer.preprocessing.tracks import FeatureExtractor
from recognizer.skeleton import FloatArray, Hand, Joint

PUNCH_SETS = ("g3d-fighting", "precog", "machete", "cmu-fighting", "kinder-punches")
STROKE_SETS = ("g3d-tennis", "tennis-mocap", "utd-tennis", "utd-swipes", "table-tennis-video")
CLIPS_PER_SET = 30
GESTURE_PATTERNS = ("*raise_your_arm_to_one_side*", "*raise_your_hand*", "*raise_your_other_hand*", "*wave_your_hand*")
GESTURE_CAMERA_COUNT = 3
MIN_GESTURE_FRAMES = 8
STEP_TICKS, MIN_STEP_M = 30, 0.2
SHOULDERS, WRISTS = [Joint.ShoulderLeft, Joint.ShoulderRight], [Joint.WristLeft, Joint.WristRight]
ARM_LENGTH_M = 0.5  # every person is scaled to this, because a camera cannot measure size


def read_sets(corpus: Path, names: tuple[str, ...]) -> list[Clip]:
    """Read up to `CLIPS_PER_SET` evenly spaced clips of each set."""
    path_lists = (sorted((corpus / name).glob("*.npz")) for name in names)
    return [read_npz(path) for paths in path_lists for path in paths[:: (len(paths) - 1) // CLIPS_PER_SET + 1]]


def clean_poses(clip: Clip) -> FloatArray:
    """Return the first player's poses `[frames, 25, 3]` as the sports see them, scaled to `ARM_LENGTH_M`."""
    poses = np.full(clip.joints[:, 0].shape, np.nan)
    states = None if clip.states is None else clip.states[:, 0]
    for run in FeatureExtractor(FeatureSet(0)).process_block(clip.time_s, clip.joints[:, 0], states, None, False):
        poses[run.frame_indices] = run.poses
    if clip.model_kind == "camera":
        return poses
    return poses * ARM_LENGTH_M / np.nanmedian([measure_body(pose).arm_length_m for pose in poses[::10].tolist()])


def measure_swing(clip: Clip, poses: FloatArray, label: Label) -> Swing:
    """Return the swing that the sports would measure at the peak of `label`."""
    hand: Hand = "left" if label.action == "punch_left" else "right" if label.action == "punch_right" else clip.hands[0]
    history = MotionHistory()
    for frame in np.flatnonzero((clip.time_s > label.peak_s - 2) & (clip.time_s < label.peak_s + 0.01)):
        history.add_pose(clip.time_s[frame], poses[frame])
    return history.measure_swing(hand)


def compare_motion(clips: list[Clip], actions: set[str], has_lower_body: bool, seed: int) -> dict[str, FloatArray]:
    """Film each clip once, and return each measurement as `[2, samples]`: the true values, then the estimates."""
    rng, samples = np.random.default_rng(seed), defaultdict(list)
    for clip in clips:
        poses = np.stack([clean_poses(clip), clean_poses(film_clip(clip, rng, has_lower_body=has_lower_body))])
        reach_m = poses[:, :, SHOULDERS, 2].mean(axis=2, keepdims=True) - poses[:, :, WRISTS, 2]
        samples["wrist_depth"].append(reach_m.reshape(2, -1))
        hips_x = poses[:, :, Joint.SpineBase, 0]
        steps_m = hips_x[:, STEP_TICKS:] - hips_x[:, :-STEP_TICKS]
        samples["step"].append(steps_m[:, np.abs(steps_m[0]) > MIN_STEP_M])
        samples["still"].append(steps_m[:, np.abs(steps_m[0]) < MIN_STEP_M / 4])
        for label in clip.labels:
            if label.action in actions:
                swings = [measure_swing(clip, pose_sequence, label) for pose_sequence in poses]
                for name in ("speed", "across", "rise", "height"):
                    samples[name].append([[getattr(swing, name) if swing.speed else np.nan] for swing in swings])
                peak_reach_m = reach_m[:, min(np.searchsorted(clip.time_s, label.peak_s), len(clip.time_s) - 1)]
                samples["reach"].append(peak_reach_m[:, [int(label.action != "punch_left")]])
    pairs = {name: np.concatenate(values, axis=1) for name, values in samples.items()}
    return {name: values[:, np.isfinite(values).all(axis=0)] for name, values in pairs.items()}


def print_motion(title: str, pairs: dict[str, FloatArray], names: tuple[str, ...]) -> None:
    """Print the error, correlation and medians of the measurements in `names`."""
    for name in names:
        true, estimated = pairs[name]
        print(
            f"  {title} {name:12} n={len(true):6}  mean error {np.abs(estimated - true).mean():.3f}  "
            f"r {np.corrcoef(true, estimated)[0, 1]:.2f}  "
            f"median size {np.median(np.abs(estimated)):.2f} (true {np.median(np.abs(true)):.2f})"
        )


def detect_gestures(clip: Clip) -> tuple[np.ndarray, FloatArray]:
    """Return whether `clip` holds the pause and the join gesture `[2]`, and the pointer positions `[frames, 2]`."""
    poses = clip.joints[:, 0].tolist()
    pause_count = sum(map(is_pause_gesture, poses))
    join_count = sum(detect_raised_hand(pose, pose) is not None for pose in poses)
    pointers = [tuple(compute_pointer_position(pose) or (np.nan, np.nan)) for pose in poses]
    return np.array([pause_count, join_count]) >= MIN_GESTURE_FRAMES, np.array(pointers)


def print_gestures(clips: list[Clip], has_lower_body: bool, seed: int) -> None:
    """Print how often a filmed clip triggers each gesture, when its 3D does and when it does not."""
    rng, detections, pointer_errors = np.random.default_rng(seed), [], []
    for clip in clips:
        true, true_pointers = detect_gestures(clip)
        for _ in range(GESTURE_CAMERA_COUNT):
            estimated, pointers = detect_gestures(film_clip(clip, rng, has_lower_body=has_lower_body))
            detections.append((true, estimated))
            pointer_errors.extend(np.linalg.norm(pointers - true_pointers, axis=1))
    for name, (true, estimated) in zip(("pause", "join"), np.array(detections).transpose(2, 1, 0), strict=True):
        print(f"  {name}: {estimated[true].sum()} of {true.sum()}; {estimated[~true].sum()} of {(~true).sum()} others")
    print(f"  pointer: median difference {np.nanmedian(pointer_errors):.0f} canvas pixels")


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    corpus, seed = arguments.corpus, arguments.seed
    punches, strokes = read_sets(corpus, PUNCH_SETS), read_sets(corpus, STROKE_SETS)
    gestures = [read_npz(path) for pattern in GESTURE_PATTERNS for path in sorted(corpus.glob(f"*/{pattern}"))]
    for has_lower_body in (True, False):
        print("Whole body" if has_lower_body else "No hips or legs")
        pairs = compare_motion(punches, {"punch_left", "punch_right"}, has_lower_body, seed)
        print_motion("punch ", pairs, ("wrist_depth", "reach", "speed", "height"))
        true, estimated = pairs["height"] < BOXING_DEFINITION.default_tuning.punch.body_shot_max_height_arms
        print(f"  head or body: {np.mean(true == estimated):.2f} agree; body {estimated[true].sum()} of {true.sum()}")
        pairs = compare_motion(strokes, {"forehand", "backhand"}, has_lower_body, seed)
        print_motion("stroke", pairs, ("wrist_depth", "speed", "across", "rise", "step", "still"))
        print_gestures(gestures, has_lower_body, seed)
    clips, rng, start_s = punches + strokes, np.random.default_rng(seed), time.process_time()
    frame_count = sum(len(film_clip(clip, rng).time_s) for clip in clips)
    print(f"film_clip: {(time.process_time() - start_s) / frame_count * 1e6:.1f} µs a frame, {frame_count} frames")


if __name__ == "__main__":
    main()
