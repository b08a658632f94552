"""Left-right symmetry: weight tying that makes a model score a mirrored movement exactly as it scores the original."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from recognizer.htl.readout import SCORES_PER_ACTION, Readout
from recognizer.htl.template_bank import TemplateBank
from recognizer.preprocessing.features import MIRROR_SIGNS, MIRRORED_PARTS
from recognizer.skeleton import FloatArray, IntArray, mirror_name


def mirror_fragments(fragments: FloatArray, part: int) -> FloatArray:
    """Reflect the features `[..., width]` of body part `part`. The result belongs to `MIRRORED_PARTS[part]`."""
    return fragments * MIRROR_SIGNS[part]


class MirrorPermutation(NamedTuple):
    """The index of the mirror image of each input, output and hidden unit of a readout.

    Attributes:
        inputs: A permutation `[inputs]`.
        input_signs: -1 for each input that a mirror negates, and otherwise 1.
        outputs: A permutation `[outputs]`.
        hidden_units: A permutation `[hidden]`, which exchanges the two halves of the layer.
    """

    inputs: IntArray
    input_signs: FloatArray
    outputs: IntArray
    hidden_units: IntArray

    @classmethod
    def from_bank(cls, bank: TemplateBank, actions: Sequence[str], hidden_unit_count: int) -> MirrorPermutation:
        """Build the permutation for a bank in which each limb mirrors the opposite limb, and the torso's halves do.

        Args:
            bank: A symmetric bank from `build_prototype_bank`.
            actions: The action names, which must include the mirror image of each.
            hidden_unit_count: An even number.
        """
        templates = np.arange(len(bank.parts))
        for part, mirrored_part in enumerate(MIRRORED_PARTS):
            indices = np.flatnonzero(bank.parts == mirrored_part)
            templates[bank.parts == part] = np.roll(indices, len(indices) // 2) if part == mirrored_part else indices
        distances = np.concatenate([templates + index * len(templates) for index in range(len(bank.strides))])
        parts = bank.used_parts
        direct_signs = np.tile(MIRROR_SIGNS[parts], (len(bank.direct_lags), 1, 1))
        direct_inputs = len(distances) + np.arange(direct_signs.size).reshape(direct_signs.shape)
        direct_inputs = direct_inputs[:, np.searchsorted(parts, np.take(MIRRORED_PARTS, parts))]
        inputs = np.concatenate([distances, direct_inputs.ravel()])
        input_signs = np.concatenate([np.ones(len(distances), np.float32), direct_signs.ravel()])
        mirrored_actions = np.array([actions.index(mirror_name(action)) for action in actions])
        outputs = (SCORES_PER_ACTION * mirrored_actions[:, None] + np.arange(SCORES_PER_ACTION)).ravel()
        return cls(inputs, input_signs, outputs, np.roll(np.arange(hidden_unit_count), hidden_unit_count // 2))

    def add_mirror_image(self, readout: Readout) -> Readout:
        """Return the sum of `readout` and its mirror image, which is symmetric. It applies to gradients too."""
        units = np.concatenate([self.outputs, len(self.outputs) + self.hidden_units])
        return Readout(
            readout.weights + self.input_signs[:, None] * readout.weights.take(self.inputs, 0).take(units, 1),
            readout.biases + readout.biases[units],
            readout.mixing + readout.mixing[self.hidden_units][:, self.outputs],
        )
