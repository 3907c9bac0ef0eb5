"""What the pooled lists of one method and one expression set have in common across networks."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from netage.batch.entries import Entry
from netage.result import Result
from netage.result.tables import COLUMNS
from netage.validation.overlaps import shares
from netage.validation.scoring import judge

SPECIFIC, DRIFT, NO, ABSENT = "specific", "drift", "no", "absent"
_LIST: dict[str, type] = {"expression": str, "method": str}
_GENE: dict[str, type] = {**_LIST, "gene": str, "releases": int, "called": int}
TYPES: dict[str, dict[str, type]] = {
    "calls": _GENE,
    "agreement": {
        **{**_LIST, "first": str, "second": str, "genes": int, "first_size": int, "second_size": int},
        **{"observed": int, "expected": float, "of_union": float, "of_smaller": float},
    },
    "consensus": {**_GENE, "specific": int, "measured": bool},
    "overlaps": {"network": str, "expression": str, **COLUMNS["overlaps"]},
}


class Found(NamedTuple):
    """The little of a result that the comparison needs."""

    calls: "pd.Series[str]"  # for each gene of the network
    measured: "pd.Index[str]"
    overlaps: pd.DataFrame


def found_in(result: Result, entry: Entry) -> Found:
    calls, study = result.calls(entry.method), result.study
    kinds = pd.Series(np.select([calls.specific, calls.predicted], [SPECIFIC, DRIFT], NO), study.genes, object)
    overlaps = result.overlaps.assign(network=entry.network, expression=entry.expression)
    return Found(kinds, study.genes[study.measured.to_numpy()], overlaps)


def compare_releases(found: Mapping[Entry, Found]) -> dict[str, pd.DataFrame]:
    """The tables of `TYPES`. Overlaps are corrected again, over the whole batch, since it is more tests than a run."""
    networks = list(dict.fromkeys(entry.network for entry in found))
    parts: dict[str, list[pd.DataFrame]] = {name: [] for name in TYPES}
    for expression, method in dict.fromkeys(entry[1:] for entry in found):
        same = {entry.network: each for entry, each in found.items() if entry[1:] == (expression, method)}
        kinds = pd.DataFrame({name: each.calls for name, each in same.items()}).rename_axis("gene")
        present, called = kinds.notna(), kinds.isin([SPECIFIC, DRIFT])
        measured = kinds.index.isin([gene for each in same.values() for gene in each.measured])
        genes = kinds.where(present, ABSENT).assign(releases=present.sum(axis=1), called=called.sum(axis=1))
        consensus = genes[["releases", "called"]].assign(specific=kinds.eq(SPECIFIC).sum(axis=1), measured=measured)
        tables = {
            "calls": genes.query("called > 0").reset_index(),
            "agreement": pd.DataFrame(_agreement(present, called, measured)),
            "consensus": consensus.query("called > 1 and 2 * called > releases").reset_index(),
        }
        for name, table in tables.items():
            order = [column for column in ("called", "specific", "gene") if column in table and column in TYPES[name]]
            ordered = table.sort_values(order, ascending=[column == "gene" for column in order])
            parts[name].append(ordered.assign(expression=expression, method=method))
    parts["overlaps"] = [judge(_joined((each.overlaps for each in found.values()), TYPES["overlaps"]))]
    types = TYPES | {"calls": _GENE | dict.fromkeys(networks, str)}
    return {name: _joined(tables, types[name]) for name, tables in parts.items()}


def _joined(tables: Iterable[pd.DataFrame], types: Mapping[str, type]) -> pd.DataFrame:
    """A network on which this list's run failed gets an empty column."""
    filled = [table.reindex(columns=list(types), fill_value="") for table in tables if len(table)]
    return pd.concat(filled or [pd.DataFrame(columns=list(types))], ignore_index=True).astype(types)


def _agreement(present: pd.DataFrame, called: pd.DataFrame, measured: Any) -> Iterator[dict[str, Any]]:
    """Measured genes are called more often in any network, so chance is reckoned for them and the others apart."""
    for first, second in combinations(present, 2):
        shared = (present[first] & present[second]).to_numpy()
        calls = called[[first, second]].to_numpy()
        counts, both = calls[shared].sum(axis=0), calls[shared].all(axis=1).sum()
        strata = [calls[shared & (measured == kind)] for kind in (False, True)]
        yield {
            **{"first": first, "second": second, "genes": shared.sum(), "observed": both},
            **{
                "first_size": counts[0],
                "second_size": counts[1],
            },
            **{name: share if counts.any() else np.nan for name, share in shares(both, *counts).items()},
            "expected": sum(rows.sum(axis=0).prod() / max(len(rows), 1) for rows in strata),
        }
