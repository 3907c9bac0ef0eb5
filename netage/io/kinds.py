"""What kind of identifier a gene's name looks like."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

SYMBOL, ENTREZ, STRING_PROTEIN, PROBE = "gene symbols", "Entrez numbers", "STRING protein ids", "microarray probes"
_UNIPROT = r"[OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2}"
_KINDS = {
    ENTREZ: r"\d+",
    STRING_PROTEIN: r"\d+\.[A-Z]\w+",
    "Ensembl gene ids": r"ENS[A-Z]*G\d{11}(\.\d+)?(_PAR_Y)?",
    "Ensembl transcript or protein ids": r"ENS[A-Z]*[TP]\d{11}(\.\d+)?",
    "UniProt accessions": rf"({_UNIPROT})(-\w+)?",
    "RefSeq ids": r"[NX][MRP]_\d+(\.\d+)?",
    PROBE: r".*_[as]t|ILMN_\d+|A_\d+_P\d+|TC\w+\.\w+\.\d",
}
_PATTERNS = {kind: re.compile(pattern) for kind, pattern in _KINDS.items()}
_VERSIONED = re.compile(rf"(ENS[A-Z]*\d{{11}}|[NX][MRP]_\d+)\.\d+|({_UNIPROT})-(?:\d+|PRO_\d+)|(\d+)\.0")
_MOUSE_STYLE = re.compile(r"[A-Z][a-z][^A-Z]*")
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_DATE = re.compile(
    rf"\d\d?[-. ]+({_MONTHS})[a-z]*([-. ]+\d+)?|({_MONTHS})[- ]\d\d"  # 2-Sep, Sep-02
    r"|\d{4}-\d\d-\d\d( 00:00:00)?|\d\d?[/.]\d\d?[/.]\d{2,4}",
    re.IGNORECASE,
)
_SAMPLED = 500


def kind_of(names: Sequence[str]) -> str:
    """The kind that most of the names look like.

    >>> kind_of(["ENSG00000141510.18"]), kind_of(["TP53", "7157", "MDM2"])
    ('Ensembl gene ids', 'gene symbols')
    """
    sample = names[:: max(1, len(names) // _SAMPLED)]
    kinds = Counter(next((kind for kind, form in _PATTERNS.items() if form.fullmatch(name)), SYMBOL) for name in sample)
    return max(kinds, key=kinds.__getitem__, default=SYMBOL)


def in_mouse_style(names: Sequence[str]) -> bool:
    """Whether most are written like Sirt1, and not like SIRT1."""
    return 2 * sum(bool(_MOUSE_STYLE.fullmatch(name)) for name in names) > len(names)


def bare_name(name: str) -> str:
    """An Ensembl or RefSeq id without its version, a UniProt accession without its isoform, or 7157.0 as 7157."""
    found = _VERSIONED.fullmatch(name)
    return found[1] or found[2] or found[3] if found else name


def dates_among(names: Iterable[str]) -> list[str]:
    """The names that a spreadsheet has made dates of, as it does with SEPT2 and MARCH1.

    >>> dates_among(["2-Sep", "2006-03-01", "SEPT2", "DEC1"])
    ['2-Sep', '2006-03-01']
    """
    return sorted({name for name in names if _DATE.fullmatch(name)})
