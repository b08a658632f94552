"""The base class of screens, and the stack that runs them. Neither needs a window, so tests can step them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import pygame
from pygame import Event, Surface, Vector2
from pygame.typing import Point

from game.frames import PLAYER_COUNT, Frame
from game.settings import Settings, SettingsFile
from game.sources.camera.definition import CAMERA
from game.sources.camera.protocol import CameraSource
from game.sources.room import Person, Room
from game.sources.sensors import SensorSelector, list_sensors
from game.ui.input.camera_control import CameraControl
from game.ui.input.gestures import PAUSE_DWELL_S, DwellTimer, is_pause_gesture
from game.ui.input.key_bindings import JOIN_KEY
from game.ui.input.keyboard_layout import get_physical_key
from game.ui.input.pointer import HandPointer
from game.ui.input.slot_monitor import SlotMonitor
from game.ui.sound import SoundEffect, SoundMixer
from game.ui.toolkit import palette
from game.ui.toolkit.drawing import dim_surface, draw_edge_badge, draw_heading, draw_menu_background
from game.ui.toolkit.layout import CANVAS, FOOTER, SAFE_AREA
from game.ui.toolkit.text import FONT_SMALL, draw_text
from game.ui.toolkit.toasts import ToastQueue
from game.ui.toolkit.widgets import Button, Widget
from recognizer.clip import ModelKind
from recognizer.errors import InputError

ARROW_DIRECTIONS = {pygame.K_LEFT: (-1, 0), pygame.K_RIGHT: (1, 0), pygame.K_UP: (0, -1), pygame.K_DOWN: (0, 1)}
CONFIRM_KEYS = (pygame.K_RETURN, pygame.K_KP_ENTER, pygame.K_SPACE)
FULL_SCREEN_KEY = pygame.K_F11
LATERAL_DISTANCE_WEIGHT = 2.0  # arrow keys prefer a widget straight ahead to a nearer one off to the side
MAX_TIME_STEP_S = 0.1  # a stall, such as a window drag, must not make the match jump
FADE_IN_S = 0.15
BLUR_RADIUS_PX = 5
TAKE_OVER_HINT = "Raise a hand above your head to use the menus."


class Screen:
    """A set of widgets with a focus. Only the top screen of the stack receives events and time.

    Attributes:
        title: Heading drawn at the top left, if not empty.
        is_opaque: If False, the screen is drawn over a blurred image of the nearest opaque screen below it.
        uses_hand_pointer: Whether a lifted hand acts as a pointer. If it does not, or there are no widgets, the
            pause gesture calls `go_back`.
        reserves_slots: If True, absent players keep their slots while the screen is anywhere in the stack,
            and bystanders can point and pause while a player is idle.
        locks_sensor: If True, or if `reserves_slots` is, the active sensor does not change while the screen is
            anywhere in the stack.
        accepts_join_key: Whether the join key joins the nearest person. False where letters have another meaning.
        indicator_top: The y coordinate in pixels from which the camera indicator is drawn.
        stack: The stack that runs the screen.
        widgets: The widgets, in tab order.
    """

    title = ""
    is_opaque = True
    uses_hand_pointer = True
    reserves_slots = False
    locks_sensor = False
    accepts_join_key = True
    indicator_top = 0

    def __init__(self, stack: ScreenStack) -> None:
        self.stack = stack
        self.widgets: list[Widget] = []
        self._focus: Widget | None = None

    @property
    def focus(self) -> Widget | None:
        """The focused widget. Falls back to the first enabled one."""
        enabled_widgets = self._list_enabled_widgets()
        return self._focus if self._focus in enabled_widgets else next(iter(enabled_widgets), None)

    @focus.setter
    def focus(self, widget: Widget | None) -> None:
        self._focus = widget

    def on_enter(self) -> None:
        """Respond to becoming the top screen, whether by a push or a pop."""

    def on_slot_changed(self, player: int) -> None:
        """Respond to the slot of `player` being taken or released. Called on every screen in the stack."""

    def create_identity_dialog(self, player: int) -> Screen | None:
        """Return a dialog that confirms who claimed the slot of `player`, if this screen ties a profile to it."""
        return None

    def close(self) -> None:
        """Release resources on removal from the stack."""

    def go_back(self) -> None:
        """Respond to Escape or the Back button. Pops the screen by default."""
        self.stack.pop_screen()

    def make_back_button(self) -> Button:
        """Return a Back button at the left of the footer."""
        return Button(FOOTER.move_to(width=200), "Back", self.go_back)

    def handle_event(self, event: Event) -> None:
        """Apply a keyboard or mouse event to the widgets."""
        if event.type == pygame.KEYDOWN:
            self._handle_key(event.key, event.mod)
        elif event.type == pygame.MOUSEMOTION:
            self.focus_widget_at(event.pos)
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self._handle_click(event.pos)

    def advance_time(self, elapsed_s: float) -> None:
        """Advance the screen's state by one frame of `elapsed_s`."""

    def draw_frame(self, surface: Surface) -> None:
        """Draw the backdrop, title, content and widgets, in that order."""
        if self.is_opaque:
            self.draw_backdrop(surface)
        if self.title:
            draw_heading(surface, self.title, topleft=SAFE_AREA.topleft)
        self.draw_content(surface)
        self.draw_widgets(surface)

    def draw_backdrop(self, surface: Surface) -> None:
        """Fill `surface` with the background of an opaque screen."""
        draw_menu_background(surface)

    def draw_content(self, surface: Surface) -> None:
        """Draw the layer between the backdrop and the widgets."""

    def draw_widgets(self, surface: Surface) -> None:
        """Draw the widgets, and below them the focused widget's hint or why gestures have no effect."""
        focus = self.focus
        for widget in self.widgets:
            widget.draw_widget(surface, widget is focus)
        room = self.stack.room
        sensor_problem = self.stack.sensor_problem if room and room.frame else None  # only after the first frame
        notice = sensor_problem or (TAKE_OVER_HINT if self.stack.needs_operator else None)
        if status := notice or (focus and focus.hint):
            color, center = palette.GOLD if notice else palette.TEXT, (CANVAS.centerx, FOOTER.bottom + 24)
            draw_text(surface, status, FONT_SMALL, color, width=SAFE_AREA.width, center=center)

    def focus_widget_at(self, position: Point) -> tuple[Widget, int] | None:
        """Focus the enabled widget at `position`, and return it with the pressable part there, if any."""
        for widget in self._list_enabled_widgets():
            if widget.rect.collidepoint(position):
                self._move_focus(widget)
                part = widget.get_part_at(position)
                return None if part is None else (widget, part)
        return None

    def press_widget(self, widget: Widget, part: int = 0) -> None:
        """Press `part` of `widget`, with a sound."""
        self.stack.play_sound(SoundEffect.SELECT)
        widget.press_part(part)

    def _list_enabled_widgets(self) -> list[Widget]:
        return [widget for widget in self.widgets if widget.is_enabled]

    def _handle_click(self, position: Point) -> None:
        if target := self.focus_widget_at(position):
            self.press_widget(*target)

    def _handle_key(self, key: int, modifiers: int) -> None:
        focus = self.focus
        if key == pygame.K_ESCAPE:
            self.go_back()
        elif focus and key in CONFIRM_KEYS:
            self.press_widget(focus)
        elif focus and key == pygame.K_TAB:
            self._cycle_focus(focus, -1 if modifiers & pygame.KMOD_SHIFT else 1)
        elif focus and key in ARROW_DIRECTIONS:
            self._handle_arrow_key(focus, *ARROW_DIRECTIONS[key])

    def _handle_arrow_key(self, focus: Widget, step_x: int, step_y: int) -> None:
        if focus.is_stepper and step_x:
            self.press_widget(focus, step_x)
        elif not focus.is_stepper and (nearest := self._find_nearest_widget(focus, Vector2(step_x, step_y))):
            self._move_focus(nearest)
        elif step_y:  # steppers consume left and right, so only tab order leads to an adjacent column
            self._cycle_focus(focus, step_y)

    def _find_nearest_widget(self, focus: Widget, direction: Vector2) -> Widget | None:
        distances = {}
        for widget in self._list_enabled_widgets():
            offset = Vector2(widget.rect.center) - focus.rect.center
            if offset.dot(direction) > abs(Vector2(focus.rect.size).dot(direction)) / 2:
                distances[widget] = offset.dot(direction) + LATERAL_DISTANCE_WEIGHT * abs(offset.cross(direction))
        return min(distances, key=distances.__getitem__, default=None)

    def _cycle_focus(self, focus: Widget, step: int) -> None:
        enabled_widgets = self._list_enabled_widgets()
        self._move_focus(enabled_widgets[(enabled_widgets.index(focus) + step) % len(enabled_widgets)])

    def _move_focus(self, widget: Widget) -> None:
        if widget is not self.focus:
            self.stack.play_sound(SoundEffect.FOCUS)
        self.focus = widget


