"""The survival core and the Gompertz model, against quadrature, general optimisers and brute force."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, optimize, special, stats
from statsmodels.duration.hazard_regression import PHReg

import netage
from netage import cohort
from netage.cohort.cox import PartialLikelihood, cox_fit
from netage.cohort.gompertz import posterior, sampling
from netage.cohort.gompertz.hazard import cumulative_hazard, median_remaining, moments
from netage.cohort.survival import FollowUp

MODEL = {"time": "time", "event": "dead", "alpha": ["age", "crp"], "beta": "phosphate"}
RATES = st.one_of(st.floats(-0.5, 0.5), st.floats(-1e-9, 1e-9))
PEOPLE = st.lists(
    st.tuples(st.integers(0, 3), st.integers(1, 4), st.booleans(), st.integers(0, 3)), min_size=1, max_size=30
)


@pytest.fixture(scope="module")
def table():
    table = cohort.simulate_gompertz(people=800, seed=3).table
    table["entry"] = np.random.default_rng(0).uniform(0, 6, len(table))
    return table[table["time"] > table["entry"]]


def standardised(table, *names):
    return [stats.zscore(table[name].to_numpy(), ddof=1) for name in names]


def textbook(table, coefficients):
    """Each person's log-likelihood, for coefficients along the last axis."""
    (age, crp, phosphate), (time, entry, dead) = (
        standardised(table, "age", "crp", "phosphate"),
        table[["time", "entry", "dead"]].to_numpy().T,
    )
    a0, a1, a2, b0, b1 = np.moveaxis(coefficients, -1, 0)[..., None]
    alpha, beta = np.exp(a0 + a1 * age + a2 * crp), b0 + b1 * phosphate
    return dead * (np.log(alpha) + beta * time) - alpha / beta * (np.exp(beta * time) - np.exp(beta * entry))


@given(st.floats(-9, 2), RATES, st.floats(0, 20), st.floats(0, 20))
def test_the_integrals_equal_quadrature_for_any_rate(log_alpha, beta, start, span):
    found = moments(*np.array([[log_alpha], [beta], [start], [start + span]]))[:, 0]
    wanted = [
        integrate.fixed_quad(lambda t, k=k: t**k * np.exp(log_alpha + beta * t), start, start + span, n=40)[0]
        for k in range(3)
    ]
    assert found == pytest.approx(wanted, rel=1e-10, abs=1e-200)


@given(st.floats(-9, 2), RATES, st.floats(0, 20))
def test_half_are_left_at_the_median(log_alpha, beta, start):
    median = median_remaining(log_alpha, beta, start)
    reached = cumulative_hazard(log_alpha, beta, start, start + min(median, 1e15))
    assert reached == pytest.approx(np.log(2)) if np.isfinite(median) else reached <= np.log(2)


def test_the_fit_with_delayed_entry_is_that_of_a_general_optimiser(table):
    fit = cohort.fit_gompertz(table, **MODEL, entry="entry")

    def loss(coefficients):
        return -textbook(table, coefficients).sum()

    best = optimize.minimize(
        loss, [-3, 0, 0, 0.1, 0.01], method="Nelder-Mead", options={"xatol": 1e-8, "fatol": 1e-10, "maxfev": 9999}
    )
    assert (fit.log_likelihood, *fit.coefficients) == pytest.approx((-best.fun, *best.x), abs=1e-6)
    steps = np.eye(5) * 1e-4
    curvature = [
        [sum(s * t * loss(best.x + s * a + t * b) for s in (1, -1) for t in (1, -1)) / 4e-8 for a in steps]
        for b in steps
    ]
    assert fit.covariance == pytest.approx(np.linalg.inv(curvature), rel=1e-2, abs=1e-8)


@pytest.mark.parametrize("unit", [365.25, 1e-3, 3.2e7])
def test_the_unit_of_time_changes_nothing(table, unit):
    other = table.assign(time=table["time"] * unit, entry=table["entry"] * unit)
    years, found = (cohort.fit_gompertz(each, **MODEL, entry="entry") for each in (table, other))
    assert found.median_survival(other).to_numpy() == pytest.approx(unit * years.median_survival(table).to_numpy())
    assert found.survival(other, [9 * unit]).to_numpy() == pytest.approx(years.survival(table, [9]).to_numpy())


def test_a_constant_hazard_gives_a_rate_near_zero():
    time = stats.expon.ppf((np.arange(4000) + 0.5) / 4000, scale=5)
    fit = cohort.fit_gompertz(pd.DataFrame({"t": time, "d": 1}), time="t", event="d")
    assert list(fit.coefficients) == pytest.approx([-np.log(5), 0], abs=2e-3)


