"""The fast way through the body of a regular table, by Arrow's parser.

Anything out of the ordinary raises `Irregular`. The table is then read row by row, which copes with it or says on
which line it stands.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from netage.io.cells import MISSING_NUMBERS, Cells
from netage.io.files import File
from netage.io.rows import SPREADSHEET_ERRORS

TEXT, NUMBER = pa.dictionary(pa.int32(), pa.string()), pa.float64()
_BLOCK_BYTES = 1 << 25
_NO_ERROR = f"(?!{'|'.join(map(re.escape, SPREADSHEET_ERRORS))})"
_TRAILER = re.compile(rf"(?:\n(?:{_NO_ERROR}[#!`][^\n]*|\s*))+\Z".encode())
_NEEDS_CARE = re.compile(r'^\s*"|^#(?!N/A)|\0')  # a quote after a space, a comment, or no text at all


class Irregular(Exception):
    """The body is not simply one row a line, all of one width."""


def read_blocks(
    file: File, skip: int, separator: str, width: int, types: Mapping[int, Any], *, quotes: bool
) -> Iterator[pa.Table]:
    """These columns of the rows below the first `skip` lines, a block at a time. Columns are named by number."""
    names = [str(column) for column in range(width)]
    missing = [form(word) for word in MISSING_NUMBERS for form in (str.lower, str.upper)] + ["NaN"]
    options = {
        "read_options": csv.ReadOptions(column_names=names, block_size=_BLOCK_BYTES // 4),
        "parse_options": csv.ParseOptions(delimiter=separator, quote_char='"' if quotes else False),
        "convert_options": csv.ConvertOptions(
            column_types={names[column]: kind for column, kind in types.items()},
            include_columns=[names[column] for column in types],
            null_values=missing,
        ),
    }
    with file.open() as stream:
        if any(b"\r" in line[:-2] for line in islice(stream, skip)):
            raise Irregular
        while block := stream.read(_BLOCK_BYTES) + stream.readline():
            trailer = None if stream.peek(1) else _TRAILER.search(block, max(0, len(block) - 4096))
            end = trailer.start() if trailer else len(block) - block.endswith(b"\n")
            try:
                table = csv.read_csv(pa.py_buffer(block)[:end], **options)
            except pa.ArrowInvalid:
                raise Irregular from None
            if table.num_rows != block.count(b"\n", 0, end) + 1:  # an open quote swallows rows without a word
                raise Irregular
            yield table


def as_categories(column: pa.ChunkedArray) -> Cells:
    """A column of `TEXT`, stripped."""
    joined = column.unify_dictionaries().combine_chunks()
    cells = joined.dictionary.to_pylist()
    if any(map(_NEEDS_CARE.search, cells)):
        raise Irregular
    codes, stripped = pd.factorize(np.array([cell.strip() for cell in cells], object))
    return pd.Categorical.from_codes(
        codes.astype(np.int32)[joined.indices.to_numpy()], pd.Index(stripped, dtype=object)
    )
