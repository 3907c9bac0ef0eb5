"""Downloading public data. Nothing else in netage opens a connection."""

import logging
import re
import zipfile
from contextlib import closing
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

from netage.errors import InputError
from netage.fetching.sources import Remote, remote
from netage.io.files import File, FilePath, as_path
from netage.result.files import read_record, write_record

logger = logging.getLogger("netage")

_FORMAT, _FORMAT_VERSION = "netage-download", 1
_TIMEOUT = 60  # seconds of silence
_RELEASE = re.compile(r"(?:data-version|!date-generated|!(?:series_last_|dataset_)update_date)\W+(.+)", re.IGNORECASE)


def fetch(name: str, *, out: FilePath | None = None, refresh: bool = False, mirror: str | None = None) -> list[Path]:
    """Download a source, unless it is there already, and give its files.

    Beside each, ``FILE.json`` records its address, release, checksum and terms of use.

    Args:
        name: ``biogrid``, ``string``, ``huri``, ``hint``, ``genage``, ``go``, ``ontology``, ``hgnc``, ``mimir``, or
            the accession of a GEO series or data set. ``string`` gives its links and their names.
        out: The folder to keep them in; by default netage's in the user's cache.
        refresh: Download them again, for a newer release.
        mirror: An address such as ``https://mirror.example`` to take the place of each source's server.
    """
    import pooch

    source = remote(name)
    folder = Path(pooch.os_cache("netage")) if out is None else as_path(out)
    addresses = [mirror.rstrip("/") + urlsplit(address).path if mirror else address for address in source.addresses]
    return [_fetch_file(address, source, folder, refresh) for address in addresses]


def download_record(path: Path) -> dict[str, Any] | None:
    """What `fetch` noted of a file."""
    return read_record(path.with_name(f"{path.name}.json"), _FORMAT)


def _fetch_file(address: str, source: Remote, folder: Path, refresh: bool) -> Path:
    path = folder / address.rpartition("/")[2]
    if path.exists():
        record = download_record(path)
        if record is None:
            raise InputError(f"{path}: is there, and netage did not download it. Move it, or choose another folder.")
        if not refresh:
            if File(path).source.sha256 != record.get("sha256"):
                raise InputError(f"{path}: has changed since it was downloaded. Move it, or replace it with --refresh.")
            return path
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".netage-", dir=folder) as aside:
            file = _download(address, Path(aside, path.name))
            today = datetime.now(UTC).date().isoformat()
            record = {"format": _FORMAT, "format_version": _FORMAT_VERSION, "address": address, "downloaded": today}
            record |= {"release": source.release or _release(file) or f"as of {today}", "terms": source.terms}
            write_record(record | {"sha256": file.source.sha256, "bytes": file.size}, Path(aside, "record"))
            Path(aside, "record").replace(path.with_name(f"{path.name}.json"))
            file.path.replace(path)
    except OSError as error:
        raise InputError(
            f"{folder}: cannot be written ({error.strerror}). Free some space, or choose another folder."
        ) from None
    return path


def _download(address: str, path: Path) -> File:
    """The whole file, unpacked once to see that it is whole."""
    import pooch
    import requests

    logger.info("Downloading %s", address)
    # A server that compresses on the way would hand over a .gz file already unpacked.
    downloader = pooch.HTTPDownloader(chunk_size=1 << 16, timeout=_TIMEOUT, headers={"Accept-Encoding": "identity"})
    try:
        downloader(address, path, None)
    except requests.HTTPError as error:
        status = "" if error.response is None else f"{error.response.status_code} {error.response.reason}"
        raise InputError(
            f"{address}: the server answered {status}. Check the name, or download the file by hand."
        ) from None
    except requests.RequestException as error:
        raise InputError(
            f"{address}: the connection failed or was cut ({error}). Nothing was kept; try again."
        ) from None
    with path.open("rb") as stream:
        beginning = stream.read(1024).lstrip(b"\xef\xbb\xbf \t\r\n").lower()
    if not beginning or beginning.startswith((b"<", b"{")):
        problem = "a web page in place of the file" if beginning else "an empty file"
        raise InputError(f"{address}: the server sent {problem}. The source may have moved; download it by hand.")
    try:
        if path.suffix == ".zip" and not zipfile.is_zipfile(path):
            raise InputError("is cut short, or is no zip archive. Try again.")
        with (file := File(path)).open() as text:
            while text.read(1 << 24):
                pass
    except InputError as error:
        raise InputError(f"{address}: {str(error).removeprefix(f'{path}: ')}") from None
    return file


def _release(file: File) -> str:
    """As the file itself states it: in its first lines, or for BioGRID in the name of its table."""
    if file.kind == "zip":
        with zipfile.ZipFile(file.path) as archive:
            return next((found[0] for name in archive.namelist() if (found := re.search(r"\d+(\.\d+)+", name))), "")
    with closing(file.lines()) as lines:
        return next((found[1].strip() for line in islice(lines, 60) if (found := _RELEASE.match(line))), "")
