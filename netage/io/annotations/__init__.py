"""Reading which genes each GO term annotates."""

import hashlib
import json
import os
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from netage.errors import InputError, chosen, examples
from netage.io.annotations.ontology import RELATIONS, Ontology
from netage.io.annotations.rows import annotation_rows
from netage.io.cells import as_name, column_key, each_distinct, words
from netage.io.files import FilePath
from netage.io.identifiers import IdentifiersLike, read_identifiers
from netage.io.species import chosen_species
from netage.network import MISSING_NAMES
from netage.source import Source

_NAMESPACES = {
    **dict.fromkeys(("bp", "p", "process", "biologicalprocess"), "BP"),
    **dict.fromkeys(("mf", "f", "function", "molecularfunction"), "MF"),
    **dict.fromkeys(("cc", "c", "component", "cellularcomponent"), "CC"),
}
_EXPERIMENTAL = ("EXP", "IDA", "IPI", "IMP", "IGI", "IEP", "HTP", "HDA", "HMP", "HGI", "HEP")
_INFERRED = ("IBA", "IBD", "IKR", "IRD", "ISS", "ISO", "ISA", "ISM", "IGC", "RCA", "TAS", "NAS", "IC", "ND", "IEA")
_FATES = {
    "alternative": "alternative ids mapped",
    "replaced": "obsolete ids replaced",
    "obsolete": "obsolete ids left out",
    "unknown": "ids not in the ontology, used as given",
}


@dataclass(frozen=True, eq=False, repr=False)
class Annotations:
    """GO terms, or any other named sets, and their genes. `netage.read_annotations` makes one.

    Attributes:
        terms: Each term's ``name`` and ``namespace`` (BP, MF, CC or empty), in order of id.
        genes: The annotated genes, by name.
        matrix: Terms × genes: whether the term annotates the gene.
        counts: How many rows were left out and how many ids were mapped, by reason.
    """

    terms: pd.DataFrame
    genes: "pd.Index[str]"
    matrix: sparse.csr_array
    counts: Mapping[str, int]
    source: Source
    ontology: Source | None
    options: Mapping[str, Any]

    def __getitem__(self, term: str) -> list[str]:
        """The genes of a term."""
        if term not in self.terms.index:
            raise KeyError(term)
        return self.genes[self.matrix[self.terms.index == term].indices].tolist()

    @property
    def is_mostly_outside_ontology(self) -> bool:
        return 2 * self.counts.get(_FATES["unknown"], 0) > len(self.terms)

    @cached_property
    def checksum(self) -> str:
        """Of the annotations as read, not of the files."""
        labels = json.dumps([self.terms.reset_index().to_numpy().tolist(), self.genes.tolist()]).encode()
        return hashlib.sha256(labels + np.concatenate(self.matrix.nonzero(), dtype=np.int64).tobytes()).hexdigest()

    def __repr__(self) -> str:
        return f"<Annotations: {len(self.terms):,} terms, {len(self.genes):,} genes>"


def read_annotations(
    source: FilePath | Mapping[str, Iterable[Any]] | Annotations,
    *,
    ontology: FilePath | None = None,
    evidence: str | Iterable[str] | None = None,
    exclude_evidence: str | Iterable[str] | None = None,
    namespaces: str | Iterable[str] | None = None,
    relations: str | Iterable[str] = ("is_a", "part_of"),
    species: int | str | None = None,
    ids: IdentifiersLike | None = None,
) -> Annotations:
    """Read GO annotations. Rows qualified by ``NOT`` are left out.

    Args:
        source: A GAF, gene2go or GMT file, or a table with columns ``gene`` and ``go_id``; compressed or not.
            Or each term's genes.
        ontology: An OBO file. With it, a gene also gets its terms' ancestors, and outdated ids are mapped.
        evidence: The evidence codes to keep, if not all. ``"experimental"`` stands for the eleven of that kind.
        exclude_evidence: The codes to leave out, such as ``"IEA"``.
        namespaces: Any of ``"BP"``, ``"MF"`` and ``"CC"``, if not all.
        relations: What leads to an ancestor, besides ``is_a``.
        species: The one to keep, by name or NCBI taxonomy number, in a file of several.
        ids: Tables that map its genes to symbols, if the study has none.

    >>> read_annotations({"repair": ["TP53", "ATM"], "growth": ["IGF1"]})["repair"]
    ['ATM', 'TP53']
    """
    options: dict[str, Any] = {
        "evidence": words(evidence),
        "exclude_evidence": words(exclude_evidence),
        "namespaces": [_namespace(word) or word for word in words(namespaces)],
        "species": chosen_species(species),
    }
    if isinstance(source, Annotations):
        if ontology or ids or any(options.values()):
            raise InputError("These annotations are already read. Give the options with the file.")
        return source
    options["relations"] = chosen("relation", words(relations), RELATIONS)
    if isinstance(source, str | os.PathLike):
        rows, origin = annotation_rows(source, options["species"])
    elif isinstance(source, Mapping):
        pairs = [(term, gene) for term, genes in source.items() for gene in genes]
        rows, origin = pd.DataFrame(pairs, columns=["term", "gene"], dtype=object), Source("the annotations")
    else:
        raise InputError("Annotations must be a file, or a dictionary of each term's genes.")

    rows, counts = _kept_rows(rows, options, origin)
    if ids is not None:
        names = rows["gene"].unique().tolist()
        symbols = read_identifiers(ids, species=species).translate(names).names
        rows = rows.assign(gene=rows["gene"].map(dict(zip(names, symbols, strict=True))))
    terms, genes, matrix = _tabulate(rows)
    graph = None if ontology is None else Ontology(ontology)
    if graph:
        terms, matrix, fates = _propagate(terms, matrix, graph, options["relations"], origin)
        counts |= fates
    if options["namespaces"]:
        if not terms["namespace"].any():
            raise InputError(f"{origin}: does not give the terms' namespaces. Add the ontology (--ontology).")
        kept = terms["namespace"].isin(chosen("namespace", options["namespaces"], ("BP", "MF", "CC"))).to_numpy()
        terms, matrix, counts["terms of other namespaces"] = terms[kept], matrix[kept], int((~kept).sum())
    if not matrix.nnz:
        raise InputError(f"{origin}: no annotation is left. Check the species, evidence codes and namespaces.")
    annotated = matrix.sum(axis=0) > 0
    matrix = matrix[:, annotated].sorted_indices()
    return Annotations(terms, genes[annotated], matrix, counts, origin, graph.source if graph else None, options)


