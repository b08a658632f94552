"""Compare a replayed match with its recording."""

from collections import Counter
from collections.abc import Sequence

from game.match import Match
from recognizer.events import Interaction, Segment
from recognizer.formats.recording.reader import Recording


def list_differences(recording: Recording, match: Match) -> list[str]:
    """Describe how `match` differs from `recording`.

    Returns:
        One line for each event that only one of them has, in time order, then one for each summary key that differs.
    """
    recorded = _count_events(recording.segments, recording.interactions)
    replayed = _count_events(match.findings.segments, match.findings.interactions)
    unmatched = [(*event, "recorded") for event in (recorded - replayed).elements()]
    unmatched += [(*event, "replayed") for event in (replayed - recorded).elements()]
    lines = [f"{time_s:.3f} s: {description}, only as {origin}" for time_s, description, origin in sorted(unmatched)]
    summary = match.get_summary()
    for key, value in (recording.summary or {}).items():
        if summary.get(key) != value:
            lines.append(f"{key}: {value} as recorded, {summary.get(key)} as replayed")
    return lines


def _count_events(segments: Sequence[Segment], interactions: Sequence[Interaction]) -> Counter[tuple[float, str]]:
    """Count events by time and description. Confidence is excluded, because its last digits depend on the CPU."""
    counts = Counter(
        (round(interaction.time_s, 3), f"player {interaction.player}'s {interaction.name}")
        for interaction in interactions
    )
    for segment in segments:
        phases = (("peak", segment.peak_s), ("end", segment.end_s))
        phase_texts = (f"{phase} {time_s:.3f}" for phase, time_s in phases if time_s)
        details = ", ".join(filter(None, (segment.kind, *phase_texts))) or "unfinished"
        counts[round(segment.start_s, 3), f"player {segment.player}'s {segment.action} ({details})"] += 1
    return counts
