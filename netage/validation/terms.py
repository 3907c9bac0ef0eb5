"""GO enrichment (Newaz and Milenković, section 2.8.2), plain and matched for degree."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from scipy import sparse

from netage.arrays import Bools, Floats, Ints
from netage.io import Annotations, read_annotations
from netage.io.files import FilePath
from netage.jit import kernel
from netage.study import Study, checked_study
from netage.trends.correction import benjamini_hochberg
from netage.validation.overlaps import strata
from netage.validation.sampling import matched_sets
from netage.validation.scoring import NO_EVIDENCE
from netage.validation.selection import OVERLAP_LEVEL
from netage.validation.tails import tail_table, upper_tail

ENRICHED = "enriched"
_LEAST_GENES = 2


class FoundTerms(NamedTuple):
    """The positions of the terms that pass the plain test, and their p."""

    terms: Ints
    p: Floats


class TermTest:
    """The terms that annotate two or more of a study's genes, among the background of genes that they annotate.

    Attributes:
        matrix: Terms × the network's genes.
        background: Whether each of the network's genes has a term.
    """

    def __init__(self, annotations: Annotations, study: Study) -> None:
        names, self._genes = annotations.genes.tolist(), study.genes
        position = study.names.locate_enough(names, annotations.source)
        found = np.flatnonzero(position >= 0)
        to_network = sparse.csr_array(
            (np.ones(len(found), bool), (found, position[found])), (len(names), len(self._genes))
        )
        matrix = sparse.csr_array(annotations.matrix @ to_network, dtype=np.int64)
        kept = np.diff(matrix.indptr) >= _LEAST_GENES
        if not kept.any():
            raise study.names.too_few_in_common(names, len(found), annotations.source)
        self.terms, self.matrix = annotations.terms[kept], matrix[kept].sorted_indices()
        self._by_gene = self.matrix.T.tocsr()
        self.background: Bools = np.diff(self._by_gene.indptr) > 0
        self._term_size = np.diff(self.matrix.indptr).astype(np.int64)
        self._distinct_sizes = np.unique(self._term_size, return_inverse=True)
        self._stratum = strata(study)
        self._sizes = self._drawn(self.background)
        self._known = (
            self.matrix @ sparse.eye_array(len(self._sizes), dtype=np.int64, format="csr")[self._stratum]
        ).toarray()

    def _drawn(self, genes: Bools) -> Ints:
        return np.bincount(self._stratum[genes & self.background], minlength=self._stratum.max() + 1)

    def _plain_tails(self, size: int) -> tuple[Floats, Ints]:
        """For sets of this size: a term that shares k genes has the p at ``start[term] + k``."""
        distinct, which = self._distinct_sizes
        table, start = tail_table(int(self._sizes.sum()), distinct, size)
        return table, start[which]

    def table(self, genes: Bools) -> pd.DataFrame:
        """Both tests of each term that annotates one of these genes, strongest first."""
        drawn, shared = self._drawn(genes), np.bincount(self._by_gene[genes].indices)
        size, touched = int(drawn.sum()), np.flatnonzero(shared)
        observed, known = shared[touched], self._known[touched]
        tails, start = self._plain_tails(size)
        p, matched_p = tails[start[touched] + observed], upper_tail(self._sizes, known, drawn, observed)
        q, matched_q = benjamini_hochberg(p), benjamini_hochberg(matched_p)
        members = np.full(len(touched), "", object)
        names, (indptr, indices) = self._genes.to_numpy(), (self.matrix.indptr, self.matrix.indices)
        for row in np.flatnonzero(np.minimum(q, matched_q) <= OVERLAP_LEVEL):
            annotated = indices[indptr[touched[row]] : indptr[touched[row] + 1]]
            members[row] = ";".join(names[annotated[genes[annotated]]].tolist())
        # Correcting only over the touched terms lets a lone gene's rare terms pass, so one gene is no evidence.
        enriched = (matched_q <= OVERLAP_LEVEL) & (observed >= _LEAST_GENES)
        columns = {
            "observed": observed,
            "set_size": size,
            "term_size": self._term_size[touched],
            "expected": size * self._term_size[touched] / self._sizes.sum(),
            "p": p,
            "q": q,
            "matched_expected": np.einsum("ts,s->t", known, drawn / np.maximum(self._sizes, 1)),
            "matched_p": matched_p,
            "matched_q": matched_q,
            "verdict": np.array([NO_EVIDENCE, ENRICHED], object)[enriched.astype(int)],
            "genes": members,
        }
        table = self.terms.iloc[touched].assign(**columns)
        return table.iloc[np.lexsort((p, matched_p))].reset_index()

    def plain_terms(self, genes: Bools) -> FoundTerms:
        """The terms that the plain test finds."""
        members = np.flatnonzero(genes & self.background)
        return self._passing(members, *self._plain_tails(len(members)))

    def random_terms(self, genes: Bools, random: np.random.Generator) -> Iterator[FoundTerms]:
        """Without end: the `plain_terms` of a random set with as many annotated genes in each stratum."""
        members = np.flatnonzero(genes & self.background)
        tails = self._plain_tails(len(members))
        for drawn in matched_sets(self._stratum, np.flatnonzero(self.background), members, random):
            yield self._passing(drawn, *tails)

    def _passing(self, members: Ints, tails: Floats, start: Ints) -> FoundTerms:
        small, p, touched = _small_p(members, self._by_gene.indptr, self._by_gene.indices, tails, start)
        passed = benjamini_hochberg(p, tests=np.full(len(p), touched)) <= OVERLAP_LEVEL
        return FoundTerms(small[passed], p[passed])

    def marked(self, found: FoundTerms) -> Bools:
        """Whether each term is one of these."""
        return np.isin(np.arange(len(self.terms)), found.terms)


_tests: WeakKeyDictionary[Study, WeakKeyDictionary[Annotations, TermTest]] = WeakKeyDictionary()


def term_test(annotations: Annotations, study: Study) -> TermTest:
    """The test of these two, which is kept for as long as both are, since setting it up costs several sets' tests."""
    of_study = _tests.setdefault(study, WeakKeyDictionary())
    return of_study.get(annotations) or of_study.setdefault(annotations, TermTest(annotations, study))


