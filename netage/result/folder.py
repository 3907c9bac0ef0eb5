"""Taking a folder for a result, without harm to what is there and without leaving half of one."""

import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from netage.errors import InputError, examples
from netage.io.files import FilePath, as_path

RECORD = "run.json"
FORMAT = "netage-result"
_WORK = ".netage-work"
_REPLACING = "replacing"  # in the work folder while a result's files are being moved into place
_LITTER = {".DS_Store", "Thumbs.db"}


def read_record(folder: Path) -> dict[str, Any] | None:
    """The record of the finished result in this folder, if there is one."""
    try:
        record = json.loads((folder / RECORD).read_bytes())
    except (OSError, ValueError):
        return None
    return record if isinstance(record, dict) and record.get("format") == FORMAT else None


class Destination:
    """A folder that is to hold the result with this key, made of these files and the record."""

    def __init__(self, folder: FilePath, key: str, files: tuple[str, ...], *, overwrite: bool) -> None:
        self.folder = as_path(folder)
        self._work = self.folder / _WORK
        self._key, self._files, self._overwrite = key, files, overwrite

    def is_finished(self) -> bool:
        """Whether the folder already holds all of this very result, and is to be left as it is."""
        record = read_record(self.folder) or {}
        whole = record.get("key") == self._key and all((self.folder / name).is_file() for name in self._files)
        return whole and not self._overwrite

    @contextmanager
    def claim(self) -> Iterator[Path]:
        """Check and lock the folder, and give a work folder inside it. Only `publish` leaves anything."""
        made: list[Path] = []
        try:
            self._check()
            made = [folder for folder in (self.folder, *self.folder.parents) if not folder.exists()]
            self._work.mkdir(parents=True, exist_ok=True)
            with FileLock(self._work / "lock", timeout=0):
                for stale in filter(Path.is_dir, self._work.iterdir()):
                    shutil.rmtree(stale)
                work = self._work / self._key
                work.mkdir()
                try:
                    yield work
                finally:
                    shutil.rmtree(work if (self._work / _REPLACING).exists() else self._work, ignore_errors=True)
        except Timeout:
            raise InputError(f"{self.folder}: another run is writing here. Wait, or choose another folder.") from None
        except OSError as error:
            raise InputError(
                f"{self.folder}: cannot be written ({error.strerror or error}). Free some space, or choose "
                "another folder."
            ) from None
        finally:
            for folder in made:
                with suppress(OSError):
                    folder.rmdir()

    def publish(self, write: Callable[[Path], None]) -> None:
        """Have the files written aside, then move them in. The record goes first and comes back last."""
        staged = self._work / self._key / "result"
        staged.mkdir()
        write(staged)
        self._check()
        (self._work / _REPLACING).touch()
        (self.folder / RECORD).unlink(missing_ok=True)
        for name in (*self._files, RECORD):
            (staged / name).replace(self.folder / name)
        (self._work / _REPLACING).unlink()

    def _check(self) -> None:
        if not self.folder.exists():
            return
        if not self.folder.is_dir():
            raise InputError(f"{self.folder}: is a file. Choose a new or empty folder for the result.")
        record = read_record(self.folder)
        if record is not None:
            if record.get("key") != self._key and not self._overwrite:
                raise InputError(
                    f"{self.folder}: holds a result of other inputs, parameters or another version. "
                    "Choose another folder, or replace it with --overwrite (overwrite=True in Python)."
                )
            return
        present = {path.name for path in self.folder.iterdir()} - _LITTER
        if _WORK in present:  # a run began here, so only a file that it would replace is in the way
            present &= set() if (self._work / _REPLACING).exists() else {*self._files, RECORD}
        if present:
            raise InputError(
                f"{self.folder}: holds files that are not a netage result ({examples(sorted(present))}). "
                "Choose a new or empty folder."
            )
