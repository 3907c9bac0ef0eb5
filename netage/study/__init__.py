"""A study: one network, and expression grouped by age."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from netage.arrays import Bools, Floats, Ints
from netage.errors import InputError, chosen, examples, fraction
from netage.expression import Expression, followed_donors
from netage.io import GraphLike, Orthologs, read_genes, read_identifiers, read_network, read_orthologs
from netage.io.expression.platforms import SEVERAL
from netage.io.files import FilePath
from netage.io.identifiers import IdentifiersLike
from netage.network import MISSING_NAMES
from netage.notebook import as_html
from netage.study.groups import AGE_TRANSFORMS, group_samples, transformed
from netage.study.names import Names, dates_note
from netage.study.scores import gene_scores, group_levels


class Study:
    """A network and expression at many ages, matched by gene and grouped into snapshots.

    Args:
        network: Anything that `netage.read_network` takes, or its result.
        expression: The result of `netage.read_expression`.
        ids: Tables that map identifiers to gene symbols, as for `netage.read_identifiers`. They apply to the network
            and the expression, and later to ground truth and GO.
        orthologs: Pairs of genes of two species, as for `netage.read_orthologs`. Whichever input is of the other
            species than the network is mapped by the one-to-one pairs.
        grouping: ``"balanced"`` makes groups of equal size from samples of similar age. ``"age"`` makes one
            group for each distinct age, as Newaz and Milenković do. If donors are followed over several ages,
            each visit is a group, whichever is chosen.
        age_transform: Test trends against the ``"log"`` or the ``"rank"`` of the ages. `ages` stays as it is.
        max_groups: The most groups that the balanced grouping makes.
        detection_quantile: Without detection calls, a value above this quantile of the matrix is detected.
        score_floor: No score is lower than this share of its group's median positive score.

    Attributes:
        groups: The names of each group's samples, youngest group first.
        ages: Each group's mean age.
        trend_ages: What trends are tested against: `ages`, transformed if that was asked.
        donors: If donors are followed over several ages, a number for each group's donor; else None.
        samples: Each sample's age, group and weight in the group.
    """

    def __init__(
        self,
        network: GraphLike,
        expression: Expression,
        *,
        ids: IdentifiersLike | None = None,
        orthologs: Orthologs | FilePath | Mapping[str, str] | None = None,
        grouping: str = "balanced",
        age_transform: str | None = None,
        max_groups: int = 64,
        detection_quantile: float = 0.25,
        score_floor: float = 0.01,
    ) -> None:
        if not isinstance(expression, Expression):
            raise InputError("expression needs its ages: give netage.read_expression(table, samples=...).")
        self.ids = None if ids is None else read_identifiers(ids)
        self.orthologs = None if orthologs is None else read_orthologs(orthologs)
        self.network = read_network(network, ids=self.ids)
        self.names = Names(self.network, self.ids, self.orthologs)
        self.expression = expression = _by_best_names(expression, self.names)
        self.samples = group_samples(expression, grouping, max_groups)
        self.options: dict[str, Any] = {
            "grouping": grouping,
            "age_transform": age_transform and chosen("age transform", [age_transform], AGE_TRANSFORMS)[0],
            "max_groups": int(max_groups),
            "detection_quantile": fraction("detection_quantile", detection_quantile),
            "score_floor": fraction("score_floor", score_floor),
        }
        by_group = [members for _, members in self.samples.groupby("group")]
        self.groups: list[list[str]] = [members.index.tolist() for members in by_group]
        self.ages: Floats = np.array([_mean_age(members) for members in by_group])
        self.trend_ages = transformed(self.ages, age_transform, expression.samples_source)
        self.donors: Ints | None = followed_donors(self.samples.drop_duplicates("group"))

        names = expression.values.index
        if expression.numbered_probes and not self.genes.isin(names).all():
            raise InputError(
                f"{expression.source}: its rows are numbered probes. Give the platform (--platform), or the "
                "series' SOFT file."
            )
        position = self.names.locate_enough(names.tolist(), expression.source)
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
        position = self.names.locate(sorted(given), given.source)
        if needed_as and given and (position < 0).all():
            raise self.names.too_few_in_common(sorted(given), 0, given.source if given.source.sha256 else needed_as)
        return np.isin(np.arange(len(self.genes)), position)

    def with_samples(self, samples: Iterable[str], *, ages: Floats | None = None) -> "Study":
        """The same study of only these samples, and with other ages for them if those are given."""
        whole, names = self.expression, list(samples)
        if unknown := set(names).difference(whole.samples.index):
            raise InputError(f"There is no sample {examples(unknown)}. Give names from study.samples.index.")
        sheet = whole.samples.loc[names] if ages is None else whole.samples.loc[names].assign(age=ages)
        detected = None if whole.detected is None else whole.detected[names]
        expression = replace(whole, values=whole.values[names], samples=sheet, detected=detected)
        return Study(self.network, expression, ids=self.ids, orthologs=self.orthologs, **self.options)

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

    def notes(self) -> list[str]:
        """What was done to the inputs, and how their samples and genes were taken."""
        expression, samples = self.expression, self.samples
        if "donor" not in samples:
            design = "No donors are named, so the samples are taken as independent."
        elif self.donors is None:
            design = f"The samples are from {samples['donor'].nunique():,} donors, and each donor counts once."
        else:
            visits = np.bincount(self.donors)
            design = (
                f"{(visits > 1).sum():,} donors are followed over several ages. Each visit is a snapshot, and "
                "trends are centred and shuffled within donor."
                + f" The {(visits == 1).sum():,} donors with one visit add nothing to them."
                * bool((visits == 1).any())
            )
        transform = self.options["age_transform"]
        return [
            *self.network.notes,
            *dates_note(self.genes.tolist(), self.network.source),
            *expression.notes,
            *self.names.notes(expression.values.index.tolist(), expression.source),
            *[f"Trends are tested against the {transform} of age."] * bool(transform),
            design,
        ]

    def _repr_html_(self) -> str:
        groups = pd.DataFrame(
            {"age": self.ages, "samples": map(len, self.groups), "active genes": self.active.sum().tolist()}
        )
        return as_html(repr(self), self.notes(), groups)

    def __repr__(self) -> str:
        return (
            f"<Study: {len(self.genes):,} genes ({self.measured.sum():,} measured), "
            f"{len(self.network.pairs):,} edges, {len(self.samples):,} samples in {len(self.groups)} groups>"
        )


def checked_study(study: Study) -> Study:
    """The study, provided that it is one."""
    if not isinstance(study, Study):
        raise InputError("This takes a netage.Study of a network and expression.")
    return study


def _by_best_names(expression: Expression, names: Names) -> Expression:
    """An input may name its genes in several ways, and only one of them be the network's."""
    if expression.other_names.empty:
        return expression

    def matches(column: Iterable[str]) -> int:
        try:
            return len(set(names.locate(list(column), expression.source)) - {-1})
        except InputError:  # it is of another species
            return 0

    best = pd.Index(max((cells for _, cells in expression.other_names.items()), key=matches).tolist(), name="gene")
    if matches(best) <= 2 * matches(expression.values.index):
        return expression
    named = ~best.isin([*MISSING_NAMES, SEVERAL])
    values, detected = (
        None if table is None else table.set_axis(best)[named] for table in (expression.values, expression.detected)
    )
    notes = (
        *expression.notes,
        f"{expression.source}: its genes were taken from the column with {examples(best[named])}.",
    )
    return replace(expression, values=values, detected=detected, notes=notes, other_names=pd.DataFrame())  # type: ignore[arg-type]


def _mean_age(members: pd.DataFrame) -> float:
    # Rounding makes the mean of equal ages equal to them.
    return round(float(np.average(members["age"], weights=members["weight"])), 10)
