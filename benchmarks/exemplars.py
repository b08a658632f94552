"""Reproduce the experiment of Leightley et al.

Each actor in turn supplies their first trial of each class as the exemplar, and all trials of the other actors are
classified.

Usage: python benchmarks/exemplars.py SAMPLES

SAMPLES is a directory that contains `hdm05` and `cmu`, and whose parent contains `corpus`.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from recognizer.clip import Clip
from recognizer.exemplar.classification import classify_by_labels, classify_by_motion, classify_by_pose
from recognizer.exemplar.descriptors import MOTION_VARIANT, PUBLISHED_VARIANT
from recognizer.exemplar.medoids import quantize_to_medoids
from recognizer.formats import read_clip, read_clips
from recognizer.formats.amc import read_motion
from recognizer.preprocessing.features import FeatureSet
from recognizer.preprocessing.tracks import FeatureExtractor
from recognizer.skeleton import FloatArray, IntArray

CMU_ACTION_BY_TRIAL = {"16_15": "walk", "35_01": "walk", "16_35": "run", "35_17": "run"}
CMU_BOXING_TRIAL = "13_18"
EXPERIMENTS = (  # title, descriptor name, classifier
    ("Each pose alone, the file's rotations", "file_rotations", classify_by_pose),
    ("As published, the file's rotations", "file_rotations", classify_by_labels),
    ("Each pose alone, turns between bones", "bone_rotations", classify_by_pose),
    ("As published, turns between bones", "bone_rotations", classify_by_labels),
    ("Bone motion", "bone_motion", classify_by_motion),
)


class ActionTrial(NamedTuple):
    """One performance of one action, with its descriptors `[ticks, width]` by name."""

    actor: str
    action: str
    descriptors: dict[str, FloatArray]


def compute_all_descriptors(clip: Clip) -> dict[str, FloatArray]:
    """Compute the descriptors of the clip's first track. Only AMC files have `file_rotations`."""
    run = FeatureExtractor(FeatureSet.ANGLES).process_block(clip.time_s, clip.joints[:, 0], None, None, False)[0]
    descriptors = {
        "bone_rotations": PUBLISHED_VARIANT.create_extractor().compute_descriptors(run.poses, run.features),
        "bone_motion": MOTION_VARIANT.create_extractor().compute_descriptors(run.poses, run.features),
    }
    if clip.name.lower().endswith(".amc"):
        rotations = read_motion(Path(clip.name)).rotations
        rotation_vectors = np.hstack([rotations[bone].as_rotvec() for bone in rotations if bone != "root"])
        descriptors["file_rotations"] = rotation_vectors[run.frame_indices]
    return descriptors


def read_hdm05_trials(directory: Path) -> list[ActionTrial]:
    return [
        ActionTrial(str(clip.subject), Path(clip.name).stem.split("_")[2], compute_all_descriptors(clip))
        for clip in read_clips(directory)
    ]


def read_machete_trials(directory: Path) -> list[ActionTrial]:
    return [
        ActionTrial(str(clip.subject), Path(clip.name).stem[5:-2], compute_all_descriptors(clip))
        for clip in read_clips(directory)
    ]


def read_cmu_trials(directory: Path) -> Iterator[ActionTrial]:
    """Yield the CMU trials. There is only one boxing trial, so each of the two other actors is assigned half of it."""
    for name, action in CMU_ACTION_BY_TRIAL.items():
        yield ActionTrial(name[:2], action, compute_all_descriptors(read_clip(directory / f"{name}.amc")))
    boxing_descriptors = compute_all_descriptors(read_clip(directory / f"{CMU_BOXING_TRIAL}.amc"))
    for index, actor in enumerate(sorted({name[:2] for name in CMU_ACTION_BY_TRIAL})):
        descriptors = {name: np.array_split(values, 2)[index] for name, values in boxing_descriptors.items()}
        yield ActionTrial(actor, "box", descriptors)


def run_experiment(
    trials: Sequence[ActionTrial],
    descriptor_name: str,
    classify: Callable[[Sequence[FloatArray], FloatArray], IntArray],
) -> str:
    """Return a summary of the per-frame accuracy, the last-frame accuracy and the mean exemplar size."""
    correct_masks, pose_counts = [], []
    for actor in sorted({trial.actor for trial in trials}):
        first_trials = {
            trial.action: trial.descriptors[descriptor_name] for trial in reversed(trials) if trial.actor == actor
        }
        exemplars = [
            poses if classify is classify_by_motion else quantize_to_medoids(poses) for poses in first_trials.values()
        ]
        pose_counts += [len(np.unique(exemplar, axis=0)) for exemplar in exemplars]
        for trial in (trial for trial in trials if trial.actor != actor):
            predictions = np.array(list(first_trials))[classify(exemplars, trial.descriptors[descriptor_name])]
            correct_masks.append(predictions == trial.action)
    frame_accuracy, final_accuracy = np.concatenate(correct_masks).mean(), np.mean([mask[-1] for mask in correct_masks])
    return (
        f"{frame_accuracy:.3f} of frames, {final_accuracy:.3f} of last frames, {np.mean(pose_counts):.0f} poses a class"
    )


def main(samples_directory: Path) -> None:
    for dataset, trials in (
        ("HDM05", read_hdm05_trials(samples_directory / "hdm05")),
        ("CMU", list(read_cmu_trials(samples_directory / "cmu"))),
        ("machete", read_machete_trials(samples_directory.parent / "corpus" / "machete")),
    ):
        print(f"{dataset}, {len(trials)} trials")
        for title, descriptor_name, classify in EXPERIMENTS:
            if descriptor_name in trials[0].descriptors:
                print(f"  {title}: {run_experiment(trials, descriptor_name, classify)}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
