import numpy as np

from recognizer.clip import Clip, Label
from recognizer.evaluation.confusion_matrix import compute_confusion_matrix
from recognizer.events import Detections, Segment


def test_wrong_detection_is_confusion_near_missed_label_and_false_positive_elsewhere():
    clip = Clip(
        np.arange(120) / 30,
        np.zeros((120, 1, 25, 3)),
        labels=(Label(0, "kick", 0.5), Label(0, "kick", 1.5), Label(0, "duck", 2.5)),
        scored=frozenset({"kick", "duck"}),
        ignore=((3.5, 4.0),),
    )
    segments = [Segment(0, "kick", 0.6), Segment(0, "duck", 1.4), Segment(0, "kick", 3.2), Segment(0, "kick", 3.7)]
    assert compute_confusion_matrix(clip, Detections(segments, []), ["kick", "duck"]) == {
        ("kick", "kick"): 1,
        ("kick", "duck"): 1,
        ("duck", None): 1,
        (None, "kick"): 1,
    }
