"""The tables of BioGRID, STRING, HINT and HPRD. Each reader gives None for a table that is not its own."""

import re

import numpy as np
import pandas as pd

from netage.io.cells import Cells, column_key, each_distinct
from netage.io.networks.interactions import Filters, Interactions, first_named, holds, numbers, pair
from netage.io.species import species_in
from netage.io.tables import Table

STRING_MIN_SCORE = 400  # its own default, "medium confidence"; the files go down to 150
STRING_PROTEIN = re.compile(r"\d+\.\S+")
_HPRD_EVIDENCE = re.compile(r"((in vitro|in vivo|yeast 2-hybrid);?)+", re.IGNORECASE)


def biogrid(table: Table, filters: Filters) -> Interactions | None:
    """Tab 2.0 and 3.0, or some of their columns. The two differ in the names of the species' columns."""
    ends = {"a": "Official Symbol Interactor A", "b": "Official Symbol Interactor B"}
    about = {
        "system": "Experimental System",
        "type": "Experimental System Type",
        "species_a": "Organism ID Interactor A|Organism Interactor A",
        "species_b": "Organism ID Interactor B|Organism Interactor B",
    }
    if table.place("experimentalsystemtype", "organismidinteractora", "organisminteractora") is None:
        return None
    if (cells := _named(table, ends, about, {} if filters.min_score is None else {"score": "Score"})) is None:
        return None
    rows = Interactions("BioGRID", table.source, (cells["a"], cells["b"]))
    rows.evidence = [cells[name] for name in ("type", "system") if name in cells]
    if "type" in cells:
        rows.physical = holds(lambda cell: cell.lower() == "physical", cells["type"])
    if "species_a" in cells and "species_b" in cells:
        rows.species = pair(species_in, cells["species_a"], cells["species_b"])
    if "score" in cells:
        rows.score = numbers(cells["score"], "Score", table.source)
    return rows


def string(table: Table, filters: Filters) -> Interactions | None:
    """The links files: plain, detailed or full; of all associations, or of the physical ones."""
    if not table.top or not all(STRING_PROTEIN.fullmatch(cell.strip()) for cell in table.top[0].cells[:2]):
        return None
    keys = table.keys
    # Only the files of all associations have a column for gene neighbourhoods.
    functional = "neighborhood" in keys
    wanted = {column_key(kind) for kind in filters.evidence or ()}
    channels = [key for key in keys[2:-1] if key in wanted or (functional and key.startswith("experiment"))]
    headings = {"a": "protein1", "b": "protein2", "score": "combined_score"}
    if (cells := _named(table, headings, {key: key for key in channels})) is None:
        return None
    found = {key: numbers(cells[key], key, table.source) > 0 for key in channels}
    rows = Interactions(
        "STRING",
        table.source,
        (cells["a"], cells["b"]),
        species=pair(lambda cell: species_in(cell.partition(".")[0]), cells["a"], cells["b"]),
        score=numbers(cells["score"], "combined_score", table.source),
        default_min_score=STRING_MIN_SCORE,
    )
    if len(keys) > 3:
        rows.evidence = [
            pd.Categorical.from_codes(has.astype(np.int8), pd.Index(["", key])) for key, has in found.items()
        ]
        experiments = [has for key, has in found.items() if key.startswith("experiment")]
        rows.physical = np.any(experiments, axis=0) if functional else np.ones(len(cells["a"]), bool)
    elif "physical" not in table.source.name.lower():
        rows.notes.append(
            f"{table.source} does not say which of its links are physical, so all are kept. STRING's "
            "protein.physical.links holds only those."
        )
    return rows


def hint(table: Table, _filters: Filters) -> Interactions | None:
    """Both layouts. A protein with no gene keeps its UniProt accession."""
    headings = {"protein_a": "Uniprot_A", "protein_b": "Uniprot_B", "a": "Gene_A", "b": "Gene_B"}
    headings["evidence"] = "pmid:method:quality:type|pmid:method:quality"
    if (cells := _named(table, headings, {"species": "taxid", "quality": "high_quality"})) is None:
        return None

    def kinds(cell: str) -> str:
        studies = [study.split(":")[1:] for study in cell.split("|")]
        return "|".join(sorted({f"MI:{kind}" if kind.isdecimal() else kind for study in studies for kind in study}))

    ends = first_named(cells["a"], cells["protein_a"]), first_named(cells["b"], cells["protein_b"])
    rows = Interactions("HINT", table.source, ends, evidence=[each_distinct(kinds, cells["evidence"])])
    rows.physical = np.ones(len(ends[0]), bool)
    rows.never = {
        "rows with a protein of several genes": np.any([holds(re.compile(r"\|").search, end) for end in ends], axis=0)
    }
    if "species" in cells:
        rows.species = pair(species_in, cells["species"], cells["species"])
    if "quality" in cells:
        rows.evidence.append(each_distinct(lambda cell: "high_quality" * (cell.lower() == "true"), cells["quality"]))
    return rows


def hprd(table: Table, _filters: Filters) -> Interactions | None:
    """The flat file of binary interactions, which has no header: symbol, HPRD id and RefSeq id, twice."""
    first = table.first.cells
    if len(first) < 8 or not (first[1].isdecimal() and first[4].isdecimal() and _HPRD_EVIDENCE.fullmatch(first[6])):
        return None
    a, b, evidence = table.columns([0, 3, 6], header=False, whole_rows=True)
    kinds = each_distinct(lambda cell: cell.replace(";", "|"), evidence)
    return Interactions("HPRD", table.source, (a, b), evidence=[kinds], physical=np.ones(len(a), bool))


def _named(table: Table, needed: dict[str, str], *optional: dict[str, str]) -> "dict[str, Cells] | None":
    """The columns under these headings, with bars between alternatives; None if a needed one is absent."""
    wanted = {name: headings for part in (needed, *optional) for name, headings in part.items()}
    places = {name: table.place(*map(column_key, headings.split("|"))) for name, headings in wanted.items()}
    found = {name: place for name, place in places.items() if place is not None}
    if not needed.keys() <= found.keys():
        return None
    return dict(zip(found, table.columns(list(found.values()), whole_rows=True), strict=True))
