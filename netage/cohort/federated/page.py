"""The report of a federated study."""

from functools import partial

import numpy as np
import pandas as pd

from netage.cohort.federated.model import FEDERATED, FederatedStudy
from netage.cohort.federated.relations import BRAIN, BRAIN_GAP, METABOAGE_GAP, METABOHEALTH
from netage.report.rendering import Section, figure


def sections(study: FederatedStudy) -> list[Section]:
    from netage.cohort import plot
    from netage.plot.catalogue import Entry

    tables, settings = study.tables, study.record["settings"]
    accuracy = tables["accuracy"].assign(shown=_intervals(tables["accuracy"], "mae", ".1f"))
    by_model = accuracy.pivot(index="site", columns="model", values="shown")[accuracy["model"].unique()]
    by_model["federated, without the age bias"] = (
        accuracy[accuracy["model"] == FEDERATED].set_index("site")["corrected_mae"].round(1)
    )
    kind = "the 3-D network" if settings["image"] else f"ridge regression on {len(settings['volumes']):,} volumes"
    tested = (
        "each part of the people in turn" if settings["cross_validate"] else f"one in {settings['folds']} of the people"
    )
    association = tables["association"][tables["association"]["term"] == BRAIN]
    survival = tables["survival"][tables["survival"]["term"].isin([BRAIN_GAP, METABOAGE_GAP, METABOHEALTH])]
    ratios = survival.assign(**{name: np.exp(survival[name]) for name in ("estimate", "low", "high")})
    curves = [
        Entry(
            "",
            "",
            "At that site's first and third quartiles, and the mean of the covariates.",
            partial(plot.gap_curves, study, event, site),
        )
        for event, site in tables["curves"][["event", "site"]].drop_duplicates().to_numpy()
    ]
    rounds = [Entry("", "", "The round with the least squared error is kept.", partial(plot.training_rounds, study))]
    found = {
        "accuracy": Section(
            "BrainAge",
            f"The mean absolute error of {kind} at each site, with its 95% interval; each column is a model. It is "
            f"tested on {tested}, and on everyone at a site that is held out. Correcting the age bias uses each "
            "person's true age, so that figure flatters the model.",
            by_model.reset_index(),
            rounds * bool(len(tables["rounds"])),
        ),
        "association": Section(
            "Association",
            "The slope of each score on BrainAge, in standard deviations. Without age among the covariates, much of "
            "it is age. Sites are pooled, so a difference between their instruments would count too.",
            association[["outcome", "covariates"]].assign(
                slope=_intervals(association, "estimate", ".3f"), p=association["p"].map(figure)
            ),
        ),
        "survival": Section(
            "Survival",
            "Hazard ratios for a year of each gap, or a unit of MetaboHealth. The site 'all' is stratified across "
            "sites.",
            survival[["event", "site", "covariates", "term", "events"]].assign(
                ratio=_intervals(ratios, "estimate", ".3f"), p=survival["p"].map(figure)
            ),
            curves,
        ),
    }
    who = Section("People", " ".join([f"The sites were {', '.join(settings['sites'])}.", *study.notes]))
    return [*(section for name, section in found.items() if len(tables[name])), who]


def _intervals(table: pd.DataFrame, column: str, form: str) -> list[str]:
    return [
        f"{value:{form}} ({low:{form}} to {high:{form}})"
        for value, low, high in table[[column, "low", "high"]].to_numpy()
    ]
