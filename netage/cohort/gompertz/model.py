"""A fitted model of survival, and what it says of new people."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy.special import ndtri

from netage.arrays import Floats
from netage.cohort.covariates import Covariate
from netage.cohort.gompertz.hazard import cumulative_hazard, median_remaining
from netage.cohort.gompertz.posterior import Posterior
from netage.cohort.stored import Array, Model
from netage.cohort.survival import Outcome, checked_horizon, concordance
from netage.cohort.tables import TableLike, as_table
from netage.errors import InputError
from netage.notebook import as_html
from netage.seeds import generator

TAILS = 0.025, 0.975


@dataclass(frozen=True, eq=False, repr=False)
class GompertzFit(Model):
    """The hazard ``α·exp(β·t)``, with ``log α`` and ``β`` linear in standardised covariates.

    Everything is in the table's unit of time.

    Attributes:
        log_likelihood: At `coefficients`.
        waic: From the draws or, for maximum likelihood, from the Laplace approximation. Lower is better.
        rows: How many were used. `dropped` were not, and `missing` counts the gaps by column.
        posterior: After NUTS: ``draws``, ``r_hat``, ``effective_draws``, ``divergences``, ``loo``, and how many
            people are too influential for it (``doubtful``).
    """

    kind: ClassVar[str] = "gompertz"

    outcome: Outcome
    alpha: tuple[Covariate, ...]
    beta: tuple[Covariate, ...]
    estimates: Array
    covariance: Array
    log_likelihood: float
    waic: float
    rows: int
    events: int
    dropped: int
    missing: dict[str, int]
    mean_entry: float
    mean_event_time: float
    longest_time: float
    posterior: Posterior | None

    def __post_init__(self) -> None:
        if self.covariance.shape != self.estimates.shape * 2 or self.estimates.shape != (len(self._terms),):
            raise ValueError("the coefficients do not fit the covariates")

    @property
    def _terms(self) -> list[str]:
        return term_names(self.alpha, self.beta)

    @property
    def coefficients(self) -> "pd.Series[float]":
        """``log_alpha0``, ``alpha:COLUMN``, ``beta0`` and ``beta:COLUMN``, per standard deviation."""
        return pd.Series(self.estimates, pd.Index(self._terms, name="term"), name="estimate", copy=True)

    @property
    def standard_errors(self) -> "pd.Series[float]":
        """After NUTS, the posterior's standard deviations."""
        return pd.Series(np.sqrt(self.covariance.diagonal()), self.coefficients.index, name="se")

    @property
    def table(self) -> pd.DataFrame:
        """Each term's ``estimate``, ``se`` and 95% interval, per standard deviation (``sd``); and ``per_unit``."""
        table = pd.concat([self.coefficients, self.standard_errors], axis=1)
        if self.posterior is None:
            table[["low", "high"]] = self.estimates[:, None] + np.outer(table["se"], ndtri(TAILS))
        else:
            table[["low", "high"]] = np.quantile(self.posterior.draws, TAILS, axis=(0, 1)).T
            table = table.assign(r_hat=self.posterior.r_hat, effective_draws=self.posterior.effective_draws)
        about = [
            row
            for part in (self.alpha, self.beta)
            for row in [
                (np.nan, np.nan, False),
                *((*pair, each.log) for each in part for pair in zip(each.means, each.sds, strict=True)),
            ]
        ]
        table = table.join(pd.DataFrame(about, table.index, ["mean", "sd", "log"]))
        return table.assign(per_unit=table["estimate"] / table["sd"])

    def parameters(self, table: TableLike) -> pd.DataFrame:
        """Each row's ``log_alpha`` and ``beta``; NaN if it lacks a covariate."""
        table = as_table(table)
        encoded = {each.name: each.encode(table) for each in (*self.alpha, *self.beta)}
        alpha, beta = self.design(encoded, len(table))
        found = np.column_stack([self.estimates[: len(alpha)] @ alpha, self.estimates[len(alpha) :] @ beta])
        found[np.isnan(found).any(axis=1)] = np.nan
        return pd.DataFrame(found, table.index, ["log_alpha", "beta"])

    def design(self, encoded: Mapping[str, Floats], rows: int) -> tuple[Floats, Floats]:
        alpha, beta = (
            np.vstack([np.ones(rows), *(encoded[each.name] for each in part)]) for part in (self.alpha, self.beta)
        )
        return alpha, beta

    def survival(self, table: TableLike, times: float | Sequence[float]) -> pd.DataFrame:
        """Rows × times: the chance of no event by then. With delayed entry, for someone who had none on entry."""
        moments, (table, *parts) = _checked_times("times", times), self._people(table)
        log_alpha, beta, entry = (part[:, None] for part in parts)
        exposed = cumulative_hazard(log_alpha, beta, entry, moments)
        return pd.DataFrame(np.exp(-exposed), table.index, pd.Index(moments, name="time"))

    def median_survival(self, table: TableLike) -> "pd.Series[float]":
        """The time at which each row's `survival` is one half. Beyond the follow-up, that is an extrapolation."""
        table, log_alpha, beta, entry = self._people(table)
        return pd.Series(entry + median_remaining(log_alpha, beta, entry), table.index, name="median_survival")

    def risk(self, table: TableLike) -> "pd.Series[float]":
        """One number by which to rank people: their log hazard at the mean time of the events that were fitted."""
        found = self.parameters(table)
        return (found["log_alpha"] + found["beta"] * self.mean_event_time).rename("risk")

    def concordance(self, table: TableLike) -> float:
        """Harrell's C of `risk`, on a table that also has the columns of the outcome."""
        table = as_table(table)
        entry, time, event = self.outcome.read(table)
        return concordance(time, event, self.risk(table), entry=entry)

    def predict(self, table: TableLike, horizon: float) -> "pd.Series[float]":
        """Each row's chance of the event within the horizon from their entry. NaN if that ends beyond the follow-up."""
        table, log_alpha, beta, entry = self._people(table)
        until = entry + checked_horizon(horizon)
        if len(until) and (until > self.longest_time).all():
            raise InputError(
                f"The horizon of {horizon:g} ends beyond the follow-up, {self.longest_time:g}. Shorten it."
            )
        risks = -np.expm1(-cumulative_hazard(log_alpha, beta, entry, until))
        return pd.Series(np.where(until > self.longest_time, np.nan, risks), table.index, name="risk")

    @property
    def inputs(self) -> list[Covariate]:
        return [*self.alpha, *self.beta]

    @property
    def time_unit(self) -> str:
        return f"of the units of {self.outcome.time!r}"

    def _scores(self, table: pd.DataFrame, horizon: float | None) -> pd.DataFrame:
        found, median = self.parameters(table), self.median_survival(table)
        found["median_survival"] = median
        if self.outcome.entry is not None:
            found["median_from_entry"] = median - self.outcome.entries(table)
        found["beyond_follow_up"] = (median > self.longest_time).where(median.notna())
        return found if horizon is None else found.assign(risk=self.predict(table, horizon), horizon=horizon)

    def _people(self, table: TableLike) -> tuple[pd.DataFrame, Floats, Floats, Floats]:
        table = as_table(table)
        log_alpha, beta = self.parameters(table).to_numpy().T
        return table, log_alpha, beta, self.outcome.entries(table)

    def plausible(self, count: int, seed: int) -> Floats:
        """Draws × coefficients, from the posterior or from its normal approximation."""
        random = generator(seed, "coefficients")
        if self.posterior is None:
            return (
                self.estimates
                + random.normal(size=(count, len(self.estimates))) @ np.linalg.cholesky(self.covariance).T
            )
        return np.asarray(random.choice(self.posterior.draws.reshape(-1, len(self.estimates)), count))

    def summary(self) -> str:
        """What was fitted, and the coefficients."""
        return "\n".join(
            [
                *self.notes(),
                "",
                self.table[["estimate", "se", "low", "high", "per_unit"]].to_string(
                    float_format="{:.4g}".format, na_rep=""
                ),
            ]
        )

    def notes(self) -> list[str]:
        worst = sorted(self.missing, key=lambda name: -self.missing[name])[:4]
        gaps = ", ".join(f"{name} {self.missing[name]:,}" for name in worst) + ", ..." * (
            len(self.missing) > len(worst)
        )
        rows = f"{self.rows:,} rows with {self.events:,} events were used."
        rows += f" {self.dropped:,} were dropped for missing values ({gaps})." * bool(self.dropped)
        if (found := self.posterior) is None:
            return [rows, f"Maximum likelihood: log-likelihood {self.log_likelihood:,.2f}, WAIC {self.waic:,.1f}."]
        doubt = f", though {found.doubtful:,} people are too influential for it" * bool(found.doubtful)
        return [
            rows,
            f"NUTS, {len(found.draws)} chains of {found.draws.shape[1]:,}: R-hat at most {found.r_hat.max():.3f}, "
            f"{found.divergences} divergences. WAIC {self.waic:,.1f}; leave-one-out {found.loo:,.1f}{doubt}.",
        ]

    def _repr_html_(self) -> str:
        return as_html(repr(self), self.notes(), self.table.reset_index())

    def __repr__(self) -> str:
        return f"<GompertzFit: {len(self.estimates)} coefficients, {self.rows:,} rows, {self.events:,} events>"


def term_names(alpha: Iterable[Covariate], beta: Iterable[Covariate]) -> list[str]:
    """Those of the coefficients, in their order."""
    parts = (
        [f"{side}:{term}" for each in part for term in each.terms]
        for side, part in {"alpha": alpha, "beta": beta}.items()
    )
    return ["log_alpha0", *next(parts), "beta0", *next(parts)]


def _checked_times(name: str, given: Any) -> Floats:
    times = np.atleast_1d(np.asarray(given, float))
    if times.ndim > 1 or not ((times >= 0) & np.isfinite(times)).all():
        raise InputError(f"{name} must be finite, and not negative.")
    return times
