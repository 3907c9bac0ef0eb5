"""The 3-D network for BrainAge, in JAX, which uses a GPU where there is one.

Its weights are a flat dictionary of arrays, batch-norm statistics included, so that sites' can be averaged.
"""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from netage.arrays import Floats, Ints
from netage.cohort.clocks.images import stream
from netage.seeds import generator

Weights = dict[str, Any]
BATCH = 8
_CHANNELS = 1, 32, 32, 48, 48, 64, 64, 80, 80
_POOLED_AFTER, _HIDDEN, _DROPOUT = (1, 3, 5), 32, 0.5
_EPSILON = 1e-3
_SAMPLED = 50  # batches


def new_weights(seed: int) -> Weights:
    """Glorot's uniform ones."""
    random, weights = generator(seed, "brain"), {}

    def uniform(*shape: int) -> Floats:
        return np.asarray(random.uniform(-1, 1, shape) * np.sqrt(6 / (np.prod(shape[:-2]) * sum(shape[-2:]))))

    for layer, (inputs, outputs) in enumerate(pairwise(_CHANNELS)):
        weights[f"kernel{layer}"] = uniform(*[3 if layer else 5] * 3, inputs, outputs)
        weights |= {
            f"{name}{layer}": np.full(outputs, start)
            for name, start in {"scale": 1, "shift": 0, "mean": 0, "variance": 1}.items()
        }
    weights |= {
        "dense": uniform(_CHANNELS[-1] + 1, _HIDDEN),
        "bias": np.zeros(_HIDDEN),
        "last": uniform(_HIDDEN, 1),
        "offset": np.zeros(1),
    }
    return {name: np.asarray(each, np.float32) for name, each in weights.items()}


def forward(weights: Weights, images: Any, sexes: Any, key: Any = None) -> tuple[Any, Weights]:
    """Standardised ages. With a `key` it is training: with dropout, and the batch's own statistics."""
    values, statistics = images[..., None], Weights()
    for layer in range(len(_CHANNELS) - 1):
        values = jax.lax.conv_general_dilated(
            values,
            weights[f"kernel{layer}"],
            [1 if layer else 2] * 3,
            "SAME",
            dimension_numbers=("NDHWC", "DHWIO", "NDHWC"),
        )
        own = {f"mean{layer}": values.mean(axis=(0, 1, 2, 3)), f"variance{layer}": values.var(axis=(0, 1, 2, 3))}
        mean, variance = (weights[name] if key is None else own[name] for name in own)
        values, statistics = (
            jax.nn.relu(
                (values - mean) * jax.lax.rsqrt(variance + _EPSILON) * weights[f"scale{layer}"]
                + weights[f"shift{layer}"]
            ),
            statistics | own,
        )
        if layer in _POOLED_AFTER:
            values = jax.lax.reduce_window(values, -np.inf, jax.lax.max, (1, 2, 2, 2, 1), (1, 2, 2, 2, 1), "SAME")
    features = jnp.column_stack([values.mean(axis=(1, 2, 3)), sexes])
    if key is not None:
        features = features * jax.random.bernoulli(key, 1 - _DROPOUT, features.shape) / (1 - _DROPOUT)
    return (jax.nn.relu(features @ weights["dense"] + weights["bias"]) @ weights["last"] + weights["offset"])[
        :, 0
    ], statistics


_ages = jax.jit(lambda *arguments: forward(*arguments)[0])
_statistics = jax.jit(lambda weights, images: forward(weights, images, jnp.zeros(BATCH), jax.random.PRNGKey(0))[1])


@partial(jax.jit, donate_argnums=1)
def _step(weights: Weights, state: Any, images: Any, sexes: Any, ages: Any, seed: Any, rate: Any) -> Any:
    def loss(weights: Weights) -> Any:
        return jnp.mean((forward(weights, images, sexes, jax.random.PRNGKey(seed))[0] - ages) ** 2)

    updates, state = optax.scale_by_adam().update(jax.grad(loss)(weights), state)
    return jax.tree.map(lambda weight, update: weight - rate * update, weights, updates), state


def train(
    weights: Weights,
    paths: Sequence[Path | None],
    rows: Ints,
    sexes: Floats,
    ages: Floats,
    epochs: int,
    rate: float,
    random: np.random.Generator,
) -> Weights:
    """Some epochs of Adam on these rows."""
    state = optax.scale_by_adam().init(weights)
    for _ in range(epochs):
        batches = _batches(random.permutation(rows))
        for batch, images in zip(batches, stream(paths, batches), strict=True):
            weights, state = _step(weights, state, images, sexes[batch], ages[batch], random.integers(2**31), rate)
            jax.block_until_ready(weights)  # or the images that wait their turn would fill the memory
    return {name: np.asarray(each) for name, each in weights.items()}


def batch_statistics(
    weights: Weights, paths: Sequence[Path | None], rows: Ints, random: np.random.Generator
) -> Weights:
    """The batch-norm statistics that go with these weights, as their means over a sample of batches."""
    batches, placed = _batches(random.permutation(rows))[:_SAMPLED], jax.device_put(weights)
    found = [jax.device_get(_statistics(placed, images)) for images in stream(paths, batches)]
    return {name: np.mean([each[name] for each in found], axis=0) for name in found[0]}


def predict(weights: Weights, paths: Sequence[Path | None], rows: Ints, sexes: Floats) -> Floats:
    batches, placed = _batches(rows), jax.device_put(weights)
    found = [
        np.asarray(_ages(placed, images, sexes[batch]))
        for batch, images in zip(batches, stream(paths, batches), strict=True)
    ]
    return np.concatenate([np.empty(0), *found])[: len(rows)]


def _batches(rows: Ints) -> Ints:
    """The last is filled up from the first, so that one compiled shape serves all."""
    return np.resize(rows, (-(-len(rows) // BATCH), BATCH))
