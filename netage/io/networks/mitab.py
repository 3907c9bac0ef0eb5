"""PSI-MITAB 2.5 to 2.8, with or without a header. Later versions only add columns."""

import re

import numpy as np

from netage.errors import InputError
from netage.io.cells import Cells, each_distinct
from netage.io.networks.interactions import Filters, Interactions, first_named, holds, pair
from netage.io.species import species_in
from netage.io.tables import Table

_COLUMNS = {
    **{"id_a": 0, "id_b": 1, "other_ids_a": 2, "other_ids_b": 3, "aliases_a": 4, "aliases_b": 5, "method": 6},
    **{"species_a": 9, "species_b": 10, "type": 11, "score": 14, "molecule_a": 20, "molecule_b": 21, "negative": 35},
}
_WIDTH_OF_2_5 = 15
_TERM = re.compile(r'(MI:\d{4})"?(?:\("?([^|]*?)"?\)(?=\||$))?')
_GENE_NAME = re.compile(r':"?([^|"]+)"?\(gene name\)')
_BIOGRID_SYMBOL = re.compile(r'entrez gene/locuslink:"?([^|"(]*[^\d|"(][^|"(]*)(?:"|\||$)')
_NO_PROTEIN = re.compile(r"(chebi|chembl|pubchem|rnacentral|ddbj|complex portal)[^:]*:", re.IGNORECASE)
_PROTEIN = re.compile(r"MI:032[67]|^-?$")  # protein, peptide, or not stated
# Genetic interactions, colocalisation, predicted and functional associations, and causal statements.
_NOT_PHYSICAL = re.compile(
    r"MI:(0208|0403|079[4-9]|080[0-2]|093[1-7]|1110|2286|223[3-9]|224\d)"
    r"|genetic|synthetic|suppress|epistas|enhancement|phenotyp|colocali|predicted|functional|regulat"
)


def mitab(table: Table, filters: Filters) -> Interactions | None:
    """An interactor is named by its gene or, if the row gives none, by its identifier."""
    rows = [table.first, *table.top[:20]]
    telling = [
        len(cells) >= _WIDTH_OF_2_5 and "taxid:" in cells[9] + cells[10] and ":" in cells[0] + cells[1]
        for _, cells in rows
    ]
    if not any(telling):
        return None
    if len(table.first.cells) < _WIDTH_OF_2_5:
        raise InputError(f"{table.source}, line {table.first.line}: has too few cells for MITAB. Download it again.")
    present = {name: place for name, place in _COLUMNS.items() if place < len(table.first.cells)}
    if filters.min_score is None:
        del present["score"]
    columns = table.columns(list(present.values()), header=":" not in "".join(table.first.cells[:2]), whole_rows=True)
    cells = dict(zip(present, columns, strict=True))

    other_molecules = [holds(_NO_PROTEIN.match, cells[f"id_{end}"]) for end in "ab"]
    other_molecules += [~holds(_PROTEIN.search, cells[name]) for name in cells if name.startswith("molecule")]
    never = {"rows with another molecule than a protein": np.any(other_molecules, axis=0)}
    if "negative" in cells:
        never["negative results"] = holds(lambda cell: cell.lower() == "true", cells["negative"])
    physical = holds(lambda cell: not all(map(_NOT_PHYSICAL.search, cell.split("|"))), cells["type"])
    scores = cells.get("score")
    return Interactions(
        "PSI-MITAB",
        table.source,
        (_genes(cells, "a"), _genes(cells, "b")),
        species=pair(species_in, cells["species_a"], cells["species_b"]),
        evidence=[each_distinct(_terms, cells[name]) for name in ("type", "method")],
        physical=physical,
        score=None if scores is None else np.array([_score(cell) for cell in scores.categories])[scores.codes],
        never=never,
    )


def _genes(cells: dict[str, Cells], end: str) -> Cells:
    def found(pattern: re.Pattern[str], column: str) -> Cells:
        return each_distinct(lambda cell: next(iter(pattern.findall(cell)), ""), cells[f"{column}_{end}"])

    # Early files give the gene name among the other identifiers, and so does BioGRID, without marking it.
    names = found(_GENE_NAME, "aliases"), found(_GENE_NAME, "other_ids"), found(_BIOGRID_SYMBOL, "other_ids")
    return first_named(*names, each_distinct(_identifier, cells[f"id_{end}"]))


def _identifier(cell: str) -> str:
    """UniProt's accession if there is one, without its isoform or chain; else the first identifier."""
    given = [part.partition(":") for part in cell.split("|")]
    accessions = [name.strip('"').partition("-")[0] for database, _, name in given if database.startswith("uniprot")]
    return accessions[0] if accessions else given[0][2].strip('"')


def _terms(cell: str) -> str:
    return "|".join(word for term in _TERM.findall(cell) for word in term) + "|genetic" * ("genetic" in cell)


def _score(cell: str) -> float:
    """IntAct's MIscore if it is there, or else the first score that is a number."""
    scores = re.findall(r'([^|:]*):"?(-?\d*\.?\d+(?:[eE][-+]?\d+)?)(?=["(|]|$)', cell)
    return float(min(scores, key=lambda score: "miscore" not in score[0])[1]) if scores else np.nan
