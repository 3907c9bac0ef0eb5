"""One method's centralities, on disk: they are made by age and used by threshold, and take gigabytes."""

from pathlib import Path

import numpy as np

from netage.arrays import Floats


class CentralityStore:
    """A file of thresholds × centralities × genes for each group."""

    def __init__(self, folder: Path, groups: int, centralities: int, genes: int) -> None:
        self._files = [folder / f"group-{group}.float64" for group in range(groups)]
        self._shape = centralities, genes

    def write(self, group: int, values: Floats) -> None:
        """Keep one group's values, whole or not at all."""
        partial = self._files[group].with_suffix(".partial")
        partial.write_bytes(values.data)
        partial.replace(self._files[group])

    def read(self, first: int, last: int) -> Floats:
        """Groups × thresholds × centralities × genes, for the thresholds numbered `first` to `last` from 0."""
        values = np.empty((len(self._files), last - first, *self._shape))
        for file, part in zip(self._files, values, strict=True):
            with file.open("rb") as stream:
                stream.seek(first * part[0].nbytes)
                if stream.readinto(part.data) != part.nbytes:
                    raise OSError(f"{file} was cut short")
        return values
