"""Fitting a screening model, and the probability of disease that it gives."""

from dataclasses import asdict, dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy import stats

from netage.arrays import Bools, Floats
from netage.cohort.columns import Names, find, find_all, problem
from netage.cohort.covariates import Columns, Covariate
from netage.cohort.folder import checksum, kept_in, record_of
from netage.cohort.learning import auc, check_installed, checked_folds, in_folds, split
from netage.cohort.outcomes import case_flags
from netage.cohort.screening.bayes import BayesNet, Recipe, learn_network
from netage.cohort.screening.rivals import rival_scores
from netage.cohort.stored import Findings, Frame
from netage.cohort.structure.resampling import NamedArcs
from netage.cohort.tables import TableLike, as_table
from netage.io.files import FilePath
from netage.parallel import workers
from netage.report.rendering import Section

MODELS = {"network": "the Bayesian network", "logistic": "logistic regression", "neural": "a neural network"}
_TABLES = "arcs", "probabilities", "validation", "roc"
_FALSE_POSITIVES = np.linspace(0, 1, 101)


@dataclass(frozen=True, eq=False, repr=False)
class ScreeningModel(Findings):
    """What `fit_screening` found.

    Attributes:
        tables: ``arcs``, ``probabilities``, ``validation`` and ``roc``.
    """

    kind: ClassVar[str] = "screening"

    network: BayesNet
    rows: int
    cases: int
    dropped: int
    incomplete: int
    tables: dict[str, Frame]
    record: dict[str, Any]

    def predict(self, table: TableLike) -> "pd.Series[float]":
        """Each row's exact probability of disease, given the answers that it has.

        It holds where the disease is as common as it was in training.
        """
        table = self.table_of(table)
        return pd.Series(self.network.chances(self.network.read(table))[:, 1], table.index, name="probability")

    @property
    def inputs(self) -> list[Covariate]:
        return [each.covariate for each in self.network.variables]

    def _scores(self, table: pd.DataFrame, horizon: float | None) -> pd.DataFrame:
        return self.predict(table).to_frame()

    def headline(self) -> str:
        folds = self.tables["validation"]
        if folds.empty:
            return "The model was not cross-validated."
        found = ", ".join(f"{folds[name].mean():.3f} for {words}" for name, words in MODELS.items())
        return f"Cross-validated AUC is {found}."

    def sections(self) -> list[Section]:
        from netage.cohort import plot
        from netage.plot.catalogue import Entry

        folds, blanket, outcome = self.tables["validation"], self.network.blanket, self.network.outcome
        direct = f"With all answers known, only {', '.join(blanket)} bear on {outcome!r}."
        network = Entry(
            "", "", "The arcs describe dependence, and not causes.", lambda ax: plot.network(self, ax=ax), wide=True
        )
        curves = Entry("", "", "Means over the held-out folds.", lambda ax: plot.roc(self, ax=ax))
        return [
            *[Section("Accuracy", _against_logistic(folds), folds.round(3), [curves])] * (len(folds) > 0),
            Section("Network", direct if blanket else f"No predictor bears on {outcome!r}.", figures=[network]),
            Section(
                "Inputs",
                f"{self.rows:,} people were used, of whom {self.cases:,} are cases and {self.incomplete:,} lack an "
                f"answer. {self.dropped:,} were dropped for having no outcome. Probabilities hold where "
                f"{self.cases / self.rows:.1%} have the disease, so those from a case-control study are too high.",
            ),
        ]

    def __repr__(self) -> str:
        return f"<ScreeningModel: {len(self.network.variables)} predictors, {self.rows:,} rows>"


def _against_logistic(folds: pd.DataFrame) -> str:
    """Folds share their training rows, so the variance is raised as in Nadeau and Bengio (2003)."""
    if len(folds) < 2:
        return ""
    gain, count = folds["network"] - folds["logistic"], len(folds)
    reach = stats.t.isf(0.025, count - 1) * gain.std() * np.sqrt(1 / count + 1 / (count - 1))
    verdict = (
        "cannot be told from" if abs(gain.mean()) <= reach else "is better than" if gain.mean() > 0 else "is worse than"
    )
    return (
        f"The network {verdict} logistic regression: the difference in AUC is {gain.mean():+.3f} (95% interval "
        f"{gain.mean() - reach:+.3f} to {gain.mean() + reach:+.3f}). Bins and structure were learnt inside each fold."
    )


