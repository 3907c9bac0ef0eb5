"""The simulations of the three risk models, beside their rivals.

python scripts/risk_simulations.py [snps | clustered-snps | screening | risk]
"""

import sys
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import netage
from netage import cohort
from netage.cohort.learning import logistic

REPLICATES = 10


def lasso_scores(values, cases):
    """How early each SNP enters the LASSO's path, and then the pull on it at the path's end."""
    entered = np.zeros(values.shape[1])
    weakest = 1 / np.abs((cases - cases.mean()) @ values).max()
    for price in weakest * np.geomspace(1.01, 15, 30):
        fitted = LogisticRegression(l1_ratio=1, solver="liblinear", random_state=0)
        fitted.fit(values, cases, np.full(len(cases), price))
        entered += fitted.coef_[0] != 0
    pull = np.abs((cases - fitted.predict_proba(values)[:, 1]) @ values) * price
    return entered + pull / 2 + np.abs(fitted.coef_[0]) / 100


def stepwise_scores(values, cases):
    """The order of entry in forward selection by score tests, to p = 0.001; and then the last tests."""
    chosen = []
    while True:
        design = np.column_stack([np.ones(len(cases)), values[:, chosen]])
        chances = expit(design @ logistic(values[:, chosen].T, cases))
        weights = chances * (1 - chances)
        shared = values.T @ (design * weights[:, None])
        left = weights @ values**2 - (shared * np.linalg.solve(design.T * weights @ design, shared.T).T).sum(axis=1)
        tests = ((cases - chances) @ values) ** 2 / np.maximum(left, 1e-6)
        tests[chosen] = 0
        if tests.max() < stats.chi2.isf(0.001, 1):
            tests[chosen] = 1000 - np.arange(len(chosen))
            return tests
        chosen.append(tests.argmax())


def snp_aucs(explained, seed, **size):
    """How well each method ranks the causal SNPs."""
    made, random = cohort.simulate_snps(explained=explained, seed=seed, **size), np.random.default_rng(seed)
    names, cases, genes = made.snp_genes["snp"], made.table["case"].to_numpy(), made.network.genes
    shuffled = netage.read_network(made.network.edges.replace(dict(zip(genes, random.permutation(genes), strict=True))))
    priors = {
        "network": {"snp_genes": made.snp_genes, "network": made.network},
        "shuffled network": {"snp_genes": made.snp_genes, "network": shuffled},
        "no genes": {},
    }
    scores = {
        name: cohort.select_snps(made.table, folds=0, draws=1000, **prior)
        .tables["snps"]
        .set_index("snp")["probability"]
        .reindex(names, fill_value=0)
        for name, prior in priors.items()
    }
    values = stats.zscore(made.table[names].to_numpy(float))
    scores |= {"LASSO": lasso_scores(values, cases), "stepwise": stepwise_scores(values, cases)}
    return {name: roc_auc_score(names.isin(made.causal), each) for name, each in scores.items()}


def screening_aucs(design, seed, people=1000):
    table = cohort.simulate_screening(design, people=people, seed=seed)
    return (
        cohort.fit_screening(table, outcome="disease", predictors=table.columns[:-1])
        .tables["validation"]
        .iloc[:, 1:]
        .mean()
    )


def risk_errors(incidence, seed):
    """On a second cohort: expected over truly expected cases, and the mean error of a person's risk."""
    made, others = (cohort.simulate_risks(incidence=incidence, seed=each) for each in (seed, seed + 1000))
    found = {}
    for method in ("network", "logistic", "cox"):
        model = cohort.fit_absolute_risk(
            made.table, time="time", cause="cause", predictors=made.table.columns[:5], method=method
        )
        risks = model.predict(others.table, 5)
        found |= {
            f"{method} E/O": risks.sum() / others.risk(5).sum(),
            f"{method} error": (risks - others.risk(5)).abs().mean(),
        }
    return found


STUDIES = {
    "snps": (snp_aucs, [0.3, 0.5, 0.7]),
    "clustered-snps": (partial(snp_aucs, each=3), [0.3, 0.5, 0.7]),
    "screening": (screening_aucs, ["independent", "unrelated", "chain", "wheel", "regular", "logistic"]),
    "risk": (risk_errors, [0.003, 0.01, 0.03]),
}

if __name__ == "__main__":
    for name in sys.argv[1:] or STUDIES:
        study, settings = STUDIES[name]
        draws = {setting: pd.DataFrame([study(setting, seed) for seed in range(REPLICATES)]) for setting in settings}
        print(f"{name}: means of {REPLICATES} replicates")
        print(
            pd.DataFrame({setting: each.mean() for setting, each in draws.items()}).T.round(3).to_string(),
            end="\n\n",
            flush=True,
        )
