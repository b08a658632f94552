"""`counterpunch evaluate`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from game.commands.console import print_json, print_table
from game.commands.options import (
    ActionsOption,
    DataArgument,
    MethodOption,
    NegativesOption,
    SourceOption,
    add_read_options,
)
from recognizer.errors import InputError
from recognizer.formats.options import DEFAULT_READ_OPTIONS, ReadOptions
from recognizer.progress import show_progress_bars


@add_read_options
def evaluate_method(
    data_paths: DataArgument,
    method: MethodOption = "htl",
    source_paths: SourceOption = None,
    actions: ActionsOption = None,
    fold_count: Annotated[int, typer.Option("--folds", min=2, help="The maximum number of folds.")] = 10,
    use_dataset_folds: Annotated[
        bool, typer.Option("--by-set", help="Hold out one whole dataset per fold, instead of subjects.")
    ] = False,
    use_thesis_folds: Annotated[
        bool, typer.Option("--as-thesis", help="In each fold, hold out just enough subjects to test every action.")
    ] = False,
    include_robustness: Annotated[
        bool, typer.Option("--robustness", help="Also score distorted copies of the test clips.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON line per dataset or condition.")] = False,
    report_directory: Annotated[
        Path | None,
        typer.Option("--report", help="Write an HTML report in this directory, and add its curves to the JSON."),
    ] = None,
    negative_paths: NegativesOption = None,
    read_options: ReadOptions = DEFAULT_READ_OPTIONS,
) -> None:
    """Cross-validate a method on held-out subjects. Each directory of DATA is a dataset, scored separately."""
    from game.commands.training_data import read_training_data
    from game.sports import list_sports
    from recognizer.evaluation.cross_validation import evaluate_folds, train_folds
    from recognizer.evaluation.curves import compute_curves
    from recognizer.evaluation.folds import make_dataset_folds, make_subject_folds
    from recognizer.evaluation.ground_truth import find_rule_set
    from recognizer.evaluation.summary import evaluate_robustness, summarize_counts
    from recognizer.evaluation.thesis_folds import make_thesis_folds

    data = read_training_data(data_paths, source_paths, negative_paths, actions, read_options)
    datasets, source_clips, actions = data.datasets, data.source_clips, data.actions
    rules = find_rule_set(actions, (sport.rules for sport in list_sports()))
    if use_dataset_folds and use_thesis_folds:
        raise InputError("--by-set and --as-thesis are mutually exclusive")
    if use_dataset_folds:
        folds = make_dataset_folds(datasets, source_clips)
    elif use_thesis_folds:
        folds = make_thesis_folds(datasets, source_clips, fold_count)
    else:
        folds = make_subject_folds(datasets, source_clips, fold_count)
    if report_directory:
        from recognizer.evaluation.report.html import prepare_report_directory, write_report

        prepare_report_directory(report_directory)

    with show_progress_bars() as progress:
        trained_folds = train_folds(folds, method, actions, progress)
        counts_by_dataset = evaluate_folds(trained_folds, actions, rules=rules)
        summaries = {name: summarize_counts(counts) for name, counts in counts_by_dataset.items()}
        curves_by_dataset = compute_curves(trained_folds, actions, progress) if report_directory else {}
        f1_by_condition = evaluate_robustness(trained_folds, actions, progress) if include_robustness else {}

    if as_json:
        for name, summary in summaries.items():
            curves = curves_by_dataset[name].to_json() if name in curves_by_dataset else {}
            print_json({"set": name, "method": method, **summary, **curves})
        for name, f1 in f1_by_condition.items():
            print_json({"condition": name, "method": method, "strict_f1": f1})
    else:
        _print_result_tables(summaries, f1_by_condition)
    if report_directory:
        path = write_report(
            report_directory, method, trained_folds, actions, counts_by_dataset, curves_by_dataset, rules
        )
        typer.echo(f"Saved {path}", err=True)


def _print_result_tables(
    summaries: Mapping[str, Mapping[str, Any]], f1_by_condition: Mapping[str, float | None]
) -> None:
    from recognizer.evaluation.summary import TABLE_COLUMNS

    interaction_rows = {name: summary["interactions"] for name, summary in summaries.items() if summary["interactions"]}
    action_rows = {
        name: summary
        for name, summary in summaries.items()
        if summary["f1"] is not None or name not in interaction_rows
    }
    for title, rows in (("Actions", action_rows), ("Interactions", interaction_rows)):
        if rows:
            cells = ((name, *map(row.get, TABLE_COLUMNS.values())) for name, row in rows.items())
            print_table((title, *TABLE_COLUMNS), cells)
    if f1_by_condition:
        print_table(("Condition", "Mean strict F1"), f1_by_condition.items())
