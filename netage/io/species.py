"""Species, by NCBI's taxonomy numbers."""

import re

from netage.errors import InputError
from netage.io.cells import column_key

_NAMES = {
    "9606": ("human", "homo sapiens"),
    "10090": ("mouse", "mus musculus"),
    "10116": ("rat", "rattus norvegicus"),
    "7955": ("zebrafish", "danio rerio"),
    "7227": ("fly", "drosophila melanogaster"),
    "6239": ("worm", "caenorhabditis elegans"),
    "559292": ("yeast", "saccharomyces cerevisiae"),
    "3702": ("arabidopsis", "arabidopsis thaliana"),
}
_SAME_AS = {"4932": "559292"}  # databases file yeast under the species or under its reference strain


def chosen_species(species: int | str | None) -> str | None:
    """The taxonomy number of a species that is given by its number or its name."""
    if species is None:
        return None
    key = column_key(species)
    known = [number for number, names in _NAMES.items() if key in map(column_key, names)]
    if not known and not key.isdecimal():
        common = ", ".join(names[0] for names in _NAMES.values())
        raise InputError(f"Unknown species {species!r}. Give its NCBI taxonomy number, or one of {common}.")
    return known[0] if known else species_in(key)


def species_in(cell: str) -> str:
    """The first taxonomy number in a cell; empty if it has none, or one of the negative ones for 'unknown'.

    >>> species_in("taxid:9606(human)|taxid:9606(Homo sapiens)"), species_in("taxid:-2")
    ('9606', '')
    """
    number = cell.partition("|")[0].partition("(")[0].rpartition(":")[2].strip()
    number = re.sub(r"[.,]0$|[.,\s](?=\d{3})", "", number)  # as pandas or a spreadsheet may have saved it
    return _SAME_AS.get(number, number) if number.isdecimal() else ""


def species_name(number: str) -> str:
    """For a message."""
    return f"{_NAMES[number][0]} ({number})" if number in _NAMES else number