@kernel
def _small_p(genes: Ints, first_term: Ints, terms: Ints, tails: Floats, start: Ints) -> tuple[Ints, Floats, int]:
    """The terms whose plain p could pass, those p, and the number of terms touched."""
    shared = np.zeros(len(start), np.int32)
    for gene in genes:
        for index in range(first_term[gene], first_term[gene + 1]):
            shared[np.uint32(terms[np.uint32(index)])] += 1
    small, p = np.empty(len(start), np.int64), np.empty(len(start))
    kept = touched = 0
    for term, count in enumerate(shared):
        small[kept], p[kept] = term, tails[start[term] + count]
        kept += int(p[kept] <= OVERLAP_LEVEL)
        touched += int(count > 0)
    return small[:kept], p[:kept], touched


def go_enrichment(
    genes: Iterable[Any], annotations: Annotations | FilePath | Mapping[str, Iterable[Any]], study: Study
) -> pd.DataFrame:
    """Test a set of genes for each term that annotates one of them. The columns are those of ``enrichment.tsv``.

    The background is the network's annotated genes. Hubs are well annotated, so trust ``matched_q``, not ``q``.

    >>> import netage
    >>> simulation = netage.simulate()
    >>> terms = {"aging": simulation.truth, "any": simulation.network.genes}
    >>> go_enrichment(simulation.planted, terms, simulation.study())[["term", "observed", "verdict"]]
        term  observed      verdict
    0  aging        12     enriched
    1    any        20  no evidence
    """
    return term_test(read_annotations(annotations), checked_study(study)).table(study.members(genes, needed_as="genes"))
