"""Training the autoencoder and the autoregression together, in JAX."""

from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from netage.arrays import Floats, Ints
from netage.cohort.frailty.autoencoder import decode, encode, new_layers, widths
from netage.seeds import generator

_BATCH, _NOISE = 15, 0.1
_CONSTRAINT, _DECAY = 100, 0.01
_RATES = 1e-3, 1e-4  # for the first two thirds, and the last
_ROUND = 1000  # steps whose batches are drawn at once


class Weights(NamedTuple):
    """The score is ``code @ projector``, and `direction` leads back from it. Time is in typical intervals."""

    encoder: list[Any]
    decoder: list[Any]
    projector: Any
    direction: Any
    rate: Any
    drift: Any


class Batch(NamedTuple):
    """Single visits, the earlier ones of pairs and the later ones, stacked; with the noise that is added to them."""

    features: Any
    noise: Any
    intervals: Any
    progress: Any  # from 0 to 1


def train(
    features: Floats, singles: Ints, first: Ints, intervals: Floats, steps: int, seed: int, member: int
) -> Weights:
    """On these rows of standardised features. A pair is one of `first` and the row after it."""
    random = generator(seed, "frailty", member)
    axis = random.normal(size=widths(features.shape[1])[-1])
    axis /= np.linalg.norm(axis)
    start = Weights(*new_layers(features.shape[1], random), axis, axis, -0.01, 0.0)
    weights = jax.tree.map(partial(jnp.asarray, dtype=jnp.float32), start)
    state, rounds = optax.scale_by_adam().init(weights), -(-steps // _ROUND)
    for progress in np.linspace(0, 1, rounds * _ROUND).reshape(rounds, _ROUND):
        pairs = random.integers(len(first), size=(_ROUND, _BATCH))
        rows = np.hstack([random.choice(singles, (_ROUND, _BATCH)), first[pairs], first[pairs] + 1])
        noise = _NOISE * random.standard_normal((*rows.shape, features.shape[1]), np.float32)
        batches = Batch(*(np.asarray(part, np.float32) for part in (features[rows], noise, intervals[pairs], progress)))
        weights, state = _descend(weights, state, batches)
    return jax.tree.map(partial(np.asarray, dtype=float), weights)  # type: ignore[no-any-return]


@jax.jit  # type: ignore[untyped-decorator]
def _descend(weights: Weights, state: Any, batches: Batch) -> Any:
    def step(carried: Any, batch: Batch) -> Any:
        weights, state = carried
        updates, state = optax.scale_by_adam().update(jax.grad(loss)(weights, batch), state)
        rate = jnp.where(batch.progress < 2 / 3, *_RATES)
        return (jax.tree.map(lambda weight, update: weight - rate * update, weights, updates), state), None

    return jax.lax.scan(step, (weights, state), batches)[0]


def loss(weights: Weights, batch: Batch) -> Any:
    """The paper's equation 9. The autoregression's term is 1 − R², since a score of 0 would have no squared error."""
    codes = encode(weights.encoder, batch.features + batch.noise)
    _, earlier, later = jnp.split(codes @ weights.projector, 3)
    growth = weights.rate * batch.intervals
    foreseen = jnp.exp(growth) * earlier + weights.drift * batch.intervals * jnp.exp(growth / 2)
    decoded = decode(weights.decoder, jnp.concatenate([codes, jnp.outer(foreseen, weights.direction)]))
    reconstruction = jnp.mean((decoded[: len(codes)] - batch.features) ** 2)
    prediction = jnp.mean((decoded[len(codes) :] - batch.features[-len(later) :]) ** 2)
    autoregression = jnp.mean((later - foreseen) ** 2) / (jnp.var(later) + 1e-9)
    constraints = (weights.projector @ weights.direction - 1) ** 2 + (weights.direction @ weights.direction - 1) ** 2
    size = sum(jnp.sum(matrix**2) for matrix in (*weights.encoder[::2], *weights.decoder[::2]))
    return reconstruction + prediction + batch.progress * autoregression + _CONSTRAINT * constraints + _DECAY * size
