"""Opening a file as text, whether it is compressed, archived, a workbook or Parquet."""

import hashlib
import io
import os
import tarfile
import zipfile
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any

from xopen import xopen

from netage.errors import InputError, examples
from netage.io.binary_tables import parquet_text, workbook_text
from netage.source import Source

FilePath = str | os.PathLike[str]

MAX_FILE_BYTES = 20 * 10**9  # packed or unpacked
MAX_LINE_BYTES = 50 * 10**6
# No table packs this well, so a file that does is refused long before it has been unpacked.
_MOST_PACKING, _HARMLESS_BYTES = 200, 200 * 10**6
_DAMAGED = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, tarfile.TarError)
_SIGNATURES = {b"PK\x03\x04": "zip", b"PAR1": "parquet", b"\x89HDF": "hdf5", b"\xd0\xcf\x11\xe0": "workbook"}


def as_path(path: FilePath) -> Path:
    """The path with a leading ``~`` expanded, or as it is if there is no such user."""
    return Path(os.path.expanduser(path))  # noqa: PTH111  (Path.expanduser would raise)


class File:
    """An input file. ``book.xlsx#Ages`` names one sheet of a workbook, or one member of an archive.

    Attributes:
        kind: ``text``, which may be compressed; ``zip``, ``tar``, ``workbook``, ``parquet`` or ``hdf5``.
        ending: The last bytes of its text, once that has been read to the end.
    """

    def __init__(self, path: FilePath) -> None:
        self.path, self._part, self.ending = as_path(path), "", b""
        self._text: bytes | None = None
        try:
            if not self.path.exists() and "#" in str(path):
                whole, _, self._part = str(path).rpartition("#")
                self.path = as_path(whole)
            if self.path.is_fifo():
                raise InputError(f"{path}: is a pipe, and netage reads an input more than once. Save it as a file.")
            if not self.path.is_file():
                problem = "is not a regular file" if self.path.exists() else "does not exist"
                raise InputError(f"{path}: {problem}. Check the path, and give a file.")
            self.size = self.path.stat().st_size
            check_size(self.size, self.size, path)
            with self.path.open("rb") as stream:
                self.source = Source(str(path), hashlib.file_digest(stream, "sha256").hexdigest())
                stream.seek(0)
                self.kind = _SIGNATURES.get(stream.read(4), "text")
        except OSError as error:
            raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path and permissions.") from None
        with self.reading():
            if self.kind == "zip":
                with zipfile.ZipFile(self.path) as archive:
                    check_size(sum(member.file_size for member in archive.infolist()), self.size, path)
                    is_workbook = {"[Content_Types].xml", "mimetype"} & set(archive.namelist())
                self.kind = "workbook" if is_workbook else "zip"
            elif {".tar", ".tgz"} & set(self.path.suffixes[-2:]):
                self.kind = "tar"

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Word what goes wrong in unpacking and decoding."""
        try:
            yield
        except UnicodeDecodeError:
            raise InputError(f"{self.source}: is not UTF-8 text. Save it as 'CSV UTF-8'.") from None
        except _DAMAGED as error:
            raise InputError(
                f"{self.source}: is cut short, damaged, or not what its extension says ({error}). "
                "Download or save it again."
            ) from None

    @contextmanager
    def open(self) -> Iterator[io.BufferedReader]:
        """Its text, as bytes."""
        with self.reading(), ExitStack() as stack:
            yield stack.enter_context(io.BufferedReader(_Metered(self._unpacked(stack), self), 1 << 18))

    def lines(self) -> Generator[str, None, None]:
        """The lines of its UTF-8 text."""
        with self.open() as stream, io.TextIOWrapper(stream, encoding="utf-8-sig") as text:
            yield from text

    def _unpacked(self, stack: ExitStack) -> Any:
        if self.kind == "zip":
            archive = stack.enter_context(zipfile.ZipFile(self.path))
            return stack.enter_context(archive.open(self._member(archive.namelist())))
        if self.kind == "tar":
            tar = stack.enter_context(tarfile.open(self.path))  # noqa: SIM115
            return tar.extractfile(self._member([member.name for member in tar if member.isfile()]))
        if self.kind == "hdf5":
            raise InputError(f"{self.source}: is an HDF5 file, which can only hold expression. Give a table.")
        if self.kind in ("workbook", "parquet"):
            convert = workbook_text if self.kind == "workbook" else parquet_text
            self._text = self._text or convert(self.path, self._part, self.source)
            return io.BytesIO(self._text)
        return stack.enter_context(xopen(self.path.absolute(), "rb", threads=0))

    def _member(self, names: list[str]) -> str:
        """The one table in an archive. GenAge's comes with a web page, and macOS adds hidden files."""
        members = [
            name
            for name in names
            if not name.lower().endswith(("/", ".html", ".htm"))
            and not PurePosixPath(name).name.lower().startswith((".", "readme"))
        ]
        wanted = [name for name in members if name == self._part] or [name for name in members if self._part in name]
        if len(wanted) != 1:
            raise InputError(
                f"{self.source}: holds {len(members)} tables ({examples(wanted or members)}). "
                f"Choose one by a part of its name, as in {self.path.name}#NAME."
            )
        return wanted[0]


def check_size(unpacked: int, packed: int, source: object) -> None:
    """Refuse what is too large to be real data."""
    if unpacked > MAX_FILE_BYTES:
        raise InputError(f"{source}: is over the limit of {MAX_FILE_BYTES // 10**9} GB. Give a part of it.")
    if unpacked > max(_HARMLESS_BYTES, _MOST_PACKING * packed):
        raise InputError(f"{source}: unpacks to over {_MOST_PACKING} times its size, which no table does. Check it.")


class _Metered(io.RawIOBase):
    """Passes bytes on, keeps them within the limits, and notes how they end."""

    def __init__(self, stream: IO[bytes], file: File) -> None:
        self._stream, self._file = stream, file
        self._size = self._line = 0
        self._ending = b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = self._stream.read(min(len(buffer), 1 << 22))
        except Exception as error:  # each library that xopen may choose has an error class of its own
            raise OSError(error) from error
        buffer[: len(data)] = data
        self._size += len(data)
        self._line = 0 if b"\n" in data or b"\r" in data else self._line + len(data)
        check_size(self._size, self._file.size, self._file.source)
        if self._line > MAX_LINE_BYTES:
            raise InputError(
                f"{self._file.source}: has a line of over {MAX_LINE_BYTES // 10**6} MB, so it is no table."
            )
        self._ending = (self._ending + data[-4096:])[-4096:]
        if not data:
            self._file.ending = self._ending
        return len(data)
