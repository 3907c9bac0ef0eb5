"""The whole study: BrainAge across sites, beside the metabolomic scores, and against survival."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from netage.cohort.clocks.brain import Brain
from netage.cohort.clocks.coefficients import age_weights, health_weights
from netage.cohort.columns import Names, listed
from netage.cohort.federated import relations
from netage.cohort.federated.federation import Sites, as_federation
from netage.cohort.federated.harmony import Survey
from netage.cohort.federated.model import FEDERATED, STRATIFIED, FederatedStudy
from netage.cohort.federated.relations import BRAIN, BRAIN_GAP, METABOAGE, METABOAGE_GAP, Relations
from netage.cohort.federated.training import Trainer
from netage.cohort.folder import checksum, kept_in, record_of
from netage.cohort.tables import TableLike
from netage.errors import InputError, chosen, whole_number
from netage.io.files import FilePath
from netage.seeds import checked_seed

_ACCURACY = {"model": str, "site": str, "held_out": bool, "people": int, "scans": int}
_ACCURACY |= dict.fromkeys(("mae", "low", "high", "corrected_mae", "mean_gap"), float)
_TABLES: dict[str, Mapping[str, type]] = {
    "accuracy": _ACCURACY,
    "rounds": {"model": str, "fold": int, "round": int, "mae": float, "mse": float},
    "association": relations.ASSOCIATION,
    "survival": relations.SURVIVAL,
    "curves": relations.CURVES,
}

_LEFT_OUT = {
    "scan": "Rows without an age, a sex, or the image or a volume",
    "covariate": "Rows that lack a covariate, and so serve BrainAge alone",
    "company": "Rows left out of everything, since so few are in just the same analyses that sums would give them away",
}


def federated_study(
    sites: Sites,
    *,
    image: str | None = None,
    volumes: Names = (),
    age: str = "age",
    sex: str | None = "sex",
    hold_out: Names = (),
    age_range: tuple[float, float] | None = None,
    metaboage: TableLike | None = None,
    metabohealth: TableLike | None = None,
    covariates: Names = (),
    further_covariates: Names = (),
    categorical: Names = (),
    may_differ: Names = (),
    events: Mapping[str, str] | None = None,
    folds: int = 3,
    cross_validate: bool | None = None,
    local: bool = True,
    rounds: int = 20,
    epochs: int = 3,
    seed: int = 0,
    out: FilePath | None = None,
    overwrite: bool = False,
) -> FederatedStudy:
    """Train BrainAge across sites, and relate it to MetaboAge, MetaboHealth and survival. No site sends a row.

    Args:
        sites, categorical, may_differ: As for `federated_regression`. Each site has a row for each scan.
        image: The column with each scan's NIfTI file, for the 3-D network. Or give `volumes`, for ridge regression.
        hold_out: Sites that only test.
        age_range: Train only on these ages, such as those that all sites have.
        metaboage, metabohealth: The files of their coefficients. Given those, sites need Nightingale's columns.
        covariates: Beside age and sex; the paper's are diabetes and the lag between blood and scan.
        further_covariates: For the fullest models; the paper's are BMI and education.
        events: For Cox models, each event's column with that of its time, as in ``{"dead": "years"}``.
        folds: Into so many parts each site's people are split. The first is the test set.
        cross_validate: Test on every part in turn. By default ridge regression does, and the network does not.
        local: Also train a model at each site alone, to compare.
        rounds, epochs: The network is averaged so many times, after so many epochs at each site.
        out: A folder for the tables, the model and the report. A run that was stopped goes on from what is in it.
    """
    federation, events = as_federation(sites), dict(events or {})
    volumes, basic, further = listed(volumes), [*filter(None, [sex]), *listed(covariates)], listed(further_covariates)
    if bool(image) == bool(volumes):
        raise InputError("Give either the column of images, or the columns of regional volumes.")
    held = chosen("site", listed(hold_out), federation.names) if hold_out else ()
    if set(held) == set(federation.names) or {FEDERATED, STRATIFIED}.intersection(federation.names):
        raise InputError(f"One site at least must train, and none may be called {FEDERATED} or {STRATIFIED}.")
    if len({age, *volumes, *basic, *further}) < 1 + len(volumes + basic + further):
        raise InputError("A column can have only one role: age, sex, a volume or a covariate.")
    if age_range is not None and not age_range[0] < age_range[1]:
        raise InputError("age_range must be the lowest age, and then the highest.")
    counts: dict[str, Any] = {
        "folds": whole_number("folds", folds, 3, 20),
        "rounds": whole_number("rounds", rounds, 1, 1000),
    }
    counts |= {"epochs": whole_number("epochs", epochs, 1, 100), "seed": checked_seed(seed)}
    weights = (
        None if metaboage is None else age_weights(metaboage),
        None if metabohealth is None else health_weights(metabohealth),
    )
    settings: dict[str, Any] = {
        "sites": federation.names,
        "hold_out": held,
        "image": image,
        "volumes": volumes,
        "age": age,
        "sex": sex,
        **counts,
    }
    settings |= {
        "age_range": age_range,
        "basic": basic,
        "further": further,
        "categorical": listed(categorical),
        "events": events,
    }
    settings |= {"cross_validate": not image if cross_validate is None else cross_validate, "local": local}
    data = repr(federation.greet()) + "/".join("" if each is None else checksum(each, each.columns) for each in weights)
    record = record_of(pd.DataFrame(), data, settings)

    def make() -> FederatedStudy:
        named = [age, *volumes, *basic, *further, *events.values()]
        survey = Survey.of(
            federation, named, [*filter(None, [sex]), *listed(categorical)], listed(may_differ), image, events
        )
        usual = survey.typical([age, *volumes]) | (survey.usual_image(image) if image else {})
        sexes = survey.terms([sex])[0][1] if sex else []
        if sex and len(sexes) != 2:
            raise InputError(f"{sex!r} must have the same two values at all sites, and has {', '.join(sexes)}.")
        terms = [survey.terms(each) for each in ([age], basic, further)]
        followed = {event: survey.following(event, time) for event, time in events.items()}
        scores, notes = relations.metabolomic_scores(federation, *weights)
        trainer = Trainer(federation, Brain(image, tuple(volumes), sex, tuple(sexes), usual), age, age_range, **counts)
        second = next(iter(scores), None)
        plan = {"covariates": terms[1] + terms[2], "scores": scores, "second": second}
        notes += _settle(trainer, plan, followed, record["settings"])
        scores = relations.standardised(federation, scores)
        brain, tested, accuracy = _brain_age(trainer, record["settings"])
        gaps = {
            name: {"kind": "gap", "of": of, "age": age}
            for name, of in {BRAIN_GAP: BRAIN, METABOAGE_GAP: METABOAGE}.items()
        }
        by_site = {site: scores | gaps | {BRAIN: {"kind": BRAIN, **own}} for site, own in tested.items()}
        related = Relations(federation, by_site, terms[0], terms[1], terms[2], notes)
        found = {"accuracy": accuracy, "rounds": trainer.history, "survival": [], "curves": []}
        found["association"] = [row for name in scores for row in related.association(name)]
        for event, time in events.items():
            fits, curves = related.survival(
                event, time, followed[event], METABOAGE_GAP if second == METABOAGE else second
            )
            found |= {"survival": found["survival"] + fits, "curves": found["curves"] + curves}
        tables = {name: pd.DataFrame(found[name], columns=list(types)).astype(types) for name, types in _TABLES.items()}
        return FederatedStudy(brain, tuple(notes), tables, record)

    def keep_answers(work: Path) -> None:
        federation.work = work

    try:
        return kept_in(out, "federated", record, _TABLES, make, overwrite, keep_answers)
    finally:
        federation.work, federation.plans = None, {}


def _settle(
    trainer: Trainer, plan: dict[str, Any], followed: Mapping[str, list[str]], settings: Mapping[str, Any]
) -> Iterator[str]:
    """Fix each site's rows before any training, and say who is left out."""
    plan = plan | {"brain": asdict(trainer.blank), "age": trainer.age, "within": trainer.within}
    asked = {}
    for site in settings["sites"]:
        held = site in settings["hold_out"]
        trainer.federation.plans[site] = plan | {
            "tested": {} if held or settings["cross_validate"] else trainer.rows([0]),
            "events": {event: time for event, time in settings["events"].items() if site in followed[event]},
        }
        asked[site] = {"parts": {} if held else trainer.smallest_parts()}
    found = trainer.federation.ask_each("attendance", asked)
    for name, words in _LEFT_OUT.items():
        if counts := [f"{each[name]:,} of {each['rows']:,} at {site}" for site, each in found.items() if each[name]]:
            yield f"{words}: {', '.join(counts)}."
    if unnamed := [site for site, each in found.items() if not each["named"]]:
        yield f"No column names people at {', '.join(unnamed)}, so each row there counts as one. See --subject."


