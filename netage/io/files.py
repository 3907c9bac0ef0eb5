"""Opening a text file, compressed or not."""

import bz2
import gzip
import hashlib
import io
import lzma
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from netage.errors import InputError, examples
from netage.source import Source

FilePath = str | os.PathLike[str]


def as_path(path: FilePath) -> Path:
    """The path with a leading ``~`` expanded, or as it is if there is no such user."""
    return Path(os.path.expanduser(path))  # noqa: PTH111  (Path.expanduser would raise)


def describe(path: FilePath) -> Source:
    """The file's name and checksum."""
    file = as_path(path)
    try:
        if not file.is_file():
            problem = "is not a regular file" if file.exists() else "does not exist"
            raise InputError(f"{path}: {problem}. Check the path, and give a file.")
        with file.open("rb") as stream:
            return Source(str(path), hashlib.file_digest(stream, "sha256").hexdigest())
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path and permissions.") from None


def read_lines(path: FilePath) -> Iterator[str]:
    """The lines of a UTF-8 file. Its extension says whether it is compressed."""
    file = as_path(path)
    try:
        stream = _OPENERS.get(file.suffix.lower(), open)(file, "rb")
        with io.TextIOWrapper(stream, encoding="utf-8-sig") as text:
            yield from text
    except UnicodeDecodeError:
        raise InputError(
            f"{path}: is not UTF-8 text. Save it as 'CSV UTF-8' or, if it is compressed, "
            f"end its name in one of {', '.join(_OPENERS)}."
        ) from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError) as error:
        raise InputError(
            f"{path}: is cut short, damaged, or not what its extension says ({error}). Download or save it again."
        ) from None


def _open_zipped(file: Path, _mode: str) -> Any:
    """The one table in an archive. GenAge's comes with a web page, and macOS adds hidden files."""
    with zipfile.ZipFile(file) as archive:
        members = [
            name
            for name in archive.namelist()
            if not name.lower().endswith(("/", ".html", ".htm"))
            and not PurePosixPath(name).name.lower().startswith((".", "readme"))
        ]
        if len(members) != 1:
            raise InputError(
                f"{file}: holds {len(members)} tables ({examples(members)}). Unpack it, and give the one to read."
            )
        return archive.open(members[0])


_OPENERS: dict[str, Callable[[Path, str], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _open_zipped,
}
