"""Writing into a user's folder: under a lock, whole or not at all, and over nothing unasked."""

import filecmp
import logging
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from filelock import FileLock, Timeout

from netage.errors import InputError
from netage.io.files import FilePath, as_path
from netage.result.files import checksums, write_record

logger = logging.getLogger("netage")

WORK = ".netage-work"
_FULL = "Free some space, or choose another folder."
_KEPT = " The finished pieces are kept, and the same command goes on from them."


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
    work = folder / WORK
    own = work / "aside" if key is None else pieces_of(folder, key)
    with writing(folder, _KEPT * (key is not None)):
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
def writing(folder: Path, comfort: str = "") -> Iterator[None]:
    """Word what goes wrong in it."""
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
    with writing(file.parent):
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


def pieces_of(folder: Path, key: str) -> Path:
    """Where the run with this key keeps what it has finished."""
    return folder / WORK / f"pieces-{key[:32]}"


def move_in(work: Path, files: Iterable[str], record: Mapping[str, Any], place: Path) -> None:
    """Move the files to the folder of the record's `place`, and put it there last, with their checksums.

    Meanwhile a bare record claims them as netage's own, and passes for nothing.
    """
    names = list(files)
    write_record({**record, "files": checksums(work, names)}, work / place.name)
    write_record({"format": record["format"]}, work / "claim")
    (work / "claim").replace(place)
    for name in (*names, place.name):
        (work / name).replace(place.with_name(name))
