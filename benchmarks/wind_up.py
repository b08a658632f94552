"""How early the hard computer boxer detects real people's punches: `python benchmarks/wind_up.py CORPUS`."""

import sys
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from game.sports.boxing.windup import WindUpDetector
from recognizer.clip import Clip
from recognizer.cstm.model import CstmModel
from recognizer.evaluation.folds import make_subject_folds
from recognizer.formats import read_clips
from recognizer.rules import PUNCHES
from trained_models.wind_up import DATASET_NAMES, train_wind_up_model

FOLD_COUNT = 5
REPORTED_LEADS_S = (0.1, 0.2)
MAX_LEAD_S, MAX_LAG_S = 0.5, 0.334  # a detection this far before or after a peak belongs to that punch
MIN_INTERVAL_S = 0.334  # closer detections count as one


def count_detections(clip: Clip, model: CstmModel) -> Counter:
    """Count the punches, minutes and false detections in `clip`, and the punches detected at each reported lead."""
    detector = WindUpDetector(model)
    is_detected = [detector.process_pose(*frame) for frame in zip(clip.time_s, clip.joints[:, 0], strict=True)]
    detections_s = clip.time_s[is_detected]
    leads_s = np.array([label.peak_s for label in clip.labels if label.action in PUNCHES])[:, None] - detections_s
    is_match = (leads_s >= -MAX_LAG_S) & (leads_s <= MAX_LEAD_S)
    is_false = (np.diff(detections_s, prepend=-np.inf) > MIN_INTERVAL_S) & ~is_match.any(axis=0)
    early_counts = {lead_s: (is_match & (leads_s > lead_s - 0.01)).any(axis=1).sum() for lead_s in REPORTED_LEADS_S}
    return Counter({"punches": len(leads_s), "false": is_false.sum(), "minutes": clip.duration_s / 60, **early_counts})


def main(corpus: Path) -> None:
    """Cross-validate the wind-up model on `corpus`, and print one line per dataset."""
    totals: dict[str, Counter] = defaultdict(Counter)
    for fold in make_subject_folds({name: read_clips(corpus / name) for name in DATASET_NAMES}, (), FOLD_COUNT):
        model = train_wind_up_model(fold.target_clips)
        for name, clips in fold.test_sets.items():
            totals[name] += sum((count_detections(clip, model) for clip in clips), Counter())
    for name, total in totals.items():
        leads_s = REPORTED_LEADS_S if total["punches"] else ()
        recalls = [f"{total[lead_s] / total['punches']:.2f} detected {lead_s} s ahead" for lead_s in leads_s]
        print(f"{name}:", ", ".join([*recalls, f"{total['false'] / total['minutes']:.1f} false detections a minute"]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