def _namespace(word: str) -> str:
    return _NAMESPACES.get(column_key(word), "")


def _kept_rows(rows: pd.DataFrame, options: Mapping[str, Any], source: Source) -> tuple[pd.DataFrame, dict[str, int]]:
    rows = rows.assign(
        gene=pd.Series(each_distinct(as_name, rows["gene"])).astype(object),
        term=pd.Series(each_distinct(lambda cell: re.sub("^go:", "GO:", as_name(cell)), rows["term"])).astype(object),
    )
    left_out = {
        "rows with a missing name": (
            rows["gene"].isin(MISSING_NAMES) | rows["term"].isin([*MISSING_NAMES, "NA"])
        ).to_numpy()
    }
    if "qualifier" in rows:
        negated = [cell for cell in rows["qualifier"].unique() if "NOT" in re.split(r"[|\s_]", cell.upper())]
        left_out["NOT rows"] = rows["qualifier"].isin(negated).to_numpy()
    if options["evidence"] or options["exclude_evidence"]:
        if "evidence" not in rows:
            raise InputError(f"{source}: has no evidence codes to choose from. Give a GAF or gene2go file.")
        codes = each_distinct(lambda cell: cell.strip().upper(), rows["evidence"])
        wanted, unwanted = (_codes(options[name], set(codes.categories)) for name in ("evidence", "exclude_evidence"))
        left_out["rows of other evidence"] = codes.isin(list(unwanted)) | ~codes.isin(list(wanted or codes.categories))
    kept, counts = np.ones(len(rows), bool), {}
    for reason, marked in left_out.items():
        counts[reason] = int((marked & kept).sum())
        kept &= ~marked
    return rows[kept], counts


def _codes(given: list[str], present: set[str]) -> set[str]:
    codes = {code for word in given for code in (_EXPERIMENTAL if word.lower() == "experimental" else [word.upper()])}
    if unknown := sorted(codes - {*_EXPERIMENTAL, *_INFERRED, *present}):
        raise InputError(f"Unknown evidence code {examples(unknown)}. The file has {', '.join(sorted(present))}.")
    return codes


def _tabulate(rows: pd.DataFrame) -> tuple[pd.DataFrame, "pd.Index[str]", sparse.csr_array]:
    (term, ids), (gene, genes) = (pd.factorize(rows[name], sort=True) for name in ("term", "gene"))
    first = rows.iloc[np.unique(term, return_index=True)[1]].reindex(columns=["name", "namespace"], fill_value="")
    labels = {"name": list(map(as_name, first["name"])), "namespace": list(map(_namespace, first["namespace"]))}
    matrix = sparse.csr_array((np.ones(len(rows), bool), (term, gene)), shape=(len(ids), len(genes)))
    return pd.DataFrame(labels, pd.Index(ids.tolist(), name="term")), pd.Index(genes.tolist(), name="gene"), matrix


def _propagate(
    terms: pd.DataFrame, matrix: sparse.csr_array, ontology: Ontology, relations: Collection[str], source: Source
) -> tuple[pd.DataFrame, sparse.csr_array, dict[str, int]]:
    """Give each gene today's ids of its terms, and their ancestors."""
    current = [ontology.current(term) for term in terms.index]
    counts = {reason: sum(fate == kind for _, fate in current) for kind, reason in _FATES.items()}
    if len(terms) == counts[_FATES["unknown"]] > 0:
        raise InputError(
            f"{source}: none of its terms ({examples(terms.index)}) is in {ontology.source}. Give annotations by "
            "GO id with the whole ontology, or leave out --ontology."
        )
    ancestors = ontology.ancestors(filter(None, (term for term, _ in current)), relations)
    given = [index for index, (term, _) in enumerate(current) if term for _ in ancestors[term]]
    reached, ids = pd.factorize(np.array([up for term, _ in current if term for up in ancestors[term]], object), True)
    lift = sparse.csr_array((np.ones(len(given), bool), (reached, given)), shape=(len(ids), len(terms)))
    as_given = dict(zip(terms.index, terms.itertuples(index=False, name=None), strict=True))
    labels = [ontology.label(term) or as_given[term] for term in ids]
    table = pd.DataFrame(labels, pd.Index(ids.tolist(), name="term"), ["name", "namespace"])
    return table.assign(namespace=table["namespace"].map(_namespace)), sparse.csr_array(lift @ matrix), counts
