"""GEO's files: series matrices, SOFT files of series, samples and data sets, and platform tables."""

import re
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from netage.errors import InputError
from netage.io.cells import as_number, column_key, each_distinct
from netage.io.expression.content import Content
from netage.io.expression.matrices import DETECTION, Matrix, as_detection_p, check_shape, from_table
from netage.io.expression.platforms import probe_genes
from netage.io.expression.sheets import Sheet
from netage.io.expression.soft import TABLE_MARK, cut_short, entities
from netage.io.files import File
from netage.io.layout import read_ragged, read_table

_FIELDS = ("title", "source_name_ch1", "organism_ch1", "platform_id")
_CHARACTERISTIC = re.compile(r"([^:=]+?) *[:=] *(.*)")
_NEXT_CHARACTERISTIC = re.compile(r"[;,] *(?=[^:=;,]+[:=])")


def is_series_matrix(head: list[str]) -> bool:
    """Whether these first lines, in lower case, are those of a series matrix."""
    return not is_soft(head) and any(line.lstrip('"').startswith(("!series_", "!sample_")) for line in head)


def is_soft(head: list[str]) -> bool:
    """Likewise for a SOFT file."""
    return any(
        line.startswith(("^database", "^series", "^dataset", "^sample", "^platform", "^annotation")) for line in head
    )


def series_matrix(file: File) -> Content:
    """A table of probes × samples, under the samples' attributes."""
    return Content(_marked_table(file, text=0), series_sheet(file), probes=True)


def soft_sheet(file: File) -> Sheet:
    """The attributes of the samples in a SOFT file."""
    return _sheet({each.name: each.attributes for each in entities(file.lines(), file) if each.kind == "sample"}, file)


def series_sheet(file: File) -> Sheet:
    """A series matrix's rows of ``!Sample_`` attributes, which have one value for each sample."""
    rows = list(takewhile(lambda row: not TABLE_MARK.match(row.cells[0]), read_ragged(file)))
    described = [
        (cells[0].strip().lower().removeprefix("!sample_"), [cell.strip() for cell in cells[1:]])
        for _, cells in rows
        if cells[0].lower().startswith("!sample_")
    ]
    names = [name for name in dict(described).get("geo_accession", []) if name]
    attributes = [
        [(key, cells[place]) for key, cells in described if place < len(cells)] for place in range(len(names))
    ]
    return _sheet(dict(zip(names, attributes, strict=True)), file)


def data_set(file: File) -> Content:
    """A curated data set: its subsets describe the samples, and its table has a column of genes."""
    samples: dict[str, list[tuple[str, str]]] = {}
    for entity in entities(takewhile(lambda line: not TABLE_MARK.match(line), file.lines()), file):
        about = dict(entity.attributes)
        for sample in about.get("sample_id", "").split(",") if entity.kind == "subset" else ():
            samples.setdefault(sample.strip(), []).append(
                ("characteristics_ch1", f"{about.get('type')}: {about.get('description')}")
            )
    values, text, source = _marked_table(file, text=1)
    values = values.loc[:, values.columns.str.startswith("GSM")]  # a 'full' file goes on with annotation
    genes = probe_genes(text.iloc[:, :1].set_axis(["symbol"], axis=1).reset_index(), source)
    sheet = _sheet({name: samples.get(name, []) for name in values.columns}, file)
    return Content(Matrix(values, text.iloc[:, :0], source), sheet, probes=True, platform=genes)


