"""Tables that are added to a result later, such as its GO terms or a control."""

import hashlib
import json
import logging
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from netage.errors import InputError, examples
from netage.io.files import FilePath, as_path
from netage.notebook import as_html
from netage.result.files import DAMAGED, check_unchanged, read_record, read_table, write_table
from netage.result.folder import FORMAT, RECORD, SUPPLEMENT_FORMAT, supplement_record
from netage.result.tables import SUPPLEMENTS, supplement_files
from netage.result.writing import locked, move_in
from netage.version import __version__, versions

logger = logging.getLogger("netage")

FORMAT_VERSION = 1
_TYPES = {"bool": bool, "int": int, "float": float, "str": str}
_KINDS = {"b": "bool", "i": "int", "u": "int", "f": "float"}
_PATIENCE = 30  # seconds; another supplement holds the folder only while it is being written

# The tables by name, and the lines of their summary.
Findings = tuple[Mapping[str, pd.DataFrame], Iterable[str]]


@dataclass(frozen=True, eq=False, repr=False)
class Supplement:
    """The tables of one further analysis of a result. Each is also an attribute, as in ``topology.snapshots``.

    Attributes:
        tables: The tables by name, the main one first. ``docs/results.md`` describes them.
        record: The parameters, the versions, and the key of the result that they belong to.
    """

    tables: dict[str, pd.DataFrame]
    record: dict[str, Any]

    @property
    def name(self) -> str:
        """What it is, and what its files are called."""
        return str(self.record["name"])

    def summary(self) -> str:
        """What was found, in words."""
        return "\n".join(self.record["summary"])

    def save(self, folder: FilePath, *, overwrite: bool = False) -> None:
        """Add the tables to the folder of their result. Those of other parameters are replaced only if asked."""
        path = as_path(folder)
        if _is_there(path, self.record, overwrite):
            return
        files, record = supplement_files(self.name), f"{self.name}.json"
        with locked(path, patience=_PATIENCE) as work:
            _is_there(path, self.record, overwrite)
            for table, file in files.items():
                write_table(self.tables[table], work / file)
            move_in(work, files.values(), self.record, path / record)

    def __getattr__(self, name: str) -> pd.DataFrame:
        tables: dict[str, pd.DataFrame] = vars(self).get("tables", {})
        if name not in tables:
            raise AttributeError(f"There is no table {name!r}. The tables are {', '.join(tables)}.")
        return tables[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.tables]

    def _repr_html_(self) -> str:
        return as_html(repr(self), [self.summary()], next(iter(self.tables.values())))

    def __repr__(self) -> str:
        return f"<Supplement: {self.name}, with the tables {', '.join(self.tables)}>"


def supplement(
    name: str,
    run: Mapping[str, Any],
    parameters: Mapping[str, Any],
    find: Callable[[], Findings],
    out: FilePath | None,
    overwrite: bool,
    *,
    about: Mapping[str, Any] | None = None,
    libraries: Iterable[str] = (),
) -> Supplement:
    """Make a supplement to the result of this run, and save it in `out`; or take it from there, if it is done.

    `parameters` are all that decides the tables. `about` is only recorded.
    """
    key = hashlib.sha256(json.dumps([__version__, run["key"], parameters], sort_keys=True).encode()).hexdigest()
    record = {"format": SUPPLEMENT_FORMAT, "format_version": FORMAT_VERSION, "name": name, "result": run["key"]}
    record |= {"key": key, "parameters": parameters, **(about or {}), "versions": versions(*libraries)}
    if out is not None and _is_there(as_path(out), record, overwrite):
        logger.info("%s already holds this %s.", out, name)
        return _read(as_path(out), name)
    tables, summary = find()
    columns = {
        table: {column: _KINDS.get(tables[table][column].dtype.kind, "str") for column in tables[table]}
        for table in SUPPLEMENTS[name]
    }
    made = Supplement(
        {table: tables[table].reset_index(drop=True).astype(_types(kinds)) for table, kinds in columns.items()},
        json.loads(json.dumps(record | {"summary": list(summary), "columns": columns})),
    )
    if out is not None:
        made.save(out, overwrite=overwrite)
    return made


def read_supplements(folder: Path, result_key: str) -> dict[str, Supplement]:
    """Those of this result in the folder. One that cannot be read does not keep the result from opening."""
    found = {}
    for name in SUPPLEMENTS:
        if (supplement_record(folder, name) or {}).get("result") == result_key:
            try:
                found[name] = _read(folder, name)
            except InputError as error:
                logger.warning("%s", error)
    return found


def _read(folder: Path, name: str) -> Supplement:
    record = supplement_record(folder, name) or {}
    try:
        if record["format_version"] <= FORMAT_VERSION:
            check_unchanged(folder, record.pop("files", {}))
            files, columns = supplement_files(name).items(), record["columns"]
            tables = {table: read_table(folder / file, _types(columns[table])) for table, file in files}
            return Supplement(tables, record)
        problem = "is in a later format. Upgrade netage"
    except DAMAGED as error:
        problem = f"has a missing or damaged file ({error}). Repeat its command with --overwrite"
    raise InputError(f"{folder}: its {name} {problem}.")


def _types(kinds: Mapping[Any, str]) -> dict[str, type]:
    return {column: _TYPES[kind] for column, kind in kinds.items()}


def _is_there(folder: Path, wanted: Mapping[str, Any], overwrite: bool) -> bool:
    """Whether the folder has this supplement and is to keep it. It is an error if it could not be put there."""
    name = wanted["name"]
    if (read_record(folder / RECORD, FORMAT) or {}).get("key") != wanted["result"]:
        raise InputError(f"{folder}: does not hold the result that this {name} belongs to. Save that result there.")
    record, files = supplement_record(folder, name), supplement_files(name).values()
    present = [file for file in (*files, f"{name}.json") if (folder / file).exists()]
    if record is None:
        if present:
            raise InputError(f"{folder}: netage did not write {examples(present)}, and will not replace it. Rename it.")
        return False
    if overwrite or record.get("result") != wanted["result"]:
        return False
    if record.get("key") != wanted["key"]:
        raise InputError(
            f"{folder}: its {name} was made with other inputs, parameters or another version. "
            "Replace it with --overwrite."
        )
    return len(present) > len(files)
