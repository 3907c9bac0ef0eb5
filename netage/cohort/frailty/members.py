"""Learning the score: as the mean of several networks, or as the first principal component."""

from dataclasses import replace

import numpy as np
import pandas as pd

from netage.arrays import Bools, Floats, Ints
from netage.cohort.errors import ConvergenceError
from netage.cohort.frailty.autoencoder import decode, encode
from netage.cohort.frailty.model import Member
from netage.cohort.frailty.visits import Visits
from netage.cohort.learning import split
from netage.parallel import run_tasks
from netage.progress import track

MEMBERS = 5
VALIDATION = {
    "fold": int,
    "subjects": int,
    "pairs": int,
    "reconstruction": float,
    "next_visit": float,
    "agreement": float,
}
_LEAST_AGREEMENT, _CLEAR = 0.5, 2


def networks(
    features: Floats, visits: Visits, steps: int, seed: int, progress: bool
) -> tuple[list[Member], Floats, pd.DataFrame]:
    """The members, each row's score by the one that never saw its subject, and how each does on those subjects."""
    from netage.cohort.frailty.training import train

    first, second = visits.pairs()
    followed = np.bincount(visits.subject[first], minlength=visits.subjects) > 0
    folds = [held[visits.subject] for held in split(followed * 1, MEMBERS, seed, "subjects")]
    intervals = (visits.age[second] - visits.age[first]) / np.median(visits.age[second] - visits.age[first])
    tasks = (
        (np.flatnonzero(~held), first[~held[first]], intervals[~held[first]], steps, seed, number)
        for number, held in enumerate(folds)
    )
    trained = list(track(run_tasks(train, tasks, (features,)), MEMBERS, "networks", show=progress))
    members = [_standardised(Member(tuple(each.encoder), each.projector, 0), features) for each in trained]
    scores = np.array([member(features) for member in members])
    if not np.isfinite(scores).all():
        raise ConvergenceError("Training did not converge. Look for extreme values among the features.")
    signs = np.sign(np.linalg.eigh(np.corrcoef(scores))[1][:, -1])
    signs *= np.copysign(1, _rise(signs @ scores, visits))
    scores, rows = signs[:, None] * scores, []
    for number, (weights, own, held) in enumerate(zip(trained, scores, folds, strict=True), 1):
        error = decode(weights.decoder, encode(weights.encoder, features[held])) - features[held]
        pairs, agreement = first[held[first]], np.corrcoef(own, scores.sum(axis=0) - own)[0, 1]
        found = (
            1 - (error**2).sum() / (features[held] ** 2).sum(),
            np.corrcoef(own[pairs], own[pairs + 1])[0, 1],
            agreement,
        )
        rows.append((number, len(np.unique(visits.subject[held])), len(pairs), *found))
    validation = pd.DataFrame(rows, columns=list(VALIDATION)).astype(VALIDATION)
    if validation["agreement"].median() < _LEAST_AGREEMENT:
        raise ConvergenceError(
            f"The networks did not agree on a score (correlation {validation['agreement'].median():.2f}), so the "
            'features may share no slow change. The linear baseline (method="linear", --method linear) needs none.'
        )
    _sign(scores.sum(axis=0), visits)
    spread = scores.sum(axis=0).std()
    return (
        [_scaled(member, sign / spread) for member, sign in zip(members, signs, strict=True)],
        (scores * folds).sum(axis=0),
        validation,
    )


def first_component(features: Floats, visits: Visits, strains: Ints | None) -> Member:
    """With strains, each one's mean at its earliest age is taken off before the axis is found."""
    corrected = features.copy()
    for own in () if strains is None else (strains == strain for strain in np.unique(strains)):
        corrected[own] -= features[_earliest(own, visits)].mean(axis=0)
    spread = np.maximum(corrected.std(axis=0), 1e-9)
    axis = np.linalg.eigh(np.atleast_2d(np.cov((corrected / spread).T)))[1][:, -1] / spread
    return _scaled(_standardised(Member((), axis, 0), features), _sign(corrected @ axis, visits))


def _earliest(own: Bools, visits: Visits) -> Bools:
    return np.asarray(own & (visits.age == visits.age[own].min()))


def _rise(scores: Floats, visits: Visits) -> float:
    """The evidence that it rises, as a z: from visit to visit and with age together, each subject counting once."""
    first, second = visits.pairs()
    within = np.bincount(visits.subject[first], scores[second] - scores[first])
    across = np.bincount(visits.subject, (scores - scores.mean()) * (visits.age - visits.age.mean()))
    return float(sum(each.sum() / (np.linalg.norm(each) or 1) for each in (within, across)))


def _sign(scores: Floats, visits: Visits) -> float:
    if abs(rise := _rise(scores, visits)) < _CLEAR:
        raise ConvergenceError("The score does not clearly change with age, so nothing says which way is frailer.")
    return float(np.sign(rise))


def _standardised(member: Member, features: Floats) -> Member:
    scores = member(features)
    return _scaled(replace(member, offset=-float(scores.mean())), 1 / max(scores.std(), 1e-300))


def _scaled(member: Member, factor: float) -> Member:
    return Member(member.encoder, member.projector * factor, float(member.offset * factor))
