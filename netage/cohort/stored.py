"""The form in which a model is saved: one JSON file with a version, and never a pickle.

A model is a dataclass, whose fields are the file's keys. Renaming one is a change of format.
"""

import math
from typing import Annotated, Any, ClassVar

import numpy as np
import pandas as pd
from pydantic import PlainSerializer, PlainValidator, TypeAdapter

from netage.arrays import Floats
from netage.cohort.covariates import Covariate
from netage.cohort.tables import TableLike, as_table
from netage.errors import InputError
from netage.io.files import FilePath
from netage.notebook import as_html
from netage.report.rendering import Section
from netage.result.files import write_record
from netage.result.writing import replacing

FORMAT, FORMAT_VERSION = "netage-model", 1
FILE = "model.json"  # in a result folder
_ROWS_SHOWN = 10
_UNCOVERED = "lacks a value, or lies beyond the ages that the model covers"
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

    @property
    def inputs(self) -> list[Covariate]:
        return []

    @property
    def time_unit(self) -> str | None:
        return None

    @property
    def missing_codes(self) -> list[str]:
        return list(getattr(self, "record", {}).get("input", {}).get("missing", []))

    def table_of(self, table: TableLike) -> pd.DataFrame:
        return as_table(table, self.missing_codes)

    def scores(self, table: TableLike, horizon: float | None = None) -> pd.DataFrame:
        """What ``netage cohort score`` writes, for a model of any kind. ``note`` says what is odd about a row.

        Args:
            table: New people, or a dict of one person's values.
            horizon: For a model of survival or absolute risk: also give the ``risk`` within this time.
        """
        table = self.table_of(table)
        return self.noted(self._scores(table, horizon), table, horizon)

    def noted(self, scores: pd.DataFrame, table: pd.DataFrame, horizon: float | None) -> pd.DataFrame:
        if horizon is not None and self.time_unit is None:
            raise InputError(f"A {self.kind} model does not look ahead. Leave out --horizon.")
        notes = np.full(len(table), "", object)
        for covariate in {each.name: each for each in self.inputs}.values():
            for words, rows in covariate.remarks(table).items():
                notes[rows] += f"; {words}"
        notes[(notes == "") & scores.filter(["risk", scores.columns[0]]).isna().any(axis=1).to_numpy()] = _UNCOVERED
        return scores.assign(note=[note.removeprefix("; ") for note in notes])

    def _scores(self, table: pd.DataFrame, horizon: float | None) -> pd.DataFrame:
        raise InputError(f"A saved {self.kind} scores nobody. Give a fitted model.")


class Findings(Model):
    """A model that comes with tables and a report."""

    tables: dict[str, pd.DataFrame]
    record: dict[str, Any]

    def headline(self) -> str:
        raise NotImplementedError

    def sections(self) -> list[Section]:
        raise NotImplementedError

    def summary(self) -> str:
        """What was found, in words."""
        parts = [self.headline()]
        for section in self.sections():
            parts.append(f"{section.title}: {section.words}")
            if section.table is not None and len(section.table):
                more = "\n..." * (len(section.table) > _ROWS_SHOWN)
                parts.append(section.table.head(_ROWS_SHOWN).to_string(index=False) + more)
        return "\n\n".join(parts)

    def _repr_html_(self) -> str:
        return as_html(repr(self), [self.summary()], next(iter(self.tables.values())))
