"""Assembly of the report's HTML page."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

from recognizer.clip import Clip
from recognizer.errors import make_file_error
from recognizer.evaluation.confusion_matrix import ConfusionMatrix, compute_confusion_matrix
from recognizer.evaluation.cross_validation import DatasetCounts, TrainedFold
from recognizer.evaluation.curves import TimingCurves
from recognizer.evaluation.ground_truth import add_interaction_labels, find_rule_set
from recognizer.evaluation.report.charts import plot_accuracy, plot_importance, plot_timing
from recognizer.evaluation.report.drawing import MUTED_COLOR, RC_PARAMS, TEXT_COLOR, encode_data_uri
from recognizer.evaluation.report.manifolds import plot_manifolds
from recognizer.evaluation.report.timeline import make_lanes, plot_timeline
from recognizer.evaluation.summary import TABLE_COLUMNS, summarize_counts
from recognizer.events import Detections
from recognizer.formats.atomic import open_atomic
from recognizer.metrics import DetectionCounts
from recognizer.pipeline import detect
from recognizer.rules import RuleSet

REPORT_FILE_NAME = "index.html"
# Starts every report, and so identifies a file that may be overwritten.
REPORT_PREFIX = b'<!doctype html><html lang="en"><meta name="generator" content="Counterpunch">'
CSS = f"""
body {{ font: 16px/1.5 system-ui, sans-serif; color: {TEXT_COLOR}; background: white }}
body {{ max-width: 68em; margin: 2em auto; padding: 0 1em }}
h2 {{ border-top: 1px solid {MUTED_COLOR}; padding-top: 1em; margin-top: 2em }}
table {{ border-collapse: collapse; font-variant-numeric: tabular-nums }}
th, td {{ padding: .25em .9em; text-align: right; border-bottom: 1px solid {MUTED_COLOR} }}
tr > :first-child {{ text-align: left; padding-left: 0 }}
figure {{ margin: 1.5em 0 }} img {{ width: 100% }} figcaption {{ font-size: .9em }}
"""
INTRODUCTION = (
    "Every clip is tested by a model that never saw its people. A detection is right within 333 ms of a labelled peak. "
    "The thesis's F1 forgives a second detection there, and the strict F1 does not."
)
TIMING_CAPTION = (
    "Early recognition asks which action is likeliest some frames before a labelled peak. "
    "Prediction also asks when the peak will come, to within 333 ms; every wrong forecast counts against it."
)
MANIFOLDS_CAPTION = (
    "Each action's poses, with progress across and the manifold's first coordinate up; circles are its key poses, "
    "some of which are drawn beside it. These are CSTM's, learnt from all the clips, whatever the method."
)


def prepare_report_directory(output_directory: Path) -> None:
    """Create `output_directory` and check that it can take a report. Call this before training, to fail early.

    Raises:
        InputError: If the directory cannot be created, or contains an `index.html` that is not an earlier report.
    """
    path = output_directory / REPORT_FILE_NAME
    try:
        output_directory.mkdir(parents=True, exist_ok=True)
        if path.exists() and not path.read_bytes().startswith(REPORT_PREFIX):
            raise make_file_error(path, "exists and is not a report. Pass another directory to --report.")
    except OSError as error:
        raise make_file_error(output_directory, error) from error


def write_report(
    output_directory: Path,
    method: str,
    trained_folds: Sequence[TrainedFold],
    actions: Sequence[str],
    counts_by_dataset: Mapping[str, DatasetCounts],
    curves_by_dataset: Mapping[str, TimingCurves],
    rules: RuleSet | None = None,
) -> Path:
    """Write the report as `index.html`, and return its path.

    Args:
        output_directory: A directory that `prepare_report_directory` has accepted.
        method: The method's name, used as the title.
        trained_folds: The result of `train_folds`.
        actions: The actions that were scored.
        counts_by_dataset: The result of `evaluate_folds`.
        curves_by_dataset: The result of `compute_curves`. A dataset that it omits gets only a timeline.
        rules: The interaction rules; by default `find_rule_set(actions)`.

    Raises:
        InputError: If the file cannot be written.
    """
    rules = rules or find_rule_set(actions)
    test_clips = list(
        dict.fromkeys(clip for fold in trained_folds for clips in fold.test_sets.values() for clip in clips)
    )
    with rc_context(RC_PARAMS):  # type: ignore[arg-type]
        body = [
            _render_element("h1", f"{method}, in {len(trained_folds)} folds"),
            _render_element("p", INTRODUCTION),
            _render_summary_table(counts_by_dataset),
        ]
        for name, counts in counts_by_dataset.items():
            body += _render_dataset_section(name, trained_folds, actions, counts, curves_by_dataset.get(name), rules)
        models = [fold.model for fold in trained_folds]
        body += [
            _render_element("h2", "What the models learnt"),
            _render_figure(plot_importance(models), "Importance, averaged over the folds."),
            _render_figure(plot_manifolds(test_clips, actions), MANIFOLDS_CAPTION),
        ]
    head = '<meta charset="utf-8"><meta name="viewport" content="width=device-width">'
    lines = [head + _render_element("title", method), f"<style>{CSS}</style>", *body, "</html>"]
    path = output_directory / REPORT_FILE_NAME
    with open_atomic(path) as file:
        file.write(REPORT_PREFIX + "\n".join(lines).encode(errors="replace"))
    return path


def _render_summary_table(counts_by_dataset: Mapping[str, DatasetCounts]) -> str:
    summaries: dict[str, Mapping[str, Any]] = {}
    for name, counts in counts_by_dataset.items():
        summaries[name] = summarize_counts(counts)
        if summaries[name]["interactions"]:
            summaries[f"{name}, interactions"] = summaries[name]["interactions"]
    rows = [_render_row("td", (name, *map(summary.get, TABLE_COLUMNS.values()))) for name, summary in summaries.items()]
    return "\n".join(["<table>", _render_row("th", ("Set", *TABLE_COLUMNS)), *rows, "</table>"])


def _render_dataset_section(
    name: str,
    trained_folds: Sequence[TrainedFold],
    actions: Sequence[str],
    counts: DatasetCounts,
    curves: TimingCurves | None,
    rules: RuleSet | None,
) -> Iterator[str]:
    # Not a dict: the thesis protocol can test one clip in several folds, and each result counts.
    results = [
        (clip.resolve_scored(actions), detect(clip, model, rules))
        for model, test_sets in trained_folds
        for clip in test_sets.get(name, ())
    ]
    yield _render_element("h2", name)
    if curves:
        matrices = (compute_confusion_matrix(clip, detections, actions) for clip, detections in results)
        matrix = sum(matrices, ConfusionMatrix())
        pooled = sum(counts.actions, DetectionCounts())
        yield _render_figure(plot_accuracy(pooled, matrix), "Accuracy by action, pooled over the folds.")
        yield _render_figure(plot_timing(pooled, curves), TIMING_CAPTION)
    yield _render_timeline(dict(results), actions, rules)


def _render_timeline(
    detections_by_clip: Mapping[Clip, Detections], actions: Sequence[str], rules: RuleSet | None
) -> str:
    """Render the timeline of the clip with the most lanes, breaking ties by label count."""
    event_names = [*actions, *(sorted(rules.outcomes) if rules else ())]
    lanes_by_clip = {
        clip: make_lanes(add_interaction_labels(clip, rules) if rules else clip, detections, event_names)
        for clip, detections in detections_by_clip.items()
    }
    clip = max(lanes_by_clip, key=lambda clip: (len(lanes_by_clip[clip]), len(clip.labels)))
    if not lanes_by_clip[clip]:
        return _render_element("p", "Nothing is labelled in this set, and nothing was found.")
    caption = f"{Path(clip.name).name}, the clip with the most kinds of event."
    return _render_figure(plot_timeline(clip, lanes_by_clip[clip]), caption)


def _render_element(tag: str, content: object) -> str:
    return f"<{tag}>{escape('' if content is None else str(content))}</{tag}>"


def _render_row(cell_tag: str, values: Iterable[object]) -> str:
    return f"<tr>{''.join(_render_element(cell_tag, value) for value in values)}</tr>"


def _render_figure(figure: Figure, caption: str) -> str:
    image = f'<img src="{encode_data_uri(figure)}" alt="{escape(caption)}">'
    return f"<figure>{image}{_render_element('figcaption', caption)}</figure>"
