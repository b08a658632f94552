"""Charts of a dataset's accuracy and timing, and of the models' feature importance."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from recognizer.evaluation.confusion_matrix import ConfusionMatrix
from recognizer.evaluation.curves import FRAME_OFFSETS, TimingCurves
from recognizer.evaluation.report.drawing import ACCENT_COLOR, MUTED_COLOR, PRIMARY_COLOR, TEXT_COLOR, create_subplots
from recognizer.metrics import MATCH_TOLERANCE_S, DetectionCounts
from recognizer.preprocessing.features import BODY_PARTS
from recognizer.protocols import Model
from recognizer.skeleton import RATE_HZ, FloatArray
from recognizer.trees.features import FEATURE_NAMES
from recognizer.trees.model import TreeModel

BAR_HEIGHT = 0.38  # as a fraction of the row spacing
TOP_FEATURE_COUNT = 15


def plot_accuracy(counts: DetectionCounts, matrix: ConfusionMatrix) -> Figure:
    """Plot the thesis and strict F1 of each action, and the confusion matrix."""
    actions = sorted({action for action_pair in matrix for action in action_pair if action is not None})
    figure, ((f1_axes, matrix_axes),) = create_subplots(1, 2, 1.8 + 0.35 * len(actions))
    for offset, is_strict, color, label in (
        (-BAR_HEIGHT / 2, False, PRIMARY_COLOR, "Thesis"),
        (BAR_HEIGHT / 2, True, MUTED_COLOR, "Strict"),
    ):
        f1_by_action = counts.compute_f1_by_name(strict=is_strict)
        positions = np.arange(len(f1_by_action)) + offset
        bars = f1_axes.barh(positions, list(f1_by_action.values()), BAR_HEIGHT, color=color, label=label)
        f1_axes.bar_label(bars, fmt="%.2f", padding=2, fontsize=8)
    f1_axes.set_yticks(range(len(f1_by_action)), list(f1_by_action))
    f1_axes.set(title="F1 by action", xlim=(0, 1.08), ylim=(len(f1_by_action) - 0.5, -0.5))
    f1_axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.1), ncols=2)

    classes, class_labels = [*actions, None], [*actions, "(nothing)"]
    values = np.array([[matrix[labeled, detected] for detected in classes] for labeled in classes])
    _draw_heatmap(matrix_axes, values, class_labels, class_labels, ".0f")
    matrix_axes.set(title="Confusions", xlabel="Found", ylabel="Labelled")
    return figure


def plot_timing(counts: DetectionCounts, curves: TimingCurves) -> Figure:
    """Plot a histogram of the detection delays, and the early recognition and prediction curves."""
    figure, ((delay_axes, early_axes, prediction_axes),) = create_subplots(1, 3, 2.9)
    tolerance_frames = round(MATCH_TOLERANCE_S * RATE_HZ)
    bin_edges_ms = 1000 * (np.arange(-tolerance_frames, tolerance_frames + 2) - 0.5) / RATE_HZ
    delay_axes.hist(1000 * np.array(counts.delays_s), bin_edges_ms, color=PRIMARY_COLOR)
    delay_axes.axvline(0, color=TEXT_COLOR, linewidth=0.8)
    delay_axes.set(title="Delay", xlabel="ms from the labelled peak", ylabel="Detections")
    for axes, title, f1_scores in (
        (early_axes, "Early recognition", curves.early_f1),
        (prediction_axes, "Prediction", curves.prediction_f1),
    ):
        axes.plot(FRAME_OFFSETS, f1_scores, color=ACCENT_COLOR, marker=".")
        axes.set(title=title, xlabel="Frames from the peak", ylabel="F1", ylim=(0, 1.03), xticks=FRAME_OFFSETS[::5])
        axes.grid(alpha=0.3)
    return figure


def plot_importance(models: Sequence[Model]) -> Figure:
    """Plot each action's body part weights and, for tree models, the top features, averaged over `models`."""
    model_weights = [model.get_part_weights() for model in models]
    actions = sorted({action for weights in model_weights for action in weights})
    mean_weights = [
        np.mean([[weights[action][part] for part in BODY_PARTS] for weights in model_weights if action in weights], 0)
        for action in actions
    ]
    tree_models = [model for model in models if isinstance(model, TreeModel)]
    height_inches = max(1.2 + 0.35 * len(actions), 3.6 if tree_models else 0)
    figure, (axes,) = create_subplots(1, 2 if tree_models else 1, height_inches)
    _draw_heatmap(axes[0], np.array(mean_weights), actions, BODY_PARTS, ".0%")
    axes[0].set(title="Share of each body part")
    if tree_models:
        importance = np.concatenate([model.importance for model in tree_models]).mean(axis=0)
        top_indices = np.argsort(importance)[-TOP_FEATURE_COUNT:]
        relative_importance = importance[top_indices] / max(importance.max(), 1e-12)
        axes[1].barh([FEATURE_NAMES[index] for index in top_indices], relative_importance, color=PRIMARY_COLOR)
        axes[1].set(title=f"The most important of the {len(FEATURE_NAMES)} features", xlabel="Against the first")
    return figure


def _draw_heatmap(
    axes: Axes, values: FloatArray, row_labels: Sequence[str], column_labels: Sequence[str], format_spec: str
) -> None:
    axes.imshow(values, cmap="Blues", aspect="auto", vmin=0)
    axes.set_yticks(range(len(row_labels)), row_labels)
    axes.set_xticks(range(len(column_labels)), column_labels, rotation=30, ha="right", rotation_mode="anchor")
    for (row, column), value in np.ndenumerate(values):
        if value:
            color = "white" if value > 0.55 * values.max() else TEXT_COLOR
            axes.text(column, row, format(value, format_spec), ha="center", va="center", color=color)
