"""The recognition pipeline: one action stream per player, followed by the interaction rules."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from recognizer.clip import Clip
from recognizer.events import NO_EVENTS, Detections, FrameEvents, Phase, Segment, SegmentUpdate
from recognizer.preprocessing.stream_validation import StreamValidator
from recognizer.protocols import ActionStream, Model
from recognizer.rule_engine import RuleEngine
from recognizer.rules import CounterWindow, RuleSet
from recognizer.skeleton import FloatArray, IntArray


class Recognizer:
    """Detects the actions and interactions of one or two players online.

    Args:
        streams: One stream per player, from `Model.stream`.
        rules: The interaction rules.
        auto_expect: Whether to open the default counter window at the peak of each action in `rules.actions`. If
            False, the caller selects actions and windows through `rule_engine.expect_counter`.
        validate_input: Whether `step` raises on input in which it could recognize nothing. Pass False for a sensor
            whose conventions are known, where a player may start by facing away.

    Attributes:
        active_segments: The segments that have started and not ended, keyed by `(player, action)`.
    """

    def __init__(
        self, streams: Sequence[ActionStream], rules: RuleSet, auto_expect: bool = True, validate_input: bool = True
    ) -> None:
        self.streams = streams
        self.rule_engine = RuleEngine(rules)
        self.active_segments: dict[tuple[int, str], Segment] = {}
        self._auto_expect = auto_expect and len(streams) > 1
        self._validator = StreamValidator(streams) if validate_input else None

    def step(
        self, time_s: float, joints: FloatArray, states: IntArray | None = None, floor: FloatArray | None = None
    ) -> FrameEvents:
        """Process one frame and return its events.

        Args:
            time_s: Timestamp of the frame in seconds. The frame rate may be from 5 to 1200 Hz.
            joints: Positions `[players, 25, 3]` in meters, NaN where untracked.
            states: `TrackingState` values `[players, 25]`. None means that all joints are tracked.
            floor: Floor plane `[4]`. If None, the latest plane is used, or else the tilt is estimated from the body.

        Raises:
            InputError: With `validate_input`, if a shape is wrong, the frames so far have the wrong units, axes or
                rate, or only an incomplete body is tracked in the first 5 s.
        """
        if self._validator is not None:
            self._validator.validate_frame(time_s, joints, states, floor)
        updates = [
            (player, update)
            for player, stream in enumerate(self.streams)
            for update in stream.process_frame(
                time_s, joints[player], None if states is None else states[player], floor
            )
        ]
        return self._collect_events(time_s, updates)

    def end_segments(self, time_s: float) -> FrameEvents:
        """End every active segment at `time_s` and reset the streams, at a discontinuity in the input."""
        updates = [(player, update) for player, stream in enumerate(self.streams) for update in stream.end_segments()]
        return self._collect_events(time_s, updates)

    def process_clip(self, clip: Clip) -> Detections:
        """Process all frames of `clip`. The result is identical to calling `step` on each frame."""

        def process_player(player: int) -> Sequence[SegmentUpdate]:
            states = None if clip.states is None else clip.states[:, player]
            return self.streams[player].process_block(clip.time_s, clip.joints[:, player], states, clip.floor)

        updates_by_frame = defaultdict(list)
        with ThreadPoolExecutor() as executor:  # kernels release the GIL
            other_player_updates = executor.map(process_player, range(1, len(self.streams)))
            for player, updates in enumerate([process_player(0), *other_player_updates]):
                for update in updates:
                    updates_by_frame[update.frame].append((player, update))
        detections = Detections([], [])
        for frame_index, time_s in enumerate(clip.time_s.tolist()):
            events = self._collect_events(time_s, updates_by_frame.get(frame_index, ()))
            detections.segments.extend(events.started)
            detections.interactions.extend(events.interactions)
        return detections

    def _collect_events(self, time_s: float, updates: Sequence[tuple[int, SegmentUpdate]]) -> FrameEvents:
        if not updates:
            interactions = self.rule_engine.resolve_pending(time_s)
            return FrameEvents(interactions=interactions) if interactions else NO_EVENTS
        segments_by_phase: tuple[list[Segment], list[Segment], list[Segment]] = ([], [], [])
        for player, update in updates:
            segments_by_phase[update.phase].append(self._apply_update(time_s, player, update))
        return FrameEvents(*segments_by_phase, self.rule_engine.resolve_pending(time_s))

    def _apply_update(self, time_s: float, player: int, update: SegmentUpdate) -> Segment:
        key = player, update.action
        if update.phase is Phase.START:
            self.active_segments[key] = Segment(player, update.action, time_s)
            self.rule_engine.add_segment(self.active_segments[key])
        segment = self.active_segments[key]
        segment.confidence = update.confidence
        if update.phase is Phase.PEAK:
            segment.peak_s, segment.kind = time_s, update.kind
            if self._auto_expect and segment.action in self.rule_engine.rules.actions:
                self.rule_engine.expect_counter(segment, self.rule_engine.rules.window)
        elif update.phase is Phase.END:
            self.active_segments.pop(key).end_s = time_s
        return segment


def detect(clip: Clip, model: Model | Sequence[Model], rules: RuleSet | None = None) -> Detections:
    """Detect the actions in `clip`, and the interactions if `rules` is given and the clip has two players.

    `model` is one model for everyone, or one for each player.
    """
    models = model if isinstance(model, Sequence) else [model] * clip.player_count
    streams = [models[player].stream(clip.hands[player]) for player in range(clip.player_count)]
    return Recognizer(streams, rules or RuleSet(window=CounterWindow())).process_clip(clip)
