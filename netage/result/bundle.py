"""A few tables, a page and a record in a folder: the comparison of a batch, a leaderboard, or a cohort model."""

from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from netage.errors import InputError, examples
from netage.result.files import DAMAGED, check_unchanged, read_record, read_table, write_record, write_table
from netage.result.folder import REPORT
from netage.result.writing import check_folder, locked, move_in

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Bundle:
    """``NAME.json`` marks the tables and the page beside it as netage's own."""

    folder: Path
    name: str
    files: tuple[str, ...]

    def _stored(self) -> dict[str, Any] | None:
        record = read_record(self.folder / f"{self.name}.json", f"netage-{self.name}")
        if record and record.get("format_version", 0) > FORMAT_VERSION:
            raise InputError(f"{self.folder}: its {self.name} is in a later format. Upgrade netage.")
        return record

    def record(self) -> dict[str, Any] | None:
        """That of a bundle that was written to the end."""
        return record if (record := self._stored()) and "format_version" in record else None

    def is_whole(self) -> bool:
        """Whether no file has been removed."""
        return all((self.folder / file).exists() for file in (*self.files, REPORT))

    def table(self, file: str, types: Mapping[str, type]) -> pd.DataFrame:
        recorded = (self.record() or {}).get("files", {})
        try:
            check_unchanged(self.folder, {name: each for name, each in recorded.items() if name == file})
            return read_table(self.folder / file, types).astype(types)
        except DAMAGED as error:
            raise InputError(f"{self.folder / file}: is missing or damaged ({error}). Choose another folder.") from None

    def check(self) -> None:
        """Refuse a folder in which a user's file would be replaced."""
        check_folder(self.folder)
        names = (*self.files, REPORT, f"{self.name}.json")
        if self._stored() is None and (present := [name for name in names if (self.folder / name).exists()]):
            raise InputError(
                f"{self.folder}: has {examples(present)} from elsewhere, or of another command. Choose another folder."
            )

    def claim(self, key: str | None = None) -> AbstractContextManager[Path]:
        """Check and lock the folder, and give a work folder inside it, as `locked` does."""
        self.check()
        return locked(self.folder, key=key)

    def write(self, work: Path, record: Mapping[str, Any], contents: Iterable[Any], page: str) -> None:
        """The contents of `files` in their order, the page, and the record."""
        for file, content in zip(self.files, contents, strict=True):
            (write_record if file.endswith(".json") else write_table)(content, work / file)
        (work / REPORT).write_text(page, encoding="utf-8")
        mark = {"format": f"netage-{self.name}", "format_version": FORMAT_VERSION}
        move_in(work, (*self.files, REPORT), {**mark, **record}, self.folder / f"{self.name}.json")
