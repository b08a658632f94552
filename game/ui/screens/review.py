"""The review screen: a file's skeletons above a timeline on which its labels are corrected."""

from collections.abc import Callable
from functools import partial

import pygame
from pygame import Event, Rect, Surface

from game.annotation.editing import get_label_span
from game.annotation.review import ReviewSession
from game.ui.input.keyboard_layout import format_key_names, get_physical_key
from game.ui.label_editor.controller import ReviewController
from game.ui.label_editor.mouse import TimelineMouseHandler
from game.ui.label_editor.skeletons import SIDE_COLORS, SkeletonRenderer
from game.ui.label_editor.timeline import format_action
from game.ui.label_editor.timeline_renderer import FONT_TINY, TimelineRenderer
from game.ui.screen_stack import Screen, ScreenStack
from game.ui.screens.key_help import KeyHelpDialog
from game.ui.toolkit import palette
from game.ui.toolkit.drawing import draw_panel
from game.ui.toolkit.layout import FOOTER, SAFE_AREA, layout_row
from game.ui.toolkit.text import FONT_SMALL, draw_text
from game.ui.toolkit.widgets import Button, Widget
from recognizer.clip import Label
from recognizer.errors import InputError
from recognizer.formats.players import get_player_names, get_puppet_indices

STATUS_RECT = Rect(SAFE_AREA.left, 22, SAFE_AREA.width, 30)
SKELETONS_RECT = Rect(SAFE_AREA.left, 60, SAFE_AREA.width, 228)
AUTOSAVE_DELAY_S = 1.0  # after the last edit
KEY_REPEAT_DELAY_MS = 300
KEY_REPEAT_INTERVAL_MS = 33
LARGE_STEP_FRAMES = 30
SELECTION_BUTTON_LABELS = ("Confirm", "Relabel", "Delete")  # enabled only while a label is selected
LABEL_SOURCE_TEXTS = {"user": "yours", "model": "model-labelled", "dataset": "from the data set"}
# Here and in the hints, `<u>` is a placeholder for `format_key_names`.
SHORTCUT_DESCRIPTIONS = {
    ("Space",): "Play or pause",
    ("Left", "Right"): "A frame; with Shift, a second",
    ("Up", "Down"): "Another lane",
    ("<=>", "<->"): "Zoom in, out; or use the wheel",
    ("Tab",): "Next label; with Shift, back",
    ("<u>",): "Next of the least certain",
    ("<n>",): "Next near miss",
    ("<z>", "<y>"): "Undo, redo",
    ("Esc",): "Done",
    ("<a>",): "Add one here, or right-click",
    ("<,>", "<.>"): "Move it a frame, or drag it",
    ("<[>", "<]>"): "Start or end it at the playhead",
    ("<r>",): "Relabel it as the next action",
    ("<p>",): "Give it to the other player",
    ("Enter",): "Confirm that it is right",
    ("Delete",): "Delete it",
}
# The label, equivalent key and hint of each footer button.
FOOTER_BUTTONS = (
    ("Done", pygame.K_ESCAPE, "Corrections are saved as you go. <h> shows every key."),
    ("Play", pygame.K_SPACE, "Space"),
    ("Unsure", pygame.K_u, "<u> goes to the next of the least certain labels"),
    ("Missed", pygame.K_n, "<n> goes to the next near miss: a rise in a score that has no label"),
    ("Add", pygame.K_a, "<a> adds a label at the playhead, in the lit lane. So does a right click."),
    ("Confirm", pygame.K_RETURN, "Enter says that the selected label is right"),
    ("Relabel", pygame.K_r, "<r> gives it the next action. Or drag it to another lane."),
    ("Delete", pygame.K_DELETE, "Delete or Backspace"),
    ("Undo", pygame.K_z, "<z> undoes, and <y> redoes"),
)


