"""The state and commands of the label editor: the playhead, the selection and edits of the selected label."""

from collections.abc import Callable, Sequence

import numpy as np

from game.annotation.editing import LabelEdge
from game.annotation.review import ReviewSession
from game.annotation.uncertainty import ReviewCandidate, find_near_misses, find_uncertain_labels
from game.ui.label_editor.timeline import Lane, Timeline, format_action
from recognizer.clip import Label
from recognizer.errors import InputError


class ReviewController:
    """Applies the user's commands to a review session. Edits of the selection do nothing while there is none.

    Attributes:
        playhead_s: The current time in the clip.
        is_playing: Whether `advance_time` moves the playhead.
        active_lane: The lane to which a new label is added.
        selected_label: An element of `editor.labels`, or None.
        status_text: Describes the review candidate that was last visited; cleared by any selection.
    """

    def __init__(self, session: ReviewSession) -> None:
        self.editor = session.editor
        self.timeline = Timeline(session)
        self.playhead_s = float(session.clip.time_s[0])
        self.is_playing = False
        self.active_lane = self.timeline.lanes[0]
        self.selected_label: Label | None = None
        self.status_text = ""
        self._session = session
        self._time_s = session.clip.time_s
        self._visited_keys: set[tuple[float, int, str]] = set()

    @property
    def frame_index(self) -> int:
        """The index of the frame nearest to the playhead."""
        return self._find_frame_index(self.playhead_s)

    def snap_time(self, time_s: float, frame_offset: int = 0) -> float:
        """Return the time of the frame `frame_offset` frames after the one nearest to `time_s`, within the clip."""
        return float(self._time_s[np.clip(self._find_frame_index(time_s) + frame_offset, 0, len(self._time_s) - 1)])

    def seek_to(self, time_s: float) -> None:
        """Move the playhead to `time_s`, clamped to the clip, and scroll it into view."""
        self.playhead_s = float(np.clip(time_s, self._time_s[0], self._time_s[-1]))
        self.timeline.scroll_to(self.playhead_s)

    def toggle_playback(self) -> None:
        """Play or pause. At the end of the clip, rewind first."""
        if self.playhead_s >= self._time_s[-1]:
            self.seek_to(self._time_s[0])
        self.is_playing = not self.is_playing

    def advance_time(self, elapsed_s: float) -> None:
        """Move the playhead if playing, and pause at the end of the clip."""
        if self.is_playing:
            self.seek_to(self.playhead_s + elapsed_s)
            self.is_playing = self.playhead_s < self._time_s[-1]

    def step_frames(self, frame_offset: int) -> None:
        """Pause, and move the playhead by `frame_offset` frames."""
        self.is_playing = False
        self.seek_to(self.snap_time(self.playhead_s, frame_offset))

    def zoom_timeline(self, step: int) -> None:
        """Zoom in by `step` levels around the playhead, or out if `step` is negative."""
        self.timeline.change_zoom(step, self.playhead_s)

    def cycle_lane(self, step: int) -> None:
        """Clear the selection, and activate the lane `step` lanes below the active one, wrapping around."""
        lanes = self.timeline.lanes
        self.select_label(None)
        self.active_lane = lanes[(lanes.index(self.active_lane) + step) % len(lanes)]

    def select_label(self, label: Label | None, seek: bool = False) -> None:
        """Select `label`, pause and activate its lane, or clear the selection. With `seek`, also seek to its peak."""
        self.selected_label, self.status_text = label, ""
        if label:
            self.active_lane, self.is_playing = Lane(label.player, label.action), False
            if seek:
                self.seek_to(label.peak_s)

    def select_adjacent_label(self, direction: int) -> None:
        """Seek to and select the next (`direction` 1) or previous (-1) label from the playhead, wrapping around."""
        labels = sorted(self.editor.labels, key=lambda label: label.peak_s)[::direction]
        if self.selected_label and self.selected_label.peak_s == self.playhead_s:
            selected_index = next(index for index, label in enumerate(labels) if label is self.selected_label)
            following = labels[selected_index + 1 :]
        else:
            following = [label for label in labels if (label.peak_s - self.playhead_s) * direction >= 0]
        self.select_label(next(iter(following or labels), None), seek=True)

    def add_label(self) -> None:
        """Add a label at the playhead in the active lane, and select it."""
        self.select_label(self.editor.add_label(*self.active_lane, self.snap_time(self.playhead_s)))

    def shift_selection(self, frame_offset: int) -> None:
        """Move the selected label by `frame_offset` frames, and seek to it."""
        self._edit_selection(
            lambda label: self.editor.move_label(label, self.snap_time(label.peak_s, frame_offset)), seek=True
        )

    def resize_selection(self, edge: LabelEdge) -> None:
        """Move one edge of the selected label to the playhead."""
        self._edit_selection(lambda label: self.editor.resize_label(label, edge, self.snap_time(self.playhead_s)))

    def cycle_selection_action(self, step: int = 1) -> None:
        """Give the selected label the action `step` positions after its own, wrapping around."""
        actions = self._session.actions
        action = actions[(actions.index(self.active_lane.action) + step) % len(actions)]
        self._edit_selection(lambda label: self.editor.reassign_label(label, label.player, action))

    def cycle_selection_player(self) -> None:
        """Assign the selected label to the next player."""
        player_count = self._session.clip.player_count
        self._edit_selection(
            lambda label: self.editor.reassign_label(label, (label.player + 1) % player_count, label.action)
        )

    def confirm_selection(self) -> None:
        """Mark the selected label as the user's."""
        self._edit_selection(self.editor.confirm_label)

    def delete_selection(self) -> None:
        """Delete the selected label."""
        self._edit_selection(self.editor.delete_label)

    def undo_edit(self) -> None:
        """Undo the last edit, and seek to the label that changed."""
        self._apply_and_reveal(self.editor.undo_edit)

    def redo_edit(self) -> None:
        """Redo the last undone edit, and seek to the label that changed."""
        self._apply_and_reveal(self.editor.redo_edit)

    def visit_uncertain_label(self) -> None:
        """Seek to and select the unvisited, unconfirmed label with the lowest score.

        Raises:
            InputError: If the session has no model scores.
        """
        candidates = find_uncertain_labels(self._time_s, self.editor.labels, self._session.scores)
        self._visit_next_candidate(candidates, "unconfirmed labels")

    def visit_near_miss(self) -> None:
        """Seek to the highest unvisited score peak that has no label.

        Raises:
            InputError: If the session has no model scores.
        """
        candidates = find_near_misses(self._time_s, self.editor.labels, self._session.scores)
        self._visit_next_candidate(candidates, "near misses")

    def _find_frame_index(self, time_s: float) -> int:
        return int(np.abs(self._time_s - time_s).argmin())

    def _edit_selection(self, edit_label: Callable[[Label], Label | None], seek: bool = False) -> None:
        if self.selected_label:
            self.select_label(edit_label(self.selected_label), seek)

    def _apply_and_reveal(self, apply_change: Callable[[], None]) -> None:
        """Call `apply_change`, and seek to a label that it added or removed, which may be out of view."""
        previous_labels = set(self.editor.labels)
        apply_change()
        added_label = next((label for label in self.editor.labels if label not in previous_labels), None)
        self.select_label(added_label, seek=True)
        if not added_label and (removed_labels := previous_labels.difference(self.editor.labels)):
            self.seek_to(removed_labels.pop().peak_s)

    def _visit_next_candidate(self, candidates: Sequence[ReviewCandidate], description: str) -> None:
        """Seek to the first unvisited candidate, and start over once all have been visited."""
        if not self._session.scores:
            raise InputError("No model has scored this file. Open it with --sport or --model.")
        if not candidates:
            self.status_text = f"There are no {description}"
            return
        keys = [(candidate.time_s, candidate.player, candidate.action) for candidate in candidates]
        if self._visited_keys.issuperset(keys):
            self._visited_keys.difference_update(keys)
        index = next(index for index, key in enumerate(keys) if key not in self._visited_keys)
        self._visited_keys.add(keys[index])
        candidate = candidates[index]
        self.select_label(candidate.label)
        self.active_lane, self.is_playing = Lane(candidate.player, candidate.action), False
        self.status_text = (
            f"{index + 1} of {len(candidates)} {description}: "
            f"{format_action(candidate.action)}, scored {candidate.score:.0%}"
        )
        self.seek_to(candidate.time_s)
