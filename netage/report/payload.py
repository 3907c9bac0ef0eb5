"""The data behind the page's gene table, packed small enough to mail.

It is a line of JSON followed by arrays of bytes, gzipped and in base 64, which no name can break out of. Each series is
stored as 256 steps between its lowest and its highest value: finer than a chart can show.
"""

import base64
import gzip
import json
from typing import Any

import numpy as np
import pandas as pd

from netage.arrays import Bools, Floats, Ints
from netage.centrality import spoken
from netage.plot.genes import MOST_NEIGHBOURS
from netage.result import Result
from netage.result.tables import POOLED
from netage.supplements.lists import Key, chosen_methods, short_label

# Past these, only the first genes of each list get charts and a neighbourhood.
_MOST_SERIES_VALUES, _MOST_ENTRY_VALUES = 6_000_000, 12_000_000


class _Arrays:
    """Arrays laid end to end. Each is named in the JSON by its type, place and length."""

    def __init__(self) -> None:
        self.data = bytearray()

    def add(self, array: Any, kind: str) -> dict[str, Any]:
        self.data += bytes(-len(self.data) % 4)
        named = {"array": kind, "start": len(self.data), "length": int(np.size(array))}
        self.data += np.ascontiguousarray(array, np.dtype(kind).newbyteorder("<")).tobytes()
        return named

    def add_series(self, values: Floats) -> dict[str, Any]:
        """Groups are the last axis."""
        low, span = values.min(axis=-1, keepdims=True), np.ptp(values, axis=-1, keepdims=True)
        steps = np.rint(255 * (values - low) / np.where(span > 0, span, 1))
        return {
            "steps": self.add(steps, "uint8"),
            "low": self.add(low, "float32"),
            "high": self.add(low + span, "float32"),
        }


def payload(result: Result) -> str:
    """Everything that ``page/genes.js`` shows."""
    study, arrays = result.study, _Arrays()
    own = result.expression_trends.set_index("gene").reindex(study.genes)
    trend = np.where(own["expression_trend"].eq(True), own["expression_r"], 0)
    main = chosen_methods(result, None)[0], POOLED
    charted = _charted(result, main)
    edges, complete = _edges(result, charted)
    transform = study.options["age_transform"]
    content = {
        "genes": study.genes.tolist(),
        "ages": study.ages.tolist(),
        "x": study.trend_ages.tolist(),
        "xLabel": f"age, on a {transform} scale" if transform else "age",
        "followed": study.donors is not None,
        "centralities": [*map(spoken, result.parameters.centralities)],
        "level": result.parameters.level,
        "mostNeighbours": MOST_NEIGHBOURS,
        "measured": arrays.add(study.measured, "uint8"),
        "expression": arrays.add_series(np.nan_to_num(study.means.to_numpy())),
        "expressionR": arrays.add(own["expression_r"], "float32"),
        "expressionTrend": arrays.add(np.sign(trend), "int8"),
        "movers": _movers(result, trend),
        "known": [
            [name, np.flatnonzero(study.members(genes)).tolist()]
            for name, genes in result.truth.items()
            if name not in result.parameters.negative_controls
        ],
        "edges": arrays.add(study.network.pairs[edges], "uint32"),
        "hasEdges": arrays.add(complete, "uint8"),
        "entry": {
            method: arrays.add(sweep.entry[:, edges].T, "uint8" if len(sweep) < 256 else "uint16")
            for method, sweep in result.sweeps.items()
        },
        "lists": [_list(result, key, genes, arrays) for key, genes in charted.items()],
        "main": list(charted).index(main),
    }
    head = json.dumps(content, separators=(",", ":")).encode()
    head += b" " * (-(len(head) + 1) % 4) + b"\n"
    return base64.b64encode(gzip.compress(head + arrays.data, 4, mtime=0)).decode()


def _charted(result: Result, main: Key) -> dict[Key, Ints]:
    """Each list's predictions, strongest first; the main list goes on with every other gene."""
    genes = result.study.genes
    wanted = {key: genes.get_indexer(pd.Index(result.genes(*key), dtype=object)) for key in result.reported}
    wanted[main] = pd.unique(np.concatenate([wanted[main], np.arange(len(genes))]))
    room = _MOST_SERIES_VALUES // (len(result.study.ages) * len(result.parameters.centralities))
    ranks = np.sort(np.concatenate([np.arange(len(places)) for places in wanted.values()]))
    return {key: places[: max(1, ranks[room]) if room < len(ranks) else None] for key, places in wanted.items()}


def _edges(result: Result, charted: dict[Key, Ints]) -> tuple[Ints, Bools]:
    """The edges that there is room for, the strongest genes' first; and the genes that have all of theirs."""
    pairs, rank = result.study.network.pairs, np.full(len(result.study.genes), np.inf)
    for places in charted.values():
        np.minimum.at(rank, places, np.arange(len(places)))
    by_edge, room = rank[pairs].min(axis=1), _MOST_ENTRY_VALUES // (len(result.study.ages) * len(result.sweeps))
    limit = np.sort(by_edge)[room] if room < len(pairs) else np.inf
    return np.flatnonzero(by_edge < limit), rank < limit


def _movers(result: Result, trend: Floats) -> dict[int, list[int]]:
    """For each predicted gene that was not measured: its neighbours whose expression trends, strongest first."""
    adjacency, rows = result.study.network.adjacency, result.predictions
    movers = {}
    for gene in result.study.genes.get_indexer(pd.Index(rows["gene"][~rows["measured"]].unique())).tolist():
        near = adjacency.indices[adjacency.indptr[gene] : adjacency.indptr[gene + 1]]
        near = near[trend[near] != 0]
        movers[gene] = near[np.argsort(-np.abs(trend[near]), kind="stable")].tolist()
    return movers


def _list(result: Result, key: Key, charted: Ints, arrays: _Arrays) -> dict[str, Any]:
    genes, names, network = result.study.genes, pd.Index(result.parameters.centralities), result.network(*key)
    rows, trends = result.rows("predictions", *key), result.rows("trends", *key)
    statistics = np.full((len(genes), len(names), 3), np.nan)
    places = genes.get_indexer(pd.Index(trends["gene"])), names.get_indexer(pd.Index(trends["centrality"]))
    statistics[places] = trends[["r", "q", "specific"]].to_numpy(float)
    columns = {
        "gene": genes.get_indexer(pd.Index(rows["gene"])).tolist(),
        "change": rows["degree_change"].round(2).tolist(),
    }
    columns |= {
        "centrality": [*map(spoken, rows["centrality"])],
        "specific": [*map(spoken, rows["specific_centrality"])],
    }
    columns |= {name: [float(f"{value:.4g}") for value in rows[name]] for name in ("r", "q")}
    if "stability" in result.supplements:
        stable = result.supplements["stability"].genes
        shares = stable["stability"][(stable["method"] == key[0]) & (stable["subnetwork"] == key[1])]
        columns |= {"stability": shares.tolist()} if len(shares) else {}
    return {
        **{"label": short_label(key), "method": key[0], "pooled": key[1] == POOLED, "columns": columns},
        **{"threshold": network.threshold, "thresholds": len(network.sweep), "charted": arrays.add(charted, "uint32")},
        "series": arrays.add_series(result.reported[key][:, :, charted].transpose(2, 1, 0)),
        "statistics": arrays.add(statistics[charted], "float32"),
    }
