"""Detection rates of a signature move that is learned from one example: `python benchmarks/signature.py CORPUS`.

Each clip of `machete` in turn is the example. The same subject's other clips of that move should trigger the detector.
Their clips of the eleven other moves, and the clips of `idle`, should not. With `--camera`, every clip is
filmed by a different virtual camera.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np

from recognizer.camera.virtual import film_clip
from recognizer.clip import Clip
from recognizer.errors import InputError
from recognizer.exemplar.descriptors import MOTION_VARIANT
from recognizer.exemplar.model import SubsequenceMatcher
from recognizer.exemplar.signature import CAMERA_MATCH_THRESHOLD, MATCH_THRESHOLD, learn_signature
from recognizer.formats import read_clips
from recognizer.preprocessing.features import FeatureSet
from recognizer.preprocessing.tracks import TickRun, extract_tracks
from recognizer.skeleton import FloatArray

TUNING_SUBJECT_COUNT = 3  # MATCH_THRESHOLD was chosen on these, the first subjects by name
THRESHOLDS = sorted({0.1, 0.125, 0.15, 0.175, 0.2, 0.25, MATCH_THRESHOLD, CAMERA_MATCH_THRESHOLD})
IDLE_STRIDE = 8


def extract_descriptors(clip: Clip) -> list[FloatArray]:
    """Return the motion descriptors `[ticks, features]` of each track of `clip`."""

    def describe_run(run: TickRun) -> FloatArray:
        return MOTION_VARIANT.create_extractor().compute_descriptors(run.poses, run.features)

    return [track.features for track in extract_tracks(clip, FeatureSet.ANGLES, False, describe_run)]


def get_move_name(clip: Clip) -> str:
    return Path(clip.name).stem.rsplit("_", 1)[0]


def compute_min_distances(
    clips_by_subject: list[list[Clip]], idle_clips: list[Clip]
) -> tuple[dict[str, list[float]], int]:
    """Learn a signature from each clip, and match it against the subject's other clips and `idle_clips`.

    Returns:
        The minimum distance of each (example, clip) pair by category, and the number of rejected examples.
    """
    distances, rejected_count = defaultdict(list), 0
    for subject_clips in clips_by_subject:
        descriptors_by_clip = {clip: extract_descriptors(clip) for clip in subject_clips + idle_clips}
        for example in subject_clips:
            try:
                (exemplar,) = learn_signature(example).exemplars
            except InputError:
                rejected_count += 1
                continue
            for clip, track_descriptors in descriptors_by_clip.items():
                if clip is example:
                    continue
                if clip in idle_clips:
                    category = "idle"
                else:
                    category = "same move" if get_move_name(clip) == get_move_name(example) else "other moves"
                track_distances = (
                    SubsequenceMatcher(exemplar, MOTION_VARIANT).compute_distances(descriptors).min()
                    for descriptors in track_descriptors
                )
                distances[category].append(min(track_distances))
    return distances, rejected_count


def main(corpus: Path, is_camera: bool) -> None:
    clips, idle_clips = read_clips(corpus / "machete"), read_clips(corpus / "idle")[::IDLE_STRIDE]
    game_threshold = CAMERA_MATCH_THRESHOLD if is_camera else MATCH_THRESHOLD
    if is_camera:
        rng = np.random.default_rng(0)
        clips, idle_clips = ([film_clip(clip, rng) for clip in dataset] for dataset in (clips, idle_clips))
    subjects = sorted({str(clip.subject) for clip in clips})
    clips_by_subject = [[clip for clip in clips if clip.subject == subject] for subject in subjects]
    splits = {"Tuning": clips_by_subject[:TUNING_SUBJECT_COUNT], "Held-out": clips_by_subject[TUNING_SUBJECT_COUNT:]}
    for title, split in splits.items():
        distances, rejected_count = compute_min_distances(split, idle_clips)
        example_count = sum(map(len, split))
        print(f"{title} subjects: {rejected_count} of {example_count} examples rejected. Trigger rate by threshold:")
        for threshold in THRESHOLDS:
            rates = (f"{name} {np.mean(np.less(values, threshold)):.3f}" for name, values in sorted(distances.items()))
            print(f"  {'*' if threshold == game_threshold else ' '} {threshold:.3f}: {', '.join(rates)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--camera", action="store_true")
    arguments = parser.parse_args()
    main(arguments.corpus, arguments.camera)
