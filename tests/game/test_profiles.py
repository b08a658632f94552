from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from game import profiles
from game.profiles import (
    adapt_profile,
    create_profile,
    delete_profile,
    get_profile_path,
    list_profile_names,
    load_profile_model,
)
from recognizer.errors import InputError
from recognizer.formats.arrays import read_arrays, write_arrays
from recognizer.htl import adaptation
from recognizer.htl.adaptation import MAX_EXAMPLES_PER_ACTION, compute_strict_f1, select_examples, split_repetitions
from tests.clip_factory import make_boxer_clip
from trained_models import shipped_model

SWAPPED_ACTIONS = {"jab_left": "punch_right", "jab_right": "punch_left"}  # only an adapted model can score on these


def make_swapped_clip(subject="first"):
    return make_boxer_clip(subject, action_names=SWAPPED_ACTIONS)


def read_stored_peaks(name="One"):
    examples = profiles._read_profile(get_profile_path(name, "boxing")).examples
    return sorted(label.peak_s for example in examples for label in example.labels)


def list_peaks(*clips):
    return sorted(label.peak_s for clip in clips for label in clip.labels)


def replace_debounce(model, **changes):
    return replace(model, debounce=model.debounce._replace(**changes))


@pytest.fixture
def no_fine_tuning(monkeypatch):
    monkeypatch.setattr(adaptation, "fine_tune_model", lambda model, _: model)


def test_adaptation_applies_only_to_its_player_and_sport():
    assert adapt_profile("One", "boxing", [make_swapped_clip()]).is_saved
    assert compute_strict_f1(load_profile_model("one", "boxing"), [make_swapped_clip("later")]) == 1
    assert compute_strict_f1(load_profile_model("Two", "boxing"), [make_swapped_clip("later")]) == 0
    assert load_profile_model("One", "table-tennis") is shipped_model("table-tennis")


def test_adaptation_that_lowers_f1_is_not_saved(monkeypatch):
    monkeypatch.setattr(adaptation, "fine_tune_model", lambda model, _: replace_debounce(model, open_above=99.0))
    result = adapt_profile("One", "boxing", [make_boxer_clip("first")])
    assert not result.is_saved
    assert "scored 0% on 2 repetitions held back" in result.message
    assert list_profile_names() == []


def test_adaptation_is_validated_on_held_out_repetitions(monkeypatch):
    training_sets, validation_sets = [], []
    monkeypatch.setattr(adaptation, "fine_tune_model", lambda model, clips: training_sets.append(set(clips)) or model)
    monkeypatch.setattr(adaptation, "compute_strict_f1", lambda _, clips: validation_sets.append(set(clips)) or 1)
    adapt_profile("One", "boxing", [make_boxer_clip("first")])
    assert [len(clips) for clips in (*training_sets, *validation_sets)] == [4, 6, 2, 2]
    assert training_sets[0].isdisjoint(validation_sets[0])


def test_profile_is_refitted_once_when_shipped_model_changes(monkeypatch):
    adapt_profile("One", "boxing", [make_swapped_clip()])
    newer_model = replace_debounce(shipped_model("boxing"), rest_ticks=11)
    monkeypatch.setattr(profiles, "_load_base_model", lambda *_: newer_model)
    monkeypatch.setattr(profiles, "_compute_model_digest", lambda *_: "newer")
    refitted_model = load_profile_model("One", "boxing")
    assert refitted_model.debounce.rest_ticks == 11
    assert compute_strict_f1(refitted_model, [make_swapped_clip("later")]) == 1
    monkeypatch.delattr(profiles, "adapt_model")
    assert load_profile_model("One", "boxing").debounce.rest_ticks == 11


@pytest.mark.parametrize(
    "name",
    ["../../up", "CON", "a*b?", "李 🥊", "علی\u200cرض\u0627", "ශ්\u200dරී", "👩\u200d🚀", "\U0001fae8", "𠮷" * 24],
)
def test_any_name_round_trips_and_stays_inside_profiles_directory(name, home, no_fine_tuning):
    adapt_profile(name, "boxing", [make_boxer_clip("first")])
    assert list_profile_names() == [name]
    assert [path.parent for path in home.parent.rglob("*.npz")] == [home / "profiles"]
    assert max(len(path.name) for path in home.rglob("*")) < 100
    delete_profile(name)
    assert list_profile_names() == []


def test_truncated_profile_raises_and_is_not_overwritten(home):
    adapt_profile("One", "boxing", [make_boxer_clip("first")])
    (path,) = (home / "profiles").glob("*.npz")
    path.write_bytes(truncated_content := path.read_bytes()[:5000])
    with pytest.raises(InputError, match=path.name):
        adapt_profile("One", "boxing", [make_boxer_clip("later")])
    assert (path.read_bytes(), list_profile_names()) == (truncated_content, ["One"])


