"""Training configuration of the shipped HTL models. `python -m trained_models.recipes CORPUS` rebuilds them."""

from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from recognizer.clip import Clip
from recognizer.formats import read_clips
from recognizer.methods import list_labeled_actions, train
from recognizer.progress import ProgressCallback, ignore_progress, show_progress_bars
from recognizer.protocols import Model
from trained_models import MODEL_DIRECTORY


class TrainingRecipe(NamedTuple):
    """The datasets and actions of one HTL model. A dataset is named by its subdirectory of the corpus.

    Attributes:
        source: The source-domain dataset, which must also be in `target`.
        target: The target-domain datasets.
        actions: The actions to learn, in score order.
        method: `htl` for skeletons, or `htl-camera`.
    """

    source: str
    target: tuple[str, ...]
    actions: tuple[str, ...]
    method: str = "htl"

    def read_datasets(self, corpus: Path) -> dict[str, list[Clip]]:
        """Read the clips of each target dataset from the `corpus` directory."""
        return {name: read_clips(corpus / name) for name in self.target}

    def train_model(
        self, corpus: Path, excluded_dataset: str | None = None, progress: ProgressCallback = ignore_progress
    ) -> Model:
        """Train the model.

        Args:
            corpus: The corpus directory.
            excluded_dataset: A dataset to omit from the target. An action labeled only there is omitted too.
            progress: Receives progress reports.

        Raises:
            InputError: If a dataset is missing or invalid.
        """
        datasets = self.read_datasets(corpus)
        target = [clip for name, clips in datasets.items() if name != excluded_dataset for clip in clips]
        labeled_actions = list_labeled_actions(target)
        actions = [action for action in self.actions if action in labeled_actions]
        return train(target, self.method, datasets[self.source], actions, progress)


_BOXING = TrainingRecipe(
    source="g3d-fighting",
    target=(
        *("g3d-fighting", "machete", "precog", "cmu-boxing", "guard"),
        *("kinder-punches", "cmu-fighting", "sbu-pairs", "everyday", "idle"),
    ),
    actions=("punch_left", "punch_right", "defend", "duck"),
)
_TABLE_TENNIS = TrainingRecipe(
    source="g3d-tennis",
    target=(
        *("g3d-tennis", "tennis-mocap", "utd-tennis", "utd-swipes", "table-tennis-video"),
        *("thetis-tennis", "casual-swipes", "waves", "idle"),
    ),
    actions=("forehand", "backhand", "serve"),
)
RECIPES = {  # by the stem of the model file
    "boxing": _BOXING,
    "table-tennis": _TABLE_TENNIS,
    "boxing-camera": _BOXING._replace(method="htl-camera"),
    "table-tennis-camera": _TABLE_TENNIS._replace(method="htl-camera"),
}


def rebuild_models(corpus: Path, output_directory: Annotated[Path, typer.Option("--out")] = MODEL_DIRECTORY) -> None:
    """Rebuild the shipped models from the CORPUS directory."""
    for name, recipe in RECIPES.items():
        output_path = output_directory / f"{name}.npz"
        with show_progress_bars() as progress:
            recipe.train_model(corpus, progress=progress).save(output_path)
        typer.echo(f"Saved {output_path}", err=True)


if __name__ == "__main__":
    typer.run(rebuild_models)
