"""Recognising an expression file by its content."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from netage.errors import InputError
from netage.extras import require
from netage.io.binary_tables import read_parquet
from netage.io.cells import as_name, column_key
from netage.io.expression import geo
from netage.io.expression.ages import is_age_heading
from netage.io.expression.content import Content
from netage.io.expression.matrices import Matrix, check_shape, from_frame, from_table
from netage.io.expression.platforms import probe_genes
from netage.io.expression.samples import describes_samples
from netage.io.expression.sheets import SamplesLike, Sheet, read_sheet, sheet_of, stacked
from netage.io.files import File, FilePath
from netage.io.layout import read_table
from netage.io.tables import Table
from netage.source import Source

_GCT = re.compile(r'"?#1\.[23]\W*')


def read_content(
    source: Any, description: str, *, calls: bool = False, unwanted: Collection[str] = (), named: Collection[str] = ()
) -> Content:
    """A file, a DataFrame or an AnnData object. `calls` and `unwanted` are as for `matrices.from_table`.

    `named` are the columns that the user has said describe the samples.
    """
    if isinstance(source, pd.DataFrame):
        return _plain(from_frame(source, Source(description), calls=calls), named)
    if hasattr(source, "obs_names"):
        return _annotated(source, Source("the AnnData object"))
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"{description} must be a file, a DataFrame of genes × samples, or an AnnData object.")
    file = File(source)
    if file.kind == "parquet":
        return _plain(from_frame(read_parquet(file.path, file.source), file.source, calls=calls), named)
    if file.kind == "hdf5":
        return _h5ad(file)
    head = _head(file)
    if geo.is_series_matrix(head):
        return geo.series_matrix(file)
    if geo.is_soft(head):
        return geo.data_set(file) if any(line.startswith("^dataset") for line in head) else geo.soft(file)
    if head and _GCT.fullmatch(head[0]):
        return _gct(file, head, unwanted)
    return _plain(from_table(read_table(file), calls=calls, unwanted=unwanted), named)


def _plain(matrix: Matrix, named: Collection[str]) -> Content:
    """A table with a column of ages has a sample in each row, and is its own sample sheet."""
    values, text, source = matrix
    keys = set(map(column_key, named))
    if not any(is_age_heading(heading) or column_key(heading) in keys for heading in (*values.columns, *text.columns)):
        return Content(matrix)
    about = np.array([describes_samples(heading) or column_key(heading) in keys for heading in values.columns], bool)
    sheet = sheet_of(pd.concat([values.loc[:, about], text], axis=1).rename_axis("sample"), source)
    genes = values.loc[:, ~about].T
    return Content(Matrix(genes, genes.iloc[:, :0], source), sheet)


def read_sample_sheets(samples: SamplesLike) -> list[Sheet]:
    """Take sheets from files, or one from a DataFrame, or from a Series or mapping from sample to age."""
    if isinstance(samples, pd.DataFrame | pd.Series | Mapping):
        frame = samples if isinstance(samples, pd.DataFrame) else pd.Series(samples).to_frame("age")
        return [sheet_of(frame, Source("the sample sheet"))]
    paths: Sequence[Any] = samples if isinstance(samples, list | tuple) else [samples]
    if not all(isinstance(path, str | os.PathLike) for path in paths):
        raise InputError("samples must be a file, a DataFrame, or a Series or dict from sample to age.")
    return stacked([_sheet(File(path)) for path in paths])


def _sheet(file: File) -> Sheet:
    head = _head(file)
    if geo.is_series_matrix(head):
        return geo.series_sheet(file)
    return geo.soft_sheet(file) if geo.is_soft(head) else read_sheet(file)


def read_platform(source: FilePath | pd.DataFrame) -> tuple[pd.DataFrame, Source]:
    """The genes of each probe, from GEO's file of a platform or from any table with the probes first."""
    if isinstance(source, pd.DataFrame):
        table = source if isinstance(source.index, pd.RangeIndex) else source.reset_index()
        return probe_genes(table.astype(object).map(as_name), origin := Source("the platform table")), origin
    file = File(source)
    found = geo.platform_table(file) if geo.is_soft(_head(file)) else None
    if found is None:
        cells = read_table(file).frame()
        found = cells.set_axis(cells.iloc[0].tolist(), axis=1)  # a header is a probe that nothing matches
    return probe_genes(found, file.source), file.source


def _head(file: File) -> list[str]:
    with closing(file.lines()) as lines:
        return [line.strip().lower() for line in islice(lines, 50)]


def _gct(file: File, head: list[str], unwanted: Collection[str]) -> Content:
    """Line 2 gives the numbers of rows and samples and, in version 1.3, of the columns and rows that describe them."""
    sizes = list(map(int, re.findall(r"\d+", "".join(head[1:2]))))
    if len(sizes) not in (2, 4):
        raise InputError(f"{file.source}, line 2: a GCT file gives its numbers of rows and samples here.")
    rows, samples, text, about_samples = (*sizes, 1, 0)[:4]
    check_shape(rows, samples - len(unwanted), file.source)
    table, sheet = read_table(file, skip=2), None
    if about_samples:
        described = table.frame(1 + about_samples).set_index(0).iloc[:, text:].T
        sheet = sheet_of(described.set_index(described.columns[0]).rename_axis("sample"), file.source)
        table = _below(table, about_samples)
    matrix = from_table(table, text=text, unwanted=unwanted)
    found = len(matrix.values), sum(map(bool, table.first.cells[1 + text :]))
    if found != (rows, samples):
        raise InputError(
            f"{file.source}: has {found[0]:,} rows of {found[1]:,} samples, and its line 2 says {rows:,} of "
            f"{samples:,}. It may be cut short; download it again, or correct that line."
        )
    # GTEx and others keep the symbol here.
    named = matrix.text.rename(columns=lambda heading: "gene" if column_key(heading) == "description" else heading)
    return Content(matrix._replace(text=named), sheet)


def _below(table: Table, rows: int) -> Table:
    """The table without its first so many rows under the header."""
    rest = list(islice(table.rest(), rows - 1, rows + 200))
    if not rest:
        raise InputError(f"{table.source}: has fewer rows than its line 2 says. Download it again, or correct that.")
    return replace(table, first=table.first._replace(line=rest[0].line), top=rest[1:])


def _h5ad(file: File) -> Content:
    require(f"Reading {file.source}", "anndata", extra="anndata")
    import anndata

    try:
        data = anndata.read_h5ad(file.path, backed="r")  # its shape is checked before its values are read
        try:
            return _annotated(data, file.source)
        finally:
            data.file.close()
    except (OSError, KeyError, TypeError) as error:
        raise InputError(
            f"{file.source}: is cut short, or is not AnnData ({error}). Download or save it again."
        ) from None


def _annotated(data: Any, source: Source) -> Content:
    """Observations are samples."""
    check_shape(data.n_vars, data.n_obs, source)
    if data.X is None:
        raise InputError(f"{source}: has no matrix X. Put the expression there.")
    values, genes = data.X[:], pd.Index(list(map(as_name, data.var_names)))
    dense = np.array(values.toarray() if hasattr(values, "toarray") else values, float).T
    text = data.var.astype(object).map(as_name).set_axis(genes)
    matrix = Matrix(pd.DataFrame(dense, genes, list(map(as_name, data.obs_names))), text, source)
    return Content(matrix, sheet_of(data.obs.rename_axis("sample"), source))
