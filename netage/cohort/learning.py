"""What the models that predict share: folds, regression, and the area under the ROC curve."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np

from netage.arrays import Bools, Floats, Ints
from netage.errors import InputError, whole_number
from netage.extras import require
from netage.parallel import run_tasks
from netage.progress import track
from netage.seeds import generator

Outcome = TypeVar("Outcome")
_MOST_FOLDS = 100


def check_installed() -> None:
    require("This model", "sklearn", "opt_einsum", "arviz_stats")


def checked_folds(folds: int) -> int:
    if whole_number("folds", folds, 0, _MOST_FOLDS) == 1:
        raise InputError("folds must be 2 or more, or 0 for no cross-validation.")
    return int(folds)


def split(classes: Floats | Ints, folds: int, seed: int, *purpose: object) -> list[Bools]:
    """The rows of each fold, with each class dealt out evenly."""
    order = np.lexsort((generator(seed, "folds", *purpose).random(len(classes)), classes))
    return [np.argsort(order) % folds == fold for fold in range(folds)]


def in_folds(
    task: Callable[..., Outcome], shared: tuple[Any, ...], folds: list[Bools], progress: bool
) -> Iterator[Outcome]:
    """``task(*shared, held_out)`` for each."""
    try:
        found = run_tasks(task, ((held,) for held in folds), shared)
        yield from track(found, len(folds), "held-out folds", show=progress and bool(folds))
    except InputError as error:
        raise InputError(f"In cross-validation, which --folds 0 skips: {error}") from None


def logistic(terms: Floats, outcome: Floats, *, weights: Floats | None = None, sd: float = 10) -> Floats:
    """The intercept and the slopes, for terms × rows. Each slope has a normal prior, which keeps it finite."""
    from sklearn.linear_model import LogisticRegression

    if not len(terms):
        share = np.average(outcome, weights=weights)
        return np.log([share / (1 - share)])
    # The default penalty is a prior of sd 1. Its option changes name between releases, so the weights set it.
    scaled = sd**2 * (np.ones(len(outcome)) if weights is None else weights)
    fitted = LogisticRegression(solver="newton-cholesky", tol=1e-8).fit(terms.T, outcome, scaled)
    return np.append(fitted.intercept_, fitted.coef_)


def auc(outcome: Floats | Bools, scores: Floats) -> float:
    """The chance that a case scores above a control, with ties as half.

    >>> auc(np.array([0, 0, 1, 1]), np.array([1, 3, 3, 4]))
    0.875
    """
    ranks = np.unique(scores.round(12), return_inverse=True)[1]
    return weighted_auc(ranks, outcome * 1.0, 1.0 - outcome)


def weighted_auc(ranks: Ints, cases: Floats, controls: Floats) -> float:
    """The same, where each row has a weight as a case and one as a control. NaN without both."""
    above, below = (np.bincount(ranks, weights) for weights in (cases, controls))
    pairs = above.sum() * below.sum()
    return float(above @ (np.cumsum(below) - below / 2) / pairs) if pairs else np.nan
