"""Where an input came from, for messages and for the record of a run."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Source:
    """A file's name and checksum, or a few words for data that came from Python."""

    name: str
    sha256: str | None = None

    def __str__(self) -> str:
        return self.name


def joined(sources: Sequence[Source]) -> Source:
    """Several sources as one: their names, and their checksums, with plus signs between."""
    checksums = [source.sha256 or "" for source in sources]
    return Source(" + ".join(source.name for source in sources), " + ".join(checksums) if any(checksums) else None)
