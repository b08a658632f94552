"""A chart of one clip's labels and detections over time, as in figure 5-18 of the thesis."""

from collections.abc import Collection, Sequence
from itertools import product
from typing import NamedTuple

from matplotlib.figure import Figure
from matplotlib.patches import Patch

from recognizer.clip import Clip
from recognizer.evaluation.report.drawing import ACCENT_COLOR, MUTED_COLOR, PRIMARY_COLOR, create_subplots
from recognizer.events import Detections
from recognizer.metrics import MATCH_TOLERANCE_S

MAX_DURATION_S = 60.0
MIN_BAR_FRACTION = 0.003  # of the plotted duration, so that an instantaneous event is visible
LEGEND_ENTRIES = (  # label, color, alpha
    ("Labelled", PRIMARY_COLOR, 1),
    ("In time", PRIMARY_COLOR, 0.12),
    ("Found", ACCENT_COLOR, 1),
    ("Not scored", MUTED_COLOR, 0.4),
)


class EventLane(NamedTuple):
    """One row of the timeline: the `(start_s, end_s)` spans of one player's action or interaction."""

    title: str
    labeled_spans: list[tuple[float, float]]
    detected_spans: list[tuple[float, float]]


def make_lanes(clip: Clip, detections: Detections, event_names: Collection[str]) -> list[EventLane]:
    """Return one lane per player and action or interaction name, omitting those with no label or detection."""
    clip_end_s = float(clip.time_s[-1])
    events = [
        ((segment.player, segment.action), (segment.start_s, clip_end_s if segment.end_s is None else segment.end_s))
        for segment in detections.segments
    ]
    events += [
        ((interaction.player, interaction.name), (interaction.time_s, interaction.time_s))
        for interaction in detections.interactions
    ]
    lanes = []
    for player, name in product(range(clip.player_count), event_names):
        labeled_spans = [(label.peak_s, label.end_s or label.peak_s) for label in clip.get_labels(player, name)]
        detected_spans = [span for key, span in events if key == (player, name)]
        if labeled_spans or detected_spans:
            title = f"Player {player + 1}: {name}" if clip.player_count > 1 else name
            lanes.append(EventLane(title, labeled_spans, detected_spans))
    return lanes


def plot_timeline(clip: Clip, lanes: Sequence[EventLane]) -> Figure:
    """Plot `lanes` over at most the first `MAX_DURATION_S` of `clip`, shading its `ignore` spans."""
    figure, ((axes,),) = create_subplots(1, 1, 1.1 + 0.4 * len(lanes))
    clip_start_s = float(clip.time_s[0])
    duration_s = min(max(clip.duration_s, 1.0), MAX_DURATION_S)
    for row, lane in enumerate(lanes):
        tolerance_bars = [(start_s - MATCH_TOLERANCE_S, 2 * MATCH_TOLERANCE_S) for start_s, _ in lane.labeled_spans]
        axes.broken_barh(tolerance_bars, (row - 0.4, 0.8), color=PRIMARY_COLOR, alpha=0.12, linewidth=0)
        for spans, top, color in (
            (lane.labeled_spans, row - 0.4, PRIMARY_COLOR),
            (lane.detected_spans, row, ACCENT_COLOR),
        ):
            bars = [(start_s, max(end_s - start_s, MIN_BAR_FRACTION * duration_s)) for start_s, end_s in spans]
            axes.broken_barh(bars, (top, 0.4), color=color, linewidth=0)
    for start_s, end_s in clip.ignore:
        axes.axvspan(start_s, end_s, color=MUTED_COLOR, alpha=0.25, linewidth=0)
    axes.set_yticks(range(len(lanes)), [lane.title for lane in lanes])
    axes.set(xlim=(clip_start_s, clip_start_s + duration_s), ylim=(len(lanes) - 0.5, -0.5), xlabel="Seconds")
    patches = [Patch(color=color, alpha=alpha, label=label, linewidth=0) for label, color, alpha in LEGEND_ENTRIES]
    figure.legend(handles=patches, loc="outside upper right", ncols=len(patches))
    return figure
