"""The genes of a microarray's probes."""

import pandas as pd

from netage.errors import InputError, examples
from netage.io.cells import column_key, is_row_counter, without_gap_marks
from netage.source import Source

SEVERAL = "///"  # GEO's mark between a probe's genes
# By preference.
GENE_HEADINGS = (
    *("genesymbol", "symbol", "genesymbols", "hgncsymbol", "officialsymbol", "ilmngene", "geneassignment", "gene"),
    *(
        "genename",
        "externalgenename",
        "featurename",
        "entrezgeneid",
        "entrezid",
        "entrez",
        "geneid",
        "ensemblgeneid",
        "ensemblid",
    ),
    *("ensembl", "orf"),
)


def probe_genes(table: pd.DataFrame, source: Source, *, needed: bool = True) -> pd.DataFrame:
    """From a table whose first column is the probes to each probe's genes, in a column for each kind of identifier."""
    if not column_key(table.columns[0]) and is_row_counter(table.iloc[1:, 0]):
        table = table.iloc[:, 1:]
    keys = [column_key(heading) for heading in table.columns]
    columns = [keys.index(key, 1) for key in GENE_HEADINGS if key in keys[1:]] or [1] * (needed and len(keys) == 2)
    if needed and not columns:
        raise InputError(
            f"{source}: none of the columns {examples(table.columns, 12)} names the probes' genes. "
            "Head it 'Gene Symbol', or give a table of two columns: probe and gene."
        )
    probes, genes = table.iloc[:, 0].str.strip(), {}
    for column in columns:
        cells = without_gap_marks(table.iloc[:, column].fillna(""), most=3)
        if not probes.is_unique:  # a probe of several genes may have a row for each
            cells = cells.groupby(probes).transform(SEVERAL.join)
        genes[keys[column]] = [one_gene(cell, assignment=keys[column] == "geneassignment") for cell in cells]
    return pd.DataFrame(genes, pd.Index(probes.tolist()), dtype=object)[~probes.duplicated().to_numpy()]


def one_gene(cell: str, *, assignment: bool = False) -> str:
    """A probe's gene: empty if it has none, and `SEVERAL` if it has more than one.

    Affymetrix's `assignment` gives each transcript as ``accession // symbol // description``.

    >>> one_gene("TP53 /// TP53"), one_gene("HBA1 /// HBA2"), one_gene("NM_1 // ATM // kinase", assignment=True)
    ('TP53', '///', 'ATM')
    """
    parts = [[*part.split("//"), ""][assignment].strip() for part in cell.split(SEVERAL)]
    genes = {part for part in parts if part and not part.startswith("--")}
    return SEVERAL if len(genes) > 1 else "".join(genes)
