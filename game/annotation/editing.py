"""Editing of a clip's labels, with undo and redo."""

from dataclasses import replace
from typing import Literal, TypeAlias

from recognizer.clip import Clip, Label
from recognizer.evaluation.ground_truth import derive_interaction_labels
from recognizer.formats.recording.conversion import HELD_ACTIONS
from recognizer.rules import RuleSet

LabelEdge: TypeAlias = Literal["start", "end"]

DEFAULT_HOLD_S = 0.5  # duration of a new label of a held action


def get_label_span(label: Label) -> tuple[float, float]:
    """Return the resizable `(start_s, end_s)` of `label`.

    That is the hold of a held action, or else the onset and offset, each of which defaults to the peak.
    """
    if label.end_s is not None:
        return label.peak_s, label.end_s
    onset_s, offset_s = (label.peak_s if time_s is None else time_s for time_s in (label.onset_s, label.offset_s))
    return onset_s, offset_s


class LabelEditor:
    """Edits the action labels of a clip.

    An edit takes an element of `labels`, which is matched by identity, and returns its replacement, marked
    `by="user"`. Times are clamped to the clip. Interactions are not editable: they are derived from the actions.

    Args:
        clip: The clip whose labels are edited. It is not modified.
        rules: The rules that derive interactions; ignored for a one-player clip.

    Attributes:
        labels: The current action labels. Each edit replaces the tuple.
    """

    def __init__(self, clip: Clip, rules: RuleSet | None = None) -> None:
        self._clip = clip
        self._rules = rules if clip.player_count > 1 else None
        self.labels = self.get_editable_labels(clip)
        self._undo_stack: list[tuple[Label, ...]] = []
        self._redo_stack: list[tuple[Label, ...]] = []

    @property
    def undo_depth(self) -> int:
        """The number of edits that can be undone."""
        return len(self._undo_stack)

    def add_label(self, player: int, action: str, peak_s: float) -> Label:
        """Add a label. That of a held action lasts `DEFAULT_HOLD_S`."""
        return self._replace_label(None, self._reset_hold(Label(player, action, self._clamp_time(peak_s))))

    def move_label(self, label: Label, peak_s: float) -> Label:
        """Shift every time of `label` so that its peak is at `peak_s`."""
        return self._replace_label(label, label.transform_times(shift_s=self._clamp_time(peak_s) - label.peak_s))

    def resize_label(self, label: Label, edge: LabelEdge, time_s: float) -> Label:
        """Move one edge of `get_label_span(label)` to `time_s`, but not past the peak or the end of the hold."""
        time_s = self._clamp_time(time_s)
        if label.end_s is not None and edge == "start":
            resized = replace(label, peak_s=min(time_s, label.end_s))
        elif label.end_s is not None:
            resized = replace(label, end_s=max(time_s, label.peak_s))
        elif edge == "start":
            resized = replace(label, onset_s=min(time_s, label.peak_s))
        else:
            resized = replace(label, offset_s=max(time_s, label.peak_s))
        return self._replace_label(label, resized)

    def reassign_label(self, label: Label, player: int, action: str) -> Label:
        """Set the player and action of `label`. A different action resets its kind and its hold."""
        if action == label.action:
            return self._replace_label(label, replace(label, player=player))
        return self._replace_label(label, self._reset_hold(replace(label, player=player, action=action, kind=None)))

    def confirm_label(self, label: Label) -> Label:
        """Mark `label` as the user's, with no other change."""
        return self._replace_label(label, label)

    def delete_label(self, label: Label) -> None:
        """Remove `label`."""
        self._commit_labels(self._get_labels_except(label))

    def undo_edit(self) -> None:
        """Revert the last edit, if there is one."""
        if self._undo_stack:
            self._redo_stack.append(self.labels)
            self.labels = self._undo_stack.pop()

    def redo_edit(self) -> None:
        """Reapply the last undone edit, if there is one."""
        if self._redo_stack:
            self._undo_stack.append(self.labels)
            self.labels = self._redo_stack.pop()

    def merge_edits_since(self, undo_depth: int) -> None:
        """Merge the edits made since `self.undo_depth` was `undo_depth` into one undo step, as for a drag."""
        del self._undo_stack[undo_depth + 1 :]

    def derive_interactions(self) -> list[Label]:
        """Apply the rules to the current labels. The result is empty if there are no rules."""
        return self._derive_interactions(self.labels)

    def make_corrected_clip(self, labels: tuple[Label, ...] | None = None) -> Clip:
        """Return the clip with `labels`, by default the current ones, and with derived interactions if it had any.

        An action of which the original clip had no label is added to `scored`: it counts as completely labeled.
        """
        labels = self.labels if labels is None else labels
        original_labels = self._clip.labels
        interactions = self._derive_interactions(labels) if any(label.by == "rule" for label in original_labels) else []
        new_actions = {label.action for label in labels} - {label.action for label in original_labels}
        return replace(self._clip, labels=(*labels, *interactions), scored=self._clip.scored | new_actions)

    def get_editable_labels(self, clip: Clip) -> tuple[Label, ...]:
        """Return the labels of `clip` except the interactions that the rules derive."""
        return tuple(label for label in clip.labels if not (self._rules and label.by == "rule"))

    def _derive_interactions(self, labels: tuple[Label, ...]) -> list[Label]:
        return derive_interaction_labels(replace(self._clip, labels=labels), self._rules) if self._rules else []

    def _clamp_time(self, time_s: float) -> float:
        return float(min(max(time_s, self._clip.time_s[0]), self._clip.time_s[-1]))

    def _reset_hold(self, label: Label) -> Label:
        """Give the label of a held action the default hold, and any other label no `end_s`."""
        end_s = self._clamp_time(label.peak_s + DEFAULT_HOLD_S) if label.action in HELD_ACTIONS else None
        return replace(label, end_s=end_s)

    def _get_labels_except(self, excluded: Label | None) -> tuple[Label, ...]:
        return tuple(label for label in self.labels if label is not excluded)

    def _replace_label(self, old: Label | None, new: Label) -> Label:
        new = replace(new, by="user")
        if old and new == old:
            return old
        self._commit_labels(tuple(sorted((*self._get_labels_except(old), new), key=lambda label: label.peak_s)))
        return new

    def _commit_labels(self, labels: tuple[Label, ...]) -> None:
        self._undo_stack.append(self.labels)
        self.labels, self._redo_stack = labels, []
