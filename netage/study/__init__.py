"""A study: one network, and expression grouped by age."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from netage.arrays import Bools, Floats
from netage.errors import InputError, fraction
from netage.expression import Expression
from netage.io import GraphLike, read_genes, read_network
from netage.study.groups import group_samples
from netage.study.names import locate, locate_enough, too_few_in_common
from netage.study.scores import gene_scores, group_levels


class Study:
    """A network and expression at many ages, matched by gene and grouped into snapshots.

    Args:
        network: Anything that `netage.read_network` takes, or its result.
        expression: The result of `netage.read_expression`.
        grouping: ``"balanced"`` makes groups of equal size from samples of similar age. ``"age"`` makes one
            group for each distinct age, as Newaz and Milenković do.
        max_groups: The most groups that the balanced grouping makes.
        detection_quantile: Without detection calls, a value above this quantile of the matrix is detected.
        score_floor: No score is lower than this share of its group's median positive score.

    Attributes:
        groups: The names of each group's samples, youngest group first.
        ages: Each group's mean age.
        samples: Each sample's age, group and weight in the group.
    """

    def __init__(
        self,
        network: GraphLike,
        expression: Expression,
        *,
        grouping: str = "balanced",
        max_groups: int = 64,
        detection_quantile: float = 0.25,
        score_floor: float = 0.01,
    ) -> None:
        if not isinstance(expression, Expression):
            raise InputError("expression needs its ages: give netage.read_expression(table, samples=...).")
        self.network = read_network(network)
        self.expression = expression
        self.samples = group_samples(expression, grouping, max_groups)
        self.options: dict[str, Any] = {
            "grouping": grouping,
            "max_groups": int(max_groups),
            "detection_quantile": fraction("detection_quantile", detection_quantile),
            "score_floor": fraction("score_floor", score_floor),
        }
        by_group = [members for _, members in self.samples.groupby("group")]
        self.groups: list[list[str]] = [members.index.tolist() for members in by_group]
        self.ages: Floats = np.array([_mean_age(members) for members in by_group])

        names = expression.values.index
        position = locate_enough(names.tolist(), self.network, expression.source)
        self._outside_network = names[position < 0].nunique()
        self._levels = group_levels(expression, self.samples, position, len(self.genes), detection_quantile)
        self._scores = {
            star: gene_scores(self._levels, star=star, floor=score_floor, source=expression.source)
            for star in (False, True)
        }

    @property
    def genes(self) -> "pd.Index[str]":
        """The network's genes, by name."""
        return self.network.genes

    @property
    def measured(self) -> "pd.Series[bool]":
        """Whether each gene has any expression value."""
        return pd.Series(~np.isnan(self._levels.means).all(axis=1), self.genes, name="measured")

    @property
    def means(self) -> pd.DataFrame:
        """Genes × groups: mean expression, NaN where there is none. Columns are labelled by age."""
        return self.by_age(self._levels.means)

    @property
    def active(self) -> pd.DataFrame:
        """Genes × groups: whether more than half of the gene's measurements were detected."""
        return self.by_age(self._levels.active)

    def scores(self, *, star: bool = True) -> pd.DataFrame:
        """Genes × groups: what is propagated. With `star`, inactive genes keep their own mean."""
        return self.by_age(self._scores[star][0])

    def by_age(self, values: Floats | Bools) -> pd.DataFrame:
        """Label an array of genes × groups."""
        return pd.DataFrame(values, self.genes, pd.Index(self.ages, name="age"), copy=True)

    def members(self, genes: Iterable[Any], *, needed_as: str | None = None) -> Bools:
        """Whether each of the network's genes is one of these. With `needed_as`, it is an error if all are foreign."""
        given = read_genes(genes)
        position = locate(sorted(given), self.network, given.source)
        if needed_as and given and (position < 0).all():
            raise too_few_in_common(sorted(given), 0, self.network, given.source if given.source.sha256 else needed_as)
        return np.isin(np.arange(len(self.genes)), position)

    def counts(self) -> dict[str, int]:
        """What went in, and what did not match. The network's and expression's ``dropped`` have the rest."""
        return {
            "genes": len(self.genes),
            "edges": len(self.network.pairs),
            "samples": len(self.samples),
            "groups": len(self.groups),
            "measured genes": int(self.measured.sum()),
            "unmeasured genes": int((~self.measured).sum()),
            "expression genes outside the network": self._outside_network,
            "scores raised to the floor": self._scores[False][1],
            "star scores raised to the floor": self._scores[True][1],
        }

    def __repr__(self) -> str:
        return (
            f"<Study: {len(self.genes):,} genes ({self.measured.sum():,} measured), "
            f"{len(self.network.pairs):,} edges, {len(self.samples):,} samples in {len(self.groups)} groups>"
        )


def _mean_age(members: pd.DataFrame) -> float:
    # Rounding makes the mean of equal ages equal to them.
    return round(float(np.average(members["age"], weights=members["weight"])), 10)