def test_predictions_follow_the_textbook_formula(table):
    fit = cohort.fit_gompertz(table, **MODEL, entry="entry")
    wanted = np.exp(textbook(table.assign(time=12, dead=0), fit.estimates))
    assert fit.survival(table, [0, 12]).to_numpy() == pytest.approx(np.column_stack([np.ones(len(table)), wanted]))
    medians = fit.median_survival(table)
    at_median = np.exp(textbook(table.assign(time=medians.clip(upper=1e3), dead=0), fit.estimates))
    assert at_median[medians < 1e3] == pytest.approx(0.5)
    assert (at_median[medians > 1e3] > 0.5).all()
    assert fit.survival(table[medians < 20], 1e6).to_numpy().min() == 0


def test_intervals_cover_the_truth():
    covered = []
    for seed in range(150):
        simulation = cohort.simulate_gompertz("set2", people=1000, seed=seed)
        alpha, beta = (effects[effects != 0] for effects in (simulation.alpha, simulation.beta))
        fit = cohort.fit_gompertz(simulation.table, time="time", event="dead", alpha=alpha.index, beta=beta.index)
        rows = fit.table.dropna(subset="sd")
        covered += list((np.r_[alpha, beta] * rows["sd"]).between(rows["low"], rows["high"]))
    assert np.mean(covered) == pytest.approx(0.95, abs=0.02)


def test_a_category_without_events_is_no_fit(table):
    rare = table.assign(site=np.where((table["dead"] == 0) & (table.index % 9 == 0), "z", "a"))
    with pytest.raises(cohort.ConvergenceError, match="alpha:site=z has no finite estimate"):
        cohort.fit_gompertz(rare, time="time", event="dead", alpha=["age", "site"])


@pytest.mark.parametrize("model", ["alpha_only", "alpha_and_beta"])
def test_fits_equal_the_reference(reference, model):
    folder = reference / "data/cohort/human"
    wanted = pd.read_csv(folder / "gompertz_check_expected.csv").query("model == @model").set_index("term")
    columns = {"alpha": ["zage", "zrdw", "zalbumin", "zsbp"], "beta": ["zcreat", "zrbc"] * (model != "alpha_only")}
    fit = cohort.fit_gompertz(folder / "gompertz_check_input.csv.gz", time="t", event="dead", **columns)
    # The listed log-likelihood of alpha_only is 1.4e-4 above what its own estimates give.
    assert fit.log_likelihood == pytest.approx(wanted["est"]["loglik"], abs=2e-4)
    assert fit.coefficients.to_dict() == pytest.approx(wanted["est"].drop("loglik").to_dict(), abs=1e-5)
    assert fit.standard_errors.to_dict() == pytest.approx(wanted["se"].dropna().to_dict(), rel=1e-4)


def prior_density(prior, alpha, beta):
    """With the scales integrated out: analytically for the own ones, and by quadrature for the global ones."""
    scales = np.exp(np.linspace(-14, 6, 300))[:, None]
    if prior == "lasso":
        both = np.exp(-np.abs(np.hstack([alpha, beta])).sum(axis=1) / scales) / scales**3
        return (stats.halfcauchy.pdf(scales) * scales * both).sum(axis=0)
    return np.prod(
        [
            (
                stats.halfnorm.pdf(scales, scale=10)
                * scales
                * np.prod([special.k0(np.abs(each) / scales / 10) / scales for each in part.T], axis=0)
            ).sum(axis=0)
            for part in (alpha, beta)
        ],
        axis=0,
    )


@pytest.mark.parametrize("prior", posterior.PRIORS)
def test_the_posterior_equals_importance_sampling(table, prior):
    few = table[:90]
    mle, fit = (
        cohort.fit_gompertz(few, **MODEL, entry="entry", **how) for how in ({}, {"inference": "nuts", "prior": prior})
    )
    proposal = stats.multivariate_t(mle.estimates, 1.5 * mle.covariance, df=6, seed=0)
    points = proposal.rvs(30_000)
    with np.errstate(all="ignore"):
        each = textbook(few, points)
    fixed = stats.norm.pdf(points[:, 0], scale=30) * stats.norm.pdf(points[:, 3], scale=10)
    weights = (
        special.softmax(each.sum(axis=1) - proposal.logpdf(points))
        * fixed
        * prior_density(prior, points[:, 1:3], points[:, 4:])
    )
    mean, spread = np.average(points, 0, weights), np.sqrt(np.cov(points.T, aweights=weights).diagonal())
    assert np.abs((mean - mle.estimates) / spread).max() > 0.2  # the prior matters here
    assert np.abs((fit.estimates - mean) / spread).max() < 0.08
    assert fit.standard_errors.to_numpy() == pytest.approx(spread, rel=0.08)
    assert (fit.posterior.draws.shape, fit.posterior.divergences) == ((4, 1000, 5), 0)

    drawn = textbook(few, fit.posterior.draws.reshape(-1, 5))
    assert fit.waic == pytest.approx(-2 * np.sum(np.log(np.exp(drawn).mean(axis=0)) - drawn.var(axis=0, ddof=1)))
    assert fit.posterior.loo == pytest.approx(2 * np.log(np.exp(-drawn).mean(axis=0)).sum(), abs=0.5)
    assert mle.waic == pytest.approx(fit.waic, abs=2)


