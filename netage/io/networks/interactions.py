"""Rows of interactions, and the filters that choose among them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from netage.arrays import Bools, Floats, Ints
from netage.errors import InputError, examples
from netage.io.cells import Cells, as_number, column_key, each_distinct
from netage.io.species import species_name
from netage.network import Network
from netage.source import Source

PHYSICAL, ANY = "physical", "any"


class Filters(NamedTuple):
    """What the user asked for. None leaves the choice to each format."""

    species: str | None = None
    evidence: frozenset[str] | None = None
    min_score: float | None = None


@dataclass
class Interactions:
    """What a file says of each row. A format fills in what it has.

    Attributes:
        species: That of either end; empty where it is unknown.
        evidence: Columns whose cells list, between bars, the kinds of evidence that a row has.
        physical: Whether that evidence is of a physical interaction.
        never: Rows that are no interaction of two genes' proteins, by reason.
    """

    format: str
    source: Source
    ends: tuple[Cells, Cells]
    species: tuple[Cells, Cells] | None = None
    evidence: list[Cells] = field(default_factory=list)
    physical: Bools | None = None
    score: Floats | None = None
    default_min_score: float | None = None
    never: Mapping[str, Bools] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    dropped: dict[str, int] = field(default_factory=dict)


def filtered(rows: Interactions, filters: Filters) -> tuple[Network, str | None]:
    """The graph of the rows that pass, with each filter's count; and its species, if the file names it."""
    kept, dropped = np.ones(len(rows.ends[0]), bool), dict(rows.dropped)

    def keep(passing: Bools, reason: str) -> None:
        dropped[reason] = int((kept & ~passing).sum())
        kept[~passing] = False

    for reason, marked in rows.never.items():
        keep(~marked, reason)
    if rows.physical is not None and filters.evidence is None:
        keep(rows.physical, "rows that are not physical")
    elif rows.physical is not None and filters.evidence:
        keep(_has_evidence(rows, rows.physical, filters.evidence), "rows of other evidence")
    species, notes = None, list(rows.notes)
    if rows.species is not None:
        first, second, names = _shared_codes(*rows.species)
        within = np.bincount(first[kept & (first == second)], minlength=len(names)) * (names != "")
        species = filters.species or (names[np.lexsort((names, -within))[0]] if within.any() else "")
        keep((names == species)[first] & (first == second), "rows of other species")
        if not filters.species and np.count_nonzero(within) > 1:
            notes.append(f"{rows.source} has several species; {species_name(species)} has the most rows and is kept.")
    if (filters.species and rows.species is None) or (filters.evidence and rows.physical is None):
        unsaid = "species" if filters.species and rows.species is None else "kinds of evidence"
        notes.append(f"{rows.source} does not give its {unsaid}, so it was not filtered by that.")
    least = rows.default_min_score if filters.min_score is None else filters.min_score
    if rows.score is not None and least is not None:
        least *= 1000 if rows.format == "STRING" and 0 < least <= 1 else 1  # its site shows 0.7 for the file's 700
        keep(rows.score >= least, f"rows without a score of {least:g}")
    if len(kept) and not kept.any():
        counts = ", ".join(f"{reason} ({count:,})" for reason, count in dropped.items() if count)
        raise InputError(
            f"{rows.source}: no interaction is left after dropping {counts}. "
            "Check --species, --interactions and --min-score."
        )
    first, second, names = _shared_codes(*(ends[kept] if not kept.all() else ends for ends in rows.ends))
    return Network.from_codes(first, second, names, rows.source, dropped=dropped, notes=notes), species


def _shared_codes(first: Cells, second: Cells) -> tuple[Ints, Ints, Any]:
    """Both columns as positions in one array of the labels that they use."""
    used = [np.bincount(column.codes, minlength=len(column.categories)) > 0 for column in (first, second)]
    names = first.categories[used[0]].append(second.categories[used[1]]).unique()
    one, other = (names.get_indexer(column.categories).astype(np.int32)[column.codes] for column in (first, second))
    return one, other, names.to_numpy(object)


def _has_evidence(rows: Interactions, physical: Bools, wanted: frozenset[str]) -> Bools:
    keys = set(map(column_key, wanted))
    passing = np.ones_like(physical) if keys & {ANY, "all"} else physical & (PHYSICAL in keys)
    for column in rows.evidence:
        passing |= holds(lambda cell: not keys.isdisjoint(map(column_key, cell.split("|"))), column)
    if not passing.any():
        kinds = sorted(
            {kind for column in rows.evidence for cell in column.categories for kind in cell.split("|")} - {""}
        )
        raise InputError(
            f"{rows.source}: no row has the evidence {examples(sorted(wanted))}. It has {examples(kinds, 20)}."
        )
    return passing


def holds(predicate: Callable[[str], object], column: Cells) -> Bools:
    """Whether each cell meets the predicate."""
    return np.array([bool(predicate(cell)) for cell in column.categories], bool).take(column.codes)


def numbers(column: Cells, name: str, source: Source) -> Floats:
    """A column of scores; NaN where there is none."""
    values = [np.nan if cell == "-" else as_number(cell) for cell in column.categories]
    if None in values:
        raise InputError(f"{source}, column {name!r}: {column.categories[values.index(None)]!r} is not a number.")
    return np.array(values, float).take(column.codes)


def pair(function: Callable[[str], str], first: Cells, second: Cells) -> tuple[Cells, Cells]:
    """The function of both ends' cells."""
    return each_distinct(function, first), each_distinct(function, second)


def first_named(*columns: Cells) -> Cells:
    """In each row, the first of these cells that is not empty or a dash."""
    names = pd.Index(np.concatenate([column.categories for column in columns]), dtype=object).unique()
    codes = names.get_indexer(columns[-1].categories)[columns[-1].codes]
    for column in columns[-2::-1]:
        named = holds(lambda cell: cell not in ("", "-"), column)
        codes = np.where(named, names.get_indexer(column.categories)[column.codes], codes)
    return pd.Categorical.from_codes(codes, names)