def soft(file: File) -> Content:
    """A series' family file, or any run of samples: a table for each sample and for each platform."""
    samples: dict[str, list[tuple[str, str]]] = {}
    platforms: dict[str, pd.DataFrame] = {}
    probes: pd.Index[Any] = pd.Index([])
    values, p_values = {}, {}
    for entity in entities(file.lines(), file):
        if entity.kind == "platform" and entity.table is not None:
            platforms[entity.name] = probe_genes(entity.table, file.source, needed=False)
        elif entity.kind == "sample":
            samples[entity.name] = entity.attributes
            if entity.table is not None and len(entity.table):
                # Platforms reuse numbers, so with several, a probe is named after its platform too.
                platform = dict(entity.attributes).get("platform_id", "")
                own = pd.Index(f"{platform}:" * (len(platforms) > 1) + entity.table.iloc[:, 0].astype(object))
                probes = probes if probes.equals(own) else own  # one shared index saves memory, and aligning
                check_shape(len(probes), len(samples), file.source)
                values[entity.name], p_values[entity.name] = _measurements(entity.table, probes, entity.name, file)
    if not samples:
        raise InputError(f"{file.source}: has no samples. If it is a platform, give it as --platform.")
    if not values:
        raise _no_values(file)
    frame, sheet = pd.DataFrame(values), _sheet({name: samples[name] for name in values}, file)
    detection = (
        None if any(column is None for column in p_values.values()) else pd.DataFrame(p_values).reindex(frame.index)
    )
    named = [genes.add_prefix(f"{name}:" * (len(platforms) > 1), axis=0) for name, genes in platforms.items()]
    genes = pd.concat(named) if any(len(each.columns) for each in named) else None
    return Content(Matrix(frame, frame.iloc[:, :0], file.source), sheet, detection, probes=True, platform=genes)


def _measurements(
    table: pd.DataFrame, probes: "pd.Index[Any]", sample: str, file: File
) -> "tuple[pd.Series[float], pd.Series[float] | None]":
    """A sample's values, and its detection p-values or else its calls."""
    keys = list(map(column_key, table.columns))
    if "value" not in keys or not probes.is_unique:
        raise InputError(f"{file.source}: the table of {sample} needs a column VALUE, and one row for each probe.")

    def numbers(key: str) -> "pd.Series[float]":
        cells = table.iloc[:, keys.index(key)]
        if pd.api.types.is_numeric_dtype(cells):
            return pd.Series(cells.to_numpy(float), probes)
        distinct = each_distinct(str, cells)
        read = list(map(as_number if key == "value" else as_detection_p, distinct.categories))
        if None in read:
            wrong = distinct.categories[read.index(None)]
            raise InputError(f"{file.source}, {sample}, column {cells.name!r}: {wrong!r} is not a number.")
        return pd.Series(np.array(read, float)[distinct.codes], probes)

    detection = min(filter(DETECTION.fullmatch, keys), key=lambda key: "call" in key, default=None)
    return numbers("value"), numbers(detection) if detection else None


def platform_table(file: File) -> pd.DataFrame | None:
    """The table of a platform's SOFT or annotation file, or of the first platform in a family file."""
    return next(
        (
            entity.table
            for entity in entities(file.lines(), file)
            if entity.kind in ("platform", "annotation") and entity.table is not None
        ),
        None,
    )


def _marked_table(file: File, text: int) -> Matrix:
    """The one table of a file, between its two marks."""
    begin = next((number for number, line in enumerate(file.lines(), 1) if TABLE_MARK.match(line)), None)
    if begin is None:
        raise cut_short(file)
    table = read_table(file, skip=begin)
    matrix = from_table(table, text=text) if table.top else None
    if b"_table_end" not in file.ending.lower():
        raise cut_short(file)
    if matrix is None:
        raise _no_values(file)
    return matrix


def _sheet(samples: dict[str, list[tuple[str, str]]], file: File) -> Sheet:
    """Characteristics go by their own names, since GEO does not keep them in line across samples."""
    rows = []
    for name, attributes in samples.items():
        row = {"sample": name} | {key.removesuffix("_ch1"): value for key, value in attributes if key in _FIELDS}
        # Series from before characteristics existed put them in the description.
        texts = [value for key, value in attributes if key == "characteristics_ch1"]
        for text in texts or [value for key, value in attributes if key == "description"]:
            for part in _NEXT_CHARACTERISTIC.split(text):
                if found := _CHARACTERISTIC.fullmatch(part.strip("; ")):
                    row.setdefault(found[1].lower(), found[2])
        rows.append(row)
    if not rows:
        raise InputError(f"{file.source}: describes no samples. It may be cut short; download it again.")
    return Sheet(pd.DataFrame(rows, [f"sample {name}" for name in samples], dtype=object).fillna(""), file.source)


def _no_values(file: File) -> InputError:
    return InputError(
        f"{file.source}: its table of values is empty, as GEO leaves it for RNA-seq. Download the series' "
        f"supplementary counts as --expression, and give this file as --samples."
    )
