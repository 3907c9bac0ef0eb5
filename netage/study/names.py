"""Matching gene names from one source to the network's."""

import re
from collections import Counter
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from netage.arrays import Ints
from netage.errors import InputError, examples
from netage.network import Network
from netage.source import Source

_MOUSE_STYLE = re.compile(r"[A-Z][a-z][^A-Z]*")
_LEAST_SHARE_IN_COMMON = 0.05
_LEAST_IN_COMMON = 10


class _Spellings:
    """A network's genes by exact name, and by name in any case where that is unambiguous."""

    def __init__(self, genes: list[str]) -> None:
        self.exact = {gene: position for position, gene in enumerate(genes)}
        alike = Counter(gene.casefold() for gene in genes)
        self.folded = {gene.casefold(): place for gene, place in self.exact.items() if alike[gene.casefold()] == 1}
        self.in_mouse_style = _in_mouse_style(genes)


_spellings: WeakKeyDictionary[Network, _Spellings] = WeakKeyDictionary()


def locate(names: Sequence[str], network: Network, source: Source) -> Ints:
    """Each name's position among the network's genes, or -1.

    A name that differs from exactly one gene in letter case alone is that gene. But Trp53 and Sirt1 are
    mouse genes and SIRT1 is human, so case is not ignored between two sources in those two styles.
    """
    known = _spellings.get(network) or _spellings.setdefault(network, _Spellings(network.genes.tolist()))
    as_written = np.array([known.exact.get(name, -1) for name in names], np.int64)
    any_case = as_written.copy()
    any_case[as_written < 0] = [
        known.folded.get(names[index].casefold(), -1) for index in np.flatnonzero(as_written < 0).tolist()
    ]
    if (any_case == as_written).all() or _in_mouse_style(names) == known.in_mouse_style:
        return any_case
    by_case_alone = np.flatnonzero(any_case != as_written).tolist()
    if len(by_case_alone) > (as_written >= 0).sum():
        raise InputError(
            f"{source}: its genes ({examples(names[index] for index in by_case_alone)}) match those of "
            f"{network.source} ({examples(network.genes[any_case[by_case_alone]])}) only if letter "
            "case is ignored, as mouse and human symbols would. Map them to orthologs or, if they are of one "
            "species, write both in capitals."
        )
    return as_written


def locate_enough(names: Sequence[str], network: Network, source: Source) -> Ints:
    """As `locate`, for a source that is meant to cover the network: a few matches are taken for accidents."""
    position = locate(names, network, source)
    common, genes = len(set(position[position >= 0])), len(network.genes)
    if common < max(_LEAST_SHARE_IN_COMMON * min(genes, len(set(names))), min(_LEAST_IN_COMMON, genes / 2)):
        raise too_few_in_common(names, common, network, source)
    return position


def too_few_in_common(names: Sequence[str], common: int, network: Network, source: Source | str) -> InputError:
    """The error for a source that shares too few genes with the network."""
    return InputError(
        f"{source}: only {common:,} of its {len(set(names)):,} genes ({examples(names)}) are among the "
        f"{len(network.genes):,} of {network.source} ({examples(network.genes[len(network.genes) // 2 :])}). "
        "Use the same species and the same kind of identifier in both."
    )


def _in_mouse_style(names: Sequence[str]) -> bool:
    return 2 * sum(bool(_MOUSE_STYLE.fullmatch(name)) for name in names) > len(names)
