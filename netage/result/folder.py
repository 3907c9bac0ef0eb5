"""Taking a folder for a result, without harm to what is there and without leaving half of one."""

import filecmp
import logging
import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from filelock import FileLock, Timeout

from netage.errors import InputError, examples
from netage.io.files import FilePath, as_path
from netage.result.files import read_record
from netage.result.tables import SUPPLEMENTS, supplement_files

logger = logging.getLogger("netage")

RECORD = "run.json"
FORMAT = "netage-result"
SUPPLEMENT_FORMAT = "netage-supplement"
REPORT = "report.html"
_REPORT_MARK = re.compile(rb"<!DOCTYPE html>\s+<!-- netage-report (\w+) (\w+) -->")
_WORK = ".netage-work"
_REPLACING = "replacing"  # in the work folder while a result's files are being moved into place
_PIECES = "pieces-"
_FULL = "Free some space, or choose another folder."
_KEPT = " The finished pieces are kept, and the same command goes on from them."
# What a desktop, a workflow manager or a redirection puts in a folder before a run begins.
_LITTER = re.compile(r"\..*|Thumbs\.db|desktop\.ini|.*\.(log|out|err)")
_TELLTALE = {"study.npz", "sweeps.npz", "centralities.npz"}  # together, these are of a result and of nothing else


class Busy(InputError):
    """Another run holds the folder."""


def check_folder(folder: Path) -> None:
    """Refuse a path that is no folder, and cannot be made one."""
    nearest = next(each for each in (folder, *folder.parents) if os.path.lexists(each))
    if not nearest.is_dir():
        raise InputError(f"{nearest}: is {'a file' if nearest.exists() else 'a broken link'}. Choose another folder.")


@contextmanager
def locked(folder: Path, *, patience: float = 0, key: str | None = None) -> Iterator[Path]:
    """Keep other runs out of the folder, and give a work folder inside it.

    With the `key` of a result, that is the folder of its pieces. It stays if the work fails, and any other key's goes.
    """
    work = folder / _WORK
    own = work / ("aside" if key is None else f"{_PIECES}{key[:32]}")
    with _writing(folder, _KEPT * (key is not None)):
        check_folder(folder)
        made = [each for each in (folder, *folder.parents) if not each.exists()]
        try:
            work.mkdir(parents=True, exist_ok=True)
            with FileLock(work / "lock", timeout=patience):
                for stale in filter(Path.is_dir, work.iterdir()):
                    if (stale == own) if key is None else (stale != own):
                        shutil.rmtree(stale)
                own.mkdir(exist_ok=True)
                try:
                    yield own
                    shutil.rmtree(own)
                except KeyboardInterrupt:
                    logger.warning("Stopped.%s", _KEPT * (key is not None))
                    raise
                finally:
                    if key is None or (own.exists() and not any(own.iterdir())):
                        shutil.rmtree(own, ignore_errors=True)
                    if [path.name for path in work.iterdir()] == ["lock"]:
                        shutil.rmtree(work, ignore_errors=True)
        finally:
            for each in made:
                with suppress(OSError):
                    each.rmdir()


@contextmanager
def _writing(folder: Path, comfort: str = "") -> Iterator[None]:
    try:
        yield
    except Timeout:
        raise Busy(f"{folder}: another run is writing here. Wait, or choose another folder.") from None
    except OSError as error:
        remedy = "Choose another folder." if isinstance(error, PermissionError) else f"{_FULL}{comfort}"
        raise InputError(f"{folder}: cannot be written ({error.strerror or error}). {remedy}") from None


@contextmanager
def replacing(path: FilePath, *, overwrite: bool) -> Iterator[Path]:
    """Give a path to write to, which takes this one's place once it is whole. Writing the same again is no error."""
    file = as_path(path)
    with _writing(file.parent):
        check_folder(file.parent)
        if file.is_dir():
            raise InputError(f"{file}: is a folder. Give the name of a file.")
        file.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".netage-", dir=file.parent) as folder:
            yield (aside := Path(folder, file.name))
            if overwrite or not file.exists():
                aside.replace(file)
            elif not filecmp.cmp(aside, file, shallow=False):
                raise InputError(f"{file}: is there already. Choose another name, or replace it with --overwrite.")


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
        self._work = self.folder / _WORK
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
        return (self._work / f"{_PIECES}{self._key[:32]}").is_dir()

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
        with _writing(self.folder):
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
        if _WORK in present:  # a run began here, so only a file that it would replace is in the way
            present &= {*self._files, RECORD}
        if foreign := sorted(name for name in present if not _LITTER.fullmatch(name)):
            raise InputError(
                f"{self.folder}: holds files that are not a netage result ({examples(foreign)}). "
                "Choose a new or empty folder."
            )
