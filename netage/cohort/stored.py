"""The form in which a model is saved: one JSON file with a version, and never a pickle.

A model is a dataclass, whose fields are the file's keys. Renaming one is a change of format.
"""

import math
from typing import Annotated, Any, ClassVar

import numpy as np
import pandas as pd
from pydantic import PlainSerializer, PlainValidator, TypeAdapter

from netage.arrays import Floats
from netage.io.files import FilePath
from netage.result.files import write_record
from netage.result.folder import replacing

FORMAT, FORMAT_VERSION = "netage-model", 1
FILE = "model.json"  # in a result folder
_TYPES = {"b": "bool", "i": "int64", "u": "int64", "f": "float64"}


def _plain(cell: Any) -> Any:
    """JSON has no infinity and no NaN, so they are written as text."""
    return str(cell) if isinstance(cell, float) and not math.isfinite(cell) else cell


def _as_record(table: pd.DataFrame) -> dict[str, Any]:
    return {
        str(name): {"type": _TYPES.get(column.dtype.kind, "str"), "values": list(map(_plain, column.tolist()))}
        for name, column in table.items()
    }


def _as_table(record: dict[str, Any]) -> pd.DataFrame:
    return pd.DataFrame(
        {name: pd.Series(column["values"], dtype=object).astype(column["type"]) for name, column in record.items()}
    )


Array = Annotated[
    Floats, PlainValidator(lambda rows: np.array(rows, float)), PlainSerializer(lambda array: array.tolist())
]
Frame = Annotated[pd.DataFrame, PlainValidator(_as_table), PlainSerializer(_as_record)]


class Model:
    """What `netage.cohort.load_model` can open."""

    kind: ClassVar[str]

    def as_record(self) -> dict[str, Any]:
        content = TypeAdapter(type(self)).dump_python(self, mode="json")
        return {"format": FORMAT, "format_version": FORMAT_VERSION, "kind": self.kind, "model": content}

    def save(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Write it as a JSON file. A file that is there is replaced only if asked."""
        with replacing(path, overwrite=overwrite) as aside:
            write_record(self.as_record(), aside)

    def scores(self, table: pd.DataFrame, horizon: float | None) -> pd.DataFrame:
        """What ``netage cohort score`` gives for each row."""
        raise NotImplementedError