def test_sampling_is_the_same_on_any_number_of_workers_and_in_any_unit(table):
    few = table[:90]
    first = cohort.fit_gompertz(few, **MODEL, entry="entry", inference="nuts", jobs=1)
    second = cohort.fit_gompertz(
        few.assign(time=few["time"] * 4, entry=few["entry"] * 4), **MODEL, entry="entry", inference="nuts", jobs=2
    )
    assert second.estimates * [1, 1, 1, 4, 4] + [np.log(4), 0, 0, 0, 0] == pytest.approx(first.estimates)


@pytest.mark.parametrize(("apart", "divergences"), [(3, 0), (0, 2)])
def test_chains_that_disagree_or_diverge_give_no_fit(table, monkeypatch, apart, divergences):
    chains = np.random.default_rng(0).normal(size=(4, 500, 5))
    chains[0, :, 2] += apart
    monkeypatch.setattr(sampling, "sample", lambda *_, **__: (chains, divergences))
    with pytest.raises(cohort.ConvergenceError, match="for alpha:crp" if apart else "2 divergences"):
        cohort.fit_gompertz(table, **MODEL, inference="nuts")


@given(PEOPLE)
def test_kaplan_meier_and_concordance_equal_direct_counts(people):
    entry, span, event, risk = np.array(people).T
    time = entry + span
    moments = np.unique(time[event == 1])
    left = [1 - np.sum((time == t) & (event == 1)) / np.sum((entry < t) & (time >= t)) for t in moments]
    assert cohort.kaplan_meier(time, event, entry=entry)["survival"].to_dict() == pytest.approx(
        dict(zip(moments, np.cumprod(left), strict=True))
    )
    pairs = [
        (np.sign(risk[a] - risk[b]) + 1) / 2
        for a in np.flatnonzero(event)
        for b in range(len(time))
        if entry[b] < time[a] and (time[b] > time[a] or (time[b] == time[a] and not event[b]))
    ]
    if pairs:
        assert cohort.concordance(time, event, risk, entry=entry) == pytest.approx(np.mean(pairs))
    else:
        with pytest.raises(netage.InputError, match="no concordance"):
            cohort.concordance(time, event, risk, entry=entry)


def test_cox_regression_with_entry_and_ties_maximises_the_partial_likelihood(table):
    entry, time, event = (
        np.floor(table["entry"].to_numpy()),
        np.ceil(table["time"].to_numpy()),
        table["dead"].to_numpy(),
    )
    (age,) = standardised(table, "age")
    at_risk = (entry < time[event == 1, None]) & (time >= time[event == 1, None])
    best = optimize.minimize_scalar(
        lambda slope: np.sum(np.log(at_risk @ np.exp(slope * age)) - slope * age[event == 1])
    )
    assert cox_fit(age[None], FollowUp(entry, time, event))[0] == pytest.approx([best.x], abs=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_the_partial_likelihood_equals_statsmodels(seed):
    random = np.random.default_rng(seed)
    terms, slopes, event = random.normal(3, 1, (3, 200)), random.normal(size=3), random.integers(2, size=200) * 1.0
    entry = (random.integers(10, size=200) + 0.5) * (seed % 2)
    time = np.ceil(entry) + random.integers(1, 12, size=200)
    wanted = PHReg(time, terms.T, event, entry=entry if seed % 2 else None)
    found = PartialLikelihood(terms, FollowUp(entry, time, event)).at(slopes)
    for own, theirs in zip(found, (wanted.loglike(slopes), wanted.score(slopes), -wanted.hessian(slopes)), strict=True):
        np.testing.assert_allclose(own, theirs, rtol=1e-8)


@pytest.mark.parametrize("extreme", [60, 100])
def test_one_extreme_late_entrant_does_not_wipe_out_the_others(extreme):
    random = np.random.default_rng(0)
    terms, entry = random.normal(size=(1, 300)), random.uniform(40, 80, 300)
    time = entry + random.exponential(10 * np.exp(-2 * terms[0]))
    terms[0, 0], entry[0], time[0] = extreme, 85, 85.001
    at_risk = (entry < time[:, None]) & (time >= time[:, None])
    best = optimize.minimize_scalar(
        lambda slope: np.sum(np.log(at_risk @ np.exp(slope * terms[0])) - slope * terms[0]), bounds=(0, 4)
    )
    assert cox_fit(terms, FollowUp(entry, time, np.ones(300)))[0] == pytest.approx([best.x], abs=1e-4)