def _brain_age(trainer: Trainer, settings: Mapping[str, Any]) -> tuple[Brain, dict[str, Any], list[Any]]:
    """The model to keep; for each site, the federated models with the rows that they never saw; and the accuracies."""
    training = [site for site in settings["sites"] if site not in settings["hold_out"]]
    groups = {FEDERATED: training} | {site: [site] for site in training if settings["local"] and len(training) > 1}
    parts, rows, kept = range(trainer.folds if settings["cross_validate"] else 1), list[Any](), []
    for name, sites in groups.items():
        models = [trainer.fit(name, sites, part) for part in parts]
        final = models[0] if settings["image"] else trainer.fit(name, sites, None)
        own = {"models": list(map(asdict, models)), "rows": [trainer.rows([part]) for part in parts]}
        tested = {
            site: own if site in training else {"models": [asdict(final)], "rows": [{}]} for site in settings["sites"]
        }
        rows += _accuracy(trainer, name, tested, training)
        kept.append((final, tested))
    return *kept[0], rows


def _accuracy(trainer: Trainer, name: str, tested: Mapping[str, Any], training: list[str]) -> Iterator[dict[str, Any]]:
    found = trainer.federation.ask_each(
        "accuracy", {site: own | {"age": trainer.age, "seed": trainer.seed} for site, own in tested.items()}
    )
    return ({"model": name, "site": site, "held_out": site not in training, **each} for site, each in found.items())
