"""A model that tells age from the brain: the 3-D network, or a ridge regression on regional volumes."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from netage.arrays import Bools, Floats
from netage.cohort import columns
from netage.cohort.clocks.images import describe_images, image_paths
from netage.cohort.columns import problem, refuse_rows
from netage.cohort.stored import Array
from netage.errors import examples
from netage.extras import require

OTHER_UNITS, _NOBODY = 5, 100  # ratios: of typical values, and of one person's to the typical


@dataclass(frozen=True, eq=False)
class Brain:
    """Age is ``centre + spread × output``, and the usual prediction at an age is ``bias[0] + bias[1] × age``.

    It has an `image` column, or else `volumes`. `usual` is what training's inputs were like.
    """

    image: str | None
    volumes: tuple[str, ...]
    sex: str | None
    sexes: tuple[str, ...]
    usual: dict[str, Any]
    centre: float = 0
    spread: float = 1
    weights: dict[str, Array] = field(default_factory=dict)
    bias: tuple[float, float] = (0, 1)

    def sexes_of(self, table: pd.DataFrame) -> Floats:
        """0 or 1, or NaN."""
        if self.sex is None:
            return np.zeros(len(table), np.float32)
        cells = columns.as_levels(columns.cells_of(table, self.sex))
        codes = cells.set_categories(self.sexes).codes
        refuse_rows(
            table, (codes < 0) & (cells.codes >= 0), self.sex, cells, f". The model knows only {examples(self.sexes)}."
        )
        return np.where(codes < 0, np.float32("nan"), codes)

    def usable(self, table: pd.DataFrame) -> Bools:
        """The rows that have all its inputs."""
        has = np.array([path is not None for path in image_paths(table, self.image)]) if self.image else True
        return np.asarray(has & ~np.isnan(self.features(table)).any(axis=1))

    def features(self, table: pd.DataFrame) -> Floats:
        """Rows × the volumes and then sex."""
        return np.column_stack([*(columns.numbers(table, name) for name in self.volumes), self.sexes_of(table)])

    def ages(self, table: pd.DataFrame, rows: Bools) -> Floats:
        """Of these rows, and NaN for the others and for those that lack an input."""
        rows, found = rows & self.usable(table), np.full(len(table), np.nan)
        if self.image:
            require("The 3-D network", "jax", "optax")
            from netage.cohort.clocks.convolution import predict

            weights = {name: each.astype(np.float32) for name, each in self.weights.items()}
            found[rows] = predict(weights, image_paths(table, self.image), np.flatnonzero(rows), self.sexes_of(table))
        else:
            found[rows] = self.features(table)[rows] @ self.weights["slopes"]
        return np.asarray(self.centre + self.spread * found)

    def corrected(self, predicted: Floats, ages: Floats) -> Floats:
        """Without the pull towards the mean age."""
        return np.asarray(predicted + ages - (self.bias[0] + self.bias[1] * ages))

    def check_like_training(self, table: pd.DataFrame) -> None:
        """Refuse another grid, or other units."""
        found = describe_images(image_paths(table, self.image)) if self.image else {}
        if found.get("grid") != self.usual.get("grid"):
            raise problem(table, f"its images are {found['grid']}, and the model's {self.usual['grid']}.")
        found |= {name: pd.Series(columns.numbers(table, name)).abs().median() for name in self.volumes}
        ratios = {
            name: value / self.usual[name] for name, value in found.items() if name != "grid" and self.usual[name]
        }
        # One person's small ventricle may be far from usual; a change of units moves everything.
        odd = [name for name, ratio in ratios.items() if ratio > OTHER_UNITS or ratio < 1 / OTHER_UNITS]
        if len(table) <= 10 and 2 * len(odd) <= len(ratios):
            odd = [name for name in odd if ratios[name] > _NOBODY or 0 < ratios[name] < 1 / _NOBODY]
        if odd:
            raise problem(
                table,
                f"{odd[0]!r} is about {found[odd[0]]:.3g}, and was {self.usual[odd[0]]:.3g} in training. Check its "
                "units.",
            )
