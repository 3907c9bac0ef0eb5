"""Matching gene names from any source to the network's."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from netage.arrays import Ints
from netage.errors import InputError, examples
from netage.io.identifiers import Identifiers, Translation
from netage.io.kinds import PROBE, STRING_PROTEIN, SYMBOL, bare_name, dates_among, in_mouse_style, kind_of
from netage.io.orthologs import Orthologs
from netage.network import Network
from netage.source import Source

_LEAST_SHARE_IN_COMMON = 0.05
_LEAST_IN_COMMON = 10


class Names:
    """The way from a source's names to a network's genes: by identifiers, then orthologs, then spelling."""

    def __init__(self, network: Network, ids: Identifiers | None, orthologs: Orthologs | None) -> None:
        genes: list[str] = network.genes.tolist()
        self._network, self._ids, self._mouse_style = network, ids, in_mouse_style(genes)
        self._exact = {gene: position for position, gene in enumerate(genes)}
        bare, folded = (Counter(map(form, genes)) for form in (bare_name, str.casefold))
        self._folded = {gene.casefold(): place for gene, place in self._exact.items() if folded[gene.casefold()] == 1}
        self._bare = {bare_name(gene): place for gene, place in self._exact.items() if bare[bare_name(gene)] == 1}
        self._own: set[str] = set()
        self._foreign: set[str] = set()
        self._ortholog: dict[str, str] = {}
        if orthologs:
            sides = [{pair[side] for pair in orthologs.pairs} for side in (0, 1)]
            own = int(len(sides[1].intersection(genes)) > len(sides[0].intersection(genes)))
            if sides[own].isdisjoint(genes):
                raise self.too_few_in_common(sorted(sides[own]), 0, orthologs.source)
            self._own, self._foreign = sides[own], sides[1 - own]
            self._ortholog = {pair[1 - own]: pair[own] for pair in orthologs.one_to_one()}

    def _translate(self, names: Sequence[str]) -> Translation:
        return self._ids.translate(names) if self._ids else Translation(list(names), {})

    def _is_foreign(self, names: Sequence[str]) -> bool:
        return len(self._foreign.intersection(names)) > len(self._own.intersection(names))

    def locate(self, names: Sequence[str], source: Source) -> Ints:
        """Each name's position among the network's genes, or -1.

        A name that differs from exactly one gene in letter case or version alone is that gene. But Sirt1 is a mouse
        gene and SIRT1 is human, so case is not ignored between two sources in those two styles.
        """
        names = self._translate(names).names
        if self._is_foreign(names):  # even the same spelling is then no match
            return np.array([self._exact.get(self._ortholog.get(name, ""), -1) for name in names], np.int64)
        as_written = np.array([self._exact.get(name, -1) for name in names], np.int64)
        missed = np.flatnonzero(as_written < 0).tolist()
        as_written[missed] = [self._bare.get(bare_name(names[index]), -1) for index in missed]
        any_case = as_written.copy()
        any_case[missed] = [self._folded.get(names[index].casefold(), as_written[index]) for index in missed]
        if (any_case == as_written).all() or in_mouse_style(names) == self._mouse_style:
            return any_case
        by_case_alone = np.flatnonzero(any_case != as_written).tolist()
        if len(by_case_alone) > (as_written >= 0).sum():
            raise InputError(
                f"{source}: its genes ({examples(names[index] for index in by_case_alone)}) match those of "
                f"{self._network.source} ({examples(self._network.genes[any_case[by_case_alone]])}) only if letter "
                "case is ignored, as mouse and human symbols would. Give a table of orthologs (--orthologs) or, if "
                "they are of one species, write both in capitals."
            )
        return as_written

    def locate_enough(self, names: Sequence[str], source: Source) -> Ints:
        """As `locate`, for a source that is meant to cover the network: a few matches are taken for accidents."""
        position = self.locate(names, source)
        common, genes, distinct = len(set(position[position >= 0])), len(self._exact), len(set(names))
        if common < max(_LEAST_SHARE_IN_COMMON * min(genes, distinct), min(_LEAST_IN_COMMON, genes / 2, distinct)):
            raise self.too_few_in_common(names, common, source)
        return position

    def notes(self, names: Sequence[str], source: object) -> list[str]:
        """What a user should know of how these names were matched."""
        translation = self._translate(distinct := sorted(set(names)))
        notes = translation.warning(source)
        if mapped := sum(map(str.__ne__, distinct, translation.names)):
            notes.insert(0, f"{source}: {mapped:,} of its {len(distinct):,} names were mapped to gene symbols.")
        if self._is_foreign(translation.names):
            paired = len(self._ortholog.keys() & translation.names)
            notes.append(
                f"{source}: is of the other species, and {paired:,} of its {len(distinct):,} genes have one ortholog."
            )
        return notes + dates_note(distinct, source)

    def too_few_in_common(self, names: Sequence[str], common: int, source: Source | str) -> InputError:
        """The error for a source that shares too few genes with the network."""
        genes = self._network.genes.tolist()
        own, theirs = kind_of(genes), kind_of(names)
        remedy = "Use the same species and the same kind of identifier in both, or map them (--ids, --orthologs)."
        if own == STRING_PROTEIN:
            remedy = "Give STRING's protein.info file as a second --network."
        elif theirs == PROBE:
            remedy = "Give the microarray's table of probes (--platform)."
        elif own == theirs == SYMBOL:
            remedy = f"Check the network's --species. {remedy}"
        return InputError(
            f"{source}: only {common:,} of its {len(set(names)):,} genes are among the {len(genes):,} of "
            f"{self._network.source}. They look like {theirs} ({examples(names)}), and the network's like {own} "
            f"({examples(genes[len(genes) // 2 :])}). {remedy}"
        )


def dates_note(names: Sequence[str], source: object) -> list[str]:
    """A sentence on the names that a spreadsheet has made dates of. 1-Mar was MARCH1 or MARC1, so none is restored."""
    dates = dates_among(names)
    sentence = f"{source}: {len(dates):,} names look like genes that a spreadsheet turned into dates"
    return [f"{sentence}, and match nothing: {examples(dates, 30)}."] * bool(dates)
