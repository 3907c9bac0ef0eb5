"""Reading expression: a matrix of any of the field's formats, its samples' ages and donors, and its genes."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from netage.errors import InputError, chosen, examples, fraction
from netage.expression import Expression
from netage.io.cells import column_key
from netage.io.expression.adjust import adjusted
from netage.io.expression.content import Content
from netage.io.expression.detection import detected, split_detection
from netage.io.expression.formats import read_content, read_platform, read_sample_sheets
from netage.io.expression.matrices import Matrix
from netage.io.expression.platforms import GENE_HEADINGS, SEVERAL, one_gene
from netage.io.expression.repeats import refuse_repeats
from netage.io.expression.samples import Choices, choose_samples
from netage.io.expression.scale import SCALES, on_log_scale
from netage.io.expression.sheets import SamplesLike, Sheet
from netage.io.expression.subsets import SubsetLike, conditions, outside_subset
from netage.io.files import FilePath
from netage.io.kinds import ENTREZ, kind_of
from netage.network import MISSING_NAMES
from netage.source import Source

_HTSEQ_TOTALS = ("__no_feature", "__ambiguous", "__too_low_aQual", "__not_aligned", "__alignment_not_unique")
_STAR_TOTALS = ("N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous")


def read_expression(
    source: Any,
    samples: "SamplesLike | None" = None,
    *,
    platform: FilePath | pd.DataFrame | None = None,
    scale: str = "auto",
    detection: FilePath | pd.DataFrame | None = None,
    detection_p: float = 0.04,
    age_column: str | None = None,
    age_range: tuple[float | None, float | None] | None = None,
    drop_unknown_ages: bool = False,
    subset: SubsetLike | None = None,
    adjust: str | Iterable[str] = (),
    donor: str | None = None,
) -> Expression:
    """Read expression and the ages of its samples. ``notes`` says what was done to them.

    Args:
        source: A file of GEO, GCT, Excel, Parquet or AnnData, or a plain table either way round. Or a DataFrame or
            an AnnData object. Rows of one name are probes of one gene.
        samples: One or more tables with a column of sample names, a GEO file that describes them, or a Series or
            dict from sample to age. GEO, AnnData and GCT 1.3 need none, and their own columns are added to it.
        platform: GEO's file of the microarray, or any table of probes and their genes.
        scale: ``"log"``, ``"linear"`` or ``"counts"``, if it is not to be recognised.
        detection: A table like `source` of detection p-values, or of calls ``P``, ``M`` and ``A``.
        detection_p: A measurement is detected if its detection p-value is below this.
        age_column: The column of ages, or of any ordered number, if it is not called ``age``.
        age_range: The lowest and the highest age to keep; either may be None.
        drop_unknown_ages: Leave out the samples whose age is missing, censored or unreadable, and do not stop.
        subset: Conditions such as ``"tissue=cortex"``, ``"note!=degraded"`` and ``"rin>=7"``. Or a dict of the value,
            or the values, that a sample must have in each column.
        adjust: Columns whose effect on expression is removed, such as batch, sex or region.
        donor: The column of donors, if it is not called ``donor``, ``subject``, ``individual`` or ``patient``.
            ``"none"`` says that the samples are independent.

    >>> table = pd.DataFrame({"young": [8.1, 6.0], "old": [7.2, 6.1]}, index=["SIRT1", "TP53"])
    >>> read_expression(table, samples={"young": "25 years", "old": 80})
    <Expression: 2 genes, 2 samples, ages 25 to 80>
    """
    scale, detection_p = chosen("scale", [scale], SCALES)[0], fraction("detection_p", detection_p)
    covariates = [adjust] if isinstance(adjust, str) else list(adjust)
    choices = Choices(age_column, _checked_range(age_range), drop_unknown_ages, conditions(subset), covariates, donor)
    sheets = [] if samples is None else read_sample_sheets(samples)
    unread = outside_subset(sheets, choices.subset)
    content = read_content(source, "the expression table", unwanted=unread, named=[] if sheets else choices.columns)
    origin, own, sheets = content.matrix.source, content.sheet if sheets else None, sheets or _own_sheet(content)
    values, p_values = split_detection(_genes_by_samples(content.matrix, [own] if own else sheets))
    picked = choose_samples(sheets, own, values.columns, origin, choices)
    if len(picked.table) < values.shape[1]:
        values = values[picked.table.index]

    sources: dict[str, Source] = {}
    p_values = content.p_values if p_values is None else p_values
    if detection is not None:
        calls = read_content(detection, "the detection table", calls=True).matrix
        p_values, sources["detection"] = _genes_by_samples(calls, sheets), calls.source
    seen, notes = (
        (None, []) if p_values is None else detected(p_values, values, detection_p, sources.get("detection", origin))
    )
    if platform is not None:
        of_probes, sources["platform"] = read_platform(platform)
        content = content._replace(platform=of_probes)
    names = _gene_names(values.index, content)

    counted = ~values.index.isin((*_HTSEQ_TOTALS, *_STAR_TOTALS, "Total", "TOTAL", "total", "Sum", "Grand Total"))
    values, rescaled = on_log_scale(values if counted.all() else values[counted], scale, origin)
    names, gaps = names[counted], np.isnan(values.to_numpy()).sum(axis=1)
    several, empty = names.iloc[:, 0].eq(SEVERAL).to_numpy(), gaps == values.shape[1]
    unnamed = names.iloc[:, 0].isin(MISSING_NAMES).to_numpy()
    kept = ~(several | unnamed | empty)
    values, names = (values if kept.all() else values[kept]), names[kept]
    if values.empty:
        raise InputError(
            f"{origin}: no row has both a gene's name and a value. Check the first column, and the platform."
        )
    genes, columns = pd.Index(names.iloc[:, 0].tolist(), name="gene"), values.columns.rename("sample")
    values = pd.DataFrame(values.to_numpy(), genes, columns, copy=False)  # set_axis would copy it in pandas 2
    notes = [*picked.notes, *rescaled, *notes]
    if covariates:
        values, removed = adjusted(values, picked.table, picked.covariates, picked.source)
        notes += removed
    if "donor" not in picked.table and donor is None:
        refuse_repeats(values, picked.table["age"], picked.source)
    dropped = {
        "rows with a missing name": int((unnamed & ~empty).sum()),
        "probes of several genes": int((several & ~empty).sum()),
        "rows with no value": int(empty.sum()),
        "rows of totals": int((~counted).sum()),
        "missing values": int(gaps[kept].sum()),
        "columns of text": content.matrix.text.shape[1] * (not content.probes),
        **picked.dropped,
    }
    if unread:  # their rows were left over, as their columns were not read
        dropped["samples outside the subset"] += dropped.pop("listed samples with no expression")
    numbered = content.probes and content.platform is None and kind_of(values.index.tolist()) == ENTREZ
    seen = None if seen is None else seen[counted][kept].set_axis(values.index)
    return Expression(
        values, picked.table, seen, dropped, origin, picked.source, sources, tuple(notes), names.iloc[:, 1:], numbered
    )


def _checked_range(given: tuple[float | None, float | None] | None) -> tuple[float, float] | None:
    if given is None:
        return None
    try:
        low, high = (
            default if bound is None else float(bound)
            for bound, default in zip(given, (-math.inf, math.inf), strict=True)
        )
    except (TypeError, ValueError):
        low = high = math.nan
    if not low <= high:
        raise InputError(f"age_range must be the lowest and the highest age, as in (20, 100), not {given!r}.")
    return low, high


def _own_sheet(content: Content) -> list[Sheet]:
    if content.sheet is None:
        raise InputError(f"{content.matrix.source}: does not give its samples' ages. Give a sample sheet (--samples).")
    return [content.sheet]


def _genes_by_samples(matrix: Matrix, sheets: Sequence[Sheet]) -> pd.DataFrame:
    def listed(names: Iterable[str]) -> int:
        return max(sheet.count_listed(names) for sheet in sheets)

    values = matrix.values
    in_columns = listed(values.columns)
    if in_columns < values.shape[1] / 2 and listed(values.index) > values.shape[0] / 2:
        values = values.T
    elif text_samples := [
        name for name in matrix.text.columns if name and listed([name, *values.columns]) > in_columns
    ]:
        raise InputError(
            f"{matrix.source}, column {examples(text_samples)}: holds text where numbers should be. "
            "Correct it, or write NA for a missing value."
        )
    elif values.index.name and listed([str(values.index.name), *values.columns]) > in_columns:
        raise InputError(
            f"{matrix.source}: its first column is the sample {values.index.name!r}. Put the gene names first."
        )
    if values.empty:
        raise InputError(f"{matrix.source}: has no column of numbers. Give a table of genes × samples.")
    return values


def _gene_names(rows: "pd.Index[str]", content: Content) -> pd.DataFrame:
    """Each row's gene, in a column for each kind of identifier that the input has. The first is the main one."""
    source, text = content.matrix.source, content.matrix.text
    if content.platform is not None:
        if 2 * rows.isin(content.platform.index).sum() < len(rows):
            raise InputError(
                f"{source}: most of its probes ({examples(rows)}) are not in the platform "
                f"({examples(content.platform.index[1:])}). Give the platform that the samples were measured on."
            )
        return content.platform.reindex(rows).fillna("")
    others = (
        text.loc[:, [column_key(name) in GENE_HEADINGS for name in text.columns]]
        if text.index.equals(rows)
        else text.iloc[:0, :0]
    )
    columns = [rows, *(cells for _, cells in others.items())]
    return pd.DataFrame(
        {place: [one_gene(name) if SEVERAL in name else name for name in cells] for place, cells in enumerate(columns)},
        dtype=object,
    )
