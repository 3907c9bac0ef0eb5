"""Table 1 of Sethi and Melamud (2022): how well each method finds the markers that act on survival.

python scripts/gompertz_table1.py [--replicates 100] [--people 5000] [--method hill-climbing] [--first-seed 0]
"""

import argparse

import pandas as pd

from netage import cohort

METHODS = ["univariate", "hill-climbing", "lasso"]


def outcomes(design, method, people, seed):
    simulation = cohort.simulate_gompertz(design, people=people, seed=seed)
    chosen = cohort.select_markers(simulation.table, time="time", event="dead", method=method, seed=seed)
    markers = simulation.alpha.index
    true = {"alpha": simulation.alpha != 0, "beta": simulation.beta != 0}
    found = {"alpha": markers.isin(chosen.alpha), "beta": markers.isin(chosen.beta)}
    for each in (true, found):
        each["either"] = each["alpha"] | each["beta"]
    for side in true:
        yield pd.DataFrame({"acts on": side, "set": design, "method": method, "true": true[side], "found": found[side]})


def accuracy(rows):
    true, found = rows["true"], rows["found"]
    right = true == found
    return pd.Series(
        {
            "sensitivity": right[true].mean(),
            "specificity": right[~true].mean(),
            "PPV": right[found].mean(),
            "NPV": right[~found].mean(),
        }
    )


def table(replicates=100, people=5000, method=METHODS, first_seed=0):
    rows = pd.concat(
        part
        for design in ("set1", "set2")
        for each in method
        for seed in range(first_seed, first_seed + replicates)
        for part in outcomes(design, each, people, seed)
    )
    by_row = rows.groupby(["acts on", "set", "method"], sort=False)[["true", "found"]].apply(accuracy)
    return by_row.loc[["alpha", "beta", "either"]]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, argument_default=argparse.SUPPRESS)
    for option in ("--replicates", "--people", "--first-seed"):
        parser.add_argument(option, type=int)
    parser.add_argument("--method", choices=METHODS, action="append")
    print(table(**vars(parser.parse_args())).to_string(float_format="{:.3f}".format))
