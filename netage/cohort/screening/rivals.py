"""Logistic regression and a small neural network, on the same folds as the Bayesian network."""

from collections.abc import Iterable

import numpy as np

from netage.arrays import Bools, Floats
from netage.cohort.covariates import Columns
from netage.cohort.learning import logistic
from netage.cohort.screening.variables import Variable

_HIDDEN, _DECAY, _EPOCHS = 16, 1.0, 2000


def rival_scores(
    read: Columns, variables: Iterable[Variable], outcome: Floats, training: Bools, held: Bools, seed: int
) -> list[Floats]:
    """Their scores for the held-out rows. They get the mean for a gap."""
    from sklearn.neural_network import MLPClassifier

    terms = np.nan_to_num(np.vstack([_terms(each, read, training) for each in variables]))
    slopes = logistic(terms[:, training], outcome[training])[1:]
    neural = MLPClassifier(
        (_HIDDEN,), alpha=_DECAY, learning_rate_init=0.01, max_iter=_EPOCHS, random_state=seed % 2**32
    )
    neural.fit(terms[:, training].T, outcome[training])
    return [slopes @ terms[:, held], neural.predict_proba(terms[:, held].T)[:, 1]]


def _terms(variable: Variable, read: Columns, training: Bools) -> Floats:
    """A continuous number as it is, and otherwise a term for each state: regression lacks only the interactions."""
    found = read.values[variable.covariate.name]
    if variable.is_binned:
        return variable.covariate.terms_of(found)
    codes = variable.codes(found)
    indicators = np.where(codes < 0, np.nan, codes == np.arange(1, len(variable.states))[:, None])
    return np.asarray(indicators - np.nanmean(indicators[:, training], axis=1, keepdims=True))
