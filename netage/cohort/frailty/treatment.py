"""A treatment as a force in the autoregression of the score."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy import stats

from netage.arrays import Bools, Floats, Ints
from netage.cohort.columns import Names, as_levels, cells_of, find, find_all, labels, problem
from netage.cohort.covariates import Columns
from netage.cohort.folder import checksum, kept_in, record_of
from netage.cohort.frailty.clustered import clustered_slope
from netage.cohort.frailty.visits import Score, Visits, scores_in
from netage.cohort.outcomes import as_values, flags
from netage.cohort.stored import Findings, Frame
from netage.cohort.tables import TableLike, as_table
from netage.errors import examples
from netage.io.files import FilePath
from netage.report.rendering import Section

_TABLES = "force", "course"
_LEAST = 2  # animals on each side
_MOST_EFFECTS = 2000
_LEVEL = 0.05


@dataclass(frozen=True, eq=False, repr=False)
class TreatmentEffect(Findings):
    """What `treatment_effect` found.

    Attributes:
        tables: ``force``, and the mean score's ``course`` in those ever treated and in the others.
    """

    kind: ClassVar[str] = "treatment-effect"

    tables: dict[str, Frame]
    record: dict[str, Any]

    @property
    def force(self) -> "pd.Series[float]":
        """The change of score for each unit of time on treatment: ``estimate``, ``se``, ``low``, ``high`` and ``p``."""
        return self.tables["force"].iloc[0].rename("force")

    def headline(self) -> str:
        force = self.force
        verdict = "has no clear effect on" if force["p"] >= _LEVEL else "lowers" if force["estimate"] < 0 else "raises"
        return (
            f"The treatment {verdict} the score: {force['estimate']:+.3g} for each unit of age on it (95% interval "
            f"{force['low']:+.3g} to {force['high']:+.3g}, p = {force['p']:.2g})."
        )

    def sections(self) -> list[Section]:
        from netage.cohort import plot
        from netage.plot.catalogue import Entry

        force, settings = self.force, self.record["settings"]
        words = (
            f"{force['treated_pairs']:,.0f} of {force['pairs']:,.0f} intervals were on treatment, in "
            f"{force['treated']:,.0f} of {force['subjects']:,.0f} animals. Each score is regressed on the one before, "
            f"on {', '.join(['the visit', *settings['covariates']])} and on the time on treatment. Visits are told "
            f"apart by {settings['visits_by']}, and errors allow for dependence within each {settings['cluster']!r}. "
            f"{force['dropped']:,.0f} rows were dropped for a missing value or another arm. A lower score need not "
            "mean a longer life."
        )
        if force["baseline_p"] < _LEVEL:
            words += (
                f" The two groups differed at their first visit already (p = {force['baseline_p']:.2g}). Unless they "
                "were randomised, that can pass for a force."
            )
        return [
            Section(
                "Test",
                words,
                figures=[Entry("", "", "Means with their standard errors.", lambda ax: plot.treatment(self, ax=ax))],
            )
        ]

    def __repr__(self) -> str:
        return f"<TreatmentEffect: {self.force['estimate']:+.3g}, p = {self.force['p']:.2g}>"


def treatment_effect(
    table: TableLike,
    *,
    score: Score,
    subject: str,
    age: str,
    treatment: str,
    treatment_value: Any = None,
    control_value: Any = None,
    covariates: Names = (),
    categorical: Names = (),
    visit: str | None = None,
    cluster: str | None = None,
    out: FilePath | None = None,
    overwrite: bool = False,
) -> TreatmentEffect:
    """Test whether a treatment changes the course of a score, in animals that were measured repeatedly.

    Args:
        score: A column's name, or a value for each row.
        treatment: The column that says whether the animal has been on treatment **since its previous visit**.
        treatment_value: For any coding but 0/1, yes/no or true/false, the value or values that mean so.
        control_value: If several others occur, those that mean untreated. Other arms are left out.
        visit: The column with the date or batch of a measurement. By default, animals of one age share a visit; if
            most have ages of their own, their first visits do, their second, and so on.
        cluster: The column with the unit that was assigned to treatment, such as the cage; by default the subject.
    """
    table = as_table(table)
    named = {"subject": subject, "age": age, "treatment": treatment, "visit": visit, "cluster": cluster or subject}
    named, names = (
        {role: name and find(table, name) for role, name in named.items()},
        sorted(find_all(table, covariates)),
    )
    scores, on, read = (
        scores_in(table, score),
        _on_treatment(table, treatment, treatment_value, control_value),
        Columns(table, names, False, categorical),
    )
    clusters, batches = labels(table, cluster or subject), labels(table, visit or age)
    visits = Visits.of(table, subject, age, read.complete(names, ~np.isnan(scores) & (clusters >= 0) & (batches >= 0)))
    if len(twice := np.flatnonzero((np.diff(visits.subject) == 0) & (np.diff(visits.age) == 0))):
        raise problem(
            table, f"row {visits.rows[twice[0] + 1] + 1:,} has the {subject!r} and {age!r} of another. Keep one."
        )
    scores, on, clusters, (batches, visits_by) = (
        scores[visits.rows],
        on[visits.rows],
        clusters[visits.rows],
        _batches(batches[visits.rows], visits, visit),
    )
    first, second = (each[~np.isnan(on[visits.pairs()[1]])] for each in visits.pairs())
    if not len(first):
        raise problem(
            table, "no animal has two visits. For single ones, compare the groups (netage cohort frailty groups)."
        )
    ever = np.bincount(visits.subject[second], on[second], visits.subjects)[visits.subject] > 0
    if treatment_value is not None and control_value is None:
        _check_one_control(table, treatment, visits.rows[second][~ever[second]])
    if min(len(np.unique(clusters[second][on[second] == side])) for side in (0, 1)) < _LEAST:
        raise problem(
            table, f"{treatment!r} needs at least {_LEAST} animals on treatment between two visits, and as many off it."
        )

    spans, used = visits.age[second] - visits.age[first], np.isin(np.arange(len(table)), visits.rows)
    occasion = np.unique(np.array([batches[first], batches[second]]), axis=1, return_inverse=True)[1].ravel()
    if occasion.max() >= _MOST_EFFECTS:
        raise problem(table, f"has over {_MOST_EFFECTS:,} distinct pairs of visits. Name coarser ones with --visit.")
    terms = read.design(names, used).matrix(names)[1:, np.argsort(np.argsort(visits.rows))[second]]
    # Without dates, a shift may go with the age or with the visit's number.
    number = np.minimum(_numbers(visits)[first], _MOST_EFFECTS) * (not visit)
    others = np.column_stack(
        [
            *(np.eye(each.max() + 1)[each] for each in (occasion, number)),
            spans,
            scores[first],
            scores[first] * spans,
            (terms * spans).T,
        ]
    )
    force = clustered_slope(scores[second], on[second] * spans, others, clusters[second])
    if force is None or np.isnan(force.p):
        raise problem(
            table,
            f"{treatment!r} cannot be told from the visits and covariates. Visits need animals both on and off it.",
        )

    counts = {
        "subjects": len(np.unique(visits.subject[first])),
        "treated": len(np.unique(visits.subject[ever])),
        "pairs": len(first),
    }
    counts |= {
        "treated_pairs": int(on[second].sum()),
        "dropped": len(table) - len(visits.rows) + len(visits.pairs()[0]) - len(first),
    }
    tables = (
        pd.DataFrame([force._asdict() | counts | {"baseline_p": _baseline_p(scores, visits, ever)}]),
        _course(scores, visits, batches, ever),
    )
    settings = named | {"covariates": names, "treatment_value": as_values(treatment_value), "visits_by": visits_by}
    settings["control_value"] = as_values(control_value)
    record = record_of(table, "".join(checksum(each, each.columns) for each in tables), settings)
    return kept_in(
        out,
        "treatment",
        record,
        _TABLES,
        lambda: TreatmentEffect(dict(zip(_TABLES, tables, strict=True)), record),
        overwrite,
    )


def _on_treatment(table: pd.DataFrame, name: str, treated: Any, control: Any) -> Floats:
    """1 or 0; NaN for a blank, and for another arm."""
    on = flags(table, name, treated, "treatment")
    return on if control is None else np.where((on == 1) | (flags(table, name, control, "control") == 1), on, np.nan)


def _check_one_control(table: pd.DataFrame, name: str, untreated: Ints) -> None:
    if len(others := set(as_levels(cells_of(table, name))[untreated])) > 1:
        raise problem(
            table,
            f"{name!r} also holds {examples(sorted(others), 6)}. Say which are untreated: --control-value "
            "(control_value=).",
        )


def _numbers(visits: Visits) -> Ints:
    return np.asarray(np.arange(len(visits.rows)) - np.searchsorted(visits.subject, visits.subject))


def _batches(given: Ints, visits: Visits, visit: str | None) -> tuple[Ints, str]:
    if visit or np.mean(np.bincount(given)[given] > 2) > 0.5:
        return given, repr(visit) if visit else "age and order"
    return _numbers(visits), "their order"


def _baseline_p(scores: Floats, visits: Visits, ever: Bools) -> float:
    first = np.unique(visits.subject, return_index=True)[1]
    sides = [scores[first][ever[first] == side] for side in (False, True)]
    return (
        float(stats.ttest_ind(*sides, equal_var=False).pvalue)
        if all(len(np.unique(each)) > 1 for each in sides)
        else np.nan
    )


def _course(scores: Floats, visits: Visits, batches: Ints, ever: Bools) -> pd.DataFrame:
    rows = pd.DataFrame({"treated": ever, "age": visits.age, "score": scores}).groupby([ever, batches])
    course = rows.agg(
        treated=("treated", "first"),
        age=("age", "mean"),
        rows=("age", "size"),
        mean=("score", "mean"),
        se=("score", "sem"),
    )
    return course.sort_values(["treated", "age"], ignore_index=True)