@pytest.mark.parametrize("key", ["fitted_from", "examples"])
def test_invalid_metadata_error_names_file_and_field(no_fine_tuning, key):
    adapt_profile("One", "boxing", [make_boxer_clip("first")])
    path = get_profile_path("One", "boxing")
    arrays, meta = read_arrays(path)
    assert list(meta) == ["format", "version", "fitted_from", "examples"]
    with path.open("wb") as file:
        write_arrays(file, arrays, meta | {key: 7})
    with pytest.raises(InputError, match=rf"{path.name}: is a damaged profile .*{key}"):
        load_profile_model("One", "boxing")


def test_example_selection_prefers_user_labels_then_most_recent():
    (example,) = split_repetitions(make_boxer_clip("first", ["jab_left"]), ["punch_left"])
    corrected = replace(example, labels=(replace(example.labels[0], by="user"),))
    detected = [replace(example) for _ in range(MAX_EXAMPLES_PER_ACTION + 5)]
    assert select_examples([corrected, *detected]) == [corrected, *detected[1 - MAX_EXAMPLES_PER_ACTION :]]


def test_new_profile_persists_and_uses_the_shipped_model():
    assert (create_profile(" Zoë\u200f "), create_profile("ZOE\u0308")) == ("Zoë", "Zoë")
    assert list_profile_names() == ["Zoë"]
    assert load_profile_model("Zoë", "boxing") is shipped_model("boxing")


@pytest.mark.parametrize("name", ["", " ", "\u200d", "\u200c \u200d", "a\0", "\ud800", "x" * 25])
def test_invalid_name_is_rejected(name):
    with pytest.raises(InputError, match="cannot be a player's name"):
        create_profile(name)


def test_long_name_keeps_the_hex_file_name_of_release_0_1_0(home):
    name = "李" * 24
    (home / "profiles").mkdir(parents=True)
    (path := home / "profiles" / f"player-{name.encode().hex()}.boxing.npz").touch()
    assert (list_profile_names(), get_profile_path(name, "boxing")) == ([name], path)


def test_no_score_is_reported_if_no_repetition_was_held_out(no_fine_tuning):
    result = adapt_profile("One", "boxing", [make_boxer_clip("first", ["jab_left", "jab_right"])])
    assert result.is_saved and "untested" in result.message
    assert "%" not in result.message and "held back" not in result.message


@pytest.mark.parametrize(
    "edit_labels",
    [
        lambda labels: labels,
        lambda labels: labels[:2] + labels[3:],
        lambda labels: (labels[0].transform_times(shift_s=0.3), *labels[1:]),
        lambda labels: (),
    ],
    ids=["unchanged", "deleted", "moved", "all deleted"],
)
def test_adapting_again_replaces_only_the_examples_of_that_source(no_fine_tuning, edit_labels):
    clip, other_clip = make_boxer_clip("first"), make_boxer_clip("later")
    adapt_profile("One", "boxing", [clip, other_clip])
    corrected = replace(clip, labels=edit_labels(clip.labels), name="renamed")
    assert adapt_profile("One", "boxing", [corrected]).is_saved
    assert read_stored_peaks() == list_peaks(corrected, other_clip)


def test_profile_whose_labels_were_all_deleted_uses_the_shipped_model(no_fine_tuning):
    adapt_profile("One", "boxing", [clip := make_boxer_clip("first")])
    assert "forgot 6 repetitions" in adapt_profile("One", "boxing", [replace(clip, labels=())]).message
    assert load_profile_model("One", "boxing") is shipped_model("boxing")


def test_deleted_label_is_removed_even_if_the_adaptation_is_not_kept(no_fine_tuning, monkeypatch):
    adapt_profile("One", "boxing", [clip := make_boxer_clip("first")])
    monkeypatch.setattr(adaptation, "fine_tune_model", lambda model, _: replace_debounce(model, open_above=99.0))
    assert not adapt_profile("One", "boxing", [replace(clip, labels=clip.labels[:-1])]).is_saved
    assert read_stored_peaks()[:4] == list_peaks(clip)[:4]
    assert clip.labels[-1].peak_s not in read_stored_peaks()


def test_concurrent_adaptations_keep_the_examples_of_both(no_fine_tuning):
    clips = [make_boxer_clip("first"), make_boxer_clip("later")]
    with ThreadPoolExecutor(2) as executor:
        list(executor.map(lambda clip: adapt_profile("One", "boxing", [clip]), clips))
    assert read_stored_peaks() == list_peaks(*clips)


def test_refit_does_not_overwrite_a_concurrent_adaptation(no_fine_tuning, monkeypatch):
    clips, adapt_model = [make_boxer_clip("first"), make_boxer_clip("later")], profiles.adapt_model
    adapt_profile("One", "boxing", clips[:1])

    def adapt_during_refit(model, examples):
        monkeypatch.setattr(profiles, "adapt_model", adapt_model)
        adapt_profile("One", "boxing", clips[1:])
        return adapt_model(model, examples)

    monkeypatch.setattr(profiles, "_compute_model_digest", lambda *_: "newer")
    monkeypatch.setattr(profiles, "adapt_model", adapt_during_refit)
    load_profile_model("One", "boxing")
    assert read_stored_peaks() == list_peaks(*clips)
