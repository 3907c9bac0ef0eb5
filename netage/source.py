"""Where an input came from, for messages and for the record of a run."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Source:
    """A file's name and checksum, or a few words for data that came from Python."""

    name: str
    sha256: str | None = None

    def __str__(self) -> str:
        return self.name
