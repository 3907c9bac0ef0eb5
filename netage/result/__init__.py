"""The outcome of an analysis, in memory and in a folder."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from netage.arrays import Bools, Floats
from netage.errors import chosen
from netage.io import GeneSet
from netage.io.files import FilePath, as_path
from netage.propagation import Sweep
from netage.result import storage
from netage.result.folder import Destination
from netage.result.summary import summarise
from netage.result.tables import POOLED
from netage.study import Study


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """What `netage.analyze` found. The four tables are described in ``docs/results.md``.

    Attributes:
        predictions: The predicted genes of each reported subnetwork, strongest first.
        trends: Every tested series of each reported subnetwork.
        sweep: Size and number of predictions, by method and threshold.
        overlaps: Each reported subnetwork against each ground-truth set.
        sweeps: Each method's dynamic networks.
        called: Per method, thresholds × genes: whether the gene is predicted there.
        reported: Per method and reported subnetwork, groups × centralities × genes.
        run: Parameters, versions, checksums, and what was dropped or unmatched.
    """

    predictions: pd.DataFrame
    trends: pd.DataFrame
    sweep: pd.DataFrame
    overlaps: pd.DataFrame
    study: Study
    truth: dict[str, GeneSet]
    sweeps: dict[str, Sweep]
    called: dict[str, Bools]
    reported: dict[tuple[str, str], Floats]
    run: dict[str, Any]

    def genes(self, method: str, subnetwork: str = POOLED) -> list[str]:
        """The genes that a method predicts: for ``pooled`` or a pick strongest first, for any other
        ``threshold-K`` by name."""
        chosen("method", [method], self.sweeps)
        number = subnetwork.removeprefix("threshold-")
        if (method, subnetwork) not in self.reported and number.isdecimal():
            return list(self.study.genes[self.called[method][self.sweeps[method][int(number)].threshold - 1]])
        self._values(method, subnetwork)
        rows = self.predictions
        return rows.loc[(rows["method"] == method) & (rows["subnetwork"] == subnetwork), "gene"].tolist()

    def centrality(self, name: str, method: str, subnetwork: str = POOLED) -> pd.DataFrame:
        """Genes × groups: one centrality of a reported subnetwork. Columns are labelled by age."""
        names = self.run["parameters"]["centralities"]
        chosen("centrality", [name], names)
        return self.study.by_age(self._values(method, subnetwork)[:, names.index(name)].T)

    def _values(self, method: str, subnetwork: str) -> Floats:
        chosen("method", [method], self.sweeps)
        chosen("subnetwork", [subnetwork], [name for owner, name in self.reported if owner == method])
        return self.reported[method, subnetwork]

    def summary(self) -> str:
        """What went in, what was found, and how far to trust it, in words."""
        return summarise(self)

    def save(self, folder: FilePath, *, overwrite: bool = False) -> None:
        """Write the result to a new or empty folder, whole or not at all.

        A folder that already holds this result is left as it is. One that holds another result is replaced
        only with `overwrite`, and one that holds anything else never.
        """
        destination = Destination(folder, self.run["key"], storage.FILES, overwrite=overwrite)
        if not destination.is_finished():
            with destination.claim():
                destination.publish(partial(storage.write, self))

    def __repr__(self) -> str:
        return f"<Result: {', '.join(self.sweeps)}; {self.predictions['gene'].nunique():,} genes predicted>"


def load_result(folder: FilePath) -> Result:
    """Read the result that `Result.save` or ``netage run`` wrote."""
    return Result(**storage.read(as_path(folder)))
