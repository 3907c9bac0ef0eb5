"""Whether two sets of genes share more than chance, or than their degrees, would give."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from netage.arrays import Bools, Floats, Ints
from netage.study import Study, checked_study
from netage.validation.tails import upper_tail


@dataclass(frozen=True)
class Overlap:
    """The overlap of a set of genes with a ground-truth set, among the network's genes.

    Attributes:
        size: The number of genes in the set; `truth_size` likewise.
        observed: The number in both.
        expected: The mean overlap of a random set of that size; `p` is the hypergeometric upper tail.
        matched_expected: The mean overlap of a random set that also has the same degrees and as many
            measured genes; `matched_p` is that law's upper tail. Known aging genes are hubs, so trust this one.
    """

    size: int
    truth_size: int
    observed: int
    expected: float
    p: float
    matched_expected: float
    matched_p: float

    @property
    def precision(self) -> float:
        """The share of the set that is in the ground truth; 0 for an empty set."""
        return self.observed / max(self.size, 1)

    @property
    def recall(self) -> float:
        """The share of the ground truth that is in the set."""
        return self.observed / max(self.truth_size, 1)

    @property
    def f_score(self) -> float:
        """The harmonic mean of precision and recall."""
        return 2 * self.observed / max(self.size + self.truth_size, 1)


def shares(shared: Any, first: Any, second: Any) -> dict[str, Any]:
    """What two sets of these sizes have in common, over their union and over the smaller; 0 if one is empty."""
    return {
        "of_union": shared / np.maximum(first + second - shared, 1),
        "of_smaller": shared / np.maximum(np.minimum(first, second), 1),
    }


def strata(study: Study) -> Ints:
    """Each gene's stratum: the genes with one value of ``floor(2·log2(degree))`` that are all measured, or all not."""
    band = np.floor(np.log2(study.network.degree.astype(float) ** 2)).astype(int)
    return np.unique(2 * band + study.measured.to_numpy(), return_inverse=True)[1]


class MatchedLaw:
    """The overlap with a ground-truth set of genes drawn at random within `strata`."""

    def __init__(self, study: Study, truth: Bools) -> None:
        self.truth = truth
        self.stratum = strata(study)
        self.sizes = np.bincount(self.stratum)
        self.known = self.drawn(truth)

    def drawn(self, genes: Bools | Ints) -> Ints:
        """How many of the genes lie in each stratum."""
        return np.bincount(self.stratum[genes], minlength=len(self.sizes))

    def mean(self, genes: Bools) -> float:
        """The overlap that sets like this one have on average."""
        return float(self.drawn(genes) @ (self.known / self.sizes))

    def z_score(self, genes: Bools) -> float:
        """The overlap in standard deviations from its mean; 0 if it can take only one value."""
        drawn, share = self.drawn(genes), self.known / self.sizes
        variance = np.sum(drawn * share * (1 - share) * (self.sizes - drawn) / np.maximum(self.sizes - 1, 1))
        return float(((genes & self.truth).sum() - self.mean(genes)) / np.sqrt(variance)) if variance else 0.0

    def overlap(self, genes: Bools) -> Overlap:
        """The plain and the matched test of these genes."""
        size, truth_size, observed = int(genes.sum()), int(self.truth.sum()), int((genes & self.truth).sum())
        return Overlap(
            size=size,
            truth_size=truth_size,
            observed=observed,
            expected=size * truth_size / len(genes),
            p=float(plain_p(genes, self.truth)),
            matched_expected=self.mean(genes),
            matched_p=float(upper_tail(self.sizes, self.known, self.drawn(genes), observed)),
        )


def plain_p(genes: Bools, truth: Bools) -> Floats:
    """The hypergeometric upper tail of the overlap, for one set of genes or for each row of several."""
    observed = (genes & truth).sum(axis=-1)
    return upper_tail([len(truth)], [truth.sum()], genes.sum(axis=-1, keepdims=True), observed)


def overlap(genes: Iterable[Any], truth: Iterable[Any], study: Study) -> Overlap:
    """Test the overlap of `genes` with `truth`. Genes outside the study's network are left out of both.

    A set that has genes, but none of the network's, is an error.

    >>> import netage
    >>> simulation = netage.simulate()
    >>> found = overlap(simulation.planted, simulation.truth, simulation.study())
    >>> found.observed, found.matched_p < 0.01
    (12, True)
    """
    found, known = checked_study(study).members(genes, needed_as="genes"), study.members(truth, needed_as="truth")
    return MatchedLaw(study, known).overlap(found)
