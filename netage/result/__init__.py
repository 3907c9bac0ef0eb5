"""The outcome of an analysis, in memory and in a folder."""

import math
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import pandas as pd

from netage.arrays import Bools, Floats
from netage.errors import InputError, chosen
from netage.io import GeneSet
from netage.io.files import FilePath, as_path
from netage.notebook import as_html
from netage.propagation import DynamicNetwork, Sweep
from netage.result import storage
from netage.result.folder import Destination, supplement_record
from netage.result.parameters import Parameters
from netage.result.summary import summarise
from netage.result.supplement import Supplement
from netage.result.tables import POOLED
from netage.study import Study
from netage.trends import Calls
from netage.trends.shuffles import Shuffles, plan_shuffles


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """What `netage.analyze` found. The tables are described in ``docs/results.md``.

    Attributes:
        predictions: The predicted genes of each reported subnetwork, strongest first.
        trends: Every tested series of each reported subnetwork.
        expression_trends: For each gene, whether its expression alone changes with age.
        sweep: Size and number of predictions, by method and threshold.
        overlaps: Each reported subnetwork against each ground-truth set.
        truth: The ground-truth sets, negative controls included.
        sweeps: Each method's dynamic networks.
        called: Per method, thresholds × genes: whether the gene is predicted there.
        specific: Likewise, whether that is more than a drift of the whole network.
        reported: Per method and reported subnetwork, groups × centralities × genes.
        run: Parameters, versions, checksums, and what was dropped or unmatched.
        supplements: Those, such as ``"topology"``, that it had when it was made or loaded. `including` adds others.
    """

    predictions: pd.DataFrame
    trends: pd.DataFrame
    expression_trends: pd.DataFrame
    sweep: pd.DataFrame
    overlaps: pd.DataFrame
    study: Study
    truth: dict[str, GeneSet]
    sweeps: dict[str, Sweep]
    called: dict[str, Bools]
    specific: dict[str, Bools]
    reported: dict[tuple[str, str], Floats]
    run: dict[str, Any]
    supplements: dict[str, Supplement] = field(default_factory=dict)

    @property
    def enrichment(self) -> pd.DataFrame:
        """The GO terms of each set of genes; empty if the result has been given no annotations."""
        if "enrichment" in self.supplements:
            return self.supplements["enrichment"].terms
        return pd.DataFrame(columns=["gene_set", "term", "name", "observed", "p", "q"])

    @property
    def parameters(self) -> Parameters:
        """The settings of the analysis."""
        stored: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in self.run["parameters"].items()
            if name != "study"
        }
        return Parameters(**stored)

    @property
    def shuffles(self) -> Shuffles:
        """The orderings of the ages behind every trend."""
        return plan_shuffles(
            self.study.trend_ages, self.parameters.permutations, self.parameters.seed, donors=self.study.donors
        )

    def genes(self, method: str, subnetwork: str = POOLED) -> list[str]:
        """The genes that a method predicts: for ``pooled`` or a pick strongest first, for any other
        ``threshold-K`` by name."""
        if (method, subnetwork) in self.reported:
            return self.rows("predictions", method, subnetwork)["gene"].tolist()
        threshold = self.network(method, subnetwork).threshold
        return list(self.study.genes[self.called[method][threshold - 1]])

    def calls(self, method: str, subnetwork: str = POOLED) -> Calls:
        """For each of the network's genes: whether a reported subnetwork predicts it, and does so specifically."""
        self._values(method, subnetwork)
        rows, genes = self.rows("predictions", method, subnetwork), self.study.genes
        return Calls(genes.isin(rows["gene"]), genes.isin(rows["gene"][rows["specific"]]))

    def rows(self, table: str, method: str, subnetwork: str = POOLED) -> pd.DataFrame:
        """One subnetwork's rows of ``predictions``, ``trends`` or ``overlaps``."""
        rows: pd.DataFrame = getattr(self, *chosen("table", table, ("predictions", "trends", "overlaps")))
        return rows[(rows["method"] == method) & (rows["subnetwork"] == subnetwork)]

    def network(self, method: str, subnetwork: str = POOLED) -> DynamicNetwork:
        """The snapshots of ``threshold-K``. For ``pooled``, the threshold a quarter of the way up stands in."""
        sweep = self.sweeps[chosen("method", [method], self.sweeps)[0]]
        number = str(subnetwork).removeprefix("threshold-")
        if not number.isdecimal():
            self._values(method, subnetwork)
        return sweep[int(number) if number.isdecimal() else math.ceil(len(sweep) / 4)]

    def centrality(self, name: str, method: str, subnetwork: str = POOLED) -> pd.DataFrame:
        """Genes × groups: one centrality of a reported subnetwork. Columns are labelled by age."""
        names = self.run["parameters"]["centralities"]
        chosen("centrality", [name], names)
        return self.study.by_age(self._values(method, subnetwork)[:, names.index(name)].T)

    def _values(self, method: str, subnetwork: str) -> Floats:
        chosen("method", [method], self.sweeps)
        chosen("reported subnetwork", [subnetwork], [name for owner, name in self.reported if owner == method])
        return self.reported[method, subnetwork]

    def including(self, *supplements: Supplement) -> "Result":
        """A copy that has these supplements too, for its summary, report, workbook or folder."""
        if foreign := [each.name for each in supplements if each.record["result"] != self.run["key"]]:
            raise InputError(f"This {foreign[0]} belongs to another result.")
        return replace(self, supplements=self.supplements | {each.name: each for each in supplements})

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
            with destination.claim() as work:
                destination.publish(partial(storage.write, self), work)
        for name, supplement in self.supplements.items():
            # One that the folder has of this same result may be newer than the one in memory.
            if (supplement_record(destination.folder, name) or {}).get("result") != self.run["key"]:
                supplement.save(folder)

    def _repr_html_(self) -> str:
        first = self.predictions.groupby(["method", "subnetwork"], sort=False).head(2)
        columns = ["method", "subnetwork", "gene", "centrality", "r", "q", "specific", "measured"]
        return as_html(repr(self), [self.summary()], first[columns] if len(first) else None)

    def __repr__(self) -> str:
        return f"<Result: {', '.join(self.sweeps)}; {self.predictions['gene'].nunique():,} genes predicted>"


def load_result(folder: FilePath) -> Result:
    """Read the result that `Result.save` or ``netage run`` wrote."""
    return Result(**storage.read(as_path(folder)))