class ReviewScreen(Screen):
    """Edits the labels of `session`, and saves them `AUTOSAVE_DELAY_S` after the last edit and on closing."""

    accepts_join_key = False

    def __init__(self, stack: ScreenStack, session: ReviewSession) -> None:
        super().__init__(stack)
        self.session = session
        self.controller = ReviewController(session)
        self._skeleton_renderer = SkeletonRenderer(session.clip)
        self._timeline_renderer = TimelineRenderer(session, self.controller)
        self._mouse_handler = TimelineMouseHandler(self.controller)
        self._previous_labels = session.editor.labels
        self._interactions = session.editor.derive_interactions()
        self._time_since_edit_s = 0.0
        self._has_warned_of_unsaved_changes = False
        self._key_actions = self._make_key_actions()
        self._shifted_key_actions = self._key_actions | self._make_shifted_key_actions()
        self.widgets = self._make_buttons()

    def on_enter(self) -> None:
        if pygame.display.get_init():
            pygame.key.set_repeat(KEY_REPEAT_DELAY_MS, KEY_REPEAT_INTERVAL_MS)

    def close(self) -> None:
        if pygame.display.get_init():
            pygame.key.set_repeat()
        self._save_changes()

    def go_back(self) -> None:
        self._save_changes()
        if self.session.has_unsaved_changes and not self._has_warned_of_unsaved_changes:
            self._has_warned_of_unsaved_changes = True
            self.stack.show_toast("Leave again to give up the corrections that could not be saved.")
        else:
            super().go_back()

    def handle_event(self, event: Event) -> None:
        if event.type != pygame.KEYDOWN:
            if not self._mouse_handler.handle_event(event):
                super().handle_event(event)
        elif not self._mouse_handler.is_dragging:
            key_actions = self._shifted_key_actions if event.mod & pygame.KMOD_SHIFT else self._key_actions
            if action := key_actions.get(get_physical_key(event)):
                action()

    def advance_time(self, elapsed_s: float) -> None:
        editor = self.session.editor
        self.controller.advance_time(elapsed_s)
        if editor.labels is not self._previous_labels:
            self._previous_labels = editor.labels
            self._interactions = editor.derive_interactions()
            self._time_since_edit_s = 0.0
        elif self._time_since_edit_s < AUTOSAVE_DELAY_S <= self._time_since_edit_s + elapsed_s:
            self._save_changes()
        self._time_since_edit_s += elapsed_s
        for button in self.widgets:
            if button.label in SELECTION_BUTTON_LABELS:
                button.is_enabled = self.controller.selected_label is not None
            elif button.label == "Undo":
                button.is_enabled = editor.undo_depth > 0

    def draw_content(self, surface: Surface) -> None:
        self._draw_status(surface)
        for player, panel_rect in enumerate(layout_row(SKELETONS_RECT, self.session.clip.player_count, 12)):
            draw_panel(surface, panel_rect, edge=palette.PLAYER_COLORS[player], opacity=235)
            self._skeleton_renderer.draw_views(surface, panel_rect, self.controller.frame_index, player)
            self._draw_player_caption(surface, panel_rect.inflate(-28, -22), player)
        self._timeline_renderer.draw_timeline(surface, self._interactions)

    def _make_key_actions(self) -> dict[int, Callable[[], None]]:
        controller = self.controller
        return {
            pygame.K_ESCAPE: self.go_back,
            pygame.K_h: lambda: self.stack.push_screen(KeyHelpDialog(self.stack, SHORTCUT_DESCRIPTIONS)),
            pygame.K_SPACE: controller.toggle_playback,
            pygame.K_LEFT: partial(controller.step_frames, -1),
            pygame.K_RIGHT: partial(controller.step_frames, 1),
            pygame.K_UP: partial(controller.cycle_lane, -1),
            pygame.K_DOWN: partial(controller.cycle_lane, 1),
            pygame.K_MINUS: partial(controller.zoom_timeline, -1),
            pygame.K_KP_MINUS: partial(controller.zoom_timeline, -1),
            pygame.K_KP_PLUS: partial(controller.zoom_timeline, 1),
            pygame.K_EQUALS: partial(controller.zoom_timeline, 1),
            pygame.K_TAB: partial(controller.select_adjacent_label, 1),
            pygame.K_u: controller.visit_uncertain_label,
            pygame.K_n: controller.visit_near_miss,
            pygame.K_a: controller.add_label,
            pygame.K_COMMA: partial(controller.shift_selection, -1),
            pygame.K_PERIOD: partial(controller.shift_selection, 1),
            pygame.K_LEFTBRACKET: partial(controller.resize_selection, "start"),
            pygame.K_RIGHTBRACKET: partial(controller.resize_selection, "end"),
            pygame.K_r: controller.cycle_selection_action,
            pygame.K_p: controller.cycle_selection_player,
            pygame.K_RETURN: controller.confirm_selection,
            pygame.K_DELETE: controller.delete_selection,
            pygame.K_BACKSPACE: controller.delete_selection,
            pygame.K_z: controller.undo_edit,
            pygame.K_y: controller.redo_edit,
        }

    def _make_shifted_key_actions(self) -> dict[int, Callable[[], None]]:
        controller = self.controller
        return {
            pygame.K_LEFT: partial(controller.step_frames, -LARGE_STEP_FRAMES),
            pygame.K_RIGHT: partial(controller.step_frames, LARGE_STEP_FRAMES),
            pygame.K_TAB: partial(controller.select_adjacent_label, -1),
            pygame.K_r: partial(controller.cycle_selection_action, -1),
            pygame.K_z: controller.redo_edit,
        }

    def _make_buttons(self) -> list[Widget]:
        rects = layout_row(FOOTER, len(FOOTER_BUTTONS), 12)
        return [
            Button(
                rect,
                self._get_play_label if label == "Play" else label,
                self._key_actions[key],
                format_key_names(hint),
                FONT_SMALL,
            )
            for rect, (label, key, hint) in zip(rects, FOOTER_BUTTONS, strict=True)
        ]

    def _get_play_label(self) -> str:
        return "Pause" if self.controller.is_playing else "Play"

    def _save_changes(self) -> None:
        session = self.session
        was_saved_as_copy = session.is_saved_as_copy
        try:
            if session.has_unsaved_changes:
                session.save_labels()
        except InputError as error:
            self.stack.show_toast(f"The corrections are not saved. {error}")
        if session.is_saved_as_copy and not was_saved_as_copy:
            self.stack.show_toast(f"{session.copy_reason}. A corrected copy is in {session.saved_path}")

    def _draw_status(self, surface: Surface) -> None:
        session, controller = self.session, self.controller
        name_rect = draw_text(surface, session.path.resolve().name, FONT_SMALL, width=370, midleft=STATUS_RECT.midleft)
        if session.has_unsaved_changes or session.saved_path:
            state, color = ("not saved yet", palette.MUTED) if session.has_unsaved_changes else ("saved", palette.GOOD)
            draw_text(surface, state, FONT_TINY, color, midleft=name_rect.move(12, 1).midright)
        label = controller.selected_label
        status = controller.status_text or (_describe_label(label) if label else "")
        draw_text(surface, status, FONT_SMALL, palette.GOLD, width=550, midright=STATUS_RECT.move(-110, 0).midright)
        draw_text(surface, f"{controller.playhead_s:.2f} s", FONT_SMALL, midright=STATUS_RECT.midright)

    def _draw_player_caption(self, surface: Surface, rect: Rect, player: int) -> None:
        clip = self.session.clip
        name = get_player_names(clip)[player] or f"Player {player + 1}"
        name_rect = draw_text(surface, name, FONT_SMALL, width=130, topleft=rect.topleft)
        if player in get_puppet_indices(clip):
            draw_text(surface, "a puppet", FONT_TINY, palette.MUTED, topleft=(rect.left, name_rect.bottom + 4))
        for line_index, (side, color) in enumerate(reversed(SIDE_COLORS.items())):
            draw_text(surface, side.lower(), FONT_TINY, color, bottomleft=rect.move(0, -18 * line_index).bottomleft)


def _describe_label(label: Label) -> str:
    start_s, end_s = get_label_span(label)
    time_text = f"at {label.peak_s:.2f} s" if start_s == end_s else f"{start_s:.2f} to {end_s:.2f} s"
    return f"{format_action(label.action)} {time_text}, {LABEL_SOURCE_TEXTS.get(label.by, label.by)}"
