"""The finished pieces of a run, on disk, so that a run that was stopped goes on from them."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from netage.arrays import Floats
from netage.result.files import DAMAGED, read_arrays

Arrays = Mapping[str, Any]


class Pieces:
    """Named sets of arrays, each there whole or not at all. One that fails its checksum counts as not there."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def find(self, name: str) -> Arrays | None:
        try:
            return read_arrays(self.folder / f"{name}.npz")
        except DAMAGED:
            return None

    def keep(self, name: str, arrays: Arrays) -> Arrays:
        with _whole(self.folder / f"{name}.npz") as aside, aside.open("wb") as stream:
            np.savez(stream, **arrays)
        return arrays

    def get(self, name: str, make: Callable[[], Arrays]) -> Arrays:
        """The piece, made now if it is not there."""
        return self.find(name) or self.keep(name, make())


class CentralityStore:
    """One method's thresholds × centralities × genes, a file for each group: made by age, and used by threshold."""

    def __init__(self, folder: Path, groups: int, thresholds: int, centralities: int, genes: int) -> None:
        self._files = [folder / f"group-{group}.float64" for group in range(groups)]
        self._means, self._thresholds, self._shape = Pieces(folder), thresholds, (centralities, genes)

    def write(self, group: int, values: Floats) -> Floats:
        """Keep one group's values, and give their mean over thresholds."""
        with _whole(self._files[group]) as aside:
            aside.write_bytes(values.data)
        return np.asarray(self._means.keep(f"mean-{group}", {"mean": values.mean(axis=0)})["mean"])

    def mean(self, group: int) -> Floats | None:
        """That mean, if the group is there. It serves as a checksum, since a power cut can leave a file of zeros."""
        try:
            found = np.fromfile(self._files[group]).reshape(self._thresholds, *self._shape).mean(axis=0)
        except DAMAGED:
            return None
        kept = self._means.find(f"mean-{group}")
        return found if kept and np.array_equal(found, kept["mean"]) else None

    def read(self, first: int, last: int) -> Floats:
        """Groups × thresholds × centralities × genes, for the thresholds numbered `first` to `last` from 0."""
        values = np.empty((len(self._files), last - first, *self._shape))
        for file, part in zip(self._files, values, strict=True):
            with file.open("rb") as stream:
                stream.seek(first * part[0].nbytes)
                if stream.readinto(part.data) != part.nbytes:
                    raise OSError(f"{file} was cut short")
        return values


@contextmanager
def _whole(file: Path) -> Iterator[Path]:
    file.parent.mkdir(parents=True, exist_ok=True)
    aside = file.with_suffix(".partial")
    try:
        yield aside
        aside.replace(file)
    finally:
        aside.unlink(missing_ok=True)
