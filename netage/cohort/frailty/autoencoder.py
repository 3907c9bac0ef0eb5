"""The autoencoder's layers. They use operators alone, so that JAX can train them and NumPy apply them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from netage.arrays import Floats

Layers = Sequence[Any]  # a matrix and a bias for each
_LEAK = 0.2


def widths(features: int) -> tuple[int, int, int]:
    """The paper's 12, 8 and 4, in proportion."""
    return features, min(max(8, 2 * features // 3), 64), min(4, features)


def new_layers(features: int, random: np.random.Generator) -> tuple[list[Floats], list[Floats]]:
    """The encoder's and the decoder's, with Glorot's uniform weights. Each residual block has two layers."""
    wide, middle, narrow = widths(features)
    sizes = [wide, middle, middle, middle, narrow, narrow, narrow]
    encoder, decoder = (
        [
            part
            for a, b in pairwise(each)
            for part in (random.uniform(-1, 1, (a, b)) * np.sqrt(6 / (a + b)), np.zeros(b))
        ]
        for each in (sizes, sizes[::-1])
    )
    return encoder, decoder


def encode(layers: Layers, features: Any) -> Any:
    return _residual(layers[8:], _dense(layers[6:8], _residual(layers[2:6], _dense(layers[:2], features))))


def decode(layers: Layers, code: Any) -> Any:
    return _dense(layers[10:], _residual(layers[6:10], _dense(layers[4:6], _residual(layers[:4], code))))


def _dense(layer: Layers, values: Any) -> Any:
    return values @ layer[0] + layer[1]


def _residual(block: Layers, values: Any) -> Any:
    return values + _leaky(_dense(block[2:], _leaky(_dense(block[:2], values))))


def _leaky(values: Any) -> Any:
    return (1 + _LEAK) / 2 * values + (1 - _LEAK) / 2 * abs(values)
