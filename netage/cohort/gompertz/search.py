"""Hill climbing over which columns act on α and on β, by WAIC under the Laplace approximation."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from netage.arrays import Floats, Ints
from netage.cohort.covariates import Design
from netage.cohort.errors import ConvergenceError
from netage.cohort.gompertz.likelihood import Likelihood, Maximum, maximise, rescaled
from netage.cohort.gompertz.model import term_names
from netage.cohort.survival import FollowUp

ALPHA, BETA = SIDES = "alpha", "beta"
_SHORTLIST = 4
_PRICE = 0.5  # of an effect, in WAIC: the smaller of two models that fit about equally is taken


class Effect(NamedTuple):
    """That a column acts on α, or on β."""

    side: str
    column: str


class Candidate(NamedTuple):
    effects: frozenset[Effect]
    maximum: Maximum
    waic: float

    @property
    def cost(self) -> float:
        return self.waic + _PRICE * len(self.effects)


class Search:
    """Models of some of a design's columns, all on the same rows."""

    def __init__(self, design: Design, follow_up: FollowUp) -> None:
        matrix, covariates = design.matrix(design.covariates), design.covariates.values()
        scaled, self._unit = rescaled(follow_up)
        self.everything = Likelihood(matrix, matrix, *scaled)
        self.terms = term_names(covariates, covariates)
        ends = np.cumsum([1, *(len(each.terms) for each in covariates)])
        self.places = {
            Effect(side, name): np.arange(ends[number], ends[number + 1]) + (side == BETA) * len(matrix)
            for side in SIDES
            for number, name in enumerate(design.covariates)
        }

    def _places(self, effects: Iterable[Effect]) -> Ints:
        return np.sort(np.concatenate([[0, len(self.everything.alpha)], *(self.places[each] for each in effects)]))

    def fit(self, effects: Iterable[Effect], near: Candidate | None = None) -> Candidate:
        """The model of these effects. Newton's method starts from one that is `near`."""
        effects, whole = frozenset(effects), self.everything
        places, split = self._places(effects), len(whole.alpha)
        likelihood = whole._replace(
            alpha=whole.alpha[places[places < split]], beta=whole.beta[places[places >= split] - split]
        )
        start = np.zeros(2 * split)
        if near:
            start[self._places(near.effects)] = near.maximum.point.coefficients
        maximum = maximise(likelihood, [self.terms[place] for place in places], start[places] if near else None)
        return Candidate(effects, maximum, maximum.waic(likelihood))

    def change(self, model: Candidate, *effects: Effect) -> Candidate | None:
        """The model with each of these added or removed, unless that one does not converge."""
        try:
            return self.fit(model.effects.symmetric_difference(effects), model)
        except ConvergenceError:
            return None

    def estimates(self, model: Candidate, effect: Effect) -> tuple[Floats, Floats]:
        """Those of the effect's terms, and their standard errors, in the table's unit of time."""
        own = np.searchsorted(self._places(model.effects), self.places[effect])
        errors, unit = np.sqrt(np.linalg.inv(model.maximum.information).diagonal()), self._unit ** (effect.side == BETA)
        return model.maximum.point.coefficients[own] / unit, errors[own] / unit

    def climb(self, model: Candidate) -> Iterator[Candidate]:
        """Each better model in turn. The effects of the first stay, and no single change improves the last."""
        free = [effect for effect in self.places if effect not in model.effects]
        while free:
            promising = self._by_promise(model, free)
            for changes in (promising[:_SHORTLIST], promising[_SHORTLIST:]):
                tried = filter(None, (self.change(model, effect) for effect in changes))
                if (best := min(tried, key=lambda each: each.cost, default=model)).cost < model.cost:
                    break
            else:
                return
            yield (model := best)

    def _by_promise(self, model: Candidate, free: Sequence[Effect]) -> list[Effect]:
        """Best first, as the quadratic approximation has it: by score tests for adding, and Wald's for removing."""
        point, inside = model.maximum.point, self._places(model.effects)
        gradient, information = self.everything.gradient(point), self.everything.information(point)
        covariance = np.linalg.inv(model.maximum.information)
        left = information - information[:, inside] @ covariance @ information[inside]

        def change_of_cost(effect: Effect) -> float:
            own = self.places[effect]
            if effect in model.effects:
                own, values, spread, sign = np.searchsorted(inside, own), point.coefficients, covariance, 1
            else:
                values, spread, sign = gradient, left, -1
            return float(
                sign * (values[own] @ np.linalg.solve(spread[np.ix_(own, own)], values[own]) - 2 * len(own) - _PRICE)
            )

        return sorted(free, key=change_of_cost)
