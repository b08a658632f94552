"""Interaction ground truth, derived by applying the rules to the action labels (thesis 5.4.1)."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from recognizer.clip import Clip, Label
from recognizer.events import Interaction, Segment
from recognizer.rule_engine import RuleEngine
from recognizer.rules import RULES, RuleSet


def find_rule_set(actions: Collection[str], extra_rule_sets: Iterable[RuleSet] = ()) -> RuleSet | None:
    """Return the rule set that refers to the most of `actions`, or None if none of them initiates an interaction.

    The candidates are `RULES` and then `extra_rule_sets`. The first wins a tie.
    """

    def count_covered_actions(rules: RuleSet) -> tuple[int, int]:
        counter_actions = {action for rule in rules.rules for action in rule.counter or ()}
        return len(rules.actions.intersection(actions)), len(counter_actions.intersection(actions))

    best_rules = max([*RULES.values(), *extra_rule_sets], key=count_covered_actions)
    return best_rules if best_rules.actions.intersection(actions) else None


def derive_interaction_labels(clip: Clip, rules: RuleSet) -> list[Label]:
    """Return the interactions that `rules` would produce from a perfect detection of the clip's action labels.

    Each label has `by="rule"`, and its peak is the time at which the outcome becomes certain.
    """
    engine = RuleEngine(rules)
    interactions: list[Interaction] = []
    pending_labels = sorted((label for label in clip.labels if label.by != "rule"), key=lambda label: -label.peak_s)
    for now_s in sorted({*clip.time_s.tolist(), *(label.peak_s for label in pending_labels)}):
        while pending_labels and pending_labels[-1].peak_s <= now_s:
            label = pending_labels.pop()
            end_s = label.peak_s if label.end_s is None else label.end_s
            segment = Segment(label.player, label.action, label.peak_s, label.peak_s, end_s)
            engine.add_segment(segment)
            if label.action in rules.actions:
                engine.expect_counter(segment, rules.window)
        interactions += engine.resolve_pending(now_s)
    return [Label(interaction.player, interaction.name, interaction.time_s, by="rule") for interaction in interactions]


def add_interaction_labels(clip: Clip, rules: RuleSet) -> Clip:
    """Return a copy of `clip` in which derived interaction labels replace any existing ones, and are scored.

    `clip` itself is returned unless it has two players and scores every action of `rules`.
    """
    if clip.player_count < 2 or not clip.scored >= rules.actions:
        return clip
    action_labels = tuple(label for label in clip.labels if label.action not in rules.outcomes)
    interaction_labels = derive_interaction_labels(replace(clip, labels=action_labels), rules)
    return replace(clip, labels=(*action_labels, *interaction_labels), scored=clip.scored.union(rules.outcomes))