class ScreenStack:
    """Runs a stack of screens and owns the state that they share.

    Args:
        sensors: Source of tracked bodies, or None for a window without sensor input. The caller closes it.
        is_muted: Whether to start at volume 0 regardless of the settings.
        camera_source: The value of `--camera`, or None for the camera in the settings.

    Attributes:
        camera: Opens and closes the camera. None if `sensors` has no camera.
        room: Assigns the sensor's bodies to player slots. None if `sensors` is None.
        frames: The frames that `room` produced during the current time step.
        time_s: Sum of all time steps.
        screens: The screens, bottom first.
    """

    def __init__(
        self, sensors: SensorSelector | None = None, is_muted: bool = False, camera_source: CameraSource = None
    ) -> None:
        self.sensors = sensors
        self.room = Room(sensors) if sensors else None
        self.frames: Sequence[Frame] = ()
        self.time_s = 0.0
        self.screens: list[Screen] = []
        self.pointer = HandPointer()
        self.toasts = ToastQueue()
        self._slot_monitor = SlotMonitor(self.room) if self.room else None
        self._pause_timer: DwellTimer[int] = DwellTimer(PAUSE_DWELL_S)
        self._identity_dialog: Screen | None = None
        self._settings_file = SettingsFile()
        self._entered_at_s = 0.0
        self._blurred_background: Surface | None = None
        self.mixer = SoundMixer(0.0 if is_muted else self.settings.volume_percent / 100)
        self.camera: CameraControl | None = None
        if sensors and (sensor := sensors.find_sensor(CAMERA)):
            self.camera = CameraControl(sensors, sensor, lambda: self.settings, self.update_settings, camera_source)
            self.camera.advance_time(0.0)
        self._sensor_definition = sensors.definition if sensors else None
        if self._settings_file.load_warning:
            self.show_toast(self._settings_file.load_warning)

    @property
    def is_running(self) -> bool:
        """Whether any screen is left."""
        return bool(self.screens)

    @property
    def top_screen(self) -> Screen:
        """The screen that receives events and time."""
        return self.screens[-1]

    @property
    def sensor_title(self) -> str:
        """The display name of the sensor in use, or of the first registered one if the stack has no sensors."""
        return (self.sensors.definition if self.sensors else list_sensors()[0]).title

    @property
    def selected_camera(self) -> CameraControl | None:
        """`camera` if it is the sensor in use, else None."""
        return self.camera if self.camera and self.camera.is_selected else None

    @property
    def sensor_noun(self) -> str:
        """`sensor_title` as it is written inside a sentence."""
        return self.sensor_title.lower() if self.selected_camera else self.sensor_title

    @property
    def model_kind(self) -> ModelKind:
        """The kind of model that suits the poses of the sensor in use."""
        return self.sensors.definition.model_kind if self.sensors else "skeleton"

    @property
    def can_record_images(self) -> bool:
        """Whether the player has opted in to recording the images of the sensor in use."""
        return self.settings.record_camera_images if self.selected_camera else self.settings.record_images

    @property
    def is_sensor_locked(self) -> bool:
        """Whether a screen in the stack requires the active sensor to stay the same."""
        return any(screen.locks_sensor or screen.reserves_slots for screen in self.screens)

    @property
    def is_sensor_expected(self) -> bool:
        """Whether a sensor is sending frames or is about to."""
        return self.is_sensor_active or bool(self.camera and self.camera.is_starting)

    @property
    def sensor_problem(self) -> str | None:
        """Player-facing text that explains why the sensor sends no frames."""
        if camera := self.selected_camera:
            return camera.problem
        return self.room.problem if self.room else None

    @property
    def is_sensor_active(self) -> bool:
        """Whether a sensor is sending frames."""
        return self.room is not None and self.room.problem is None

    @property
    def needs_operator(self) -> bool:
        """Whether the joined players have left, and someone in view must raise a hand to use the menus."""
        room = self.room
        return bool(room and room.list_idle_players() and room.bodies and not self._list_operators())

    @property
    def pause_progress(self) -> float:
        """Progress of the pause gesture, from 0 to 1."""
        return self._pause_timer.progress

    @property
    def settings(self) -> Settings:
        """The current settings."""
        return self._settings_file.settings

    def update_settings(self, **changes: Any) -> None:
        """Apply and save new values of `Settings` fields. If saving fails, they still apply and a toast says so."""
        try:
            self._settings_file.update_settings(**changes)
        except InputError as error:
            self.show_toast(f"Settings hold until you quit, but cannot be saved. {error}")
        self.mixer.volume = self.settings.volume_percent / 100

    def show_toast(self, message: str) -> None:
        """Show `message` over any screen for a few seconds."""
        self.toasts.add_message(message)

    def play_sound(self, effect: SoundEffect) -> None:
        """Play `effect` at the configured volume."""
        self.mixer.play_sound(effect)

    def swap_slots(self) -> None:
        """Swap the two player slots without calling `Screen.on_slot_changed`."""
        if self._slot_monitor:
            self._slot_monitor.swap_slots()

    def release_slots(self) -> None:
        """Free both player slots, so that everyone has to join again."""
        if self.room:
            for player in range(PLAYER_COUNT):
                self.room.release_slot(player)

    def push_screen(self, screen: Screen) -> None:
        """Make `screen` the top screen."""
        self.screens.append(screen)
        self._enter_top_screen()

    def pop_screen(self, down_to: Screen | None = None) -> None:
        """Close the top screen, or every screen above `down_to`."""
        self._close_screens(self.screens.index(down_to) + 1 if down_to else len(self.screens) - 1)
        if self.screens:
            self._enter_top_screen()

    def replace_screen(self, screen: Screen, old: Screen | None = None) -> None:
        """Close the top screen, or `old` and every screen above it, and push `screen`."""
        self._close_screens(self.screens.index(old or self.top_screen))
        self.push_screen(screen)

    def close(self) -> None:
        """Close every screen, which ends the main loop."""
        self._close_screens(0)
        if self.camera:
            self.camera.close()

    def advance_time(self, elapsed_s: float, events: Iterable[Event] = ()) -> None:
        """Poll the sensor, dispatch `events` and advance the top screen.

        An `InputError` that a screen raises is shown as a toast and does not propagate.

        Args:
            elapsed_s: Time since the previous call. Clamped to `MAX_TIME_STEP_S`.
            events: The pygame events since the previous call.
        """
        elapsed_s = min(elapsed_s, MAX_TIME_STEP_S)
        self.time_s += elapsed_s
        self.toasts.advance_time(elapsed_s)
        try:
            self._poll_room(elapsed_s)
            for event in events:
                if self.is_running:
                    self._dispatch_event(event)
            if self.is_running:
                self._process_gestures(elapsed_s)
            if self.is_running:
                self.top_screen.advance_time(elapsed_s)
        except InputError as error:
            self.show_toast(str(error))

    def draw_frame(self, surface: Surface) -> None:
        """Draw the top screen, toast, camera indicator and hand pointer on a surface of size `CANVAS.size`."""
        screen = self.top_screen
        if not screen.is_opaque:
            self._blurred_background = self._blurred_background or self._render_blurred_background()
            surface.blit(self._blurred_background)
        screen.draw_frame(surface)
        if screen.is_opaque and (fade_fraction := (self.time_s - self._entered_at_s) / FADE_IN_S) < 1:
            dim_surface(surface, 0.6 * (1 - fade_fraction))
        if self.camera and self.camera.sensor.is_open:
            label = "Video on" if self.camera.is_video else "Camera on"
            draw_edge_badge(surface, label, self.camera.sensor.warning, screen.indicator_top)
        self.toasts.draw_message(surface)
        self.pointer.draw_cursor(surface)

    def _render_blurred_background(self) -> Surface:
        image = Surface(CANVAS.size)
        next(screen for screen in reversed(self.screens) if screen.is_opaque).draw_frame(image)
        image = pygame.transform.box_blur(image, BLUR_RADIUS_PX)
        dim_surface(image)
        return image

    def _poll_room(self, elapsed_s: float) -> None:
        if self.sensors and self.room and self._slot_monitor:
            self.sensors.is_locked = self.is_sensor_locked
            self.frames = self.room.poll_frames(elapsed_s)
            if self.camera:
                self.camera.advance_time(elapsed_s)
            if self._sensor_definition is not self.sensors.definition:
                self._sensor_definition = self.sensors.definition
                self.release_slots()  # positions and ids from two sensors are not comparable
            for player in self._slot_monitor.poll_changes(elapsed_s, can_release=not self._has_reserved_slots()):
                self.play_sound(SoundEffect.SUCCESS if self.room.has_joined(player) else SoundEffect.FOCUS)
                for screen in self.screens:
                    screen.on_slot_changed(player)
            self._confirm_claims(self.room)

    def _has_reserved_slots(self) -> bool:
        return any(screen.reserves_slots for screen in self.screens)

    def _confirm_claims(self, room: Room) -> None:
        """Open one identity dialog at a time. A claim of a slot without a profile needs none."""
        for player in range(PLAYER_COUNT):
            if room.needs_confirmation(player) and self._identity_dialog not in self.screens:
                dialogs = (screen.create_identity_dialog(player) for screen in reversed(self.screens))
                self._identity_dialog = next(filter(None, dialogs), None)
                if self._identity_dialog:
                    self.push_screen(self._identity_dialog)
                else:
                    room.confirm_claim(player)

    def _dispatch_event(self, event: Event) -> None:
        if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
            self.close()
        elif event.type == pygame.KEYDOWN and event.key == FULL_SCREEN_KEY:
            self.update_settings(full_screen=not self.settings.full_screen)
        elif self.room and self.top_screen.accepts_join_key and _is_join_key_press(event):
            self.room.join_nearest_person()
        else:
            self.top_screen.handle_event(event)

    def _list_operators(self) -> list[Person]:
        """Return the people who may point and pause. Bystanders may if they cannot take over an unused slot."""
        if not self.room:
            return []
        people = self.room.list_people()
        is_abandoned = self.room.list_idle_players() or not any(map(self.room.has_joined, range(PLAYER_COUNT)))
        if is_abandoned and self._has_reserved_slots():
            return people
        return [person for person in people if person.player is not None]

    def _process_gestures(self, elapsed_s: float) -> None:
        screen, operators = self.top_screen, self._list_operators()
        has_pointer = screen.uses_hand_pointer and bool(screen.widgets)
        self.pointer.process_frame(operators if has_pointer else (), screen, elapsed_s)
        pausing_ids = (person.body_id for person in operators if not has_pointer and is_pause_gesture(person.pose))
        if self._pause_timer.advance_time(next(pausing_ids, None), elapsed_s):
            screen.go_back()

    def _enter_top_screen(self) -> None:
        self._entered_at_s, self._blurred_background = self.time_s, None
        self.pointer.disarm_until_moved()
        self.top_screen.on_enter()

    def _close_screens(self, remaining_count: int) -> None:
        while len(self.screens) > remaining_count:
            self.screens.pop().close()


def _is_join_key_press(event: Event) -> bool:
    return event.type == pygame.KEYDOWN and get_physical_key(event) == JOIN_KEY.code
