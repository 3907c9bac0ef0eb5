"""Where the public data is, and on what terms."""

import re
from typing import NamedTuple

from netage.errors import InputError


class Remote(NamedTuple):
    """The files of one source. `release` is empty where the address always leads to the latest."""

    addresses: tuple[str, ...]
    terms: str
    release: str = ""


_STRING = "https://stringdb-downloads.org/download"
_NCBI = "https://ftp.ncbi.nlm.nih.gov"
_MIMIR = "https://raw.githubusercontent.com/DanieleBizzarri/MiMIR/1746f2d98d6d9c3c5bfe35dd42e63b99314cf909/data"
SOURCES = {
    "biogrid": Remote(
        ("https://downloads.thebiogrid.org/Download/BioGRID/Latest-Release/BIOGRID-MV-Physical-LATEST.tab3.zip",), "MIT"
    ),
    "string": Remote(
        (
            f"{_STRING}/protein.physical.links.v12.0/9606.protein.physical.links.v12.0.txt.gz",
            f"{_STRING}/protein.info.v12.0/9606.protein.info.v12.0.txt.gz",
        ),
        "CC BY 4.0",
        "12.0",
    ),
    "huri": Remote(("https://interactome-atlas.org/data/HuRI.tsv",), "CC BY 4.0", "Luck et al. 2020"),
    "hint": Remote(
        ("https://hint.yulab.org/download-raw/2024-06/HomoSapiens_binary_hq.txt",), "none stated", "2024-06"
    ),
    "genage": Remote(("https://genomics.senescence.info/genes/human_genes.zip",), "CC BY 3.0"),
    "go": Remote(("https://geneontology.org/gene-associations/goa_human.gaf.gz",), "CC BY 4.0"),
    "ontology": Remote(("https://purl.obolibrary.org/obo/go.obo",), "CC BY 4.0"),
    "mimir": Remote((f"{_MIMIR}/PARAM_metaboAge.rda", f"{_MIMIR}/mort_betas.rda"), "GPL-3", "commit 1746f2d"),
    "hgnc": Remote(("https://storage.googleapis.com/public-download-files/hgnc/tsv/tsv/hgnc_complete_set.txt",), "CC0"),
}
_ACCESSION = re.compile(r"(GSE|GDS)(\d+)")


def remote(name: str) -> Remote:
    """A named source, or a GEO series or data set. A series' family file has its platform and detection calls too.

    >>> remote("gse11882").addresses[0].partition("/geo/")[2]
    'series/GSE11nnn/GSE11882/soft/GSE11882_family.soft.gz'
    """
    if name.lower() in SOURCES:
        return SOURCES[name.lower()]
    if not (found := _ACCESSION.fullmatch(name.upper())):
        raise InputError(
            f"Unknown source {name!r}. Choose from {', '.join(SOURCES)}, or give a GEO accession like GSE11882."
        )
    accession, kind, number = found[0], found[1], found[2]
    folder, ending = ("series", "_family") if kind == "GSE" else ("datasets", "")
    address = f"{_NCBI}/geo/{folder}/{kind}{number[:-3]}nnn/{accession}/soft/{accession}{ending}.soft.gz"
    return Remote((address,), "open; cite the submitters")