def fit_screening(
    table: TableLike,
    *,
    outcome: str,
    predictors: Names,
    case_value: Any = None,
    categorical: Names = (),
    bins: int = 4,
    algorithm: str = "ges",
    required: NamedArcs = (),
    forbidden: NamedArcs = (),
    folds: int = 10,
    seed: int = 0,
    jobs: int | None = None,
    progress: bool = False,
    out: FilePath | None = None,
    overwrite: bool = False,
) -> ScreeningModel:
    """Learn a Bayesian network of a disease and its predictors, and compare it with regression and a neural network.

    Args:
        table: A row for each person. Predictors may be missing.
        outcome: The column that says who has the disease: 1 or 0, yes or no, true or false.
        case_value: For any other coding, the value or values that mean a case.
        bins: A column of more than five distinct numbers is cut at its quantiles into so many.
        folds: For the cross-validated AUC, or 0 for none.

    The other arguments are as for `learn_structure` and `gompertz_network`.

    >>> from netage import cohort
    >>> table = cohort.simulate_screening("wheel")
    >>> model = fit_screening(table, outcome="disease", predictors=table.columns[:-1], folds=0)
    >>> bool(model.predict(table).between(0, 1).all())
    True
    """
    check_installed()
    table, folds = as_table(table), checked_folds(folds)
    outcome, names = find(table, outcome), find_all(table, predictors)
    if not names:
        raise problem(table, "name at least one of its columns with --predictor.")
    recipe = Recipe.checked(table, outcome, names, algorithm, bins, required, forbidden, seed)
    cases, read = case_flags(table, outcome, case_value, folds), Columns(table, recipe.predictors, False, categorical)
    settings = asdict(recipe) | {"folds": folds, "case_value": case_value, "categorical": find_all(table, categorical)}
    record = record_of(table, checksum(table, [outcome, *recipe.predictors]), settings, "scikit-learn")

    def make() -> ScreeningModel:
        known = ~np.isnan(cases)
        with workers(jobs):
            network = learn_network(read, recipe, known, cases[known], 1 - cases[known])
            held = [known & fold for fold in split(cases, folds, seed)]
            found = list(in_folds(_held_out, (read, recipe, cases), held, progress))
        validation = pd.DataFrame([areas for areas, _ in found], columns=list(MODELS), dtype=float)
        validation.insert(0, "fold", np.arange(folds) + 1)
        roc = pd.DataFrame(
            np.mean([curves for _, curves in found], axis=0).T if found else None, columns=list(MODELS), dtype=float
        )
        roc.insert(0, "false_positives", _FALSE_POSITIVES[: len(roc)])
        tables = dict(zip(_TABLES, (network.arcs(), network.probabilities(), validation, roc), strict=True))
        counts = known, cases == 1, ~known, known & ~read.complete(names, known)
        rows, sick, dropped, incomplete = (int(each.sum()) for each in counts)
        return ScreeningModel(network, rows, sick, dropped, incomplete, tables, record)

    return kept_in(out, "screening", record, _TABLES, make, overwrite)


def _held_out(read: Columns, recipe: Recipe, cases: Floats, held: Bools) -> tuple[list[float], list[Floats]]:
    from sklearn.metrics import roc_curve

    training = ~np.isnan(cases) & ~held
    recipe = recipe.among(read, training)
    network = learn_network(read, recipe, training, cases[training], 1 - cases[training])
    scores = [
        network.chances(network.codes(read, held))[:, 1],
        *rival_scores(read, network.variables, cases, training, held, recipe.seed),
    ]
    curves = [np.interp(_FALSE_POSITIVES, *roc_curve(cases[held], each.round(12))[:2]) for each in scores]
    return [auc(cases[held], each) for each in scores], curves
