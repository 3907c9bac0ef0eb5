"""Training BrainAge at some sites: ridge regression from their sums of products, or the network by averaging."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from netage.arrays import Floats
from netage.cohort.clocks.brain import Brain
from netage.cohort.errors import ConvergenceError
from netage.cohort.federated.federation import Federation
from netage.cohort.federated.regression import Moments
from netage.extras import require
from netage.seeds import generator

PENALTIES = np.geomspace(1e-4, 100, 25)  # for each row, on standardised volumes
_RATE, _DECAY = 1e-3, 1e-2


@dataclass
class Trainer:
    """A model is trained without one part of the people, on whom it is tested; or, for a `part` of None, on all."""

    federation: Federation
    blank: Brain
    age: str
    age_range: tuple[float, float] | None
    folds: int
    rounds: int
    epochs: int
    seed: int
    history: list[tuple[Any, ...]] = field(default_factory=list)
    _moments: dict[str, list[Moments]] = field(default_factory=dict)

    def rows(self, parts: Iterable[int], **more: Any) -> dict[str, Any]:
        return {"folds": self.folds, "parts": list(parts), "seed": self.seed, **more}

    def _training(self, parts: Iterable[int], **more: Any) -> dict[str, Any]:
        return self.rows(parts, within=self.within, **more)

    @property
    def within(self) -> Any:
        return self.age_range and [self.age, *self.age_range]

    def smallest_parts(self) -> dict[str, Any]:
        if self.blank.image:
            return {"the set that validates the network": self._training(range(1, self.folds), validating=True)}
        return {f"part {part + 1} of {self.folds}": self._training([part]) for part in range(self.folds)}

    def fit(self, name: str, sites: Sequence[str], part: int | None) -> Brain:
        parts = [each for each in range(self.folds) if each != part]
        return self._network(name, sites, parts, part) if self.blank.image else self._ridge(sites, parts)

    def _ridge(self, sites: Sequence[str], parts: list[int]) -> Brain:
        """The penalty is the one that does best when each of these parts is left out in turn."""
        terms: list[Any] = [(name, []) for name in (self.age, *self.blank.volumes)] + [
            (self.blank.sex, self.blank.sexes)
        ] * bool(self.blank.sex)
        groups = [self._training([part]) for part in range(self.folds)]
        new = [site for site in sites if site not in self._moments]
        for site, found in self.federation.ask(
            "cross_products", new, terms=terms, groups=groups, scores={}, once_each=False
        ).items():
            self._moments[site] = [Moments.pooled([each]) for each in found["groups"]]
        by_part = {part: Moments.pooled(self._moments[site][part] for site in sites) for part in parts}
        errors = sum(
            _errors(Moments.pooled(by_part[each] for each in parts if each != part), by_part[part]) for part in parts
        )
        whole = Moments.pooled(by_part.values())
        slopes = ridge_slopes(whole)[np.argmin(errors)]
        pull = float(slopes @ whole.products[1:, 0] / whole.products[0, 0])
        weights = {
            "slopes": np.append(slopes, [0] * (self.blank.sex is None)),
            "penalty": PENALTIES[[np.argmin(errors)]],
        }
        centre = float(whole.means[0] - slopes @ whole.means[1:])
        return replace(self.blank, centre=centre, weights=weights, bias=(float(whole.means[0] * (1 - pull)), pull))

    def _network(self, name: str, sites: Sequence[str], parts: list[int], part: int | None) -> Brain:
        """Each site's update counts by its number of scans. The round that validates best is kept."""
        require("The 3-D network", "jax", "optax")
        from netage.cohort.clocks.convolution import new_weights

        training, validating = (self._training(parts, validating=each) for each in (False, True))
        typical = self.blank.usual[self.age]  # any centre and spread would do, if they are of about the right size
        model = replace(self.blank, centre=typical, spread=typical / 5, weights=new_weights(self.seed))
        best, least = model, np.inf
        for number in range(self.rounds):
            seed = int(generator(self.seed, "round", number).integers(2**62))
            how = {"age": self.age, "rows": training, "seed": seed}
            pace = {"epochs": self.epochs, "rate": _RATE / (1 + _DECAY * number)}
            # Statistics from before the averaging do not fit the averaged weights, and can put every age decades off.
            for task, arguments in {"train_network": how | pace, "network_statistics": how}.items():
                updates = self.federation.ask(task, sites, model=asdict(model), **arguments)
                model = replace(model, weights=model.weights | averaged(updates.values()))
            if not all(np.isfinite(each).all() for each in model.weights.values()):
                raise ConvergenceError(
                    "The network's weights are no longer finite. Look for extreme values in the images."
                )
            found = self.federation.ask(
                "accuracy", sites, models=[asdict(model)], rows=[validating], age=self.age, seed=self.seed
            ).values()
            mse, mae = (
                float(np.average([each[error] for each in found], weights=[each["scans"] for each in found]))
                for error in ("mse", "mae")
            )
            best, least = (model, mse) if mse < least else (best, least)
            self.history.append((name, (part or 0) + 1, number + 1, mae, mse))
            logging.getLogger("netage").info(
                "%s, round %d of %d: validation MAE %.2f", name, number + 1, self.rounds, mae
            )
        return replace(best, bias=self._bias(best, sites, self._training(parts)))

    def _bias(self, model: Brain, sites: Sequence[str], rows: dict[str, Any]) -> tuple[float, float]:
        scores = {"predicted age": {"kind": "brainage", "models": [asdict(model)], "rows": [rows]}}
        found = self.federation.ask(
            "cross_products",
            sites,
            terms=[(self.age, []), ("predicted age", [])],
            groups=[rows],
            scores=scores,
            once_each=False,
        )
        whole = Moments.pooled(each["groups"][0] for each in found.values())
        slope = float(whole.products[0, 1] / whole.products[0, 0])
        return float(whole.means[1] - slope * whole.means[0]), slope


def averaged(updates: Iterable[dict[str, Any]]) -> dict[str, Floats]:
    listed = list(updates)
    counts = [each["count"] for each in listed]
    return {
        name: np.average([each["weights"][name] for each in listed], 0, counts).astype(np.float32)
        for name in listed[0]["weights"]
    }


def ridge_slopes(moments: Moments) -> Floats:
    """`PENALTIES` × the slopes of the first term on the others."""
    sds = np.where(moments.sds[1:] > 0, moments.sds[1:], np.inf)
    sizes, axes = np.linalg.eigh(moments.products[1:, 1:] / np.outer(sds, sds))
    return np.asarray(
        (moments.products[1:, 0] / sds @ axes) / (sizes + moments.rows * PENALTIES[:, None]) @ axes.T / sds
    )


def _errors(training: Moments, test: Moments) -> Floats:
    """For each penalty, the sum of squared errors."""
    residual = np.column_stack([np.ones(len(PENALTIES)), -ridge_slopes(training)])
    return np.asarray(
        ((residual @ test.products) * residual).sum(axis=1)
        + test.rows * (residual @ (test.means - training.means)) ** 2
    )
