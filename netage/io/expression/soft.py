"""The syntax of GEO's SOFT format: sections, their attributes and their tables."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import pandas as pd

from netage.errors import InputError
from netage.io.files import File

TABLE_MARK = re.compile(r'"?!(\w+?)_table_(begin|end)', re.IGNORECASE)
_EXACT = {"float_precision": "round_trip"} if pd.__version__ < "3.1" else {}  # later releases always are


@dataclass
class Entity:
    """One ``^KIND = name`` section of a SOFT file."""

    kind: str
    name: str
    attributes: list[tuple[str, str]] = field(default_factory=list)
    table: pd.DataFrame | None = None


def entities(lines: Iterable[str], file: File) -> Iterator[Entity]:
    entity, lines = Entity("", ""), iter(lines)
    for line in lines:
        key, _, value = (part.strip() for part in line[1:].partition("="))
        if line.startswith("^"):
            yield entity
            entity = Entity(key.lower(), value)
        elif TABLE_MARK.match(line):
            entity.table = _table(lines, entity, file)
        elif line.startswith("!"):
            entity.attributes.append((key.lower().removeprefix(f"{entity.kind}_"), value))
    if entity.table is None and dict(entity.attributes).get("data_row_count", "0") != "0":
        raise cut_short(file)
    yield entity


def _table(lines: Iterator[str], entity: Entity, file: File) -> pd.DataFrame:
    rows = []
    for line in lines:
        if line.startswith("!") and TABLE_MARK.match(line):
            break
        rows.append(line)
    else:
        raise cut_short(file)
    if len(rows) > 1 and rows[1].rstrip().count("\t") > rows[0].count("\t"):  # pandas would drop the surplus
        raise InputError(f"{file.source}: the table of {entity.name} has more cells than headings. Download it again.")
    options = {"sep": "\t", "quoting": csv.QUOTE_NONE, "index_col": False}
    # A sample's numbers are parsed here, which is several times faster than from text afterwards.
    text = {
        "dtype": {0: object},
        "keep_default_na": False,
        "na_values": {1: ["", "null", "NA"]},
        **_EXACT,
    }
    try:
        table: pd.DataFrame = pd.read_csv(
            io.StringIO("".join(rows)),
            **options,
            **(text if entity.kind == "sample" else {"dtype": object, "na_filter": False}),
        )  # type: ignore[call-overload]
    except ValueError as error:
        raise InputError(f"{file.source}: the table of {entity.name} is damaged ({str(error).strip()}).") from None
    return table


def cut_short(file: File) -> InputError:
    return InputError(f"{file.source}: ends before the end of its table, so it is cut short. Download it again.")
