"""The folder of a result: what marks it as one, and when another may take its place."""

import re
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from netage.errors import InputError, examples
from netage.io.files import FilePath, as_path
from netage.result.files import read_record
from netage.result.tables import SUPPLEMENTS, supplement_files
from netage.result.writing import WORK, check_folder, locked, pieces_of, writing

RECORD = "run.json"
FORMAT = "netage-result"
SUPPLEMENT_FORMAT = "netage-supplement"
REPORT = "report.html"
_REPORT_MARK = re.compile(rb"<!DOCTYPE html>\s+<!-- netage-report (\w+) (\w+) -->")
_REPLACING = "replacing"  # in the work folder while a result's files are being moved into place
# What a desktop, a workflow manager or a redirection puts in a folder before a run begins.
_LITTER = re.compile(r"\..*|Thumbs\.db|desktop\.ini|.*\.(log|out|err)")
_TELLTALE = {"study.npz", "sweeps.npz", "centralities.npz"}  # together, these are of a result and of nothing else


def report_mark(result_key: str, content_key: str) -> str:
    """The beginning of a report, which says that it is netage's and what it shows."""
    return f"<!DOCTYPE html>\n<!-- netage-report {result_key} {content_key} -->\n"


def report_keys(file: Path) -> tuple[str, str] | None:
    """The keys in the file's `report_mark`, if it has one."""
    with suppress(OSError), file.open("rb") as stream:
        if found := _REPORT_MARK.match(stream.read(256)):
            return found[1].decode(), found[2].decode()
    return None


def supplement_record(folder: Path, name: str) -> dict[str, Any] | None:
    """The record of this supplement. If there is one, the supplement's tables in the folder are netage's own."""
    return read_record(folder / f"{name}.json", SUPPLEMENT_FORMAT)


class Destination:
    """A folder that is to hold the result with this key, made of these files and the record."""

    def __init__(self, folder: FilePath, key: str, files: tuple[str, ...], *, overwrite: bool) -> None:
        self.folder = as_path(folder)
        self._work = self.folder / WORK
        self._key, self._files, self._overwrite = key, files, overwrite

    def is_finished(self) -> bool:
        """Whether the folder already holds all of this very result, and is to be left as it is."""
        record = read_record(self.folder / RECORD, FORMAT) or {}
        whole = record.get("key") == self._key and all((self.folder / name).is_file() for name in self._files)
        if whole and not self._overwrite and self.is_begun():  # stopped while clearing up
            with suppress(InputError), self.claim():
                pass
        return whole and not self._overwrite

    def is_begun(self) -> bool:
        """Whether a run has left pieces of this result."""
        return pieces_of(self.folder, self._key).is_dir()

    def holds_another(self) -> bool:
        """Whether the folder has a result, but not this one."""
        record = read_record(self.folder / RECORD, FORMAT)
        return record is not None and record.get("key") != self._key

    def claim(self) -> AbstractContextManager[Path]:
        """Check and lock the folder, and give a work folder inside it. It has the pieces of an earlier try."""
        self.check()
        return locked(self.folder, key=self._key)

    def publish(self, write: Callable[[Path], None], work: Path) -> None:
        """Have the files written aside, then move them in. The record goes first and comes back last."""
        with TemporaryDirectory(dir=work) as staged:
            write(Path(staged))
            self._move_in(Path(staged))

    def _move_in(self, staged: Path) -> None:
        self.check()
        (self._work / _REPLACING).touch()
        (self.folder / RECORD).unlink(missing_ok=True)
        self._remove_outdated_supplements()
        for name in (*self._files, RECORD):
            (staged / name).replace(self.folder / name)
        (self._work / _REPLACING).unlink()

    def _remove_outdated_supplements(self) -> None:
        """Those of the result that is being replaced would pass for the new one's, and so would its report."""
        if (keys := report_keys(self.folder / REPORT)) and keys[0] != self._key:
            (self.folder / REPORT).unlink()
        for name in SUPPLEMENTS:
            record = supplement_record(self.folder, name)
            if record and record.get("result") != self._key:
                for file in (*supplement_files(name).values(), f"{name}.json"):
                    (self.folder / file).unlink(missing_ok=True)

    def check(self) -> None:
        """Refuse a folder that has another result, or a user's files."""
        check_folder(self.folder)
        with writing(self.folder):
            present = {path.name for path in self.folder.iterdir()} if self.folder.exists() else set()
        if (self._work / _REPLACING).exists():
            return
        has_record = read_record(self.folder / RECORD, FORMAT) is not None
        if has_record or (present >= _TELLTALE and RECORD not in present):
            if (self.holds_another() or not has_record) and not self._overwrite:
                other = "of other inputs, parameters or another version" if has_record else f"without its {RECORD}"
                raise InputError(
                    f"{self.folder}: holds a result {other}. Choose another folder, or replace it with --overwrite."
                )
            return
        if WORK in present:  # a run began here, so only a file that it would replace is in the way
            present &= {*self._files, RECORD}
        if foreign := sorted(name for name in present if not _LITTER.fullmatch(name)):
            raise InputError(
                f"{self.folder}: holds files that are not a netage result ({examples(foreign)}). "
                "Choose a new or empty folder."
            )
