"""Whether two sets of genes share more enriched terms than chance (Newaz and Milenković, section 2.8.3)."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd

from netage.arrays import Bools, Floats, Ints
from netage.validation.overlaps import plain_p, shares
from netage.validation.sampling import ENOUGH_REACHED
from netage.validation.selection import OVERLAP_LEVEL
from netage.validation.shuffled import SHUFFLES
from netage.validation.terms import FoundTerms, TermTest

_AT_A_TIME = 100


def term_overlaps(
    test: TermTest, genes: Bools, leading: Iterator[Bools], known: Bools, most_draws: int, random: np.random.Generator
) -> pd.DataFrame:
    """A row for each row of `known` terms: what it shares with the terms that the plain test finds in `genes`.

    That is judged against random genes of the same degrees, and against the `leading` genes under shuffled ages:
    any neighbourhood of the network has functions in common, whether or not it changes with age.
    """
    found, under_shuffles = test.plain_terms(genes), map(test.plain_terms, leading)
    shuffled = _null("shuffled", next(under_shuffles), under_shuffles, known, np.full(len(known), SHUFFLES))
    # Only an overlap that can still get a verdict needs a p fine enough to survive the correction.
    limits = np.where(shuffled["shuffled_p"] <= OVERLAP_LEVEL, max(most_draws, SHUFFLES), SHUFFLES)
    matched = _null("matched", found, test.random_terms(genes, random), known, limits)
    size, sizes, observed = len(found.terms), known.sum(axis=1), known[:, found.terms].sum(axis=1)
    plain = {"terms": size, "truth_terms": sizes, "observed": observed, **shares(observed, size, sizes)}
    plain |= {"expected": size * sizes / len(test.terms), "p": plain_p(known, test.marked(found))}
    return pd.concat([pd.DataFrame(plain), matched, shuffled], axis=1)


def _score(found: FoundTerms, known: Bools) -> Floats:
    """Shared terms weigh by their surprise. Their bare number is so often tied that it would have little power."""
    return np.asarray(known[:, found.terms] @ -np.log(np.maximum(found.p, 1e-300)))


def _null(name: str, found: FoundTerms, draws: Iterator[FoundTerms], known: Bools, limits: Ints) -> pd.DataFrame:
    counts: list[int] = []
    shared, reached, score = [], np.zeros(len(known), int), _score(found, known) - 1e-9
    while ((reached < ENOUGH_REACHED) & (len(counts) < limits)).any():
        for drawn in islice(draws, _AT_A_TIME):
            counts.append(len(drawn.terms))
            shared.append(known[:, drawn.terms].sum(axis=1))
            reached += _score(drawn, known) >= score
    figures = {"draws": len(counts), "terms": np.median(counts), "expected": np.mean(shared, axis=0)}
    return pd.DataFrame(figures | {"p": (reached + 1) / (len(counts) + 1)}).add_prefix(f"{name}_")
